"""The values that a class or a function is declared with, each with words that name it."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.php.links import Link, link_to, pointer_link
from zdbg.php.names import class_name, function_label, printable, unmangled
from zdbg.php.values import IS_DOUBLE
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Class
from zdbg.targets.native.values.functions import OpArray
from zdbg.targets.native.values.memory import Memory, Record, View, span
from zdbg.targets.native.values.zvals import String, Zval, zvals


def class_roots(ce: Class) -> Iterator[Link]:
    """What a built-in class is declared with is never counted, until a request changes it."""
    if ce.is_internal and not ce.mutable("constants_table"):
        return
    title = class_name(ce)
    yield from _defaults(ce, title)
    for _, key, pointer in ce.constants.pointers():
        constant, name = Record(ce.memory, pointer, "zend_class_constant"), String(ce.memory, key)
        if _is_own(ce, constant, name):
            words = f"{title}::{printable(name.val)}"
            if (z := constant.inner("value", Zval)).type > IS_DOUBLE:
                yield link_to("constant", words, z)
            yield from _attributes(constant, words)
    for address in {ce.optional("backed_enum_table"), ce.mutable("backed_enum_table")}:
        if cases := Array.at(ce.memory, address):
            yield pointer_link("default", f"cases of {title}", cases)
    yield from _attributes(ce, title)
    names = [ce.get("name")]
    for plain_name, declaration in ce.properties():
        if declaration.ce == ce:
            yield from _attributes(declaration, f"{title}::${printable(plain_name)}")
            names += declaration.get("name"), declaration.get("doc_comment")
    yield from _names(f"name in class {title}", ce.memory, names)


def _names(words: str, memory: Memory, addresses: list[int]) -> Iterator[Link]:
    strings = filter(None, (String.at(memory, address) for address in addresses))
    return (pointer_link("name", words, it, certain=False) for it in strings)


def _defaults(ce: Class, title: str) -> Iterator[Link]:
    memory, count = ce.memory, ce.get("default_properties_count")
    for table in {ce.get("default_properties_table"), ce.mutable("default_properties_table")}:
        for slot, z in enumerate(zvals(memory, table, count)):
            if z.type > IS_DOUBLE:
                declared = ce.slot_properties[slot : slot + 1]
                name = unmangled(declared[0].name) if declared and declared[0] else b"?"
                yield link_to("default", f"default of {title}::${printable(name)}", z)
    if (table := ce.get("default_static_members_table")) != ce.statics_table():
        names = ce.static_names()
        for slot, z in enumerate(zvals(memory, table, ce.get("default_static_members_count"))):
            if z.type > IS_DOUBLE:
                name = names.get(slot, b"?")
                yield link_to("default", f"default of {title}::${printable(name)}", z)


def _is_own(ce: Class, constant: Record, name: String) -> bool:
    """An heir shares its parent's very struct, unless that had still to be worked out."""
    owner = Class(ce.memory, constant.get("ce"))
    original = None if owner == ce else owner.constants.find(name.val)
    return owner == ce or (original is not None and original.pointer != constant.address)


def held_by_code(code: OpArray) -> Iterator[Link]:
    """Copies of a function share its names without always counting them."""
    label = function_label(code)
    for name in filter(None, (code.function_name, code.filename)):
        yield pointer_link("name", f"name of {label}", name, certain=False)
    for name in code.vars:
        if name.is_counted:
            yield pointer_link("name", f"name of a variable of {label}", name)
    yield from _names(f"name in {label}", code.memory, [code.get("doc_comment")])
    yield from _attributes(code, label)
    in_use = code.static_variables
    if in_use and (initial := code.follow("static_variables", Array)) and initial != in_use:
        yield pointer_link("default", f"initial static variables of {label}", initial)
    for inner in code.inner_functions():
        yield pointer_link("function", "", inner)


def _attributes(owner: View, title: str) -> Iterator[Link]:
    """Several declarations may share one table of them, as a promoted property's do."""
    memory = owner.memory
    if not (table := Array.at(memory, owner.optional("attributes"))):
        return
    size = memory.layout["zend_attribute_arg"].size
    for _, _, pointer in table.pointers():
        attribute = Record(memory, pointer, "zend_attribute")
        count = attribute.get("argc") if attribute.follow("name", String) else 0
        for address in span(memory, attribute.place("args"), count, size):
            z = Record(memory, address, "zend_attribute_arg").inner("value", Zval)
            if z.type > IS_DOUBLE:
                link = link_to("literal", f"argument of an attribute of {title}", z)
                link.certain = False
                yield link
