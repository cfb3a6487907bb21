"""Keeps a run replayable: checkpoints, the log of the outside, and the length of the output."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from zdbg.debugger.control.future import Future
from zdbg.debugger.control.pacing import Pacing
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
_MOST_LOG_BYTES = 256 << 20


class Recorder:
    def __init__(self, inferior: Inferior) -> None:
        self._inferior = inferior
        self._session = inferior.session
        #: The bytes that the script has written by the present moment, by descriptor.
        self._written: Counter[int] = Counter()
        #: The crossings before a change by the user that no checkpoint holds yet.
        self._change: int | None = None
        self._written_before_change: Counter[int] = Counter()
        #: The crossings by the time that the script itself went on after that change.
        self._resumed: int | None = None
        self.pacing = Pacing()

    @property
    def timeline(self) -> Timeline:
        return self._session.state.timeline

    @property
    def output_length(self) -> int:
        """How much of the front end's output the script has written by the present moment."""
        return self.timeline.shown(self._written)

    @property
    def changed(self) -> bool:
        """Whether the user has changed the engine during this opline."""
        return self._change is not None

    def join(self, now: int) -> None:
        """Takes up the timeline in a fork of a checkpoint, which has the log up to its own time."""
        timeline, log = self.timeline, outside.log or []
        log[outside.position :] = timeline.log
        del log[: timeline.forgotten - outside.forgotten]
        outside.position -= timeline.forgotten - outside.forgotten
        timeline.log = log
        outside.forgotten, self._change = timeline.forgotten, None
        self.pacing.restart()
        outside.log, outside.muted = timeline.log, False
        clock.cancel(self._take_up_change)
        if (ahead := timeline.next_change(now)) and ahead.change is not None:
            # The rest of the changed opline is replayed without the change, so it must do nothing.
            outside.log, outside.muted = timeline.log[: ahead.change - outside.forgotten], True
            clock.at(ahead.now, self._take_up_change)

    def _take_up_change(self, _: ExecuteData) -> None:
        ahead = self.timeline.next_change(clock.now - 1)
        if ahead and not self._inferior.motion.scouting:
            self._inferior.move_to(Order("rewind", self._inferior.motion.carried(), ahead))
            # Its process has gone, and nothing else can make the change that the rest depends on.
            self._session.state.blocks.clear()
            self._session.state.ended = True
            self._session.out(f"[Inferior 1 (process {self._session.state.pid}) killed]\n")
            self._inferior.move_to(Order("kill"))

    def write(self, descriptor: int, data: bytes) -> None:
        """Passes on the part of the output that is not being replayed."""
        length = self._written[descriptor] = self._written[descriptor] + len(data)
        passed_on = self.timeline.written
        if (fresh := length - passed_on[descriptor]) > 0 and not outside.muted:
            passed_on[descriptor] = length
            self._inferior.streams.write(descriptor, data[-fresh:])

    def pause(self) -> None:
        self.timeline.end = max(self.timeline.end, clock.now)
        self.pacing.pause()

    def resume(self) -> None:
        self.pacing.resume()
        if self.changed:
            self._resumed = outside.crossings if self._resumed is None else self._resumed
            clock.at(0, self.checkpoint)

    def begin_future(self) -> None:
        """The user is about to change the engine: what was to follow no longer will.

        Raises DebuggerError, with nothing changed, if that would do harm and the user declines.
        """
        timeline = self.timeline
        if self.changed or self._session.console.muted:
            return
        future = Future(self._inferior, outside.crossings, self._written)
        future.confirm("Start a new future anyway?")
        future.forget()
        if timeline.end > clock.now:
            self._session.note(
                f"a new future starts at opline {clock.now}; "
                f"the old one, up to opline {timeline.end}, is forgotten"
            )
        self._drop([found for found in timeline.checkpoints if found.now >= clock.now])
        clock.cancel(self._take_up_change)
        outside.log, outside.muted = timeline.log, False
        self._change, self._resumed = outside.crossings, None
        timeline.end, self._written_before_change = clock.now, self._written.copy()

    def abandon_change(self) -> None:
        """The user goes back before a checkpoint has kept the change, so it never happened."""
        assert self._change is not None
        if self._resumed is not None:
            Future(self._inferior, self._resumed, self._written).confirm("Go back anyway?")
        Future(self._inferior, self._change, self._written_before_change).forget()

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
        self.timeline.add(
            Checkpoint(clock.now, pid, outside.crossings, self._change, outside.weight)
        )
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
        self._trim_log()

    def log_has_grown(self) -> None:
        """The log can be cut only at a checkpoint, so a script that reads much needs them often."""
        clock.at(0, self.checkpoint)
        self._trim_log()
        if self._log_is_full():
            self._session.note("one opline reads more than the history can hold; it starts anew")
            self._drop(self.timeline.checkpoints[:])
        if not self.timeline.checkpoints:
            self._forget_log(outside.crossings)

    def _trim_log(self) -> None:
        while self._log_is_full() and self._forget_oldest():
            pass

    def _log_is_full(self) -> bool:
        checkpoints = self.timeline.checkpoints
        return bool(checkpoints) and outside.weight - checkpoints[0].weight > _MOST_LOG_BYTES

    def _forget_oldest(self) -> bool:
        timeline = self.timeline
        if (
            outside.muted
            or len(timeline.checkpoints) < 2
            or timeline.checkpoints[1].now > clock.now
        ):
            return False
        self._drop(timeline.checkpoints[:1])
        self._forget_log(timeline.checkpoints[0].crossings)
        return True

    def _forget_log(self, crossings: int) -> None:
        count = crossings - outside.forgotten
        del self.timeline.log[:count]
        outside.position -= count
        outside.forgotten = self.timeline.forgotten = crossings

    def _drop(self, checkpoints: list[Checkpoint]) -> None:
        for checkpoint in checkpoints:
            self.timeline.checkpoints.remove(checkpoint)
            self._session.forks.drop(checkpoint.pid)
