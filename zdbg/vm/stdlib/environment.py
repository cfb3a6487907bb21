"""The process: its environment, its id and its use of resources."""

from __future__ import annotations

import os
import resource
from functools import cache

from zdbg.vm.outside import outside
from zdbg.vm.stdlib.builtin import Refusal, builtin
from zdbg.vm.stdlib.builtin.declarations import alias
from zdbg.vm.stdlib.strings.common import until_nul
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import new_map
from zdbg.vm.values.zval import Zval

_COUNTERS = (
    "oublock inblock msgsnd msgrcv maxrss ixrss idrss minflt majflt nsignals nvcsw nivcsw nswap"
)
#: What the script has set, or with None unset. It is the engine's state, so a replay sets it too.
_changes: dict[bytes, bytes | None] = {}


@builtin(failure=False)
def zif_getenv(varname: bytes, local_only: bool = False) -> bytes | bool:
    name = until_nul(varname)
    value = _changes[name] if name in _changes else outside.ask(os.environb.get, name)
    return False if value is None else value


@builtin
def zif_putenv(setting: bytes) -> bool:
    if setting[:1] in (b"", b"="):
        raise Refusal("Invalid parameter syntax")
    name, equals, value = until_nul(setting).partition(b"=")
    _changes[name] = value if equals else None
    return True


@builtin
def zif_getmypid() -> int:
    return _first_pid()


@cache
def _first_pid() -> int:
    """Going back wakes another process, but the script's id must not change."""
    return outside.ask(os.getpid)


@builtin
def zif_getrusage(who: int = 0) -> ZendArray:
    """With 1, it tells of child processes."""
    return new_map(outside.ask(_usage, who == 1))


def _usage(of_children: bool) -> dict[bytes, int]:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN if of_children else resource.RUSAGE_SELF)
    fields = {f"ru_{name}": getattr(usage, f"ru_{name}") for name in _COUNTERS.split()}
    for name in "ru_utime", "ru_stime":
        seconds, micro = divmod(round(getattr(usage, name) * 1e6), 1_000_000)
        fields |= {f"{name}.tv_usec": micro, f"{name}.tv_sec": seconds}
    return {name.encode(): value for name, value in fields.items()}


@builtin
def zif_get_magic_quotes_gpc(*_: Zval) -> bool:
    """Libraries that also ran on PHP 5.3 still ask."""
    return False


zif_get_magic_quotes_runtime = alias(zif_get_magic_quotes_gpc)
