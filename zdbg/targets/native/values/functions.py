"""Built-in functions and op arrays."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Class
from zdbg.targets.native.values.memory import Memory, View, per_stop, span
from zdbg.targets.native.values.oplines import Opline
from zdbg.targets.native.values.zvals import Row, String, Zval, zvals

_SAMPLED_BYTES = 1024


class TryCatch(NamedTuple):
    try_op: int
    catch_op: int
    finally_op: int
    finally_end: int


class LiveRange(NamedTuple):
    slot: int
    #: ZEND_LIVE_TMPVAR and its kin.
    kind: int
    oplines: range


class Function(View):
    __slots__ = ()
    struct = "zend_op_array"  # every function starts as one does

    @property
    def function_name(self) -> String | None:
        return self.follow("function_name", String)

    @property
    def scope(self) -> Class | None:
        return self.follow("scope", Class)

    @property
    def fn_flags(self) -> int:
        return self.get("fn_flags")

    @property
    def num_args(self) -> int:
        return self.get("num_args")

    @property
    def is_variadic(self) -> bool:
        return self.flagged("fn_flags", "ZEND_ACC_VARIADIC")

    @property
    def is_trampoline(self) -> bool:
        return self.flagged("fn_flags", "ZEND_ACC_CALL_VIA_TRAMPOLINE")


class OpArray(Function):
    """Code is freed, and other code compiled into its memory. A sample tells the two apart."""

    __slots__ = ("_sample", "opcodes_address")

    def __init__(self, memory: Memory, address: int) -> None:
        self.memory, self.address = memory, address
        self.opcodes_address = self.get("opcodes")
        self._sample = _sample(self)

    def __eq__(self, other: Any) -> bool:
        return super().__eq__(other) and other._sample == self._sample

    __hash__ = View.__hash__

    @property
    def is_gone(self) -> bool:
        """Whether its memory is known to hold something else now."""
        return _sample(self) != self._sample

    def _own(self, name: str) -> int:
        """A trampoline leaves most of its members unset."""
        return 0 if self.is_trampoline else self.optional(name)

    @property
    def opcodes(self) -> Row[Opline]:
        memory, first = self.memory, self.opcodes_address
        places = span(memory, first, self._own("last") or 1, memory.layout.opline_size)
        return Row(places, lambda address: Opline(memory, address, first, self.address))

    @property
    @per_stop
    def vars(self) -> Row[String]:
        names = self.memory.words(self.get("vars"), self._own("last_var"))
        return Row(names, lambda name: String(self.memory, name))

    @property
    def T(self) -> int:
        return self.get("T")

    @property
    def literals(self) -> Row[Zval]:
        return zvals(self.memory, self.get("literals"), self._own("last_literal"))

    @property
    def static_variables(self) -> Array | None:
        if not self._own("static_variables"):
            return None
        in_use = self.memory.mapped(self.get("static_variables_ptr__ptr"))
        return Array.at(self.memory, in_use or self.get("static_variables"))

    @property
    @per_stop
    def try_catch_array(self) -> list[TryCatch]:
        count = self._own("last_try_catch")
        found = self.records("try_catch_array", count, "zend_try_catch_element")
        return [TryCatch(*map(it.get, TryCatch._fields)) for it in found]

    @property
    @per_stop
    def live_ranges(self) -> list[LiveRange]:
        layout = self.memory.layout
        mask = layout.constants["ZEND_LIVE_MASK"]
        return [
            LiveRange(
                (it.get("var") - layout.first_slot) // layout.zval_size,
                it.get("var") & mask,
                range(it.get("start"), it.get("end")),
            )
            for it in self.records("live_range", self._own("last_live_range"), "zend_live_range")
        ]

    @property
    def filename(self) -> String:
        return String(self.memory, self.get("filename"))

    @property
    def line_start(self) -> int:
        return self.get("line_start")

    @property
    def line_end(self) -> int:
        return self.get("line_end")

    def inner_functions(self) -> list[OpArray]:
        """Its closures and conditional functions. Before 8.1 they lie in the function table."""
        count = self._own("num_dynamic_func_defs")
        addresses = self.memory.words(self.get("dynamic_func_defs"), count) if count else []
        file = self.get("filename")
        own = takewhile(lambda at: Function(self.memory, at).get("filename") == file, addresses)
        return [OpArray(self.memory, address) for address in own]


@per_stop
def _sample(code: OpArray) -> int:
    memory, layout = code.memory, code.memory.layout
    first, literals = code.get("opcodes"), code.get("literals")
    if code.is_trampoline:
        return hash((first, code.get("function_name")))
    sizes = code.get("last") * layout.opline_size, code.get("last_literal") * layout.zval_size
    oplines, constants = (min(size, _SAMPLED_BYTES) for size in sizes)
    place = code.get("filename"), code.get("line_start"), first, sizes
    return hash((place, memory.read(first, oplines), memory.read(literals, constants)))


def function_at(memory: Memory, address: int) -> Function | None:
    function = Function.at(memory, address)
    if function is None or function.get("type") == memory.layout.internal_function:
        return function
    return OpArray(memory, address)


def _op_arrays_in(table: Array, start: int = 0) -> Iterator[tuple[String, OpArray]]:
    memory = table.memory
    for _, key, pointer in table.pointers(start):
        if isinstance(function := function_at(memory, pointer), OpArray):
            yield String(memory, key), function


def user_functions(memory: Memory) -> Iterator[OpArray]:
    table = Array(memory, memory.executor.get("function_table"))
    return (code for _, code in _op_arrays_in(table, _first_user_function(table)))


def _first_user_function(table: Array) -> int:
    """PHP's thousands of functions come first. Only `dl` adds any after the script's."""
    known = table.memory.for_run
    start = known.get(_first_user_function, 0)
    if start > table.used:
        start = 0
    internal = table.memory.layout.internal_function
    for index, _, pointer in table.pointers(start):
        if Function(table.memory, pointer).get("type") != internal:
            break
        start = index
    known[_first_user_function] = start
    return start


def methods(ce: Class) -> Iterator[tuple[bytes, OpArray]]:
    """The hooks of its properties too, under names such as `$total::get`."""
    if ce.is_internal:
        return
    yield from ((key.val, code) for key, code in _op_arrays_in(ce.inner("function_table", Array)))
    if ce.optional("num_hooked_props"):
        for _, declaration in ce.properties():
            for hook in declaration.hooks():
                code = OpArray(ce.memory, hook)
                yield (code.function_name.val.lower() if code.function_name else b""), code
