"""Evaluating PHP."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from zdbg.debugger.commands.registry import command
from zdbg.debugger.control.abandoning import abandon_calls
from zdbg.debugger.control.catching import exception_summary
from zdbg.debugger.control.rehearsal import Rehearsal, Verdict, perform, rehearse
from zdbg.debugger.php_code import call_chain
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.php.text import php_text
from zdbg.vm.compiler.files import compile_string
from zdbg.vm.constants import E_NOTICE, E_WARNING, IS_OBJECT
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.runtime.core.symbol_tables import zend_attach_symbol_table
from zdbg.vm.runtime.core.unwinding import current_opline
from zdbg.vm.runtime.execution.executor import zend_execute
from zdbg.vm.runtime.reporting.error_display import php_error_cb
from zdbg.vm.runtime.request.auto_globals import zend_is_auto_global
from zdbg.vm.sapi.startup import php_module_startup
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.syntax.errors import PhpSyntaxError
from zdbg.vm.syntax.parser import parse
from zdbg.vm.upcalls import Bailout, upcalls
from zdbg.vm.values.string import intern
from zdbg.vm.values.zval import new_zval, zval_ptr_dtor

if TYPE_CHECKING:
    from zdbg.debugger.session import Session

_WIDTH = 2000
_FILE_NAME = b"php command"


@command("php", usage="php EXPRESSION", complete="expression")
def php_command(session: Session, argument: str) -> None:
    """Evaluate PHP in the selected frame, and print the result. Statements work too.

    Code that changes nothing leaves the run as it is, whatever it calls or prints. Code that
    changes a value, a setting or a file is a change to the run: in the past, it starts a new
    future. Before `run` and after the end, nothing of it remains.
    """
    if not argument:
        raise DebuggerError("Argument required (PHP code to evaluate).")
    code, is_expression = session.look_ahead(lambda: _as_statements(os.fsencode(argument)))
    verdict = rehearse(session, lambda: _rehearse(session, code))
    result = verdict.result
    try:
        if verdict.changes:
            result = perform(session, verdict, lambda: _evaluate(session, code))
    finally:
        if not session.console.at_line_start:
            session.out("\n")
    if isinstance(result, DebuggerError):
        raise result
    if is_expression:
        session.out(f"{result}\n")
    if session.inferior is None and "$" in argument:
        session.note("the script is not running, so it has no variables")


def _as_statements(text: bytes) -> tuple[bytes, bool]:
    """The code to run, and whether it is one expression."""
    failure = ""
    for code in (b"return %b\n;" % text.rstrip(b"; "), text + b"\n;"):
        try:
            tree, _ = parse(code, in_code=True, warn=lambda *_: None)
        except PhpSyntaxError as error:
            failure, note = error.message, error.note
            continue
        if code.startswith(b"return ") and len([child for child in tree.child if child]) == 1:
            return code, True
        if not code.startswith(b"return ") or text.startswith(b"return "):
            return code, False
    raise DebuggerError(f"PHP Parse error: {printable_text(failure)}", note)


def _rehearse(session: Session, code: bytes) -> Verdict:
    if session.inferior is None:
        php_module_startup([os.fsencode(setting) for setting in session.options.settings])
    for name in re.findall(rb"\$(\w+)", code):
        zend_is_auto_global(name)  # being named makes it, and that is no change
    _spare_error_handler()
    rehearsal = Rehearsal(session)
    if session.php_frame:
        rehearsal.journal.follow_by_name(session.php_frame)
    verdict = rehearsal.run(lambda: _evaluate(session, code))
    return verdict if session.inferior else verdict._replace(changes=False)


def _spare_error_handler() -> None:
    """A slip in what was typed is shown. The script's handler might log it, which is a change."""
    usual = upcalls.error

    def error(level: int, message: str) -> None:
        frame = innermost_php_frame()
        if level in (E_NOTICE, E_WARNING) and frame and frame.func.filename.val == _FILE_NAME:
            php_error_cb(level, _FILE_NAME.decode(), frame.opline.lineno, message)
        else:
            usual(level, message)

    upcalls.error = error


def _evaluate(session: Session, code: bytes) -> str | DebuggerError:
    """The script's own pending exception is put aside, and an exception of this code is dropped."""
    frame = session.php_frame
    opline, stopped = frame and frame.opline, EG.current_execute_data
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
        if op_array := compile_string(intern(code), _FILE_NAME):
            op_array.scope = EG.scope
            zend_execute(op_array, result)
        if thrown := EG.exception:
            return DebuggerError(f"Uncaught {exception_summary(thrown)}")
        return php_text(result, _WIDTH)
    except (Bailout, KeyboardInterrupt) as cause:
        abandon_calls(stopped, isinstance(cause, KeyboardInterrupt))
        raise
    finally:
        thrown, EG.exception = EG.exception, None
        zval_ptr_dtor(new_zval(IS_OBJECT, thrown) if thrown else result)
        EG.exception, EG.opline_before_exception = pending
        if frame and opline:
            frame.opline = opline
            _return_variables(frame, stopped)


def _return_variables(selected: ExecuteData, stopped: ExecuteData | None) -> None:
    """They have gone back to the selected frame, but belong to any file that it is including."""
    table = selected.symbol_table
    holder = next((found for found in call_chain(stopped) if found.symbol_table is table), selected)
    if table is not None and holder is not selected:
        zend_attach_symbol_table(holder)
