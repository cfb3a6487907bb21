"""Checkpoints as the script runs, and the ways out of one process of a run."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, NoReturn

from zdbg.php.code import Frame
from zdbg.targets.native.control.code import NativeCode
from zdbg.targets.native.control.oplines import NativeOplines
from zdbg.targets.native.control.streams import Streams
from zdbg.targets.native.control.timeline import STRIDE, Checkpoint, NativeTimeline
from zdbg.targets.native.focus import Focus


class Left(BaseException):
    """Unwinds the debugger's calls for one process, up to where that was started."""

    def __init__(self, result: object, checkpoint: Checkpoint | None = None) -> None:
        self.result, self.checkpoint = result, checkpoint


class NativeHistory:
    #: The past is read-only, and a change in the present starts the history anew: none is undone.
    is_changed = False
    on_pause: Callable[[], None]

    def __init__(
        self,
        focus: Focus,
        timeline: NativeTimeline,
        streams: Streams,
        oplines: NativeOplines,
        code: NativeCode,
    ) -> None:
        self._focus, self._timeline, self._streams = focus, timeline, streams
        self._oplines, self._code = oplines, code
        #: When the last checkpoint was taken, with the stops since then left out.
        self._since = self._paused = time.monotonic()
        oplines.set_alarm(focus.process.count + STRIDE, self._look_at_clock)

    @property
    def output_length(self) -> int:
        return self._streams.length_at(self._focus.process)

    def pause(self) -> None:
        self._paused = time.monotonic()
        self._focus.locate()
        self._focus.process.affinity.untie()
        self._timeline.end = max(self._timeline.end, self._code.now)
        self._timeline.update()
        self.on_pause()

    def resume(self) -> None:
        self._since += time.monotonic() - self._paused

    def _look_at_clock(self, _: Frame) -> None:
        if self._timeline.is_due(self._focus.process.pid, time.monotonic() - self._since):
            self.checkpoint(0)
        self._oplines.set_alarm(self._code.now + STRIDE, self._look_at_clock)

    def checkpoint(self, after_seconds: float) -> None:
        if time.monotonic() - self._since > after_seconds:
            process: Any = self._focus.process
            self._timeline.take(process)
            self._since = time.monotonic()

    def abandon_change(self) -> None:
        pass

    def back_up(self, handoff: object) -> None:
        """The debugger is not in the script's process."""

    def leave(self, handoff: object, checkpoint: Any) -> None:
        raise Left(handoff, checkpoint)

    def report(self, finding: object) -> NoReturn:
        raise Left(finding)
