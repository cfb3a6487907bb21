"""What is said and done as the script stops."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.motions import SAME_FRAME, Cause
from zdbg.debugger.scripts import Block
from zdbg.debugger.stack import Frames, source_line
from zdbg.php.disassembly import list_opline
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.frames import innermost_php_frame

if TYPE_CHECKING:
    from zdbg.debugger.session import Session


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
    session.out(cause.heading)
    if hits and hits[0].kind in ("breakpoint", "dprintf"):
        session.out(f"\n{hits[0].title}, ")
    brief = cause.brief_in in (SAME_FRAME, frames.identity(0))
    if not brief or hits or cause.heading or (cause.shows_opline and frames.level != "php"):
        session.out(f"{frames.describe(0)}\n")
    show_line(session, frames)
    running = innermost_php_frame()
    if cause.shows_opline and running and running.opline is not EG.exception_op:
        listed = list_opline(session.engine, running.func, running.opline)
        session.out(f"=> opline {running.opline.index}  {listed}\n")
    if cause.result and (result := cause.result()):
        session.out(f"Value returned is {result}\n")
    for note in cause.notes:
        session.note(note)
    if "displays" in session.state.extras:
        session.displays.show(session)


def show_line(session: Session, frames: Frames) -> None:
    """The selected frame's line, and at the engine level the line of PHP that it is working for."""
    assert session.stack is not None
    session.state.extras.pop("listed", None)
    if place := frames.place(frames.selected):
        session.out(f"{place.line}\t{source_line(session, place)}\n")
    php = session.stack.php
    if frames.level == "engine" and php.frames and (place := php.place(php.selected)):
        session.out(f"=> {place.file}:{place.line}  {source_line(session, place).strip()}\n")
