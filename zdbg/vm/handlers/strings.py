"""Printing, joining and measuring strings."""

from __future__ import annotations

import operator

from zdbg.vm.constants import IS_CONST, IS_LONG, IS_STRING, IS_TMP_VAR, IS_UNDEF
from zdbg.vm.globals import EG
from zdbg.vm.handlers.arithmetic import call_operator
from zdbg.vm.handlers.comparison import are_strings
from zdbg.vm.handlers.operands import (
    DEFINED,
    EX_VAR,
    FREE,
    GET_DEREF,
    GET_UNDEF,
    NEXT_OPCODE,
    OP1,
    OP2,
    RESULT,
    Operand,
)
from zdbg.vm.macro import build, macro
from zdbg.vm.runtime.core.errors import zend_internal_type_error
from zdbg.vm.runtime.core.unwinding import release_rope
from zdbg.vm.runtime.execution.type_checks import uses_strict_types
from zdbg.vm.runtime.operations.coercion import zend_verify_weak_scalar_type_hint
from zdbg.vm.runtime.operations.concat import concat_function
from zdbg.vm.runtime.operations.conversions import (
    zend_get_type_by_const,
    zval_get_string,
    zval_get_string_func,
)
from zdbg.vm.runtime.request.output import zend_write
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.native import store, to_zval
from zdbg.vm.values.string import (
    ZSTR_VIEW,
    ZendString,
    new_string,
    zend_string_copy,
    zend_string_extend,
    zend_string_release,
)
from zdbg.vm.values.zval import (
    ZVAL_LONG,
    ZVAL_STR,
    ZVAL_STRING,
    Zval,
    i_zval_ptr_dtor,
)

_ANY = "CONST|TMPVAR|CV"


@handler(_ANY)
def ZEND_ECHO_HANDLER(execute_data: ExecuteData) -> int:
    """`echo op1`. Anything but a string is converted first, into a string that lives briefly."""
    z = GET_UNDEF(OP1)
    if z.type == IS_STRING:
        zend_write(z.value.val)
    else:
        str = zval_get_string_func(DEFINED(OP1, z))
        zend_write(str.val)
        zend_string_release(str)
    FREE(OP1)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_CONCAT_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 . op2`. A temporary string that nobody else holds is extended, not copied."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    if not are_strings(op1, op2):
        call_operator(concat_function, op1, op2)
        return NEXT_OPCODE()
    if OP1.kind & IS_TMP_VAR and op1.value.refcount == 1 and ZSTR_VIEW(op1.value):
        zend_string_extend(op1.value, op2.value.val)
        ZVAL_STR(RESULT(), op1.value)
    else:
        str = joined(op1.value, op2.value)
        ZVAL_STR(RESULT(), str)
        FREE(OP1)
    FREE(OP2)
    return NEXT_OPCODE()


@macro
def joined(left: ZendString, right: ZendString) -> ZendString:
    """Beside an empty string, the other one is shared."""
    if OP1.kind != IS_CONST and not left.val:
        return zend_string_copy(right)
    if OP2.kind != IS_CONST and not right.val:
        return zend_string_copy(left)
    return new_string(left.val + right.val)


@macro
def take_string(op: Operand) -> ZendString:
    """Reads and frees an operand, and gives it as a string that the caller owns."""
    var = GET_UNDEF(op)
    if var.type == IS_STRING:
        return var.value if op.kind & IS_TMP_VAR else zend_string_copy(var.value)
    if var.type == IS_LONG and not build.exact:
        return new_string(b"%d" % var.value)
    string = zval_get_string(DEFINED(op, var))
    FREE(op)
    return string


@handler(_ANY, _ANY)
def ZEND_FAST_CONCAT_HANDLER(execute_data: ExecuteData) -> int:
    """A quoted string with two parts, such as "$a$b"."""
    op1_str = take_string(OP1)
    op2_str = take_string(OP2)
    str = joined(op1_str, op2_str)
    ZVAL_STR(RESULT(), str)
    zend_string_release(op1_str)
    zend_string_release(op2_str)
    return NEXT_OPCODE()


VAL_OF = operator.attrgetter("val")


@macro
def NEW_ROPE(z: Zval) -> list[ZendString]:
    """C spreads the parts over a row of temporaries. Here the first one holds a list."""
    z.type = IS_UNDEF
    rope: list[ZendString] = []
    z.value = rope
    return rope


@macro
def ROPE_TEXT(rope: list[ZendString]) -> bytes:
    return b"".join(map(VAL_OF, rope))


@handler("UNUSED", _ANY)
def ZEND_ROPE_INIT_HANDLER(execute_data: ExecuteData) -> int:
    """Begins a quoted string of three or more parts. They are collected, and joined only once."""
    rope = NEW_ROPE(RESULT())
    rope.append(take_string(OP2))
    return NEXT_OPCODE()


@handler("TMP", _ANY)
def ZEND_ROPE_ADD_HANDLER(execute_data: ExecuteData) -> int:
    """Adds a part to a rope."""
    rope = EX_VAR(OP1).value
    rope.append(take_string(OP2))
    return NEXT_OPCODE()


@handler("TMP", _ANY)
def ZEND_ROPE_END_HANDLER(execute_data: ExecuteData) -> int:
    """Adds the last part to a rope, and joins all parts into one new string."""
    rope = EX_VAR(OP1).value
    rope.append(take_string(OP2))
    if EG.exception is None:
        ZVAL_STRING(RESULT(), ROPE_TEXT(rope))
    release_rope(rope)
    return NEXT_OPCODE()


@handler(_ANY)
def ZEND_STRLEN_HANDLER(execute_data: ExecuteData) -> int:
    """`strlen(op1)`, which the compiler turns into an opcode: zif_strlen is not called."""
    value = GET_DEREF(OP1)
    if value.type == IS_STRING:
        ZVAL_LONG(RESULT(), len(ZSTR_VIEW(value.value)))
    else:
        store(RESULT(), _converted_length(value, uses_strict_types(execute_data)))
    FREE(OP1)
    return NEXT_OPCODE()


def _converted_length(value: Zval, strict: bool) -> int | None:
    copy = to_zval(value)
    converted = not strict and zend_verify_weak_scalar_type_hint(IS_STRING, copy)
    length = len(copy.value.val) if converted else None
    i_zval_ptr_dtor(copy)
    if length is None:
        given = zend_get_type_by_const(value.type)
        zend_internal_type_error(
            strict, f"strlen() expects parameter 1 to be string, {given} given"
        )
    return length
