"""print_r."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.constants import E_ERROR, IS_ARRAY, IS_OBJ_APPLY_COUNT, IS_OBJECT
from zdbg.vm.runtime.conversions import zval_get_bytes
from zdbg.vm.runtime.errors import php_error_docref
from zdbg.vm.runtime.output import OG, php_output_write
from zdbg.vm.stdlib.builtin import (
    builtin,
)
from zdbg.vm.stdlib.strings.common import until_nul
from zdbg.vm.stdlib.variables.dump import property_label
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.zval import ZVAL_DEREF, Zval, new_zval, zval_ptr_dtor_nogc


@builtin(failure=False)
def zif_print_r(var: Zval, return_: bool = False) -> bytes | bool:
    """Prints a value for people to read, or gives that text."""
    if not return_:
        zend_print_zval_r(php_output_write, var, b"")
        return True
    if OG.running is not None:
        OG.active = OG.running = None
        php_error_docref(
            E_ERROR, "Cannot use output buffering in output buffering display handlers"
        )
    parts: list[bytes] = []
    zend_print_zval_r(parts.append, var, b"")
    return b"".join(parts)


def zend_print_zval_r(write: Callable[[bytes], None], expr: Zval, indent: bytes) -> None:
    expr = ZVAL_DEREF(expr)
    if expr.type == IS_ARRAY:
        write(b"Array\n")
        if expr.value.apply_count:
            write(b" *RECURSION*")
            return
        table = expr.value
        table.apply_count += 1
        _print_hash(write, table, indent, False)
        table.apply_count -= 1
    elif expr.type == IS_OBJECT:
        _print_object(write, expr, indent)
    else:
        write(zval_get_bytes(expr))


def _print_object(write: Callable[[bytes], None], expr: Zval, indent: bytes) -> None:
    obj = expr.value
    write(until_nul(obj.ce.name.val) + b" Object\n")
    if obj.flags & IS_OBJ_APPLY_COUNT:
        write(b" *RECURSION*")
        return
    table, is_temp = obj.handlers.get_debug_info(expr)
    obj.flags += 1
    _print_hash(write, table, indent, True)
    obj.flags -= 1
    if is_temp:
        zval_ptr_dtor_nogc(new_zval(IS_ARRAY, table))


def _print_hash(
    write: Callable[[bytes], None], table: ZendArray, indent: bytes, is_object: bool
) -> None:
    write(indent + b"(\n")
    for key, value in table.items():
        label = property_label(key, b"") if is_object or isinstance(key, int) else key.val
        write(b"%b    [%b] => " % (indent, label))
        zend_print_zval_r(write, value, indent + b" " * 8)
        write(b"\n")
    write(indent + b")\n")
