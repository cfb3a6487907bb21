"""Takes the debugger from one process of a run to another."""

from __future__ import annotations

import os
from typing import Any, NoReturn

from zdbg.errors import DebuggerError
from zdbg.system.signals import signals
from zdbg.targets.builtin.recording.forks import Forks
from zdbg.targets.builtin.recording.recorder import Recorder
from zdbg.targets.builtin.recording.streams import Streams
from zdbg.targets.builtin.recording.timeline import Checkpoint, Recording, Transfer, transfer
from zdbg.targets.target import Client, User
from zdbg.vm.clock import clock
from zdbg.vm.outside import outside

LOST = "That part of the execution history has been lost."


class BuiltinHistory(Recorder):
    def __init__(
        self, user: User, client: Client, forks: Forks, recording: Recording, streams: Streams
    ) -> None:
        super().__init__(user, forks, recording, streams)
        self._client = client

    def take_over(self, received: Transfer, now: int) -> None:
        handoff = received.open_into(self.timeline)
        self.join(now)
        outside.muted |= received.searching
        signals.set_pulse(True)
        self._client.take_over(handoff)

    def reach_change(self, _: object) -> None:
        if ahead := self.timeline.next_change(clock.now - 1):
            self._client.move_to(ahead)

    def resume(self) -> None:
        super().resume()
        if signals.interrupted:
            signals.on_interrupt()

    def back_up(self, handoff: object) -> None:
        self._forks.tell_keeper("backup", transfer(handoff, Recording()))

    def leave(self, handoff: object, checkpoint: Any) -> None:
        signals.set_pulse(False)
        if checkpoint is None:
            self._forks.return_to_keeper(transfer(handoff, self.timeline))
        elif not wake(self._forks, self.timeline, checkpoint, handoff):
            self._user.fail(DebuggerError(LOST))
            signals.set_pulse(True)
            return
        os._exit(0)

    def report(self, finding: object) -> NoReturn:
        self._forks.report((finding, self.timeline.checkpoints))
        os._exit(0)


def wake(forks: Forks, recording: Recording, checkpoint: Checkpoint, handoff: object) -> bool:
    """Has a fork of a checkpoint carry on in this process's place. False if it has gone."""
    try:
        forks.wake(checkpoint.pid, transfer(handoff, recording.as_seen_from(checkpoint)))
    except ProcessLookupError:
        return False
    return True
