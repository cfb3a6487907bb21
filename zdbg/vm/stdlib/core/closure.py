"""The class Closure, and what its objects do differently from others."""

from __future__ import annotations

from functools import lru_cache
from typing import Annotated

from zdbg.vm.constants import (
    E_WARNING,
    IS_NULL,
    IS_OBJECT,
    ZEND_ACC_CALL_VIA_HANDLER,
    ZEND_ACC_FINAL,
    ZEND_ACC_GENERATOR,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_PUBLIC,
    ZEND_ACC_RETURN_REFERENCE,
    ZEND_ACC_STATIC,
    ZEND_ACC_USER_ARG_INFO,
    ZEND_ACC_VARIADIC,
    ZEND_INTERNAL_CLASS,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_error, zend_throw_error
from zdbg.vm.runtime.core.op_arrays import destroy_op_array
from zdbg.vm.runtime.execution.calls import Callback, call_into, zend_call_function
from zdbg.vm.runtime.execution.class_lookup import (
    zend_lookup_class,
)
from zdbg.vm.runtime.execution.closures import Closure, zend_create_closure
from zdbg.vm.runtime.objects.handlers import std_object_handlers
from zdbg.vm.runtime.objects.lifetime import zend_object_std_dtor
from zdbg.vm.runtime.operations.conversions import zval_get_string
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.builtin import (
    Nullable,
    Refusal,
    builtin,
    builtin_class,
    method,
    new_function,
)
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.function import Function, InternalFunction
from zdbg.vm.structures.object_handlers import CacheSlot
from zdbg.vm.values.array import ZendArray, array_init
from zdbg.vm.values.native import Native, array_set, new_map
from zdbg.vm.values.object import ZendObject, zend_object_std_init
from zdbg.vm.values.separation import zend_array_dup
from zdbg.vm.values.string import ZendString, zend_string_release
from zdbg.vm.values.zval import (
    OBJ_RELEASE,
    ZVAL_BOOL,
    Zval,
    new_zval,
    zval_ptr_dtor,
)


def _refuse_instantiation(_: ZendObject) -> None:
    zend_throw_error("Instantiation of 'Closure' is not allowed")


def _refuse_property(*_: object) -> None:
    zend_throw_error("Closure object cannot have properties")


def _read_property(*_: object) -> Zval:
    _refuse_property()
    return EG.uninitialized_zval


def _has_property(object: Zval, member: Zval, has_set_exists: int, cache_slot: CacheSlot) -> bool:
    if has_set_exists != 2:  # property_exists() may ask
        _refuse_property()
    return False


@hot
def zend_closure_free_storage(closure: Closure) -> None:
    """Lets go of the captured variables, and then of `$this`."""
    zend_object_std_dtor(closure)
    if func := getattr(closure, "func", None):
        func.closure = None
        destroy_op_array(func, True)
    zval_ptr_dtor(closure.this_ptr)


def _bound_object(closure: Closure) -> ZendObject | None:
    return closure.this_ptr.value if closure.this_ptr.type else None


def _get_closure(z: Zval) -> tuple[Function, ClassEntry | None, ZendObject | None]:
    closure = z.value
    return (
        closure.func,
        closure.called_scope,
        closure.this_ptr.value if closure.this_ptr.type else None,
    )


def _clone(z: Zval) -> ZendObject:
    closure, result = z.value, new_zval()
    zend_create_closure(
        result, closure.func, closure.func.scope, closure.called_scope, _bound_object(closure)
    )
    return result.value


def _get_gc(closure: Closure) -> list[Zval]:
    func = getattr(closure, "func", None)
    variables = func and func.static_variables
    return [closure.this_ptr, *(variables.values() if variables else ())]


def _get_debug_info(z: Zval) -> tuple[ZendArray, bool]:
    closure, info = z.value, array_init()
    func = closure.func
    if func.static_variables is not None:
        array_set(info, b"static", zend_array_dup(func.static_variables))
    if closure.this_ptr.type:
        array_set(info, b"this", closure.this_ptr)
    if func.arg_info:
        parameters = {
            b"&" * bool(parameter.pass_by_reference) + b"$" + parameter.name.val: (
                b"<required>" if number < func.required_num_args else b"<optional>"
            )
            for number, parameter in enumerate(func.arg_info)
        }
        array_set(info, b"parameter", new_map(parameters))
    return info, True


def _get_method(closure: Closure, name: ZendString, key: Zval | None) -> Function | None:
    """`__invoke` is made for each call, with the closure's own parameters."""
    if name.val.lower() != b"__invoke":
        return std_object_handlers.get_method(closure, name, key)
    invoke, func = _invoke_method().copy(), closure.func
    invoke.scope = closure.ce
    invoke.arg_info, invoke.num_args = func.arg_info, func.num_args
    invoke.required_num_args = func.required_num_args
    kept = func.fn_flags & (ZEND_ACC_RETURN_REFERENCE | ZEND_ACC_VARIADIC)
    invoke.fn_flags = ZEND_ACC_PUBLIC | ZEND_ACC_CALL_VIA_HANDLER | ZEND_ACC_USER_ARG_INFO | kept
    return invoke


@lru_cache(None)
def _invoke_method() -> InternalFunction:
    return new_function("__invoke", "zim_Closure___invoke", _invoke)


@builtin
def _invoke(this: Closure, *arguments: Zval, return_value: Zval) -> None:
    callback = Callback(this.func, _bound_object(this), this.called_scope, this.called_scope)
    if not zend_call_function(callback, arguments, return_value, True):
        ZVAL_BOOL(return_value, False)


_handlers = std_object_handlers.derive(
    free_obj=zend_closure_free_storage,
    clone_obj=_clone,
    get_constructor=_refuse_instantiation,
    get_method=_get_method,
    read_property=_read_property,
    write_property=_refuse_property,
    get_property_ptr_ptr=_refuse_property,
    has_property=_has_property,
    unset_property=_refuse_property,
    compare_objects=lambda first, second: int(first.value is not second.value),
    get_debug_info=_get_debug_info,
    get_closure=_get_closure,
    get_gc=_get_gc,
)


@hot
def zend_closure_new(ce: ClassEntry) -> Closure:
    """It has no `func` yet. One made by `new` never gets one."""
    closure = zend_object_std_init(Closure(), ce, _handlers)
    closure.this_ptr = new_zval()
    return closure


def _set_up(ce: ClassEntry) -> None:
    ce.create_object = zend_closure_new
    ce.serializable = False


@builtin_class("Closure", flags=ZEND_ACC_FINAL, setup=_set_up)
class ClosureMethods:
    @method(ZEND_ACC_PRIVATE)
    def __construct(this: Closure, *_: Zval) -> None:
        _refuse_instantiation(this)

    @method(ZEND_ACC_STATIC)
    def bind(
        closure: Annotated[ZendObject, "Closure"],
        newthis: Nullable[ZendObject],
        newscope: Zval | None = None,
    ) -> Native:
        assert isinstance(closure, Closure)
        return _bind(closure, newthis, newscope)

    @method
    def bindTo(
        this: Closure, newthis: Nullable[ZendObject], newscope: Zval | None = None
    ) -> Native:
        return _bind(this, newthis, newscope)

    @method
    def call(this: Closure, newthis: ZendObject, *parameters: Zval, return_value: Zval) -> None:
        """Only a generator needs a new closure, since it outlives the call."""
        if not _may_bind(this, newthis, newthis.ce):
            return
        if this.func.fn_flags & ZEND_ACC_GENERATOR:
            bound = _rebound(this, newthis, newthis.ce)
            call_into(return_value, Callback(bound.func, newthis, newthis.ce), parameters)
            OBJ_RELEASE(bound)
        else:
            func = this.func.copy()
            func.scope, func.run_time_cache = newthis.ce, None
            call_into(return_value, Callback(func, newthis, newthis.ce), parameters)


def _bind(closure: Closure, this: ZendObject | None, new_scope: Zval | None) -> Closure | None:
    scope = closure.func.scope if new_scope is None else _scope_named(closure, new_scope)
    return _rebound(closure, this, scope) if _may_bind(closure, this, scope) else None


def _scope_named(closure: Closure, z: Zval) -> ClassEntry | None:
    if z.type in (IS_NULL, IS_OBJECT):
        return z.value.ce if z.type == IS_OBJECT else None
    name = zval_get_string(z)
    ce = closure.func.scope if name.val == b"static" else zend_lookup_class(name)
    zend_string_release(name)
    if ce is None and name.val != b"static":
        zend_error(E_WARNING, f"Class '{name}' not found")
        raise Refusal("", None)
    return ce


def _may_bind(closure: Closure, this: ZendObject | None, scope: ClassEntry | None) -> bool:
    if this is not None and closure.func.fn_flags & ZEND_ACC_STATIC:
        zend_error(E_WARNING, "Cannot bind an instance to a static closure")
        return False
    if scope is not None and scope is not closure.func.scope and scope.type == ZEND_INTERNAL_CLASS:
        zend_error(E_WARNING, f"Cannot bind closure to scope of internal class {scope.name}")
        return False
    return True


def _rebound(closure: Closure, this: ZendObject | None, scope: ClassEntry | None) -> Closure:
    """What the run-time cache has learnt about visibility holds for one scope only."""
    result = new_zval()
    zend_create_closure(result, closure.func, scope, scope if this is None else this.ce, this)
    if result.value.func.scope is not closure.func.scope:
        result.value.func.run_time_cache = None
    return result.value
