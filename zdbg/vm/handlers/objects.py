"""Finding classes, and making objects."""

from __future__ import annotations

from zdbg.vm.constants import (
    BP_VAR_R,
    IS_CONST,
    IS_OBJECT,
    IS_STRING,
    IS_UNUSED,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_PUBLIC,
    ZEND_CALL_CTOR,
    ZEND_CALL_CTOR_RESULT_UNUSED,
    ZEND_CALL_RELEASE_THIS,
    ZEND_FETCH_CLASS_EXCEPTION,
    ZEND_FETCH_CLASS_PARENT,
    ZEND_FETCH_CLASS_SELF,
    ZEND_FETCH_CLASS_STATIC,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.call_setup import begin_call, push_call
from zdbg.vm.handlers.operands import (
    CLASS_BY_NAME,
    CLASS_OPERAND,
    DEREF,
    FREE,
    GET_CONTAINER,
    GET_DEREF,
    HANDLE_EXCEPTION,
    JUMP,
    KEEP_RESULT,
    NEXT_OPCODE,
    NO_CONTAINER,
    OP1,
    OP2,
    RESULT,
    THROW,
    ZVAL_CE,
    opline,
)
from zdbg.vm.macro import USUALLY_SAME
from zdbg.vm.runtime.execution.class_lookup import zend_fetch_class
from zdbg.vm.runtime.execution.methods import (
    zend_check_protected,
    zend_get_function_root_class,
    zend_visibility_string,
)
from zdbg.vm.runtime.objects.creation import object_init_ex
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import OBJ_RELEASE, ZVAL_STR_COPY, Zval, new_zval


@handler(op2="CONST|TMPVAR|UNUSED|CV")
def ZEND_FETCH_CLASS_HANDLER(execute_data: ExecuteData) -> int:
    """Finds a class for the next opline: by name, from an object, or by `self` and its kin."""
    if OP2.kind == IS_CONST:
        ce = CLASS_BY_NAME(OP2, opline.extended_value)
    elif OP2.kind == IS_UNUSED:
        ce = zend_fetch_class(None, opline.extended_value)
    else:
        class_name = GET_DEREF(OP2)
        if class_name.type == IS_OBJECT:
            ce = class_name.value.ce
        elif class_name.type == IS_STRING:
            ce = zend_fetch_class(class_name.value, opline.extended_value)
        else:
            return THROW("Class name must be a valid object or a string")
    ZVAL_CE(RESULT(), ce)
    FREE(OP2)
    return NEXT_OPCODE()


@handler()
def ZEND_FETCH_CLASS_NAME_HANDLER(execute_data: ExecuteData) -> int:
    """`self::class`, `parent::class` or `static::class`, where the compiler cannot know it."""
    fetch_type = opline.extended_value
    if EG.scope is None:
        return THROW(f'Cannot use "{_KEYWORDS[fetch_type]}" when no class scope is active')
    ce = (EG.scope, EG.scope.parent, execute_data.called_scope)[fetch_type - ZEND_FETCH_CLASS_SELF]
    if ce is None:
        return THROW('Cannot use "parent" when current class scope has no parent')
    ZVAL_STR_COPY(RESULT(), ce.name)
    return NEXT_OPCODE()


_KEYWORDS = {
    ZEND_FETCH_CLASS_SELF: "self",
    ZEND_FETCH_CLASS_PARENT: "parent",
    ZEND_FETCH_CLASS_STATIC: "static",
}


@handler("CONST|VAR")
def ZEND_NEW_HANDLER(execute_data: ExecuteData) -> int:
    """`new op1`: makes the object and begins the call of its constructor, or jumps over that."""
    ce = CLASS_OPERAND(OP1, ZEND_FETCH_CLASS_EXCEPTION)
    object_zval = RESULT()
    if ce is None:
        return HANDLE_EXCEPTION()
    if not object_init_ex(object_zval, ce):
        return HANDLE_EXCEPTION()
    object = object_zval.value
    constructor = USUALLY_SAME(object.handlers.get_constructor(object))
    if constructor is None:
        if not opline.result_used:
            OBJ_RELEASE(object)
        return JUMP(opline.target)
    if opline.result_used:
        object.refcount += 1
        call = push_call(ZEND_CALL_RELEASE_THIS | ZEND_CALL_CTOR, constructor, ce, object)
    else:
        call = push_call(
            ZEND_CALL_RELEASE_THIS | ZEND_CALL_CTOR | ZEND_CALL_CTOR_RESULT_UNUSED,
            constructor,
            ce,
            object,
        )
    begin_call(call)
    return NEXT_OPCODE()


@handler("CONST|TMPVAR|UNUSED|CV")
def ZEND_CLONE_HANDLER(execute_data: ExecuteData) -> int:
    """`clone op1`: a new object whose properties share the old one's values."""
    obj = GET_CONTAINER(OP1, BP_VAR_R)
    if obj is None:
        return NO_CONTAINER("")
    obj = DEREF(OP1, obj)
    refusal = _why_not_clone(obj)
    if refusal is not None:
        return THROW(refusal)
    KEEP_RESULT(new_zval(IS_OBJECT, obj.value.handlers.clone_obj(obj)))
    FREE(OP1)
    return NEXT_OPCODE()


def _why_not_clone(obj: Zval) -> str | None:
    if obj.type != IS_OBJECT:
        return "__clone method called on non-object"
    ce = obj.value.ce
    if obj.value.handlers.clone_obj is None:
        return f"Trying to clone an uncloneable object of class {ce.name}"
    if ce.clone is None or ce.clone.fn_flags & ZEND_ACC_PUBLIC:
        return None
    if ce.clone.fn_flags & ZEND_ACC_PRIVATE:
        allowed = ce is EG.scope
    else:
        allowed = zend_check_protected(zend_get_function_root_class(ce.clone), EG.scope)
    visibility, context = (
        zend_visibility_string(ce.clone.fn_flags),
        EG.scope.name if EG.scope else "",
    )
    return (
        None if allowed else f"Call to {visibility} {ce.name}::__clone() from context '{context}'"
    )
