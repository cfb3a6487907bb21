"""`info copies`: where arrays have been separated."""

from __future__ import annotations

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.commands.registry import command
from zdbg.debugger.control.catchpoints import breakpoint_at_copy
from zdbg.debugger.history.copies import Copies, CountCopies, Line, LookAtCopy
from zdbg.debugger.history.rewind import present, replay_aside, why_no_earlier
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.php.copies import Sharing
from zdbg.php.tables import table
from zdbg.system.signals import signals
from zdbg.targets.timeline import AFTER

_MOST_LINES = 10


@command("info copies")
def info_copies(session: Session, argument: str) -> None:
    """List the lines that have copied an array in order to write to it, by elements copied.

    An array is copied, or separated, when it is written to while something else holds it. For each
    line's largest copy, the array and its other holders are named. This replays the run so far, so
    it costs nothing until it is asked, and works after the script has ended too.
    """
    if argument:
        raise DebuggerError("Junk at end of arguments.")
    now, runs = present(session), session.target.runs
    runs.check_checkpoints(now.tick)
    at_copy = breakpoint_at_copy(session.target.source, "breakpoint")
    lines = _count(session, at_copy, now.tick - (now.phase != AFTER))
    total = Copies()
    for copies in lines.values():
        total.add(copies)
    ranked = sorted(lines.items(), key=lambda it: (-it[1].elements, it[0]))
    rows = [_row(session, at_copy, *entry) for entry in ranked[:_MOST_LINES]]
    header = "Line", ">Times", ">Elements", ">Largest", "Array", "Also held by"
    span = f"since opline {runs.timeline.start}" if runs.timeline.start > 1 else "so far"
    heading = f"Copies {span}: {total.times:,}, of {total.elements:,} elements."
    text = [heading, *table(header, rows, len(lines))] if rows else [f"No copies {span}."]
    session.console.out("".join(f"{line}\n" for line in text))
    if reason := why_no_earlier(runs.timeline):
        session.console.note(reason)


def _count(session: Session, at_copy: Breakpoint, last: int) -> dict[Line, Copies]:
    """From each checkpoint to the next, since a replay cannot pass a change of the user's."""
    lines: dict[Line, Copies] = {}
    while last > 0 and (checkpoint := session.target.runs.timeline.checkpoint_before(last)):
        replay = CountCopies(at_copy, checkpoint.now, last)
        for line, copies in replay_aside(session, checkpoint, replay, last).items():
            lines.setdefault(line, Copies()).add(copies)
        signals.check()
        last = checkpoint.now
    return lines


def _row(session: Session, at_copy: Breakpoint, line: Line, copies: Copies) -> tuple[str, ...]:
    count, tick = copies.largest
    checkpoint = session.target.runs.timeline.checkpoint_before(tick)
    assert checkpoint is not None
    sharing: Sharing = replay_aside(session, checkpoint, LookAtCopy(at_copy, count, tick), tick)
    place = f"{printable_text(session.program.shown(line[0]))}:{line[1]}"
    return place, f"{copies.times:,}", f"{copies.elements:,}", f"{count:,}", *sharing
