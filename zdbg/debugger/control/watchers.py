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
from zdbg.debugger.control.barrier import Barrier
from zdbg.debugger.control.mirror import Mirror
from zdbg.debugger.php_code import call_chain, is_running, is_unfinished_generator
from zdbg.errors import DebuggerError
from zdbg.php.names import printable
from zdbg.php.text import php_text
from zdbg.php.variables import find_variable
from zdbg.targets.builtin.c.stop import scope_at
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.vm.clock import clock
from zdbg.vm.constants import (
    IS_DOUBLE,
    IS_INDIRECT,
    IS_REFERENCE,
    IS_TRUE,
)
from zdbg.vm.globals import EG
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import Zval, new_zval

if TYPE_CHECKING:
    from zdbg.debugger.session import Session
    from zdbg.targets.builtin.c.watching import Watched

_TEXT_WIDTH = 200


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

    def attach(self, barrier: Barrier | None) -> None:
        """Starts to follow more than its owners, from the present value on. None stops that."""

    def detail(self) -> str:
        """A line on the last change, for when its two texts are cut off before it."""
        return ""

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
        self._slot: Any = find_variable(BuiltinEngine(), frame, name) if frame else None
        self._barrier: Barrier | None = None
        self._mirror: Mirror | None = None
        self.snapshot = None
        self._old: str | Zval = ""
        self._new: str | Zval = ""
        self.look()

    def attach(self, barrier: Barrier | None) -> None:
        self._barrier = barrier
        self._drop_mirror()
        if barrier:
            self.look()

    def _drop_mirror(self) -> None:
        if self._mirror:
            self._mirror.close()
            self._mirror = None

    def look(self) -> bool:
        self.owners = []
        cell = self._cell()
        if cell.type <= IS_DOUBLE:
            # As text, since NAN is not equal to itself.
            snapshot = cell.type, repr(cell.value) if cell.type > IS_TRUE else ""
            if snapshot == self.snapshot:
                return False
            self._drop_mirror()
            self.snapshot, self._old, self._new = (
                snapshot,
                self._new,
                new_zval(cell.type, cell.value),
            )
            return True
        if self._mirror is None:
            self._mirror = Mirror(self._barrier, cell) if self._barrier else None
        elif not self._mirror.update(cell):
            return False
        self.snapshot, self._old, self._new = None, self._new, php_text(cell, _TEXT_WIDTH)
        return True

    def detail(self) -> str:
        way = self._mirror.last_change() if self._mirror else ""
        return way and f"=> the change is in ${printable(self._name)}{way}\n"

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
