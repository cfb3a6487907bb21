"""ptrace(2) and waiting. The kernel takes requests only from the thread that began to trace."""

from __future__ import annotations

import ctypes
import errno
import os
from ctypes import addressof, c_long, c_uint64, c_void_p

from zdbg.targets.native.process.errors import Killed

PEEKUSER, POKEUSER, CONT, SINGLESTEP = 3, 6, 7, 9
GETREGS, SETREGS, DETACH, SYSCALL, SYSEMU = 12, 13, 17, 24, 31
SETOPTIONS, GETEVENTMSG, GETSIGINFO, SETSIGINFO, GETREGSET, SETREGSET = range(0x4200, 0x4206)
SEIZE, INTERRUPT, LISTEN = range(0x4206, 0x4209)
GETSIGMASK, SETSIGMASK, GET_RSEQ_CONFIGURATION = 0x420A, 0x420B, 0x420F

EVENT_FORK, EVENT_VFORK, EVENT_CLONE, EVENT_EXEC, EVENT_VFORK_DONE, EVENT_EXIT = range(1, 7)
EVENT_STOP = 128

MARK_SYSTEM_CALLS = 1
EXITKILL = 1 << 20
OPTIONS = MARK_SYSTEM_CALLS | EXITKILL | sum(1 << event for event in range(1, 7))

# Whole wait statuses.
TRAPPED = 0x057F
AT_SYSTEM_CALL = 0x857F

# waitpid's __WCLONE: every tracee, and none of zdbg's ordinary children.
_TRACEES = -(1 << 31)

libc = ctypes.CDLL(None, use_errno=True)
_ptrace = libc.ptrace
_ptrace.argtypes = c_long, c_long, c_void_p, c_void_p
_ptrace.restype = c_long

# What waiting for one process's threads has learnt of other processes.
_unclaimed: dict[int, int] = {}


def request(kind: int, pid: int, address: int = 0, data: int = 0) -> None:
    if _ptrace(kind, pid, address, data) < 0:
        number = ctypes.get_errno()
        raise Killed if number == errno.ESRCH else OSError(number, os.strerror(number))


def word(kind: int, pid: int, address: int = 0) -> int:
    """The answer to a request that stores one word."""
    answer = c_uint64()
    request(kind, pid, address, addressof(answer))
    return answer.value


def peek_user(pid: int, offset: int) -> int:
    """A signed word of the kernel's `struct user`."""
    return _ptrace(PEEKUSER, pid, offset, 0)


def block_signals(pid: int, mask: int) -> None:
    signals = c_uint64(mask)
    request(SETSIGMASK, pid, 8, addressof(signals))


def blocked_signals(pid: int) -> int:
    return word(GETSIGMASK, pid, 8)


def interrupt(pid: int) -> None:
    """Asks for a stop. It never fails: a process that is gone reports that instead."""
    _ptrace(INTERRUPT, pid, 0, 0)


def wait(pid: int, flags: int = 0) -> int:
    """The next status of one tracee, or -1 if WNOHANG finds none."""
    if _unclaimed and pid in _unclaimed:
        return _unclaimed.pop(pid)
    found, status = os.waitpid(pid, flags)
    return status if found else -1


def wait_any(pids: set[int], flags: int = 0) -> tuple[int, int]:
    """The next status of any of several tracees, and whose it is."""
    while not (ready := pids & _unclaimed.keys()):
        found, status = os.waitpid(-1, _TRACEES | flags)
        if not found:
            return 0, -1
        _unclaimed[found] = status
    pid = ready.pop()
    return pid, _unclaimed.pop(pid)


def claim_ending(pid: int) -> int | None:
    """The status of a tracee that `wait_any` has reaped on the way. Its number is free again."""
    status = _unclaimed.pop(pid, None)
    return status if status is not None and has_ended(status) else None


def has_ended(status: int) -> bool:
    return not os.WIFSTOPPED(status)


def ending(status: int) -> tuple[int | None, int | None]:
    """The exit code, or the signal that killed."""
    code = os.waitstatus_to_exitcode(status)
    return (code, None) if code >= 0 else (None, -code)
