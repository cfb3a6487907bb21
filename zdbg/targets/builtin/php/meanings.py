"""In words: what an opline's extended_value and the plain numbers in its operands say."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from zdbg.vm import constants as c
from zdbg.vm import opcodes as o
from zdbg.vm.compiler.core.emit import MINUS_ONE
from zdbg.vm.runtime.operations.conversions import zend_get_type_by_const
from zdbg.vm.structures.opline import EX_VAR_TO_NUM, Op

_TABLES = {
    c.ZEND_FETCH_GLOBAL: "global",
    c.ZEND_FETCH_LOCAL: "local",
    c.ZEND_FETCH_STATIC: "static",
    c.ZEND_FETCH_STATIC_MEMBER: "static property",
}
_CLASSES = {
    c.ZEND_FETCH_CLASS_SELF: "self",
    c.ZEND_FETCH_CLASS_PARENT: "parent",
    c.ZEND_FETCH_CLASS_STATIC: "static",
}
_INCLUSIONS = {
    c.ZEND_EVAL: "eval",
    c.ZEND_INCLUDE: "include",
    c.ZEND_INCLUDE_ONCE: "include_once",
    c.ZEND_REQUIRE: "require",
    c.ZEND_REQUIRE_ONCE: "require_once",
}
_RETURNS = {
    MINUS_ONE: "implicit",
    c.ZEND_RETURNS_FUNCTION: "of a call",
    c.ZEND_RETURNS_VALUE: "not a variable",
}
_MEMBERS = {o.ZEND_ASSIGN_DIM: "element", o.ZEND_ASSIGN_OBJ: "property"}
_PENDING = {c.ZEND_FAST_RET_TO_CATCH: "catch", c.ZEND_FAST_RET_TO_FINALLY: "finally"}


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _flag(op: Op, mask: int, text: str) -> str:
    return text if op.extended_value & mask else ""


def _word(op: Op, words: dict[int, str], mask: int = MINUS_ONE) -> str:
    return words.get(op.extended_value & mask, "")


#: For the opcodes whose names match a pattern, one thing to say. An empty text says nothing.
_RULES: list[tuple[str, Callable[[Op], str]]] = [
    ("ISSET_.*", lambda op: "isset" if op.extended_value & c.ZEND_ISSET else "empty"),
    (
        "FETCH_(R|W|RW|IS|FUNC_ARG|UNSET)|(UNSET|ISSET_ISEMPTY)_VAR",
        lambda op: _word(op, _TABLES, c.ZEND_FETCH_TYPE_MASK),
    ),
    (".*_FUNC_ARG", lambda op: f"for argument {op.extended_value & c.ZEND_FETCH_ARG_MASK}"),
    (
        "(FETCH|ASSIGN|UNSET|P.*C)_OBJ.*|.*_PROP_OBJ|INIT_METHOD_CALL",
        lambda op: "of $this" * (op.op1_type == c.IS_UNUSED),
    ),
    ("ASSIGN_(?!REF|DIM|OBJ).*", lambda op: _word(op, _MEMBERS)),
    ("ASSIGN_REF|YIELD|.*RETURN(_BY_REF)?", lambda op: _word(op, _RETURNS)),
    ("FETCH_CLASS(_NAME)?", lambda op: _word(op, _CLASSES, c.ZEND_FETCH_CLASS_MASK)),
    ("FETCH_CLASS", lambda op: _flag(op, c.ZEND_FETCH_CLASS_NO_AUTOLOAD, "no autoload")),
    ("FETCH_CONSTANT", lambda op: _flag(op, c.IS_CONSTANT_IN_NAMESPACE, "or the global one")),
    ("CAST|TYPE_CHECK", lambda op: zend_get_type_by_const(op.extended_value)),
    ("INCLUDE_OR_EVAL", lambda op: _word(op, _INCLUSIONS)),
    ("ECHO", lambda op: _flag(op, 1, "print")),
    ("INIT_STATIC_METHOD_CALL", lambda op: "constructor" * (op.op2_type == c.IS_UNUSED)),
    ("INIT_.*CALL.*|NEW", lambda op: _count(op.extended_value, "argument")),
    ("INIT_FCALL", lambda op: f"frame of {op.op1} bytes"),
    ("SEND_(VA.*|REF|USER)", lambda op: f"argument {op.op2}"),
    ("DO_FCALL", lambda op: "constructor" * bool(op.op1 & c.ZEND_CALL_CTOR)),
    ("RECV.*", lambda op: f"argument {op.op1}"),
    ("INIT_ARRAY", lambda op: _count(op.extended_value >> c.ZEND_ARRAY_SIZE_SHIFT, "element")),
    ("INIT_ARRAY", lambda op: _flag(op, c.ZEND_ARRAY_NOT_PACKED, "not packed")),
    ("INIT_ARRAY|ADD_ARRAY_.*", lambda op: _flag(op, c.ZEND_ARRAY_ELEMENT_REF, "by reference")),
    ("ROPE_INIT", lambda op: _count(op.extended_value, "part")),
    ("ROPE_(ADD|END)", lambda op: f"part {op.extended_value + 1}"),
    ("FE_FETCH_.*", lambda op: f"at the end ->{op.target.index}"),
    ("(FE_)?FREE", lambda op: _flag(op, c.ZEND_FREE_ON_RETURN, "on the way out")),
    ("CATCH", lambda op: "last" if op.result else f"else ->{op.extended_value}"),
    ("FAST_CALL", lambda op: _flag(op, c.ZEND_FAST_CALL_FROM_FINALLY, "from a finally block")),
    (
        "FAST_RET",
        lambda op: _word(op, _PENDING) and f"on exception {_word(op, _PENDING)} ->{op.op2}",
    ),
    (".*_INHERITED_CLASS", lambda op: f"extends V{EX_VAR_TO_NUM(op.extended_value)}"),
    ("TICKS", lambda op: f"every {op.extended_value}"),
]


@cache
def _rules_for(opcode: int) -> list[Callable[[Op], str]]:
    name = o.OPCODE_NAMES[opcode].removeprefix("ZEND_")
    return [rule for pattern, rule in _RULES if re.fullmatch(pattern, name)]


def opline_meaning(opline: Op) -> str:
    return ", ".join(filter(None, (rule(opline) for rule in _rules_for(opline.opcode))))
