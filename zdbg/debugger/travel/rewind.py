"""Finds where a move backwards ends, and has a checkpoint go there."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from zdbg.debugger.control.motions import Cause
from zdbg.debugger.processes.forks import is_alive
from zdbg.debugger.processes.signals import signals
from zdbg.debugger.state import Order
from zdbg.debugger.timeline import AFTER, BEFORE, INSIDE, Checkpoint, Moment
from zdbg.debugger.travel.replays import (
    EngineLines,
    Finding,
    Glance,
    Goto,
    Hit,
    PhpLines,
    Replay,
    Scout,
)
from zdbg.errors import DebuggerError
from zdbg.vm.clock import clock
from zdbg.vm.structures.frame import ExecuteData

if TYPE_CHECKING:
    from zdbg.debugger.session import Session

T = TypeVar("T")

#: The past is searched in stretches, each so many times longer than the one after it.
_FIRST_STRETCH, _GROWTH = 64, 32
_NO_MORE_HISTORY = "\nNo more reverse-execution history.\n"


def present(session: Session) -> Moment:
    if session.inferior:
        return session.inferior.moment
    if not session.state.timeline.checkpoints:
        raise DebuggerError("The program is not being run.")
    return Moment(session.state.timeline.end, AFTER)


def _drop_lost(session: Session) -> None:
    """A replay can start earlier than a checkpoint that was killed, unless that held a change."""
    timeline, tick = session.state.timeline, present(session).tick
    start = timeline.start
    for lost in [found for found in timeline.checkpoints if not is_alive(found.pid)]:
        if lost.change is None:
            timeline.checkpoints.remove(lost)
        elif lost.now < tick:
            while timeline.checkpoints and timeline.checkpoints[0].now <= lost.now:
                session.forks.drop(timeline.checkpoints.pop(0).pid)
    if not timeline.checkpoints:
        if session.inferior:
            clock.at(0, session.inferior.recorder.checkpoint)
        raise DebuggerError("The execution history has been lost.")
    if timeline.start > start:
        session.note(f"a checkpoint was killed; the history before opline {timeline.start} is lost")


def go_to(session: Session, moment: Moment, cause: Cause) -> None:
    _drop_lost(session)
    inferior, timeline = session.inferior, session.state.timeline
    checkpoint = timeline.checkpoint_before(moment.tick)
    if checkpoint is None:
        raise DebuggerError("That part of the execution history has been forgotten.")
    if inferior and inferior.recorder.changed and moment.tick <= clock.now:
        inferior.recorder.abandon_change()
        cause.notes.append("the change that you made at the opline just left is undone")
    if inferior and checkpoint.now < clock.now < moment.tick:
        session.resume(Goto(moment, cause))
    else:
        session.give_order(Order("rewind", Goto(moment, cause), checkpoint))


def go_back(
    session: Session, wanted: PhpLines | EngineLines | None, cause: Cause, floor: int = 0
) -> None:
    """To the last wanted place, or to opline `floor`, unless a breakpoint comes first."""
    _drop_lost(session)
    until, timeline = present(session), session.state.timeline
    while True:
        hit, place = _search(session, until, wanted, floor)
        if hit is None or (place is not None and _is_later(place, hit.moment)):
            break
        met = (found for found in session.state.breakpoints if found.number in hit.numbers)
        if hits := [found for found in met if found.counts()]:
            go_to(session, hit.moment, Cause(hit.heading, hits))
            return
        until = hit.moment
    if place is not None:
        go_to(session, place, cause)
    elif floor >= timeline.start:
        go_to(session, Moment(floor), cause)
    elif timeline.start <= present(session).tick:
        go_to(session, Moment(timeline.start), Cause(_NO_MORE_HISTORY))
    else:
        raise DebuggerError(_NO_MORE_HISTORY.strip())


def _is_later(place: Moment, hit: Moment) -> bool:
    """Inside one opline, the last line that was found is no earlier than the last hit."""
    return place[:2] > hit[:2] or (place[:2] == hit[:2] == (hit.tick, INSIDE) and place != hit)


def _search(
    session: Session, until: Moment, wanted: PhpLines | EngineLines | None, floor: int
) -> tuple[Hit | None, Moment | None]:
    timeline = session.state.timeline
    if wanted is None and not session.state.breakpoints.enabled(
        "breakpoint", "watchpoint", "catchpoint"
    ):
        return None, None
    by_line = isinstance(wanted, EngineLines)
    stretch = 2 if by_line else _FIRST_STRETCH
    while True:
        last = until.tick - (until.phase <= BEFORE and not (by_line and until.mark))
        checkpoint = timeline.checkpoint_before(last)
        if checkpoint is None or last < floor:
            return None, None
        after = max(checkpoint.now, last - stretch, floor - 1)
        if after == -1 and last:
            after = 0  # PHP's start is a stretch of its own
        finding = _scout(session, checkpoint, Scout(after, until, wanted))
        if finding.hit or finding.place:
            return finding.hit, finding.place
        stretch = stretch * _GROWTH if finding.after == after else (finding.after - after) // 8 + 2
        until = Moment(finding.after, AFTER)


def _scout(session: Session, checkpoint: Checkpoint, scout: Scout) -> Finding:
    finding: Finding = _ask(session, checkpoint, scout, scout.until.tick)
    session.state.timeline.checkpoints = finding.checkpoints
    signals.interrupted |= finding.interrupted
    signals.check()
    return finding


def _ask(session: Session, checkpoint: Checkpoint, replay: Replay, until: int) -> Any:
    parcel = session.pack(session.state.timeline.as_seen_from(checkpoint, until))
    try:
        return session.forks.scout(checkpoint.pid, (parcel, replay))
    except ProcessLookupError:
        raise DebuggerError("That part of the execution history has been lost.") from None


def look_before(session: Session, function: Callable[[ExecuteData], T]) -> T:
    """What a module's function gives in a muted replay, just before the current opline runs."""
    _drop_lost(session)
    tick = present(session).tick
    checkpoint = session.state.timeline.checkpoint_before(tick)
    if checkpoint is None or not tick:
        raise DebuggerError("No opline has begun.")
    return _ask(session, checkpoint, Glance(tick, function), tick)
