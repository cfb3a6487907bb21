"""Closures: objects that embed a function, with its `$this` and its captured variables."""

from __future__ import annotations

from typing import Any

from zdbg.vm.constants import (
    E_NOTICE,
    IS_CONSTANT,
    IS_LEXICAL_REF,
    IS_LEXICAL_VAR,
    IS_REFERENCE,
    ZEND_ACC_CLOSURE,
    ZEND_ACC_PUBLIC,
    ZEND_ACC_STATIC,
)
from zdbg.vm.globals import EG
from zdbg.vm.macro import build, macro
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.runtime.core.symbol_tables import zend_rebuild_symbol_table
from zdbg.vm.runtime.execution.class_lookup import builtin_class_entry
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.function import OpArray
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.array import ZendArray, zend_new_array
from zdbg.vm.values.hash import (
    zend_hash_add,
    zend_hash_key_find,
    zend_hash_update,
)
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.separation import ZVAL_DUP
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import ZVAL_COPY, ZVAL_MAKE_REF, ZVAL_OBJ, Zval, new_zval


@macro
def create_builtin_object(ce: ClassEntry) -> Any:
    """Only the exact build takes the way of `new`, whose checks these classes always pass."""
    if build.exact:
        holder = new_zval()
        upcalls.object_init_ex(holder, ce)
        return holder.value
    assert ce.create_object is not None
    return ce.create_object(ce)


class Closure(ZendObject):
    """The captured variables are the static variables of `func`."""

    func: OpArray
    #: IS_UNDEF in an unbound or static closure.
    this_ptr: Zval
    called_scope: ClassEntry | None
    __slots__ = tuple(__annotations__)

    struct_size = 296


@hot
def zend_create_closure(
    res: Zval,
    func: OpArray,
    scope: ClassEntry | None,
    called_scope: ClassEntry | None,
    this: ZendObject | None,
) -> None:
    """Makes a Closure object with its own copy of `func`, and captures the `use` variables."""
    ce = builtin_class_entry("Closure")
    closure = create_builtin_object(ce)
    ZVAL_OBJ(res, closure)
    if func.run_time_cache is None:
        func.run_time_cache = [None] * (func.cache_size >> 3)
    copy = closure.func = func.copy()
    copy.closure = closure
    copy.fn_flags |= ZEND_ACC_CLOSURE
    copy.scope = ce if scope is None and this is not None else scope  # $this needs some scope
    closure.called_scope = called_scope
    if copy.scope is not None:
        copy.fn_flags |= ZEND_ACC_PUBLIC
        if this is not None and not copy.fn_flags & ZEND_ACC_STATIC:
            this.refcount += 1
            ZVAL_OBJ(closure.this_ptr, this)
    if func.static_variables is not None:
        copy.static_variables = zend_new_array(func.static_variables.count)
        _copy_static_variables(func.static_variables, copy.static_variables)


@macro
def _copy_static_variables(source: ZendArray, target: ZendArray) -> None:
    value = Zval()
    for name, variable in zip(source.keys or (), source.data, strict=False):
        assert isinstance(name, ZendString)
        flags = variable.value.const_flags if variable.type == IS_CONSTANT else 0
        if flags & (IS_LEXICAL_VAR | IS_LEXICAL_REF):
            _capture(value, name, bool(flags & IS_LEXICAL_REF))
        else:
            ZVAL_COPY(value, variable)
        zend_hash_add(target, name, value)


@macro
def _capture(value: Zval, name: ZendString, by_reference: bool) -> None:
    """Takes a variable of the code that makes the closure. PHP 7.0 finds it by name."""
    frame = innermost_php_frame()
    assert frame is not None
    table = zend_rebuild_symbol_table(frame)
    variable = zend_hash_key_find(table, name)
    if by_reference:
        variable = variable or zend_hash_update(table, name, EG.uninitialized_zval)
        ZVAL_MAKE_REF(variable)
        ZVAL_COPY(value, variable)
    elif variable is None:
        zend_error(E_NOTICE, f"Undefined variable: {name}")
        ZVAL_COPY(value, EG.uninitialized_zval)
    elif variable.type == IS_REFERENCE:
        ZVAL_DUP(value, variable.value.val)
    else:
        ZVAL_COPY(value, variable)
