"""Raising errors and throwing built-in exceptions, from any layer of the engine."""

from __future__ import annotations

from typing import NoReturn

from zdbg.vm.constants import (
    E_ERROR,
    E_WARNING,
    ZEND_EVAL,
    ZEND_EVAL_CODE,
    ZEND_INCLUDE,
    ZEND_INCLUDE_ONCE,
    ZEND_REQUIRE,
    ZEND_REQUIRE_ONCE,
)
from zdbg.vm.globals import CG, EG
from zdbg.vm.opcodes import ZEND_INCLUDE_OR_EVAL
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.runtime.core.missing_names import missing_name_note
from zdbg.vm.runtime.request.ini import ini_bool, ini_get
from zdbg.vm.structures.function import Function
from zdbg.vm.upcalls import Bailout, upcalls
from zdbg.vm.values.string import ZendString, cstr, intern


def zend_error(type: int, message: str) -> None:
    """Raises a notice, a warning or an error. The script's own handler may run, and may throw."""
    upcalls.error(type, message)


def zend_error_noreturn(type: int, message: str) -> NoReturn:
    """Raises an error that ends the script."""
    upcalls.error(type, message)
    raise Bailout


def php_error_docref(type: int, message: str, params: str = "") -> None:
    """Raises an error in the name of the running built-in: `strpos(): Empty needle`."""
    origin = active_function_name()
    frame = EG.current_execute_data
    if frame is not None and frame.runs_php and frame.opline.opcode == ZEND_INCLUDE_OR_EVAL:
        origin = INCLUDE_KEYWORDS[frame.opline.extended_value]
    call = f"{origin}({params})" if origin else "Unknown"
    if ini_bool("html_errors"):
        call, message = escape_html(call) + _manual_link(origin), escape_html(message)
    zend_error(type, f"{call}: {message}")


def _manual_link(function: str) -> str:
    if not function or not (root := ini_get("docref_root")):
        return ""
    scope, _, name = function.rpartition("::")
    page = f"{scope or 'function'}.{name.lstrip('_')}".replace("_", "-").lower()
    page += cstr(ini_get("docref_ext") or b"")
    return f" [<a href='{cstr(root)}{page}'>{page}</a>]"


INCLUDE_KEYWORDS = {
    ZEND_EVAL: "eval",
    ZEND_INCLUDE: "include",
    ZEND_INCLUDE_ONCE: "include_once",
    ZEND_REQUIRE: "require",
    ZEND_REQUIRE_ONCE: "require_once",
}


def escape_html(text: str) -> str:
    return text.translate({38: "&amp;", 60: "&lt;", 62: "&gt;", 34: "&quot;"})


def zend_throw_exception(class_name: str, message: str, code: int = 0) -> None:
    """Throws a new object of a built-in class."""
    upcalls.throw(class_name, message, code)


def zend_throw_exception_ex(class_name: str, message: str) -> None:
    """As zend_throw_exception, where C formats the message first."""
    zend_throw_exception(class_name, message)


def zend_throw_error(message: str, class_name: str = "Error") -> None:
    """Throws an Error. Where nothing could catch it, as in the compiler, it is a fatal error."""
    if EG.current_execute_data is None or CG.in_compilation:
        zend_error_noreturn(E_ERROR, message)
    zend_throw_exception(class_name, message)


def zend_type_error(message: str) -> None:
    """Throws a TypeError."""
    zend_throw_exception("TypeError", message)


def zend_internal_type_error(throw: bool, message: str) -> None:
    """Refuses the arguments of a built-in: with a TypeError in strict mode, else a warning."""
    if throw:
        zend_type_error(message)
    else:
        zend_error(E_WARNING, message)


def qualified_name(function: Function) -> str:
    """`name` or `Class::name`."""
    name = f"{function.function_name or 'main'}"
    return name if function.scope is None else f"{function.scope.name}::{name}"


def active_function_name() -> str:
    """The running function or method; empty if there is none."""
    frame = EG.current_execute_data
    if frame is None or frame.func is None or frame.func.type == ZEND_EVAL_CODE:
        return ""
    return qualified_name(frame.func)


def zend_get_executed_filename() -> ZendString:
    """The file of the innermost PHP code. The string is borrowed."""
    frame = innermost_php_frame()
    return intern(b"[no active file]") if frame is None else frame.op_array.filename


def zend_get_executed_lineno() -> int:
    """The line of the innermost PHP code."""
    frame = innermost_php_frame()
    if frame is None:
        return 0
    if frame.opline is EG.exception_op and EG.exception and EG.opline_before_exception:
        return EG.opline_before_exception.lineno
    return frame.opline.lineno


#: By part of a message: a note to follow the error, if that is ever shown and not caught.
error_notes: dict[str, str] = {}


def note_missing(kind: str, name: bytes) -> None:
    """Explains the coming error, if an undefined "function" or "class" is one of real PHP's."""
    if note := missing_name_note(kind, name):
        error_notes[f"{cstr(name)}()" if kind == "function" else f"'{cstr(name)}' not found"] = note
