"""Watchpoints in a real PHP. Each watcher has footprints, which the process's barrier follows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from zdbg.cview.scope import Scope
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.values.frames import Frame
from zdbg.targets.native.watchpoints.image import Image
from zdbg.targets.watchers import Written

if TYPE_CHECKING:
    from zdbg.php.paths import Path
    from zdbg.targets.native.watchpoints.expressions import ExpressionWatcher
    from zdbg.targets.native.watchpoints.mirror import Mirror
    from zdbg.targets.native.watchpoints.paths import PathWatcher

W = TypeVar("W", bound="PathWatcher | ExpressionWatcher")


class NativeWatchers:
    def __init__(self, focus: Focus) -> None:
        self._focus = focus
        self._followed: Sequence[PathWatcher | ExpressionWatcher] = ()
        self._written: Written = lambda writer=None: None
        #: Whether mirrors have been lent to another process, and left as they were there.
        self._is_behind = False
        self._mirrors: tuple[object, dict[Path, Mirror]] = None, {}

    def path(self, path: Path, frame: Any) -> PathWatcher:
        from zdbg.targets.native.watchpoints.paths import PathWatcher

        mirror = self._spare().pop(path, None)
        return _unguarded(PathWatcher(self._focus.engine, self._image, path, frame, mirror))

    def _spare(self) -> dict[Path, Mirror]:
        """A search of the past starts many processes, and to mirror a large value takes long."""
        program = self._focus.process.program if self._focus.c.inferior else None
        if program is not self._mirrors[0]:
            self._mirrors = program, {}
        return self._mirrors[1]

    def expression(self, text: str, scope: Scope, location: bool) -> ExpressionWatcher:
        from zdbg.targets.native.watchpoints.expressions import ExpressionWatcher

        return _unguarded(ExpressionWatcher(self._focus, self._image, text, scope, location))

    def _image(self) -> Image | None:
        return Image(self._focus.process) if self._focus.c.inferior else None

    def follow(self, watchers: Sequence[Any], written: Written) -> None:
        for watcher in {*self._followed} - {*watchers}:
            _unguarded(watcher)
        self._followed, self._written = watchers, written
        self._focus.process.barrier.follow([part for it in watchers for part in it.footprints])

    def hurry(self, is_wanted: bool) -> bool:
        return False

    def guard(self) -> bool:
        return not any(watcher.is_polled for watcher in self._followed)

    @property
    def is_behind(self) -> bool:
        return self._is_behind or self._focus.process.barrier.is_bypassed

    def restart(self) -> None:
        barrier = self._focus.process.barrier
        barrier.is_bypassed = self._is_behind = False
        for watcher in self._followed:
            watcher.restart()
        footprints = barrier.footprints
        barrier.follow(())
        barrier.follow(footprints)

    def written(self, running: Frame) -> None:
        """Before an opline. What a built-in writes after a callback is its caller's doing."""
        engine = self._focus.engine
        address, last = self._focus.process.barrier.last_opline()
        frame = running if address in (0, running.address) else engine.frame_at(address)
        opline = frame.opline_at(last or running.get("opline"))
        if frame is not running and frame.has_flag("ZEND_CALL_TOP") and running.opline.index:
            frame, opline = running, running.opline_at(running.get("opline"))
        self._written((frame, opline))

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """For as long as another process is in focus, or the same under a new debugger."""
        outer, spare, lent = (self._followed, self._written), self._spare(), self._own_mirrors()
        spare.update(lent)
        self._followed = ()
        self._focus.process.barrier.follow(())
        try:
            yield
        finally:
            spare.update(self._own_mirrors())
            self._followed, self._written = outer
            self._is_behind = bool(lent)
            for path in lent:
                spare.pop(path, None)

    def _own_mirrors(self) -> dict[Path, Mirror]:
        watchers: Sequence[Any] = self._followed
        return {it.path: it.mirror for it in watchers if hasattr(it, "mirror")}


def _unguarded(watcher: W) -> W:
    """No barrier follows it, so its next look must read everything."""
    for footprint in watcher.footprints:
        footprint.suspects.update(footprint.masks)
    return watcher
