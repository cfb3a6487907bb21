"""Switches the code of handlers and hot functions between the fast build and the exact one."""

from __future__ import annotations

from collections.abc import Callable
from types import CodeType
from typing import Any

from zdbg.vm.macro import build
from zdbg.vm.specialiser.hot import inlined_code, source_code
from zdbg.vm.specialiser.table import handler_code, specialisations

#: What makes the present build's code, for each function that has no source.
generated: dict[Callable[..., Any], Callable[[], CodeType]] = {}


def set_exact(exact: bool) -> None:
    """Calls that are under way go on as they began. What has a probe is exact already."""
    build.exact = exact
    for function in [*specialisations, *inlined_code]:
        if "_probe" not in function.__code__.co_names:
            function.__code__ = unprobed_code(function)
    for function, code in generated.items():
        function.__code__ = code()


def unprobed_code(function: Callable[..., Any]) -> CodeType:
    if spec := specialisations.get(function):
        return handler_code(spec, build.exact)
    return (not build.exact and inlined_code.get(function)) or source_code[function]
