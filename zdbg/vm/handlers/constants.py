"""Constants that the compiler could not replace with their values."""

from __future__ import annotations

from zdbg.vm.constants import (
    CONST_CS,
    E_NOTICE,
    IS_CONST,
    IS_CONSTANT,
    IS_CONSTANT_UNQUALIFIED,
    IS_UNUSED,
    ZEND_FETCH_CLASS_EXCEPTION,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.operands import (
    CLASS_OPERAND,
    EX_VAR,
    HANDLE_EXCEPTION,
    NEXT_OPCODE,
    OP1,
    OP2,
    RESULT,
    SMART_BRANCH,
    Operand,
    execute_data,
    opline,
)
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.constants import zend_quick_get_constant, zend_register_constant
from zdbg.vm.runtime.core.errors import zend_error, zend_throw_error
from zdbg.vm.runtime.objects.constant_expressions import zval_update_constant_ex
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.constant import Constant
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.separation import ZVAL_DUP
from zdbg.vm.values.string import ZendString, zend_string_copy, zend_string_init
from zdbg.vm.values.zval import ZVAL_COPY, ZVAL_DEREF, ZVAL_STR, Zval, new_zval, zval_ptr_dtor_nogc


@macro
def find_constant(op: Operand, distance: int, flags: int) -> Constant | None:
    constant = execute_data.run_time_cache[op.cache]
    if constant is None:
        first = (op.num >> 4) + distance
        constant = zend_quick_get_constant(execute_data.op_array.literals[first : first + 5], flags)
        execute_data.run_time_cache[op.cache] = constant
    return constant


@handler("CONST|VAR|UNUSED", "CONST")
def ZEND_FETCH_CONSTANT_HANDLER(execute_data: ExecuteData) -> int:
    """Reads the constant op2, of the class op1 if there is one, and remembers where it is."""
    if OP1.kind != IS_UNUSED:
        return fetch_class_constant()
    c = find_constant(OP2, 1, opline.extended_value)
    if c is not None:
        ZVAL_COPY(RESULT(), c.value)
    elif opline.extended_value & IS_CONSTANT_UNQUALIFIED:
        _assume_string(RESULT(), OP2.literal.value)
    else:
        zend_throw_error(f"Undefined constant '{OP2.literal.value}'")
    return NEXT_OPCODE()


def _assume_string(result: Zval, name: ZendString) -> None:
    _, namespace, last = name.val.rpartition(b"\\")
    ZVAL_STR(result, zend_string_init(last) if namespace else zend_string_copy(name))
    zend_error(E_NOTICE, f"Use of undefined constant {result.value} - assumed '{result.value}'")


@macro
def fetch_class_constant() -> int:
    """With a literal class only the constant is remembered; otherwise the class is too."""
    cache = execute_data.run_time_cache
    if OP1.kind == IS_CONST and cache[OP2.cache] is not None:
        value = cache[OP2.cache]
    elif OP1.kind != IS_CONST and cache[OP2.cache] is EX_VAR(OP1).value:
        value = cache[OP2.cache + 1]
    else:
        ce = CLASS_OPERAND(OP1, ZEND_FETCH_CLASS_EXCEPTION)
        value = None if ce is None else _class_constant(ce, OP2.literal.value)
        if value is None:
            return HANDLE_EXCEPTION()
        cache[OP2.cache] = ce
        cache[OP2.cache + (OP1.kind != IS_CONST)] = value
    ZVAL_COPY(RESULT(), ZVAL_DEREF(value))
    return NEXT_OPCODE()


def _class_constant(ce: ClassEntry, name: ZendString) -> Zval | None:
    value = ce.constants_table.get(name.val)
    if value is None:
        zend_throw_error(f"Undefined class constant '{name}'")
        return None
    value = ZVAL_DEREF(value)
    if value.type >= IS_CONSTANT:
        scope, EG.scope = EG.scope, ce
        zval_update_constant_ex(value, None)
        EG.scope = scope
    return value if EG.exception is None else None


@handler("CONST")
def ZEND_DEFINED_HANDLER(execute_data: ExecuteData) -> int:
    """`defined(op1)`, which the compiler turns into an opcode."""
    c = find_constant(OP1, 0, 0)
    return SMART_BRANCH(c is not None)


@handler("CONST", "CONST")
def ZEND_DECLARE_CONST_HANDLER(execute_data: ExecuteData) -> int:
    """`const op1 = op2`."""
    value = new_zval()
    ZVAL_DUP(value, OP2.literal)
    if value.type < IS_CONSTANT or zval_update_constant_ex(value, None):
        zend_register_constant(OP1.literal.value, value, CONST_CS)
    else:
        zval_ptr_dtor_nogc(value)
    return NEXT_OPCODE()
