"""Starts scripts, each in a fork. The session's first process, the keeper, never runs one."""

from __future__ import annotations

import os
from collections.abc import Callable
from types import FrameType
from typing import TYPE_CHECKING, Any

from zdbg.errors import DebuggerError
from zdbg.system.forks import unwrap
from zdbg.system.signals import signals
from zdbg.targets.builtin.c.target import c_target
from zdbg.targets.builtin.recording.forks import Forks, is_alive
from zdbg.targets.builtin.recording.timeline import Checkpoint, Recording, Transfer, transfer
from zdbg.targets.builtin.symbols.functions import symbol_index
from zdbg.targets.target import Client, Launch, RunLost, User

if TYPE_CHECKING:
    from zdbg.targets.builtin.process import BuiltinProcess


class BuiltinRuns:
    def __init__(self, user: User, started: Callable[[BuiltinProcess], None]) -> None:
        self._user, self._started = user, started
        self._forks = Forks()
        self.timeline = Recording()
        self.process: BuiltinProcess | None = None

    def prepare(self) -> None:
        """Loads what every run needs, so that no fork has to."""
        import zdbg.targets.builtin.process  # noqa: F401

        symbol_index()

    def start(self, launch: Launch, client: Client) -> int:
        """The first checkpoint is the engine before it has done anything."""
        from zdbg.targets.builtin.process import BuiltinProcess

        self.timeline.redirections = {n: path for n, (path, _) in launch.redirections.items()}
        if launch.environment != os.environ:
            os.environ.clear()
            os.environ.update(launch.environment)
        try:
            pid, received = self._forks.park()
        except OSError as error:
            raise DebuggerError(f"Cannot start the script: {error.strerror}.") from None
        if not pid:
            self.process = BuiltinProcess(self._user, client, self._forks, self.timeline)
            self._started(self.process)
            self.process.run(launch.php.argv(), received)
        self.timeline.add(Checkpoint(-1, pid, 0))
        return pid

    def resume_from(self, checkpoint: Any, handoff: object) -> object:
        from zdbg.targets.builtin.recording.history import LOST, wake

        if not wake(self._forks, self.timeline, checkpoint, handoff):
            self._user.fail(DebuggerError(LOST))
            return None
        signals.set_pulse(False)
        backup: Transfer | None = None
        while (message := self._forks.await_message())[0] == "backup":
            backup = message[1]
        signals.interrupted = False
        signals.set_pulse(True)
        if message[0] == "lost":
            raise RunLost(message[1], backup and backup.open_into(self.timeline))
        return message[1].open_into(self.timeline)

    def search_from(self, checkpoint: Any, handoff: object, until: int) -> Any:
        from zdbg.targets.builtin.recording.history import LOST

        sent = transfer(handoff, self.timeline.as_seen_from(checkpoint, until), searching=True)
        try:
            finding, self.timeline.checkpoints = self._forks.search(checkpoint.pid, sent)
        except ProcessLookupError:
            raise DebuggerError(LOST) from None
        return unwrap(finding)

    def check_checkpoints(self, tick: int) -> None:
        """A replay can start earlier than a checkpoint that was killed, unless it held a change."""
        checkpoints, start = self.timeline.checkpoints, self.timeline.start
        for lost in [found for found in checkpoints if not is_alive(found.pid)]:
            if lost.change is None:
                checkpoints.remove(lost)
            elif lost.now < tick:
                while checkpoints and checkpoints[0].now <= lost.now:
                    self._forks.drop(checkpoints.pop(0).pid)
        if not checkpoints:
            if self.process:
                self.process.history.checkpoint_soon()
            raise DebuggerError("The execution history has been lost.")
        if (first := self.timeline.start) > start:
            self._user.note(f"a checkpoint was killed; the history before opline {first} is lost")

    def end(self) -> None:
        self._forks.end_run()
        self.timeline = Recording()
        c_target().memory.forget_process()

    def pulse(self, frame: FrameType | None) -> None:
        if self.process:
            self.process.pulse(frame)
