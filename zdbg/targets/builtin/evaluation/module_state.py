"""What the engine keeps outside PHP's values: settings, handlers, open files, random numbers.

It is found by walking the engine's modules, so a new built-in needs no entry here. Only a new cache
does, or else filling it counts as a change.
"""

from __future__ import annotations

import builtins
import sys
from collections import deque
from collections.abc import Callable, Iterable
from types import GeneratorType
from typing import Any

from zdbg.vm.globals import Registry
from zdbg.vm.stdlib.files.status import stat_cache
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.object import ZendObject, objects_store
from zdbg.vm.values.resource import regular_list
from zdbg.vm.values.zval import Zval

_PACKAGES = ("zdbg.vm.globals", "zdbg.vm.runtime", "zdbg.vm.stdlib", "zdbg.vm.values")
_LOADER = "zdbg.vm.stdlib.builtin"
#: Variables and fields that reading changes too.
_SCRATCH = {
    # Allocation
    *("heap", "interned_strings", "objects_store", "regular_list", "last_handle", "ht_iterators"),
    *("roots", "unused", "first_unused"),
    # Caches, and working space
    *("_analysed", "_patterns", "_descriptor", "_lval", "_dval", "keepers", "declared_classes"),
    *("CG", "error_zval", "stat_cache", "opline_before_exception", "ticks_count"),
    # What went wrong last
    *("last", "error_code", "error_notes"),
}
_CONTAINERS = (dict, list, tuple, set, deque)


class ModuleState:
    """It follows imports for good, so it belongs in a fork that is thrown away."""

    def __init__(self, adopt: Callable[[object], None], arguments: Iterable[object]) -> None:
        """`adopt` is given the PHP values that are met, which are not looked into."""
        self._adopt = adopt
        self._modules: set[str] = set()
        self._before: dict[int, tuple[object, list[Any]]] = {}
        self._had_status = bool(stat_cache)
        self._add_modules()
        self._add(resource.ptr for resource in regular_list.values())
        for found in filter(None, objects_store.object_buckets):
            if type(found) is not ZendObject:
                self._add(_fields(found, ZendObject))
        for argument in arguments:
            if not isinstance(argument, Zval | Refcounted):
                self._keep(argument)
        self._import, builtins.__import__ = builtins.__import__, self._importing

    def has_changes(self) -> bool:
        if self._had_status and not stat_cache:  # to clear that cache is a change
            return True
        return any(_contents(thing) != before for thing, before in self._before.values())

    def _importing(self, *arguments: Any, **named: Any) -> Any:
        """A built-in's module is loaded when it is first used."""
        builtins.__import__, count = self._import, len(sys.modules)
        try:
            return self._import(*arguments, **named)
        finally:
            if len(sys.modules) != count:
                self._add_modules()
            builtins.__import__ = self._importing

    def _add_modules(self) -> None:
        for name in list(filter(_has_state, sys.modules.keys() - self._modules)):
            self._modules.add(name)
            self._add(
                value
                for variable, value in vars(sys.modules[name]).items()
                if _matters(variable) and not (variable.isupper() and type(value) in _CONTAINERS)
            )

    def _add(self, things: Iterable[object]) -> None:
        for thing in things:
            if isinstance(thing, Zval | Refcounted):
                self._adopt(thing)
            elif id(thing) not in self._before and _is_state(thing):
                self._keep(thing)

    def _keep(self, thing: object) -> None:
        contents = _contents(thing)
        self._before[id(thing)] = thing, contents
        self._add(contents)


def _has_state(module: str) -> bool:
    return module.startswith(_PACKAGES) and not module.startswith(_LOADER)


def _matters(name: str) -> bool:
    return name not in _SCRATCH and not name.startswith("__")


def _is_state(thing: object) -> bool:
    kind = thing if isinstance(thing, type) else type(thing)
    is_plain = isinstance(thing, (*_CONTAINERS, bytearray, GeneratorType))
    return is_plain or _is_digest(thing) or _has_state(kind.__module__)


def _is_digest(thing: object) -> bool:
    return hasattr(thing, "hexdigest") and not isinstance(thing, type)


def _contents(thing: Any) -> list[Any]:
    if isinstance(thing, Registry):
        loaded = thing.keys() - upcalls.builtin_names(thing.kind)
        return sorted(key for key in loaded if not key.startswith(b"\0"))
    if isinstance(thing, dict):
        return [*thing, *thing.values()]
    if isinstance(thing, _CONTAINERS):
        return list(thing)
    if isinstance(thing, bytearray):
        return [bytes(thing)]
    if isinstance(thing, GeneratorType):
        return list(thing.gi_frame.f_locals.values()) if thing.gi_frame else []
    if _is_digest(thing):
        return [thing.hexdigest()]
    return _fields(thing, object)


def _fields(thing: object, base: type) -> list[Any]:
    """The values of the fields that it has beyond those of a base class."""
    kinds = (kind for kind in type(thing).__mro__ if kind not in base.__mro__)
    slots = [name for kind in kinds for name in vars(kind).get("__slots__", ())]
    values = [getattr(thing, name, None) for name in slots if _matters(name)]
    return values + [v for name, v in getattr(thing, "__dict__", {}).items() if _matters(name)]
