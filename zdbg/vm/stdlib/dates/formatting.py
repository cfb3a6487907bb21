"""date() and its letters."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.stdlib.builtin import StringConstant, builtin
from zdbg.vm.stdlib.dates.calendar import Moment, days_in_month
from zdbg.vm.stdlib.dates.now import zif_time
from zdbg.vm.stdlib.dates.zones import GMT, UTC, Zone, configured_zone, default_zone
from zdbg.vm.stdlib.strings.common import c_int, empty_string
from zdbg.vm.values.string import ZendString

DATE_ATOM: StringConstant = b"Y-m-d\\TH:i:sP"
DATE_COOKIE: StringConstant = b"l, d-M-Y H:i:s T"
DATE_ISO8601: StringConstant = b"Y-m-d\\TH:i:sO"
DATE_RFC822: StringConstant = b"D, d M y H:i:s O"
DATE_RFC850: StringConstant = b"l, d-M-y H:i:s T"
DATE_RFC1036: StringConstant = DATE_RFC822
DATE_RFC1123: StringConstant = b"D, d M Y H:i:s O"
DATE_RFC2822: StringConstant = DATE_RFC1123
DATE_RFC3339: StringConstant = DATE_ATOM
DATE_RFC3339_EXTENDED: StringConstant = b"Y-m-d\\TH:i:s.vP"
DATE_RSS: StringConstant = DATE_RFC1123
DATE_W3C: StringConstant = DATE_ATOM

DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
MONTHS = (
    "January February March April May June July August September October November December".split()
)


def _offset(moment: Moment, separator: str) -> str:
    hours, minutes = divmod(abs(moment.offset) // 60, 60)
    return f"{'-' if moment.offset < 0 else '+'}{hours:02}{separator}{minutes:02}"


def _remainder(dividend: int, divisor: int) -> int:
    """As C's %, it has the sign of the dividend."""
    return -(-dividend % divisor) if dividend < 0 else dividend % divisor


def _suffix(day: int) -> str:
    return "th" if day // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")


_LETTERS: dict[str, Callable[[Moment], object]] = {
    "d": lambda t: f"{t.day:02}",
    "D": lambda t: DAYS[t.weekday - 1][:3],
    "j": lambda t: t.day,
    "l": lambda t: DAYS[t.weekday - 1],
    "S": lambda t: _suffix(t.day),
    "w": lambda t: t.weekday % 7,
    "N": lambda t: t.weekday,
    "z": lambda t: t.day_of_year,
    "W": lambda t: f"{t.week:02}",
    "o": lambda t: c_int(t.iso_year),
    "F": lambda t: MONTHS[t.month - 1],
    "m": lambda t: f"{t.month:02}",
    "M": lambda t: MONTHS[t.month - 1][:3],
    "n": lambda t: t.month,
    "t": lambda t: days_in_month(t.year, t.month),
    "L": lambda t: days_in_month(t.year, 2) - 28,
    "y": lambda t: f"{_remainder(c_int(t.year), 100):02}",
    "Y": lambda t: f"{'-' * (t.year < 0)}{abs(t.year):04}",
    "a": lambda t: "pm" if t.hour >= 12 else "am",
    "A": lambda t: "PM" if t.hour >= 12 else "AM",
    "B": lambda t: f"{int((_remainder(t.timestamp, 86400) + 3600) * 10 / 864) % 1000:03}",
    "g": lambda t: t.hour % 12 or 12,
    "G": lambda t: t.hour,
    "h": lambda t: f"{t.hour % 12 or 12:02}",
    "H": lambda t: f"{t.hour:02}",
    "i": lambda t: f"{t.minute:02}",
    "s": lambda t: f"{t.second:02}",
    "u": lambda t: "000000",
    "v": lambda t: "000",
    "I": lambda t: int(t.is_summer),
    "O": lambda t: _offset(t, ""),
    "P": lambda t: _offset(t, ":"),
    "T": lambda t: t.abbreviation,
    "e": lambda t: t.zone.name,
    "Z": lambda t: t.offset,
    "c": lambda t: format_date(f"{c_int(t.year):04}-m-d\\TH:i:sP", t),
    "r": lambda t: format_date(f"D, d M {c_int(t.year):04} H:i:s O", t),
    "U": lambda t: t.timestamp,
}


def format_date(format: str, moment: Moment) -> str:
    letters, text = iter(format), ""
    for letter in letters:
        if letter == "\\":
            text += next(letters, "\0")
        else:
            text += str(_LETTERS[letter](moment)) if letter in _LETTERS else letter
    return text


def _date(format: bytes, timestamp: int | None, zone: Zone) -> bytes | ZendString:
    moment = Moment(zif_time() if timestamp is None else timestamp, zone)
    return format_date(format.decode("latin-1"), moment).encode("latin-1") or empty_string()


@builtin(failure=False)
def zif_date(format: bytes, timestamp: int | None = None) -> bytes | ZendString:
    return _date(format, timestamp, default_zone())


@builtin(failure=False)
def zif_gmdate(format: bytes, timestamp: int | None = None) -> bytes | ZendString:
    return _date(format, timestamp, GMT)


def log_time() -> bytes:
    """A warning about the zone would have to be logged in turn, so there is none."""
    moment = Moment(zif_time(), configured_zone() or UTC)
    return format_date("d-M-Y H:i:s e", moment).encode("latin-1")
