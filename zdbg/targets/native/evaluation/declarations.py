"""Changes to what is declared, and to the static values that are made on first use."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.targets.native.evaluation.sameness import same, same_variables
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Class, all_classes
from zdbg.targets.native.values.functions import OpArray, methods, user_functions
from zdbg.targets.native.values.memory import Memory, Record
from zdbg.targets.native.values.zvals import String, zvals

#: Each with the struct of its entries, and that struct's member for the name.
_TABLES = {
    "function": ("function_table", "zend_op_array", "function_name"),
    "class": ("class_table", "zend_class_entry", "name"),
    "constant": ("zend_constants", "zend_constant", "name"),
}


def declared(before: Memory, after: Memory) -> Iterator[tuple[str, bytes]]:
    """The kind and name of each. What has no name yet, or none at all, has a NUL in its key.

    A class may come by its name through a change of key, so the earlier entries count too.
    """
    for kind, (table, struct, member) in _TABLES.items():
        old, new = (Array(memory, memory.executor.get(table)) for memory in (before, after))
        start = 0 if kind == "class" else old.used
        known = {key for _, key, _ in old.pointers(start)}
        for _, key, pointer in new.pointers(start):
            if key not in known and b"\0" not in String(after, key).val:
                yield kind, String(after, Record(after, pointer, struct).get(member)).val


def changes_statics(before: Memory, after: Memory) -> bool:
    """Only where the defaults have been copied. A table that was there is judged as any block."""
    functions = list(user_functions(before))
    for old in _user_classes(before):
        functions += (code for _, code in methods(old))
        new = Class(after, old.address)
        if old.statics_table() != new.statics_table():
            count = old.get("default_static_members_count")
            if not all(
                map(same, *(zvals(it.memory, it.statics_table(), count) for it in (old, new)))
            ):
                return True
    for code in functions:
        if first := code.static_variables:
            second = OpArray(after, code.address).static_variables
            if first != second and not same_variables(first, second):
                return True
    return False


def resolved_classes(before: Memory, after: Memory) -> list[bytes]:
    """Those in which a constant expression has been worked out, as happens on first use."""
    return [
        ce.name.val
        for ce in _user_classes(before)
        if _unresolved(ce) != _unresolved(Class(after, ce.address))
    ]


def _unresolved(ce: Class) -> tuple[bool, int]:
    memory, pointers = ce.memory, (pointer for _, _, pointer in ce.constants.pointers())
    types = [Record(memory, it, "zend_class_constant").get("value.u1.v.type") for it in pointers]
    types += (it.zval.type for it in ce.static_properties())
    is_done = ce.flagged("ce_flags", "ZEND_ACC_CONSTANTS_UPDATED")
    return is_done, types.count(memory.layout.constants["IS_CONSTANT_AST"])


def _user_classes(memory: Memory) -> Iterator[Class]:
    return (ce for ce in all_classes(memory) if not ce.is_internal)
