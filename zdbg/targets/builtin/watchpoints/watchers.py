"""A watchpoint as it is tied to the objects of one process."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from types import FrameType
from typing import TYPE_CHECKING, Any

from zdbg.cview.formatting.values import format_value
from zdbg.cview.history import ValueHistory
from zdbg.cview.scope import Scope
from zdbg.cview.value import Value
from zdbg.php.names import printable
from zdbg.php.text import php_text
from zdbg.php.variables import find_variable
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.targets.builtin.stepping.fusion import forbid_fusion
from zdbg.targets.builtin.watchpoints.barrier import Barrier
from zdbg.targets.builtin.watchpoints.holes import Holes
from zdbg.targets.builtin.watchpoints.mirror import Mirror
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
    from zdbg.targets.builtin.watchpoints.expressions import Watched

_TEXT_WIDTH = 200


class Watcher:
    #: Whether it can change with no write to one of its owners.
    polled = False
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
        return True


class VariableWatcher(Watcher):
    """A PHP variable's value: through a reference, and into arrays and objects."""

    def __init__(self, name: bytes, frame: ExecuteData | None) -> None:
        """A global variable has no frame."""
        self._name, self.frame = name, frame
        self._slot: Any = find_variable(BuiltinEngine(), frame, name) if frame else None
        self._barrier: Barrier | None = None
        self._mirror: Mirror | None = None
        self._holes = Holes()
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
        text = php_text(cell, _TEXT_WIDTH, self._holes.elements)
        self.snapshot, self._old, self._new = None, self._new, text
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

    def __init__(self, watched: Watched, history: ValueHistory) -> None:
        self._watched, self._history = watched, history
        self.is_constant = not (watched.polled or watched.owners())
        self.pinned_text = watched.pinned_text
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
            return True
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame is not self._watched.frame.python_frame:
            frame = frame.f_back
        return frame is not None


class BuiltinWatchers:
    def __init__(self) -> None:
        self._barrier = Barrier()
        self._followed: list[Watcher] = []

    def variable(self, name: bytes, frame: Any) -> VariableWatcher:
        return VariableWatcher(name, frame)

    def expression(self, text: str, scope: Scope, location: bool) -> ExpressionWatcher:
        from zdbg.targets.builtin.watchpoints.expressions import Watched

        return ExpressionWatcher(Watched(text, scope, location), scope.history)

    def follow(self, watchers: Sequence[Any], written: Callable[[], None]) -> None:
        """Each opline must end by itself, for a change to be laid at its door."""
        forbid_fusion("watching", bool(watchers))
        for watcher in {*self._followed} ^ {*watchers}:
            watcher.attach(self._barrier if watcher in watchers else None)
        self._followed, self._barrier.written = list(watchers), written

    def guard(self) -> bool:
        owners: list[Any] = []
        polled = False
        for watcher in self._followed:
            owners += watcher.owners
            polled |= watcher.polled
        return self._barrier.guard(owners) and not polled

    def restart(self) -> None:
        for watcher in self._followed:
            watcher.attach(self._barrier)
            watcher.look()

    def stop(self) -> None:
        self.follow([], self._barrier.written)
        self.guard()
