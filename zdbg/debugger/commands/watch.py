"""Stopping when a value changes."""

from __future__ import annotations

import os
import re

from zdbg.debugger.arguments import split_condition
from zdbg.debugger.breakpoints import Breakpoint, WatchSpec
from zdbg.debugger.commands.breakpoints import add_breakpoint, set_condition
from zdbg.debugger.commands.registry import command
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError
from zdbg.php.code import frame_key
from zdbg.targets.watchers import Watcher


@command("watch", "wa", usage="watch [-l] EXPRESSION [if CONDITION]", complete="expression")
def watch_command(session: Session, argument: str) -> None:
    """Stop at the end of each opline that changes a value.

    `watch $a` watches a PHP variable: through a reference, and into its elements and properties.
    Anything else is a C expression. With -l, the memory that it now names is watched.
    """
    flag = re.match(r"-l(ocation)?\b\s*", argument)
    text, condition = split_condition(argument[flag.end() :] if flag else argument)
    if not text:
        raise DebuggerError("Argument required (expression to compute).")
    breakpoint = Breakpoint("watchpoint", f"-location {text}" if flag else text)
    breakpoint.watch, watcher = _watcher(session, text, location=bool(flag))
    if stack := session.stack:
        breakpoint.set_in = stack.engine.place(stack.engine.selected)
    set_condition(session, breakpoint, condition)
    add_breakpoint(session, breakpoint)
    if stack and (inferior := session.inferior):
        from zdbg.debugger.control.watchpoints import Watch

        site, home = inferior.process.code.site_of(stack.engine_frame), session.php_frame
        watch = Watch(watcher, home if breakpoint.watch.frame else None, site, home)
        inferior.watchpoints.add(breakpoint, watch)


def _watcher(session: Session, text: str, location: bool) -> tuple[WatchSpec, Watcher]:
    """Reads what the user wants watched, in the selected frame."""
    target, convenience = session.target, session.value_history.variables
    names = [name for name in re.findall(r"\$([^\W\d]\w*)", text) if name not in convenience]
    frame = session.php_frame if names else None
    if frame is not None and target.engine.is_global(frame):
        frame = None
    now = target.process.now if target.process else 0
    spec = WatchSpec(text, frame=frame_key(frame) if frame else None, since=now)
    if names and text == f"${names[0]}" and not location:
        name = os.fsencode(names[0])
        return spec._replace(variable=name), target.watchers.variable(name, frame)
    watcher = target.watchers.expression(text, scope := session.scope, location)
    if watcher.is_constant and "$" not in text:
        raise DebuggerError(f"Cannot watch constant value `{text}'.")
    if location or scope.used_frame:
        pinned = watcher.pinned_text if location else _pinned(session, text)
        spec = spec._replace(pinned=pinned, frame=None)
    return spec, watcher


def _pinned(session: Session, text: str) -> str | None:
    try:
        return session.target.watchers.expression(text, session.scope, True).pinned_text
    except DebuggerError:
        return None


@command("rwatch", "awatch", usage="rwatch EXPRESSION", complete="expression")
def rwatch_command(session: Session, argument: str) -> None:
    """Not available: reads cannot be watched."""
    raise DebuggerError(
        "Expression cannot be implemented with read/access watchpoint.", "`watch` stops at writes"
    )
