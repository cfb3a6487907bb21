"""Finds where a move backwards ends, and has a checkpoint go there."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from zdbg.debugger.control.cause import Cause
from zdbg.debugger.handoff import Order, hand_off
from zdbg.debugger.history.replays import Goto, LookBefore, Replay
from zdbg.debugger.history.search import NEAR, EngineLines, Finding, Hit, PhpLines, Search
from zdbg.debugger.history.stretches import Stretches
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame
from zdbg.system.signals import signals
from zdbg.targets.timeline import AFTER, BEFORE, INSIDE, Checkpoint, Moment, Timeline

T = TypeVar("T")

_NO_MORE_HISTORY = "\nNo more reverse-execution history.\n"


def present(session: Session) -> Moment:
    if session.inferior:
        return session.inferior.moment
    timeline = session.target.runs.timeline
    if not timeline.checkpoints:
        why = timeline.reason and f"the run has left no history: {timeline.reason}"
        raise DebuggerError("The program is not being run.", why)
    return Moment(timeline.end, AFTER)


def go_to(session: Session, moment: Moment, cause: Cause) -> None:
    runs, process = session.target.runs, session.target.process
    runs.check_checkpoints(present(session).tick)
    checkpoint = runs.timeline.checkpoint_before(moment.tick)
    if checkpoint is None:
        raise DebuggerError("That part of the execution history has been forgotten.")
    if process and process.history.is_changed and moment.tick <= process.now:
        process.history.abandon_change()
        cause.notes.append("the change that you made at the opline just left is undone")
    if process and checkpoint.now < process.now < moment.tick:
        session.resume(Goto(moment, cause))
    else:
        session.order = Order("rewind", Goto(moment, cause), checkpoint)


def go_back(
    session: Session, wanted: PhpLines | EngineLines | None, cause: Cause, floor: int = 0
) -> None:
    """To the last wanted place, or to opline `floor`, unless a breakpoint comes first."""
    until, timeline = present(session), session.target.runs.timeline
    session.target.runs.check_checkpoints(until.tick)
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
        cause = Cause(_NO_MORE_HISTORY)
        cause.notes += filter(None, [why_no_earlier(timeline)])
        go_to(session, Moment(timeline.start), cause)
    else:
        raise DebuggerError(_NO_MORE_HISTORY.strip(), why_no_earlier(timeline))


def why_no_earlier(timeline: Timeline[Any]) -> str:
    return timeline.reason and f"the history starts at opline {timeline.start}: {timeline.reason}"


def _is_later(place: Moment, hit: Moment) -> bool:
    """Inside one opline, the last line that was found is no earlier than the last hit."""
    return place[:2] > hit[:2] or (place[:2] == hit[:2] == (hit.tick, INSIDE) and place != hit)


def _search(
    session: Session, until: Moment, wanted: PhpLines | EngineLines | None, floor: int
) -> tuple[Hit | None, Moment | None]:
    timeline = session.target.runs.timeline
    if wanted is None and not session.state.breakpoints.enabled(
        "breakpoint", "watchpoint", "catchpoint"
    ):
        return None, None
    by_line = isinstance(wanted, EngineLines)
    stretches = Stretches(2 if by_line else NEAR)
    while True:
        last = until.tick - (until.phase <= BEFORE and not (by_line and until.mark))
        checkpoint = timeline.checkpoint_before(last)
        if checkpoint is None or last < floor:
            return None, None
        after = max(checkpoint.now, last - stretches.length, floor - 1)
        if after == -1 and last:
            after = 0  # PHP's start is a stretch of its own
        search = Search(after, until, wanted, hurries=last - after > stretches.careful_length)
        finding: Finding = replay_aside(session, checkpoint, search, until.tick)
        signals.check()
        if finding.hit or finding.place:
            return finding.hit, finding.place
        stretches.go_on(after, last, finding)
        if not finding.busy_at:
            until = Moment(finding.after, AFTER)


def replay_aside(session: Session, checkpoint: Checkpoint, replay: Replay, until: int) -> Any:
    """A target may run the replay from this very process, with an inferior of its own."""
    before = session.inferior, session.stack, session.console.muted, session.console.at_line_start
    handoff = hand_off(session, Order("rewind", replay))
    try:
        return session.target.runs.search_from(checkpoint, handoff, until)
    finally:
        session.console.flush()
        session.inferior, session.stack, session.console.muted = before[:3]
        session.console.at_line_start = before[3]


def look_before(session: Session, function: Callable[[Frame], T]) -> T:
    """What a module's function gives in a muted replay, just before the current opline runs."""
    tick, runs = present(session).tick, session.target.runs
    runs.check_checkpoints(tick)
    checkpoint = runs.timeline.checkpoint_before(tick)
    if checkpoint is None or not tick:
        raise DebuggerError("No opline has begun.")
    return replay_aside(session, checkpoint, LookBefore(tick, function), tick)
