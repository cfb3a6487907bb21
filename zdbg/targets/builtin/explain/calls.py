"""Follows the engine functions that a handler calls, with their arguments and results."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from inspect import CO_GENERATOR
from types import FrameType
from typing import Any, ClassVar

from zdbg.php.explain.state import Content, content_of
from zdbg.php.explain.tracing import (
    ARGUMENT_WIDTH,
    DEEPEST_CALL,
    MOST_CALLS,
    MOST_CALLS_IN_ONE,
    RESULT_NAMES,
    Call,
    Trace,
)
from zdbg.php.names import class_name, function_label, function_name, quoted
from zdbg.php.text import php_text
from zdbg.php.values import Pointer
from zdbg.targets.builtin.c.frames import is_visible
from zdbg.targets.builtin.symbols.functions import defined_at, find_function, function_of
from zdbg.vm import constants as c
from zdbg.vm.annotations import Out
from zdbg.vm.globals import EG
from zdbg.vm.macro import is_macro
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.zval import Zval

#: Zend's ways of naming a function. Other names are helpers of this engine's own.
_ZEND_NAME = re.compile(
    r"(zendi?|zval|php|gc|instanceof|convert|object|compile|rebuild)_\w+|[a-z]\w+_function"
    r"|_?is_numeric_string\w*|execute_ex"
).fullmatch
#: They say nothing about the script, or have no counterpart in Zend.
_BOOKKEEPING = re.compile(
    r"zend_get_executed_\w+|zend_get_(this_object|called_scope)|is_numeric_string"
    r"|zend_(compare|error_impl|parse_arg|verify_property_access|string_write|hash_(key_\w+|refill|iterator))|zval_get_bytes"
    r"|gc_remove_from_buffer|zend_std_get_gc|zend_(hash_func|string_hash|function_dtor|handle_numeric_str_ex)"
).fullmatch
#: They are shown, but not what they call.
_CLOSED = re.compile(
    r"execute_ex|compile_\w+|zend_(error|throw|type_error)\w*|php_(output_write|error_docref)"
).fullmatch
_GC_WALKS = ("gc_mark_grey", "gc_scan", "gc_scan_black", "gc_collect_white")
_COLOURS = {c.GC_BLACK: "black", c.GC_GREY: "grey", c.GC_WHITE: "white", c.GC_PURPLE: "purple"}
#: The text of what C has no value for, such as a Python dict.
_NO_C = "..."
_CONSTANTS = {
    **dict.fromkeys(("value_type", "dim_type"), ("IS_CONST", "IS_TMP_VAR", "IS_VAR", "IS_CV")),
    "type": ("BP_VAR_R", "BP_VAR_W", "BP_VAR_RW", "BP_VAR_IS", "BP_VAR_FUNC_ARG", "BP_VAR_UNSET"),
}

Tracer = Callable[[FrameType, str, Any], Any]


class _WatchedOut(Out[Any]):
    __slots__ = ()
    written: ClassVar[list[Out[Any]]] = []

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "value":
            self.written.append(self)
        super().__setattr__(name, value)


class CallTracer:
    """A trace function, for a process that will be thrown away."""

    def __init__(self, trace: Trace, names: dict[Any, str], result_cell: object) -> None:
        self._trace, self._names, self._result_cell = trace, names, result_cell
        self._open = [trace.handler]
        self._room = MOST_CALLS
        self._closed = self._in_php = False

    def __call__(self, frame: FrameType, event: str, argument: Any) -> Tracer | None:
        name = frame.f_code.co_name
        if self._in_php:
            return None
        frame.f_trace_lines = False
        if name == "execute_ex":
            return self._enter_php(frame)
        if self._closed:
            return None
        if name in ("load_builtin", "<module>"):
            return self._close(None)
        if not _is_shown(frame):
            return None
        if self._is_full:
            self._open[-1].left_out += 1
            return self._close(None)
        tracer = self._begin(frame)
        return self._close(tracer) if _CLOSED(name) else tracer

    @property
    def _is_full(self) -> bool:
        crowded = len(self._open[-1].inner) >= MOST_CALLS_IN_ONE
        return crowded or len(self._open) > DEEPEST_CALL or not self._room

    def _enter_php(self, frame: FrameType) -> Tracer:
        def trace(frame: FrameType, event: str, argument: Any) -> Tracer:
            if inner:
                inner(frame, event, argument)
            self._in_php = event != "return"
            return trace

        self._trace.callbacks[function_label(frame.f_locals["ex"].func)] += 1
        inner = None if self._closed or self._is_full else self._begin(frame)
        self._in_php = True
        return trace

    def _close(self, inner: Tracer | None) -> Tracer:
        def trace(frame: FrameType, event: str, argument: Any) -> Tracer:
            if inner:
                inner(frame, event, argument)
            self._closed = event != "return"
            return trace

        self._closed = True
        return trace

    def _begin(self, frame: FrameType) -> Tracer:
        code = frame.f_code
        arguments = {name: frame.f_locals[name] for name in code.co_varnames[: code.co_argcount]}
        symbol = defined_at(code.co_name, code.co_filename, code.co_firstlineno) or find_function(
            code.co_name
        )
        purpose = (symbol and symbol.function.__doc__ or "").partition("\n")[0]
        texts = (
            f"{name}={self._argument(code.co_name, name, it)}" for name, it in arguments.items()
        )
        call = Call(
            symbol.name if symbol else code.co_name,
            ", ".join(it for it in texts if not it.endswith(f"={_NO_C}")),
            purpose,
        )
        states = {name: content_of(it) for name, it in arguments.items() if isinstance(it, Zval)}
        writes, unwound = len(_WatchedOut.written), False
        self._open[-1].inner.append(call)
        self._open.append(call)
        self._room -= 1

        def trace(frame: FrameType, event: str, result: Any) -> Tracer:
            nonlocal unwound
            if event == "exception":
                unwound = not issubclass(result[0], Exception)
            elif event == "return":
                self._open.pop()
                if not unwound:
                    stored = _stored(arguments, states, _WatchedOut.written[writes:])
                    call.results = [*self._result(call.name, result, arguments), *stored]
            return trace

        return trace

    def _argument(self, function: str, name: str, thing: Any) -> str:
        if name in ("cache_slot", "garbage"):
            return _NO_C
        if isinstance(thing, Out):
            thing.__class__ = _WatchedOut
            return "<out>"
        if isinstance(thing, Zval):
            known = self._names.get(thing)
            if name in RESULT_NAMES or thing is self._result_cell:
                return known or "<out>"
            return f"{known} {_text(thing)}" if known else _text(thing)
        if type(thing) is int and name == "type" and "error" in function:
            return error_name(thing)
        if type(thing) is int and name in _CONSTANTS and (name != "type" or _fetches(function)):
            return _constant(thing, _CONSTANTS[name])
        return _text(thing)

    def _result(self, function: str, result: Any, arguments: dict[str, Any]) -> Iterator[str]:
        if function == "zend_array_dup":
            self._trace.copies[result] = arguments["source"]
        if function in _GC_WALKS:
            ref = arguments["ref"]
            yield f"leaves it {_COLOURS[ref.colour]}, with a refcount of {ref.refcount}"
        if function.endswith("is_numeric_string_ex"):
            yield f"returns {_constant(result, ('IS_LONG', 'IS_DOUBLE'))}"
        elif type(result) is int and function.endswith("_function"):
            yield f"returns {_constant(result, ('SUCCESS', 'FAILURE'))}"
        elif isinstance(result, Zval):
            yield f"returns {self._names.get(result, 'a zval')} holding {_text(result)}"
        elif isinstance(result, bool):
            yield f"returns {str(result).lower()}"
        elif _returns_pointer(function) if result is None else _text(result) != _NO_C:
            yield f"returns {_text(result)}"


def _is_shown(frame: FrameType) -> bool:
    code = frame.f_code
    if code.co_filename == "<builtin>":
        return code.co_name.startswith(("zif_", "zim_"))
    name = code.co_name
    if not _ZEND_NAME(name) or _BOOKKEEPING(name):
        return False
    return not code.co_flags & CO_GENERATOR and not is_macro(frame) and is_visible(frame)


def _fetches(function: str) -> bool:
    return any(word in function for word in ("dimension", "property"))


def _returns_pointer(function: str) -> bool:
    symbol = find_function(function)
    return symbol is not None and symbol.type.target.kind == "pointer"


def _stored(
    arguments: dict[str, Any], states: dict[str, Content], written: list[Out[Any]]
) -> Iterator[str]:
    """What a function has left in its out-parameters."""
    seen = set()
    for name, thing in arguments.items():
        if isinstance(thing, Out) and thing in written:
            yield f"*{name} = {_text(thing.value)}"
        elif name in states and thing not in seen:
            seen.add(thing)
            state = content_of(thing)
            if state != states[name] or (name in RESULT_NAMES[:3] and state[0]):
                yield f"*{name} = {_text(thing)}"


def _constant(number: int, names: Iterable[str]) -> str:
    return next((name for name in names if getattr(c, name) == number), str(number))


def error_name(level: int) -> str:
    return _constant(level, [name for name in vars(c) if name.startswith("E_")])


def _text(thing: Any) -> str:
    try:
        return _described(thing)
    except AttributeError:
        return "<still being made>"


def _described(thing: Any) -> str:
    if thing is None:
        return "NULL"
    if thing is EG.symbol_table:
        return "<the global variables>"
    if isinstance(thing, int | float):
        return repr(int(thing) if isinstance(thing, bool) else thing)
    if isinstance(thing, str | bytes | bytearray):
        val = thing.encode("latin-1", "replace") if isinstance(thing, str) else thing
        return quoted(val, 2 * ARGUMENT_WIDTH)
    if isinstance(thing, Zval):
        return php_text(thing, ARGUMENT_WIDTH)
    if isinstance(thing, Refcounted):
        return _counted_text(thing)
    if isinstance(thing, ClassEntry):
        return class_name(thing)
    if isinstance(thing, Function):
        return function_label(thing)
    if isinstance(thing, ExecuteData):
        return _frame_text(thing)
    if isinstance(thing, Callback):
        return function_label(thing.function)
    if isinstance(thing, list | tuple):
        return f"{{{', '.join([*map(_described, thing[:4]), *['...'][: len(thing) > 4]])}}}"
    symbol = function_of(thing) if callable(thing) else None
    return symbol.name if symbol else _NO_C


def _counted_text(value: Refcounted) -> str:
    """A value that is about to be freed is still whole, though its count is zero."""
    value.refcount += 1
    try:
        return php_text(Pointer(value), ARGUMENT_WIDTH)
    finally:
        value.refcount -= 1


def _frame_text(frame: ExecuteData) -> str:
    if frame.runs_php:
        return f"<frame of {function_label(frame.op_array)}>"
    return f"<frame of {function_name(frame.common)}({_described(frame.arguments())[1:-1]})>"
