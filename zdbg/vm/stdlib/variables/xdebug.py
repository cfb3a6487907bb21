"""The two functions of Xdebug that tutorials on refcounts use."""

from __future__ import annotations

from zdbg.vm import constants as c
from zdbg.vm.globals import EG
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.runtime.core.mangling import unmangle_property_name
from zdbg.vm.runtime.operations.numeric import format_double
from zdbg.vm.runtime.request.output import php_output_write
from zdbg.vm.stdlib.builtin import builtin
from zdbg.vm.values.array import Key
from zdbg.vm.values.typeinfo import stored_refcount
from zdbg.vm.values.zval import ZVAL_DEREF, Zval

_DEEPEST = 3
_WORDS = {c.IS_NULL: b"NULL", c.IS_FALSE: b"FALSE", c.IS_TRUE: b"TRUE"}


@builtin
def zif_xdebug_break() -> bool:
    """Stops the script before it goes on."""
    if hooks.pause:
        hooks.pause()
    return True


@builtin
def zif_xdebug_debug_zval(varname: bytes, *others: bytes) -> None:
    """Prints variables by name, so that passing them adds nothing to their counts."""
    for name in (varname, *others):
        z = _variable(name)
        php_output_write(b"%b: %b\n" % (name, _text(z, []) if z and z.type else b"no such symbol"))


def _variable(name: bytes) -> Zval | None:
    """Without making a symbol table, which would change what the script holds."""
    frame = innermost_php_frame()
    if frame is None:
        return None
    if name in (names := [variable.val for variable in frame.op_array.vars]):
        return frame.slots[names.index(name)]
    found = frame.symbol_table and frame.symbol_table.find(name)
    return found.value if found and found.type == c.IS_INDIRECT else found or None


def _text(z: Zval, outer: list[object]) -> bytes:
    counts = stored_refcount(z) or 0, z.type == c.IS_REFERENCE
    return b"(refcount=%d, is_ref=%d)=%b" % (*counts, _value_text(ZVAL_DEREF(z), outer))


def _value_text(z: Zval, outer: list[object]) -> bytes:
    value = z.value
    if z.type in (c.IS_ARRAY, c.IS_OBJECT):
        if value in outer:
            return b"..."
        inside = _inside(z, [*outer, value]) if len(outer) < _DEEPEST else b"..."
        if z.type == c.IS_ARRAY:
            return b"array (%b)" % inside
        return b"class %b { %b }" % (value.ce.name.val, inside)
    if z.type == c.IS_STRING:
        return b"'%b'" % value.val
    if z.type == c.IS_DOUBLE:
        return format_double(value, EG.precision)
    if z.type == c.IS_RESOURCE:
        return b"resource(%d) of type (%b)" % (value.handle, value.type_name.encode())
    return _WORDS.get(z.type) or b"%d" % value


def _inside(z: Zval, outer: list[object]) -> bytes:
    if z.type == c.IS_ARRAY:
        elements = z.value.items()
        return b", ".join(b"%b => %b" % (_key(key), _text(it, outer)) for key, it in elements)
    properties = z.value.handlers.get_properties(z.value).items()
    return b"; ".join(b"%b = %b" % (_property(key), _text(it, outer)) for key, it in properties)


def _key(key: Key) -> bytes:
    return b"%d" % key if isinstance(key, int) else b"'%b'" % key.val


def _property(key: Key) -> bytes:
    if isinstance(key, int):
        return b"public $%d" % key
    owner, name = unmangle_property_name(key.val)
    return b"%b $%b" % (b"protected" if owner == b"*" else b"private" if owner else b"public", name)
