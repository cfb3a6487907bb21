"""`yield`. A generator's frame has a stack of its own, so execute_ex can simply return from it."""

from __future__ import annotations

from zdbg.vm.constants import (
    BP_VAR_W,
    E_NOTICE,
    IS_ARRAY,
    IS_CONST,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_TMP_VAR,
    IS_UNDEF,
    IS_UNUSED,
    ZEND_ACC_RETURN_REFERENCE,
    ZEND_GENERATOR_FORCED_CLOSE,
)
from zdbg.vm.handlers.assignments import is_plain_result
from zdbg.vm.handlers.foreach import start_iterator
from zdbg.vm.handlers.operands import (
    FREE,
    FREE_PTR,
    GET,
    GET_DEREF,
    GET_PTR,
    OP1,
    OP2,
    RESULT,
    THROW,
    execute_data,
    opline,
)
from zdbg.vm.handlers.returning import ZEND_VM_RETURN
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.execution.generator_state import Generator
from zdbg.vm.runtime.execution.generators import (
    zend_generator_close,
    zend_generator_get_current,
    zend_generator_yield_from,
    zend_get_running_generator,
)
from zdbg.vm.runtime.operations.assignment import ZVAL_TAKE
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import (
    ZVAL_COPY,
    ZVAL_LONG,
    ZVAL_MAKE_REF,
    ZVAL_NULL,
    ZVAL_OBJ,
    Zval,
    i_zval_ptr_dtor,
)

_ANY = "CONST|TMP|VAR|CV"
_OPTIONAL = "CONST|TMP|VAR|UNUSED|CV"
_NOT_A_VARIABLE = "Only variable references should be yielded by reference"


@macro
def suspend(generator: Generator, takes_sent_value: bool) -> int:
    generator.send_target = None
    if opline.result_used:
        ZVAL_NULL(RESULT())
        if takes_sent_value:
            generator.send_target = RESULT()
    execute_data.opline = execute_data.opline.next
    return ZEND_VM_RETURN


@handler(_OPTIONAL, _OPTIONAL)
def ZEND_YIELD_HANDLER(execute_data: ExecuteData) -> int:
    """`yield op2 => op1`. The generator keeps both, and the result is what `send` will give."""
    generator = zend_get_running_generator(execute_data)
    if generator.generator_flags & ZEND_GENERATOR_FORCED_CLOSE:
        return THROW("Cannot yield from finally in a force-closed generator")
    i_zval_ptr_dtor(generator.value)
    i_zval_ptr_dtor(generator.key)
    if OP1.kind == IS_UNUSED:
        ZVAL_NULL(generator.value)
    elif not execute_data.op_array.fn_flags & ZEND_ACC_RETURN_REFERENCE:
        value = GET(OP1)
        ZVAL_TAKE(generator.value, value, OP1.kind)
    elif not yield_reference(generator.value):
        generator.value.type = generator.key.type = IS_NULL
        return THROW("Cannot yield string offsets by reference")
    if OP2.kind == IS_UNUSED:
        generator.largest_used_integer_key += 1
        ZVAL_LONG(generator.key, generator.largest_used_integer_key)
    else:
        key = GET(OP2)
        kept = generator.key
        ZVAL_TAKE(kept, key, OP2.kind)
        if kept.type == IS_LONG and kept.value > generator.largest_used_integer_key:
            generator.largest_used_integer_key = kept.value
    return suspend(generator, True)


@macro
def yield_reference(value: Zval) -> bool:
    if OP1.kind & (IS_CONST | IS_TMP_VAR):
        zend_error(E_NOTICE, _NOT_A_VARIABLE)
        ZVAL_TAKE(value, GET(OP1), OP1.kind)
        return True
    value_ptr = GET_PTR(OP1, BP_VAR_W)
    if value_ptr is None:
        return False
    if is_plain_result(OP1, value_ptr):
        zend_error(E_NOTICE, _NOT_A_VARIABLE)
    else:
        ZVAL_MAKE_REF(value_ptr)
    ZVAL_COPY(value, value_ptr)
    FREE_PTR(OP1)
    return True


@handler(_ANY)
def ZEND_YIELD_FROM_HANDLER(execute_data: ExecuteData) -> int:
    """`yield from op1`. The generator passes on op1's values, and its own frame waits meanwhile."""
    generator = zend_get_running_generator(execute_data)
    val = GET_DEREF(OP1)
    if generator.generator_flags & ZEND_GENERATOR_FORCED_CLOSE:
        return THROW('Cannot use "yield from" in a force-closed generator')
    if val.type == IS_ARRAY:
        ZVAL_COPY(generator.values, val)
        generator.values.u2 = 0
    elif val.type != IS_OBJECT or val.value.ce.get_iterator is None:
        return THROW('Can use "yield from" only with arrays and Traversables')
    elif not isinstance(val.value, Generator):
        iterator = start_iterator(val, False, "Error")
        if iterator is None:
            return THROW(None)
        ZVAL_OBJ(generator.values, iterator)
    elif val.value.retval.type != IS_UNDEF:
        return THROW(
            "Generator passed to yield from was aborted without proper return"
            " and is unable to continue"
        )
    elif zend_generator_get_current(val.value) is generator:
        return THROW("Impossible to yield from the Generator being currently run")
    else:
        val.value.refcount += 1
        zend_generator_yield_from(generator, val.value)
    FREE(OP1)
    return suspend(generator, False)


@handler(_ANY)
def ZEND_GENERATOR_RETURN_HANDLER(execute_data: ExecuteData) -> int:
    """`return op1` in a generator. The value is kept for getReturn, and the frame is freed."""
    generator = zend_get_running_generator(execute_data)
    retval = GET(OP1)
    ZVAL_TAKE(generator.retval, retval, OP1.kind)
    zend_generator_close(generator, True)
    return ZEND_VM_RETURN
