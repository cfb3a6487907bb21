"""Reading a value as another type (`zval_get_`), and changing its type in place (`convert_to_`)."""

from __future__ import annotations

from zdbg.vm.annotations import zend_long
from zdbg.vm.constants import (
    _IS_BOOL,
    E_ERROR,
    E_NOTICE,
    E_RECOVERABLE_ERROR,
    IS_ARRAY,
    IS_CALLABLE,
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_REFERENCE,
    IS_RESOURCE,
    IS_STRING,
    IS_TRUE,
    IS_UNDEF,
)
from zdbg.vm.globals import EG
from zdbg.vm.macro import build, inline, macro
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.operations.numeric import (
    format_double,
    parse_number,
    strtol,
    zend_dval_to_lval,
    zend_strtod,
)
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.array import ZendArray, zend_new_array
from zdbg.vm.values.hash import zend_hash_add_new, zend_hash_index_add_new
from zdbg.vm.values.heap import Scratch
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.separation import zend_array_dup
from zdbg.vm.values.string import (
    EMPTY_STRING,
    ZSTR_VIEW,
    ZendString,
    new_string,
    zend_string_copy,
    zend_string_init,
    zend_string_release,
)
from zdbg.vm.values.zval import (
    ZVAL_ARR,
    ZVAL_DEREF,
    ZVAL_OBJ,
    ZVAL_UNREF,
    Zval,
    new_zval,
    zval_dtor,
    zval_ptr_dtor,
)

_TYPE_NAMES = {
    IS_NULL: "null",
    IS_FALSE: "boolean",
    IS_TRUE: "boolean",
    _IS_BOOL: "boolean",
    IS_LONG: "integer",
    IS_DOUBLE: "float",
    IS_STRING: "string",
    IS_ARRAY: "array",
    IS_OBJECT: "object",
    IS_RESOURCE: "resource",
    IS_CALLABLE: "callable",
}


def zend_get_type_by_const(type: int) -> str:
    return _TYPE_NAMES.get(type, "unknown")


def zend_zval_type_name(arg: Zval) -> str:
    return zend_get_type_by_const(ZVAL_DEREF(arg).type)


@hot
def zend_is_true(op: Zval) -> bool:
    """A value's truth, for those outside the executor."""
    return i_zend_is_true(op)


@inline
def i_zend_is_true(op: Zval) -> bool:
    """Whether `if` takes a value: all but null, false, zero, "", "0" and the empty array."""
    kind = op.type
    if kind <= IS_TRUE:
        return kind == IS_TRUE
    if kind <= IS_DOUBLE:
        return op.value != 0
    if kind == IS_STRING:
        val = ZSTR_VIEW(op.value)
        return len(val) > 1 or (len(val) == 1 and val[0] != 48)  # "0"
    if kind == IS_ARRAY:
        return op.value.count != 0
    if kind == IS_OBJECT:
        return _cast_object(op, _IS_BOOL).type != IS_FALSE
    return i_zend_is_true(op.value.val) if kind == IS_REFERENCE else True


def zval_get_long(op: Zval) -> zend_long:
    """The value as an integer."""
    if op.type == IS_LONG:
        return op.value
    return zval_get_long_func(op)


@inline
def zval_get_long_func(op: Zval) -> zend_long:
    """Makes an integer of any other value. A string gives its leading digits, so "1e3" is 1."""
    kind = op.type
    if kind == IS_DOUBLE:
        return zend_dval_to_lval(op.value)
    if kind == IS_STRING:
        return strtol(op.value.val)
    if kind == IS_OBJECT:
        number = _cast_object(op, IS_LONG)
        return number.value if number.type == IS_LONG else 1
    if kind == IS_RESOURCE:
        return op.value.handle
    if kind == IS_REFERENCE:
        return zval_get_long(op.value.val)
    return int(kind == IS_TRUE or (kind == IS_ARRAY and op.value.count != 0))


def zval_get_double(op: Zval) -> float:
    """The value as a double."""
    kind = op.type
    if kind == IS_DOUBLE:
        return op.value
    if kind == IS_STRING:
        return zend_strtod(op.value.val)
    if kind == IS_OBJECT:
        number = _cast_object(op, IS_DOUBLE)
        return number.value if number.type == IS_DOUBLE else 1.0
    if kind == IS_REFERENCE:
        return zval_get_double(op.value.val)
    return float(zval_get_long(op))


@hot
def zval_get_string(op: Zval) -> ZendString:
    """The value as a string, which the caller must release."""
    if op.type == IS_STRING:
        return zend_string_copy(op.value)
    return zval_get_string_func(op)


@inline
def zval_get_string_func(op: Zval) -> ZendString:
    """Makes a string of any other value."""
    kind = op.type
    if kind == IS_LONG:
        return zend_long_to_str(op.value)
    if kind <= IS_FALSE:
        return zend_string_copy(EMPTY_STRING)
    if kind == IS_OBJECT:
        return _object_to_string(op)
    if kind == IS_REFERENCE:
        return zval_get_string(op.value.val)
    return new_string(_text(op))


@inline
def zend_long_to_str(num: zend_long) -> ZendString:
    return zend_string_init(b"%d" % num)


def zval_get_bytes(op: Zval) -> bytes:
    """The bytes of the value as a string."""
    if op.type == IS_STRING:
        return op.value.val
    if build.exact and op.type <= IS_DOUBLE:
        return _through_string(op)
    return _text(op)


