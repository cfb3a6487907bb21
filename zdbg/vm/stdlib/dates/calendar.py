"""Between timestamps and the Gregorian calendar, for any year."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from zdbg.vm.constants import E_DEPRECATED
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.operations.numeric import wrap_long
from zdbg.vm.stdlib.builtin import builtin
from zdbg.vm.stdlib.dates.now import zif_time
from zdbg.vm.stdlib.dates.zones import GMT, Zone, default_zone

_DAY = 86400
_EPOCH = date(1970, 1, 1).toordinal()
#: The calendar repeats, weekdays and all, after this many years and days.
_CYCLE_YEARS, _CYCLE_DAYS = 400, 146097


def _day_number(year: int, month: int, day: int) -> int:
    """Days since 1970. Months and days may be out of range."""
    cycles, month = divmod(year * 12 + month - 1, _CYCLE_YEARS * 12)
    first = date(_CYCLE_YEARS + month // 12, month % 12 + 1, 1)
    return first.toordinal() + (cycles - 1) * _CYCLE_DAYS + day - 1 - _EPOCH


def days_in_month(year: int, month: int) -> int:
    return _day_number(year, month + 1, 1) - _day_number(year, month, 1)


class Moment:
    """A timestamp as the clocks and calendars of a zone show it."""

    def __init__(self, timestamp: int, zone: Zone) -> None:
        self.timestamp, self.zone = timestamp, zone
        self.offset, self.is_summer, self.abbreviation = zone.rule_at(timestamp)
        days, seconds = divmod(timestamp + self.offset, _DAY)
        self.hour, self.minute, self.second = seconds // 3600, seconds // 60 % 60, seconds % 60
        cycles, ordinal = divmod(days + _EPOCH, _CYCLE_DAYS)
        twin, shift = date.fromordinal(ordinal + _CYCLE_DAYS), (cycles - 1) * _CYCLE_YEARS
        self.year, self.month, self.day = twin.year + shift, twin.month, twin.day
        iso_year, self.week, self.weekday = twin.isocalendar()
        self.iso_year = iso_year + shift
        self.day_of_year = days - _day_number(self.year, 1, 1)


def _make_time(zone: Zone, given: Sequence[int | None]) -> int:
    if given[0] is None:
        php_error_docref(E_DEPRECATED, "You should be using the time() function instead")
    now = Moment(zif_time(), zone)
    current = (now.hour, now.minute, now.second, now.month, now.day, now.year)
    hour, minute, second, month, day, year = [
        default if part is None else part for part, default in zip(given, current, strict=True)
    ]
    if 0 <= year <= 100:
        year += 2000 if year < 70 else 1900
    local = _day_number(year, month, day) * _DAY + hour * 3600 + minute * 60 + second
    return wrap_long(zone.timestamp_of(local))


@builtin(failure=False)
def zif_mktime(
    hour: int | None = None,
    min: int | None = None,
    sec: int | None = None,
    mon: int | None = None,
    day: int | None = None,
    year: int | None = None,
) -> int:
    return _make_time(default_zone(), (hour, min, sec, mon, day, year))


@builtin(failure=False)
def zif_gmmktime(
    hour: int | None = None,
    min: int | None = None,
    sec: int | None = None,
    mon: int | None = None,
    day: int | None = None,
    year: int | None = None,
) -> int:
    return _make_time(GMT, (hour, min, sec, mon, day, year))


@builtin(failure=False)
def zif_checkdate(month: int, day: int, year: int) -> bool:
    return 1 <= year <= 32767 and 1 <= month <= 12 and 1 <= day <= days_in_month(year, month)
