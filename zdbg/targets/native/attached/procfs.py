"""What /proc says of a process, and why zdbg may not trace it."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from zdbg.errors import DebuggerError

_YAMA = "/proc/sys/kernel/yama/ptrace_scope"
_YAMA_ALLOWS = {
    "1": "only root trace a process that it has not started",
    "2": "only root trace a process",
    "3": "nobody trace a process",
}
_START_TIME = 19  # among the fields of /proc/PID/stat that follow the name


def read(pid: int, name: str) -> bytes:
    with open(f"/proc/{pid}/{name}", "rb") as file:
        return file.read()


def status(pid: int) -> dict[str, str]:
    """Empty if there is no such process."""
    with suppress(OSError):
        pairs = (line.partition(":") for line in os.fsdecode(read(pid, "status")).split("\n"))
        return {name: value.strip() for name, _, value in pairs}
    return {}


def start_time(pid: int) -> float:
    ticks = int(read(pid, "stat").rpartition(b")")[2].split()[_START_TIME]) + 1
    age = time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")
    return time.time() - age


def check_traceable(pid: int) -> None:
    if reason := _obstacle(pid, status(pid)):
        raise _cannot_attach(pid, reason)


def refusal(pid: int) -> DebuggerError:
    """For when the kernel has said no."""
    found = status(pid)
    return _cannot_attach(pid, _obstacle(pid, found) or _lacking_leave(pid, found))


def _cannot_attach(pid: int, reason: str) -> DebuggerError:
    return DebuggerError(f"Cannot attach to process {pid}: {reason}.")


def _obstacle(pid: int, found: dict[str, str]) -> str | None:
    if not found:
        return "there is no such process"
    if found["State"].startswith(("Z", "X")):
        return "it has ended"
    if found["Tgid"] != str(pid):
        return f"it is a thread of process {found['Tgid']}"
    if (tracer := found["TracerPid"]) != "0":
        return f"process {status(int(tracer)).get('Tgid', tracer)} is tracing it already"
    return None


def _lacking_leave(pid: int, found: dict[str, str]) -> str:
    scope = "0"
    with suppress(OSError), open(_YAMA) as file:
        scope = file.read().strip()
    if os.geteuid() == 0 and scope != "3":
        return "the system forbids it; in a container, zdbg needs the SYS_PTRACE capability"
    if scope != "3" and set(found["Uid"].split()) != {str(os.geteuid())}:
        return f"it belongs to another user (uid {found['Uid'].split()[1]}); run zdbg as root"
    if scope in _YAMA_ALLOWS:
        return f"Yama's kernel.yama.ptrace_scope is {scope}, which lets {_YAMA_ALLOWS[scope]}"
    with suppress(OSError):
        if os.stat(f"/proc/{pid}/mem").st_uid != os.geteuid():
            return "it has changed its user; run zdbg as root, or set php-fpm's process.dumpable"
    return "the system forbids it; run zdbg as root"
