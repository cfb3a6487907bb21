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
from zdbg.php.paths import Path, follow
from zdbg.php.text import php_text
from zdbg.php.values import Pointer
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.targets.builtin.stepping.fusion import forbid_fusion
from zdbg.targets.builtin.watchpoints.barrier import BOOKKEEPING, Barrier
from zdbg.targets.builtin.watchpoints.holes import Holes
from zdbg.targets.builtin.watchpoints.mirror import Mirror
from zdbg.targets.watchers import TEXT_WIDTH, Change
from zdbg.vm.constants import IS_DOUBLE, IS_OBJECT, IS_TRUE
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import Zval, new_zval

if TYPE_CHECKING:
    from zdbg.targets.builtin.watchpoints.expressions import Watched


class Watcher:
    #: Whether it can change with no write to one of its owners.
    polled = False
    #: Whether it watches a PHP value, of which counts and the like are no part.
    is_php = False
    snapshot: object
    owners: list[Any]

    def look(self) -> bool:
        """Takes a new snapshot, and finds its owners. True if it differs from the last."""
        raise NotImplementedError

    def attach(self, barrier: Barrier | None) -> None:
        """Starts to follow more than its owners, from the present value on. None stops that."""

    def changes(self) -> Sequence[Change]:
        return ()

    def texts(self) -> tuple[str, str]:
        """The values before and after the last change."""
        raise NotImplementedError

    def in_scope(self) -> bool:
        return True


class PathWatcher(Watcher):
    """The value at a PHP path: through a reference, and into arrays and objects."""

    is_php = True

    def __init__(self, path: Path, frame: ExecuteData | None) -> None:
        self._path, self._frame, self._engine = path, frame, BuiltinEngine()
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
        text = php_text(cell, TEXT_WIDTH, self._holes.elements)
        self.snapshot, self._old, self._new = None, self._new, text
        return True

    def changes(self) -> list[Change]:
        inside = self._mirror.changes() if self._mirror else ()
        return [it._replace(path=self._path.text + it.path) for it in inside if it.path]

    def texts(self) -> tuple[str, str]:
        old, new = (
            value if isinstance(value, str) else php_text(value, TEXT_WIDTH)
            for value in (self._old, self._new)
        )
        return old, new

    def _cell(self) -> Zval:
        trail = follow(self._engine, self._frame, self._path)
        self.owners, self.polled = trail.cells + trail.containers, trail.awaits_class
        cell: Any = trail.zval
        if isinstance(cell, Pointer):
            return new_zval(IS_OBJECT, cell.value)
        return cell or new_zval()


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
    is_behind = False

    def __init__(self) -> None:
        self._barrier = Barrier()
        self._followed: list[Watcher] = []
        self._hurries = False

    def path(self, path: Path, frame: Any) -> PathWatcher:
        return PathWatcher(path, frame)

    def expression(self, text: str, scope: Scope, location: bool) -> ExpressionWatcher:
        from zdbg.targets.builtin.watchpoints.expressions import Watched

        return ExpressionWatcher(Watched(text, scope, location), scope.history)

    def follow(self, watchers: Sequence[Any], written: Callable[[], None]) -> None:
        """Each opline must end by itself, for a change to be laid at its door."""
        forbid_fusion("watching", bool(watchers) and not self._hurries)
        self._barrier.ignored = BOOKKEEPING if all(it.is_php for it in watchers) else frozenset()
        for watcher in {*self._followed} ^ {*watchers}:
            watcher.attach(self._barrier if watcher in watchers else None)
        self._followed, self._barrier.written = list(watchers), written

    def hurry(self, is_wanted: bool) -> bool:
        self._hurries = is_wanted
        return is_wanted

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
