"""The script's standard streams: pipes to the front end, or the files that `run` named."""

from __future__ import annotations

import fcntl
import os
import signal
from bisect import bisect_right
from contextlib import suppress

from zdbg.errors import DebuggerError
from zdbg.targets.native.process.process import Process
from zdbg.targets.native.process.readers import is_awaited
from zdbg.targets.target import User

_PIECE = 1 << 16
_FLAGS = {"rb": os.O_RDONLY, "wb": os.O_WRONLY | os.O_APPEND, "ab": os.O_WRONLY | os.O_APPEND}


class Streams:
    def __init__(self, user: User, redirections: dict[int, tuple[str, str]]) -> None:
        self._user = user
        #: What php gets as its descriptors 0, 1 and 2.
        self.ends: list[int] = []
        #: zdbg's end of each pipe of output, by php's descriptor.
        self._outputs: dict[int, int] = {}
        self._input: int | None = None
        self._unsent = b""
        #: The bytes that the front end has been given.
        self.shown = 0
        #: From which opline on the script's children had written how much of that.
        self._by_children = [(0, 0)]
        #: Output is passed on only while the script itself runs.
        self.flowing = False
        try:
            for descriptor in range(3):
                self.ends.append(self._open(descriptor, redirections.get(descriptor)))
        except OSError as error:
            self.close()
            raise DebuggerError(f"{error.filename}: {error.strerror}.") from None
        signal.signal(signal.SIGIO, self._on_output)

    def _open(self, descriptor: int, redirection: tuple[str, str] | None) -> int:
        if redirection:
            return os.open(redirection[0], _FLAGS[redirection[1]])
        if not descriptor and not self._user.shares_input:
            with suppress(OSError):  # it may be closed
                if not os.path.samestat(os.fstat(0), os.stat(os.devnull)):
                    return os.dup(0)
        reader, writer = os.pipe()
        if not descriptor:
            self._input = writer
            os.set_blocking(writer, False)
            return reader
        self._outputs[descriptor] = reader
        fcntl.fcntl(reader, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(reader, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
        return writer

    def handed_over(self) -> None:
        """Once php has its ends, it alone must hold them."""
        while self.ends:
            os.close(self.ends.pop())

    def close(self) -> None:
        self.handed_over()
        self._end_input()
        while self._outputs:
            os.close(self._outputs.popitem()[1])

    # Output

    def _on_output(self, *_: object) -> None:
        if self.flowing:
            self.flowing = False  # the next signal may come in the middle of this one
            try:
                self.drain()
            finally:
                self.flowing = True

    def pulse(self) -> None:
        """A signal may have come while output was not being passed on."""
        self._on_output()

    def drain(self) -> None:
        for descriptor, pipe in self._outputs.items():
            with suppress(BlockingIOError):
                while data := os.read(pipe, _PIECE):
                    self.shown += len(data)
                    self._user.show_output(data, descriptor)
                    if len(data) < _PIECE:
                        break

    def note_children(self, present: Process) -> None:
        """What the script itself has written is counted, and a replay knows that."""
        if (others := self.shown - self._own(present)) != self._by_children[-1][1]:
            self._by_children.append((present.count, others))

    def length_at(self, process: Process) -> int:
        position = bisect_right(self._by_children, process.count, key=lambda entry: entry[0])
        return min(self._own(process) + self._by_children[position - 1][1], self.shown)

    def _own(self, process: Process) -> int:
        return sum(process.written[descriptor] for descriptor in self._outputs)

    # Input

    def wants_input(self, pid: int) -> bool:
        """Whether the script, or a child of it, can only go on once the user has typed more."""
        self._send()
        return self._input is not None and not self._unsent and is_awaited(self._input, pid)

    def ask_for_input(self) -> None:
        self._unsent = self._user.read_input(from_terminal=False)
        self._send() if self._unsent else self._end_input()

    def _send(self) -> None:
        if self._unsent and self._input is not None:
            try:
                self._unsent = self._unsent[os.write(self._input, self._unsent) :]
            except BlockingIOError:
                pass
            except BrokenPipeError:
                self._end_input()

    def _end_input(self) -> None:
        if self._input is not None:
            os.close(self._input)
            self._input = None
