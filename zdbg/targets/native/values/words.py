"""In words: what an opline's extended_value and the plain numbers in its operands say."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from zdbg.php.names import function_name, key_text
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.functions import Function
from zdbg.targets.native.values.oplines import Opline

_TABLES = {"FETCH_GLOBAL": "global", "FETCH_GLOBAL_LOCK": "global", "FETCH_LOCAL": "local"}
_CLASSES = {f"FETCH_CLASS_{word.upper()}": word for word in ("self", "parent", "static")}
_INCLUSIONS = {
    word.upper(): word for word in ("eval", "include", "include_once", "require", "require_once")
}
_RETURNS = {"RETURNS_FUNCTION": "of a call", "RETURNS_VALUE": "not a variable"}
_CHAINS = {"SHORT_CIRCUITING_CHAIN_ISSET": "isset", "SHORT_CIRCUITING_CHAIN_EMPTY": "empty"}
_OPERATORS = {
    "ADD": "+",
    "SUB": "-",
    "MUL": "*",
    "DIV": "/",
    "MOD": "%",
    "POW": "**",
    "CONCAT": ".",
    "SL": "<<",
    "SR": ">>",
    "BW_OR": "|",
    "BW_AND": "&",
    "BW_XOR": "^",
}
_TYPES = {
    "IS_NULL": "null",
    "IS_FALSE": "false",
    "IS_TRUE": "true",
    "_IS_BOOL": "bool",
    "IS_LONG": "int",
    "IS_DOUBLE": "float",
    "IS_STRING": "string",
    "IS_ARRAY": "array",
    "IS_OBJECT": "object",
    "IS_RESOURCE": "resource",
}
_NONE = 0xFFFFFFFF
_MOST_CASES, _CASE_WIDTH = 6, 12


def _constant(op: Opline, name: str) -> int:
    return op.memory.layout.flag(f"ZEND_{name}")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _flag(op: Opline, flag: str, text: str) -> str:
    return text if op.extended_value & _constant(op, flag) else ""


def _word(op: Opline, words: dict[str, str], number: int) -> str:
    return next((it for name, it in words.items() if number and _constant(op, name) == number), "")


def _unused(op: Opline, flag: str) -> str | None:
    """The operand that is unused, and then stands for what the handler's definition says."""
    names = (it for it in ("op1", "op2") if flag in getattr(op.definition, it))
    return next((it for it in names if op.kind(it) == "UNUSED"), None)


def _class(op: Opline) -> str:
    """The definitions do not mark every opcode that takes a static property's class so."""
    name = _unused(op, "CLASS_FETCH")
    if "STATIC_PROP" in op.name and op.kind("op2") == "UNUSED":
        name = "op2"
    return _word(op, _CLASSES, op.number(name) & _constant(op, "FETCH_CLASS_MASK")) if name else ""


def _argument(op: Opline) -> str:
    return "by name" if op.kind("op2") == "CONST" else f"argument {op.number('op2')}"


def _cast(op: Opline) -> str:
    numbers = op.memory.layout.constants
    return next((it for name, it in _TYPES.items() if numbers[name] == op.extended_value), "")


def _checked_types(op: Opline) -> str:
    numbers, mask = op.memory.layout.constants, op.extended_value
    words = [it for name, it in _TYPES.items() if it != "bool" and mask >> numbers[name] & 1]
    lacking = [it for it in _TYPES.values() if it not in (*words, "bool")]
    text = "|".join(words) if len(words) <= len(lacking) else f"not {'|'.join(lacking)}"
    return text.replace("false|true", "bool")


def _cases(op: Opline) -> str:
    table, size = op.literal("op2").value, op.memory.layout.opline_size
    words: list[str] = []
    for key, z in table.items() if isinstance(table, Array) else ():
        if len(words) == _MOST_CASES:
            words.append("...")
            break
        words.append(f"{key_text(key, _CASE_WIDTH)} ->{op.index + z.value // size}")
    return ", ".join([*words, f"else ->{op.target('extended_value').index}"])


def _frameless(op: Opline) -> str:
    memory = op.memory
    functions = memory.word(memory.symbol("zend_flf_functions"))
    function = Function.at(memory, memory.word(functions + 8 * op.extended_value))
    return f"{function_name(function)}()" if function else ""


