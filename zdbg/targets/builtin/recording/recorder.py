"""Keeps a run replayable: checkpoints, the log of the outside, and the length of the output."""

from __future__ import annotations

import os
from collections import Counter

from zdbg.targets.builtin.gate import gate
from zdbg.targets.builtin.recording.forks import Forks
from zdbg.targets.builtin.recording.future import Future
from zdbg.targets.builtin.recording.schedule import Schedule
from zdbg.targets.builtin.recording.streams import Streams
from zdbg.targets.builtin.recording.timeline import Checkpoint, Recording, Transfer
from zdbg.targets.target import User
from zdbg.targets.timeline import room_for_checkpoints
from zdbg.vm.clock import clock
from zdbg.vm.outside import outside
from zdbg.vm.values.heap import heap

_MOST_LOG_BYTES = 256 << 20


class Recorder:
    def __init__(self, user: User, forks: Forks, timeline: Recording, streams: Streams) -> None:
        self._user, self._forks, self.timeline, self._streams = user, forks, timeline, streams
        #: The bytes that the script has written by the present moment, by descriptor.
        self._written: Counter[int] = Counter()
        #: The crossings before a change by the user that no checkpoint holds yet.
        self._change: int | None = None
        self._written_before_change: Counter[int] = Counter()
        #: The crossings by the time that the script itself went on after that change.
        self._resumed: int | None = None
        self._schedule = Schedule()

    def take_over(self, received: Transfer, now: int) -> None:
        """Carries on the session in a fresh fork of a checkpoint."""
        raise NotImplementedError

    def reach_change(self, _: object) -> None:
        """A replay has come to a change by the user, which only a later checkpoint holds."""
        raise NotImplementedError

    @property
    def output_length(self) -> int:
        """How much of the front end's output the script has written by the present moment."""
        return self.timeline.shown(self._written)

    @property
    def is_changed(self) -> bool:
        """Whether the user has changed the engine during this opline."""
        return self._change is not None

    @property
    def was_ever_changed(self) -> bool:
        checkpoints = self.timeline.checkpoints
        return self.is_changed or any(found.change is not None for found in checkpoints)

    def join(self, now: int) -> None:
        """Takes up the timeline in a fork of a checkpoint, which has the log up to its own time."""
        timeline, log = self.timeline, outside.log or []
        log[outside.position :] = timeline.log
        del log[: timeline.forgotten - outside.forgotten]
        outside.position -= timeline.forgotten - outside.forgotten
        timeline.log = log
        outside.forgotten, self._change = timeline.forgotten, None
        self._schedule.restart()
        gate.cancel_alarm(self._checkpoint)
        outside.log, outside.muted = timeline.log, False
        gate.cancel_alarm(self.reach_change)
        if (ahead := timeline.next_change(now)) and ahead.change is not None:
            # The rest of the changed opline is replayed without the change, so it must do nothing.
            outside.log, outside.muted = timeline.log[: ahead.change - outside.forgotten], True
            gate.set_alarm(ahead.now, self.reach_change)

    def write(self, descriptor: int, data: bytes) -> None:
        """Passes on the part of the output that is not being replayed."""
        length = self._written[descriptor] = self._written[descriptor] + len(data)
        passed_on = self.timeline.written
        if (fresh := length - passed_on[descriptor]) > 0 and not outside.muted:
            passed_on[descriptor] = length
            self._streams.write(descriptor, data[-fresh:])

    def pause(self) -> None:
        gate.cancel_alarm(self._checkpoint)
        self.timeline.end = max(self.timeline.end, clock.now)
        self._schedule.pause()

    def resume(self) -> None:
        self._schedule.resume()
        if self.is_changed:
            self._resumed = outside.crossings if self._resumed is None else self._resumed
            self.checkpoint_soon()

    def _future(self, crossings: int, written: Counter[int]) -> Future:
        return Future(self._user, self.timeline, self._streams, crossings, written)

    def begin_future(self) -> None:
        """The user is about to change the engine: what was to follow no longer will.

        Raises DebuggerError, with nothing changed, if that would do harm and the user declines.
        """
        timeline = self.timeline
        if self.is_changed or self._user.muted:
            return
        future = self._future(outside.crossings, self._written)
        future.confirm("Start a new future anyway?")
        future.forget()
        if timeline.end > clock.now:
            self._user.note(
                f"a new future starts at opline {clock.now}; "
                f"the old one, up to opline {timeline.end}, is forgotten"
            )
        self._drop([found for found in timeline.checkpoints if found.now >= clock.now])
        gate.cancel_alarm(self.reach_change)
        outside.log, outside.muted = timeline.log, False
        self._change, self._resumed = outside.crossings, None
        timeline.end, self._written_before_change = clock.now, self._written.copy()

    def abandon_change(self) -> None:
        """The user goes back before a checkpoint has kept the change, so it never happened."""
        assert self._change is not None
        if self._resumed is not None:
            self._future(self._resumed, self._written).confirm("Go back anyway?")
        self._future(self._change, self._written_before_change).forget()

    def pulse(self) -> None:
        if self._schedule.is_due():
            self.checkpoint_soon()

    def checkpoint_soon(self) -> None:
        gate.set_alarm(0, self._checkpoint)

    def checkpoint(self, after_seconds: float) -> None:
        if self._schedule.seconds > after_seconds:
            self._checkpoint(None)

    def _checkpoint(self, _: object) -> None:
        """It also returns in each fork that the new checkpoint makes later."""
        self._schedule.restart()
        if any(found.now == clock.now for found in self.timeline.checkpoints):
            return
        self._user.flush()
        try:
            pid, received = self._forks.park()
        except OSError:
            return
        if not pid:
            self.take_over(received, clock.now)
            return
        self.timeline.add(
            Checkpoint(clock.now, pid, outside.crossings, self._change, outside.weight)
        )
        self._change = None
        self._thin()

    def _thin(self) -> None:
        timeline = self.timeline
        room = room_for_checkpoints(8 * heap.peak)  # Python takes eight bytes for one of PHP's
        while len(timeline.checkpoints) > room:
            changes = sum(found.change is not None for found in timeline.checkpoints)
            if changes <= room // 2 and (spare := timeline.least_useful(clock.now, _may_go)):
                self._drop([spare])
            elif not self._forget_oldest():
                break
        self._trim_log()

    def log_has_grown(self) -> None:
        """The log can be cut only at a checkpoint, so a script that reads much needs them often."""
        self.checkpoint_soon()
        self._trim_log()
        if self._log_is_full():
            self._user.note("one opline reads more than the history can hold; it starts anew")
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
            self._forks.drop(checkpoint.pid)


def _may_go(checkpoint: Checkpoint) -> bool:
    return checkpoint.change is None and checkpoint.pid != os.getppid()
