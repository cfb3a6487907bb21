"""PHP's own handling of an error: remember it, show it, log it, and perhaps end the script."""

from __future__ import annotations

from typing import ClassVar

from zdbg.vm.constants import (
    E_COMPILE_ERROR,
    E_COMPILE_WARNING,
    E_CORE_ERROR,
    E_CORE_WARNING,
    E_DEPRECATED,
    E_ERROR,
    E_NOTICE,
    E_PARSE,
    E_RECOVERABLE_ERROR,
    E_STRICT,
    E_USER_DEPRECATED,
    E_USER_ERROR,
    E_USER_NOTICE,
    E_USER_WARNING,
    E_WARNING,
)
from zdbg.vm.globals import CG, EG
from zdbg.vm.hooks import hooks
from zdbg.vm.outside import outside
from zdbg.vm.runtime.core.errors import error_notes, escape_html
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.runtime.core.symbol_tables import zend_rebuild_symbol_table
from zdbg.vm.runtime.objects.creation import zend_objects_store_mark_destructed
from zdbg.vm.runtime.request.ini import ini_bool, ini_get, ini_int
from zdbg.vm.runtime.request.output import php_output_write, write_to_stderr
from zdbg.vm.runtime.request.working_directory import working_directory
from zdbg.vm.upcalls import Bailout, upcalls
from zdbg.vm.values.hash import zend_hash_update
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.string import intern

FATAL_ERRORS = (
    E_ERROR | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR | E_RECOVERABLE_ERROR | E_PARSE
)

_LABELS = (
    (E_ERROR | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR, "Fatal error"),
    (E_RECOVERABLE_ERROR, "Catchable fatal error"),
    (E_WARNING | E_CORE_WARNING | E_COMPILE_WARNING | E_USER_WARNING, "Warning"),
    (E_PARSE, "Parse error"),
    (E_NOTICE | E_USER_NOTICE, "Notice"),
    (E_STRICT, "Strict Standards"),
    (E_DEPRECATED | E_USER_DEPRECATED, "Deprecated"),
)


class ErrorRecord:
    """An error that no handler of the script's took."""

    #: What error_get_last() gives.
    last: ClassVar[ErrorRecord | None] = None

    def __init__(self, type: int, filename: str, lineno: int, message: str) -> None:
        self.type = type
        self.filename = filename
        self.lineno = lineno
        self.message = message

    @property
    def label(self) -> str:
        return next((label for levels, label in _LABELS if self.type & levels), "Unknown error")

    def repeats(self, other: ErrorRecord) -> bool:
        same_place = (self.filename, self.lineno) == (other.filename, other.lineno)
        return self.message == other.message and (same_place or ini_bool("ignore_repeated_source"))


def php_error_cb(type: int, error_filename: str, error_lineno: int, message: str) -> None:
    """Shows an error unless `error_reporting` hides it. A fatal error then ends the script."""
    shortened = message[: ini_int("log_errors_max_len") or None]
    error = ErrorRecord(type, error_filename, error_lineno, shortened)
    last = ErrorRecord.last
    if not (last and ini_bool("ignore_repeated_errors") and error.repeats(last)):
        ErrorRecord.last = error
        if type & (EG.error_reporting | E_CORE_ERROR | E_CORE_WARNING):
            _show(error)
            for part in [part for part in error_notes if part in message]:
                hooks.note(error_notes.pop(part))
        if ini_bool("track_errors"):
            _set_php_errormsg(shortened)
    if type & FATAL_ERRORS:
        EG.exit_status = 255
        hooks.error(type, message)
        if type != E_PARSE:
            zend_objects_store_mark_destructed()
            raise Bailout
        CG.parse_error = False


def _show(error: ErrorRecord) -> None:
    detail = f"{error.message} in {error.filename} on line {error.lineno}"
    if ini_bool("log_errors"):
        php_log_err(f"PHP {error.label}:  {detail}".encode("latin-1"))
    destination = (ini_get("display_errors") or b"").lower()
    if destination != b"stderr" and destination != b"stdout" and not ini_bool("display_errors"):
        return
    if ini_bool("html_errors"):
        _print(_as_html(error))
    elif destination in (b"stderr", b"2"):
        write_to_stderr(f"{error.label}: {detail}\n".encode("latin-1"))
    else:
        _print(f"\n{error.label}: {detail}\n")


def _as_html(error: ErrorRecord) -> str:
    message = escape_html(error.message) if error.type in (E_ERROR, E_PARSE) else error.message
    place = f"<b>{error.filename}</b> on line <b>{error.lineno}</b>"
    return f"<br />\n<b>{error.label}</b>:  {message} in {place}<br />\n"


def _print(text: str) -> None:
    before, after = ini_get("error_prepend_string"), ini_get("error_append_string")
    php_output_write((before or b"") + text.encode("latin-1") + (after or b""))


def _set_php_errormsg(message: str) -> None:
    """Only code that names the variable, or has a symbol table already, gets it."""
    name = intern(b"php_errormsg")
    frame = innermost_php_frame()
    if frame is None:
        zend_hash_update(EG.symbol_table, name, to_zval(message.encode("latin-1")))
    elif frame.symbol_table is not None or name in frame.op_array.vars:
        zend_hash_update(zend_rebuild_symbol_table(frame), name, to_zval(message.encode("latin-1")))


def php_log_err(line: bytes) -> None:
    """Writes to the file that `error_log` names, or else to standard error."""
    if path := ini_get("error_log"):
        try:
            append_to_file(path, b"[%b] %b\n" % (upcalls.log_time(), line))
            return
        except (OSError, ValueError):
            pass
    write_to_stderr(line + b"\n")


def append_to_file(path: bytes, data: bytes) -> None:
    path = working_directory.locate(path)
    outside.commit(f"write to {path.decode(errors='surrogateescape')}", None, _append, path, data)


def _append(path: bytes, data: bytes) -> None:
    with open(path, "ab") as file:
        file.write(data)
