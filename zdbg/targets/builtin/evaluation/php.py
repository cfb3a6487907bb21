"""Evaluates PHP code in a frame of the stopped script."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from zdbg.errors import DebuggerError
from zdbg.php.names import printable
from zdbg.php.text import php_text
from zdbg.system.command_line import CommandLine
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.targets.builtin.evaluation.calls import Calls
from zdbg.targets.builtin.evaluation.rehearsal import Rehearsal, Verdict, perform, rehearse
from zdbg.targets.builtin.evaluation.unwinding import abandon_calls
from zdbg.targets.evaluation import FILE_NAME, WIDTH, uncaught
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


def evaluate_php(
    calls: Calls, php: CommandLine, text: bytes, frame: ExecuteData | None
) -> str | None:
    code, is_expression = calls.look_ahead(lambda: _as_statements(text))
    verdict = rehearse(calls, lambda: _rehearse(calls, php, code, frame))
    result = verdict.result
    if verdict.changes:
        result = perform(calls, verdict, lambda: _evaluate(code, frame))
    if isinstance(result, DebuggerError):
        raise result
    return result if is_expression else None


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
    raise DebuggerError(f"PHP Parse error: {printable(os.fsencode(failure))}", note)


def _rehearse(calls: Calls, php: CommandLine, code: bytes, frame: ExecuteData | None) -> Verdict:
    if calls.recorder is None:
        php_module_startup(php.settings)
    for name in re.findall(rb"\$(\w+)", code):
        zend_is_auto_global(name)  # being named makes it, and that is no change
    rehearsal = Rehearsal(calls)
    if frame:
        rehearsal.journal.follow_by_name(frame)
    verdict = rehearsal.run(lambda: _evaluate(code, frame))
    return verdict if calls.recorder else verdict._replace(changes=False)


@contextmanager
def _sparing_the_error_handler() -> Iterator[None]:
    """A slip in what was typed is shown. The script's handler might log it, which is a change."""
    usual = upcalls.error

    def error(level: int, message: str) -> None:
        frame = innermost_php_frame()
        if level in (E_NOTICE, E_WARNING) and frame and frame.op_array.filename.val == FILE_NAME:
            php_error_cb(level, FILE_NAME.decode(), frame.opline.lineno, message)
        else:
            usual(level, message)

    upcalls.error = error
    try:
        yield
    finally:
        upcalls.error = usual


@_sparing_the_error_handler()
def _evaluate(code: bytes, frame: ExecuteData | None) -> str | DebuggerError:
    """The script's own pending exception is put aside, and an exception of this code is dropped."""
    opline, stopped = frame and frame.opline, EG.current_execute_data
    pending = EG.exception, EG.opline_before_exception
    EG.exception = None
    if frame:
        EG.current_execute_data, EG.scope, frame.opline = (
            frame,
            frame.op_array.scope,
            current_opline(frame),
        )
    result = new_zval()
    try:
        if op_array := compile_string(intern(code), FILE_NAME):
            op_array.scope, EG.trusted_code = EG.scope, op_array
            zend_execute(op_array, result)
        if thrown := EG.exception:
            return uncaught(BuiltinEngine(), thrown)
        return php_text(result, WIDTH)
    except (Bailout, KeyboardInterrupt) as cause:
        abandon_calls(stopped, isinstance(cause, KeyboardInterrupt))
        raise
    finally:
        thrown, EG.exception, EG.trusted_code = EG.exception, None, None
        zval_ptr_dtor(new_zval(IS_OBJECT, thrown) if thrown else result)
        EG.exception, EG.opline_before_exception = pending
        if frame and opline:
            frame.opline = opline
            _return_variables(frame, stopped)


def _return_variables(selected: ExecuteData, stopped: ExecuteData | None) -> None:
    """They have gone back to the selected frame, but belong to any file that it is including."""
    table = selected.symbol_table
    holder = next(
        (found for found in BuiltinEngine().call_chain(stopped) if found.symbol_table is table),
        selected,
    )
    if table is not None and holder is not selected:
        zend_attach_symbol_table(holder)
