"""Engine functions that run with their macros inlined, once a script has run long enough."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from zdbg.vm.clock import clock
from zdbg.vm.specialiser.store import derived, link
from zdbg.vm.structures.frame import ExecuteData

F = TypeVar("F", bound=Callable[..., Any])

#: A short script would spend more on loading the inlined code than it could save.
_OPLINES_BEFORE_INLINING = 2000

_waiting: list[Callable[..., Any]] = []


def hot(function: F) -> F:
    """Marks a function. It keeps its name, its lines and its frame."""
    if not _waiting:
        clock.at(clock.now + _OPLINES_BEFORE_INLINING, _inline_waiting)
    _waiting.append(function)
    return function


def _inline_waiting(_: ExecuteData) -> None:
    while _waiting:
        function = _waiting.pop()
        if "_probe" not in function.__code__.co_names:  # a breakpoint needs its own version
            name, source = (
                f"{function.__module__}-{function.__qualname__}",
                function.__globals__["__file__"],
            )
            code, imports = derived(name, "derive.inlined_code", function, source=source)
            link(imports, function.__globals__)
            function.__code__ = code
