"""zend_class_entry, with its tables, and zend_constant."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from zdbg.targets.builtin.memory.blocks import UNKNOWN, Block, Model, Record, writable
from zdbg.targets.builtin.memory.space import Views
from zdbg.targets.builtin.models.arrays import StandInTable
from zdbg.targets.builtin.models.functions import owned_row, property_offset
from zdbg.targets.builtin.models.strings import file_name, persistent_name
from zdbg.targets.builtin.symbols.functions import code_address
from zdbg.vm import constants as c
from zdbg.vm.globals import EG
from zdbg.vm.structures.class_entry import (
    ClassEntry,
    PropertyInfo,
    TraitAlias,
    TraitMethod,
    TraitPrecedence,
)
from zdbg.vm.structures.constant import Constant
from zdbg.vm.values.zval import Zval

_MAGIC = ("get", "set", "unset", "isset", "call", "callstatic", "tostring", "debugInfo")
_USER_CONSTANT = 0x7FFFFFFF


def _is_internal(ce: ClassEntry) -> bool:
    return ce.type == c.ZEND_INTERNAL_CLASS


def class_table(ce: ClassEntry, name: str) -> StandInTable:
    internal = _is_internal(ce)
    destructor = {
        "function_table": "zend_function_dtor",
        "properties_info": "zend_destroy_property_info_internal" if internal else None,
        "constants_table": "_zval_internal_ptr_dtor_wrapper"
        if internal
        else "_zval_ptr_dtor_wrapper",
    }[name]
    flags = c.HASH_FLAG_PERSISTENT if internal else 0
    entries = _properties_by_key if name == "properties_info" else lambda ce: getattr(ce, name)
    table = StandInTable(name, ce.address, lambda: entries(ce), destructor, flags)
    if all(_is_inherited(ce, name, key) for key in getattr(ce, name)):
        table.position = table.count  # inheriting appends, and leaves the pointer unset
    return table


def _is_inherited(ce: ClassEntry, table: str, key: bytes) -> bool:
    member = getattr(ce, table)[key]
    if isinstance(member, Zval):
        theirs = ce.parent.constants_table.get(key) if ce.parent else None
        return theirs is not None and (theirs.type, theirs.value) == (member.type, member.value)
    return (member.ce if isinstance(member, PropertyInfo) else member.scope) is not ce


def _properties_by_key(ce: ClassEntry) -> dict[Any, Any]:
    """Each built-in class has copies of its own, which its heirs in the script share."""
    owner = ce
    while owner.parent and not _is_internal(owner):
        owner = owner.parent
    return dict(
        (persistent_name(key, info.ce.address), _copy_for(info, owner))
        if _is_internal(info.ce)
        else (key, info)
        for key, info in ce.properties_info.items()
    )


@cache
def _copy_for(info: PropertyInfo, owner: ClassEntry) -> Block:
    return _property_block(info, owner)


def _table(name: str) -> Callable[[ClassEntry], StandInTable]:
    return lambda ce: class_table(ce, name)


def class_row(ce: ClassEntry, name: str, element: str = "zval") -> Block | None:
    return owned_row(name, ce.address, element, getattr(ce, name))


def _row(name: str, element: str = "zval") -> Callable[[ClassEntry], Block | None]:
    return lambda ce: class_row(ce, name, element)


def _ending_with_null(name: str) -> Callable[[ClassEntry], Block | None]:
    def row(ce: ClassEntry) -> Block | None:
        items = getattr(ce, name)
        return owned_row(name, ce.address, "void *", items and [*items, None])

    return row


def _of_user_class(name: str) -> Callable[[ClassEntry], Any]:
    return lambda ce: UNKNOWN if _is_internal(ce) else getattr(ce, name)


def _serializer(denial: str) -> Callable[[ClassEntry], Any]:
    def pointer(ce: ClassEntry) -> Any:
        if any(interface.name.val == b"Serializable" for interface in ce.interfaces):
            return UNKNOWN
        return None if ce.serializable else code_address(denial)

    return pointer


CLASS_ENTRY = Model(
    "zend_class_entry",
    {
        **{name: name for name in ("type", "name", "parent", "constructor")},
        **{name: name for name in ("destructor", "clone", "create_object", "get_iterator")},
        **{f"__{name}": f"magic_{name.lower()}" for name in _MAGIC},
        **{name: _table(name) for name in ("function_table", "properties_info", "constants_table")},
        **dict.fromkeys(("serialize_func", "unserialize_func", "get_static_method")),
        **{
            f"info.user.{name}": _of_user_class(name)
            for name in ("line_start", "line_end", "doc_comment")
        },
        "refcount": lambda ce: max(sum(entry is ce for entry in EG.class_table.values()), 1),
        "info.user.filename": lambda ce: UNKNOWN if _is_internal(ce) else file_name(ce.filename),
        "ce_flags": writable("ce_flags"),
        "default_properties_count": lambda ce: len(ce.default_properties_table),
        "default_static_members_count": lambda ce: len(ce.static_members_table),
        "default_properties_table": _row("default_properties_table"),
        "default_static_members_table": _row("static_members_table"),
        "static_members_table": _row("static_members_table"),
        "interface_gets_implemented": "interface_gets_implemented",
        "serialize": _serializer("zend_class_serialize_deny"),
        "unserialize": _serializer("zend_class_unserialize_deny"),
        "iterator_funcs.funcs": lambda ce: UNKNOWN if ce.get_iterator else None,
        "num_interfaces": lambda ce: len(ce.interfaces),
        "num_traits": lambda ce: len(ce.traits),
        "interfaces": _row("interfaces", "void *"),
        "traits": _row("traits", "void *"),
        "trait_aliases": _ending_with_null("trait_aliases"),
        "trait_precedences": _ending_with_null("trait_precedences"),
    },
)


def _offset(info: PropertyInfo) -> int:
    return info.slot if info.flags & c.ZEND_ACC_STATIC else property_offset(info.slot)


PROPERTY_INFO = Model(
    "zend_property_info",
    {
        "offset": _offset,
        "flags": writable("flags"),
        "name": "name",
        "doc_comment": "doc_comment",
        "ce": "ce",
    },
)
CONSTANT = Model(
    "zend_constant",
    {
        "value": "value",
        "name": "name",
        "flags": "flags",
        "module_number": lambda constant: (
            UNKNOWN if constant.flags & c.CONST_PERSISTENT else _USER_CONSTANT
        ),
    },
)
TRAIT_METHOD = Model(
    "zend_trait_method_reference",
    {"method_name": "method_name", "ce": "ce", "class_name": "class_name"},
)
TRAIT_ALIAS = Model(
    "zend_trait_alias", {"trait_method": "trait_method", "alias": "alias", "modifiers": "modifiers"}
)
TRAIT_PRECEDENCE = Model("zend_trait_precedence", {"trait_method": "trait_method"})


def _at_its_address(model: Model) -> Callable[[Any], Block]:
    def view(thing: Any) -> Block:
        block = Record(model, thing)
        block.address = thing.address
        return block

    return view


def _property_block(info: PropertyInfo, owner: ClassEntry | None = None) -> Block:
    name = f"${info.name.val.hex()} {info.flags & c.ZEND_ACC_SHADOW}"
    return Record(PROPERTY_INFO, info).keyed(name, (owner or info.ce).address)


VIEWS: Views = {
    ClassEntry: _at_its_address(CLASS_ENTRY),
    Constant: _at_its_address(CONSTANT),
    PropertyInfo: _property_block,
    TraitMethod: lambda method: Record(TRAIT_METHOD, method),
    TraitAlias: lambda alias: Record(TRAIT_ALIAS, alias),
    TraitPrecedence: lambda precedence: Record(TRAIT_PRECEDENCE, precedence),
}
