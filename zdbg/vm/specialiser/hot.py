"""Engine functions that run with their macros inlined, once a script has run long enough."""

from __future__ import annotations

from collections.abc import Callable
from types import CodeType
from typing import Any, TypeVar

from zdbg.vm.clock import clock
from zdbg.vm.macro import build
from zdbg.vm.specialiser.store import derived, link
from zdbg.vm.structures.frame import ExecuteData

F = TypeVar("F", bound=Callable[..., Any])

#: A short script would spend more on loading the inlined code than it could save.
_OPLINES_BEFORE_INLINING = 2000

_waiting: list[Callable[..., Any]] = []
#: The code of each function that has been heated or probed, as it is written.
source_code: dict[Callable[..., Any], CodeType] = {}
inlined_code: dict[Callable[..., Any], CodeType] = {}
#: The file and the name of each function that is marked.
hot_functions: set[tuple[str, str]] = set()


def hot(function: F) -> F:
    """Marks a function. It keeps its name, its lines and its frame."""
    if not _waiting:
        clock.at(clock.now + _OPLINES_BEFORE_INLINING, _inline_waiting)
    _waiting.append(function)
    hot_functions.add((function.__code__.co_filename, function.__name__))
    return function


def _inline_waiting(_: ExecuteData) -> None:
    while _waiting:
        function = _waiting.pop()
        name = f"{function.__module__}-{function.__qualname__}"
        source = function.__globals__["__file__"]
        code, imports = derived(name, "derive.inlined_code", function, source=source)
        link(imports, function.__globals__)
        inlined_code[function] = code
        is_probed = source_code.setdefault(function, function.__code__) is not function.__code__
        if not is_probed and not build.exact:
            function.__code__ = code
