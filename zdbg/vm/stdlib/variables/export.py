"""var_export."""

from __future__ import annotations

from zdbg.vm.constants import (
    E_WARNING,
    IS_ARRAY,
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_OBJECT,
    IS_STRING,
    IS_TRUE,
)
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.core.mangling import unmangle_property_name
from zdbg.vm.runtime.operations.numeric import format_double
from zdbg.vm.runtime.request.ini import ini_int
from zdbg.vm.runtime.request.output import php_output_write
from zdbg.vm.stdlib.builtin import (
    builtin,
)
from zdbg.vm.values.array import Key
from zdbg.vm.values.zval import ZVAL_DEREF, Zval


@builtin
def zif_var_export(var: Zval, return_: bool = False) -> bytes | None:
    """Prints a value as PHP code, or gives that code."""
    parts: list[bytes] = []
    php_var_export_ex(var, b"", parts)
    if return_:
        return b"".join(parts)
    php_output_write(b"".join(parts))
    return None


def php_var_export_ex(struc: Zval, indent: bytes, parts: list[bytes]) -> None:
    struc = ZVAL_DEREF(struc)
    if struc.type != IS_ARRAY and struc.type != IS_OBJECT:
        parts.append(_export_scalar(struc))
        return
    is_array = struc.type == IS_ARRAY
    table = struc.value if is_array else struc.value.handlers.get_properties(struc)
    if table.apply_count:
        parts.append(b"NULL")
        zend_error(E_WARNING, "var_export does not handle circular references")
        return
    if indent:
        parts.append(b"\n" + indent)
    parts.append(b"array (\n" if is_array else struc.value.ce.name.val + b"::__set_state(array(\n")
    table.apply_count += 1
    for key, value in table.items():
        parts.append(b"%b  %b => " % (indent if is_array else indent + b" ", _label(key, is_array)))
        php_var_export_ex(value, indent + b"  ", parts)
        parts.append(b",\n")
    table.apply_count -= 1
    parts.append(indent + (b")" if is_array else b"))"))


def _label(key: Key, in_array: bool) -> bytes:
    if isinstance(key, int):
        return b"%d" % key
    return _export_string(key.val) if in_array else _quote(unmangle_property_name(key.val)[1])


def _export_scalar(z: Zval) -> bytes:
    if z.type == IS_LONG:
        return b"%d" % z.value
    if z.type == IS_STRING:
        return _export_string(z.value.val)
    if z.type == IS_DOUBLE:
        text = format_double(z.value, ini_int("serialize_precision"))
        return text + b".0" if text.lstrip(b"-").isdigit() else text
    return b"true" if z.type == IS_TRUE else b"false" if z.type == IS_FALSE else b"NULL"


def _export_string(val: bytes) -> bytes:
    return _quote(val).replace(b"\0", b"' . \"\\0\" . '")


def _quote(val: bytes) -> bytes:
    return b"'%b'" % val.replace(b"\\", b"\\\\").replace(b"'", b"\\'")
