"""Runs an opline's real handler in a fork that is thrown away, and notes what happens."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable
from inspect import cleandoc
from itertools import chain
from typing import Any, TypeVar

from zdbg.php.explain.tracing import MOST_OUTPUT, Trace, raises
from zdbg.php.names import class_name, function_label, printable
from zdbg.php.text import exception_summary
from zdbg.php.values import Counted
from zdbg.system.forks import in_throwaway_fork
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.targets.builtin.explain.calls import CallTracer, error_name
from zdbg.vm.clock import clock
from zdbg.vm.constants import CONST_PERSISTENT, ZEND_USER_CLASS
from zdbg.vm.globals import EG
from zdbg.vm.hooks import hooks
from zdbg.vm.opcodes import OPCODE_NAMES
from zdbg.vm.outside import Outside, outside
from zdbg.vm.specialiser.definitions import KIND_NAMES, definitions
from zdbg.vm.specialiser.exact import set_exact, unprobed_code
from zdbg.vm.specialiser.probes import allow_fusion
from zdbg.vm.specialiser.table import GRID_KINDS, specialisations, zend_vm_decode
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Op
from zdbg.vm.upcalls import Bailout
from zdbg.vm.values.heap import heap
from zdbg.vm.values.object import ZendObject

T = TypeVar("T")

#: A handler that has called back into PHP, or a built-in, is given up after so long.
_MOST_OPLINES, _MOST_SECONDS = 100_000, 5
_SIDE = len(GRID_KINDS)
#: So far in the past that none of the real run's alarms comes due.
_LONG_AGO = -(1 << 60)


class BuiltinHandlerTracer:
    #: The heap grows downwards, so whatever is made later lies below this address.
    _heap_top = 0

    def purpose(self, opline: Any) -> str:
        return cleandoc(opline.handler.__doc__ or "")

    def opline_of(self, handler: Any) -> Op | None:
        return handler.python_frame.f_locals.get("opline")

    def choice(self, opline: Any) -> list[str]:
        return _choice(opline)

    def in_a_copy(self, function: Callable[[], T]) -> T:
        def untraced() -> T:
            sys.settrace(None)
            return sys.call_tracing(function, ())  # a stop may be inside a trace function

        return in_throwaway_fork(untraced)

    def trace(self, frame: Any, names: dict[Any, str], result: object) -> Trace:
        self._heap_top, trace = heap.top, Trace()
        _Run(frame, trace).run(CallTracer(trace, names, result))
        return trace

    def is_new(self, value: Counted) -> bool:
        return value.address < self._heap_top


def _choice(op: Op) -> list[str]:
    row, column = zend_vm_decode[op.op1_type], zend_vm_decode[op.op2_type]
    kinds = [KIND_NAMES[GRID_KINDS[number]] for number in (row, column)]
    lines = [
        f"{op.handler.__name__}, for op1 {kinds[0]} and op2 {kinds[1]}",
        f"zend_opcode_handlers[{op.opcode} * {_SIDE**2} + {row} * {_SIDE} + {column} = "
        f"{(op.opcode * _SIDE + row) * _SIDE + column}]: {OPCODE_NAMES[op.opcode]} is {op.opcode}, "
        + ", ".join(dict.fromkeys([f"{kinds[0]} is {row}", f"{kinds[1]} is {column}"])),
    ]
    definition = definitions[op.opcode]
    unheeded = [name for name in ("op1", "op2") if not getattr(definition, name)]
    if unheeded:
        lines.append(f"this handler serves every kind of {' and '.join(unheeded)}")
    if "TMPVAR" in op.handler.__name__:
        lines.append("TMPVAR serves both TMP and VAR")
    return lines


class _GivenUp(BaseException):
    pass


class _Run:
    def __init__(self, frame: ExecuteData, trace: Trace) -> None:
        self._frame, self._trace = frame, trace
        self._opline, self._call = frame.opline, frame.call
        self._declared = _declarations()
        self._events, self._output = trace.events, trace.output
        self._cautions: dict[str, None] = {}

    def run(self, tracer: CallTracer) -> None:
        trace = self._trace
        self._listen()
        try:
            if (status := self._run_handler(tracer)) >= 0:
                trace.next_frame = EG.current_execute_data if status else self._frame
        except Bailout:
            trace.exit_status = EG.exit_status
        except _GivenUp as reason:
            trace.given_up_after = str(reason)
        else:
            self._note_frames_and_names()
        trace.cautions += self._cautions

    def _run_handler(self, tracer: CallTracer) -> int:
        allow_fusion(False)
        set_exact(False)  # so that breakpoints make no difference to what is shown
        if (handler := self._opline.handler) in specialisations:
            handler.__code__ = unprobed_code(handler)
        clock.now = _LONG_AGO
        clock.at(
            _LONG_AGO + _MOST_OPLINES, lambda _: _give_up(f"{_MOST_OPLINES:,} oplines inside it")
        )
        signal.signal(signal.SIGALRM, lambda *_: _give_up(f"{_MOST_SECONDS} seconds"))
        signal.alarm(_MOST_SECONDS)
        sys.settrace(tracer)
        try:
            return self._opline.handler(self._frame)
        finally:
            sys.settrace(None)
            signal.alarm(0)

    # What happens

    def _listen(self) -> None:
        hooks.write, hooks.error, hooks.thrown = self._write, self._error, self._thrown
        hooks.compiled, hooks.note = lambda op_array: None, lambda text: None
        outside.muted = True
        vars(outside).update(ask=self._ask, change=self._change)

    def _write(self, descriptor: int, data: bytes) -> None:
        output = self._output.setdefault(descriptor, bytearray())
        output += data[: MOST_OUTPUT + 1 - len(output)]

    def _error(self, level: int, message: str) -> None:
        text, is_reported = message.encode("latin-1", "replace"), bool(level & EG.error_reporting)
        self._events.append(raises(error_name(level), text, is_reported))

    def _thrown(self, exception: ZendObject) -> None:
        self._events.append(f"throws {exception_summary(BuiltinEngine(), exception)}")

    def _ask(self, question: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
        if _is_unrecorded():
            self._cautions["it asks the world outside, which may answer differently next time"] = (
                None
            )
        return Outside.ask(outside, question, *arguments, **named)

    def _change(
        self, pretended: Any, action: Callable[..., Any], *arguments: Any, **named: Any
    ) -> Any:
        if _is_unrecorded() and action is hooks.read:
            self._cautions["it reads standard input; none was taken, so it saw the end"] = None
        elif _is_unrecorded():
            self._cautions["it acts on the world outside, or waits; that was only pretended"] = None
        return Outside.change(outside, pretended, action, *arguments, **named)

    def _note_frames_and_names(self) -> None:
        call = self._frame.call
        if call is not None and call is not self._call and call.prev_execute_data is self._call:
            label = function_label(call.common)
            self._events.append(f"pushes a frame for a call of {label}, at {call.address:#x}")
        self._events += [f"declares {it}" for it in _declarations() if it not in self._declared]


def _give_up(reason: str) -> None:
    raise _GivenUp(reason)


def _is_unrecorded() -> bool:
    """In the past, the outside answers from the log what it answered the first time."""
    return outside.position >= len(outside.log or ())


def _declarations() -> dict[str, None]:
    functions = (
        f"function {function_label(function)}"
        for key, function in EG.function_table.items()
        if isinstance(function, OpArray) and not key.startswith(b"\0")
    )
    classes = (
        f"class {class_name(ce)}"
        for key, ce in EG.class_table.items()
        if ce.type == ZEND_USER_CLASS and not key.startswith(b"\0")
    )
    constants = (
        f"constant {printable(constant.name.val)}"
        for constant in EG.zend_constants.values()
        if not constant.flags & CONST_PERSISTENT
    )
    return dict.fromkeys(chain(functions, classes, constants))
