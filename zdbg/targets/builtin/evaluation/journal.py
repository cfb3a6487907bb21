"""Notes each write to PHP's values, to tell whether some code has left the script as it was.

The cost follows what the code writes, not the size of the heap. The engine's classes are altered
for good, so a journal belongs in a fork that is thrown away.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from zdbg.vm import constants as c
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.symbol_tables import zend_rebuild_symbol_table
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import Reference, Zval, new_zval

#: For each class, a field that an object lacks until it has been made.
_MADE = {Zval: "type", Refcounted: "address", Function: "type"}
#: Fields that reading alone may fill in.
_LAZY = {"gc_info", "guards", "hashed", "run_time_cache", "snapshot", "u2"}
_UNRESOLVED = (c.IS_CONSTANT, c.IS_CONSTANT_AST)
_UNSET = object()


class Journal:
    def __init__(self) -> None:
        #: A callback that is kept may still name the argument's cell that it was resolved from.
        self._free_cells = {id(cell) for cell in EG.vm_stack.cells[EG.vm_stack.top :]}
        #: The ids of what has been made since, or does not matter.
        self._new = set(self._free_cells)
        self._before: dict[Any, dict[str, Any]] = {}
        self._edited = False
        self._table: ZendArray | None = None
        self._variables: dict[object, Zval] = {}
        for kind, field in _MADE.items():
            self._intercept(kind, field)

    def _intercept(self, kind: Any, field: str) -> None:
        new, note, store = self._new, self._note, object.__setattr__

        def __setattr__(owner: object, name: str, value: object) -> None:
            if id(owner) not in new:
                note(owner, name, value) if hasattr(owner, field) else new.add(id(owner))
            store(owner, name, value)

        kind.__setattr__ = __setattr__

    def _note(self, owner: Any, name: str, value: object) -> None:
        before = self._before.setdefault(owner, {})
        before.setdefault(name, getattr(owner, name, _UNSET))
        if name == "hashed" and not value:
            self._edited = True  # a long string's bytes change in place
        elif name == "type" and before[name] in _UNRESOLVED and value not in _UNRESOLVED:
            del self._before[owner]  # a constant expression had this value all along
            self.adopt(owner.value if value == c.IS_ARRAY else None)

    def adopt(self, thing: object) -> None:
        """Counts something that was only made on demand as having been there from the start."""
        if id(thing) not in self._new or id(thing) in self._free_cells:
            return
        self._new.remove(id(thing))
        if isinstance(thing, ZendArray):
            for cell in thing.data:
                self.adopt(cell)
                self.adopt(cell.value if cell.type == c.IS_ARRAY else None)

    def follow_by_name(self, frame: ExecuteData) -> None:
        """Evaluated code moves its frame's variables from cell to cell, which is no change."""
        table = self._table = zend_rebuild_symbol_table(frame)
        self._variables = _variables(table)
        cells = [*table.data, *table.values(), *frame.slots[: len(frame.op_array.vars)]]
        self._new.update(map(id, (table, *cells)))

    def has_changes(self) -> bool:
        """Whether a script could tell the difference."""
        written = dict(self._before)
        guards = {owner.guards for owner in written if isinstance(owner, ZendObject)}
        passed = {owner.val for owner in written if isinstance(owner, Reference)}
        for owner, before in written.items():
            if isinstance(owner, Zval):
                old = new_zval(before.get("type", owner.type), before.get("value", owner.value))
                if not _same_value(old, owner, owner in passed):
                    return True
            elif owner not in guards and not _same_fields(owner, before):
                return True
        return self._edited or self._variables_differ()

    def _variables_differ(self) -> bool:
        old, new = self._variables, _variables(self._table) if self._table else {}
        return old.keys() != new.keys() or not all(_same_value(old[key], new[key]) for key in old)

    def has_changed(self, fields: Iterable[str] | None = None) -> bool:
        """Whether one of these fields, or any at all, differs in something that was there."""
        return any(
            before[name] != getattr(owner, name)
            for owner, before in self._before.items()
            for name in fields or before
            if name in before and not (name == "refcount" and getattr(owner, "interned", False))
        )


def _variables(table: ZendArray) -> dict[object, Zval]:
    copies = {_plain(key): new_zval(cell.type, cell.value) for key, cell in table.items()}
    copies.pop(b"this", None)
    return copies


def _plain(key: object) -> object:
    return getattr(key, "val", key)


def _same_fields(owner: Any, before: dict[str, Any]) -> bool:
    for name in before.keys() - _LAZY - {"refcount"}:
        old, new = before[name], getattr(owner, name)
        if name == "properties" and old is None:
            same = new is None or all(cell.type == c.IS_INDIRECT for cell in new.data)
        elif name in ("properties", "static_variables") and old and new:
            same = _same_elements(old, new)
        else:
            same = name != "data" and old == new  # the old list may have been reordered in place
        if not same:
            return False
    return True


def _same_value(old: Zval, new: Zval, passed: bool = False) -> bool:
    """What is `passed` by reference, as to `current`, is wrapped and separated on the way."""
    if (old.type == c.IS_REFERENCE) != (new.type == c.IS_REFERENCE):
        wrapped = old if old.type == c.IS_REFERENCE else new
        if wrapped.value.refcount > 1:
            return False
        old, new = (cell.value.val if cell is wrapped else cell for cell in (old, new))
        passed = True
    if old.type != new.type:
        return False
    if old.type == c.IS_ARRAY and passed:
        return _same_elements(old.value, new.value)
    if old.type == c.IS_DOUBLE:
        return repr(old.value) == repr(new.value)  # for NAN and -0.0
    return old.type <= c.IS_TRUE or old.value == new.value


def _same_elements(old: ZendArray, new: ZendArray) -> bool:
    return old is new or (
        _outline(old) == _outline(new) and all(map(_same_value, old.values(), new.values()))
    )


def _outline(table: ZendArray) -> tuple[object, ...]:
    passed = sum(cell.type != c.IS_UNDEF for cell in table.data[: table.position])
    return [_plain(key) for key, _ in table.items()], passed, table.next_free
