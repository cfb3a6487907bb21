"""Guided tours: a lesson's file, played a step at a time."""

from __future__ import annotations

import os
import re
from glob import escape, glob

from zdbg.debugger.arguments import file_argument, read_commands
from zdbg.debugger.commands.registry import command
from zdbg.debugger.engines import suit_engine_to_script, switch_target, try_engine
from zdbg.debugger.handoff import Order
from zdbg.debugger.lessons import Lesson, Remark, parse_lesson
from zdbg.debugger.program import check_script
from zdbg.debugger.scripts import Block, Statement, script_text
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.debugger.tours import FOLDER, Tour, samples
from zdbg.errors import DebuggerError
from zdbg.system.command_line import CommandLine
from zdbg.targets.timeline import Moment

_NEXT = "tour next"


def _words(session: Session, argument: str) -> list[str]:
    if " " in argument:
        return ["all"]
    files = glob(f"{escape(argument)}*.gdb")
    return ["next", "stop", *(sample.name for sample in samples()), *files]


@command("tour", usage="tour [NAME [all] | FILE.gdb [all] | next | stop]", complete=_words)
def tour_command(session: Session, argument: str) -> None:
    """List the guided tours, or play one of them or a lesson of your own, a step at a time.

    A tour loads its own script and chooses its engine, in place of yours and your breakpoints.
    Enter goes on to its next step; after a command of your own, `tour next` does. With `all`, and
    in batch mode, the steps follow each other without a pause. `save tour` writes a lesson.
    """
    name = re.sub(r"\s+all$", "", argument)
    if not name:
        _list_tours(session)
    elif name == "next":
        _go_on(session)
    elif name == "stop":
        session.state.tour = None
    else:
        _begin(session, _open_tour(name, pauses=name == argument and not session.options.batch))


def _list_tours(session: Session) -> None:
    width = max(len(sample.name) for sample in samples())
    for sample in samples():
        session.console.out(f"{sample.name:<{width}}  {sample.title}\n")
    session.console.out(f"\n`tour NAME` plays one. Start with `tour {samples()[0].name}`.\n")


def _open_tour(name: str, pauses: bool) -> Tour:
    path = file_argument(name)
    stem, extension = os.path.splitext(os.path.basename(path))
    found = [sample for sample in samples() if stem and sample.name.startswith(stem)]
    is_name = extension == ".php" or (found and path == stem)
    if extension != ".gdb" and (is_name or not os.path.isfile(path)):
        if " " in name:
            raise DebuggerError('"all" or nothing expected after the name.')
        if len(found) != 1:
            raise DebuggerError(f'No tour named "{printable_text(name)}".', "`tour` lists them")
        name, path = found[0].name, found[0].tour
    lesson = parse_lesson(path, read_commands(path))
    try:
        check_script(lesson.script)
    except DebuggerError as error:
        hint = "a tour's script lies beside it, unless a `# script: FILE` line names another"
        raise DebuggerError(error.message, hint) from None
    return Tour(printable_text(name), lesson, pauses)


def _php_for(session: Session, lesson: Lesson) -> str | None:
    """The user's own if it will do. None is the built-in engine."""
    state = session.state
    kind, _, oldest = lesson.engine.partition(" ")
    if kind != "php":
        return state.real_php if kind == "any" and state.is_real else None
    problems = []
    for php in dict.fromkeys((state.real_php, "php")):
        try:
            name = try_engine(session, php)
        except DebuggerError as error:
            problems.append(error.message)
            continue
        if _version(name) >= _version(oldest):
            return php
        problems.append(f"{printable_text(php)} is {name}.")
    wanted = f"PHP {oldest} or later" if oldest else "a real PHP"
    raise DebuggerError(
        f"This tour needs {wanted}: {problems[0]}", "`target php PATH` names one for it"
    )


def _version(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)[:2]]


def _begin(session: Session, tour: Tour) -> None:
    state, lesson = session.state, tour.lesson
    tour.php = _php_for(session, lesson)
    has_breakpoints = any(state.breakpoints)
    is_users = state.tour is None or state.php.script != state.tour.lesson.script
    question = "The tour ends the current run and deletes all breakpoints.  Go on?"
    if is_users and (session.inferior or has_breakpoints) and not session.console.confirm(question):
        raise DebuggerError("Not confirmed.")
    state.tour = tour
    state.php = CommandLine(lesson.script).with_defaults(session.options.settings)
    # After a sample, `run FILE` goes on to the user's own script.
    state.loaded = None if os.path.dirname(lesson.script) == FOLDER else lesson.script
    state.redirections, state.level, state.listed = {}, "php", None
    session.console.out(f"Tour {tour.name}{': ' * bool(lesson.title)}{lesson.title}\n\n")
    session.queue(*["delete"] * has_breakpoints, _NEXT)
    session.program.forget_main()
    session.order = Order("kill")


