"""Keeps a run replayable: checkpoints, the log of the outside, and the length of the output."""

from __future__ import annotations

import marshal
from contextlib import suppress
from typing import TYPE_CHECKING

from zdbg.debugger.control.pacing import Pacing
from zdbg.debugger.events import OutputCut
from zdbg.debugger.state import Order
from zdbg.debugger.timeline import Checkpoint, Timeline
from zdbg.vm.clock import clock
from zdbg.vm.outside import outside
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.heap import heap

if TYPE_CHECKING:
    from zdbg.debugger.control.inferior import Inferior

_MOST_CHECKPOINTS, _FEWEST_CHECKPOINTS = 32, 6
#: Checkpoints together should take no more than this, at about eight bytes for each of PHP's.
_MEMORY_BUDGET = 2 << 30
_MOST_CROSSINGS, _MOST_LOG_BYTES = 300_000, 256 << 20


class Recorder:
    def __init__(self, inferior: Inferior) -> None:
        self._inferior = inferior
        self._session = inferior.session
        #: The bytes that the script has written by the present moment.
        self.output_length = 0
        #: The crossings before a change by the user that no checkpoint holds yet.
        self._change: int | None = None
        self._output_before_change = 0
        self._forgotten = self._measured = self._log_bytes = 0
        self.pacing = Pacing()

    @property
    def timeline(self) -> Timeline:
        return self._session.state.timeline

    @property
    def changed(self) -> bool:
        """Whether the user has changed the engine during this opline."""
        return self._change is not None

    def join(self, now: int) -> None:
        """Takes up the timeline in a fork of a checkpoint, which has the log up to its own time."""
        timeline, log = self.timeline, outside.log or []
        log[outside.position :] = timeline.log
        del log[: timeline.forgotten - self._forgotten]
        outside.position -= timeline.forgotten - self._forgotten
        timeline.log = log
        self._forgotten, self._change = timeline.forgotten, None
        self._measured = self._log_bytes = 0
        self.pacing.restart()
        outside.log, outside.muted = timeline.log, False
        clock.cancel(self._take_up_change)
        if (ahead := timeline.next_change(now)) and ahead.change is not None:
            # The rest of the changed opline is replayed without the change, so it must do nothing.
            outside.log, outside.muted = timeline.log[: ahead.change - self._forgotten], True
            clock.at(ahead.now, self._take_up_change)

    def _take_up_change(self, _: ExecuteData) -> None:
        ahead = self.timeline.next_change(clock.now - 1)
        if ahead and not self._inferior.motion.scouting:
            self._inferior.move_to(Order("rewind", self._inferior.motion.carried(), ahead))

    def write(self, descriptor: int, data: bytes) -> None:
        """Passes on the part of the output that is not being replayed."""
        self.output_length += len(data)
        timeline = self.timeline
        if (fresh := self.output_length - timeline.output_length) > 0 and not outside.muted:
            timeline.output_length = self.output_length
            self._inferior.streams.write(descriptor, data[-fresh:])

    def pause(self) -> None:
        self.timeline.end = max(self.timeline.end, clock.now)
        self.pacing.pause()

    def resume(self) -> None:
        self.pacing.resume()
        if self.changed:
            clock.at(0, self.checkpoint)

    def begin_future(self) -> None:
        """The user is about to change the engine: what was to follow no longer will."""
        timeline = self.timeline
        if self.changed or self._session.console.muted:
            return
        if timeline.end > clock.now:
            self._session.note(
                f"a new future starts at opline {clock.now}; "
                f"the old one, up to opline {timeline.end}, is forgotten"
            )
        self._drop([found for found in timeline.checkpoints if found.now >= clock.now])
        clock.cancel(self._take_up_change)
        del timeline.log[outside.position :]
        outside.log, outside.muted = timeline.log, False
        self._measured = self._log_bytes = 0
        self._change = self._forgotten + outside.position
        timeline.end, self._output_before_change = clock.now, self.output_length
        self._cut_output(self.output_length)

    def abandon_change(self) -> None:
        """The user goes back before a checkpoint has kept the change, so it never happened."""
        assert self._change is not None
        del self.timeline.log[self._change - self._forgotten :]
        self._cut_output(self._output_before_change)

    def _cut_output(self, length: int) -> None:
        if self.timeline.output_length > length:
            self._session.console.post(OutputCut(length))
        self.timeline.output_length = length

    def pulse(self) -> None:
        if self.pacing.is_due():
            clock.at(0, self.checkpoint)

    def checkpoint(self, _: ExecuteData | None = None) -> None:
        """An alarm. It also returns in each fork that the new checkpoint makes later."""
        inferior = self._inferior
        self.pacing.restart()
        if inferior.busy or any(found.now == clock.now for found in self.timeline.checkpoints):
            return
        inferior.busy = True
        self._session.console.flush()
        try:
            pid, errand = self._session.forks.park()
        except OSError:
            inferior.busy = False
            return
        if not pid:
            inferior.take_up(errand, clock.now)
            return
        crossings = self._forgotten + outside.position
        self.timeline.add(Checkpoint(clock.now, pid, crossings, self._change))
        self._change = None
        self._thin()
        inferior.busy = False

    def _thin(self) -> None:
        timeline = self.timeline
        room = min(max(_MEMORY_BUDGET // (8 * heap.peak), _FEWEST_CHECKPOINTS), _MOST_CHECKPOINTS)
        while len(timeline.checkpoints) > room:
            changes = sum(found.change is not None for found in timeline.checkpoints)
            if changes <= room // 2 and (spare := timeline.least_useful(clock.now)):
                self._drop([spare])
            elif not self._forget_oldest():
                break
        while self._log_is_full() and self._forget_oldest():
            pass

    def _log_is_full(self) -> bool:
        log = self.timeline.log
        with suppress(ValueError):
            self._log_bytes += len(marshal.dumps(log[self._measured :]))
        self._measured = len(log)
        return len(log) > _MOST_CROSSINGS or self._log_bytes > _MOST_LOG_BYTES

    def _forget_oldest(self) -> bool:
        timeline = self.timeline
        if (
            outside.muted
            or len(timeline.checkpoints) < 2
            or timeline.checkpoints[1].now > clock.now
        ):
            return False
        self._drop(timeline.checkpoints[:1])
        count = timeline.checkpoints[0].crossings - self._forgotten
        del timeline.log[:count]
        outside.position -= count
        self._forgotten = timeline.forgotten = self._forgotten + count
        self._measured = self._log_bytes = 0
        return True

    def _drop(self, checkpoints: list[Checkpoint]) -> None:
        for checkpoint in checkpoints:
            self.timeline.checkpoints.remove(checkpoint)
            self._session.forks.drop(checkpoint.pid)
