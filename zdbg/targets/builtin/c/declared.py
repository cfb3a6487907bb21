"""The values of C's parameters, results and locals, from the expressions in `symbols/`'s tables."""

from __future__ import annotations

import re
from typing import Any

from zdbg.targets.builtin.memory.blocks import UNKNOWN, row_of
from zdbg.targets.builtin.models.arrays import bucket_address
from zdbg.targets.builtin.models.parameters import FcallInfo
from zdbg.targets.builtin.symbols.prototypes import Declared
from zdbg.vm.constants import (
    FAILURE,
    IS_CONST,
    IS_INDIRECT,
    IS_LONG,
    IS_OBJECT,
    IS_TMP_VAR,
    IS_UNUSED,
    IS_VAR,
    SUCCESS,
    ZEND_FETCH_LOCAL,
    ZEND_FETCH_STATIC,
    ZEND_FETCH_TYPE_MASK,
)
from zdbg.vm.globals import CG, EG
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.string import zend_string_hash
from zdbg.vm.values.typeinfo import type_info
from zdbg.vm.values.zval import ZVAL_DEREF, Zval, new_zval


def _as_zval(value: Any) -> Any:
    """A zval for a value that the engine passes bare. Looking must allocate nothing."""
    if value is None or isinstance(value, Zval):
        return value
    return UNKNOWN if isinstance(value, bytes) else to_zval(value)


def _operand(execute_data: Any, opline: Op, name: str) -> Any:
    """Its zval, or the cell that it points to. An unused first operand is `$this`."""
    kind = getattr(opline, f"{name}_type")
    if kind == IS_CONST:
        return getattr(opline, f"{name}_literal")
    if kind == IS_UNUSED:
        this = execute_data.this if name == "op1" else None
        return UNKNOWN if this is None else new_zval(IS_OBJECT, this)
    cell = execute_data.slots[getattr(opline, f"{name}_slot")]
    return cell.value if cell.type == IS_INDIRECT and name != "result" else cell


def _to_free(execute_data: Any, opline: Op, name: str) -> Any:
    if not getattr(opline, f"{name}_type") & (IS_TMP_VAR | IS_VAR):
        return UNKNOWN
    cell = execute_data.slots[getattr(opline, f"{name}_slot")]
    return None if cell.type == IS_INDIRECT else cell


def _symbol_table(execute_data: Any, opline: Op) -> Any:
    if opline.op2_type != IS_UNUSED:
        return UNKNOWN
    tables = {
        ZEND_FETCH_STATIC: execute_data.op_array.static_variables,
        ZEND_FETCH_LOCAL: execute_data.symbol_table or UNKNOWN,
    }
    return tables.get(opline.extended_value & ZEND_FETCH_TYPE_MASK, EG.symbol_table)


def _position(ht: ZendArray, cell: Zval) -> Any:
    return next((number for number, it in enumerate(ht.data) if it is cell), UNKNOWN)


def _place(ht: ZendArray, key: int | bytes) -> Any:
    """The position of a key's bucket, or None."""
    if ht.index is not None:
        return _position(ht, ht.index[key]) if key in ht.index else None
    return key if isinstance(key, int) and 0 <= key < len(ht.data) and ht.data[key].type else None


def _bucket(ht: ZendArray, position: Any) -> Any:
    return Address(bucket_address(ht, position)) if isinstance(position, int) else position


class Address:
    """A pointer into the middle of something."""

    def __init__(self, address: int) -> None:
        self.address = address


#: What the expressions of the tables may use, besides the function's own variables.
_NAMES = {
    "FcallInfo": FcallInfo,
    "EG": EG,
    "CG": CG,
    "zval": _as_zval,
    "pointer": lambda thing: row_of("void *", [thing]).keyed("pointer", 0),
    "deref": ZVAL_DEREF,
    "integer": lambda z: ZVAL_DEREF(z).value if ZVAL_DEREF(z).type == IS_LONG else UNKNOWN,
    "text": lambda string: getattr(string, "val", string),
    "strings": lambda rope: row_of("zend_string *", rope).keyed("rope", 0),
    "type_info": type_info,
    "symbol_table": _symbol_table,
    "hash": zend_string_hash,
    "hash_slot": lambda ht, h: UNKNOWN if ht.keys is None else (h | -ht.size) & 0xFFFFFFFF,
    "place": _place,
    "position": _position,
    "bucket": _bucket,
    "status": lambda succeeded: SUCCESS if succeeded else FAILURE,
}


def value_of(declared: Declared, variables: dict[str, Any]) -> Any:
    if declared.source == "?":
        return UNKNOWN
    try:
        return evaluate(declared.source, variables)
    except NameError:
        return UNKNOWN


def evaluate(source: str, variables: dict[str, Any]) -> Any:
    """Raises NameError if it needs a variable that has not been assigned yet."""
    try:
        return eval(source, {**variables, **_names_in(source, variables)})
    except (AttributeError, LookupError, TypeError):
        return UNKNOWN


def _names_in(source: str, variables: dict[str, Any]) -> dict[str, Any]:
    """Also a handler's `OP1`, `OP2`, `RESULT` and `FREE_OP1`, and a built-in's `ARG(n)`."""
    names = {
        name: it for name, it in _NAMES.items() if name not in variables or f"{name}(" in source
    }
    if (frame := variables.get("execute_data")) is None:
        return names
    names["ARG"] = lambda n: ZVAL_DEREF(frame.slots[n]) if n < frame.num_args else None
    if frame.runs_php:
        opline = names["opline"] = variables.get("opline", frame.opline)
        for name in re.findall(r"\b(?:FREE_)?OP[12]\b|\bRESULT\b", source):
            find = _to_free if name.startswith("FREE_") else _operand
            names[name] = find(frame, opline, name.removeprefix("FREE_").lower())
    return names
