"""Runs without a terminal: the commands of -ex and -x, and then, unless -batch, piped ones."""

from __future__ import annotations

import os
import signal
import sys
from typing import Any

from zdbg.debugger.events import Event, Output, Prompt, Quit, Request, Text
from zdbg.debugger.options import Options
from zdbg.ui.connection import Connection
from zdbg.vm.hooks import write_all


def run(connection: Connection, options: Options) -> int:
    def interrupt(*_: object) -> None:
        if connection.prompt is not None:
            raise KeyboardInterrupt
        connection.interrupt()

    signal.signal(signal.SIGINT, interrupt)
    while True:
        for event in connection.receive():
            show(event)
            if isinstance(event, Quit):
                return event.status
            if isinstance(event, Prompt):
                if options.batch and event.kind == "command":
                    return int(event.failed)
                try:
                    connection.send(_read(event, options))
                except KeyboardInterrupt:
                    connection.interrupt()


def _read(prompt: Prompt, options: Options) -> str | bytes | None:
    """Piped commands and the script's input share standard input, a line at a time."""
    if not options.batch:
        write_all(1, os.fsencode(prompt.text))
    if sys.stdin is None:
        return None
    stdin: Any = sys.stdin.buffer
    if prompt.kind == "input":
        return stdin.read1(1 << 16) if options.batch else stdin.readline()
    line = stdin.readline()
    if not line and not options.batch and prompt.kind == "command":
        write_all(1, b"quit\n")
    return os.fsdecode(line).rstrip("\r\n") if line else None


def show(event: Event) -> None:
    if isinstance(event, Text):
        write_all(2 if event.kind == "error" else 1, event.text.encode(errors="surrogateescape"))
    elif isinstance(event, Output):
        write_all(event.descriptor, event.data)
    elif isinstance(event, Request):
        write_all(2, f'"{event.name}" needs the full-screen workbench.\n'.encode())
