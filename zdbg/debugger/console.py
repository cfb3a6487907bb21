"""The debugger's dialogue with its user."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from zdbg.debugger.channel import Channel
from zdbg.debugger.events import Event, Output, OutputCut, Progress, Prompt, Query, Reply, Text
from zdbg.debugger.options import Options
from zdbg.debugger.state import State
from zdbg.errors import DebuggerError
from zdbg.system.signals import signals


class Console:
    #: Whoever serves the session sets these two.
    status: Callable[[], str]
    answer: Callable[[Query, tuple[Any, ...]], Reply]

    def __init__(self, channel: Channel, options: Options, state: State) -> None:
        self._channel, self._options, self._state = channel, options, state
        self.at_line_start = True
        #: Whether the command under way was typed, rather than read from a block.
        self.typed = False
        #: The number of lines that have been read.
        self.lines_read = 0

    @property
    def muted(self) -> bool:
        return self._channel.muted

    @muted.setter
    def muted(self, muted: bool) -> None:
        self._channel.muted = muted

    @property
    def has_terminal(self) -> bool:
        return self._options.terminal

    @property
    def shares_input(self) -> bool:
        return not self._options.batch

    @property
    def from_tty(self) -> bool:
        """gdb says more for a command that was typed than for one in a script."""
        return self.typed and not self._options.batch

    @property
    def is_asked(self) -> bool:
        return self._state.settings.confirm

    # Saying

    def post(self, event: Event) -> None:
        self._channel.post(event)

    def flush(self) -> None:
        self._channel.flush()

    def _write(self, event: Text | Output) -> None:
        if content := event[0]:
            self.at_line_start = content[-1] in ("\n", 10)
            self._channel.post(event, len(content))

    def out(self, text: str, kind: str = "plain") -> None:
        settings = self._state.settings
        if settings.logging and not self.muted:
            with suppress(OSError), open(settings.logging, "ab") as log:
                log.write(os.fsencode(text))
            if settings.logging_redirect and kind != "error":
                return
        self._write(Text(text, kind))

    def end_line(self) -> None:
        if not self.at_line_start:
            self.out("\n")

    def chat(self, text: str) -> None:
        """Words that gdb keeps for a command that was typed."""
        if self.from_tty:
            self.out(text)

    def note(self, text: str) -> None:
        if self._state.settings.notes:
            lines = "".join(f"note: {line}\n" for line in text.split("\n"))
            self.out(lines if self.at_line_start else f"\n{lines}", "note")

    def fail(self, error: DebuggerError) -> None:
        self._state.failed = True
        self.out(f"{error.message}\n", "error")
        if error.note:
            self.note(error.note)

    def show_output(self, data: bytes, descriptor: int) -> None:
        self._write(Output(data, descriptor))

    def cut_output(self, length: int) -> None:
        self.post(OutputCut(length))

    def show_progress(self, oplines: int) -> bool:
        if not self._channel.busy:
            self.post(Progress(oplines))
        return not self._channel.busy

    # Asking

    def read_line(self, prompt: str, kind: str) -> Any:
        """None at the end of the input. Queries are answered meanwhile."""
        request = self._channel.ask(Prompt(prompt, kind, self.status(), self._state.failed))
        while request[0] == "query":
            request = self._channel.ask(self.answer(request[1], request[2]))
        signals.interrupted = False
        if request[0] == "interrupt":
            raise KeyboardInterrupt
        self.lines_read += 1
        if self.has_terminal:
            self.at_line_start = True
        return request[1]

    def read_input(self, from_terminal: bool) -> bytes:
        return self.read_line("", "terminal" if from_terminal else "input") or b""

    def confirm(self, question: str, default: bool | None = None) -> bool:
        """gdb's query. Without a terminal the answer is the default, or else yes."""
        if not self.is_asked:
            return default is not False
        choices = {None: "y or n", True: "[y] or n", False: "y or [n]"}[default]
        if not (self.has_terminal and self.from_tty):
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
