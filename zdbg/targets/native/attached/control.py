"""The control level of a PHP that is only read: it stops, goes on, and is let go.

Nothing is counted, trapped or recorded. The debugger refuses the commands that would need that.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from types import FrameType
from typing import Any, NoReturn

from zdbg.errors import DebuggerError
from zdbg.system.signals import signal_name, signals
from zdbg.targets.native.attached.inferior import Stopped
from zdbg.targets.native.attached.live import Live
from zdbg.targets.native.attached.tracer import Tracer
from zdbg.targets.native.control.breakpoints import SharedBreakpoints
from zdbg.targets.native.control.code import NativeCode, Site
from zdbg.targets.native.control.history import Left
from zdbg.targets.native.control.oplines import NativeOplines
from zdbg.targets.native.control.process import CRASHES
from zdbg.targets.native.control.units import Units
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process import ptrace
from zdbg.targets.process import Listener
from zdbg.targets.source import Place
from zdbg.targets.target import Client, Exit, Launch, User
from zdbg.targets.timeline import Timeline

_INTERRUPT = 2


class _Code(NativeCode):
    @property
    def now(self) -> int:
        return 0

    def set_breakpoints(self, places: Collection[Place]) -> None:
        pass

    def run_freely(self) -> None:
        self.wants_handler = False


class _Events:
    def catch(self, exceptions: bool, errors: bool, fatal_errors: bool) -> None:
        pass

    def showing(self, frame: object, opline: object) -> nullcontext[None]:
        return nullcontext()


class _NoHistory:
    output_length, is_changed = 0, False

    def pause(self, *_: object, **__: object) -> None:
        pass

    resume = checkpoint = abandon_change = back_up = pause

    def leave(self, handoff: object, checkpoint: object = None) -> NoReturn:
        raise Left(handoff)

    def report(self, finding: object) -> NoReturn:
        raise Left(finding)


class NoWatchers:
    is_behind = False

    def path(self, *_: object, **__: object) -> NoReturn:
        raise DebuggerError("Target does not support this type of hardware watchpoint.")

    expression = path

    def follow(self, watchers: Sequence[object], written: object) -> None:
        pass

    def hurry(self, is_wanted: bool) -> bool:
        return False

    def guard(self) -> bool:
        return True

    def restart(self) -> None:
        pass


class AttachedProcess:
    now, events, history = 0, _Events(), _NoHistory()

    def __init__(self, focus: Focus) -> None:
        self._focus, self.units = focus, Units(focus)
        self.oplines = NativeOplines(focus, self.units)
        self.code = _Code(focus, SharedBreakpoints(focus))

    @property
    def pid(self) -> int:
        return self._focus.process.pid


class AttachedRuns:
    """There is one run, from attaching to letting go."""

    def __init__(self, user: User, focus: Focus, inferior: Stopped) -> None:
        self._user, self._focus, self._inferior = user, focus, inferior
        self._is_running = False
        self.timeline = Timeline[Any]()
        self.process: AttachedProcess | None = None

    def start(self, launch: Launch, client: Client) -> int:
        self._client = client
        return self._inferior.pid

    def resume_from(self, checkpoint: object, handoff: object) -> object:
        self.process = AttachedProcess(self._focus)
        try:
            listener = self._client.attach(self.process)
            self._client.take_over(handoff)
            signals.call(False, self._run, listener)
        except Left as left:
            return left.result
        finally:
            self.end()

    def _run(self, listener: Listener) -> NoReturn:
        """The debugger never lets a core go on."""
        inferior = self._inferior
        if not isinstance(inferior, Live):
            self._look()
            while True:
                listener.reached(Site(), None, True)
        tracer = inferior.seize()
        inferior.halt()
        self._look_at_live(inferior, tracer)
        listener.reached(Site(), None, True)
        while True:
            number = self._go_on(inferior, tracer)
            self._look_at_live(inferior, tracer)
            listener.signalled(signal_name(number), Site())

    def _go_on(self, live: Live, tracer: Tracer) -> int:
        """Until it ends, or there is a signal to report. Any other reaches it at once."""
        self._is_running = True
        try:
            while True:
                tracer.resume()
                signals.call(True, tracer.wait)
                stop = tracer.stop
                if stop is None or stop.event == ptrace.EVENT_EXEC or stop.signal in CRASHES:
                    return stop.signal if stop else 0
        except KeyboardInterrupt:
            live.halt()
            return _INTERRUPT
        finally:
            self._is_running = False

    def _look_at_live(self, live: Live, tracer: Tracer) -> None:
        if tracer.ended:
            status, killer = tracer.ended
            self._client.ended(Exit(status, signal_name(killer) if killer else ""))
        if tracer.stop and tracer.stop.event == ptrace.EVENT_EXEC:
            raise DebuggerError(f"Process {live.pid} is executing a new program, and was let go.")
        live.fetch_registers()
        self._look()

    def _look(self) -> None:
        assert self.process
        self.process.units.forget()
        self._focus.moved()
        self._focus.locate()

    def search_from(self, checkpoint: object, handoff: object, until: int) -> NoReturn:
        self.check_checkpoints(until)

    def check_checkpoints(self, tick: int) -> NoReturn:
        raise DebuggerError("There is no execution history here.")

    def end(self) -> None:
        self._inferior.close()
        self.process = None
        self._focus.turn_to(None)

    def pulse(self, frame: FrameType | None) -> None:
        if self._is_running:
            self._user.show_progress(0)
