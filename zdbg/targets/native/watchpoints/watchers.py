"""Watchpoints in a real PHP."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from zdbg.errors import DebuggerError
from zdbg.targets.native.focus import Focus


class NativeWatchers:
    def __init__(self, focus: Focus) -> None:
        self._focus = focus

    def variable(self, *_: Any) -> NoReturn:
        raise DebuggerError("Target does not support this type of hardware watchpoint.")

    expression = path = variable

    def follow(self, watchers: Sequence[Any], written: Callable[[], None]) -> None:
        pass

    def guard(self) -> bool:
        return True

    def restart(self) -> None:
        pass

    def written(self, addresses: tuple[int, ...]) -> None:
        pass

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        yield
