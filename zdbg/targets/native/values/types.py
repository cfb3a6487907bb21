"""A declared type, as PHP spells it."""

from __future__ import annotations

from zdbg.php.names import printable
from zdbg.targets.native.values.memory import Memory, Record, span
from zdbg.targets.native.values.zvals import String

#: In the order in which PHP lists them.
_WORDS = {
    "MAY_BE_STATIC": "static",
    "MAY_BE_CALLABLE": "callable",
    "MAY_BE_ITERABLE": "iterable",
    "MAY_BE_OBJECT": "object",
    "MAY_BE_ARRAY": "array",
    "MAY_BE_STRING": "string",
    "MAY_BE_LONG": "int",
    "MAY_BE_DOUBLE": "float",
    "MAY_BE_BOOL": "bool",
    "MAY_BE_FALSE": "false",
    "MAY_BE_TRUE": "true",
    "MAY_BE_VOID": "void",
    "MAY_BE_NEVER": "never",
}
_PHP_7_CLASS_FROM, _PHP_7_NULLABLE, _PHP_7_RESOLVED = 0x400, 1, 2


def type_text(memory: Memory, address: int) -> str:
    """Of the zend_type at an address. Empty if none is declared."""
    if memory.layout.version < (8, 0):
        return _php_7_text(memory, memory.word(address))
    type, flag = Record(memory, address, "zend_type"), memory.layout.flag
    mask = type.get("type_mask")
    if mask & flag("MAY_BE_ANY") == flag("MAY_BE_ANY"):
        return "mixed"
    words = _classes(type, may_nest=True)
    if mask & flag("_ZEND_TYPE_INTERSECTION_BIT"):
        return "&".join(words)
    for name, word in _WORDS.items():
        if flag(name) and mask & flag(name) == flag(name):
            words.append(word)
            mask ^= flag(name)
    if not mask & flag("MAY_BE_NULL"):
        return "|".join(words)
    return f"?{words[0]}" if len(words) == 1 and "&" not in words[0] else "|".join([*words, "null"])


def _classes(type: Record, may_nest: bool) -> list[str]:
    memory, pointer = type.memory, type.get("ptr")
    if type.flagged("type_mask", "_ZEND_TYPE_LIST_BIT"):
        members, size = Record(memory, pointer, "zend_type_list"), memory.layout["zend_type"].size
        places = span(memory, members.place("types"), members.get("num_types"), size)
        inner = (Record(memory, at, "zend_type") for at in places)
        if not may_nest:
            return [f"({'&'.join(_name(memory, it.get('ptr'), False) for it in inner)})"]
        return [name for it in inner for name in _classes(it, may_nest=False)]
    is_resolved = type.flagged("type_mask", "_ZEND_TYPE_CE_BIT")
    if is_resolved or type.flagged("type_mask", "_ZEND_TYPE_NAME_BIT"):
        return [_name(memory, pointer, is_resolved)]
    return []


def _name(memory: Memory, pointer: int, is_class: bool) -> str:
    if is_class:
        pointer = Record(memory, pointer, "zend_class_entry").get("name")
    return printable(String(memory, pointer).read(0, 1024).partition(b"\0")[0])


def _php_7_text(memory: Memory, type: int) -> str:
    """One word: a pointer or the number of a type, above two bits of flags."""
    if type >= _PHP_7_CLASS_FROM:
        word = _name(memory, type & -4, bool(type & _PHP_7_RESOLVED))
    else:
        numbers = memory.layout.constants
        codes = {numbers.get(name.replace("MAY_BE", "IS")): it for name, it in _WORDS.items()}
        word = "bool" if type >> 2 == numbers["_IS_BOOL"] else codes.get(type >> 2, "")
    return f"?{word}" if word and type & _PHP_7_NULLABLE else word
