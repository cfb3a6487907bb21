"""Stopping when a value changes."""

from __future__ import annotations

import re

from zdbg.cview.expressions.parsing import parse_expression, syntax_tree
from zdbg.cview.syntax.parser import Node, nodes_in
from zdbg.debugger.arguments import split_condition
from zdbg.debugger.breakpoints import Breakpoint, ObjectKey, WatchSpec
from zdbg.debugger.checks import is_in_source
from zdbg.debugger.commands.breakpoints import add_breakpoint, set_condition
from zdbg.debugger.commands.registry import command
from zdbg.debugger.control.php_watchers import php_watcher
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame, frame_key
from zdbg.php.expressions.conditions import compile_tree
from zdbg.php.expressions.operators import USE_PHP
from zdbg.php.expressions.trees import has_php_syntax, variables_in
from zdbg.php.expressions.watching import path_of, paths_in
from zdbg.php.paths import Missing, NoSuchClass, NoSuchMember
from zdbg.php.text import value_title
from zdbg.targets.watchers import Watcher

_NAMES_CLASS = re.compile(r"(?i)\b(self|static|parent)\s*::").search


@command("watch", "wa", usage="watch [-l] EXPRESSION [if CONDITION]", complete="expression")
def watch_command(session: Session, argument: str) -> None:
    """Stop at the end of each opline that changes a value.

    A PHP variable or path, such as `$a`, `$this->lines` or `Bus::$listeners["sale"]`, is watched
    through a reference and into its elements and properties, and is followed as its parts are
    replaced. A path from `$this` keeps to that object, also after the method has returned. Any
    other expression works too. With -l, the memory that it now names is watched.
    """
    flag = re.match(r"-l(ocation)?\b\s*", argument)
    text, condition = split_condition(argument[flag.end() :] if flag else argument)
    if not text:
        raise DebuggerError("Argument required (expression to compute).")
    breakpoint = Breakpoint("watchpoint", f"-location {text}" if flag else text)
    in_php = None if flag else _php_watcher(session, text, condition)
    breakpoint.watch, watcher = in_php or _c_watcher(session, text, location=bool(flag))
    if stack := session.stack:
        breakpoint.set_in = stack.engine.place(stack.engine.selected)
    set_condition(session, breakpoint, condition)
    add_breakpoint(session, breakpoint)
    if stack and (inferior := session.inferior):
        from zdbg.debugger.control.watchpoints import Watch

        site, home = inferior.process.code.site_of(stack.engine_frame), session.php_frame
        if this := breakpoint.watch.this:
            session.console.note(f"it keeps to {this.title}, also after this call has returned")
            watch = Watch(watcher, None, None, None, this)
        else:
            watch = Watch(watcher, home if breakpoint.watch.frame else None, site, home)
        inferior.watchpoints.add(breakpoint, watch)


def _variables(session: Session, text: str) -> set[str]:
    """The script's, by name."""
    names = variables_in(syntax_tree(text, session.target.c.facts)) if text else ()
    return {it for it in names if it.isidentifier() and it not in session.value_history.variables}


def _spec(session: Session, text: str) -> tuple[WatchSpec, Frame | None]:
    """With the frame whose variables it reads, unless those are the global ones."""
    target = session.target
    frame = session.php_frame if _variables(session, text) or _NAMES_CLASS(text) else None
    if frame is not None and target.engine.is_global(frame):
        frame = None
    now = target.process.now if target.process else 0
    return WatchSpec(text, frame=frame_key(frame) if frame else None, since=now), frame


def _php_watcher(session: Session, text: str, condition: str) -> tuple[WatchSpec, Watcher] | None:
    """None if the text has C in it, or is only variables and C's operators."""
    scope, variables = session.scope, _variables(session, text)
    tree = parse_expression(text, scope)
    if not (is_path := path_of(tree, scope) is not None):
        php = compile_tree(tree, session.target)
        if php is None or php.variables != variables or not has_php_syntax(tree):
            return None
    _check_members(session, tree, is_path)
    spec, frame = _spec(session, text)
    # A path's classes are settled now, but a condition's are looked up each time.
    needs_class = _NAMES_CLASS(condition) or (_NAMES_CLASS(text) and not is_path)
    if frame and not needs_class and variables | _variables(session, condition) <= {"this"}:
        this = frame.this
        if this and "$this" in f"{text} {condition}":
            spec = spec._replace(this=ObjectKey(value_title(this), this.handle, this.address))
            tree = parse_expression(spec.with_object(text), scope)
        spec, frame = spec._replace(frame=None), None
    if not (paths := paths_in(tree, scope)):
        raise DebuggerError(f"Cannot watch constant value `{text}'.")
    named = (paths[0]._replace(text=text),) if is_path else tuple(paths)
    spec = spec._replace(paths=named, is_path=is_path)
    return spec, php_watcher(session.target, spec, frame, scope)


def _check_members(session: Session, tree: Node, is_path: bool) -> None:
    """What is missing may yet come to be, unless that looks like a mistake."""
    if session.stack is None:
        if "this" in variables_in(tree):
            raise DebuggerError("There is no $this before the script runs.")
        return
    try:
        session.scope.php_evaluator().operand(tree)
    except NoSuchMember:
        raise
    except NoSuchClass:
        if not (session.program.may_grow() or _may_declare_later(session, tree)):
            raise
    except Missing:
        pass
    except DebuggerError as error:
        if is_path and error.note == USE_PHP:
            raise


def _may_declare_later(session: Session, tree: Node) -> bool:
    names = (node[1].rpartition("\\")[2] for node in nodes_in(tree) if node[0] == "class_name")
    return any(is_in_source(session, rf"(?i)\b(class|trait)\s+{name}\b") for name in names)


def _c_watcher(session: Session, text: str, location: bool) -> tuple[WatchSpec, Watcher]:
    target, (spec, _) = session.target, _spec(session, text)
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
