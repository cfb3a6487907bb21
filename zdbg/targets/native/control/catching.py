"""Learns of exceptions and errors, by breakpoints in the functions that raise them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from zdbg.errors import DebuggerError
from zdbg.php.values import is_a
from zdbg.targets.native.control.breakpoints import Handler, SharedBreakpoints
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process.events import Breakpoint
from zdbg.targets.native.process.sandbox import Sandbox
from zdbg.targets.process import Listener

_THROW = "zend_throw_exception_internal"
#: A fatal error has been shown by the time that PHP calls this, and its frames are still there.
_GIVE_UP = "zend_objects_store_mark_destructed"
#: Every error passes through the first of these that a PHP has. Its fourth argument is the message.
_RAISE = "zend_error_zstr_at", "zend_observer_error_notify"
#: PHP 7.4 has neither. Each of these has its format as the argument of that number.
_RAISE_BY_FORMAT = {
    "zend_error": 1,
    "zend_error_noreturn": 1,
    "zend_error_at": 3,
    "zend_error_at_noreturn": 3,
}
_ALWAYS_FATAL = "E_ERROR", "E_CORE_ERROR", "E_COMPILE_ERROR"
_LONGEST_MESSAGE, _WORDS_ON_STACK = 1 << 16, 8


class NativeEvents:
    listener: Listener

    def __init__(self, focus: Focus, breakpoints: SharedBreakpoints) -> None:
        self._focus, self._c, self._breakpoints = focus, focus.c, breakpoints
        self._wanted = False, False, False
        #: The opline at which an error has been reported that may yet turn out to be fatal.
        self._reported_at = -1

    def catch(self, exceptions: bool, errors: bool, fatal_errors: bool) -> None:
        if (exceptions, errors, fatal_errors) == self._wanted:
            return
        self._wanted, symbols = (exceptions, errors, fatal_errors), self._focus.process.symbols
        handlers: dict[str, Handler] = {}
        if exceptions or fatal_errors:
            handlers[_THROW] = self._thrown
        if errors or fatal_errors:
            handlers[_GIVE_UP] = self._giving_up
        if errors and (name := next(filter(symbols.program.image.symbols.get, _RAISE), None)):
            handlers[name] = self._raised
        elif errors:
            handlers |= dict.fromkeys(_RAISE_BY_FORMAT, self._raised_by_format)
        self._breakpoints.replace("catch", {symbols[name]: it for name, it in handlers.items()})

    @contextmanager
    def showing(self, frame: Any, opline: Any) -> Iterator[None]:
        engine = self._focus.engine
        engine.shown_at = self._c.executor.shown_at = frame.address, opline.address
        try:
            yield
        finally:
            engine.shown_at = self._c.executor.shown_at = None

    def _thrown(self, event: Breakpoint) -> None:
        """It is called without an exception to throw the pending one again."""
        if address := event.arguments[0]:
            symbol = self._c.symbols.find(_THROW)
            if symbol and symbol.type.parameters[0].target.tag == "_zval_struct":  # before PHP 8
                address = self._c.pointer("zval", address)["value.obj"].integer()
            exception = self._focus.engine.object_at(address)
            if exception and is_a(exception.ce, b"Throwable"):  # not what unwinds a dropped fiber
                self.listener.thrown(exception)

    @cached_property
    def _levels(self) -> dict[int, str]:
        bits = self._c.facts.constants.items()
        return {bit: name for name, bit in bits if name.startswith("E_") and bit.bit_count() == 1}

    def _level(self, bits: int) -> str:
        return self._levels.get(bits & -bits, "E_ERROR")

    def _raised(self, event: Breakpoint) -> None:
        message = self._c.pointer("zend_string", event.arguments[3])["val"]
        self._report(event.arguments[0], message.c_string(_LONGEST_MESSAGE))

    def _raised_by_format(self, event: Breakpoint) -> None:
        process = self._focus.process
        name = next(it for it in _RAISE_BY_FORMAT if process.symbols[it] == event.address)
        stack = process.read(process.registers.rsp + 8, 8 * _WORDS_ON_STACK)
        words = *event.arguments[_RAISE_BY_FORMAT[name] :], *memoryview(stack).cast("Q")
        text = bytearray(_LONGEST_MESSAGE >> 4)
        with suppress(DebuggerError), Sandbox(process) as sandbox:
            sandbox.call(process.symbols["ap_php_slprintf"], text, len(text), *words)
        self._report(event.arguments[0], bytes(text).partition(b"\0")[0])

    def _report(self, bits: int, message: bytes) -> None:
        if (level := self._level(bits)) not in _ALWAYS_FATAL:
            self._reported_at = self._focus.process.count
            self.listener.error(level, message, False)

    def _giving_up(self, _: Breakpoint) -> None:
        last = self._c.variable("core_globals")
        level, message = self._level(last["last_error_type"].integer()), last["last_error_message"]
        is_told = level not in _ALWAYS_FATAL and self._reported_at == self._focus.process.count
        if message.integer() and not is_told:
            text = message["val"] if message.type.target.has_members else message
            self.listener.error(level, text.c_string(_LONGEST_MESSAGE), True)
