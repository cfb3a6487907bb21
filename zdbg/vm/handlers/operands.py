"""The macros with which every handler reads and frees its operands, and goes on.

Like Zend's, they use the handler's own `execute_data` and `opline`, so they work only inlined.
"""

from __future__ import annotations

from typing import cast

from zdbg.vm.constants import (
    BP_VAR_IS,
    BP_VAR_R,
    BP_VAR_RW,
    BP_VAR_UNSET,
    BP_VAR_W,
    E_NOTICE,
    IS_CONST,
    IS_CV,
    IS_INDIRECT,
    IS_LONG,
    IS_OBJECT,
    IS_REFERENCE,
    IS_TMP_VAR,
    IS_TRUE,
    IS_UNDEF,
    IS_UNUSED,
    IS_VAR,
)
from zdbg.vm.globals import EG
from zdbg.vm.macro import macro
from zdbg.vm.opcodes import ZEND_JMPNZ, ZEND_JMPZ, ZEND_OP_DATA
from zdbg.vm.runtime.core.errors import zend_error, zend_throw_error
from zdbg.vm.runtime.execution.class_lookup import zend_fetch_class_by_name
from zdbg.vm.runtime.operations.conversions import i_zend_is_true
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.zval import (
    ZVAL_BOOL,
    ZVAL_COPY,
    ZVAL_COPY_VALUE,
    ZVAL_NULL,
    Zval,
    i_zval_ptr_dtor,
    new_zval,
    zval_ptr_dtor_nogc,
)


class Operand:
    """One operand of the running opline. In a specialised handler its kind is a constant."""

    #: IS_CONST, IS_CV and so on; for a TMPVAR handler, IS_TMP_VAR | IS_VAR.
    kind: int
    #: The raw field.
    num: int
    slot: int
    literal: Zval
    cache: int


OP1 = Operand()
OP2 = Operand()
#: The first operand of the ZEND_OP_DATA opline that follows.
OP_DATA = Operand()
opline = cast(Op, None)
execute_data = cast(ExecuteData, None)


def zval_undefined_cv(execute_data: ExecuteData, slot: int) -> Zval:
    """Reading a variable that has no value gives a notice, and null."""
    zend_error(E_NOTICE, f"Undefined variable: {execute_data.op_array.vars[slot]}")
    return EG.uninitialized_zval


def _get_zval_cv_lookup_BP_VAR_R(execute_data: ExecuteData, slot: int) -> Zval:
    return zval_undefined_cv(execute_data, slot)


def _get_zval_ptr_cv_BP_VAR_R(execute_data: ExecuteData, slot: int) -> Zval:
    """C reads every variable through this. Here only an undefined one comes so far."""
    return _get_zval_cv_lookup_BP_VAR_R(execute_data, slot)


@macro
def EX_VAR(op: Operand) -> Zval:
    return execute_data.slots[op.slot]


@macro
def RESULT() -> Zval:
    return execute_data.slots[opline.result_slot]


@macro
def GET_UNDEF(op: Operand) -> Zval:
    """The operand's zval, which is IS_UNDEF for a variable that has no value."""
    if op.kind == IS_CONST:
        return op.literal
    return EX_VAR(op)


@macro
def DEFINED(op: Operand, z: Zval) -> Zval:
    """Completes GET_UNDEF, once the fast paths have failed."""
    if op.kind == IS_CV and z.type == IS_UNDEF:
        return _get_zval_cv_lookup_BP_VAR_R(execute_data, op.slot)
    return z


@macro
def GET(op: Operand) -> Zval:
    z = GET_UNDEF(op)
    if op.kind == IS_CV and z.type == IS_UNDEF:
        return _get_zval_ptr_cv_BP_VAR_R(execute_data, op.slot)
    return z


@macro
def DEREF(op: Operand, z: Zval) -> Zval:
    """Looks inside a reference, which neither a literal nor a TMP can be."""
    if op.kind & (IS_VAR | IS_CV) and z.type == IS_REFERENCE:
        return z.value.val
    return z


@macro
def GET_DEREF(op: Operand) -> Zval:
    return DEREF(op, GET(op))


@macro
def GET_DIM(op: Operand) -> Zval | None:
    """None for `[]`."""
    if op.kind == IS_UNUSED:
        return None
    return GET(op)


@macro
def GET_PTR(op: Operand, type: int) -> Zval | None:
    """The cell to write: a variable, or what an earlier fetch found. None for a string offset.

    For a variable without a value `type` is a BP_VAR_ mode, where BP_VAR_IS leaves it as it is.
    """
    cell = EX_VAR(op)
    if op.kind == IS_VAR and cell.type == IS_INDIRECT:
        return cell.value
    if op.kind == IS_CV and type != BP_VAR_IS and cell.type == IS_UNDEF:
        if type == BP_VAR_R or type == BP_VAR_UNSET:
            return zval_undefined_cv(execute_data, op.slot)
        ZVAL_NULL(cell)
        if type == BP_VAR_RW:
            zval_undefined_cv(execute_data, op.slot)
    return cell


@macro
def THIS() -> Zval | None:
    """A zval that borrows `$this`, which an unused first operand stands for."""
    if execute_data.this is None:
        return None
    return new_zval(IS_OBJECT, execute_data.this)


