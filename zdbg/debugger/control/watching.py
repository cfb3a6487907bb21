"""Watchpoints. A write sets an alarm, and values are compared when its opline has ended."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.barrier import Barrier
from zdbg.debugger.control.motions import Cause
from zdbg.debugger.control.traps import Trap
from zdbg.debugger.control.watchers import Watcher, bind_again
from zdbg.debugger.php_code import exits
from zdbg.debugger.timeline import AFTER
from zdbg.vm.clock import clock
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.opline import Op

if TYPE_CHECKING:
    from zdbg.debugger.control.inferior import Inferior


class Watching:
    def __init__(self, inferior: Inferior) -> None:
        self._inferior = inferior
        self._session = inferior.session
        self._barrier = Barrier(self._written)
        self._watchers: dict[Breakpoint, Watcher] = {}
        self.armed: list[Breakpoint] = []
        #: Those of them that have something to watch.
        self._live: list[tuple[Breakpoint, Watcher]] = []
        #: The frame that has written since the last look, and its opline then.
        self._writer: tuple[ExecuteData, Op] | None = None
        self._dirty = False
        self._waiting_since = self._last_try = 0
        #: Oplines in which something came to exist that nobody was watching yet.
        self.unseen: tuple[int, int] | None = None

    def add(self, breakpoint: Breakpoint, watcher: Watcher) -> None:
        self._watchers[breakpoint] = watcher

    def forget(self) -> None:
        self.plant([])
        self._watchers, self._writer, self.unseen = {}, None, None

    def plant(self, watchpoints: list[Breakpoint]) -> None:
        if watchpoints == self.armed:
            return
        for breakpoint in watchpoints:
            if breakpoint not in self.armed and breakpoint in self._watchers:
                self._watchers[breakpoint].look()
        self.armed = watchpoints
        self._waiting_since = self._last_try = clock.now
        self._bind()
        self._trap_exits()
        self._guard(None)

    def refresh(self) -> None:
        """What the user has changed is no news."""
        for _, watcher in self._live:
            watcher.attach(self._barrier)
            watcher.look()
        self._guard(None)

    def _bind(self) -> None:
        """Tries again, ever less often, those that have had nothing to watch."""
        clock.cancel(self._retry)
        unbound = [found for found in self.armed if found not in self._watchers]
        for breakpoint in unbound:
            assert breakpoint.watch
            if watcher := bind_again(breakpoint.watch, self._session.value_history):
                self._watchers[breakpoint] = watcher
                if clock.now > self._last_try + 1:
                    self.unseen = self._last_try, clock.now
        self._last_try = clock.now
        self._set_live([(b, self._watchers[b]) for b in self.armed if b in self._watchers])
        if specs := [
            found.watch for found in unbound if found.watch and found not in self._watchers
        ]:
            known = [spec.since for spec in specs if spec.since > clock.now]
            later = clock.now + 1 + (clock.now - self._waiting_since) // 8
            clock.at(min(later, *known, later), self._retry)

    def _set_live(self, live: list[tuple[Breakpoint, Watcher]]) -> None:
        for pair in {*self._live} ^ {*live}:
            pair[1].attach(self._barrier if pair in live else None)
        self._live = live

    def _retry(self, _: ExecuteData) -> None:
        self._inferior.busy = True
        self._bind()
        self._trap_exits()
        self._guard(None)
        self._inferior.busy = False

    def _trap_exits(self) -> None:
        frames = [watcher.frame for _, watcher in self._live if watcher.frame]
        traps: dict[Op, Trap] = {op: self._leaving for frame in frames for op in exits(frame.func)}
        self._inferior.traps.replace("watchpoints", traps)

    def _leaving(self, _: ExecuteData) -> None:
        self._written()

    def _guard(self, running: ExecuteData | None) -> None:
        owners: list[Any] = []
        polled = False
        for _, watcher in self._live:
            owners += watcher.owners
            polled |= watcher.polled
        if not self._barrier.guard(owners) or polled:
            frame = running or innermost_php_frame()
            self._writer = (frame, frame.opline) if frame else None
            clock.at(clock.now + (running is not None), self.check)

    def _written(self) -> None:
        self._dirty = True
        if self._writer is None:
            if frame := innermost_php_frame():
                self._writer = frame, frame.opline
            clock.at(0, self.check)

    def check(self, running: ExecuteData | None) -> None:
        inferior = self._inferior
        if inferior.busy:
            return
        inferior.busy = True
        writer, dirty, self._writer, self._dirty = self._writer, self._dirty, None, False
        changed, gone, hits = [], [], []
        for breakpoint, watcher in self._live:
            # What an engine function wrote is reported even if it has returned since.
            in_scope = watcher.in_scope()
            readable = in_scope or watcher.frame is None
            if (
                readable
                and (dirty or watcher.polled or not self._barrier.complete)
                and watcher.look()
            ):
                changed.append((breakpoint, watcher.context))
            elif not in_scope:
                gone.append(breakpoint)
        self._guard(running)
        for breakpoint, context in changed:
            hits += inferior.planting.test((breakpoint,), *context)
        inferior.busy = False
        if hits or gone:
            self._stop(hits, gone, writer if writer and writer[0] is running else None)

    def _stop(
        self, hits: list[Breakpoint], gone: list[Breakpoint], writer: tuple[ExecuteData, Op] | None
    ) -> None:
        inferior = self._inferior
        inferior.busy = True
        cause = Cause("".join(self._report(hit) for hit in hits), hits)
        cause.phase = AFTER
        for breakpoint in gone:
            cause.heading += self._remove(breakpoint)
        inferior.busy = False
        if writer is None or not hits:
            inferior.motion.notice(cause)
            return
        # The stop is shown at the opline that wrote, although its handler has moved on.
        frame, following = writer[0], writer[0].opline
        frame.opline = writer[1]
        if inferior.session.state.level == "engine" and not any(hit.level for hit in hits):
            cause.notes.append(f"written by {writer[1].handler.__name__}, which has returned")
        inferior.motion.notice(cause)
        frame.opline = following

    def _report(self, hit: Breakpoint) -> str:
        watcher = self._watchers[hit]
        old, new = watcher.texts()
        detail = watcher.detail() if old == new else ""
        if self._inferior.motion.scouting:
            old, new = new, old
        return f"\n{hit.title}: {hit.what}\n\nOld value = {old}\nNew value = {new}\n{detail}"

    def _remove(self, breakpoint: Breakpoint) -> str:
        self._set_live([pair for pair in self._live if pair[0] is not breakpoint])
        del self._watchers[breakpoint]
        if self._inferior.motion.scouting:  # a later call may be the one that is watched
            self._waiting_since = self._last_try = clock.now
            self._bind()
            return ""
        self._session.state.breakpoints.remove(breakpoint)
        return (
            f"\nWatchpoint {breakpoint.number} deleted because the program has left the block in\n"
            "which its expression is valid.\n"
        )

    def drop_local(self) -> None:
        """The script has ended, and with it every frame."""
        for breakpoint, watcher in self._live:
            if not watcher.in_scope():
                self._session.out(self._remove(breakpoint))
