"""The mark of a helper that the specialiser inlines."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

T = TypeVar("T")

MACROS: set[Callable[..., Any]] = set()


def macro(function: F) -> F:
    """In a handler the helper takes its caller's line. Elsewhere it is a call that `bt` hides."""
    MACROS.add(function)
    return function


@macro
def USUALLY_SAME(value: T) -> T:
    """A hint to the fuser: if an opline has only ever seen one object here, build that in."""
    return value