@macro
def GET_CONTAINER(op: Operand, type: int) -> Zval | None:
    """What `->` or `[]` is applied to. None for a missing `$this` or a string offset."""
    if op.kind == IS_UNUSED:
        return THIS()
    if type == BP_VAR_R:
        return GET(op)
    if type == BP_VAR_IS:
        return GET_UNDEF(op)
    return GET_PTR(op, BP_VAR_IS if type == BP_VAR_W else type)


@macro
def FREE(op: Operand) -> None:
    """A temporary is read once, and then lets go of its value."""
    if op.kind & (IS_TMP_VAR | IS_VAR):
        zval_ptr_dtor_nogc(EX_VAR(op))


@macro
def FREE_PTR(op: Operand) -> None:
    """Frees an operand of GET_PTR, which holds nothing if it only points at a cell."""
    if op.kind == IS_VAR and EX_VAR(op).type != IS_INDIRECT:
        zval_ptr_dtor_nogc(EX_VAR(op))


@macro
def LITERAL_AFTER(op: Operand, distance: int) -> Zval:
    """The compiler puts a name's other spellings, such as lower case, right behind it."""
    return execute_data.op_array.literals[(op.num >> 4) + distance]


@macro
def SET_RESULT(value: Zval) -> None:
    """Gives the value of an assignment, if the expression around it wants one."""
    if opline.result_used:
        ZVAL_COPY(RESULT(), value)


# Going on. If something has thrown, `execute_data.opline` is EG.exception_op, and stays so.


@macro
def NEXT_OPCODE() -> int:
    execute_data.opline = execute_data.opline.next
    return 0


@macro
def SKIP_OP_DATA() -> int:
    execute_data.opline = execute_data.opline.next.next
    return 0


@macro
def GOTO(target: Op) -> int:
    execute_data.opline = target
    return 0


@macro
def JUMP(target: Op) -> int:
    """Goes to `target`, unless something has thrown."""
    if EG.exception is not None:
        return HANDLE_EXCEPTION()
    return GOTO(target)


@macro
def HANDLE_EXCEPTION() -> int:
    return 0


@macro
def SMART_BRANCH(result: object) -> int:
    """Gives a test's result. If a conditional jump follows, this takes it in its place."""
    return _branch_on(True) if result else _branch_on(False)


@macro
def _branch_on(result: bool) -> int:
    if opline.next.opcode == (ZEND_JMPNZ if result else ZEND_JMPZ):
        return JUMP(opline.next.target)
    if opline.next.opcode == (ZEND_JMPZ if result else ZEND_JMPNZ):
        return JUMP(opline.next.next)
    ZVAL_BOOL(RESULT(), result)
    return NEXT_OPCODE()


def abandon(execute_data: ExecuteData, op: Op, message: str | None) -> int:
    """Throws an Error, unless one is on its way, and frees all operands of the opline."""
    if message is not None and EG.exception is None:
        zend_throw_error(message)
    operands = [(op.op2_type, op.op2_slot), (op.op1_type, op.op1_slot)]
    if op.next.opcode == ZEND_OP_DATA:
        operands.insert(0, (op.next.op1_type, op.next.op1_slot))
    for kind, slot in operands:
        if kind & (IS_TMP_VAR | IS_VAR) and execute_data.slots[slot].type != IS_INDIRECT:
            zval_ptr_dtor_nogc(execute_data.slots[slot])
    return 0


@macro
def THROW(message: str | None) -> int:
    return abandon(execute_data, opline, message)


@macro
def NO_CONTAINER(string_offset_message: str) -> int:
    """Throws when GET_CONTAINER has given None."""
    if OP1.kind == IS_UNUSED:
        return THROW("Using $this when not in object context")
    return THROW(string_offset_message)


@macro
def CLASS_OPERAND(op: Operand, fetch_type: int) -> ClassEntry | None:
    """A class that FETCH_CLASS has found, or one that is named by a literal and then remembered."""
    if op.kind != IS_CONST:
        return EX_VAR(op).value
    return CLASS_BY_NAME(op, fetch_type)


@macro
def CLASS_BY_NAME(op: Operand, fetch_type: int) -> ClassEntry | None:
    ce = execute_data.run_time_cache[op.cache]
    if ce is None:
        ce = zend_fetch_class_by_name(op.literal.value, LITERAL_AFTER(op, 1), fetch_type)
        execute_data.run_time_cache[op.cache] = ce
    return ce


@macro
def ZVAL_CE(z: Zval, ce: ClassEntry | None) -> None:
    z.value = ce
    z.type = IS_UNDEF


@macro
def IS_TRUTHY(z: Zval) -> bool:
    if z.type <= IS_TRUE:
        return z.type == IS_TRUE
    if z.type == IS_LONG:
        return z.value != 0
    return i_zend_is_true(z)


@macro
def KEEP_RESULT(owned: Zval) -> None:
    """Moves a value that the handler owns to the result, or lets go of it if none is wanted."""
    if opline.result_used and EG.exception is None:
        ZVAL_COPY_VALUE(RESULT(), owned)
    else:
        i_zval_ptr_dtor(owned)
