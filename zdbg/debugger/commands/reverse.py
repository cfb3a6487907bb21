"""Going back in time."""

from __future__ import annotations

from functools import partial

from zdbg.debugger.arguments import count_argument, rest_of_count
from zdbg.debugger.commands.registry import NO_STACK, command, undefined_command
from zdbg.debugger.control.cause import Cause, at_opline
from zdbg.debugger.history.rewind import go_back, go_to, present, why_no_earlier
from zdbg.debugger.history.search import EngineLines, PhpLines
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame, frame_key
from zdbg.php.engine import innermost_php_frame, php_caller
from zdbg.php.flow import entry_of
from zdbg.targets.timeline import AFTER, BEFORE, Moment

_reversing = partial(command, repeats=True)
_ANY_DEPTH = 1 << 30


@_reversing("reverse-continue", "rc")
def reverse_continue(session: Session, argument: str) -> None:
    """Go back to the last breakpoint, or to the opline that last changed a watched value.

    Like all the reverse commands, it also works after the script has ended or died.
    """
    present(session)
    session.console.chat("Continuing.\n")
    go_back(session, None, Cause())


@_reversing("reverse-stepi", "rsi", usage="reverse-stepi [N]")
def reverse_stepi(session: Session, argument: str) -> None:
    """Go back to the start of this opline, or if it has not started, to the one before."""
    moment = present(session)
    if (count := count_argument(session, argument)) > 0:
        go_back(session, None, at_opline(), max(moment.tick - count + (moment.phase > BEFORE), 0))


@_reversing("reverse-nexti", "rni", usage="reverse-nexti [N]")
def reverse_nexti(session: Session, argument: str) -> None:
    """Go back one opline of this frame, passing over calls."""
    frame = session.php_frame
    if frame is None:
        reverse_stepi(session, argument)
    elif (again := rest_of_count(session, "reverse-nexti", argument)) is not None:
        cause = at_opline()
        cause.again = again
        go_back(session, _earlier_in(session, frame, range(len(frame.op_array.opcodes))), cause)


@_reversing("reverse-step", "rs", usage="reverse-step [N]")
def reverse_step(session: Session, argument: str) -> None:
    """Go back to the start of the line that ran last, in whichever frame it is."""
    php = PhpLines(skipping=session.skipping)
    _step_back(session, "reverse-step", argument, php, EngineLines(_ANY_DEPTH))


@_reversing("reverse-next", "rn", usage="reverse-next [N]")
def reverse_next(session: Session, argument: str) -> None:
    """Go back to the start of this frame's last line, passing over calls."""
    frame = session.php_frame
    php = _earlier_in(session, frame, None) if frame else PhpLines()
    _step_back(session, "reverse-next", argument, php, EngineLines(_depth(session)))


@_reversing("reverse-finish", needs=NO_STACK)
def reverse_finish(session: Session, argument: str) -> None:
    """Go back to where the selected frame was called."""
    assert session.stack
    frames = session.stack.current
    if frames.selected == len(frames.frames) - 1:
        raise DebuggerError('"finish" not meaningful in the outermost frame.')
    session.console.chat(f"Run back to call of {frames.numbered(frames.selected)}\n")
    if frames.level == "engine" and not session.target.source.has_lines:
        _back_to_handler(session, Cause())
        return
    caller = (
        php_caller(session.target.engine, frames.frames[frames.selected])
        if frames.level == "php"
        else None
    )
    wanted = (
        _call_by(session, caller) if frames.level == "php" else EngineLines(_depth(session) - 1)
    )
    go_back(session, wanted, Cause())


def _step_back(
    session: Session, name: str, argument: str, php: PhpLines | None, engine: EngineLines
) -> None:
    moment, cause = present(session), Cause()
    if (again := rest_of_count(session, name, argument)) is None:
        return
    cause.again = again
    frames = session.frames
    if frames:
        cause.brief_in = frames.identity(frames.selected)
    if (frames.level if frames else session.state.level) == "php":
        go_back(session, php, cause)
    elif not session.target.source.has_lines:
        _back_to_handler(session, cause)
    elif moment.mark or moment.phase == AFTER and frames:
        go_back(session, engine, cause)
    else:
        go_back(session, None, cause, moment.tick)


def _back_to_handler(session: Session, cause: Cause) -> None:
    """In an engine without lines, a step back ends where a handler starts."""
    moment, cause.shows_opline = present(session), True
    go_back(session, None, cause, moment.tick - (moment.phase <= BEFORE))


def _depth(session: Session) -> int:
    frames = session.stack and session.stack.engine
    return frames.scan_depth() if frames else _ANY_DEPTH


def _earlier_in(session: Session, frame: Frame, oplines: range | None) -> PhpLines | None:
    """The frame's own past, or its caller's if it has none yet."""
    engine = session.target.engine
    unstarted = frame == innermost_php_frame(engine) and present(session).phase <= BEFORE
    first = entry_of(frame.op_array).index
    if unstarted and frame.opline != engine.exception_opline and frame.opline.index <= first:
        caller = php_caller(engine, frame)
        return _call_by(session, caller) if oplines or not caller else PhpLines(frame_key(caller))
    return PhpLines(frame_key(frame), oplines)


def _call_by(session: Session, caller: Frame | None) -> PhpLines | None:
    if caller is None:
        return None
    index = session.target.engine.current_opline(caller).index
    return PhpLines(frame_key(caller), range(index, index + 1))


@command("record", "rec", "record full", "target record", "target record-full")
def record_command(session: Session, argument: str) -> None:
    """Needs no doing: every run is recorded."""
    if argument:
        raise undefined_command("record", argument)
    session.console.note("every run is recorded from its start; `info record` says how far")


@command("record goto", usage="record goto N | begin | end", complete="begin|start|end")
def record_goto(session: Session, argument: str) -> None:
    """Go to the start of an opline by its number in the run, passing all breakpoints."""
    moment, timeline = present(session), session.target.runs.timeline
    if not argument:
        raise DebuggerError("Command requires an argument (insn number to go to).")
    named = {"begin": timeline.start, "start": timeline.start, "end": timeline.end}
    tick = named[argument] if argument in named else session.evaluate(argument).integer()
    if not timeline.start <= tick <= timeline.end:
        extent = f"the recorded oplines are {timeline.start} to {timeline.end}"
        raise DebuggerError("Target insn not found.", extent if timeline.end else None)
    if moment[:2] == (tick, BEFORE):
        raise DebuggerError("Already at target insn.")
    session.console.out(
        f"Go {'forward' if tick > moment.tick else 'backward'} to insn number {tick}\n"
    )
    go_to(session, Moment(tick), at_opline())


@command("info record", "info rec")
def info_record(session: Session, argument: str) -> None:
    """Show the position in the run, counted in oplines."""
    timeline = session.target.runs.timeline
    if not timeline.checkpoints:
        session.console.out("No recording is currently active.\n")
        if timeline.reason:
            session.console.note(f"there is no history here: {timeline.reason}")
        return
    tick = present(session).tick
    session.console.out(
        "Active record target: record-full\n"
        f"{'Replay' if tick < timeline.end else 'Record'} mode:\n"
        f"Lowest recorded instruction number is {min(timeline.start, timeline.end)}.\n"
        f"Current instruction number is {tick}.\n"
        f"Highest recorded instruction number is {timeline.end}.\n"
        f"Log contains {timeline.end - timeline.start + 1} instructions.\n"
    )
    session.console.note(
        f"an instruction is an opline; checkpoints kept: {len(timeline.checkpoints)}"
    )
    if timeline.reason:
        session.console.note(why_no_earlier(timeline))
