"""Runs the user's code first in a fork that is thrown away, to see whether it changes anything.

If it does not, or if it is cut short, the fork's answer is all there is, and the history stays.
"""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from zdbg.cview.stop import READ_ONLY
from zdbg.errors import DebuggerError
from zdbg.system.forks import lifeline
from zdbg.targets.builtin.evaluation.calls import Aborted, Calls
from zdbg.targets.builtin.evaluation.journal import Journal
from zdbg.targets.builtin.evaluation.module_state import ModuleState
from zdbg.targets.evaluation import NOTHING_REMAINS, PATIENCE_SECONDS
from zdbg.vm.hooks import hooks
from zdbg.vm.outside import outside
from zdbg.vm.runtime.request.output import OG
from zdbg.vm.values.heap import heap
from zdbg.vm.values.roots import GC_G


class Verdict(NamedTuple):
    changes: bool
    #: What the code gave, or the DebuggerError that ended it.
    result: Any
    printed: bytes
    #: How many bytes of that the user has seen already.
    shown: int


class _ReachesOutside(BaseException):
    pass


class Rehearsal:
    """Made in the fork."""

    def __init__(self, calls: Calls, arguments: tuple[Any, ...] = ()) -> None:
        self._calls = calls
        self.printed = bytearray()
        self._shown = 0
        if calls.recorder:
            calls.unwatch()  # its barrier would hide writes from the journal
            vars(outside).update(change=_only_wait)
        hooks.write = lambda _, data: self.printed.extend(data)
        if OG.active:
            vars(OG.active).update(write=self.printed.extend)
        self.journal = Journal()
        self._state = ModuleState(self.journal.adopt, arguments)

    def run(self, function: Callable[[], object]) -> Verdict:
        signal.signal(signal.SIGALRM, self._show)
        signal.setitimer(signal.ITIMER_REAL, PATIENCE_SECONDS, PATIENCE_SECONDS)
        result, changes = None, True
        try:
            try:
                result = self._calls.call(function)
            except Aborted as error:
                result = DebuggerError(error.message)
            changes = self.journal.has_changes() or self._state.has_changes()
        except _ReachesOutside:
            pass
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        return Verdict(changes, result, bytes(self.printed), self._shown)

    def _show(self, *_: object) -> None:
        user = self._calls.user
        lifeline.check()
        fresh, self._shown = bytes(self.printed[self._shown :]), len(self.printed)
        user.flush()
        user.muted = False
        user.out(os.fsdecode(fresh))
        user.flush()
        user.muted = True


def _only_wait(_: object, action: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    """Of all that acts on the outside, only a sleep leaves no trace."""
    if action is not time.sleep:
        raise _ReachesOutside
    return action(*arguments, **named)


def rehearse(calls: Calls, rehearsal: Callable[[], Verdict]) -> Verdict:
    """Shows what the code printed and raises what ended it, unless it is to run for real."""
    calls.user.flush()
    verdict = calls.look_ahead(rehearsal)
    if verdict.shown:
        calls.user.at_line_start = verdict.printed[verdict.shown - 1] == ord("\n")
    failed = isinstance(verdict.result, DebuggerError)
    if failed or not verdict.changes:
        calls.user.out(os.fsdecode(verdict.printed[verdict.shown :]))
    if failed:
        calls.user.end_line()
        note = NOTHING_REMAINS if verdict.changes else None
        raise DebuggerError(verdict.result.message, note if calls.recorder else None)
    return verdict


def perform(calls: Calls, verdict: Verdict, function: Callable[[], Any]) -> Any:
    """Changes the run. Output that a slow rehearsal has shown is not shown again."""
    calls.before_write()
    write, seen = hooks.write, bytearray(verdict.printed[: verdict.shown])

    def write_unseen(descriptor: int, data: bytes) -> None:
        repeated = len(data) if seen.startswith(data) else 0
        del seen[: repeated or None]
        write(descriptor, data[repeated:])

    if seen:
        hooks.write = write_unseen
    try:
        return calls.call(function)
    finally:
        hooks.write = write


def call_for_user(calls: Calls, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Calls a function of the engine. That is a change to the run only if it changes something."""
    if function.__name__ in READ_ONLY:
        return calls.call(function, *arguments)
    call = partial(function, *arguments)
    verdict = rehearse(calls, lambda: _rehearse_call(calls, call))
    if verdict.changes:
        return perform(calls, verdict, call)
    # A pointer cannot leave the fork. Finding it again is known to leave no trace.
    return calls.call(call) if verdict.result is Ellipsis else verdict.result


def _rehearse_call(calls: Calls, call: partial[Any]) -> Verdict:
    """In C, counts matter too. So does any field, to a call that has nothing else to show."""
    rehearsal = Rehearsal(calls, call.args)
    top, floor, roots = heap.top, heap.floor, len(GC_G.roots)
    verdict = rehearsal.run(call)
    is_plain = isinstance(verdict.result, int | float | bytes | str | DebuggerError | None)
    if is_plain and (verdict.printed or verdict.result is not None):
        changes = rehearsal.journal.has_changed(["refcount"])
    else:
        allocates = (top, floor, roots) != (heap.top, heap.floor, len(GC_G.roots))
        changes = allocates or bool(verdict.printed) or rehearsal.journal.has_changed()
    result = verdict.result if is_plain else Ellipsis
    return verdict._replace(changes=verdict.changes or changes, result=result)
