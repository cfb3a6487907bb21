"""What commands work with: the user, the remembered state, and the script if it is stopped."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from types import FrameType
from typing import TYPE_CHECKING, Any, TypeVar

from zdbg.cview.history import ValueHistory
from zdbg.cview.scope import Scope
from zdbg.debugger.control.aside import call_aside
from zdbg.debugger.events import Prompt, Reply, Text
from zdbg.debugger.interpreter import Interpreter
from zdbg.debugger.options import Options
from zdbg.debugger.processes.console import Console
from zdbg.debugger.processes.forks import Forks, in_throwaway_fork, outcome_of
from zdbg.debugger.processes.signals import signals
from zdbg.debugger.program import Program
from zdbg.debugger.scripts import Block, parse_script
from zdbg.debugger.state import Order, Parcel, Settings, State
from zdbg.debugger.timeline import Timeline
from zdbg.errors import DebuggerError
from zdbg.php.engine import Engine
from zdbg.php.structs import Structs
from zdbg.targets.builtin.c.target import c_target
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.vm.hooks import hooks
from zdbg.vm.outside import outside
from zdbg.vm.structures.frame import ExecuteData

if TYPE_CHECKING:
    from zdbg.cview.value import Value
    from zdbg.debugger.control.inferior import Inferior
    from zdbg.debugger.control.motions import Motion
    from zdbg.debugger.stack import Frames, Stack
    from zdbg.php.explain.tracing import HandlerTracer

T = TypeVar("T")


class Session:
    def __init__(self, options: Options, console: Console, forks: Forks) -> None:
        self.options = options
        self.console = console
        self.forks = forks
        self.state = State(options)
        #: The engine as a C program.
        self.c_target = c_target()
        self.c_target.before_write = self.before_write
        self.c_target.call_engine = self._call_for_user
        self.value_history = ValueHistory(self.c_target)
        self.interpreter = Interpreter(self)
        self.program = Program(self)
        #: The engine, in a process that runs a script.
        self.inferior: Inferior | None = None
        #: The frames, while the script is stopped.
        self.stack: Stack | None = None
        #: Whether a line has been typed since the keeper last got a copy of the state.
        self.unsaved = False
        self._order: Order | None = None
        signals.on_pulse = self._pulse

    # Serving commands

    def serve(self) -> Order:
        """Executes commands until one of them wants something of the engine."""
        while self._order is None:
            self.interpreter.step()
        order, self._order = self._order, None
        self.interpreter.before_resuming()
        return order

    def give_order(self, order: Order) -> None:
        """It is carried out when the command under way has returned."""
        self._order = order

    def resume(self, motion: Motion) -> None:
        self.give_order(Order("resume", motion))

    def queue(self, *lines: str) -> None:
        """Has commands executed after the one under way, and after any stop that it runs to."""
        self.interpreter.push(Block("queued", parse_script("\n".join(lines))))

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @property
    def notes(self) -> bool:
        return self.state.settings.notes

    @property
    def from_tty(self) -> bool:
        """gdb says more for a command that was typed than for one in a script."""
        return self.interpreter.typed and not self.options.batch

    @property
    def status(self) -> str:
        return "stopped" if self.inferior else "exited" if self.state.ended else "idle"

    # Talking

    def out(self, text: str, kind: str = "plain") -> None:
        settings = self.state.settings
        if settings.logging and not self.console.muted:
            with suppress(OSError), open(settings.logging, "ab") as log:
                log.write(os.fsencode(text))
            if settings.logging_redirect and kind != "error":
                return
        self.console.write(Text(text, kind))

    def chat(self, text: str) -> None:
        """Words that gdb keeps for a command that was typed."""
        if self.from_tty:
            self.out(text)

    def note(self, text: str) -> None:
        if self.notes:
            lines = "".join(f"note: {line}\n" for line in text.split("\n"))
            self.out(lines if self.console.at_line_start else f"\n{lines}", "note")

    def fail(self, error: DebuggerError) -> None:
        self.state.failed = True
        self.out(f"{error.message}\n", "error")
        if error.note:
            self.note(error.note)

    def read_line(self, prompt: str, kind: str) -> Any:
        """None at the end of the input. Queries are answered meanwhile."""
        request = self.console.ask(Prompt(prompt, kind, self.status, self.state.failed))
        while request[0] == "query":
            request = self.console.ask(self._answer(request[1], request[2]))
        signals.interrupted = False
        if request[0] == "interrupt":
            raise KeyboardInterrupt
        self.unsaved = True
        if self.options.terminal:
            self.console.at_line_start = True
        return request[1]

    def _answer(self, name: str, arguments: tuple[Any, ...]) -> Reply:
        def ask() -> object:
            module, _, function = f"zdbg.debugger.{name}".rpartition(".")
            return getattr(import_module(module), function)(self, *arguments)

        signals.interrupted = False
        answer = outcome_of(lambda: signals.call(True, self.quietly, ask))
        if isinstance(answer, BaseException):
            return Reply(name, None, getattr(answer, "message", "Quit"))
        return Reply(name, answer)

    def confirm(self, question: str, default: bool | None = None) -> bool:
        """gdb's query. Without a terminal the answer is the default, or else yes."""
        if not self.settings.confirm:
            return default is not False
        choices = {None: "y or n", True: "[y] or n", False: "y or [n]"}[default]
        if not (self.options.terminal and self.from_tty):
            letter = "N" if default is False else "Y"
            self.out(f"{question} ({choices}) [answered {letter}; input not from terminal]\n")
            return default is not False
        while True:
            line = self.read_line(f"{question} ({choices}) ", "confirm")
            answer = "" if line is None else line.strip()[:1].lower()
            if answer in ("y", "n"):
                return answer == "y"
            if line is None or (not answer and default is not None):
                return default is not False
            self.out(f"Please answer {choices}.\n")

    def _pulse(self, frame: FrameType | None) -> None:
        self.forks.check_lifeline()
        if self.inferior:
            self.inferior.pulse(frame)
        self.console.flush()

    # Looking and changing

    @cached_property
    def engine(self) -> Engine:
        return BuiltinEngine()

    @cached_property
    def structs(self) -> Structs:
        from zdbg.targets.builtin.c.structs import BuiltinStructs

        return BuiltinStructs()

    @cached_property
    def handler_tracer(self) -> HandlerTracer | None:
        from zdbg.targets.builtin.explain.tracer import BuiltinHandlerTracer

        return BuiltinHandlerTracer()

    @property
    def scope(self) -> Scope:
        return self.stack.scope() if self.stack else Scope(self.c_target, self.value_history)

    @property
    def frames(self) -> Frames | None:
        """The frames of the level in use."""
        return self.stack.current if self.stack else None

    @property
    def php_frame(self) -> ExecuteData | None:
        """The selected frame of PHP code."""
        return self.stack.php_frame if self.stack else None

    def evaluate(self, text: str) -> Value:
        from zdbg.cview.expressions.evaluator import evaluate

        return evaluate(text, self.scope)

    @property
    def displays(self) -> Any:
        if "displays" not in self.state.extras:
            families = import_module("zdbg.debugger.commands.displays")
            self.state.extras["displays"] = families.Displays()
        return self.state.extras["displays"]

    def before_write(self) -> None:
        """To be called before any change to the engine."""
        if self.inferior is None:
            raise DebuggerError("You can't do that without a process to debug.")
        self.inferior.recorder.begin_future()

    def call_engine(self, function: Callable[..., T], *arguments: Any) -> T:
        """Runs engine code aside from the script's own run. Breakpoints are off at every stop."""
        return call_aside(self.inferior, function, arguments)

    def _call_for_user(self, function: Callable[..., Any], *arguments: Any) -> Any:
        from zdbg.cview.stop import READ_ONLY
        from zdbg.debugger.control.rehearsal import call_for_user

        if function.__name__ in READ_ONLY:
            return self.call_engine(function, *arguments)
        return call_for_user(self, function, arguments)

    def quietly(self, function: Callable[[], T]) -> T:
        """Calls a function with breakpoints off, also while the script waits for input."""
        if self.inferior is None or self.inferior.busy:
            return function()
        self.inferior.busy = True
        try:
            return function()
        finally:
            self.inferior.busy = False

    def look_ahead(self, function: Callable[[], T]) -> T:
        """What a function gives in a fork that is then thrown away, and changes nothing outside."""

        def muted() -> T:
            self.console.muted = outside.muted = True
            hooks.write = lambda descriptor, data: None
            hooks.note = lambda text: None
            if self.inferior:
                self.inferior.disarm()
            return sys.call_tracing(function, ())  # a stop may be inside a trace function

        return in_throwaway_fork(muted)

    # Moving to another process

    def pack(self, timeline: Timeline) -> Parcel:
        """The state, with as much of the timeline as the other process needs."""
        self.console.flush()
        state = object.__new__(State)
        vars(state).update(vars(self.state), timeline=timeline)
        addresses = self.c_target.memory.addresses()
        return Parcel(state, self.value_history, addresses, self.console.at_line_start)

    def adopt(self, parcel: Parcel) -> None:
        self.state = parcel.state
        self.value_history.adopt(parcel.value_history)
        self.c_target.memory.adopt(parcel.addresses)
        self.console.at_line_start = parcel.at_line_start

    def hand_over(self, order: Order) -> bool:
        """Wakes a checkpoint to carry on in this process's place. False if it has gone."""
        assert order.checkpoint is not None
        parcel = self.pack(self.state.timeline.as_seen_from(order.checkpoint, None))
        try:
            self.forks.wake(order.checkpoint.pid, (parcel, order.motion))
        except ProcessLookupError:
            self.fail(DebuggerError("That part of the execution history has been lost."))
            return False
        return True
