"""Runs one opline in a sandbox, and notes what happens."""

from __future__ import annotations

import signal
import time
from functools import cached_property
from itertools import islice

from zdbg.php.explain.tracing import Trace, raises
from zdbg.php.names import function_label, printable
from zdbg.php.text import exception_summary
from zdbg.php.values import Object
from zdbg.targets.native.control.breakpoints import SharedBreakpoints
from zdbg.targets.native.control.catching import NativeEvents
from zdbg.targets.native.engine import NativeEngine
from zdbg.targets.native.evaluation.declarations import declared
from zdbg.targets.native.evaluation.transcript import attending
from zdbg.targets.native.evaluation.writes import Writes
from zdbg.targets.native.explain.calls import CallTracer
from zdbg.targets.native.explain.pretender import Pretender
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process import events
from zdbg.targets.native.values.frames import Frame
from zdbg.targets.native.values.oplines import Opline
from zdbg.targets.native.values.zvals import Zval

#: A handler that has called back into PHP, or a built-in, is given up after so long.
_MOST_OPLINES, _MOST_SECONDS = 100_000, 5
_ENDINGS = "_zend_bailout", "zend_throw_unwind_exit"
#: Only these can make execute_ex return.
_LEAVING = "RETURN", "YIELD", "GENERATOR_", "HANDLE_EXCEPTION", "FAST_RET", "CALL_TRAMPOLINE"


class Trial:
    def __init__(self, focus: Focus) -> None:
        self._focus, self._engine, self._trace = focus, focus.engine, Trace()
        self._original = NativeEngine(focus.c.facts)
        self._original.look_at(focus.process)
        self.sandbox = Pretender(focus.process, self._trace)
        self.sandbox.stop_at = self.sandbox.count
        self.sandbox.resume()  # only as far as the handler

    def run(self, frame: Frame, names: dict[Zval, str], result: Zval | None) -> Trace:
        """The sandbox must be in focus."""
        sandbox, trace = self.sandbox, self._trace
        opline, pending = frame.opline, frame.get("call")
        self._calls = CallTracer(self._focus, trace, names, result, frame)
        self._catchpoints = SharedBreakpoints(self._focus)
        catching = NativeEvents(self._focus, self._catchpoints)
        catching.listener = self  # type: ignore[assignment]
        catching.catch(True, True, True)
        self._endings = {it.address for it in map(self._focus.c.symbols.find, _ENDINGS) if it}
        for address in self._endings:
            sandbox.breakpoints.add(address)
        self._calls.begin()
        if opline.name.removeprefix("ZEND_").startswith(_LEAVING):
            for caller in islice(sandbox.backtrace(), 1, 2):
                sandbox.breakpoints.add_return(caller.pc, caller.stack_pointer)
        deadline = time.monotonic() + _MOST_SECONDS
        with attending(sandbox.interrupt, lambda: self._give_up_after(deadline)):
            has_finished = self._run_handler()
        if has_finished:
            self._note_frames_and_names(frame, opline, pending)
        return trace

    def _give_up_after(self, deadline: float) -> None:
        if time.monotonic() > deadline:
            self.sandbox.interrupt()

    def _run_handler(self) -> bool:
        """Oplines that it has had run lie deeper on the C stack. The next one does not."""
        sandbox, trace = self.sandbox, self._trace
        stack, limit = sandbox.tracee.registers.rsp, sandbox.count + _MOST_OPLINES
        sandbox.stop_at = sandbox.count + 1
        while trace.exit_status is None and not trace.given_up_after:
            event = sandbox.resume()
            self._focus.moved()
            match event:
                case events.Opline() if sandbox.tracee.registers.rsp == stack:
                    trace.next_frame = self._engine.frame_at(event.execute_data)
                    return True
                case events.Opline(interrupted=False) if sandbox.count < limit:
                    sandbox.stop_at = limit
                case events.Opline(interrupted=False):
                    trace.given_up_after = f"{_MOST_OPLINES:,} oplines inside it"
                case events.Breakpoint() if event.address in self._endings:
                    trace.exit_status = self._engine.memory.executor.get("exit_status")
                case events.Breakpoint():
                    self._catchpoints.hit(event)
                    self._calls.entered(event.address)
                case events.Returned():
                    if not self._calls.returned(event):
                        return True
                    sandbox.stop_at = sandbox.count
                case events.Signal():
                    trace.given_up_after = f"crashing with {signal.Signals(event.number).name}"
                case events.Exiting() | events.Exited():
                    trace.exit_status = event.code or 0
                case _:
                    trace.given_up_after = f"{_MOST_SECONDS} seconds"
        return False

    def thrown(self, exception: Object) -> None:
        self._trace.events.append(f"throws {exception_summary(self._engine, exception)}")

    def error(self, level: str, message: bytes, is_fatal: bool) -> None:
        reported = self._engine.memory.executor.get("error_reporting")
        self._trace.events.append(
            raises(level, message, bool(reported & self._focus.c.facts.constants[level]))
        )

    def _note_frames_and_names(self, frame: Frame, opline: Opline, pending: int) -> None:
        trace, memory = self._trace, self._engine.memory
        if trace.next_frame == frame:
            call = frame.follow("call", Frame)
            if call and call.address != pending == call.get("prev_execute_data") and call.func:
                label = function_label(call.func)
                trace.events.append(f"pushes a frame for a call of {label}, at {call.address:#x}")
            if opline.name in ("ZEND_RECV_INIT", "ZEND_BIND_GLOBAL"):
                trace.passed_over = max(frame.opline.index - opline.index - 1, 0)
        for kind, name in declared(self._original.memory, memory):
            trace.events.append(f"declares {kind} {printable(name)}")

    @cached_property
    def _writes(self) -> Writes:
        return Writes(self.sandbox.pid, self._original.memory, self._engine.memory)

    def has_made(self, address: int) -> bool:
        if not self._writes.heap.is_in_use:
            return False
        block = self._writes.heap.block_at(address)
        if block is None:
            return self._writes.later_heap.block_at(address) is not None
        return self._writes.was_free(block)
