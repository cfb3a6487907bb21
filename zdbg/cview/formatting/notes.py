"""What gdb leaves raw, decoded: types, flags, whole strings, and values that mean nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from zdbg.cview.datatypes.ctype import INT, named
from zdbg.cview.formatting import flags
from zdbg.cview.value import ABSENCE_HINTS, LATER_U2_MEMBERS, NOT_MODELLED, Value
from zdbg.errors import DebuggerError
from zdbg.php.text import bare, class_name, php_text, quoted
from zdbg.targets.builtin.memory.access import thing_at, things_at
from zdbg.targets.builtin.memory.space import ByClass, space
from zdbg.targets.builtin.models.arrays import StandInTable
from zdbg.targets.builtin.models.registries import UNLOADED_NOTE, Unloaded
from zdbg.targets.builtin.models.strings import string_bytes
from zdbg.targets.builtin.models.zvals import is_consistent
from zdbg.targets.builtin.symbols.signatures import class_name_for
from zdbg.vm import constants as c
from zdbg.vm.opcodes import OPCODE_NAMES
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import ZEND_AST_ZVAL
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import EMPTY_STRING, ZendString
from zdbg.vm.values.zval import Reference, Zval, new_zval

_LIMIT = 120
_TYPES_OF_MEMBER = {
    "lval": (c.IS_LONG,),
    "dval": (c.IS_DOUBLE,),
    "str": (c.IS_STRING, c.IS_CONSTANT),
    "arr": (c.IS_ARRAY,),
    "obj": (c.IS_OBJECT,),
    "res": (c.IS_RESOURCE,),
    "ref": (c.IS_REFERENCE,),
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
    if path == "This":
        yield "This.value.obj is $this or NULL; the rest holds the call's flags and argument count"
    elif value.is_zval:
        yield describe_zval(value.zval())
    elif value.type.kind == "pointer" and value.type.target.has_members and value.integer():
        yield _pointee_note(value.dereference())
    elif value.type.has_members and value.address is not None:
        yield _pointee_note(value)


def _absence(value: Value) -> str | None:
    if value.absence != NOT_MODELLED:
        return ABSENCE_HINTS.get(value.absence)
    if block := value.overrun():
        what = _DESCRIPTIONS[type(block.thing)](block.thing)
        place = f"this lies past the end of the {block.size} bytes at {block.address:#x}"
        return f"{place}, which are {what}" if what else place
    block = space.known_block(value.address or 0)
    return UNLOADED_NOTE if block and isinstance(block.thing, Unloaded) else None


def _origin(value: Value) -> tuple[Value | None, str]:
    """The named struct that a value is a member of, and the path from there."""
    struct, path = value.parent, value.member
    while (
        struct and struct.parent and struct.type.tag in (None, "_zend_value", "_zend_refcounted_h")
    ):
        struct, path = struct.parent, f"{struct.member}.{path}"
    return struct, path


def describe_zval(z: Zval) -> str:
    name = flags.TYPE_NAMES.get(z.type, f"type {z.type}")
    if z.type <= c.IS_TRUE or z.type == c.IS_PTR:
        return name
    if z.type <= c.IS_DOUBLE or z.type > c.IS_CONSTANT_AST or not is_consistent(z):
        return f"{name} {php_text(z, _LIMIT)}"
    interned = isinstance(z.value, ZendString) and z.value.interned
    count = "interned" if interned else f"refcount {z.value.refcount}"
    return f"{name} {php_text(z, _LIMIT)}, {count}"


def _pointee_note(struct: Value) -> str | None:
    address = struct.address or 0
    if struct.is_zval:
        return describe_zval(struct.zval())
    block = space.known_block(address)
    if block is None:
        return None
    if reason := block.gone(address - block.address):
        return reason
    wanted = class_name_for(struct.type.pointer)
    for thing in things_at(address):
        if wanted in [kind.__name__ for kind in type(thing).__mro__]:
            return _DESCRIPTIONS[type(thing)](thing)
    return None


def _function_name(function: Function) -> str:
    if function.function_name is None:
        return bare(getattr(function, "filename", EMPTY_STRING).val.rpartition(b"/")[2])
    scope = f"{class_name(function.scope)}::" if function.scope else ""
    return f"{scope}{bare(function.function_name.val)}()"


def _array_note(ht: ZendArray) -> str:
    form = "no buckets yet" if not ht.data_address else "packed" if ht.keys is None else "hashed"
    if isinstance(ht, StandInTable):
        return f"{ht.count} entries, {form}"
    return f"{php_text(new_zval(c.IS_ARRAY, ht), _LIMIT)}, {form}"


def _string_note(string: ZendString) -> str:
    interned = ", interned: its refcount means nothing" if string.interned else ""
    return quoted(string_bytes(string), _LIMIT) + interned


def _node_note(node: Any) -> str:
    name = _ast_kind(node.kind) or "a node"
    return f"{name} {php_text(node.val, _LIMIT)}" if node.kind == ZEND_AST_ZVAL else name


def _ast_kind(kind: int) -> str | None:
    return next(
        (name for name, n in named("enum _zend_ast_kind").enumerators.items() if n == kind), None
    )


_DESCRIPTIONS: ByClass[Callable[[Any], str | None]] = ByClass(
    {
        object: lambda _: None,
        ZendString: _string_note,
        ZendArray: _array_note,
        ZendObject: lambda obj: php_text(new_zval(c.IS_OBJECT, obj), _LIMIT),
        Reference: lambda reference: f"a reference to {describe_zval(reference.val)}",
        ClassEntry: lambda ce: f"class {class_name(ce)}",
        Function: _function_name,
        ExecuteData: lambda frame: frame.func and f"the frame of {_function_name(frame.func)}",
        Op: lambda op: f"{OPCODE_NAMES.get(op.opcode, 'an unknown opcode')}, line {op.lineno}",
        Ast: _node_note,
    }
)


def _bits(names: dict[int, str]) -> Callable[[int], str]:
    return lambda bits: flags.flags_text(bits, names)


def _type_info(bits: int) -> str:
    words = [
        flags.TYPE_NAMES.get(bits & 0xFF, ""),
        flags.flags_text(bits >> 8 & 0xFF, flags.TYPE_FLAGS),
    ]
    return ", ".join(filter(None, [*words, flags.flags_text(bits >> 24, flags.CALL_FLAGS)]))


def _gc_info(bits: int) -> str:
    if not bits:
        return "not in the root buffer"
    return f"{flags.COLOURS[bits & c.GC_COLOR]}, place {bits & ~c.GC_COLOR} in the root buffer"


def _invalid_index(bits: int) -> str | None:
    return "HT_INVALID_IDX" if bits == c.HT_INVALID_IDX else None


_FUNCTION: dict[str, Any] = {
    "type": flags.FUNCTION_TYPES.get,
    "fn_flags": _bits(flags.FUNCTION_FLAGS),
}
_HEADER: dict[str, Any] = {"gc.u.v.type": flags.TYPE_NAMES.get, "gc.u.v.gc_info": _gc_info}
#: By a struct's tag and a member's path.
_DECODERS: dict[str | None, dict[str, Any]] = {
    "_zval_struct": {
        "u1.v.type": flags.TYPE_NAMES.get,
        "u1.v.type_flags": _bits(flags.TYPE_FLAGS),
        "u1.v.reserved": _bits(flags.CALL_FLAGS),
        "u1.type_info": _type_info,
        "u2.next": _invalid_index,
    },
    "_zend_refcounted": _HEADER,
    "_zend_string": _HEADER
    | {"gc.u.v.flags": _bits(flags.STRING_FLAGS), "h": lambda h: None if h else "not computed yet"},
    "_zend_object": _HEADER | {"gc.u.v.flags": _bits(flags.OBJECT_FLAGS)},
    "_zend_array": _HEADER
    | dict.fromkeys(("u.flags", "u.v.flags"), _bits(flags.HASH_FLAGS))
    | {
        "nTableMask": lambda mask: f"{INT.wrap(mask)} as a signed number",
        "nInternalPointer": _invalid_index,
    },
    "_zend_op": {"opcode": OPCODE_NAMES.get}
    | dict.fromkeys(("op1_type", "op2_type", "result_type"), _bits(flags.OPERAND_KINDS)),
    "_zend_op_array": _FUNCTION,
    "_zend_internal_function": _FUNCTION,
    "_zend_function": _FUNCTION | {f"common.{path}": decode for path, decode in _FUNCTION.items()},
    "_zend_class_entry": {"type": flags.CLASS_TYPES.get, "ce_flags": _bits(flags.CLASS_FLAGS)},
    "_zend_property_info": {"flags": _bits(flags.PROPERTY_FLAGS)},
    "_zend_arg_info": {"type_hint": lambda type: flags.TYPE_NAMES.get(type) if type else "no type"},
    "_zend_constant": {"flags": _bits(flags.CONSTANT_FLAGS)},
    "_zend_generator": {"flags": _bits(flags.GENERATOR_FLAGS)},
    **{f"_zend_ast{kind}": {"kind": _ast_kind} for kind in ("", "_list", "_zval", "_decl")},
}


def _member_note(struct: Value, path: str, value: Value) -> str | None:
    if (
        struct.is_zval
        and struct.member != "This"
        and (note := _zval_member_note(struct, path, value))
    ):
        return note
    if path in ("val", "gc.refcount") and (string := thing_at(struct.address or 0, ZendString)):
        if path == "val":
            whole = quoted(string_bytes(string), _LIMIT)
            return f"val is declared as char[1]; the whole string is {whole}"
        return "interned: its refcount means nothing" if string.interned else None
    decode = _DECODERS.get(struct.type.tag, {}).get(path)
    return decode(value.integer()) if decode else None


def _zval_member_note(z: Value, path: str, value: Value) -> str | None:
    group, _, name = path.partition(".")
    if group == "u2" and name in LATER_U2_MEMBERS:
        return f"u2.{name} came with PHP 7.1; in 7.0 these four bytes are u2.next and its like"
    if group == "u2" and name and not value.integer():
        return f"u2 means something only for {_U2_USES}"
    type = z["u1.v.type"].integer()
    if group == "value" and name in _TYPES_OF_MEMBER and type not in _TYPES_OF_MEMBER[name]:
        return f"{name} is not the member in use: the zval is {describe_zval(z.zval())}"
    return None
