"""What C's bytes are to PHP, told from the engine's objects that they stand for."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from zdbg.cview.datatypes.ctype import CType
from zdbg.cview.syntax.tokens import to_bytes
from zdbg.cview.target import Scalar, StringFacts
from zdbg.php.names import class_name, function_label, printable, quoted
from zdbg.php.text import describe_zval, php_scalar, php_text
from zdbg.php.values import is_sound, plain
from zdbg.targets.builtin.c.values import thing_of_type
from zdbg.targets.builtin.facts.flags import AST_KINDS
from zdbg.targets.builtin.memory.access import block_at, thing_at
from zdbg.targets.builtin.memory.space import ByClass, space
from zdbg.targets.builtin.models.arrays import StandInTable
from zdbg.targets.builtin.models.registries import UNLOADED_NOTE, Unloaded
from zdbg.targets.builtin.models.strings import string_bytes
from zdbg.targets.builtin.models.zvals import is_consistent, zval_from_bytes
from zdbg.vm import constants as c
from zdbg.vm.opcodes import OPCODE_NAMES
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.nodes import Ast, AstZval
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import EMPTY_STRING, ZendString
from zdbg.vm.values.zval import Reference, new_zval

_LIMIT = 120


class BuiltinMeanings:
    def scalar(self, zval: bytes) -> Scalar:
        return php_scalar(zval_from_bytes(zval))

    def is_true(self, zval: bytes) -> bool:
        return bool(php_scalar(zval_from_bytes(zval), containers=True))

    def is_consistent(self, zval: bytes) -> bool:
        return is_consistent(zval_from_bytes(zval))

    def text(self, zval: bytes) -> bytes:
        cell = plain(zval_from_bytes(zval))
        is_string = cell.type == c.IS_STRING and is_sound(cell)
        return cell.value.val if is_string else to_bytes(php_text(cell))

    def describe(self, zval: bytes) -> str:
        return describe_zval(zval_from_bytes(zval))

    def describe_at(self, struct: CType, address: int) -> str | None:
        if (block := space.known_block(address)) is None:
            return None
        return block.gone(address - block.address) or _describe(thing_of_type(struct, address))

    def string_at(self, address: int) -> StringFacts | None:
        if (string := thing_at(address, ZendString)) is None:
            return None
        return StringFacts(quoted(string_bytes(string), _LIMIT), string.interned)

    def why_unknown(self, address: int, base: int) -> str | None:
        block = block_at(base) if base != address else None
        if block and address >= block.address + block.size:
            what = _describe(block.thing)
            place = f"this lies past the end of the {block.size} bytes at {block.address:#x}"
            return f"{place}, which are {what}" if what else place
        block = space.known_block(address)
        return UNLOADED_NOTE if block and isinstance(block.thing, Unloaded) else None


def _describe(thing: object) -> str | None:
    return _DESCRIPTIONS[type(thing)](thing)


def _function_name(function: Function) -> str:
    file = getattr(function, "filename", EMPTY_STRING).val.rpartition(b"/")[2]
    return function_label(function, main=printable(file))


def _array_note(ht: ZendArray) -> str:
    form = "no buckets yet" if not ht.data_address else "packed" if ht.keys is None else "hashed"
    if isinstance(ht, StandInTable):
        return f"{ht.count} entries, {form}"
    return f"{php_text(new_zval(c.IS_ARRAY, ht), _LIMIT)}, {form}"


def _string_note(string: ZendString) -> str:
    interned = ", interned: its refcount means nothing" if string.interned else ""
    return quoted(string_bytes(string), _LIMIT) + interned


def _node_note(node: Ast) -> str:
    name = AST_KINDS.get(node.kind, "a node")
    return f"{name} {php_text(node.val, _LIMIT)}" if isinstance(node, AstZval) else name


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
