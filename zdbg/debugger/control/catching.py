"""Stops at exceptions and errors: for catchpoints, and for what is about to end the script."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.motions import Cause
from zdbg.debugger.php_code import will_be_caught
from zdbg.debugger.sources import printable_text
from zdbg.debugger.timeline import INSIDE
from zdbg.vm import constants
from zdbg.vm.constants import IS_STRING
from zdbg.vm.runtime.core.exceptions import MESSAGE_SLOT
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.runtime.reporting.error_display import FATAL_ERRORS
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import ZVAL_DEREF

if TYPE_CHECKING:
    from zdbg.debugger.control.inferior import Inferior


class Catching:
    def __init__(self, inferior: Inferior) -> None:
        self._inferior = inferior
        self._session = inferior.session
        self._catchpoints: list[Breakpoint] = []
        self._stops_on_error = False

    def plant(self, catchpoints: list[Breakpoint], stops_on_error: bool) -> None:
        self._catchpoints, self._stops_on_error = catchpoints, stops_on_error

    def thrown(self, exception: ZendObject) -> None:
        inferior = self._inferior
        if inferior.busy or not (self._catchpoints or self._stops_on_error):
            return
        waiting = [found for found in self._waiting("throw") if _is_a(exception.ce, found.subject)]
        if hits := inferior.planting.test(waiting, None):
            self._stop(
                f"\n{hits[0].title} (exception thrown), ", hits, exception_summary(exception)
            )
        elif self._may_stop() and not self._is_caught(exception):
            self._stop(f"\nUncaught {exception_summary(exception)}\n", [], _LAST_LOOK)

    def _is_caught(self, exception: ZendObject) -> bool:
        self._inferior.busy = True
        caught = will_be_caught(exception)
        self._inferior.busy = False
        return caught

    def error(self, level: int, message: str) -> None:
        inferior = self._inferior
        if inferior.busy or (message.startswith("Uncaught ") and not innermost_php_frame()):
            return
        if hits := inferior.planting.test(self._waiting("error"), None):
            text = printable_text(message.encode("latin-1").decode(errors="surrogateescape"))
            name = next(name for name, bit in _error_levels() if level & bit)
            self._stop(f"\n{hits[0].title} (error raised), ", hits, f"{name}: {text}")
        elif level & FATAL_ERRORS and self._may_stop():
            self._stop("\nProgram stopped at a fatal error.\n", [], _LAST_LOOK)

    def _waiting(self, event: str) -> list[Breakpoint]:
        return [found for found in self._catchpoints if found.what == event]

    def _may_stop(self) -> bool:
        return self._stops_on_error and innermost_php_frame() is not None

    def _stop(self, heading: str, hits: list[Breakpoint], note: str) -> None:
        cause = Cause(heading, hits, "php")
        cause.phase = INSIDE
        cause.notes.append(note)
        self._inferior.motion.notice(cause)


_LAST_LOOK = "the frames are still there; `continue` lets the script end, `reverse-step` goes back"


def _error_levels() -> Iterator[tuple[str, int]]:
    return ((name, bit) for name, bit in vars(constants).items() if name.startswith("E_"))


def _is_a(ce: ClassEntry | None, name: str) -> bool:
    wanted = os.fsencode(name).lower().lstrip(b"\\")
    while name and ce is not None:
        if any(found.name.val.lower() == wanted for found in (ce, *ce.interfaces)):
            return True
        ce = ce.parent
    return not name


def exception_summary(exception: ZendObject) -> str:
    message = ZVAL_DEREF(exception.properties_table[MESSAGE_SLOT])
    text = message.value.val[:200] if message.type == IS_STRING else b""
    words = b": ".join(filter(None, (exception.ce.name.val.partition(b"\0")[0], text)))
    return printable_text(words.decode(errors="surrogateescape"))
