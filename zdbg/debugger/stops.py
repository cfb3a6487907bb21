"""What is said and done as the script stops."""

from __future__ import annotations

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.cause import SAME_FRAME, Cause
from zdbg.debugger.scripts import Block
from zdbg.debugger.session import Session
from zdbg.debugger.stack import Frames, source_line
from zdbg.php.engine import innermost_php_frame


def report_stop(session: Session, cause: Cause) -> None:
    state = session.state
    hits = sorted((hit for hit in cause.hits if hit.number), key=lambda hit: hit.number)
    for hit in reversed(hits):
        state.breakpoints.stopped_at(hit)
        if hit.commands and hit.kind != "dprintf":
            session.interpreter.push(Block("breakpoint", hit.commands))
    if cause.again and not cause.hits:
        session.queue(cause.again)
    if "hook-stop" in state.user_commands:
        session.interpreter.execute_now("hook-stop")
    if hits:
        session.value_history.set_integer("_hit_bpnum", hits[0].number)
    if not hits or not all(hit.silent for hit in hits):
        _announce(session, cause, [hit for hit in hits if not hit.silent])


def _announce(session: Session, cause: Cause, hits: list[Breakpoint]) -> None:
    assert session.stack is not None
    frames = session.stack.current
    session.console.out(cause.heading)
    if hits and hits[0].kind in ("breakpoint", "dprintf"):
        session.console.out(f"\n{hits[0].title}, ")
    brief = cause.brief_in is not None and cause.brief_in in (SAME_FRAME, frames.identity(0))
    if not brief or hits or cause.heading or (cause.shows_opline and frames.level != "php"):
        session.console.out(f"{frames.describe(0)}\n")
    show_line(session, frames)
    engine = session.target.engine
    running = innermost_php_frame(engine)
    if cause.shows_opline and running and running.opline != engine.exception_opline:
        from zdbg.php.disassembly import list_opline

        listed = list_opline(engine, running.op_array, running.opline)
        session.console.out(f"=> opline {running.opline.index}  {listed}\n")
    if cause.result and (result := cause.result()):
        session.console.out(f"Value returned is {result}\n")
    for note in cause.notes:
        session.console.note(note)
    if outside := session.target.outside:
        from zdbg.debugger.attaching import add_to_stop

        add_to_stop(session, outside)
    if session.state.displays.entries:
        from zdbg.debugger.printing import show_displays

        show_displays(session)


def show_line(session: Session, frames: Frames) -> None:
    """The selected frame's line, and at the engine level the line of PHP that it is working for."""
    assert session.stack is not None
    session.state.listed = None
    if (place := frames.place(frames.selected)) and place.file:
        session.console.out(f"{place.line}\t{source_line(session, place)}\n")
    php = session.stack.php
    if frames.level == "engine" and php.frames and (place := php.place(php.selected)):
        session.console.out(
            f"=> {place.file}:{place.line}  {source_line(session, place).strip()}\n"
        )
