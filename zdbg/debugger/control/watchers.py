"""A watchpoint as it is tied to the objects of one process."""

from __future__ import annotations

import os
import re
import sys
from types import FrameType
from typing import TYPE_CHECKING, Any

from zdbg.cview.formatting.values import format_value
from zdbg.cview.history import ValueHistory
from zdbg.cview.value import Value
from zdbg.debugger.breakpoints import WatchSpec
from zdbg.debugger.php_code import call_chain, is_running, is_unfinished_generator
from zdbg.errors import DebuggerError
from zdbg.php.text import php_text, php_variable
from zdbg.targets.builtin.c.stop import scope_at
from zdbg.vm.clock import clock
from zdbg.vm.constants import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_INDIRECT,
    IS_LONG,
    IS_OBJECT,
    IS_REFERENCE,
    IS_STRING,
    IS_TRUE,
    IS_UNDEF,
)
from zdbg.vm.globals import EG
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Zval, new_zval

if TYPE_CHECKING:
    from zdbg.debugger.session import Session
    from zdbg.targets.builtin.c.watching import Watched

#: Of a larger array or object, only so many cells are watched, and its size.
WATCHED_CELLS = 20_000
_TEXT_WIDTH = 200
#: A hole, or a declared property's entry in its object's table.
_NOT_OWN = (IS_UNDEF, IS_INDIRECT)


class Watcher:
    #: Whether it can change with no write to one of its owners.
    polled = False
    #: The PHP call that it cannot outlive.
    frame: ExecuteData | None = None
    #: The frames that it was set in, where the names in its condition are looked up.
    context: tuple[FrameType | None, ExecuteData | None] = None, None
    snapshot: object
    owners: list[Any]

    def look(self) -> bool:
        """Takes a new snapshot, and finds its owners. True if it differs from the last."""
        raise NotImplementedError

    def may_have_changed(self) -> bool:
        """Whether a look is needed although none of its owners is known to have been written."""
        return True

    def texts(self) -> tuple[str, str]:
        """The values before and after the last change."""
        raise NotImplementedError

    def in_scope(self) -> bool:
        frame = self.frame
        if frame is None or frame is EG.current_execute_data:
            return True
        return is_running(frame) or is_unfinished_generator(frame)


class VariableWatcher(Watcher):
    """A PHP variable's value: through a reference, and into arrays and objects."""

    def __init__(self, name: bytes, frame: ExecuteData | None) -> None:
        """A global variable has no frame."""
        self._name, self.frame = name, frame
        self._slot = php_variable(frame, name) if frame else None
        self.snapshot = None
        self._old: str | Zval = ""
        self._new: str | Zval = ""
        self.look()

    def look(self) -> bool:
        self.owners = []
        self._strings: list[ZendString] = []
        self._objects: list[ZendObject] = []
        cell = self._cell()
        snapshot = cell.value if cell.type == IS_LONG else self._contents(cell)
        self.polled = bool(self._strings or self._objects)
        self._last_insides = self._insides() if self.polled else []
        if snapshot == self.snapshot:
            return False
        self.snapshot, self._old = snapshot, self._new
        scalar = cell.type <= IS_DOUBLE
        self._new = new_zval(cell.type, cell.value) if scalar else php_text(cell, _TEXT_WIDTH)
        return True

    def texts(self) -> tuple[str, str]:
        old, new = (
            value if isinstance(value, str) else php_text(value, _TEXT_WIDTH)
            for value in (self._old, self._new)
        )
        return old, new

    def _cell(self) -> Zval:
        frame, name, cell = self.frame, self._name, self._slot
        table = EG.symbol_table if frame is None else frame.symbol_table
        if table is not None:
            cell = (table.index or {}).get(name)
        if cell is None:
            self.owners += [] if table is None else [table]
            return new_zval()
        self.owners.append(cell)
        while cell.type in (IS_INDIRECT, IS_REFERENCE):
            cell = cell.value if cell.type == IS_INDIRECT else cell.value.val
            self.owners.append(cell)
        return cell

    def _contents(self, root: Zval) -> list[object]:
        """All that can be reached from a cell, flattened."""
        contents: list[object] = []
        cells, seen = [root], set()
        for cell in cells:
            kind, value = cell.type, cell.value
            if kind in (IS_INDIRECT, IS_REFERENCE):
                cells.append(value if kind == IS_INDIRECT else value.val)
            elif kind == IS_STRING:
                contents.append(value.val)
                self._strings += [] if value.interned else [value]
            elif kind == IS_ARRAY:
                contents += value.count, self._open(value, cells)
            elif kind == IS_OBJECT and value not in seen:
                seen.add(value)
                self._objects.append(value)
                cells += value.properties_table if len(cells) < WATCHED_CELLS else []
                contents += value, self._open(value.properties, cells)
            else:  # as text, since NAN is not equal to itself
                contents += kind, kind > IS_TRUE and (repr(value) if kind == IS_DOUBLE else value)
        self.owners += cells[1:]
        return contents

    def _open(self, table: ZendArray | None, cells: list[Zval]) -> list[object]:
        """Adds a table's own cells to those still to be read, and gives their keys."""
        if table is None:
            return []
        self.owners.append(table)
        room = max(WATCHED_CELLS - len(cells), 0)
        own = [n for n, cell in enumerate(table.data[:room]) if cell.type not in _NOT_OWN]
        cells += [table.data[position] for position in own]
        return [getattr(key, "val", key) for key in map(table.key_at, own)]

    def _insides(self) -> list[object]:
        """What can change with no write that the barrier sees."""
        return [*(text.val for text in self._strings), *(obj.properties for obj in self._objects)]

    def may_have_changed(self) -> bool:
        return self._insides() != self._last_insides


