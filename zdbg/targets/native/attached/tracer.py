"""Stops and resumes a process so that it comes to no harm, whenever and however zdbg goes away.

The kernel lets a tracee go when the thread that traces it ends. So a thread of its own traces it,
and can let go even of a process that hangs in the kernel, which PTRACE_DETACH cannot. A stop is
only ever peeked at: taking it from `wait` would make the kernel forget the signal that it holds.
"""

from __future__ import annotations

import os
import signal
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import NamedTuple

from zdbg.targets.native.process import ptrace
from zdbg.targets.native.process.errors import Killed

_ANY_CHILD = 1 << 30  # __WALL
_PEEK = os.WEXITED | os.WSTOPPED | os.WNOWAIT | _ANY_CHILD


class Stop(NamedTuple):
    event: int
    number: int

    @property
    def signal(self) -> int:
        """The one that is about to be delivered, or 0."""
        return 0 if self.event else self.number

    @property
    def is_job_control(self) -> bool:
        return self.event == ptrace.EVENT_STOP and self.number != signal.SIGTRAP


class Ended(NamedTuple):
    status: int
    signal: int


class Tracer:
    def __init__(self, pid: int) -> None:
        """It does not stop the process yet."""
        self._pid = pid
        #: The stop that the process is in.
        self.stop: Stop | None = None
        self.ended: Ended | None = None
        self._requests = SimpleQueue[tuple[int, int, SimpleQueue[OSError | None]] | None]()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        self._thread.start()  # it keeps that mask, so Ctrl+C always wakes the main thread
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        try:
            self.request(ptrace.SEIZE, 1 << ptrace.EVENT_EXEC)
        except OSError:
            self.let_go()
            raise

    def _serve(self) -> None:
        while request := self._requests.get():
            kind, data, answer = request
            try:
                ptrace.request(kind, self._pid, 0, data)
                answer.put(None)
            except OSError as error:
                answer.put(error)

    def request(self, kind: int, data: int = 0) -> None:
        answer = SimpleQueue[OSError | None]()
        self._requests.put((kind, data, answer))
        if error := answer.get():
            raise error

    def wait(self, flags: int = 0) -> bool:
        """Until it stops or ends. False if WNOHANG finds that it has done neither."""
        found = None if self.ended else os.waitid(os.P_PID, self._pid, _PEEK | flags)
        if found and found.si_code == os.CLD_TRAPPED:
            self.stop = Stop(*divmod(found.si_status, 256))
        elif found:
            has_exited = found.si_code == os.CLD_EXITED
            self.ended = Ended(found.si_status, 0) if has_exited else Ended(0, found.si_status)
        return bool(found or self.ended)

    def interrupt(self) -> None:
        with suppress(Killed):
            self.request(ptrace.INTERRUPT)

    def resume(self) -> None:
        """One that job control has stopped stays so, until someone sends it SIGCONT."""
        stop, self.stop = self.stop, None
        if stop:
            with suppress(Killed):
                self.request(ptrace.LISTEN if stop.is_job_control else ptrace.CONT, stop.signal)

    def let_go(self) -> None:
        """Only now does the parent of one that has ended hear of that."""
        if self._thread.is_alive():
            if self.stop:
                with suppress(Killed):
                    self.request(ptrace.DETACH, self.stop.signal)
            self._requests.put(None)
            self._thread.join()
