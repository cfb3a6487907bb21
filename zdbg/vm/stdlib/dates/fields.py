"""The parts of a date as numbers."""

from __future__ import annotations

from zdbg.vm.stdlib.builtin.declarations import Refusal, builtin
from zdbg.vm.stdlib.dates.calendar import Moment
from zdbg.vm.stdlib.dates.formatting import DAYS, MONTHS, format_date
from zdbg.vm.stdlib.dates.now import zif_time
from zdbg.vm.stdlib.dates.zones import default_zone
from zdbg.vm.stdlib.strings.common import c_int
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import new_list, new_map


def _moment(timestamp: int | None) -> Moment:
    return Moment(zif_time() if timestamp is None else timestamp, default_zone())


@builtin(failure=False)
def zif_getdate(timestamp: int | None = None) -> ZendArray:
    t = _moment(timestamp)
    clock = {b"seconds": t.second, b"minutes": t.minute, b"hours": t.hour}
    day = {b"mday": t.day, b"wday": t.weekday % 7, b"mon": t.month, b"year": t.year}
    names = {b"weekday": DAYS[t.weekday - 1].encode(), b"month": MONTHS[t.month - 1].encode()}
    return new_map({**clock, **day, b"yday": t.day_of_year, **names, b"0": t.timestamp})


@builtin(failure=False)
def zif_localtime(timestamp: int | None = None, associative_array: bool = False) -> ZendArray:
    t = _moment(timestamp)
    fields = {
        b"tm_sec": t.second,
        b"tm_min": t.minute,
        b"tm_hour": t.hour,
        b"tm_mday": t.day,
        b"tm_mon": t.month - 1,
        b"tm_year": t.year - 1900,
        b"tm_wday": t.weekday % 7,
        b"tm_yday": t.day_of_year,
        b"tm_isdst": int(t.is_summer),
    }
    return new_map(fields) if associative_array else new_list(fields.values())


@builtin(failure=False)
def zif_idate(format: bytes, timestamp: int | None = None) -> int:
    if len(format) != 1:
        raise Refusal("idate format is one char")
    if format not in b"BdjhgHGiILmnstUwWyYzZ":
        raise Refusal("Unrecognized date format token.")
    return c_int(int(format_date(format.decode(), _moment(timestamp))))
