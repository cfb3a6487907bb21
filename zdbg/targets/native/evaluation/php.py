"""Evaluates PHP code in a frame of the stopped script, as `eval` would there."""

from __future__ import annotations

from zdbg.errors import DebuggerError
from zdbg.php.names import printable
from zdbg.php.text import php_text
from zdbg.targets.evaluation import FILE_NAME, WIDTH
from zdbg.targets.native.evaluation.guest import Guest
from zdbg.targets.native.values.frames import Frame


def evaluate(guest: Guest, code: bytes) -> str | None:
    """The value's text, if the code is one expression."""
    text = None
    if run(guest, b"(%b\n)" % code.rstrip(b"; "), guest.result):
        text = php_text(guest.engine.zval_at(guest.result), WIDTH)
        guest.call("zval_ptr_dtor", guest.result)
    else:
        guest.drop_exception()
        if not run(guest, code + b"\n;") and (error := guest.engine.exception):
            kind = "Parse" if error.is_of("zend_ce_parse_error") else "Fatal"
            message = printable(guest.engine.exception_message(error))
            guest.drop_exception()
            raise DebuggerError(f"PHP {kind} error: {message}")
    guest.raise_pending()
    return text


def run(guest: Guest, code: bytes, result: int = 0) -> bool:
    """Whether it could be compiled. With room for a result, it must be an expression."""
    failure = guest.call("zend_eval_stringl", code, len(code), result, FILE_NAME).value & 0xFF
    _return_variables(guest)
    return not failure


def _return_variables(guest: Guest) -> None:
    """They have gone back to the selected frame, but belong to any file that it is including."""
    engine, holders = guest.engine, []
    table = engine.frame_at(guest.place.selected).symbol_table if guest.place.selected else None
    for frame in engine.call_chain(Frame.at(guest.memory, guest.stopped)) if table else ():
        if frame.address == guest.place.selected:
            break
        if frame.runs_php and frame.symbol_table == table:
            holders.append(frame.address)
    for address in reversed(holders):
        guest.call("zend_attach_symbol_table", address)
