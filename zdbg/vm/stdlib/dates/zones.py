"""Time zones, from the system's database."""

from __future__ import annotations

from contextlib import suppress
from functools import cache

from zdbg.vm.constants import E_NOTICE, E_WARNING
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.request.ini import ini_get
from zdbg.vm.stdlib.builtin import Refusal, builtin
from zdbg.vm.stdlib.strings.common import INT_MAX
from zdbg.vm.values.string import cstr
from zdbg.vm.values.zval import Zval

#: Seconds east of UTC, whether it is summer time, and the abbreviation.
Rule = tuple[int, bool, str]


class Zone:
    """One that never leaves UTC, and so needs no database."""

    def __init__(self, name: str, abbreviation: str = "UTC") -> None:
        self.name = name
        self._abbreviation = abbreviation

    def rule_at(self, timestamp: int) -> Rule:
        return 0, False, self._abbreviation

    def timestamp_of(self, local: int) -> int:
        """A time that the clocks skip or repeat is settled as PHP settles it."""
        guess = self.rule_at(local)[0]
        better = self.rule_at(local - guess)[0]
        exists = self.rule_at(local - better)[0] == better
        return local - (better if exists else min(guess, better))


class NamedZone(Zone):
    def __init__(self, name: str, key: str) -> None:
        from zoneinfo import ZoneInfo

        super().__init__(name)
        self._info = ZoneInfo(key)

    def rule_at(self, timestamp: int) -> Rule:
        """PHP 7.0 knows only the changes that fit in 32 bits."""
        from datetime import datetime

        local = datetime.fromtimestamp(max(-INT_MAX - 2, min(timestamp, INT_MAX)), self._info)
        offset = local.utcoffset()
        return int(offset.total_seconds()) if offset else 0, bool(local.dst()), local.tzname() or ""


UTC = Zone("UTC")
GMT = Zone("UTC", "GMT")
_chosen: list[Zone] = []


@cache
def _find_zone(spelling: bytes) -> Zone | None:
    """A name is found in any case, and keeps the case it was given in."""
    name = cstr(spelling)
    if name.upper() == "UTC":
        return Zone(name)
    from zoneinfo import available_timezones

    with suppress(KeyError, ValueError, OSError):
        return NamedZone(name, name)
    keys = [key for key in available_timezones() if key.lower() == name.lower()]
    return NamedZone(name, keys[0]) if keys else None


def configured_zone() -> Zone | None:
    """None if `date.timezone` decides, and names no zone."""
    return _chosen[0] if _chosen else _find_zone(ini_get("date.timezone") or b"UTC")


def default_zone() -> Zone:
    if (zone := configured_zone()) is None:
        name, choice = ini_get("date.timezone") or b"", "we selected the timezone 'UTC' for now."
        php_error_docref(E_WARNING, f"Invalid date.timezone value '{cstr(name)}', {choice}")
    return zone or UTC


@builtin(failure=False)
def zif_date_default_timezone_set(timezone_identifier: bytes) -> bool:
    if (zone := _find_zone(timezone_identifier)) is None:
        raise Refusal(f"Timezone ID '{cstr(timezone_identifier)}' is invalid", level=E_NOTICE)
    _chosen[:] = [zone]
    return True


@builtin
def zif_date_default_timezone_get(*_: Zval) -> bytes:
    return default_zone().name.encode()
