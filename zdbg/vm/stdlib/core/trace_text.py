"""An exception's trace as text. A script can replace the trace, so nothing in it is trusted."""

from __future__ import annotations

from zdbg.vm.constants import (
    E_WARNING,
    IS_ARRAY,
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_STRING,
    IS_TRUE,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.hash import zend_hash_str_find
from zdbg.vm.values.string import cstr, zend_string_hash
from zdbg.vm.values.zval import ZVAL_DEREF, Zval

_ESCAPES = {byte: f"\\x{byte:02X}" for byte in (*range(32), *range(127, 256))}
_ESCAPES |= {
    ord(char): f"\\{letter}" for char, letter in zip("\n\r\t\f\v\\\x1b", "nrtfv\\e", strict=True)
}
_WORDS = {IS_NULL: "NULL", IS_FALSE: "false", IS_TRUE: "true", IS_ARRAY: "Array"}
_SHOWN_BYTES = 15


def trace_text(trace: ZendArray) -> str:
    lines = []
    for key, entry in trace.items():
        if entry.type == IS_ARRAY:
            lines.append(_place(entry.value) + _call(entry.value))
        else:
            index = key if isinstance(key, int) else zend_string_hash(key.val)
            zend_error(E_WARNING, f"Expected array for frame {index}")
    return "\n".join(f"#{number} {line}" for number, line in enumerate([*lines, "{main}"]))


def _place(entry: ZendArray) -> str:
    file, line = zend_hash_str_find(entry, b"file"), zend_hash_str_find(entry, b"line")
    if file is None:
        return "[internal function]: "
    if file.type != IS_STRING:
        zend_error(E_WARNING, "Function name is no string")
        return "[unknown function]"
    if line is not None and line.type != IS_LONG:
        zend_error(E_WARNING, "Line is no long")
        line = None
    return f"{file.value}({0 if line is None else line.value}): "


def _call(entry: ZendArray) -> str:
    name = "".join(_name_part(entry, key) for key in ("class", "type", "function"))
    arguments = zend_hash_str_find(entry, b"args")
    if arguments is not None and arguments.type != IS_ARRAY:
        zend_error(E_WARNING, "args element is no array")
        arguments = None
    cells = [] if arguments is None else arguments.value.values()
    return f"{name}({', '.join(_argument(ZVAL_DEREF(cell)) for cell in cells)})"


def _name_part(entry: ZendArray, key: str) -> str:
    part = zend_hash_str_find(entry, key.encode())
    if part is not None and part.type != IS_STRING:
        zend_error(E_WARNING, f"Value for {key} is no string")
        return "[unknown]"
    return "" if part is None else f"{part.value}"


def _argument(z: Zval) -> str:
    if z.type == IS_STRING:
        shown = z.value.val[:_SHOWN_BYTES].decode("latin-1").translate(_ESCAPES)
        return f"'{shown}...'" if len(z.value.val) > _SHOWN_BYTES else f"'{shown}'"
    if z.type == IS_OBJECT:
        return f"Object({z.value.ce.name})"
    if z.type == IS_DOUBLE:
        return f"{z.value:.{min(abs(EG.precision), 1000)}G}"  # C's own format, which writes 1E+25
    return _WORDS.get(z.type) or cstr(zval_get_bytes(z))
