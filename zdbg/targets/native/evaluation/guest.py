"""Runs code in a stopped PHP as if the selected frame had called it, at any kind of stop."""

from __future__ import annotations

import copy
import mmap
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self

from zdbg.cview.facts.table import Facts
from zdbg.errors import DebuggerError
from zdbg.php.engine import innermost_php_frame
from zdbg.targets.evaluation import FILE_NAME, TRIED_TO_END, uncaught
from zdbg.targets.native.engine import NativeEngine
from zdbg.targets.native.evaluation.patches import Patches
from zdbg.targets.native.process import events
from zdbg.targets.native.process.calls import Argument, CallFailed
from zdbg.targets.native.process.process import Process
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Class
from zdbg.targets.native.values.memory import PAGE, Record

Hook = Callable[[events.Breakpoint], None]

#: The script's own stack may be a fiber's small one, or have overflowed.
_STACK_SIZE, _STACK_RESERVE = 8 << 20, 64 << 10
#: They are cleared meanwhile. Whatever the script has pending is put aside so.
_CLEARED = "exception", "prev_exception", "fake_scope", "error_handling", "vm_interrupt"
_KEPT = "opline_before_exception", "exit_status"
_RAISE = "zend_error", "zend_error_unchecked", "zend_error_zstr"
#: A bailout that got past its hook faults here, rather than ending the request.
_NOWHERE = 8


class Abandoned(DebuggerError):
    """The code was left half way, and so the process is no longer sound."""


class Place(NamedTuple):
    """Addresses, each 0 if there is none."""

    selected: int = 0
    #: The frame that is running, and its opline, which the frame itself may not have been told.
    running: int = 0
    opline: int = 0


