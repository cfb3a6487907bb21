"""Starting php under ptrace, and running it until its engine is ready."""

from __future__ import annotations

import fcntl
import os
import signal
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NoReturn

from zdbg.targets.native.process import children, ptrace
from zdbg.targets.native.process.breakpoints import Breakpoints
from zdbg.targets.native.process.errors import ProcessError, Unsupported
from zdbg.targets.native.process.symbols import Symbols
from zdbg.targets.native.process.tracee import Tracee

_ADDR_NO_RANDOMIZE, _QUERY = 0x40000, 0xFFFFFFFF
_AT_IGNORE, _AT_SYSINFO_EHDR = 1, 33
_IGNORED_BY_ZDBG = signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGHUP
_AUXILIARY = struct.Struct("<QQ")


@contextmanager
def started(
    argv: Sequence[str], environment: Mapping[str, str], cwd: str | None, streams: Sequence[int]
) -> Iterator[tuple[Tracee, children.Children, Symbols]]:
    """A php that has started its modules and compiled nothing. It is killed if the block fails."""
    tracee = _spawn(argv, environment, cwd, streams)
    breakpoints = Breakpoints(tracee.memory)
    family = children.Children(tracee, breakpoints)
    try:
        tracee.finish_exec()
        _hide_vdso(tracee)
        # The layout is settled, and the script's children should be randomised as ever.
        tracee.system_call("personality", ptrace.libc.personality(_QUERY))
        symbols = Symbols(os.readlink(f"/proc/{tracee.pid}/exe"), tracee.memory.mappings)

        # `php -S` starts no request until a client comes, and preloading starts one early.
        modules = symbols["php_module_startup"]
        breakpoints.add(modules)
        breakpoints.add(symbols["php_request_startup"])
        if _run_to_breakpoint(tracee, family) == modules:
            breakpoints.remove(modules)
            breakpoints.add(tracee.memory.word(tracee.registers.rsp))
            _run_to_breakpoint(tracee, family)
        for address in breakpoints:
            breakpoints.remove(address)
        yield tracee, family, symbols
    except BaseException:
        family.kill_all()
        raise


def _spawn(
    argv: Sequence[str], environment: Mapping[str, str], cwd: str | None, streams: Sequence[int]
) -> Tracee:
    """The child waits to be traced, and the kernel kills a tracee when zdbg ends in any way."""
    if cwd is not None and not os.path.isdir(cwd):
        raise ProcessError(f"{cwd}: No such directory.")
    wait_here, go_on = os.pipe()
    try:
        pid = os.fork()
        if pid == 0:
            os.close(go_on)
            _become(argv, environment, cwd, streams, wait_here)
        try:
            ptrace.request(ptrace.SEIZE, pid, 0, ptrace.OPTIONS)
        except OSError as error:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            raise Unsupported(
                f"This system does not let zdbg trace php (ptrace: {error.strerror}); "
                "in a container, allow SYS_PTRACE."
            ) from None
        os.write(go_on, b"!")
    finally:
        os.close(wait_here)
        os.close(go_on)
    while (status := ptrace.wait(pid)) >> 16 != ptrace.EVENT_EXEC:
        if ptrace.has_ended(status):
            reason = os.strerror(ptrace.ending(status)[0] or 0)
            raise ProcessError(f"Cannot run {argv[0]}: {reason}.")
        ptrace.request(ptrace.CONT, pid)
    return Tracee(pid)


def _become(
    argv: Sequence[str],
    environment: Mapping[str, str],
    cwd: str | None,
    streams: Sequence[int],
    wait_here: int,
) -> NoReturn:
    code = 22  # EINVAL
    try:
        if os.read(wait_here, 1):
            copies = [fcntl.fcntl(stream, fcntl.F_DUPFD, 3) for stream in streams]
            for number, copy in enumerate(copies):
                os.dup2(copy, number)
            os.closerange(3, os.sysconf("SC_OPEN_MAX"))
            if cwd is not None:
                os.chdir(cwd)
            for number in _IGNORED_BY_ZDBG:
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, ())
            ptrace.libc.personality(ptrace.libc.personality(_QUERY) | _ADDR_NO_RANDOMIZE)
            os.execve(argv[0], list(argv), environment)
    except OSError as error:
        code = error.errno or code
    finally:
        os._exit(code)


def _hide_vdso(tracee: Tracee) -> None:
    """Without it, libc reads the clocks with system calls, which can be recorded."""
    memory = tracee.memory
    at = tracee.registers.rsp + 8 * (memory.word(tracee.registers.rsp) + 2)
    while memory.word(at):  # the environment
        at += 8
    at += 8
    while kind := memory.word(at):
        if kind == _AT_SYSINFO_EHDR:
            memory.set_word(at, _AT_IGNORE)
        at += _AUXILIARY.size


def _run_to_breakpoint(tracee: Tracee, family: children.Children) -> int:
    number = 0
    while True:
        ptrace.request(ptrace.CONT, tracee.pid, 0, number)
        status = family.wait()
        if ptrace.has_ended(status):
            tracee.ended(status)
            code, killer = ptrace.ending(status)
            how = f"exited with code {code}" if killer is None else f"got signal {killer}"
            raise ProcessError(f"During startup program {how}.")
        event = status >> 16
        number = 0 if event else status >> 8 & 0xFF
        if event in children.EVENTS:
            family.on_event(tracee, event)
        elif status == ptrace.TRAPPED and tracee.fetch_registers().rip - 1 in family.breakpoints:
            tracee.registers.rip -= 1
            tracee.store_registers()
            return tracee.registers.rip
