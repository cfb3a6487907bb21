"""The script's standard streams: the front end, or the files that `run` named."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from zdbg.debugger.events import Output

if TYPE_CHECKING:
    from zdbg.debugger.control.inferior import Inferior


class Streams:
    """Only what is new comes here: a replay has its input from the log, and writes nothing."""

    def __init__(self, inferior: Inferior) -> None:
        self._inferior = inferior
        self._session = inferior.session

    def write(self, descriptor: int, data: bytes) -> None:
        if redirection := self._session.state.redirections.get(descriptor):
            with suppress(OSError), open(redirection[0], "ab") as file:
                file.write(data)
        else:
            self._session.console.write(Output(data, descriptor))

    def read(self, size: int) -> bytes:
        state = self._session.state
        if redirection := state.redirections.get(0):
            with open(redirection[0], "rb") as file:
                file.seek(state.input_read)
                data = file.read(size)
            state.input_read += len(data)
            return data
        pending = state.input_pending or self._ask()
        state.input_pending = pending[size:]
        return pending[:size]

    def _ask(self) -> bytes:
        while True:
            try:
                return self._session.read_line("", "input") or b""
            except KeyboardInterrupt:
                if self._inferior.busy:
                    raise
                self._inferior.halt_interrupted(sys._getframe())
