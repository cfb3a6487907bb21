"""Forks that are thrown away, and the end of all the session's processes, which form one group."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable
from contextlib import suppress
from select import select
from typing import Any, NoReturn, TypeVar

from zdbg.errors import DebuggerError, describe_fault
from zdbg.system.signals import signals
from zdbg.system.wire import receive, send

T = TypeVar("T")

#: Ends a fork. The group's leader ignores it.
END = signal.SIGHUP


class Lifeline:
    """Nothing is ever written to it: it becomes readable when the front end has gone."""

    descriptor: int
    #: Ends the script's processes and waits for them, so that they leave no zombies.
    end_run: Callable[[], None]

    def hold(self, descriptor: int) -> None:
        self.descriptor, self.end_run = descriptor, lambda: None
        # The group is in the background, where touching the terminal would stop all of it.
        for number in (END, signal.SIGTTIN, signal.SIGTTOU):
            signal.signal(number, signal.SIG_IGN)

    def check(self) -> None:
        if select([self.descriptor], [], [], 0)[0]:
            end_session()


lifeline = Lifeline()


def end_session() -> NoReturn:
    """The front end has gone."""
    if os.getpid() == os.getpgrp():
        try:
            lifeline.end_run()
        finally:
            os.killpg(0, signal.SIGKILL)  # with whatever the script has started
    os._exit(0)


def end_forks() -> None:
    os.killpg(0, END)
    with suppress(ChildProcessError):
        while True:
            os.wait()


def in_throwaway_fork(function: Callable[[], T], meanwhile: Callable[[], object] = object) -> T:
    """What a function gives or raises, with none of its effects on this process.

    This process calls `meanwhile` before it waits.
    """
    reader, writer = os.pipe()
    if (pid := signals.call(False, os.fork)) == 0:
        signal.signal(END, signal.SIG_DFL)
        try:
            send(writer, outcome_of(function))
        finally:
            os._exit(0)
    os.close(writer)
    try:
        signals.call(False, meanwhile)
        return unwrap(receive(reader))
    except EOFError:
        raise DebuggerError("The look ahead ended without a result.") from None
    finally:
        os.close(reader)
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def outcome_of(function: Callable[[], object]) -> object:
    """The result, or what went wrong as an exception that can cross a pipe."""
    try:
        return function()
    except KeyboardInterrupt:
        return KeyboardInterrupt()
    except DebuggerError as error:
        return DebuggerError(error.message, error.note)
    except BaseException as fault:
        return DebuggerError(f"zdbg: {describe_fault(fault)}")


def unwrap(outcome: Any) -> Any:
    if isinstance(outcome, BaseException):
        signals.interrupted = False
        raise outcome
    return outcome