@macro
def _text(op: Zval) -> bytes:
    kind = op.type
    if kind == IS_LONG:
        return b"%d" % op.value
    if kind == IS_DOUBLE:
        return format_double(op.value, EG.precision)
    if kind <= IS_TRUE:
        return b"1" if kind == IS_TRUE else b""
    if kind == IS_ARRAY:
        zend_error(E_NOTICE, "Array to string conversion")
        return b"Array"
    if kind == IS_RESOURCE:
        return b"Resource id #%d" % op.value.handle
    if kind == IS_REFERENCE:
        return zval_get_bytes(op.value.val)
    string = _object_to_string(op)
    val = string.val
    zend_string_release(string)
    return val


def _through_string(op: Zval) -> bytes:
    with Scratch():
        string = zval_get_string_func(op)
        zend_string_release(string)
    return string.val


def _object_to_string(op: Zval) -> ZendString:
    string = new_zval()
    if op.value.handlers.cast_object(op, string, IS_STRING):
        return string.value
    _cannot_convert(op, IS_STRING, E_ERROR if EG.exception else E_RECOVERABLE_ERROR)
    return zend_string_copy(EMPTY_STRING)


def _cast_object(op: Zval, type: int) -> Zval:
    """What the object's class makes of it; IS_UNDEF after an error."""
    result = new_zval()
    if not op.value.handlers.cast_object(op, result, type):
        _cannot_convert(op, type, E_RECOVERABLE_ERROR)
        result.type = IS_UNDEF
    return result


def _cannot_convert(op: Zval, type: int, level: int) -> None:
    name = zend_get_type_by_const(type)
    zend_error(level, f"Object of class {op.value.ce.name} could not be converted to {name}")


@macro
def zval_get_number(op: Zval) -> int | float | None:
    """What an operand counts as in arithmetic. An array counts as nothing."""
    if op.type == IS_STRING:
        number = parse_number(op.value.val, 1)
        return 0 if number is None else number
    if op.type == IS_DOUBLE:
        return op.value
    return None if op.type == IS_ARRAY else zval_get_long(op)


def _replace(op: Zval, type: int, value: object) -> None:
    """The zval has its new value before a destructor can see it."""
    old = new_zval(op.type, op.value)
    op.value = value
    op.type = type
    if old.type == IS_OBJECT:
        zval_dtor(old)
    else:
        zval_ptr_dtor(old)


def _unwrap(op: Zval) -> None:
    if op.type == IS_REFERENCE:
        ZVAL_UNREF(op)


def convert_to_null(op: Zval) -> None:
    _replace(op, IS_NULL, 0)


def convert_to_boolean(op: Zval) -> None:
    _replace(op, IS_TRUE if zend_is_true(op) else IS_FALSE, 0)


def convert_to_long(op: Zval) -> None:
    if op.type != IS_LONG:
        _replace(op, IS_LONG, zval_get_long(op))


def convert_to_double(op: Zval) -> None:
    if op.type != IS_DOUBLE:
        _replace(op, IS_DOUBLE, zval_get_double(op))


def convert_scalar_to_number(op: Zval) -> None:
    """Makes anything but an array an integer or a double."""
    _unwrap(op)
    number = zval_get_number(op)
    if number is not None:
        _replace(op, IS_LONG if type(number) is int else IS_DOUBLE, number)


def convert_to_string(op: Zval) -> None:
    _unwrap(op)
    if op.type == IS_OBJECT:
        cast = _cast_object(op, IS_STRING)
        _replace(op, IS_STRING, cast.value if cast.type else zend_string_init(b"Object"))
    elif op.type != IS_STRING:
        _replace(op, IS_STRING, zval_get_string(op))


def convert_to_array(op: Zval) -> None:
    """An object gives its properties, null nothing, and anything else one element."""
    _unwrap(op)
    if op.type == IS_OBJECT and op.value.ce.name.val != b"Closure":
        _replace(op, IS_ARRAY, _properties_as_array(op))
    elif op.type != IS_ARRAY:
        array = zend_new_array()
        if op.type > IS_NULL:
            zend_hash_index_add_new(array, 0, op)
        ZVAL_ARR(op, array)


def _properties_as_array(op: Zval) -> ZendArray:
    """A plain object without declared properties shares its table with the array."""
    obj = op.value
    table: ZendArray = obj.handlers.get_properties(op)
    if type(obj) is not ZendObject or obj.properties_table or table.apply_count:
        return zend_array_dup(table)
    table.refcount += 1
    return table


def convert_to_object(op: Zval) -> None:
    """An array becomes the properties of a stdClass, and a scalar its property `scalar`."""
    _unwrap(op)
    if op.type == IS_OBJECT:
        return
    ce = EG.class_table.find(b"stdclass")
    assert ce is not None
    obj = upcalls.objects_new(ce)
    if op.type == IS_ARRAY:
        obj.properties = op.value
    elif op.type > IS_NULL:
        obj.properties = zend_new_array()
        name = zend_string_init(b"scalar")
        zend_hash_add_new(obj.properties, name, op)
        zend_string_release(name)
    ZVAL_OBJ(op, obj)


def hash_of(z: Zval) -> ZendArray:
    """An array, or the properties of an object."""
    return z.value if z.type == IS_ARRAY else z.value.handlers.get_properties(z)
