"""debug_backtrace() and debug_print_backtrace()."""

from __future__ import annotations

import itertools
from typing import Any

from zdbg.vm.constants import IS_ARRAY, IS_OBJECT
from zdbg.vm.runtime.execution.backtrace import zend_fetch_debug_backtrace
from zdbg.vm.runtime.operations.conversions import hash_of, zval_get_bytes
from zdbg.vm.runtime.request.output import php_output_write
from zdbg.vm.stdlib.builtin import (
    builtin,
)
from zdbg.vm.stdlib.classes.core_constants import (
    DEBUG_BACKTRACE_IGNORE_ARGS,
    DEBUG_BACKTRACE_PROVIDE_OBJECT,
)
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.zval import Zval, zval_ptr_dtor


@builtin
def zif_debug_backtrace(options: int = DEBUG_BACKTRACE_PROVIDE_OBJECT, limit: int = 0) -> ZendArray:
    provide_object = bool(options & DEBUG_BACKTRACE_PROVIDE_OBJECT)
    return zend_fetch_debug_backtrace(
        True, provide_object, not options & DEBUG_BACKTRACE_IGNORE_ARGS, limit
    )


@builtin
def zif_debug_print_backtrace(options: int = 0, limit: int = 0) -> None:
    trace = zif_debug_backtrace(options, limit)
    entries = [
        {key.val: cell.value for key, cell in entry.value.items()} for entry in trace.values()
    ]
    for entry, caller in itertools.pairwise(entries):
        if _name(caller) == "Closure->__invoke":  # here it counts as a built-in like any other
            entry.pop(b"file", None)
    for number, entry in enumerate(entries):
        _print_entry(number, entry)
    zval_ptr_dtor(to_zval(trace))


def _name(entry: dict[bytes, Any]) -> str:
    return "".join(f"{entry.get(key, '')}" for key in (b"class", b"type", b"function"))


def _print_entry(number: int, entry: dict[bytes, Any]) -> None:
    _print(f"#{number:<2} {_name(entry)}(")
    for position, argument in enumerate(entry[b"args"].values() if b"args" in entry else ()):
        _print(", " if position else "")
        _print_flat(argument, [])
    _print(f") called at [{entry[b'file']}:{entry[b'line']}]\n" if b"file" in entry else ")\n")


def _print_flat(z: Zval, open_values: list[object]) -> None:
    """As print_r() on one line, except that a reference is only converted to a string."""
    if z.type not in (IS_ARRAY, IS_OBJECT):
        php_output_write(zval_get_bytes(z))
        return
    _print("Array (" if z.type == IS_ARRAY else f"{z.value.ce.name} Object (")
    if z.value in open_values:
        _print(" *RECURSION*")
        return
    open_values.append(z.value)
    table = hash_of(z)
    for position, (key, element) in enumerate(list(table.items())):
        label = b"%d" % (key % 2**64) if isinstance(key, int) else key.val
        php_output_write(b"%b[%b] => " % (b"," if position else b"", label))
        _print_flat(element, open_values)
    open_values.pop()
    _print(")")


def _print(text: str) -> None:
    php_output_write(text.encode("latin-1"))
