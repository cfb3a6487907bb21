"""Reports writes to chosen objects, by giving each a class that does so."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from zdbg.vm.values.array import GlobalSymbolTable, ZendArray
from zdbg.vm.values.zval import Reference, Zval

#: The engine tests the exact class of other objects, so those are polled instead.
_GUARDABLE = (Zval, ZendArray, GlobalSymbolTable, Reference)


class Barrier:
    def __init__(self, written: Callable[[], None]) -> None:
        self._guarded: list[Any] = []
        self._subclasses: dict[type, type] = {
            kind: _reporting(kind, written) for kind in _GUARDABLE
        }
        self._subclasses |= {subclass: subclass for subclass in self._subclasses.values()}
        self._complete = True

    def guard(self, owners: list[Any]) -> bool:
        """Guards these objects and no others. False if some of them cannot be guarded."""
        if owners != self._guarded:
            for owner in self._guarded:
                if self._subclasses.get(type(owner)) is type(owner):
                    object.__setattr__(owner, "__class__", type(owner).__base__)
            self._guarded = owners
            for owner in owners:
                if subclass := self._subclasses.get(type(owner)):
                    object.__setattr__(owner, "__class__", subclass)
            self._complete = all(type(owner) in self._subclasses for owner in owners)
        return self._complete


def _reporting(kind: type, written: Callable[[], None]) -> type:
    store = object.__setattr__

    def __setattr__(owner: object, name: str, value: object) -> None:
        store(owner, name, value)
        written()

    return type(kind.__name__, (kind,), {"__slots__": (), "__setattr__": __setattr__})
