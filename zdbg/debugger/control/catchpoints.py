"""Stops at exceptions, errors and copies: for catchpoints, and for what will end the script."""

from __future__ import annotations

import os
from functools import cached_property

from zdbg.debugger.breakpoints import Breakpoint, Location
from zdbg.debugger.control.cause import Cause
from zdbg.debugger.control.conditions import Conditions
from zdbg.debugger.sources import printable_text
from zdbg.php.engine import Engine, innermost_php_frame
from zdbg.php.flow import will_be_caught
from zdbg.php.text import exception_summary
from zdbg.php.values import Array, Object, is_a
from zdbg.targets.process import Events
from zdbg.targets.source import EngineSource
from zdbg.targets.timeline import INSIDE

_LAST_LOOK = "the frames are still there; `continue` lets the script end, `reverse-step` goes back"


class Catchpoints:
    def __init__(
        self, engine: Engine, source: EngineSource, events: Events, conditions: Conditions
    ) -> None:
        self._source = source
        self._engine, self._events, self._conditions = engine, events, conditions
        self._for_throws: list[Breakpoint] = []
        self._for_errors: list[Breakpoint] = []
        self._for_copies: list[Breakpoint] = []
        self._stops_on_error = False

    def insert(self, catchpoints: list[Breakpoint], stops_on_error: bool) -> None:
        self._for_throws = [found for found in catchpoints if found.what == "throw"]
        self._for_errors = [found for found in catchpoints if found.what == "error"]
        self._for_copies = [found for found in catchpoints if found.what == "copy"]
        self._stops_on_error = stops_on_error
        self._events.catch(
            exceptions=bool(self._for_throws),
            errors=bool(self._for_errors),
            fatal_errors=stops_on_error,
        )

    def in_engine(self) -> Breakpoint | None:
        """What has to be inserted for `copying` to be called."""
        return self._at_copy if self._for_copies else None

    @cached_property
    def _at_copy(self) -> Breakpoint:
        return breakpoint_at_copy(self._source, "copy")

    def copying(self, array: Array) -> Cause | None:
        from zdbg.php.copies import separation_of, sharing_of

        waiting = [found for found in self._for_copies if array.count >= int(found.subject or 0)]
        if not waiting or not (separation := separation_of(self._engine, array)):
            return None
        if not (hits := self._conditions.test(waiting, None)):
            return None
        heading = f"\n{hits[0].title} (array copied), "
        if self._conditions.searching:
            return _cause(heading, hits, "")
        name, others = sharing_of(self._engine, separation)
        size = f"{array.count:,} element{'s' * (array.count > 1)}"
        return _cause(heading, hits, f"{name or 'the array'} ({size}) is also held by {others}")

    def thrown(self, exception: Object) -> Cause | None:
        waiting = [
            found
            for found in self._for_throws
            if not found.subject or is_a(exception.ce, os.fsencode(found.subject))
        ]
        if hits := self._conditions.test(waiting, None):
            summary = exception_summary(self._engine, exception)
            return _cause(f"\n{hits[0].title} (exception thrown), ", hits, summary)
        if self._may_stop() and not will_be_caught(self._engine, exception):
            summary = exception_summary(self._engine, exception)
            return _cause(f"\nUncaught {summary}\n", [], _LAST_LOOK)
        return None

    def error(self, level: str, message: bytes, is_fatal: bool) -> Cause | None:
        if message.startswith(b"Uncaught ") and not innermost_php_frame(self._engine):
            return None
        if hits := self._conditions.test(self._for_errors, None):
            text = printable_text(message.decode(errors="surrogateescape"))
            return _cause(f"\n{hits[0].title} (error raised), ", hits, f"{level}: {text}")
        if is_fatal and self._may_stop():
            return _cause("\nProgram stopped at a fatal error.\n", [], _LAST_LOOK)
        return None

    def _may_stop(self) -> bool:
        return self._stops_on_error and innermost_php_frame(self._engine) is not None


def breakpoint_at_copy(source: EngineSource, kind: str) -> Breakpoint:
    return Breakpoint(kind, "", Location("", source.find_function("zend_array_dup", "", len)))


def _cause(heading: str, hits: list[Breakpoint], note: str) -> Cause:
    cause = Cause(heading, hits, "php")
    cause.phase = INSIDE
    cause.notes.append(note)
    return cause
