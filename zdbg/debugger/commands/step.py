"""Stepping, at the engine level or the PHP level."""

from __future__ import annotations

from functools import partial

from zdbg.cview.stop import CFrame
from zdbg.debugger.arguments import count_argument, rest_of_count
from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.commands.registry import NOT_RUNNING, command
from zdbg.debugger.control.engine_steps import EngineFinish, EngineStep
from zdbg.debugger.control.php_steps import (
    OplineSteps,
    PhpFinish,
    PhpNextOpline,
    PhpStep,
    PhpStepInto,
    PhpUntil,
)
from zdbg.debugger.locations import Locator
from zdbg.debugger.session import Session
from zdbg.debugger.stack import Stack
from zdbg.debugger.stops import show_line
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame
from zdbg.php.engine import innermost_php_frame
from zdbg.targets.process import LineStep
from zdbg.targets.timeline import DISPATCH

_stepping = partial(command, needs=NOT_RUNNING, repeats=True)


def _stack(session: Session) -> Stack:
    assert session.stack is not None
    return session.stack


def _php_frame(session: Session) -> Frame | None:
    """The selected frame, if the step is one through PHP."""
    stack = _stack(session)
    return stack.php_frame if stack.current.level == "php" else None


@_stepping("next", "n", usage="next [N]")
def next_command(session: Session, argument: str) -> None:
    """Run to the next line of this frame, passing over calls.

    At the engine level that is a line of the engine's source, and at the PHP level a line of the
    script. In a generator it waits until the generator is resumed.
    """
    if (again := rest_of_count(session, "next", argument)) is not None:
        if frame := _php_frame(session):
            session.resume(PhpStep(session.target.engine, frame, again))
        else:
            _step_engine(session, _stack(session).engine_frame, "next", again)


def _step_engine(session: Session, frame: CFrame, step: LineStep, again: str = "") -> None:
    if session.target.source.has_lines:
        session.resume(EngineStep(frame, step, again))
    elif _is_handler(frame):
        show_line(session, _stack(session).engine)
        session.console.note(
            "this handler has no source lines, and its operands are there already; "
            "`ni` runs the opline, and `level php` steps through the script"
        )
    else:
        session.console.out(
            f"Single stepping until exit from function {frame.name},\n"
            "which has no line number information.\n"
        )
        session.resume(EngineFinish(frame, None, True))


def _is_handler(frame: CFrame) -> bool:
    return frame.symbol is not None and frame.symbol.kind == "handler"


@_stepping("step", "s", usage="step [N]")
def step_command(session: Session, argument: str) -> None:
    """Run to the next line, going into calls, but for autoloaders and what `skip` names."""
    if (again := rest_of_count(session, "step", argument)) is not None:
        engine = session.target.engine
        if frame := _php_frame(session) and innermost_php_frame(engine):
            session.resume(PhpStepInto(engine, frame, again, session.skipping))
        else:
            _step_engine(session, _stack(session).engine.frame(0), "step", again)


@_stepping("stepi", "si", usage="stepi [N]")
def stepi_command(session: Session, argument: str) -> None:
    """Run to the next opline, in whichever frame it is."""
    assert session.inferior
    if (count := count_argument(session, argument)) > 0:
        undispatched = session.inferior.moment.phase == DISPATCH
        session.resume(OplineSteps(session.inferior.process.now + count - undispatched))


@_stepping("nexti", "ni", usage="nexti [N]")
def nexti_command(session: Session, argument: str) -> None:
    """Run to the next opline of this frame, passing over calls."""
    if (again := rest_of_count(session, "nexti", argument)) is not None:
        frame = _stack(session).php_frame
        assert session.inferior
        if frame:
            session.resume(PhpNextOpline(session.target.engine, frame, again))
        else:
            session.resume(OplineSteps(session.inferior.process.now + 1))


@_stepping("finish", "fin")
def finish_command(session: Session, argument: str) -> None:
    """Run until the selected frame returns, and print what it returns.

    A generator's frame returns when it yields.
    """
    if argument:
        raise DebuggerError('The "finish" command does not take any arguments.')
    frames = _stack(session).current
    if frames.selected == len(frames.frames) - 1:
        raise DebuggerError('"finish" not meaningful in the outermost frame.')
    if session.console.from_tty:
        session.console.out(f"Run till exit from {frames.numbered(frames.selected)}\n")
    if frames.level == "php" and not frames.frames[frames.selected].runs_php:
        session.resume(
            PhpNextOpline(session.target.engine, _stack(session).php_frame or frames.frames[0])
        )
    else:
        _finish(session, None, True)


def _finish(session: Session, location: str | None, anywhere: bool) -> None:
    goal = (
        None if location is None else Breakpoint("breakpoint", "", Locator(session).find(location))
    )
    frame = _php_frame(session)
    engine = _stack(session).engine_frame
    if not (frame or session.target.source.has_lines) and _is_handler(engine):
        nexti_command(session, "")  # it is no function, and so never returns
        return
    session.resume(
        PhpFinish(session.target.engine, frame, goal, anywhere)
        if frame
        else EngineFinish(engine, goal, anywhere)
    )


@_stepping("until", "u", usage="until [LOCATION]", complete="location")
def until_command(session: Session, argument: str) -> None:
    """Run to a later line, so leaving a loop, or to a location in this frame.

    It also stops when the frame returns.
    """
    if argument:
        _finish(session, argument, anywhere=False)
    elif frame := _php_frame(session):
        session.resume(PhpUntil(session.target.engine, frame))
    else:
        _step_engine(session, _stack(session).engine_frame, "until")


@_stepping("advance", usage="advance LOCATION", complete="location")
def advance_command(session: Session, argument: str) -> None:
    """Run to a location, or until the selected frame returns."""
    if not argument:
        raise DebuggerError("Argument required (a location).")
    _finish(session, argument, anywhere=True)
