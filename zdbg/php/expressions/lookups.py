"""What the names and the steps in an expression lead to, with a reason where that is nothing."""

from __future__ import annotations

from typing import TypeAlias

from zdbg.errors import DebuggerError
from zdbg.php.code import Frame
from zdbg.php.engine import Engine
from zdbg.php.expressions.operators import USE_PHP
from zdbg.php.links import Link
from zdbg.php.names import class_name, printable
from zdbg.php.operands import (
    Operand,
    UnusedCase,
    array_key,
    existing,
    is_array,
    is_object,
    type_name,
    value_of,
)
from zdbg.php.paths import (
    Missing,
    NoSuchClass,
    NoSuchMember,
    find_class,
    find_element,
    find_object,
    find_property,
    find_static_property,
    namespace_of,
    scope_name,
)
from zdbg.php.properties import properties
from zdbg.php.text import value_title
from zdbg.php.values import IS_REFERENCE, Class, Object, Zval, is_a, plain

#: A link where the value lies in a zval, and else the operand itself.
Found: TypeAlias = Link | Operand


def operand_of(found: Found) -> Operand:
    return value_of(found.zval) if type(found) is Link else found


def element(holder: Operand, key: Operand, text: str) -> Found:
    if is_object(holder):
        raise DebuggerError(f"{text} would call a method of {type_name(holder)}.", USE_PHP)
    if type(holder) is bytes:
        if type(offset := array_key(key)) is int and -len(holder) <= offset < len(holder):
            return holder[offset : offset + 1 or None]
    elif type(holder) is dict:
        if array_key(key) in holder:
            return holder[array_key(key)]
    elif is_array(holder) and (link := find_element(holder, array_key(key))):
        return link
    note = None if is_array(holder) else f"that is an element of {type_name(holder)}"
    raise Missing(text, note, is_null=True)


def property_of(
    engine: Engine, frame: Frame | None, holder: Operand, name: bytes, text: str
) -> Link:
    if not is_object(holder):
        raise Missing(text, f"that is a property of {type_name(holder)}", is_null=True)
    link = find_property(existing(holder), name, scope_name(frame))
    if link is not None and link.zval.type:
        return link
    getters = b"__get", b"$%s::get" % name.lower()
    is_magic = any(key in getters for key, _ in engine.methods(holder.ce))
    is_lazy = holder.laziness and not holder.instance
    if is_magic or is_lazy or _hides_state(engine, holder):
        raise DebuggerError(f"{text} is not stored: reading it would run code.", USE_PHP)
    if link is not None:
        raise Missing(text, "it is declared, but unset or not initialised", is_null=True)
    from difflib import get_close_matches

    names = [it.bare_name for it, _ in zip(properties(holder), range(200), strict=False)]
    near = " or ".join(get_close_matches(printable(name, 100), names, 3, 0.7))
    raise NoSuchMember(text, near and f"did you mean {near}?", is_a(holder.ce, b"stdClass"))


def _hides_state(engine: Engine, obj: Object) -> bool:
    return obj.ce.kind != "enum" and any(link.kind == "hidden" for link in engine.internals(obj))


def class_named(engine: Engine, frame: Frame | None, name: bytes, text: str) -> Class:
    if (ce := find_class(engine, frame, name)) is None:
        raise NoSuchClass(text, f"the script has not declared or used {printable(name)} so far")
    return ce


def static_property(engine: Engine, ce: Class, name: bytes, text: str) -> Link:
    if (link := find_static_property(engine, ce, name)) is None:
        raise NoSuchMember(text)
    return link


def class_constant(engine: Engine, ce: Class, name: bytes, text: str) -> Operand:
    if (constant := engine.class_constants(ce).get(name)) is None:
        raise NoSuchMember(text)
    if constant.is_case and plain(constant.zval).type > IS_REFERENCE:
        return UnusedCase(class_name(ce), printable(name))
    return value_of(constant.zval)


def constant(engine: Engine, frame: Frame | None, name: bytes) -> Zval | None:
    """In a key, the namespace is in lower case."""
    for full in dict.fromkeys((namespace_of(frame) + name, name.lstrip(b"\\"))):
        space, separator, short = full.rpartition(b"\\")
        if (z := engine.constant(space.lower() + separator + short)) is not None:
            return z
    return None


def titled_object(engine: Engine, name: bytes, handle: int, text: str) -> Object:
    if (obj := find_object(engine, name, handle)) is None:
        other = engine.find_object(handle) if handle < 1 << 32 else None
        raise NoSuchMember(text, f"that handle is {value_title(other)}" if other else None)
    return obj


def is_instance(engine: Engine, frame: Frame | None, value: Operand, name: bytes) -> bool:
    """A class that has not been declared has no instances."""
    ce = find_class(engine, frame, name) if is_object(value) else None
    return ce is not None and is_a(existing(value).ce, ce.name.val)
