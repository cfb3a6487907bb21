"""The script's child processes, which are disarmed and let go, and its threads.

A thread runs no PHP, but shares the code and its breakpoints. It is traced only to be stepped over
them, and runs on while the main thread is stopped.
"""

from __future__ import annotations

import signal
from collections.abc import Callable
from contextlib import suppress

from zdbg.targets.native.process import ptrace, timestamps
from zdbg.targets.native.process.breakpoints import Breakpoints
from zdbg.targets.native.process.errors import ProcessError
from zdbg.targets.native.process.tracee import Tracee

EVENTS = ptrace.EVENT_FORK, ptrace.EVENT_VFORK, ptrace.EVENT_CLONE, ptrace.EVENT_VFORK_DONE


class Children:
    def __init__(self, main: Tracee, breakpoints: Breakpoints) -> None:
        self.threads: dict[int, Tracee] = {}
        self.breakpoints = breakpoints
        self.disarm: Callable[[Tracee], None] = lambda copy: breakpoints.disarm(copy.memory)
        self.has_forked = False
        self._main = main

    def wait(self, flags: int = 0) -> int:
        """The main thread's next status. The other threads are served meanwhile."""
        while self.threads:
            pid, status = ptrace.wait_any({self._main.pid, *self.threads}, flags)
            if pid not in self.threads:
                return status
            with suppress(ProcessLookupError, ProcessError):  # it has been killed
                self._serve(self.threads[pid], status)
        return ptrace.wait(self._main.pid, flags)

    def on_event(self, parent: Tracee, event: int) -> None:
        if event == ptrace.EVENT_VFORK_DONE:
            self.breakpoints.rearm()
            return
        pid = ptrace.word(ptrace.GETEVENTMSG, parent.pid)
        if ptrace.has_ended(ptrace.wait(pid)):
            return
        child = Tracee(pid, self._main.gadget)
        if event == ptrace.EVENT_CLONE:
            self.threads[pid] = child
        with suppress(ProcessLookupError, ProcessError):
            self._start(child, event)
        if event != ptrace.EVENT_CLONE:
            child.memory.close()

    def _start(self, child: Tracee, event: int) -> None:
        if self._main.timestamps_fault:
            timestamps.release(child)
        if event == ptrace.EVENT_FORK:
            self.has_forked = True
            self.disarm(child)
        elif event == ptrace.EVENT_VFORK:
            # It runs in the parent's memory, while the parent waits for it to exec.
            self.breakpoints.disarm(child.memory)
        ptrace.request(ptrace.CONT if event == ptrace.EVENT_CLONE else ptrace.DETACH, child.pid)

    def _serve(self, thread: Tracee, status: int) -> None:
        if ptrace.has_ended(status):
            self.threads.pop(thread.pid).ended(status)
            if not self.threads:
                ptrace.interrupt(self._main.pid)  # so that its history can start anew
            return
        event, number = status >> 16, status >> 8 & 0xFF
        if event in EVENTS:
            self.on_event(thread, event)
        elif status == ptrace.TRAPPED and thread.fault_address(signal.SIGTRAP) is not None:
            # The breakpoint may have been removed since the thread hit it.
            thread.fetch_registers().rip -= 1
            thread.store_registers()
            if (address := thread.registers.rip) in self.breakpoints.covered:
                self.breakpoints.lift(address)
                ptrace.request(ptrace.SINGLESTEP, thread.pid)
                status = ptrace.wait(thread.pid)
                self.breakpoints.restore(address)
                if status != ptrace.TRAPPED:
                    self._serve(thread, status)
                    return
            number = 0
        ptrace.request(ptrace.CONT, thread.pid, 0, 0 if event else number)

    def kill_all(self) -> None:
        self._main.kill()
        while self.threads:
            self.threads.popitem()[1].memory.close()
