"""What gdb leaves raw, decoded: types, flags, whole strings, and values that mean nothing."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.cview.formatting.flags import decoded
from zdbg.cview.value import ABSENCE_HINTS, NOT_MODELLED, Value
from zdbg.errors import DebuggerError

INTERNED = "interned: its refcount means nothing"
_TYPES_OF_MEMBER = {
    "lval": ("IS_LONG",),
    "dval": ("IS_DOUBLE",),
    "str": ("IS_STRING", "IS_CONSTANT"),
    "arr": ("IS_ARRAY",),
    "obj": ("IS_OBJECT",),
    "res": ("IS_RESOURCE",),
    "ref": ("IS_REFERENCE",),
}
_U2_USES = (
    "a bucket's chain, a literal's cache slot, a foreach, a node's line or a call's arguments"
)


def notes_for(value: Value) -> list[str]:
    try:
        return [note for note in _notes(value) if note]
    except (DebuggerError, AttributeError):  # it is freed, or the engine is still building it
        return []


def _notes(value: Value) -> Iterator[str | None]:
    if value.data and value.unknown:
        yield _absence(value)
        if value.type.is_scalar:
            return
    struct, path = _origin(value)
    if struct is not None:
        yield _member_note(struct, path, value)
    if path == "This":  # not a zval of PHP's
        return
    if value.type.kind == "pointer" and value.type.target.has_members and value.integer():
        value = value.dereference()
    if value.is_zval:
        yield value.target.meanings.describe(value.zval_bytes())
    elif value.type.has_members and value.address is not None:
        yield value.target.meanings.describe_at(value.type, value.address)


def _absence(value: Value) -> str | None:
    if value.absence != NOT_MODELLED:
        return ABSENCE_HINTS.get(value.absence)
    return value.target.meanings.why_unknown(value.address or 0, value.base or 0)


def _origin(value: Value) -> tuple[Value | None, str]:
    """The named struct that a value is a member of, and the path from there."""
    struct, path = value.parent, value.member
    while (
        struct and struct.parent and struct.type.tag in (None, "_zend_value", "_zend_refcounted_h")
    ):
        struct, path = struct.parent, f"{struct.member}.{path}"
    return struct, path


def _member_note(struct: Value, path: str, value: Value) -> str | None:
    glossary, tag = struct.target.facts.glossary, struct.type.tag or ""
    if remark := glossary.remarks.get(tag, {}).get(path):
        return remark
    if struct.is_zval and struct.member != "This" and (note := _unused(struct, path, value)):
        return note
    if (tag, path) == ("_zend_execute_data", "opline") and struct.address and not struct.frozen:
        if struct.target.executor.opline(struct.address) != value.integer():
            return "this is stale: the VM keeps `opline` in a register, and saves it only if needed"
    if path in ("val", "gc.refcount"):
        if string := struct.target.meanings.string_at(struct.address or 0):
            if path == "val":
                return f"val is declared as char[1]; the whole string is {string.text}"
            return INTERNED if string.interned else None
    if (tag, path) == ("_zend_function", "common.fn_flags"):
        if struct["type"].integer() == struct.target.facts.constants["ZEND_INTERNAL_FUNCTION"]:
            tag, path = "_zend_internal_function", "fn_flags"
    parts = glossary.decodings.get(tag, {}).get(path)
    return decoded(value.integer(), parts, glossary) if parts else None


def _unused(z: Value, path: str, value: Value) -> str | None:
    """Says so if a member of a zval means nothing at the moment."""
    group, _, name = path.partition(".")
    if group == "u2" and name and not value.integer():
        return f"u2 means something only for {_U2_USES}"
    type = z.zval_type()
    if group == "value" and name in _TYPES_OF_MEMBER and type not in _TYPES_OF_MEMBER[name]:
        held = z.target.meanings.describe(z.zval_bytes())
        return f"{name} is not the member in use: the zval is {held}"
    return None
