"""Watchpoints. A write sets an alarm, and values are compared when its opline has ended."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from zdbg.debugger.breakpoints import Breakpoint, Location, ObjectKey, WatchSpec
from zdbg.debugger.context import Context
from zdbg.debugger.control.cause import Cause
from zdbg.debugger.control.conditions import Conditions
from zdbg.debugger.control.php_watchers import parts_of, php_watcher
from zdbg.debugger.control.traps import Traps
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame, Opline, frame_key
from zdbg.php.engine import innermost_php_frame, php_frames
from zdbg.php.expressions.scope import PhpScope
from zdbg.php.flow import exits
from zdbg.targets.process import Process, Site
from zdbg.targets.timeline import AFTER
from zdbg.targets.watchers import MOST_CHANGES, Watcher

#: A change in a value whose text is no longer than this is seen at a glance.
_SHORT_TEXT = 30


class Watch(NamedTuple):
    """A watchpoint as it is tied to one process."""

    watcher: Watcher
    #: The PHP call that it cannot outlive.
    frame: Frame | None
    #: Where the names in its condition are looked up.
    site: Site | None
    home: Frame | None
    #: The object that it cannot outlive.
    this: ObjectKey | None = None


class Watchpoints:
    def __init__(
        self,
        context: Context,
        process: Process,
        traps: Traps,
        conditions: Conditions,
        notice: Callable[[Cause], None],
    ) -> None:
        self._context, self._process, self._traps = context, process, traps
        self._conditions, self._notice = conditions, notice
        self._engine, self._oplines = context.target.engine, process.oplines
        self._watches: dict[Breakpoint, Watch] = {}
        self._inserted: list[Breakpoint] = []
        #: Those of them that have something to watch.
        self._live: dict[Breakpoint, Watch] = {}
        #: The frame that has written since the last look, and its opline then.
        self._writer: tuple[Frame, Opline] | None = None
        self._waiting_since = self._last_try = 0
        #: The last opline by which something has come to exist, or changed, without being seen.
        self.unseen = 0
        #: Whether that includes a write that the target has told of late, as it may in a hurry.
        self.is_blurred = False
        self._hurries = False

    def add(self, breakpoint: Breakpoint, watch: Watch) -> None:
        self._watches[breakpoint] = watch

    def forget(self) -> None:
        self.insert([])
        self.hurry(False)
        self._watches, self._writer, self.unseen, self.is_blurred = {}, None, 0, False

    def hurry(self, is_wanted: bool) -> None:
        """For a search that need only learn roughly where values are written."""
        self._hurries = self._context.target.watchers.hurry(is_wanted)

    def insert(self, watchpoints: list[Breakpoint]) -> None:
        if watchpoints == self._inserted:
            return
        for breakpoint in watchpoints:
            if breakpoint not in self._inserted and breakpoint in self._watches:
                self._watches[breakpoint].watcher.look()
        self._inserted = watchpoints
        self._waiting_since = self._last_try = self._process.now
        self._bind(None)

    def last_look(self) -> Breakpoint | None:
        """No opline follows the script's last, so the values are compared as shutdown begins."""
        return self._at_shutdown if self._inserted else None

    @cached_property
    def _at_shutdown(self) -> Breakpoint:
        places = self._context.target.source.find_function("php_request_shutdown", "", len)
        return Breakpoint("last look", "", Location("", places))

    def refresh(self) -> None:
        """What the user has changed is no news."""
        watchers = self._context.target.watchers
        if self._live and (self._process.history.is_changed or watchers.is_behind):
            watchers.restart()
            for watch in self._live.values():
                watch.watcher.look()
            self._guard(None)

    # Tying watchpoints to this process

    def _bind(self, _: Frame | None) -> None:
        """Tries again, ever less often, those that have had nothing to watch."""
        now = self._process.now
        self._oplines.cancel_alarm(self._bind)
        waiting = []
        for breakpoint in self._inserted:
            assert breakpoint.watch
            if breakpoint in self._watches:
                continue
            if watch := self._find(breakpoint.watch):
                self._watches[breakpoint] = watch
                if now > self._last_try + 1:
                    self.unseen = now
            else:
                waiting.append(breakpoint.watch)
        self._last_try = now
        if waiting:
            known = [spec.since for spec in waiting if spec.since > now]
            later = now + 1 + (now - self._waiting_since) // 8
            self._oplines.set_alarm(min([later, *known]), self._bind)
        self._follow()

    def _find(self, spec: WatchSpec) -> Watch | None:
        """None while what it watches does not exist."""
        target, frames = self._context.target, list(php_frames(self._engine))
        frame = next((found for found in frames if frame_key(found) == spec.frame), None)
        home, text = frame or (frames[-1] if frames else None), spec.pinned or spec.text
        if spec.frame and frame is None:
            return None
        if spec.this and not self._exists(spec.this):
            return None
        if home is None and "$" in text and not spec.is_path:
            return None
        stop = self._process.code.stop(None, home) if home else None
        scope = PhpScope(target, self._context.value_history, stop, home)
        if spec.paths:
            watcher = php_watcher(target, spec, frame, scope)
            return Watch(watcher, frame, None, None if spec.this else home, spec.this)
        try:
            return Watch(
                target.watchers.expression(text, scope, bool(spec.pinned)), frame, None, home
            )
        except DebuggerError:
            return None

    def _exists(self, key: ObjectKey) -> bool:
        obj = self._engine.find_object(key.handle)
        is_alive = obj is not None and obj.refcount and not obj.is_being_freed
        return bool(obj and is_alive and obj.address == key.address)

    def _follow(self) -> None:
        self._live = {it: self._watches[it] for it in self._inserted if it in self._watches}
        watches = self._live.values()
        parts = [part for it in watches for part in parts_of(it.watcher)]
        self._context.target.watchers.follow(parts, self._written)
        ways_out = (exits(self._engine, it.frame.op_array) for it in watches if it.frame)
        self._traps.replace("watchpoints", {op: self._leaving for out in ways_out for op in out})
        self._guard(None)

    # Looking for changes

    def _guard(self, running: Frame | None) -> None:
        if not self._context.target.watchers.guard():
            frame = running or innermost_php_frame(self._engine)
            self._writer = (frame, frame.opline) if frame else None
            self._oplines.set_alarm(self._process.now + (running is not None), self.check)

    def _written(self, writer: tuple[Frame, Opline] | None = None) -> None:
        if self._writer is None:
            if writer is None and (frame := innermost_php_frame(self._engine)):
                writer = frame, frame.opline
            self._writer = writer
            self._oplines.set_alarm(0, self.check)

    def _leaving(self, _: Frame) -> None:
        self._written()

    def check(self, running: Frame | None) -> None:
        if not self._live:
            return
        writer, self._writer = self._writer, None
        changed, gone, hits = [], [], []
        for breakpoint, watch in self._live.items():
            # What an engine function wrote is reported even if it has returned since.
            has_frame = (watch.frame is None and watch.this is None) or self._has_frame(watch)
            if has_frame and watch.watcher.look():
                changed.append((breakpoint, watch))
            elif not (has_frame and watch.watcher.in_scope()):
                gone.append(breakpoint)
        self._guard(running)
        if self._hurries and writer:
            self.unseen, self.is_blurred = self._process.now, True
            self._stop([], gone, None)
            return
        for breakpoint, watch in changed:
            hits += self._conditions.test((breakpoint,), watch.site, watch.home)
        if hits or gone:
            self._stop(hits, gone, writer if writer and writer[0] == running else None)

    def _has_frame(self, watch: Watch) -> bool:
        frame, engine = watch.frame, self._engine
        if watch.this:
            return self._exists(watch.this)
        if frame is None or frame == engine.current_frame():
            return True
        return engine.is_running(frame) or engine.is_suspended(frame)

    def _stop(
        self, hits: list[Breakpoint], gone: list[Breakpoint], writer: tuple[Frame, Opline] | None
    ) -> None:
        cause = Cause("".join(map(self._report, hits)) + "".join(map(self._remove, gone)), hits)
        cause.phase = AFTER
        if writer is None or not hits:
            self._notice(cause)
            return
        if self._context.state.level == "engine" and not any(hit.level for hit in hits):
            handler = self._engine.handler_name(writer[1])
            cause.notes.append(f"written by {handler}, which has returned")
        with self._process.events.showing(*writer):
            self._notice(cause)

    def _report(self, hit: Breakpoint) -> str:
        watcher = self._watches[hit].watcher
        old, new = watcher.texts()
        changes = watcher.changes() if max(len(old), len(new)) > _SHORT_TEXT else ()
        if self._conditions.searching:
            old, new = new, old
            changes = [it._replace(old=it.new, new=it.old) for it in changes]
        detail = "".join(f"=> {it.path}: {it.old} -> {it.new}\n" for it in changes[:MOST_CHANGES])
        detail += "=> and more\n" * (len(changes) > MOST_CHANGES)
        return f"\n{hit.title}: {hit.what}\n\nOld value = {old}\nNew value = {new}\n{detail}"

    def _remove(self, breakpoint: Breakpoint) -> str:
        this = self._watches.pop(breakpoint).this
        if self._conditions.searching:  # a later call may be the one that is watched
            self._waiting_since = self._last_try = self._process.now
            self._bind(None)
            return ""
        self._follow()
        self._context.state.breakpoints.remove(breakpoint)
        if this:
            return (
                f"\nWatchpoint {breakpoint.number} deleted because {this.title} has been freed.\n"
            )
        return (
            f"\nWatchpoint {breakpoint.number} deleted because the program has left the block in\n"
            "which its expression is valid.\n"
        )

    def drop_local(self) -> None:
        """The script has ended, and with it every frame."""
        for breakpoint, watch in list(self._live.items()):
            if not (self._has_frame(watch) and watch.watcher.in_scope()):
                self._context.console.out(self._remove(breakpoint))
