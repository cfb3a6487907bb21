"""The process: its environment and its id."""

from __future__ import annotations

import os
from functools import cache

from zdbg.vm.outside import outside
from zdbg.vm.stdlib.builtin import Refusal, builtin
from zdbg.vm.stdlib.strings.common import until_nul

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
