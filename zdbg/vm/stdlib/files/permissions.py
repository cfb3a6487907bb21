"""The script's umask. It holds only while the script makes a file, and not for zdbg's own."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from zdbg.vm.outside import outside
from zdbg.vm.stdlib.builtin.declarations import builtin

_chosen: list[int] = []


@builtin(failure=False)
def zif_umask(mask: int | None = None) -> int:
    old = _chosen[0] if _chosen else outside.ask(_inherited_umask)
    if mask is not None:
        _chosen[:] = [mask & 0o777]
    return old


def _inherited_umask() -> int:
    os.umask(mask := os.umask(0o077))
    return mask


@contextmanager
def script_umask() -> Iterator[None]:
    inherited = os.umask(_chosen[0] if _chosen else _inherited_umask())
    try:
        yield
    finally:
        os.umask(inherited)