def _choose_engine(session: Session, tour: Tour) -> None:
    state = session.state
    was = state.real_php if state.is_real else None
    if tour.php != was:
        switch_target(session, tour.php)
        back = f"target php {printable_text(was)}" if was else "target builtin"
        session.console.note(f"this tour runs on {session.target.name}; `{back}` goes back")
    if not tour.lesson.engine:
        state.is_engine_chosen = False
        suit_engine_to_script(session)


def _go_on(session: Session) -> None:
    """Plays up to the next command, and comes back when that has stopped."""
    tour = session.state.tour
    if tour is None or tour.is_over:
        raise DebuggerError("No tour is under way.", "`tour` lists them")
    if tour.left_at not in (None, _position(session)):
        session.console.note(
            f"the script has moved since the last step; `tour {tour.name}` starts again"
        )
    if not tour.step:
        _choose_engine(session, tour)
    if tour.left_at or not tour.step:
        tour.step, tour.played, tour.said, tour.left_at = tour.step + 1, 0, [], None
    session.console.end_line()
    session.state.repeat = _NEXT  # also after an error or Ctrl+C
    step = tour.lesson.steps[tour.step - 1]
    for index in range(tour.played, len(step)):
        if isinstance(item := step[index], Statement):
            tour.played += 1
            _play(session, item)
            return
        is_first = not index or isinstance(step[index - 1], Statement)
        if item.is_question:
            _ask(session, tour, item)
        else:
            _say(session, tour, item, is_first)
        tour.played += 1
    if tour.step < len(tour.lesson.steps):
        _pause(session, tour)
    else:
        _finish(session, tour)


def _play(session: Session, statement: Statement) -> None:
    for line in script_text([statement], "").split("\n")[:-1]:
        session.console.out(f"(tour) {printable_text(line)}\n")
    session.state.remember(statement, is_typed=False)
    session.interpreter.push(Block("queued", [statement, Statement(_NEXT)]))


def _print(session: Session, tour: Tour, line: str) -> None:
    """The workbench has a pane for it."""
    session.state.remember(Statement(line), is_typed=False)
    if not (tour.pauses and session.options.has_workbench):
        session.console.out(f"{line.rstrip()}\n")


def _say(session: Session, tour: Tour, remark: Remark, is_first: bool) -> None:
    """Comments that follow each other are one paragraph, and an empty one ends it."""
    _print(session, tour, f"# {remark.text}")
    if is_first or not remark.text or tour.said[-1][1]:
        tour.said.append((remark.text, ""))
    else:
        tour.said[-1] = f"{tour.said[-1][0]} {remark.text}".lstrip(), ""


def _ask(session: Session, tour: Tour, question: Remark) -> None:
    text = f"Predict: {question.text}"
    if not tour.is_asking:
        _print(session, tour, f"# predict: {question.text}")
        tour.said.append((text, "marker"))
    if tour.pauses:
        tour.is_asking = True
        guess = session.console.read_line("Your prediction, or just Enter: ", "prediction")
        tour.is_asking = False
        if guess and guess.strip():
            tour.said[-1] = f"{text}  You said: {printable_text(guess.strip())}", "marker"


def _position(session: Session) -> tuple[int, Moment | None]:
    return session.state.pid, session.inferior.moment if session.inferior else None


def _pause(session: Session, tour: Tour) -> None:
    tour.left_at = _position(session)
    if tour.pauses:
        session.console.out(f"[{tour.progress}. Enter, or `tour next`, goes on.]\n")
    else:
        session.console.out("\n")
        session.queue(_NEXT)


def _finish(session: Session, tour: Tour) -> None:
    names = [sample.name for sample in samples()]
    later = names[names.index(tour.name) + 1 :] if tour.name in names else []
    following = f" Next: `tour {later[0]}`." if later else ""
    session.console.out(f"[End of the tour.{following}]\n")
    session.state.repeat, tour.is_over = "tour stop", True
