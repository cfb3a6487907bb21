"""Evaluating PHP."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from zdbg.debugger.commands.registry import command
from zdbg.debugger.control.catching import exception_summary
from zdbg.debugger.events import Text
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.php.text import php_text
from zdbg.vm.compiler.files import compile_string
from zdbg.vm.constants import IS_OBJECT
from zdbg.vm.globals import EG
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.core.unwinding import current_opline
from zdbg.vm.runtime.execution.executor import zend_execute
from zdbg.vm.sapi.startup import php_module_startup
from zdbg.vm.syntax import kinds
from zdbg.vm.syntax.errors import PhpSyntaxError
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.syntax.parser import parse
from zdbg.vm.upcalls import Bailout
from zdbg.vm.values.string import intern
from zdbg.vm.values.zval import new_zval, zval_ptr_dtor

if TYPE_CHECKING:
    from zdbg.debugger.session import Session

_WIDTH = 2000
#: Code with none of these leaves nothing changed that the user could have meant to change.
_EFFECTS = re.compile(r"ASSIGN|_INC|_DEC|CALL|NEW|CLONE|INCLUDE|SHELL|EXIT|PRINT|YIELD")


@command("php", usage="php EXPRESSION", complete="expression")
def php_command(session: Session, argument: str) -> None:
    """Evaluate PHP in the selected frame, and print the result. Statements work too.

    Code that only reads leaves the run as it is. An assignment or a call is a change to the run:
    in the past, it starts a new future. Before `run` and after the end, nothing of it remains.
    """
    if not argument:
        raise DebuggerError("Argument required (PHP code to evaluate).")
    code, is_expression, has_effects = session.look_ahead(lambda: _examine(os.fsencode(argument)))
    if session.inferior and has_effects:
        session.before_write()
        result = session.call_engine(_evaluate, session, code)
    else:
        printed, result = session.look_ahead(lambda: _evaluate_apart(session, code))
        session.console.write(Text(printed.decode(errors="surrogateescape")))
    if not session.console.at_line_start:
        session.out("\n")
    if isinstance(result, DebuggerError):
        raise result
    if is_expression:
        session.out(f"{result}\n")
    if session.inferior is None and "$" in argument:
        session.note("the script is not running, so it has no variables")


def _examine(text: bytes) -> tuple[bytes, bool, bool]:
    """The code to run, whether it is one expression, and whether it may change anything."""
    failure = ""
    for code in (b"return %b\n;" % text.rstrip(b"; "), text + b"\n;"):
        try:
            tree, _ = parse(code, in_code=True, warn=lambda *_: None)
        except PhpSyntaxError as error:
            failure, note = error.message, error.note
            continue
        if code.startswith(b"return ") and len([child for child in tree.child if child]) == 1:
            return code, True, _may_change(tree)
        if not code.startswith(b"return ") or text.startswith(b"return "):
            return code, False, True
    raise DebuggerError(f"PHP Parse error: {printable_text(failure)}", note)


def _may_change(tree: Ast) -> bool:
    changing = {kind for name, kind in vars(kinds).items() if _EFFECTS.search(name)}
    nodes = [tree]
    for node in nodes:
        nodes += filter(None, getattr(node, "child", ()))
    return any(node.kind in changing for node in nodes)


def _evaluate_apart(session: Session, code: bytes) -> tuple[bytes, str | DebuggerError]:
    printed = bytearray()
    hooks.write = lambda descriptor, data: printed.extend(data)
    if session.inferior is None:
        php_module_startup([os.fsencode(setting) for setting in session.options.settings])
    try:
        result = session.call_engine(_evaluate, session, code)
    except (DebuggerError, Bailout):
        result = DebuggerError("The evaluation ended early.")
    return bytes(printed), result


def _evaluate(session: Session, code: bytes) -> str | DebuggerError:
    """The script's own pending exception is put aside, and an exception of this code is dropped."""
    frame = session.php_frame
    opline = frame and frame.opline
    pending = EG.exception, EG.opline_before_exception
    EG.exception = None
    if frame:
        EG.current_execute_data, EG.scope, frame.opline = (
            frame,
            frame.func.scope,
            current_opline(frame),
        )
    result = new_zval()
    try:
        if op_array := compile_string(intern(code), b"php command"):
            op_array.scope = EG.scope
            zend_execute(op_array, result)
        if thrown := EG.exception:
            return DebuggerError(f"Uncaught {exception_summary(thrown)}")
        return php_text(result, _WIDTH)
    finally:
        thrown, EG.exception = EG.exception, None
        zval_ptr_dtor(new_zval(IS_OBJECT, thrown) if thrown else result)
        EG.exception, EG.opline_before_exception = pending
        if frame and opline:
            frame.opline = opline
