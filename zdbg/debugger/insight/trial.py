"""Runs an opline's real handler in a fork that is thrown away, and notes what happens."""

from __future__ import annotations

import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from zdbg.debugger.control.catching import exception_summary
from zdbg.debugger.insight.calls import Call, CallTracer, error_name
from zdbg.debugger.insight.census import Census, routine_label
from zdbg.debugger.insight.differences import Comparison, Differences
from zdbg.php.names import class_name, printable, quoted
from zdbg.vm.clock import clock
from zdbg.vm.compiler.listing import list_opline, operand_text
from zdbg.vm.constants import CONST_PERSISTENT, IS_TMP_VAR, IS_VAR, ZEND_USER_CLASS
from zdbg.vm.globals import EG
from zdbg.vm.hooks import hooks
from zdbg.vm.opcodes import ZEND_OP_DATA
from zdbg.vm.outside import Outside, outside
from zdbg.vm.specialiser.probes import allow_fusion
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Op
from zdbg.vm.upcalls import Bailout
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import Zval

#: A handler that has called back into PHP, or a built-in, is given up after so long.
_MOST_OPLINES, _MOST_SECONDS = 100_000, 5
_MOST_EVENTS, _MOST_OUTPUT = 8, 400
#: So far in the past that none of the real run's alarms comes due.
_ASIDE = -(1 << 60)


class Outcome(NamedTuple):
    """Plain data."""

    handler: Call
    #: None if the handler did not come to its end.
    differences: Differences | None
    effects: list[str]
    sequel: str
    cautions: list[str]


class _GivenUp(BaseException):
    pass


class Trial:
    def __init__(self, frame: ExecuteData, before: Census, operands: list[Zval]) -> None:
        self._frame, self._before, self._operands = frame, before, operands
        self._opline, self._call = frame.opline, frame.call
        self._declared = _declarations()
        self._events: list[str] = []
        self._cautions: dict[str, None] = {}
        self._output: dict[int, bytearray] = {}

    def run(self) -> Outcome:
        tracer = self._tracer()
        self._listen()
        differences = None
        try:
            sequel = self._sequel(self._run_handler(tracer))
        except Bailout:
            sequel = f"the script ends, with exit status {EG.exit_status}"
        except _GivenUp as reason:
            sequel = f"not known: the handler had not finished after {reason}"
        else:
            after = Census(self._frame, EG.current_execute_data)
            comparison = Comparison(self._before, after, tracer.copies)
            differences = comparison.differences(self._operands)
            self._note_frames_and_names()
        effects = self._events[:_MOST_EVENTS] + ["... and more"] * (
            len(self._events) > _MOST_EVENTS
        )
        effects += [*_callback_lines(tracer.callbacks), *self._output_lines()]
        return Outcome(tracer.handler, differences, effects, sequel, list(self._cautions))

    def _tracer(self) -> CallTracer:
        names = {root.zval: root.name for root in reversed(self._before.roots.values())}
        op, frame = self._opline, self._frame
        if not op.result_type & (IS_TMP_VAR | IS_VAR):
            return CallTracer(names, None)
        result = frame.slots[op.result_slot]
        names[result] = operand_text(frame.func, op.result_type, op.result)
        return CallTracer(names, result)

    def _run_handler(self, tracer: CallTracer) -> int:
        allow_fusion(False)
        clock.now = _ASIDE
        clock.at(_ASIDE + _MOST_OPLINES, lambda _: _give_up(f"{_MOST_OPLINES:,} oplines inside it"))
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
        output += data[: _MOST_OUTPUT + 1 - len(output)]

    def _error(self, level: int, message: str) -> None:
        text = quoted(message.encode("latin-1", "replace"), _MOST_OUTPUT)
        hidden = "" if level & EG.error_reporting else ", which error_reporting hides"
        self._events.append(f"raises {error_name(level)}: {text}{hidden}")

    def _thrown(self, exception: ZendObject) -> None:
        self._events.append(f"throws {exception_summary(exception)}")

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
            label = routine_label(call.func)
            self._events.append(f"pushes a frame for a call of {label}, at {call.address:#x}")
        self._events += [f"declares {it}" for it in _declarations() if it not in self._declared]

    def _output_lines(self) -> Iterator[str]:
        for descriptor, data in self._output.items():
            where = " on standard error" if descriptor == 2 else ""
            yield f"prints {quoted(data, _MOST_OUTPUT)}{where}"

    def _sequel(self, ret: int) -> str:
        frame = EG.current_execute_data if ret else self._frame
        if ret < 0 or frame is None:
            return f"execute_ex returns, and {routine_label(self._frame.func)} gives up control"
        if frame.opline is EG.exception_op:
            place = routine_label(frame.func)
            return f"HANDLE_EXCEPTION looks for a catch or a finally in {place}"
        op = frame.opline
        if op is EG.call_trampoline_op:
            return "CALL_TRAMPOLINE hands the call to the magic method"
        place = "" if frame is self._frame else f" of {routine_label(frame.func)}"
        text = f"opline {op.index}{place}, line {op.lineno}:  {list_opline(frame.func, op)}"
        jumped = frame is self._frame and _jumps(self._opline, op)
        return f"a jump to {text}" if jumped else text


def _jumps(start: Op, end: Op) -> bool:
    if start is EG.call_trampoline_op:
        return False
    following = start.next
    return end is not following and not (following.opcode == ZEND_OP_DATA and end is following.next)


def _give_up(reason: str) -> None:
    raise _GivenUp(reason)


def _is_unrecorded() -> bool:
    """In the past, the outside answers from the log what it answered the first time."""
    return outside.position >= len(outside.log or ())


def _declarations() -> dict[str, None]:
    functions = (
        f"function {routine_label(function)}"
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


def _callback_lines(callbacks: Counter[str]) -> Iterator[str]:
    for name, count in islice(callbacks.items(), _MOST_EVENTS):
        yield f"runs {name}{f' {count} times' * (count > 1)}, before this opline ends"
