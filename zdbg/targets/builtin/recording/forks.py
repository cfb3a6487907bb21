"""Parked forks, and the passing of control between processes.

All the processes of a session form one group, and one of them is active at a time. The first, the
keeper, never runs a script. A checkpoint sleeps until a signal, and then forks: its child takes a
task from a pipe that all share, and with it the files that the script has open.
"""

from __future__ import annotations

import os
import signal
from contextlib import suppress
from select import select
from typing import Any

from zdbg.errors import DebuggerError
from zdbg.system.forks import END, end_forks, end_session, lifeline, unwrap
from zdbg.system.signals import signals
from zdbg.system.wire import receive, send
from zdbg.targets.builtin.recording.descriptors import DescriptorPipe
from zdbg.vm.outside import outside

_TAKE_OVER, _SEARCH = signal.SIGUSR1, signal.SIGUSR2
_AWAITED = {_TAKE_OVER, _SEARCH, END, signal.SIGCHLD, signal.SIGALRM}
#: How often a process that waits for another checks that it is still there.
_CHECK_SECONDS = 0.5


class Forks:
    """Made once, by the keeper."""

    def __init__(self) -> None:
        self._tasks, self._reports, self._keeper = os.pipe(), os.pipe(), os.pipe()
        #: The pid of each fork of a checkpoint, once it is ready for its task.
        self._answers = os.pipe()
        self._files = DescriptorPipe()
        #: In the keeper, the process that has control.
        self._active = 0
        signal.pthread_sigmask(signal.SIG_BLOCK, {_TAKE_OVER, _SEARCH})

    # Checkpoints

    def park(self) -> tuple[int, Any]:
        """Gives the new checkpoint's pid. Each time it is woken, gives 0 and the task."""
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED)
        try:
            if pid := os.fork():
                return pid, None
            outside.descriptors.release_all()  # or a pipe that the script closes would not end
            if first := _is_keepers_child():
                os.close(self._keeper[0])
            signal.signal(END, signal.SIG_DFL)
            signal.signal(signal.SIGCHLD, lambda *_: None)  # macOS drops an ignored signal
            self._sleep(first)
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # dropped checkpoints leave no zombies
            signals.interrupted = False
            return 0, self._take_task()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _sleep(self, first: bool) -> None:
        """Returns only in a child. A checkpoint that is dropped first sees its children out."""
        signals.raising = False
        signal.setitimer(signal.ITIMER_REAL, 2, 2)
        children: dict[int, int] = {}
        dropped = False
        while children or not dropped:
            number = signal.sigwait(_AWAITED)
            if number == END:
                dropped = True
            elif number == signal.SIGALRM:
                lifeline.check()
                if first and not _is_keepers_child():
                    _abort_session()
            elif number == signal.SIGCHLD:
                self._reap(children)
            elif (pid := self._fork_for(number)) == 0:
                return
            elif pid:
                children[pid] = number
        os._exit(0)

    def _fork_for(self, purpose: int) -> int | None:
        try:
            return os.fork()
        except OSError as error:
            self._take_task()
            outside.descriptors.release_all()
            self._report_loss(purpose, f"could not fork: {error.strerror}")
            return None

    def _reap(self, children: dict[int, int]) -> None:
        while children and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            purpose, code = children.pop(ended[0]), os.waitstatus_to_exitcode(ended[1])
            if code < 0 and code != -END:
                cause = f"{signal.Signals(-code).name}, {signal.strsignal(-code)}"
                self._report_loss(purpose, f"terminated with signal {cause}")

    def _report_loss(self, purpose: int, reason: str) -> None:
        if purpose == _SEARCH:
            self.report(DebuggerError(f"The replay {reason}."))
        else:
            self.tell_keeper("lost", reason)

    def _call(self, pid: int, purpose: int) -> int:
        """Gives the pid of the checkpoint's fork. Raises ProcessLookupError if it has gone."""
        if not is_alive(pid):
            raise ProcessLookupError
        os.kill(pid, purpose)
        os.kill(pid, signal.SIGCONT)
        fork: int = _receive_from(pid, self._answers[0])
        return fork

    def _give_task(self, task: object) -> None:
        send(self._tasks[1], task)
        self._files.give()

    def _take_task(self) -> Any:
        send(self._answers[1], os.getpid())
        task = receive(self._tasks[0])
        self._files.take()
        return task

    def wake(self, pid: int, task: object) -> None:
        """Gives control to a fork of a checkpoint."""
        self._active = self._call(pid, _TAKE_OVER)
        if os.getpid() != os.getpgrp():
            self.tell_keeper("active", self._active)
        self._give_task(task)
        outside.descriptors.release_all()

    def search(self, pid: int, task: object) -> Any:
        """Has a fork of a checkpoint find something out, and waits for its report."""

        def ask() -> Any:
            searcher = self._call(pid, _SEARCH)
            self._give_task(task)
            return _receive_from(searcher, self._reports[0])

        return unwrap(signals.call(False, ask))

    def report(self, finding: object) -> None:
        send(self._reports[1], finding)

    def drop(self, pid: int) -> None:
        with suppress(OSError):
            if os.getpgid(pid) == os.getpgrp():
                os.kill(pid, END)

    # The keeper

    def tell_keeper(self, *message: object) -> None:
        try:
            send(self._keeper[1], message)
        except BrokenPipeError:
            _abort_session()

    def return_to_keeper(self, *message: object) -> None:
        self.tell_keeper("return", *message)
        self._files.give()

    def await_message(self) -> tuple[Any, ...]:
        while True:
            try:
                message: tuple[Any, ...] = _receive_from(
                    self._active, self._keeper[0], lifeline.descriptor
                )
            except ProcessLookupError:  # together with the checkpoint that would have said so
                return "lost", "terminated with signal SIGKILL, Killed"
            if message[0] == "return":
                self._files.take()
            if message[0] != "active":
                return message
            self._active = message[1]

    def end_run(self) -> None:
        """Ends every process but the keeper."""
        outside.descriptors.release_all()
        end_forks()


def is_alive(pid: int) -> bool:
    """Whether it is still one of the session's. On Linux a zombie answers like any process."""
    try:
        with suppress(FileNotFoundError), open(f"/proc/{pid}/stat", "rb") as status:
            if status.read().rpartition(b") ")[2].startswith((b"Z", b"X")):
                return False
        return os.getpgid(pid) == os.getpgrp()
    except OSError as error:
        return not isinstance(error, ProcessLookupError)


def _receive_from(pid: int, pipe: int, *lifelines: int) -> Any:
    """Raises ProcessLookupError if the process has gone, and no last word has followed."""
    alive = True
    while not (ready := select([pipe, *lifelines], [], [], _CHECK_SECONDS)[0]):
        if not alive:
            raise ProcessLookupError
        alive = is_alive(pid)
    if ready != [pipe]:
        end_session()
    return receive(pipe)


def _abort_session() -> None:
    """The keeper has been killed, and the session cannot go on."""
    os.killpg(0, signal.SIGKILL)


def _is_keepers_child() -> bool:
    return os.getppid() == os.getpgrp()
