"""The end of an op array, or of one of the copies that share its code."""

from __future__ import annotations

from zdbg.vm.constants import IS_ARRAY, IS_STRING
from zdbg.vm.structures.function import OpArray
from zdbg.vm.values.zval import Z_RELEASE, ZVAL_NULL, new_zval, zval_ptr_dtor_nogc


def destroy_op_array(op_array: OpArray, is_shared: bool = False) -> None:
    """Lets go of the static variables, and of the literals of code that cannot run again."""
    variables, op_array.static_variables = op_array.static_variables, None
    if variables is not None:
        Z_RELEASE(new_zval(IS_ARRAY, variables))
    if is_shared:
        return
    for literal in op_array.literals:
        if literal.type != IS_STRING:
            zval_ptr_dtor_nogc(literal)
            ZVAL_NULL(literal)


def zend_function_dtor(function: OpArray) -> None:
    """A function leaves the table, after a copy of it has been entered under its name."""
    destroy_op_array(function, True)
