"""The marks of what the specialiser inlines, and the switch that undoes its shortcuts."""

from __future__ import annotations

from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

T = TypeVar("T")

MACROS: set[Callable[..., Any]] = set()
#: Those of the macros that are functions in C.
INLINE: list[Callable[..., Any]] = []


class Build:
    """While a debugger looks inside the engine, it is exact: it makes the calls that C makes.

    Code under `if build.exact` is left out of fast code. It must end in the same state as the
    shortcut, addresses included, since a replay may take the other way.
    """

    __slots__ = ("exact",)
    exact: bool


build = Build()
build.exact = False


def macro(function: F) -> F:
    """In a handler the helper takes its caller's line. Elsewhere it is a call that `bt` hides."""
    MACROS.add(function)
    return function


def is_macro(frame: FrameType) -> bool:
    function = frame.f_globals.get(frame.f_code.co_name)
    return callable(function) and function in MACROS


def inline(function: F) -> F:
    """A function of Zend's that fast code inlines like a macro, and that exact code calls."""
    INLINE.append(function)
    return macro(function)


@macro
def USUALLY_SAME(value: T) -> T:
    """A hint to the fuser: if an opline has only ever seen one object here, build that in."""
    return value