class Guest:
    def __init__(
        self, process: Process, facts: Facts, place: Place, write: Callable[[bytes], None]
    ) -> None:
        self.place, self._facts, self._write = place, facts, write
        #: Called at the entry of these functions.
        self.hooks: dict[int, Hook] = {}
        #: Asked about any other event.
        self.goes_on: Callable[[events.Event], bool] = lambda event: False
        self._top = self._script_buffer = self._script_fiber = 0
        #: The frame that was current at the stop.
        self.stopped = 0
        self._bind(process)

    def _bind(self, process: Process) -> None:
        self.process, self.engine = process, NativeEngine(self._facts)
        self.engine.look_at(process)
        self.memory = self.engine.memory
        self.patches, self._display, self._handler = (Patches(process) for _ in range(3))

    def in_copy(self, process: Process) -> Self:
        """The same visit, in a fork made during it."""
        other = copy.copy(self)
        other.hooks = {}
        other._bind(process)
        return other

    def record(self, name: str, struct: str) -> Record:
        return Record(self.memory, self.export(name), struct)

    def export(self, name: str) -> int:
        """0 in a version that lacks it."""
        program = self.process.symbols.program
        found = program.image.symbols.get(name)
        return program.bias + found[0] if found else 0

    def builtin(self, name: bytes, ce: Class | None = None) -> int:
        """Where the code of a built-in function or method is, or 0."""
        memory = self.memory
        table = ce.place("function_table") if ce else memory.executor.get("function_table")
        if (entry := Array(memory, table).find(name)) is None:
            return 0
        function = Record(memory, entry.pointer, "zend_internal_function")
        return function.get("handler") * (function.get("type") == memory.layout.internal_function)

    @property
    def result(self) -> int:
        """Room for a zval."""
        return self._top

    @contextmanager
    def visiting(self) -> Iterator[None]:
        tracee, access = self.process.tracee, mmap.PROT_READ | mmap.PROT_WRITE
        flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
        if (bottom := tracee.system_call("mmap", 0, _STACK_SIZE, access, flags, -1, 0)) < 0:
            raise DebuggerError("The program being debugged has no memory left for a call.")
        tracee.system_call("mprotect", bottom, PAGE, 0)
        self._top = bottom + _STACK_SIZE - PAGE
        try:
            self._set_script_aside(bottom)
            yield
        finally:
            if self.process.ending is None:
                self.patches.undo()
                tracee.system_call("munmap", bottom, _STACK_SIZE)

    def _set_script_aside(self, bottom: int) -> None:
        executor, patches, place = self.memory.executor, self.patches, self.place
        self.stopped = executor.get("current_execute_data")
        self._script_fiber = executor.optional("active_fiber")
        self._script_buffer = self._output_buffer()
        for member in filter(executor.has, _CLEARED):
            patches.set(executor, member, 0)
        for member in _KEPT:
            patches.keep(executor, member)
        patches.set(executor, "current_execute_data", place.selected)
        patches.set(executor, "bailout", _NOWHERE)
        if executor.has("stack_limit"):
            patches.set(executor, "stack_base", self._top)
            patches.set(executor, "stack_limit", bottom + _STACK_RESERVE)
        if place.running:
            patches.set(self.engine.frame_at(place.running), "opline", place.opline)
        if place.selected and (frame := self.engine.frame_at(place.selected)).runs_php:
            patches.set(frame, "opline", self.engine.current_opline(frame).address)

    def call(self, function: str | int, *arguments: Argument) -> events.Returned:
        hooks = {**self._own_hooks(), **self.hooks}
        hooks.pop(0, None)

        def goes_on(event: events.Event) -> bool:
            self.memory.clear()
            if isinstance(event, events.Breakpoint):
                hooks[event.address](event)
                return True
            if isinstance(event, events.Signal) and event.number == signal.SIGSTOP:  # Ctrl+Z
                self.process.signal = 0
                return True
            return self.goes_on(event)

        address = self.export(function) if isinstance(function, str) else function
        try:
            return self.process.call(
                address, *arguments, stack=self._top, stops=hooks, goes_on=goes_on
            )
        except CallFailed as failure:
            raise Abandoned(_reason(failure)) from None
        finally:
            if self.process.ending is None:
                self._display.undo()
                self._handler.undo()
            self.memory.clear()

    def raise_pending(self) -> None:
        """Drops the exception that the code has left, and tells of it."""
        if exception := self.engine.exception:
            is_exit = self.export("zend_is_unwind_exit") and (
                self.call("zend_is_unwind_exit", exception.address).value & 1
            )
            error = DebuggerError(TRIED_TO_END) if is_exit else uncaught(self.engine, exception)
            self.drop_exception()
            raise error

    def drop_exception(self) -> None:
        while self.engine.exception:  # its destructor may throw another
            self.call("zend_clear_exception")

    # Hooks

    def _own_hooks(self) -> dict[int, Hook]:
        hooks: dict[int, Hook] = {
            self.export("php_output_write"): self._on_output,
            self.export("_zend_bailout"): _on_bailout,
            self.process.symbols["exit"]: _on_bailout,
            self.memory.word(self.export("zend_error_cb")): self._on_display,
            self.export("zend_alter_ini_entry_ex"): lambda _: self._display.undo(),
            **dict.fromkeys(map(self.export, _RAISE), self._on_error),
        }
        if self._script_fiber:
            hooks[self.builtin(b"suspend", self.engine.find_class(b"Fiber"))] = self._on_suspend
        return hooks

    def _output_buffer(self) -> int:
        return self.record("output_globals", "zend_output_globals").get("active")

    def _on_output(self, event: events.Breakpoint) -> None:
        """It stays out of the script's buffers, and sends no headers. The code's own get it."""
        if self._output_buffer() not in (0, self._script_buffer):
            return
        tracee, (text, length, *_) = self.process.tracee, event.arguments
        self._write(tracee.memory.read(text, length))
        registers = tracee.registers
        registers.rax, registers.rip = length, tracee.memory.word(registers.rsp)
        registers.rsp += 8
        tracee.store_registers()

    def _on_error(self, _: events.Breakpoint) -> None:
        """A slip in what was typed is shown. The script's handler might log it: a change."""
        frame = innermost_php_frame(self.engine)
        if frame and frame.op_array.filename.val == FILE_NAME:
            self._handler.set(self.memory.executor, "user_error_handler_error_reporting", 0)

    def _on_display(self, _: events.Breakpoint) -> None:
        """An error is for the user to see, and not for the script's log."""
        self._handler.undo()
        self._display.undo()
        settings = self.record("core_globals", "php_core_globals")
        for member, value in ("display_errors", 1), ("log_errors", 0), ("html_errors", 0):
            self._display.set(settings, member, value)

    def _on_suspend(self, _: events.Breakpoint) -> None:
        if self.memory.executor.get("active_fiber") == self._script_fiber:
            raise Abandoned("Code called from zdbg cannot suspend the script's fiber.")


def _on_bailout(_: events.Breakpoint) -> None:
    raise Abandoned(TRIED_TO_END)


def _reason(failure: CallFailed) -> str:
    if isinstance(event := failure.event, events.Signal):
        name = f"{signal.Signals(event.number).name}, {signal.strsignal(event.number)}"
        return f"The program being debugged received signal {name}, in a function called from zdbg."
    return failure.message