def _declared(op: Opline) -> str:
    return f"inner function {op.number('op2')}" if "NUM" in op.definition.op2 else ""


def _branch(op: Opline) -> str:
    if not op.is_smart_branch:
        return ""
    jump = op.after()
    return f"if {'false' if jump.name == 'ZEND_JMPZ' else 'true'} ->{jump.target('op2').index}"


#: For the opcodes whose names match a pattern, one thing to say. An empty text says nothing.
_RULES: list[tuple[str, Callable[[Opline], str]]] = [
    ("ISSET_.*", lambda op: _flag(op, "ISEMPTY", "empty") or "isset"),
    (
        "FETCH_(R|W|RW|IS|FUNC_ARG|UNSET)|(UNSET|ISSET_ISEMPTY)_VAR",
        lambda op: _word(op, _TABLES, op.extended_value & _constant(op, "FETCH_TYPE_MASK")),
    ),
    ("ASSIGN_(.*_)?OP", lambda op: f"{_word(op, _OPERATORS, op.extended_value)}="),
    (".*", lambda op: "of $this" if _unused(op, "THIS") else ""),
    (".*", _class),
    ("RETURN|RETURN_BY_REF|GENERATOR_RETURN", lambda op: "implicit" * (op.extended_value == _NONE)),
    ("ASSIGN_REF|YIELD|RETURN_BY_REF", lambda op: _word(op, _RETURNS, op.extended_value)),
    ("CAST", _cast),
    ("TYPE_CHECK", _checked_types),
    ("IN_ARRAY", lambda op: "strict" * bool(op.extended_value)),
    ("INCLUDE_OR_EVAL", lambda op: _word(op, _INCLUSIONS, op.extended_value)),
    ("INIT_STATIC_METHOD_CALL", lambda op: "constructor" * (op.kind("op2") == "UNUSED")),
    ("INIT_PARENT_PROPERTY_HOOK_CALL", lambda op: "set" if op.number("op2") else "get"),
    ("INIT_.*CALL.*|NEW", lambda op: _count(op.extended_value, "argument")),
    ("INIT_FCALL", lambda op: f"frame of {op.number('op1')} bytes"),
    ("SEND_(VA.*|REF|USER|FUNC_ARG)|CHECK_FUNC_ARG", _argument),
    ("RECV.*", lambda op: f"argument {op.number('op1')}"),
    ("FRAMELESS_ICALL_.", _frameless),
    (
        "INIT_ARRAY",
        lambda op: _count(op.extended_value >> _constant(op, "ARRAY_SIZE_SHIFT"), "element"),
    ),
    ("INIT_ARRAY", lambda op: _flag(op, "ARRAY_NOT_PACKED", "not packed")),
    ("INIT_ARRAY|ADD_ARRAY_ELEMENT", lambda op: _flag(op, "ARRAY_ELEMENT_REF", "by reference")),
    ("BIND_(LEXICAL|STATIC)", lambda op: _flag(op, "BIND_REF", "by reference")),
    ("ROPE_INIT", lambda op: _count(op.extended_value, "part")),
    ("ROPE_(ADD|END)", lambda op: f"part {op.extended_value + 1}"),
    ("FE_FETCH_.*", lambda op: f"at the end ->{op.target('extended_value').index}"),
    ("JMPZNZ", lambda op: f"if true ->{op.target('extended_value').index}"),
    ("SWITCH_.*|MATCH", _cases),
    (
        "JMP_NULL",
        lambda op: _word(op, _CHAINS, op.extended_value & ~_constant(op, "JMP_NULL_BP_VAR_IS")),
    ),
    (
        "(FE_)?FREE",
        lambda op: _word(op, {"FREE_ON_RETURN": "on the way out"}, op.extended_value),
    ),
    ("CATCH", lambda op: _flag(op, "LAST_CATCH", "last")),
    ("DECLARE_(LAMBDA_)?FUNCTION", _declared),
    ("TICKS", lambda op: f"every {op.extended_value}"),
    (".*", _branch),
]


@cache
def _rules_for(name: str) -> list[Callable[[Opline], str]]:
    return [rule for pattern, rule in _RULES if re.fullmatch(pattern, name.removeprefix("ZEND_"))]


def opline_meaning(opline: Opline) -> str:
    return ", ".join(filter(None, (rule(opline) for rule in _rules_for(opline.name))))
