"""zend_op_array and zend_internal_function, with what they point to."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import FunctionType, MethodType
from typing import Any

from zdbg.cview.facts.handlers import parse_handler
from zdbg.targets.builtin.memory.blocks import (
    UNKNOWN,
    Block,
    Model,
    Record,
    Row,
    Source,
    c_string,
    opaque,
    row_of,
    writable,
)
from zdbg.targets.builtin.memory.space import Locators, Views, space
from zdbg.targets.builtin.models.objects import CLOSURE, HEADER_SIZE, ObjectBlock
from zdbg.targets.builtin.models.oplines import Literals, Oplines
from zdbg.targets.builtin.models.strings import file_name
from zdbg.targets.builtin.symbols.functions import code_address, function_of
from zdbg.vm.constants import ZEND_ACC_CALL_VIA_TRAMPOLINE
from zdbg.vm.globals import EG
from zdbg.vm.opcodes import ZEND_BIND_GLOBAL
from zdbg.vm.structures.function import ArgInfo, Function, OpArray
from zdbg.vm.values.object import objects_store

_QUICK_ARGUMENTS = 12
_CLOSURE_FUNC_OFFSET = 56


def property_offset(slot: int) -> int:
    return HEADER_SIZE + 16 * slot


def owned_row(
    name: str, owner: int, element: str, items: Sequence[Any], model: Model | None = None
) -> Block | None:
    """An array that a struct points to. C has NULL for an empty one."""
    return row_of(element, items, model).keyed(name, owner) if items else None


def is_trampoline(function: Function | None) -> bool:
    """Whether it stands for a method that `__call` or `__callStatic` will answer."""
    return isinstance(function, OpArray) and bool(function.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE)


def _code_address(function: Function) -> int:
    """Copies of a function share everything but the struct itself."""
    return getattr(function, "opcodes_address", 0) or function.address


def _shared_row(name: str, element: str, model: Model | None = None) -> Callable[[OpArray], Any]:
    return lambda code: owned_row(name, _code_address(code), element, getattr(code, name), model)


def _refcount(code: OpArray) -> Block | None:
    """Each table that has the code counts, and each closure. A trampoline is not counted."""
    if is_trampoline(code):
        return None

    def count(_: int) -> int:
        classes = dict.fromkeys(EG.class_table.values())
        tables = [EG.function_table, *(ce.function_table for ce in classes)]
        closures = (getattr(obj, "func", None) for obj in objects_store.object_buckets)
        holders = [*(it for table in tables for it in table.values()), *filter(None, closures)]
        return max(sum(_code_address(it) == code.opcodes_address for it in holders), 1)

    return Row("uint32_t", lambda: 1, count).keyed("refcount", code.opcodes_address)


def _arg_flags(function: Function) -> int:
    """Two bits for each of the first arguments: how it is passed."""
    return sum(function.send_mode(n + 1) << 2 * n for n in range(_QUICK_ARGUMENTS))


def _arg_info(function: Function, type_name: str, model: Model) -> int:
    """The return type lies before the first parameter."""
    infos = [function.return_info] * (function.return_info is not None) + function.arg_info
    row = owned_row("arg_info", _code_address(function), type_name, infos, model)
    return space.place(row) + model.type.size * (function.return_info is not None) if row else 0


def _cached(entry: Any) -> Any:
    """A number is a property's slot, where C keeps its offset."""
    return property_offset(entry) if type(entry) is int and entry >= 0 else entry


def run_time_cache(function: Function, cache: list[Any] | None) -> Block | None:
    if cache is None:
        return None
    oplines = getattr(function, "opcodes", ())
    unused = {op.op2_literal.u2 >> 3 for op in oplines if op.opcode == ZEND_BIND_GLOBAL}

    def item(number: int) -> Any:
        return UNKNOWN if number in unused else _cached(cache[number])

    row = Row("void *", cache.__len__, item, max(len(cache), 1))
    return row.keyed("run_time_cache", _code_address(function))


def _text_of(name: str) -> Callable[[ArgInfo], Block | None]:
    return lambda info: (string := getattr(info, name)) and c_string(string.val)


def _same(*names: str) -> dict[str, Source]:
    return {name: name for name in names}


_ARG_FLAGS = _same("type_hint", "pass_by_reference", "allow_null", "is_variadic")
ARG_INFO = Model("zend_arg_info", _ARG_FLAGS | _same("name", "class_name"))
INTERNAL_ARG_INFO = Model(
    "zend_internal_arg_info", _ARG_FLAGS | {name: _text_of(name) for name in ("name", "class_name")}
)
BRK_CONT = Model("zend_brk_cont_element", _same("start", "cont", "brk", "parent"))
TRY_CATCH = Model(
    "zend_try_catch_element", _same("try_op", "catch_op", "finally_op", "finally_end")
)

_COMMON: dict[str, Source] = {
    **_same("type", "function_name", "scope", "num_args", "required_num_args"),
    "arg_flags": _arg_flags,
    "prototype": lambda function: function.closure or function.prototype,  # as Zend finds a closure
    "fn_flags": writable("fn_flags"),
    "reserved": 0,
}
OP_ARRAY = Model(
    "zend_op_array",
    {
        **_COMMON,
        **_same("this_var", "T", "static_variables", "line_start", "line_end"),
        **_same("doc_comment", "cache_size"),
        "arg_info": lambda code: _arg_info(code, "zend_arg_info", ARG_INFO),
        "refcount": _refcount,
        "last": lambda code: len(code.opcodes),
        "opcodes": lambda code: code.opcodes[0] if is_trampoline(code) else Oplines(code),
        "last_var": lambda code: len(code.vars),
        "vars": _shared_row("vars", "zend_string *"),
        "last_brk_cont": lambda code: len(code.brk_cont_array),
        "last_try_catch": lambda code: len(code.try_catch_array),
        "brk_cont_array": _shared_row("brk_cont_array", "zend_brk_cont_element", BRK_CONT),
        "try_catch_array": _shared_row("try_catch_array", "zend_try_catch_element", TRY_CATCH),
        "filename": lambda code: file_name(code.filename),
        "early_binding": -1,
        "last_literal": lambda code: len(code.literals),
        "literals": lambda code: Literals(code) if code.literals else None,
        "run_time_cache": lambda code: run_time_cache(code, code.run_time_cache),
    },
)
INTERNAL_FUNCTION = Model(
    "zend_internal_function",
    {
        **_COMMON,
        "arg_info": lambda function: _arg_info(
            function, "zend_internal_arg_info", INTERNAL_ARG_INFO
        ),
        "handler": "handler",
        "module": lambda _: opaque("module", 0),
    },
)


def _function_block(function: Function) -> Block:
    block = Record(OP_ARRAY if isinstance(function, OpArray) else INTERNAL_FUNCTION, function)
    block.address = function.address
    return block


def function_address(function: Function) -> int:
    closure: Any = function.closure
    if closure is not None and getattr(closure, "func", None) is function:
        return space.place(ObjectBlock(closure, CLOSURE)) + _CLOSURE_FUNC_OFFSET
    return space.place(_function_block(function))


def _code_pointer(function: Callable[..., Any]) -> int:
    """A lambda or a method has no symbol, and so only an address."""
    if parse_handler(function.__name__):
        return code_address(function.__name__)
    found = function_of(function)
    return found.address if found else space.reserve((function.__qualname__, 0), 1)


VIEWS: Views = {Function: _function_block}
LOCATORS: Locators = {
    Function: function_address,
    FunctionType: _code_pointer,
    MethodType: _code_pointer,
}
