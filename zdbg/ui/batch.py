"""Runs without a terminal: the commands of -ex and -x, and then, unless -batch, piped ones."""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress
from typing import Any

from zdbg.debugger.events import Event, Output, Prompt, Quit, Request, Text
from zdbg.debugger.options import Options
from zdbg.system.files import write_all
from zdbg.ui.connection import Connection

_LONGEST_TYPED_LINE = 4096


class LineFrontEnd:
    """Prints events as they come, and reads a line whenever the session wants one."""

    def __init__(self, connection: Connection, options: Options) -> None:
        self.connection, self.options = connection, options
        self._reading = False

    def serve(self) -> int:
        signal.signal(signal.SIGINT, self._interrupt)
        self.connection.share_suspension()
        while True:
            for event in self.connection.receive():
                self.show(event)
                if isinstance(event, Quit):
                    return event.status
                if isinstance(event, Prompt):
                    if self.options.batch and event.kind == "command":
                        return int(event.failed)
                    self._answer(event)

    def _interrupt(self, *_: object) -> None:
        if self._reading:
            raise KeyboardInterrupt
        self.connection.interrupt()

    def _answer(self, prompt: Prompt) -> None:
        try:
            self._reading = True
            if self.connection.prompt is None:  # Ctrl+C has answered it
                return
            line = self.read(prompt)
            self._reading = False
            self.connection.send(line)
        except KeyboardInterrupt:
            self.connection.interrupt()
        finally:
            self._reading = False

    def read(self, prompt: Prompt) -> str | bytes | None:
        """Piped commands and the script's input share standard input, a line at a time."""
        if prompt.kind == "terminal":
            with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
                return terminal.read(_LONGEST_TYPED_LINE)
            return None
        if not self.options.batch:
            write_all(1, os.fsencode(prompt.text))
        if sys.stdin is None:
            return None
        stdin: Any = sys.stdin.buffer
        if prompt.kind == "input":
            return stdin.read1(1 << 16) if self.options.batch else stdin.readline()
        line = stdin.readline()
        if not line and prompt.kind == "command":
            write_all(1, b"quit\n")
        return os.fsdecode(line).rstrip("\r\n") if line else None

    def show(self, event: Event) -> None:
        if isinstance(event, Text):
            write_all(
                2 if event.kind == "error" else 1, event.text.encode(errors="surrogateescape")
            )
        elif isinstance(event, Output):
            write_all(event.descriptor, event.data)
        elif isinstance(event, Request):
            write_all(2, f'"{event.name}" needs the full-screen workbench.\n'.encode())


def run(connection: Connection, options: Options) -> int:
    return LineFrontEnd(connection, options).serve()
