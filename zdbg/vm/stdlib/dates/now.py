"""Reading the clock, and waiting."""

from __future__ import annotations

import time

from zdbg.vm.outside import outside
from zdbg.vm.stdlib.builtin import Refusal, builtin
from zdbg.vm.stdlib.dates.zones import default_zone
from zdbg.vm.stdlib.random import php_combined_lcg
from zdbg.vm.stdlib.strings.common import until_nul
from zdbg.vm.values.native import Native, new_map
from zdbg.vm.values.zval import Zval

_MILLION = 1_000_000
_BILLION = 1_000_000_000
_LONGEST_SLEEP = 0xFFFFFFFF


def _microseconds() -> int:
    return time.time_ns() // 1000


def _now() -> tuple[int, int]:
    return divmod(outside.ask(_microseconds), _MILLION)


@builtin
def zif_time(*_: Zval) -> int:
    return _now()[0]


@builtin
def zif_microtime(get_as_float: bool = False) -> bytes | float:
    seconds, micro = _now()
    return seconds + micro / _MILLION if get_as_float else b"0.%06d00 %d" % (micro, seconds)


@builtin
def zif_gettimeofday(get_as_float: bool = False) -> Native:
    if get_as_float:
        return zif_microtime(True)
    seconds, micro = _now()
    offset, is_summer, _ = default_zone().rule_at(seconds)
    zone = {b"minuteswest": int(-offset / 60), b"dsttime": int(is_summer)}
    return new_map({b"sec": seconds, b"usec": micro, **zone})


@builtin
def zif_uniqid(prefix: bytes = b"", more_entropy: bool = False) -> bytes:
    _sleep(1 / _MILLION)  # so that no two calls see the same time
    unique = until_nul(prefix) + b"%08x%05x" % _now()
    return unique + b"%.8f" % (php_combined_lcg() * 10) if more_entropy else unique


def _sleep(seconds: float) -> None:
    """A debugger's Ctrl+C stops the script inside the wait, which then goes on, as under gdb."""
    outside.change(None, time.sleep, min(seconds, _LONGEST_SLEEP))


@builtin(failure=False)
def zif_sleep(seconds: int) -> int:
    if seconds < 0:
        raise Refusal("Number of seconds must be greater than or equal to 0")
    _sleep(seconds & 0xFFFFFFFF)
    return 0


@builtin
def zif_usleep(micro_seconds: int) -> None:
    if micro_seconds < 0:
        raise Refusal("Number of microseconds must be greater than or equal to 0")
    _sleep((micro_seconds & 0xFFFFFFFF) / _MILLION)


@builtin
def zif_time_nanosleep(seconds: int, nanoseconds: int) -> bool:
    for name, value in ("seconds", seconds), ("nanoseconds", nanoseconds):
        if value < 0:
            raise Refusal(f"The {name} value must be greater than 0")
    if nanoseconds >= _BILLION:
        raise Refusal("nanoseconds was not in the range 0 to 999 999 999 or seconds was negative")
    _sleep(seconds + nanoseconds / _BILLION)
    return True


@builtin
def zif_time_sleep_until(timestamp: float) -> bool:
    left = timestamp - outside.ask(_microseconds) / _MILLION
    if left < 0:
        raise Refusal("Sleep until to time is less than current time")
    if not left < _LONGEST_SLEEP**2:  # also NAN
        return False
    _sleep(left)
    return True
