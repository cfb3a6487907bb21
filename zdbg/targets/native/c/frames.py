"""The C stack at a stop, with a frame for each handler that is running."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice

from zdbg.cview.stop import REGISTERS
from zdbg.cview.value import Value
from zdbg.errors import MemoryFault
from zdbg.targets.native.c.operands import operand_variables
from zdbg.targets.native.c.parameters import parameters_at_entry, parameters_lost
from zdbg.targets.native.c.symbols import NativeSymbol
from zdbg.targets.native.c.target import NativeCTarget
from zdbg.targets.native.process.backtrace import Frame
from zdbg.targets.native.process.events import Opline
from zdbg.targets.native.process.x86 import Registers

_EXECUTE_EX = "execute_ex"


class NativeFrame:
    """A stock PHP has no lines, and no locals but what the opline or the registers tell."""

    file = ""
    line = 0

    def __init__(
        self,
        name: str,
        symbol: NativeSymbol | None,
        pc: int,
        stack_pointer: int,
        variables: Callable[[], dict[str, Value]] = dict,
    ) -> None:
        self.name, self.symbol, self.pc, self.stack_pointer = name, symbol, pc, stack_pointer
        #: The `zend_execute_data` of a handler, or of a built-in at its entry. Otherwise 0.
        self.execute_data = 0
        self._find_variables = variables

    def __eq__(self, other: object) -> bool:
        """Whether the two stand for one call, at one stop."""
        return isinstance(other, NativeFrame) and self._call == other._call

    def __hash__(self) -> int:
        return hash(self._call)

    @property
    def _call(self) -> tuple[str, int]:
        return self.name, self.stack_pointer

    @cached_property
    def _variables(self) -> dict[str, Value]:
        return self._find_variables()

    @property
    def _parameters(self) -> tuple[str, ...]:
        if self.symbol is None:
            return ()
        return REGISTERS[:1] if self.symbol.kind == "handler" else self.symbol.parameters

    def names(self) -> list[str]:
        return list(self._variables)

    def arguments(self) -> list[tuple[str, Value | None]]:
        return [(n, value) for n, value in self._variables.items() if n in self._parameters]

    def locals(self) -> list[tuple[str, Value | None]]:
        return [(n, value) for n, value in self._variables.items() if n not in self._parameters]

    def variable(self, name: str) -> Value | None:
        is_known = self.symbol is not None and name in self.symbol.variable_names()
        return self._variables.get(name) if is_known else None


def c_frames(target: NativeCTarget, opline: Opline | None = None) -> Iterator[NativeFrame]:
    """Innermost first. `opline` is the event, if the stop is before one.

    The first frame of a handler or at a function's entry needs no unwinding, as conditions want.
    """
    assert target.inferior
    registers, unwound = target.inferior.registers, target.inferior.backtrace()
    running = _running_frames(target)
    if opline:
        name, pc = target.facts.handlers[opline.slot], target.inferior.handlers[opline.slot]
        yield _handler_frame(target, name, pc, registers.rsp, opline.execute_data, opline.opline)
        first = _function_frame(target, _EXECUTE_EX, pc, registers.rsp)
    elif entered := _entry_frame(target, registers):
        first = entered
    else:
        yield from _unwound_frames(target, unwound, running, 0)
        return
    yield first
    if first.name == _EXECUTE_EX:
        next(running, None)
    yield from _unwound_frames(target, islice(unwound, 1, None), running, 1)


def _unwound_frames(
    target: NativeCTarget, unwound: Iterator[Frame], running: Iterator[int], first_depth: int
) -> Iterator[NativeFrame]:
    #: The function of a handler that is not inlined in execute_ex, if it has a symbol.
    called: NativeFrame | None = None
    for depth, (pc, stack_pointer, *_) in enumerate(unwound, first_depth):
        name = target.symbols.function_at(pc - bool(depth)) or "??"
        frame = _function_frame(target, name, pc, stack_pointer)
        if frame.symbol and frame.symbol.kind == "handler" and not called:
            called = frame
            continue
        if name == _EXECUTE_EX:
            called = _running_handler(target, next(running, 0), called or frame) or called
        yield from filter(None, (called, frame))
        called = None
    yield from filter(None, [called])


def _entry_frame(target: NativeCTarget, registers: Registers) -> NativeFrame | None:
    position = target.symbols.at(registers.rip)
    symbol = target.symbols.find(position.name) if position and not position.offset else None
    if symbol is None or symbol.kind == "handler" or symbol.address != registers.rip:
        return None
    variables = partial(parameters_at_entry, target, symbol)
    frame = NativeFrame(symbol.name, symbol, registers.rip, registers.rsp, variables)
    frame.execute_data = registers.rdi if symbol.kind == "builtin" else 0
    return frame


def _function_frame(target: NativeCTarget, name: str, pc: int, stack_pointer: int) -> NativeFrame:
    if name == "??" or (symbol := target.symbols.find(name)) is None:
        return NativeFrame(name, None, pc, stack_pointer)
    return NativeFrame(name, symbol, pc, stack_pointer, partial(parameters_lost, target, symbol))


def _handler_frame(
    target: NativeCTarget, name: str, pc: int, stack_pointer: int, execute_data: int, opline: int
) -> NativeFrame:
    symbol = target.symbols.find(name)

    def variables() -> dict[str, Value]:
        frame = target.pointer("zend_execute_data", execute_data)
        op = target.pointer("const zend_op", opline)
        definition = symbol and symbol.definition
        operands = operand_variables(target, definition, execute_data, opline) if definition else {}
        return {"execute_data": frame, "opline": op, **operands}

    frame = NativeFrame(name, symbol, pc, stack_pointer, variables)
    frame.execute_data = execute_data
    return frame


def _running_handler(
    target: NativeCTarget, execute_data: int, place: NativeFrame
) -> NativeFrame | None:
    """The frame of the handler of a PHP frame's opline, as if it were inlined at `place`."""
    try:
        opline = target.executor.opline(execute_data)
        found = target.symbols.at(target.pointer("zend_op", opline)["handler"].integer())
    except MemoryFault:
        return None
    if found is None or place.name not in (_EXECUTE_EX, found.name):
        return None
    return _handler_frame(target, found.name, place.pc, place.stack_pointer, execute_data, opline)


def _running_frames(target: NativeCTarget) -> Iterator[int]:
    """The PHP frame that each call of execute_ex has come to, innermost first."""
    is_waiting = False
    try:
        for frame in target.executor.frames():
            if target.executor.runs_php(frame):
                if not is_waiting:
                    yield frame.integer()
                info = frame["This.u1.type_info"].integer()
                is_waiting = not info & target.facts.constants["ZEND_CALL_TOP"]
    except MemoryFault:
        return
