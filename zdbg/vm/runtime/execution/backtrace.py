"""The calls in progress, as debug_backtrace() and an exception's trace list them."""

from __future__ import annotations

from typing import Any

from zdbg.vm.constants import IS_ARRAY, IS_LONG, IS_OBJECT, IS_STRING, ZEND_ACC_CALL_VIA_TRAMPOLINE
from zdbg.vm.globals import EG
from zdbg.vm.macro import macro
from zdbg.vm.opcodes import ZEND_INCLUDE_OR_EVAL, ZEND_NEW
from zdbg.vm.runtime.core.errors import INCLUDE_KEYWORDS
from zdbg.vm.runtime.core.unwinding import current_opline
from zdbg.vm.runtime.execution.calls import CALL_OPCODES
from zdbg.vm.runtime.execution.generator_state import zend_generator_check_placeholder_frame
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.array import Key, ZendArray, array_init
from zdbg.vm.values.buckets import allocate_buckets, zend_hash_refill
from zdbg.vm.values.hash import zend_hash_key_find
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString, zend_string_init
from zdbg.vm.values.zval import ZVAL_COPY, Zval, new_zval

#: A call from the engine that interrupts any other opline is blamed on that opline's frame.
_CALLING_OPCODES = CALL_OPCODES | {ZEND_INCLUDE_OR_EVAL}


@hot
def zend_fetch_debug_backtrace(
    skip_last: bool, provide_object: bool = False, with_args: bool = True, limit: int = 0
) -> ZendArray:
    """An array with an entry for each call, the innermost first."""
    entries: list[Zval] = []
    call, caller = _innermost_call(skip_last)
    included_file = None
    while call is not None and caller is not None and not (limit and len(entries) >= limit):
        caller = zend_generator_check_placeholder_frame(caller)
        site = _past_dummy_frame(caller)
        entry: dict[bytes, Zval] = {}
        place = site if site.runs_php else _php_frame_behind(site)
        if place is not None:
            entry[b"file"] = _shared(place.op_array.filename)
            entry[b"line"] = new_zval(IS_LONG, current_opline(place).lineno)
        if call.func is not None and call.func.function_name is not None:
            _describe_function(entry, call, provide_object, with_args)
        else:
            _describe_inclusion(entry, caller, included_file)
        entries.append(_keyed_array(entry))
        included_file = site.op_array.filename if place is site else None
        call, caller = site, site.prev_execute_data
    return _array(entries).value


def _innermost_call(skip_last: bool) -> tuple[ExecuteData | None, ExecuteData | None]:
    """`skip_last` leaves out the running built-in, as creating an object with `new` does."""
    call = EG.current_execute_data
    if call is None:
        return None, None
    caller = call.prev_execute_data
    if caller is not None and not call.runs_php:
        if skip_last or (caller.runs_php and caller.opline.opcode == ZEND_NEW):
            return caller, caller.prev_execute_data
    return call, caller


@macro
def _past_dummy_frame(frame: ExecuteData) -> ExecuteData:
    below = frame.prev_execute_data
    if frame.runs_php or below is None or not below.runs_php:
        return frame
    return frame if below.opline.opcode in _CALLING_OPCODES else below


def _php_frame_behind(site: ExecuteData | None) -> ExecuteData | None:
    """The frame whose line a call was made on. A built-in's callback has none."""
    while site is not None and not site.runs_php:
        if site.func is not None and not site.func.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE:
            return None
        site = site.prev_execute_data
    return site


@macro
def _describe_function(
    entry: dict[bytes, Zval], call: ExecuteData, provide_object: bool, with_args: bool
) -> None:
    func, this = call.common, call.this
    entry[b"function"] = _shared(_called_name(func, this))
    if ce := func.scope or (this and this.ce):
        entry[b"class"] = _shared(ce.name)
        if this is not None and provide_object:
            this.refcount += 1
            entry[b"object"] = new_zval(IS_OBJECT, this)
        entry[b"type"] = to_zval(b"::" if this is None else b"->")
    if with_args:
        entry[b"args"] = new_zval(IS_ARRAY, argument_array(_arguments(call)))


def _called_name(func: Any, this: ZendObject | None) -> ZendString:
    """A trait's method keeps its own name when it is given an alias."""
    if func.scope is not None and func.scope.trait_aliases:
        methods = (func.scope if this is None else this.ce).function_table
        for rule in func.scope.trait_aliases:
            if rule.alias is not None and methods.get(rule.alias.val.lower()) is func:
                return rule.alias
    return func.function_name


def _arguments(call: ExecuteData) -> list[Zval]:
    """While a function includes a file, its variables may live in that file's frame."""
    arguments = call.arguments()
    if call.symbol_table is not None and call.runs_php:
        for number, name in enumerate(
            call.op_array.vars[: min(call.num_args, call.common.num_args)]
        ):
            arguments[number] = zend_hash_key_find(call.symbol_table, name) or new_zval()
    return arguments


def _describe_inclusion(
    entry: dict[bytes, Zval], caller: ExecuteData, included_file: ZendString | None
) -> None:
    keyword = "unknown"
    if caller.runs_php and caller.opline.opcode == ZEND_INCLUDE_OR_EVAL:
        keyword = INCLUDE_KEYWORDS[caller.opline.extended_value]
        if keyword != "eval" and included_file is not None:
            entry[b"args"] = _array([_shared(included_file)])
    entry[b"function"] = to_zval(keyword.encode())


@macro
def _shared(string: ZendString) -> Zval:
    string.refcount += 1
    return new_zval(IS_STRING, string)


@macro
def _array(cells: list[Zval]) -> Zval:
    array = array_init()
    if cells:
        zend_hash_refill(array, cells)
    return new_zval(IS_ARRAY, array)


@macro
def _keyed_array(entry: dict[bytes, Zval]) -> Zval:
    """Each key is a string of its own, and is not interned."""
    array = array_init()
    keys: list[Key] = []
    for name, cell in entry.items():
        key = zend_string_init(name)
        key.hashed, cell.u2 = True, len(keys)
        keys.append(key)
    array.data, array.keys, array.count = list(entry.values()), keys, len(keys)
    array.index = entry  # type: ignore[assignment]
    allocate_buckets(array)
    return new_zval(IS_ARRAY, array)


@hot
def argument_array(arguments: list[Zval]) -> ZendArray:
    """Shares the arguments of a call. One that the function has unset leaves a hole."""
    cells, holes = [], 0
    for argument in arguments:
        cell = Zval()
        ZVAL_COPY(cell, argument)
        cells.append(cell)
        holes += not cell.type
    array = _array(cells).value
    array.count -= holes
    return array
