"""var_dump, and debug_zval_dump, which adds the counts."""

from __future__ import annotations

from zdbg.vm.constants import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_NULL,
    IS_OBJ_APPLY_COUNT,
    IS_OBJECT,
    IS_REFERENCE,
    IS_RESOURCE,
    IS_STRING,
    IS_TRUE,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.mangling import unmangle_property_name
from zdbg.vm.runtime.operations.numeric import format_double
from zdbg.vm.runtime.request.output import php_output_write, php_printf, zend_write
from zdbg.vm.stdlib.builtin import (
    builtin,
)
from zdbg.vm.stdlib.strings.common import until_nul
from zdbg.vm.values.array import Key, zend_array_count
from zdbg.vm.values.typeinfo import stored_refcount
from zdbg.vm.values.zval import Zval, new_zval, zval_ptr_dtor_nogc


@builtin
def zif_var_dump(var: Zval, *vars: Zval) -> None:
    """Prints each argument with its type."""
    php_var_dump(var, 1)
    for other in vars:
        php_var_dump(other, 1)


@builtin
def zif_debug_zval_dump(var: Zval, *vars: Zval) -> None:
    """As var_dump, with refcounts. Passing a value has added one to its count."""
    for value in (var, *vars):
        _dump(value, 1, True)


def php_var_dump(struc: Zval, level: int) -> None:
    """Prints one value. The level starts at 1, and grows by two inside an array or object."""
    _dump(struc, level, False)


def _dump(struc: Zval, level: int, counts: bool) -> None:
    _indent(level)
    shared = b""
    if struc.type == IS_REFERENCE:
        shared = b"&" if struc.value.refcount > 1 else b""
        struc = struc.value.val
    count = _refcount(struc) if counts and struc.type >= IS_STRING else b""
    if struc.type == IS_ARRAY:
        _dump_array(struc, level, shared, counts)
    elif struc.type == IS_OBJECT:
        _dump_object(struc, level, shared, counts)
    elif struc.type == IS_STRING:
        php_printf(b'%bstring(%d) "' % (shared, len(struc.value.val)))
        php_output_write(struc.value.val)
        php_output_write(b'"%b\n' % count)
    else:
        php_printf(b"%b%b%b\n" % (shared, _describe_scalar(struc), count))


def _indent(level: int) -> None:
    if level > 1:
        php_printf(b" " * (level - 1))


def php_array_element_dump(zv: Zval, key: Key, level: int, counts: bool) -> None:
    if isinstance(key, int):
        php_printf(b"%b[%d]=>\n" % (b" " * (level + 1), key))
    else:
        php_printf(b'%b["' % (b" " * (level + 1)))
        php_output_write(key.val)
        php_printf(b'"]=>\n')
    _dump(zv, level + 2, True) if counts else php_var_dump(zv, level + 2)


def php_object_property_dump(zv: Zval, key: Key, level: int, counts: bool) -> None:
    label = property_label(key, b'"')
    if isinstance(key, int):
        php_printf(b"%b[%b]=>\n" % (b" " * (level + 1), label))
    else:
        php_printf(b"%b[" % (b" " * (level + 1)))
        if label.endswith(b'"'):
            php_printf(b'"')
            php_output_write(label[1:-1])
            php_printf(b'"')
        else:
            php_printf(label)
        zend_write(b"]=>\n")
    _dump(zv, level + 2, True) if counts else php_var_dump(zv, level + 2)


def _describe_scalar(z: Zval) -> bytes:
    if z.type == IS_LONG:
        return b"int(%d)" % z.value
    if z.type == IS_DOUBLE:
        return b"float(%b)" % format_double(z.value, EG.precision)
    if z.type == IS_RESOURCE:
        return b"resource(%d) of type (%b)" % (z.value.handle, z.value.type_name.encode())
    return {IS_NULL: b"NULL", IS_FALSE: b"bool(false)", IS_TRUE: b"bool(true)"}.get(
        z.type, b"UNKNOWN:0"
    )


def _refcount(z: Zval) -> bytes:
    count = stored_refcount(z)
    return b" refcount(%d)" % (1 if count is None else count)


def _dump_array(struc: Zval, level: int, shared: bytes, counts: bool) -> None:
    """The outermost array is not marked as visited, and debug_zval_dump goes round twice."""
    table = struc.value
    if level > 1 and table.apply_count > counts:
        php_output_write(b"*RECURSION*\n")
        return
    table.apply_count += level > 1
    count = _refcount(struc) if counts else b" "
    php_printf(b"%barray(%d)%b{\n" % (shared, zend_array_count(table), count))
    for key, value in table.items():
        php_array_element_dump(value, key, level, counts)
    table.apply_count -= level > 1
    _indent(level)
    php_output_write(b"}\n")


def _dump_object(struc: Zval, level: int, shared: bytes, counts: bool) -> None:
    """var_dump marks the object as visited, and debug_zval_dump its table."""
    obj = struc.value
    if not counts and obj.flags & IS_OBJ_APPLY_COUNT:
        php_output_write(b"*RECURSION*\n")
        return
    obj.flags += not counts
    table, is_temp = obj.handlers.get_debug_info(struc)
    if counts and table.apply_count > 1:
        php_output_write(b"*RECURSION*\n")
    else:
        name, count = until_nul(obj.ce.name.val), _refcount(struc) if counts else b" "
        heading = b"%bobject(%b)#%d (%d)" % (shared, name, obj.handle, zend_array_count(table))
        php_printf(heading + count + b"{\n")
        table.apply_count += counts
        for key, value in table.items():
            php_object_property_dump(value, key, level, counts)
        table.apply_count -= counts
        _indent(level)
        php_output_write(b"}\n")
    if is_temp:
        zval_ptr_dtor_nogc(new_zval(IS_ARRAY, table))
    obj.flags -= not counts


def property_label(key: Key, quote: bytes) -> bytes:
    """A property's name and visibility."""
    if isinstance(key, int):
        return b"%d" % key
    class_name, name = unmangle_property_name(key.val)
    if class_name is None:
        return quote + key.val + quote
    name = quote + (until_nul(name) if quote else name) + quote
    if class_name.startswith(b"*"):
        return name + b":protected"
    return b"%b:%b:private" % (name, quote + until_nul(class_name) + quote)
