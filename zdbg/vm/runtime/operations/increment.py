"""++ and -- on values of any type."""

from __future__ import annotations

from zdbg.vm.constants import (
    FAILURE,
    IS_DOUBLE,
    IS_LONG,
    IS_NULL,
    IS_STRING,
    SUCCESS,
    ZEND_LONG_MAX,
    ZEND_LONG_MIN,
)
from zdbg.vm.runtime.operations.numeric import parse_number
from zdbg.vm.values.native import assign
from zdbg.vm.values.separation import SEPARATE_STRING
from zdbg.vm.values.string import zend_string_write
from zdbg.vm.values.zval import ZVAL_DEREF, ZVAL_LONG, Zval

#: What a carry turns each of these into, and what it puts in front of a string that has run out.
_ROLL_OVER = bytes.maketrans(b"zZ9", b"aA0")
_NEW_FIRST = bytes.maketrans(b"zZ9", b"aA1")


def increment_function(op1: Zval) -> int:
    """Adds one. Null becomes 1, and a string that is no number counts on: "Az" to "Ba"."""
    op1 = ZVAL_DEREF(op1)
    if op1.type == IS_NULL:
        ZVAL_LONG(op1, 1)
    elif not _step_number(op1, 1):
        if op1.type != IS_STRING:
            return FAILURE
        increment_string(op1)
    return SUCCESS


def decrement_function(op1: Zval) -> int:
    """Takes one away. Null, and a string that is neither a number nor empty, stay as they are."""
    op1 = ZVAL_DEREF(op1)
    if op1.type == IS_STRING and not op1.value.val:
        assign(op1, -1)
    elif not _step_number(op1, -1) and op1.type != IS_STRING:
        return FAILURE
    return SUCCESS


def _step_number(op1: Zval, step: int) -> bool:
    if op1.type == IS_LONG or op1.type == IS_DOUBLE:
        number = op1.value
    elif op1.type != IS_STRING or (number := parse_number(op1.value.val, 0)) is None:
        return False
    fits = ZEND_LONG_MIN <= number + step <= ZEND_LONG_MAX
    assign(op1, number + step if fits else float(number) + step)
    return True


def increment_string(str: Zval) -> None:
    """Counts on like an odometer. The carry stops at a byte that is no letter or digit."""
    val = str.value.val
    head = val.rstrip(b"zZ9")
    tail = val[len(head) :].translate(_ROLL_OVER)
    if not head:
        assign(str, (val[:1].translate(_NEW_FIRST) or b"1") + tail)
        return
    last = head[-1] + 1 if head[-1:].isalnum() else head[-1]
    SEPARATE_STRING(str)
    for offset, byte in enumerate((last, *tail), len(head) - 1):
        zend_string_write(str.value, offset, byte)
