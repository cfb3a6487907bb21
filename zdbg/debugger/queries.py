"""Answers what a front end wants to know, while the session waits for a line."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from zdbg.debugger.events import Query, Reply
from zdbg.debugger.session import Session
from zdbg.system.forks import outcome_of
from zdbg.system.signals import signals


def answer(session: Session, query: Query, arguments: tuple[Any, ...]) -> Reply:
    signals.interrupted = False
    value = outcome_of(lambda: signals.call(True, _function(query), session, *arguments))
    if isinstance(value, BaseException):
        return Reply(query, None, getattr(value, "message", "Quit"))
    return Reply(query, value)


def _function(query: Query) -> Callable[..., object]:
    """The views load on first use, since only the workbench needs them."""
    if query is Query.COMPLETIONS:
        from zdbg.debugger.commands.completion import complete

        return complete
    from zdbg.debugger.views.code import listing
    from zdbg.debugger.views.snapshot import take

    return take if query is Query.SNAPSHOT else listing
