"""print_r."""

from __future__ import annotations

from zdbg.vm.constants import IS_ARRAY, IS_OBJ_APPLY_COUNT, IS_OBJECT
from zdbg.vm.macro import build
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.runtime.reporting.output_buffers import STDFLAGS, OutputHandler
from zdbg.vm.runtime.request.output import OG, zend_write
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
        zend_print_zval_r(var, b"")
        return True
    output = OutputHandler(None, 0, STDFLAGS)  # which also catches what __debugInfo prints
    zend_print_zval_r(var, b"")
    text = bytes(output.buffer)
    output.end(discard=True)
    return text


def zend_print_zval_r(expr: Zval, indent: bytes) -> None:
    zend_print_zval_r_ex(expr, indent)


def zend_print_zval_r_ex(expr: Zval, indent: bytes) -> None:
    expr = ZVAL_DEREF(expr)
    if expr.type == IS_ARRAY:
        zend_write(b"Array\n")
        if expr.value.apply_count:
            zend_write(b" *RECURSION*")
            return
        table = expr.value
        table.apply_count += 1
        print_hash(table, indent, False)
        table.apply_count -= 1
    elif expr.type == IS_OBJECT:
        _print_object(expr, indent)
    else:
        zend_print_zval_ex(expr)


def zend_print_zval_ex(expr: Zval) -> None:
    zend_write(zval_get_bytes(expr))


def _print_object(expr: Zval, indent: bytes) -> None:
    obj = expr.value
    zend_write(until_nul(obj.ce.name.val))
    zend_write(b" Object\n")
    if obj.flags & IS_OBJ_APPLY_COUNT:
        zend_write(b" *RECURSION*")
        return
    table, is_temp = obj.handlers.get_debug_info(expr)
    obj.flags += 1
    print_hash(table, indent, True)
    obj.flags -= 1
    if is_temp:
        zval_ptr_dtor_nogc(new_zval(IS_ARRAY, table))


def print_hash(table: ZendArray, indent: bytes, is_object: bool) -> None:
    _write_indented(indent, b"(\n")
    for key, value in table.items():
        label = property_label(key, b"") if is_object or isinstance(key, int) else key.val
        _write_indented(indent + b"    ", b"[", label, b"] => ")
        zend_print_zval_r_ex(value, indent + b" " * 8)
        zend_write(b"\n")
    _write_indented(indent, b")\n")


def _write_indented(indent: bytes, *pieces: bytes) -> None:
    """PHP writes each space by itself. That is slow, so it is only done while it can be seen."""
    if build.exact and OG.active is None:
        for piece in (*[b" "] * len(indent), *pieces):
            zend_write(piece)
    else:
        zend_write(indent + b"".join(pieces))
