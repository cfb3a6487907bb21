"""Reports writes to chosen objects, by giving each a class that does so."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

from zdbg.vm.values.array import GlobalSymbolTable, ZendArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Reference, Zval

_GUARDABLE = (Zval, ZendArray, GlobalSymbolTable, Reference)
#: The engine tests the exact class of these. So while any is guarded, all writes to them are seen.
_SHARED = (ZendString, ZendObject)

#: Fields that are written when a value is only read.
BOOKKEEPING = frozenset({"refcount", "gc_info", "u2", "position", "iterators", "apply_count"})

#: The objects that have been written, each with the names of the fields.
Inbox = dict[Any, set[str]]


class Barrier:
    def __init__(self) -> None:
        #: Called after each write.
        self.written: Callable[[], None] = lambda: None
        #: The names of the fields whose writes are not reported.
        self.ignored: frozenset[str] = frozenset()
        #: Each write is entered in all of these.
        self.inboxes: dict[object, Inbox] = {}
        self._guards: Counter[Any] = Counter()
        self._shared: Counter[Any] = Counter()
        self._subclasses: dict[type, type] = {kind: self._reporting(kind) for kind in _GUARDABLE}
        self._subclasses |= {subclass: subclass for subclass in self._subclasses.values()}
        self._listed: list[Any] = []
        #: Whether all of those listed are guarded.
        self.complete = True

    def guard(self, owners: list[Any]) -> bool:
        """Guards these in place of the last such list. False if some of them must be polled."""
        if owners != self._listed:
            for owner in self._guardable(self._listed):
                self.remove(owner)
            self._listed = owners
            for owner in (guardable := self._guardable(owners)):
                self.add(owner)
            self.complete = len(guardable) == len(owners)
        return self.complete

    def _guardable(self, owners: list[Any]) -> list[Any]:
        return [
            owner
            for owner in owners
            if type(owner) in self._subclasses or isinstance(owner, ZendObject)
        ]

    def add(self, owner: Any) -> None:
        self._guards[owner] += 1
        if subclass := self._subclasses.get(type(owner)):
            object.__setattr__(owner, "__class__", subclass)
            return
        kind = _shared_class(owner)
        if not self._shared[kind]:
            kind.__setattr__ = self._setter()
        self._shared[kind] += 1

    def remove(self, owner: Any) -> None:
        self._guards[owner] -= 1
        if type(owner) not in self._subclasses:
            kind = _shared_class(owner)
            self._shared[kind] -= 1
            if not self._shared[kind]:
                del kind.__setattr__
        elif not self._guards[owner]:
            object.__setattr__(owner, "__class__", type(owner).__base__)
        if not self._guards[owner]:
            del self._guards[owner]

    def _reporting(self, kind: type) -> type:
        return type(kind.__name__, (kind,), {"__slots__": (), "__setattr__": self._setter()})

    def _setter(self) -> Callable[[object, str, object], None]:
        store, guards, inboxes = object.__setattr__, self._guards, self.inboxes

        def __setattr__(owner: object, name: str, value: object) -> None:
            store(owner, name, value)
            if owner in guards and name not in self.ignored:
                if inboxes:
                    for inbox in inboxes.values():
                        inbox.setdefault(owner, set()).add(name)
                self.written()

        return __setattr__


def _shared_class(owner: object) -> Any:
    return next(kind for kind in _SHARED if isinstance(owner, kind))
