"""Follows the engine functions that a handler calls, by a breakpoint on each that has a name."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from zdbg.php.explain.tracing import DEEPEST_CALL, MOST_CALLS, MOST_CALLS_IN_ONE, Call, Trace
from zdbg.php.names import function_label
from zdbg.targets.native.explain.arguments import Arguments
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process import elf, events
from zdbg.targets.native.values.frames import Frame
from zdbg.targets.native.values.memory import Record
from zdbg.targets.native.values.zvals import Zval

#: Zend's ways of naming a function.
_ZEND_NAME = re.compile(
    r"_?(zendi?|zval|gc|instanceof|convert|object|compile|rebuild|is)_\w+|[a-z]\w+_function\w*"
    r"|php_(output_write|error_docref|var_\w+)|execute_ex|rc_dtor_func"
).fullmatch
#: They say nothing about the script.
_BOOKKEEPING = re.compile(
    r"_?zend_(mm_|get_executed_|is_(executing|compiling)|hash_func|string_hash_func|observer_"
    r"|get_(this_object|called_scope|type_by_const)|parse_(arg|va_)|vspprintf|v?strpprintf"
    r"|spprintf|new_interned|string_equal_val|stack_|llist_|signal|init_\w+_execute_data"
    r"|objects_(new|store_put)|object_std_init|exception_(save|restore)|release_fcall).*"
    r"|gc_remove_from_buffer"
).fullmatch
#: They are shown, but not what they call.
_CLOSED = re.compile(
    r"execute_ex|compile_\w+|php_(output_write|error_docref)|zend_(error|throw|type_error"
    r"|value_error|argument_\w+_error|gc_collect|parse_parameters|include_or_eval|do_link_class"
    r"|double_to_str|is_callable|fcall_info_init|fetch_debug_backtrace)\w*|_?object_init\w*"
).fullmatch
_EXECUTE_EX = "execute_ex"
#: Each takes two stops. After so many, only calls back into the script are noticed.
_MOST_COUNTED = 2000


class _Open(NamedTuple):
    call: Call
    stack_pointer: int
    results: Callable[[events.Returned], list[str]] | None
    #: Whether its own calls are shown.
    is_open: bool


@cache
def _followed(image: elf.Image) -> dict[int, str]:
    return {
        address: name
        for name, (address, _, kind) in image.symbols.items()
        if kind != elf.VARIABLE and _ZEND_NAME(name) and not _BOOKKEEPING(name)
    }


class CallTracer:
    def __init__(
        self, focus: Focus, trace: Trace, names: dict[Zval, str], result: Zval | None, frame: Frame
    ) -> None:
        self._focus, self._process, self._trace = focus, focus.process, trace
        self._arguments = Arguments(focus, names, result, trace.copies)
        self._stack = [_Open(trace.handler, 0, None, True)]
        self._shown = self._counted = 0
        program = self._process.symbols.program
        self._names = {program.bias + at: name for at, name in _followed(program.image).items()}
        self._name_builtin(frame)
        #: The breakpoints that are its own, and those that it has lifted inside a closed call.
        self._own: set[int] = set()
        self._lifted: list[int] = []

    def _name_builtin(self, frame: Frame) -> None:
        """Its code has no symbol in a stripped PHP, but the frame that awaits it points there."""
        call = frame.follow("call", Frame) if frame.opline.name.startswith("ZEND_DO_") else None
        if call and not call.runs_php:
            function = Record(call.memory, call.get("func"), "zend_internal_function")
            if position := self._focus.c.symbols.at(function.get("handler")):
                self._names[function.get("handler")] = position.name

    def begin(self) -> None:
        breakpoints = self._process.breakpoints
        self._own = {address for address in self._names if address not in breakpoints}
        for address in self._own:
            breakpoints.add(address)

    def entered(self, address: int) -> None:
        if (name := self._names.get(address)) is None:
            return
        outer, registers = self._stack[-1], self._process.tracee.registers
        if name == _EXECUTE_EX:
            if any(it.call.name == _EXECUTE_EX for it in self._stack):
                return
            callee = self._focus.engine.frame_at(registers.rdi).op_array
            self._trace.callbacks[function_label(callee)] += 1
        elif not outer.is_open or self._counted > _MOST_COUNTED:
            self._lift(address)
            return
        call, results = Call(name), None
        is_shown = self._has_room(outer)
        if is_shown:
            self._shown += 1
            call.arguments, results = self._arguments.at_entry(name)
            outer.call.inner.append(call)
        elif outer.is_open and self._counted <= _MOST_COUNTED:
            self._count(outer.call)
        is_open = is_shown and len(self._stack) < DEEPEST_CALL and not _CLOSED(name)
        self._stack.append(_Open(call, registers.rsp + 8, results, is_open))
        self._process.catch_return()

    def _has_room(self, outer: _Open) -> bool:
        is_full = self._shown >= MOST_CALLS or (
            len(self._stack) > 1 and len(outer.call.inner) >= MOST_CALLS_IN_ONE
        )
        return outer.is_open and not is_full

    def _count(self, outer: Call) -> None:
        outer.left_out += 1
        self._counted += 1
        if self._counted > _MOST_COUNTED:
            self._trace.cautions.append(f"only {_MOST_COUNTED:,} further calls were counted")

    def _lift(self, address: int) -> None:
        if address in self._own:
            self._process.breakpoints.remove(address)
            self._lifted.append(address)

    def returned(self, event: events.Returned) -> bool:
        """False if the call was not one of these. A call that ends in a jump returns with it."""
        stack_pointer = self._process.tracee.registers.rsp
        if all(it.stack_pointer != stack_pointer for it in self._stack):
            return False
        while any(it.stack_pointer == stack_pointer for it in self._stack):
            done = self._stack.pop()
            if done.results and done.stack_pointer == stack_pointer:
                done.call.results = done.results(event)
        while self._lifted and self._stack[-1].is_open and self._counted <= _MOST_COUNTED:
            self._process.breakpoints.add(self._lifted.pop())
        return True
