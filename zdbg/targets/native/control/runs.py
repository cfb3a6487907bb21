"""Starts a real PHP, and replays of it."""

from __future__ import annotations

import signal
from collections.abc import Callable
from types import FrameType
from typing import Any

from zdbg.errors import DebuggerError, describe_fault
from zdbg.system.forks import unwrap
from zdbg.system.signals import signals
from zdbg.targets.native.control.history import Left
from zdbg.targets.native.control.process import CRASHES, FROM_FRONT_END, NativeProcess, Run
from zdbg.targets.native.control.sources import Sources
from zdbg.targets.native.control.streams import Streams
from zdbg.targets.native.control.timeline import ORIGIN, Checkpoint, NativeTimeline
from zdbg.targets.native.control.units import Units
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process.present import Present
from zdbg.targets.native.process.replay import Replay
from zdbg.targets.native.watchpoints.watchers import NativeWatchers
from zdbg.targets.target import Client, Launch, RunLost, User

_WORKERS = "PHP_CLI_SERVER_WORKERS"


class NativeRuns:
    def __init__(
        self,
        user: User,
        focus: Focus,
        watchers: NativeWatchers,
        launch: Callable[[Launch, list[int]], Present],
    ) -> None:
        self._user, self._focus, self._watchers, self._launch = user, focus, watchers, launch
        self._run: Run | None = None
        self.timeline = NativeTimeline()
        self.process: NativeProcess | None = None

    @property
    def present(self) -> Present:
        assert self._run is not None
        return self._run.present

    def start(self, launch: Launch, client: Client) -> int:
        if launch.php.option("-S") and _WORKERS in launch.environment:
            self._user.note(f"{_WORKERS} is left out: breakpoints hold in one process only")
            kept = {name: it for name, it in launch.environment.items() if name != _WORKERS}
            launch = launch._replace(environment=kept)
        streams = Streams(self._user, launch.redirections)
        try:
            present = self._launch(launch, streams.ends)
        except BaseException:
            streams.drain()
            streams.close()
            raise
        streams.handed_over()
        present.quiet_signals = {*signal.valid_signals(), 32, 33} - CRASHES - FROM_FRONT_END
        self.timeline = NativeTimeline(present, streams)
        self._run = Run(
            self._user,
            client,
            self._focus,
            self._watchers,
            present,
            streams,
            self.timeline,
            Sources(),
            Units(self._focus),
        )
        signals.on_interrupt = self._interrupt
        return present.pid

    def resume_from(self, checkpoint: Any, handoff: object) -> object:
        try:
            while True:
                left = self._go_on(checkpoint, handoff)
                if left.checkpoint is None:
                    return left.result
                checkpoint, handoff = left.checkpoint, left.result
        except DebuggerError as error:
            raise RunLost(f"cannot go on: {error.message.removesuffix('.')}", None) from None
        except Exception as fault:
            raise RunLost(f"was ended by zdbg: {describe_fault(fault)}", None) from None
        finally:
            self.process = None
            self._focus.turn_to(None)

    def _go_on(self, checkpoint: Checkpoint, handoff: object) -> Left:
        run, focus = self._run, self._focus
        assert run is not None
        focus.turn_to(run.present if checkpoint is ORIGIN else Replay(checkpoint.fork))
        try:
            return self._run_until_left(run, handoff, searching=False)
        finally:
            if focus.process is not run.present:
                focus.process.kill()

    def _run_until_left(self, run: Run, handoff: object, searching: bool) -> Left:
        outer, self.process = self.process, NativeProcess(run, searching)
        try:
            with self._watchers.set_aside():
                signals.call(False, self.process.run, handoff)
        except Left as left:
            return left
        finally:
            self.process = outer
            self.timeline.update()

    def search_from(self, checkpoint: Any, handoff: object, until: int) -> Any:
        assert self._run is not None
        if self.process:
            self._run.units.note_running()
        with self._focus.on(signals.call(False, Replay, checkpoint.fork)):
            left = self._run_until_left(self._run, handoff, searching=True)
        return unwrap(left.result)

    def check_checkpoints(self, tick: int) -> None:
        self.timeline.drop_killed()
        if not self.timeline.checkpoints:
            raise DebuggerError("There is no execution history here.", self.timeline.reason)

    def end(self) -> None:
        if run := self._run:
            self._run, self.timeline = None, NativeTimeline()
            run.present.kill()
            run.streams.close()

    def _interrupt(self) -> None:
        if self.process:
            self.process.interrupt()

    def pulse(self, frame: FrameType | None) -> None:
        if self.process:
            self.process.pulse()