class ExpressionWatcher(Watcher):
    """A C expression."""

    def __init__(self, watched: Watched, history: ValueHistory, frame: ExecuteData | None) -> None:
        self._watched, self._history, self.frame = watched, history, frame
        self.snapshot = self
        self._old: Any = None
        self._new: Any = None
        first = watched.value()
        self._type = None if first.unknown else first.type
        self.look()

    def look(self) -> bool:
        watched = self._watched
        snapshot = watched.read()
        self.owners, self.polled = watched.owners(), watched.polled or watched.frame is not None
        if snapshot == self.snapshot:
            return False
        # A number says all that there is to say, and is far quicker to keep than a Value.
        self.snapshot, self._old = snapshot, self._new
        self._new = snapshot if type(snapshot) is int and self._type else watched.value()
        return True

    def texts(self) -> tuple[str, str]:
        old, new = self._old, self._watched.value()
        if self._type and isinstance(old, int):
            old = Value(new.target, self._type, old.to_bytes(self._type.size, "little"))
        return format_value(old, self._history), format_value(new, self._history)

    def in_scope(self) -> bool:
        if self._watched.frame is None:
            return super().in_scope()
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame is not self._watched.frame.python_frame:
            frame = frame.f_back
        return frame is not None


def frame_key(frame: ExecuteData) -> tuple[int, int]:
    """Finds the frame again in another process."""
    return frame.address, frame.func.opcodes_address


def bind_again(spec: WatchSpec, history: ValueHistory) -> Watcher | None:
    """Ties a watchpoint to this process. None while what it watches does not exist."""
    from zdbg.targets.builtin.c.watching import Watched

    frames = [frame for frame in call_chain(EG.current_execute_data) if frame.runs_php]
    frame = next((found for found in frames if frame_key(found) == spec.frame), None)
    if spec.frame and frame is None:
        return None
    home = frame or (frames[-1] if frames else None)
    watcher: Watcher
    if spec.variable:
        watcher = VariableWatcher(spec.variable, frame)
    elif home is None and "$" in (spec.pinned or spec.text):
        return None
    else:
        try:
            scope = scope_at(history, None, home)
            watched = Watched(spec.pinned or spec.text, scope, bool(spec.pinned))
        except DebuggerError:
            return None
        watcher = ExpressionWatcher(watched, history, frame)
    watcher.context = None, home
    return watcher


def bind_first(session: Session, text: str, location: bool) -> tuple[WatchSpec, Watcher]:
    """Reads what the user wants watched, in the selected frame."""
    from zdbg.targets.builtin.c.watching import Watched

    history = session.value_history
    names = [name for name in re.findall(r"\$([^\W\d]\w*)", text) if name not in history.variables]
    frame = session.php_frame if names else None
    if frame is not None and frame.symbol_table is EG.symbol_table:
        frame = None
    key = frame_key(frame) if frame else None
    if names and text == f"${names[0]}" and not location:
        name = os.fsencode(names[0])
        return WatchSpec(text, name, None, key, clock.now), VariableWatcher(name, frame)
    watched = Watched(text, session.scope, location)
    if not (watched.polled or watched.owners() or "$" in text):
        raise DebuggerError(f"Cannot watch constant value `{text}'.")
    if location or watched.frame is not None:
        pinned = watched.pinned_text if location else _pinned(session, text)
        return WatchSpec(text, None, pinned, None, clock.now), ExpressionWatcher(
            watched, history, None
        )
    return WatchSpec(text, None, None, key, clock.now), ExpressionWatcher(watched, history, frame)


def _pinned(session: Session, text: str) -> str | None:
    from zdbg.targets.builtin.c.watching import Watched

    try:
        return Watched(text, session.scope, True).pinned_text
    except DebuggerError:
        return None
