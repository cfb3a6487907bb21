"""Defining constants and looking them up at run time."""

from __future__ import annotations

from math import inf

from zdbg.vm.constants import (
    CONST_CS,
    CONST_PERSISTENT,
    E_WARNING,
    IS_ARRAY,
    IS_OBJECT,
    IS_STRING,
    ZEND_FETCH_CLASS_SILENT,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.constants import zend_register_constant
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.core.extensions import registered
from zdbg.vm.runtime.objects.constant_expressions import zend_get_constant_ex
from zdbg.vm.stdlib.builtin import Refusal, builtin
from zdbg.vm.structures.constant import Constant
from zdbg.vm.values.array import ZendArray, array_init
from zdbg.vm.values.hash import zend_hash_update
from zdbg.vm.values.native import array_set, new_map
from zdbg.vm.values.separation import ZVAL_DUP
from zdbg.vm.values.string import ZendString, zend_string_copy
from zdbg.vm.values.zval import ZVAL_ARR, ZVAL_DEREF, Zval, new_zval

_NOT_SCALAR = "Constants may only evaluate to scalar values or arrays"


@builtin
def zif_define(constant_name: ZendString, value: Zval, case_insensitive: bool = False) -> bool:
    fault, copy = None, new_zval()
    if b"::" in constant_name.val:
        fault = "Class constants cannot be defined or redefined"
    elif value.type == IS_OBJECT:
        fault = None if value.value.handlers.cast_object(value, copy, IS_STRING) else _NOT_SCALAR
    elif value.type != IS_ARRAY:
        ZVAL_DUP(copy, value)
    elif (fault := _fault_of_array(value.value)) is None:
        ZVAL_ARR(copy, _constant_array(value.value))
    if fault is not None:
        zend_error(E_WARNING, fault)
        return False
    flags = 0 if case_insensitive else CONST_CS
    return zend_register_constant(zend_string_copy(constant_name), copy, flags)


def _fault_of_array(array: ZendArray) -> str | None:
    if array.apply_count:
        return "Constants cannot be recursive arrays"
    array.apply_count += 1
    fault = None
    for cell in array.values():
        value = ZVAL_DEREF(cell)
        if value.type == IS_ARRAY:
            fault = _fault_of_array(value.value)
        elif value.type == IS_OBJECT:
            fault = _NOT_SCALAR
        if fault is not None:
            break
    array.apply_count -= 1
    return fault


def _constant_array(source: ZendArray) -> ZendArray:
    """A deep copy without references."""
    array = array_init(source.count)
    for key, cell in source.items():
        value = ZVAL_DEREF(cell)
        array_set(array, key, _constant_array(value.value) if value.type == IS_ARRAY else value)
    return array


@builtin
def zif_defined(constant_name: ZendString) -> bool:
    return zend_get_constant_ex(constant_name, None, ZEND_FETCH_CLASS_SILENT) is not None


@builtin
def zif_constant(const_name: ZendString, *, return_value: Zval) -> None:
    value = zend_get_constant_ex(const_name, None, ZEND_FETCH_CLASS_SILENT)
    if value is None:
        raise Refusal(f"Couldn't find constant {const_name}", None)
    ZVAL_DUP(return_value, value)


@builtin
def zif_get_defined_constants(categorize: bool = False) -> ZendArray:
    extensions = registered("constant")
    tables: dict[bytes, ZendArray] = {}
    for constant in _constants_in_order():
        owner = (
            extensions.get(constant.name.val, b"standard")
            if constant.flags & CONST_PERSISTENT
            else b"user"
        )
        owner = owner if categorize else b""
        if owner not in tables:
            tables[owner] = array_init()
        value = new_zval()
        ZVAL_DUP(value, constant.value)
        zend_hash_update(tables[owner], constant.name, value)
    return new_map(tables) if categorize else tables[b""]


def _constants_in_order() -> list[Constant]:
    places = {name: place for place, name in enumerate(registered("constant"))}
    constants = filter(None, map(EG.zend_constants.find, EG.zend_constants.names()))
    return sorted(
        constants,
        key=lambda it: places.get(it.name.val, len(places)) if it.flags & CONST_PERSISTENT else inf,
    )
