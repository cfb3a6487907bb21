"""Declarations that the compiler could not finish. What they declare waits under a hidden key."""

from __future__ import annotations

from typing import cast

from zdbg.vm.classes.binding import do_bind_class, do_bind_function, do_bind_inherited_class
from zdbg.vm.classes.inheritance import (
    zend_do_implement_interface,
    zend_do_inheritance,
    zend_verify_abstract_class,
)
from zdbg.vm.classes.traits import zend_do_bind_traits, zend_do_implement_trait
from zdbg.vm.constants import (
    E_ERROR,
    ZEND_ACC_ANON_BOUND,
    ZEND_ACC_IMPLEMENT_INTERFACES,
    ZEND_ACC_IMPLEMENT_TRAITS,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_STATIC,
    ZEND_ACC_TRAIT,
    ZEND_FETCH_CLASS_INTERFACE,
    ZEND_FETCH_CLASS_TRAIT,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.operands import (
    CLASS_BY_NAME,
    EX_VAR,
    JUMP,
    NEXT_OPCODE,
    OP1,
    OP2,
    RESULT,
    ZVAL_CE,
    execute_data,
    opline,
)
from zdbg.vm.macro import macro
from zdbg.vm.opcodes import ZEND_DECLARE_ANON_INHERITED_CLASS
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.execution.closures import zend_create_closure
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import EX_VAR_TO_NUM


@macro
def parent_class() -> ClassEntry:
    """FETCH_CLASS has left it in the temporary that `extended_value` names."""
    return execute_data.slots[EX_VAR_TO_NUM(opline.extended_value)].value


@handler()
def ZEND_DECLARE_FUNCTION_HANDLER(execute_data: ExecuteData) -> int:
    """Gives a function that is declared inside a block its name, op2."""
    do_bind_function(OP1.literal.value.val, OP2.literal.value.val, False)
    return NEXT_OPCODE()


@handler("CONST", "UNUSED")
def ZEND_DECLARE_LAMBDA_FUNCTION_HANDLER(execute_data: ExecuteData) -> int:
    """Makes a Closure: a copy of the function, with `$this` and the variables that it uses."""
    function = cast(OpArray, EG.function_table[OP1.literal.value.val])
    static = (function.fn_flags | execute_data.op_array.fn_flags) & ZEND_ACC_STATIC
    this = None if static else execute_data.this
    zend_create_closure(RESULT(), function, EG.scope, execute_data.called_scope, this)
    return NEXT_OPCODE()


@handler()
def ZEND_DECLARE_CLASS_HANDLER(execute_data: ExecuteData) -> int:
    """Enters a class in the class table under its name, op2."""
    ce = do_bind_class(OP1.literal.value.val, OP2.literal.value.val, False)
    ZVAL_CE(RESULT(), ce)
    return NEXT_OPCODE()


@handler()
def ZEND_DECLARE_INHERITED_CLASS_HANDLER(execute_data: ExecuteData) -> int:
    """Lets a class inherit from its parent, and enters it in the class table."""
    ce = do_bind_inherited_class(
        OP1.literal.value.val, OP2.literal.value.val, parent_class(), False
    )
    ZVAL_CE(RESULT(), ce)
    return NEXT_OPCODE()


@handler()
def ZEND_DECLARE_INHERITED_CLASS_DELAYED_HANDLER(execute_data: ExecuteData) -> int:
    """As DECLARE_INHERITED_CLASS, unless that has been done. Only opcache asks for this opcode."""
    declared = EG.class_table.get(OP2.literal.value.val)
    if declared is not None and EG.class_table.get(OP1.literal.value.val, declared) is declared:
        return NEXT_OPCODE()
    return ZEND_DECLARE_INHERITED_CLASS_HANDLER(execute_data)


@handler()
def ZEND_DECLARE_ANON_CLASS_HANDLER(execute_data: ExecuteData) -> int:
    """Gives the class of `new class`. From the second time on, its set-up is skipped."""
    ce = EG.class_table[OP2.literal.value.val]
    ZVAL_CE(RESULT(), ce)
    if ce.ce_flags & ZEND_ACC_ANON_BOUND:
        return JUMP(opline.target)
    if opline.opcode == ZEND_DECLARE_ANON_INHERITED_CLASS:
        zend_do_inheritance(ce, parent_class())
    elif not ce.ce_flags & (ZEND_ACC_IMPLEMENT_INTERFACES | ZEND_ACC_IMPLEMENT_TRAITS):
        zend_verify_abstract_class(ce)
    ce.ce_flags |= ZEND_ACC_ANON_BOUND
    return NEXT_OPCODE()


@handler()
def ZEND_DECLARE_ANON_INHERITED_CLASS_HANDLER(execute_data: ExecuteData) -> int:
    """Gives the class of `new class extends ...`, which inherits the first time."""
    return ZEND_DECLARE_ANON_CLASS_HANDLER(execute_data)


@handler(op2="CONST")
def ZEND_ADD_INTERFACE_HANDLER(execute_data: ExecuteData) -> int:
    """Lets the class being declared implement the interface op2."""
    ce = EX_VAR(OP1).value
    iface = CLASS_BY_NAME(OP2, ZEND_FETCH_CLASS_INTERFACE)
    if iface is not None:
        if not iface.ce_flags & ZEND_ACC_INTERFACE:
            zend_error(E_ERROR, f"{ce.name} cannot implement {iface.name} - it is not an interface")
        zend_do_implement_interface(ce, iface)
    return NEXT_OPCODE()


@handler()
def ZEND_ADD_TRAIT_HANDLER(execute_data: ExecuteData) -> int:
    """Notes that the class being declared uses the trait op2."""
    ce = EX_VAR(OP1).value
    trait = CLASS_BY_NAME(OP2, ZEND_FETCH_CLASS_TRAIT)
    if trait is not None:
        if not trait.ce_flags & ZEND_ACC_TRAIT:
            zend_error(E_ERROR, f"{ce.name} cannot use {trait.name} - it is not a trait")
        zend_do_implement_trait(ce, trait)
    return NEXT_OPCODE()


@handler()
def ZEND_BIND_TRAITS_HANDLER(execute_data: ExecuteData) -> int:
    """Copies the methods and properties of its traits into the class being declared."""
    ce = EX_VAR(OP1).value
    zend_do_bind_traits(ce)
    return NEXT_OPCODE()


@handler()
def ZEND_VERIFY_ABSTRACT_CLASS_HANDLER(execute_data: ExecuteData) -> int:
    """Checks that the class being declared has a body for each method of its interfaces."""
    ce = EX_VAR(OP1).value
    zend_verify_abstract_class(ce)
    return NEXT_OPCODE()
