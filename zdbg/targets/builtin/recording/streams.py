"""The script's standard streams and terminal: the front end, or the files that `run` named."""

from __future__ import annotations

import os
import stat
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from zdbg.system.files import write_all
from zdbg.system.signals import signals
from zdbg.targets.builtin.gate import gate
from zdbg.targets.builtin.recording.timeline import Recording
from zdbg.targets.target import User
from zdbg.vm.hooks import TERMINAL
from zdbg.vm.outside import outside

_TTY = "/dev/tty"


def _key(descriptor: int) -> int:
    """Among the run's descriptors, where the script's own files count up from 0."""
    return -1 - descriptor


class Streams:
    """Only what is new comes here: a replay has its input from the log, and writes nothing."""

    def __init__(self, user: User, recording: Recording, interrupted: Callable[[], None]) -> None:
        """`interrupted` is called for a Ctrl+C while the script waits for input."""
        self._user, self._recording, self._interrupted = user, recording, interrupted

    def open(self) -> None:
        """Once in a run, so that each stays the same file whatever becomes of its name."""
        timeline, held = self._recording, outside.descriptors.held
        for descriptor, path in timeline.redirections.items():
            if path != _TTY and _key(descriptor) not in held:
                flags = os.O_WRONLY | os.O_APPEND if descriptor else os.O_RDONLY
                file = held[_key(descriptor)] = signals.call(True, os.open, path, flags)
                timeline.first_sizes[descriptor] = os.fstat(file).st_size

    def _file(self, descriptor: int) -> int | None:
        return outside.descriptors.held.get(_key(descriptor))

    def _is_on_terminal(self, descriptor: int) -> bool:
        redirections = self._recording.redirections
        return descriptor == TERMINAL or redirections.get(descriptor) == _TTY

    def goes_back(self, descriptor: int) -> bool:
        file = self._file(descriptor)
        return file is not None and stat.S_ISREG(os.fstat(file).st_mode)

    # Output

    def write(self, descriptor: int, data: bytes) -> None:
        if (file := self._file(descriptor)) is not None:
            with suppress(OSError):
                write_all(file, data)
        elif self._is_on_terminal(descriptor) and not self._user.has_terminal:
            with suppress(OSError), open(_TTY, "wb") as terminal:
                terminal.write(data)
        else:
            self._user.show_output(data, 1 if descriptor == TERMINAL else descriptor)

    def shared_outputs(self, written: Counter[int]) -> list[str]:
        """The files that cannot be cut back to so many bytes, since others have changed them."""
        redirections = self._recording.redirections
        return [redirections[found] for found in self._ahead(written) if not self._is_ours(found)]

    def cut_output(self, written: Counter[int]) -> None:
        for descriptor in list(filter(self._is_ours, self._ahead(written))):
            with suppress(OSError):
                os.ftruncate(outside.descriptors[_key(descriptor)], self._size(descriptor, written))

    def _ahead(self, written: Counter[int]) -> list[int]:
        return list(filter(self.goes_back, self._recording.written - written))

    def _is_ours(self, descriptor: int) -> bool:
        size = os.fstat(outside.descriptors[_key(descriptor)]).st_size
        return size == self._size(descriptor, self._recording.written)

    def _size(self, descriptor: int, written: Counter[int]) -> int:
        """Standard output and error may be one file."""
        file = outside.descriptors[_key(descriptor)]
        return self._recording.first_sizes[descriptor] + sum(
            written[other]
            for other in filter(self.goes_back, written)
            if os.path.sameopenfile(file, outside.descriptors[_key(other)])
        )

    # Input

    def read(self, size: int) -> bytes:
        recording = self._recording
        if (file := self._file(0)) is None:
            return self.read_terminal(size) if self._is_on_terminal(0) else self._typed(size)
        data = (
            os.pread(file, size, recording.input_read) if self.goes_back(0) else os.read(file, size)
        )
        recording.input_read += len(data)
        return data

    def read_terminal(self, size: int) -> bytes:
        """The front end owns the terminal: the system would stop any other process that read it."""
        return self._typed(size) if self._user.has_terminal else self._ask(from_terminal=True)

    def _typed(self, size: int) -> bytes:
        pending = self._recording.input_pending or self._ask(from_terminal=False)
        self._recording.input_pending = pending[size:]
        return pending[:size]

    def _ask(self, from_terminal: bool) -> bytes:
        while True:
            try:
                return gate.call(self._user.read_input, from_terminal)
            except KeyboardInterrupt:
                if gate.closed:
                    raise
                self._interrupted()
