"""Arrays made from nothing: ranges, fills and padding."""

from __future__ import annotations

import itertools
import math

from zdbg.vm.constants import HT_MAX_SIZE, IS_DOUBLE, IS_LONG, IS_STRING, IS_UNDEF, ZEND_LONG_MAX
from zdbg.vm.runtime.operations.conversions import zval_get_double, zval_get_long
from zdbg.vm.runtime.operations.numeric import parse_number
from zdbg.vm.stdlib.arrays.elements import (
    cells_of_type,
    copy_cells,
    entries,
    fill_hashed,
    keyed_array,
    packed_array,
    renumber,
    require_buckets,
    set_by_value,
)
from zdbg.vm.stdlib.arrays.splicing import NEXT_ELEMENT_OCCUPIED
from zdbg.vm.stdlib.builtin import ArrayZval, Refusal, builtin
from zdbg.vm.values.array import ZendArray, array_init
from zdbg.vm.values.string import zend_string_init
from zdbg.vm.values.zval import Z_TRY_ADDREF, ZVAL_DEREF, Zval

_STEP_TOO_LARGE = "step exceeds the specified range"
_MOST_PADDING = 1 << 20


@builtin(failure=False)
def zif_range(low: Zval, high: Zval, step: Zval | None = None) -> ZendArray:
    """Integers, floats or letters from `low` to `high`, upwards or downwards."""
    stride = 1.0 if step is None else abs(zval_get_double(step))
    kinds = {low.type, high.type}
    if kinds == {IS_STRING} and low.value.val and high.value.val:
        kinds = {_numeric_type(low), _numeric_type(high)}
    else:
        kinds.add(IS_LONG)
    if IS_DOUBLE in kinds or (step is not None and _numeric_type(step) == IS_DOUBLE):
        cells = _floats(zval_get_double(low), zval_get_double(high), stride)
    elif IS_LONG in kinds:
        cells = _integers(zval_get_long(low), zval_get_long(high), stride)
    else:
        cells = _letters(low.value.val[0], high.value.val[0], stride)
    return packed_array(cells)


def _numeric_type(z: Zval) -> int:
    if z.type == IS_STRING and (number := parse_number(z.value.val, 0)) is not None:
        return IS_LONG if isinstance(number, int) else IS_DOUBLE
    return z.type


def _between(low: int, high: int, step: int) -> range:
    return range(low, high + 1, step) if low <= high else range(low, high - 1, -step)


def _too_long(low: float, high: float) -> Refusal:
    start, end = (round(bound) for bound in sorted((low, high)))
    return Refusal(f"The supplied range exceeds the maximum array size: start={start} end={end}")


def _letters(low: int, high: int, stride: float) -> list[Zval]:
    if low != high and not 1 <= stride < 2**63:
        raise Refusal(_STEP_TOO_LARGE)
    codes = _between(low, high, int(stride) if low != high else 1)
    return cells_of_type(IS_STRING, [zend_string_init(bytes([code])) for code in codes])


def _integers(low: int, high: int, stride: float) -> list[Zval]:
    if stride == 0 or (low != high and not 1 <= stride < abs(high - low) + 1):
        raise Refusal(_STEP_TOO_LARGE)
    step = int(stride) if low != high else 1
    count = abs(high - low) // step + 1
    if count >= HT_MAX_SIZE:
        raise _too_long(low, high)
    require_buckets(count)
    return cells_of_type(IS_LONG, _between(low, high, step))


def _floats(low: float, high: float, stride: float) -> list[Zval]:
    if math.isinf(low) or math.isinf(high):
        raise Refusal(f"Invalid range supplied: start={low:.0f} end={high:.0f}")
    distance = abs(high - low)
    if not distance > 0:
        return cells_of_type(IS_DOUBLE, [low])
    if not 0 < stride <= distance:
        raise Refusal(_STEP_TOO_LARGE)
    if distance / stride + 1 >= HT_MAX_SIZE:
        raise _too_long(low, high)
    count = int(distance / stride + 1.5)
    require_buckets(count)
    step = stride if low < high else -stride
    numbers = [low, *(low + i * step for i in range(1, count))]
    if (numbers[-1] - high) * step > 0:
        numbers.pop()
    return cells_of_type(IS_DOUBLE, numbers)


def _repeat(value: Zval, count: int) -> list[Zval]:
    if value.type > IS_DOUBLE:
        value.value.refcount += count
    return cells_of_type(value.type, itertools.repeat(value.value, count))


@builtin
def zif_array_fill(start_key: int, num: int, value: Zval) -> ZendArray:
    """`num` times the same value. After a negative first key, the others count from zero."""
    if num < 0:
        raise Refusal("Number of elements can't be negative")
    if num >= HT_MAX_SIZE:
        raise Refusal("Too many elements")
    if start_key + num - 1 > ZEND_LONG_MAX:
        raise Refusal(NEXT_ELEMENT_OCCUPIED)
    if not num:
        return array_init()
    if 0 <= start_key < num:
        require_buckets(start_key + num)
        ht = packed_array(cells_of_type(IS_UNDEF, [0] * start_key) + _repeat(value, num))
        ht.count = num
        return ht
    require_buckets(num)
    ht, second = array_init(num), max(start_key + 1, 0)
    fill_hashed(ht, [start_key, *range(second, second + num - 1)], _repeat(value, num))
    return ht


@builtin
def zif_array_fill_keys(keys: ZendArray, value: Zval) -> ZendArray:
    """The same value under each of the given keys."""
    ht = array_init(keys.count)
    for key in keys.values():
        Z_TRY_ADDREF(value)
        set_by_value(ht, ZVAL_DEREF(key), value)
    return ht


@builtin
def zif_array_pad(array: ArrayZval, pad_size: int, pad_value: Zval) -> ZendArray | Zval:
    """Lengthens an array to `pad_size`: at its start if that is negative."""
    missing = abs(pad_size) - array.value.count
    if missing > _MOST_PADDING:
        raise Refusal(f"You may only pad up to {_MOST_PADDING} elements at a time")
    if missing <= 0:
        return array
    require_buckets(abs(pad_size))
    keys, cells = entries(array.value)
    cells = copy_cells(cells)
    at = 0 if pad_size < 0 else len(cells)
    keys[at:at], cells[at:at] = range(missing), _repeat(pad_value, missing)
    return keyed_array(renumber(keys), cells, abs(pad_size))
