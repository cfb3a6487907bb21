"""The last chance for objects that destructors made at shutdown, with handles already passed."""

from __future__ import annotations

from zdbg.vm.constants import IS_OBJ_DESTRUCTOR_CALLED, ZEND_ACC_STATIC
from zdbg.vm.globals import EG
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.function import Function, OpArray
from zdbg.vm.values.hash import zend_hash_key_del
from zdbg.vm.values.native import assign
from zdbg.vm.values.object import objects_store


def release_remaining_values() -> None:
    """Empties the globals and then the statics, newest first, if a destructor could notice."""
    objects = (obj for obj in objects_store.object_buckets if obj is not None)
    if all(obj.flags & IS_OBJ_DESTRUCTOR_CALLED or obj.ce.destructor is None for obj in objects):
        return
    for key in reversed([key for key, _ in EG.symbol_table.items()]):
        zend_hash_key_del(EG.symbol_table, key)
    for function in reversed(list(EG.function_table.values())):
        _release_static_variables(function)
    for ce in reversed(list(EG.class_table.values())):
        for method in ce.function_table.values():
            _release_static_variables(method)
        _release_static_members(ce)


def _release_static_variables(function: Function) -> None:
    if isinstance(function, OpArray) and function.static_variables is not None:
        for cell in function.static_variables.values():
            assign(cell, None)


def _release_static_members(ce: ClassEntry) -> None:
    """From now on they count as undeclared."""
    infos = ce.properties_info.items()
    ce.properties_info = {name: info for name, info in infos if not info.flags & ZEND_ACC_STATIC}
    for method in ce.function_table.values():
        if isinstance(method, OpArray) and method.run_time_cache:
            method.run_time_cache[:] = [None] * len(method.run_time_cache)
    for cell in ce.static_members_table:
        assign(cell, None)
