"""Guided tours: a sample's command file, played a step at a time."""

from __future__ import annotations

import os

from zdbg.debugger.commands.registry import command
from zdbg.debugger.handoff import Order
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.debugger.tours import FOLDER, Sample, Tour, samples
from zdbg.errors import DebuggerError
from zdbg.system.command_line import CommandLine
from zdbg.targets.timeline import Moment


def _words(session: Session, argument: str) -> list[str]:
    return ["all"] if " " in argument else ["next", *(sample.name for sample in samples())]


@command("tour", usage="tour [NAME [all] | next]", complete=_words)
def tour_command(session: Session, argument: str) -> None:
    """List the guided tours, or play one a step at a time.

    A tour loads its own sample script, in place of yours and your breakpoints. Enter goes on to
    its next step; after a command of your own, `tour next` does. With `all`, and in batch mode,
    the steps follow each other without a pause.
    """
    name, _, rest = argument.partition(" ")
    if rest.strip() not in ("", "all"):
        raise DebuggerError('"all" or nothing expected after the name.')
    if not name:
        _list_tours(session)
    elif name == "next":
        _go_on(session)
    else:
        _begin(session, _sample_named(name), not (rest or session.options.batch))


def _list_tours(session: Session) -> None:
    width = max(len(sample.name) for sample in samples())
    for sample in samples():
        session.console.out(f"{sample.name:<{width}}  {sample.title}\n")
    session.console.out(f"\n`tour NAME` plays one. Start with `tour {samples()[0].name}`.\n")


def _sample_named(name: str) -> Sample:
    wanted = os.path.splitext(os.path.basename(name))[0]
    found = [sample for sample in samples() if wanted and sample.name.startswith(wanted)]
    if len(found) != 1:
        raise DebuggerError(f'No tour named "{printable_text(name)}".', "`tour` lists them")
    return found[0]


def _begin(session: Session, sample: Sample, pauses: bool) -> None:
    state = session.state
    has_breakpoints = any(state.breakpoints)
    is_users = state.tour is None or os.path.dirname(state.php.script or "") != FOLDER
    question = "The tour ends the current run and deletes all breakpoints.  Go on?"
    if is_users and (session.inferior or has_breakpoints) and not session.console.confirm(question):
        raise DebuggerError("Not confirmed.")
    state.tour = Tour(sample, pauses)
    state.php = CommandLine(sample.script).with_defaults(session.options.settings)
    state.loaded, state.redirections = None, {}
    state.level = "php"
    state.listed = None
    session.console.out(f"Tour {sample.name}: {sample.title}\n\n")
    session.queue(*["delete"] * has_breakpoints, "tour next")
    session.program.forget_main()
    session.order = Order("kill")


def _go_on(session: Session) -> None:
    """Plays up to the next command, and comes back when that has stopped."""
    tour = session.state.tour
    if tour is None or not tour.steps:
        raise DebuggerError("No tour is under way.", "`tour` lists them")
    if tour.left_at not in (None, _position(session)):
        session.console.note(
            f"the script has moved since the last step; `tour {tour.name}` starts again"
        )
    tour.left_at = None
    if not session.console.at_line_start:
        session.console.out("\n")
    while tour.lines and tour.lines[0].startswith("#"):
        session.console.out(f"{tour.lines.pop(0)}\n")
    if not tour.lines:
        _finish(session, tour)
    elif line := tour.lines.pop(0):
        session.console.out(f"(tour) {line}\n")
        session.queue(line, "tour next")
    else:
        _pause(session, tour)


def _position(session: Session) -> tuple[int, Moment | None]:
    return session.state.pid, session.inferior.moment if session.inferior else None


def _pause(session: Session, tour: Tour) -> None:
    if tour.pauses:
        session.console.out(
            f"[Step {tour.step} of {tour.steps}. Enter, or `tour next`, goes on.]\n"
        )
        session.state.repeat, tour.left_at = "tour next", _position(session)
    else:
        session.console.out("\n")
        session.queue("tour next")
    tour.step += 1


def _finish(session: Session, tour: Tour) -> None:
    names = [sample.name for sample in samples()]
    following = "".join(f" Next: `tour {it}`." for it in names[names.index(tour.name) + 1 :][:1])
    session.console.out(f"[End of the tour.{following}]\n")
    session.state.repeat, tour.steps = "", 0
