"""Examining the stack."""

from __future__ import annotations

from typing import get_args

from zdbg.debugger.arguments import count_argument, pattern_argument
from zdbg.debugger.commands.registry import NO_FRAME, NO_STACK, command
from zdbg.debugger.session import Session
from zdbg.debugger.stack import Frames
from zdbg.debugger.stops import show_line
from zdbg.errors import DebuggerError
from zdbg.targets.source import Level


def _frames(session: Session) -> Frames:
    assert session.stack is not None
    return session.stack.current


@command(
    "backtrace",
    "bt",
    "where",
    "info stack",
    "info s",
    usage="backtrace [full] [N | -N]",
    complete="full",
    needs=NO_STACK,
    repeats=True,
)
def backtrace_command(session: Session, argument: str) -> None:
    """List the frames of this level: all, the N innermost or the N outermost.

    `full` adds each frame's local variables.
    """
    frames, words = _frames(session), argument.split()
    rest = [word for word in words if word not in ("full", "-full")]
    count = count_argument(session, " ".join(rest)) if rest else len(frames.frames)
    for index in _some(frames, count):
        session.console.out(f"{frames.numbered(index)}\n")
        if rest != words:
            _show_variables(session, frames.locals(index), "No locals.", " " * 8)
    if 0 <= count < len(frames.frames):
        session.console.chat("(More stack frames follow...)\n")


def _show_variables(
    session: Session, variables: list[tuple[str, str]], none: str, margin: str = ""
) -> None:
    lines = [
        f"{margin}{name or f'#{number}'} = {text}" for number, (name, text) in enumerate(variables)
    ]
    session.console.out("\n".join(lines or [none]) + "\n")


def _show_frame(session: Session) -> None:
    frames = _frames(session)
    session.console.out(f"{frames.numbered(frames.selected)}\n")
    show_line(session, frames)


@command("frame", "f", usage="frame [N | function NAME]", needs=NO_STACK, complete="function|level")
def frame_command(session: Session, argument: str) -> None:
    """Select a frame by its number or its function, and show it."""
    select_frame(session, argument)
    _show_frame(session)


@command("select-frame", usage="select-frame N", needs=NO_STACK)
def select_frame(session: Session, argument: str) -> None:
    """Select a frame without showing it."""
    assert session.stack is not None
    frames, (word, _, rest) = _frames(session), argument.partition(" ")
    if word == "function":
        places = map(frames.place, range(len(frames.frames)))
        names = [place and place.function for place in places]
        if rest.strip() not in names:
            raise DebuggerError(f'No frame for function "{rest.strip()}".')
        session.stack.select(names.index(rest.strip()))
    elif text := (rest if word == "level" else argument):
        if not 0 <= (index := count_argument(session, text)) < len(frames.frames):
            raise DebuggerError(f"No frame at level {text}.")
        session.stack.select(index)


@command("frame apply", usage="frame apply all | N | -N COMMAND", needs=NO_STACK)
def frame_apply(session: Session, argument: str) -> None:
    """Execute a command in all frames, in the N innermost or in the N outermost."""
    assert session.stack is not None
    frames, (which, _, line) = _frames(session), argument.partition(" ")
    if not line.strip():
        raise DebuggerError("Please specify a command to apply on the selected frames")
    count = len(frames.frames) if which == "all" else count_argument(session, which)
    selected = frames.selected
    try:
        for index in _some(frames, count):
            session.stack.select(index)
            session.console.out(f"{frames.numbered(index)}\n")
            session.interpreter.execute_now(line.strip())
    finally:
        session.stack.select(min(selected, len(_frames(session).frames) - 1))


def _some(frames: Frames, count: int) -> range:
    indexes = range(len(frames.frames))
    return indexes[count:] if count < 0 else indexes[:count]


def _move(session: Session, argument: str, direction: int) -> None:
    assert session.stack is not None
    frames = _frames(session)
    wanted = frames.selected + direction * count_argument(session, argument)
    index = max(0, min(wanted, len(frames.frames) - 1))
    if index != wanted and not argument:
        raise DebuggerError(
            "Initial frame selected; you cannot go up."
            if direction > 0
            else "Bottom (innermost) frame selected; you cannot go down."
        )
    session.stack.select(index)
    _show_frame(session)


@command("up", usage="up [N]", needs=NO_STACK, repeats=True)
def up_command(session: Session, argument: str) -> None:
    """Select the frame that called this one."""
    _move(session, argument, 1)


@command("down", "dow", "dwn", usage="down [N]", needs=NO_STACK, repeats=True)
def down_command(session: Session, argument: str) -> None:
    """Select the frame that this one called."""
    _move(session, argument, -1)


@command("info args", needs=NO_FRAME)
def info_args(session: Session, argument: str) -> None:
    """Show the arguments of the selected frame."""
    frames = _frames(session)
    _show_variables(session, frames.arguments(frames.selected), "No arguments.")


@command("info locals", "info lo", usage="info locals [REGEXP]", needs=NO_FRAME)
def info_locals(session: Session, argument: str) -> None:
    """Show the local variables of the selected frame."""
    frames, matches = _frames(session), pattern_argument(argument).search
    variables = [variable for variable in frames.locals(frames.selected) if matches(variable[0])]
    _show_variables(session, variables, "No matching locals." if argument else "No locals.")


@command("info frame", "info f", needs=NO_STACK)
def info_frame(session: Session, argument: str) -> None:
    """Describe the selected frame and its neighbours."""
    frames = _frames(session)
    index, place = frames.selected, frames.place(frames.selected)
    session.console.out(f"Stack level {index}, frame at {frames.address(index):#x}:\n")
    caller = frames.place(index + 1) if index + 1 < len(frames.frames) else None
    counter = "rip" if frames.level == "engine" else "opline"
    if place:
        saved = f"; saved {counter} = {caller.address:#x}" if caller else ""
        where = place.function + f" ({place.file}:{place.line})" * bool(place.file)
        session.console.out(f" {counter} = {place.address:#x} in {where}{saved}\n")
    neighbours = [
        f"{words} frame at {frames.address(other):#x}"
        for words, other in (("called by", index + 1), ("caller of", index - 1))
        if 0 <= other < len(frames.frames)
    ]
    session.console.out(f" {', '.join(neighbours)}\n" if neighbours else "")
    arguments = ", ".join(f"{name}={text}".lstrip("=") for name, text in frames.arguments(index))
    session.console.out(f" source language {'c' if frames.level == 'engine' else 'php'}.\n")
    session.console.out(f" Arglist at {frames.address(index):#x}, args: {arguments}\n")


@command("level", usage="level [engine | php]", complete="engine|php")
def level_command(session: Session, argument: str) -> None:
    """Switch between the engine's source and the script's, or say which is in use.

    next, step, finish, list, backtrace, frame and info locals follow the level. A stop at a
    breakpoint takes that breakpoint's level.
    """
    if not argument:
        session.console.out(f"The level is {session.state.level}.\n")
        return
    level: Level | None = next(
        (name for name in get_args(Level) if name.startswith(argument.lower())), None
    )
    if level is None:
        raise DebuggerError('"engine" or "php" expected.')
    session.state.level = level
    if session.stack:
        _show_frame(session)
        if session.stack.current.level != level:
            session.console.note(
                "no PHP code is running here, so there are only the engine's frames"
            )
