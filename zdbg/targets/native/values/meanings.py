"""What C's bytes are to PHP."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from zdbg.cview.datatypes.ctype import CType
from zdbg.cview.syntax.tokens import to_bytes
from zdbg.cview.target import Scalar, StringFacts
from zdbg.php.names import class_name, function_label, printable, string_text
from zdbg.php.text import describe_zval, php_scalar, php_text
from zdbg.php.values import IS_DOUBLE, IS_REFERENCE, IS_STRING, Pointer, is_sound, plain
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Class, Object
from zdbg.targets.native.values.frames import Frame
from zdbg.targets.native.values.functions import Function, OpArray, function_at
from zdbg.targets.native.values.memory import Memory
from zdbg.targets.native.values.oplines import Opline
from zdbg.targets.native.values.zvals import CopiedZval, Counted, Reference, String

C = TypeVar("C", bound=Counted)

_LIMIT = 120


class NativeMeanings:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def scalar(self, zval: bytes) -> Scalar:
        return php_scalar(CopiedZval(self._memory, zval))

    def is_true(self, zval: bytes) -> bool:
        return bool(php_scalar(CopiedZval(self._memory, zval), containers=True))

    def is_consistent(self, zval: bytes) -> bool:
        z = CopiedZval(self._memory, zval)
        return is_sound(z) or not IS_DOUBLE < z.type <= IS_REFERENCE

    def text(self, zval: bytes) -> bytes:
        z = plain(CopiedZval(self._memory, zval))
        is_string = z.type == IS_STRING and is_sound(z) and z.value.refcount
        return z.value.val if is_string else to_bytes(php_text(z))

    def describe(self, zval: bytes) -> str:
        return describe_zval(CopiedZval(self._memory, zval))

    def describe_at(self, struct: CType, address: int) -> str | None:
        describe = _DESCRIPTIONS.get(struct.tag or "")
        return describe(self._memory, address) if describe else None

    def string_at(self, address: int) -> StringFacts | None:
        string = String.at(self._memory, address)
        if string is None or not string.refcount:
            return None
        return StringFacts(string_text(string, _LIMIT), not string.is_counted)

    def why_unknown(self, address: int, base: int) -> str | None:
        return None


Describer = Callable[[Memory, int], str | None]


def _counted(kind: type[C], describe: Callable[[C], str]) -> Describer:
    def describe_at(memory: Memory, address: int) -> str | None:
        value = kind.at(memory, address)
        return (describe(value) if value.refcount else "freed") if value else None

    return describe_at


def _string(string: String) -> str:
    interned = "" if string.is_counted else ", interned: its refcount means nothing"
    return string_text(string, _LIMIT) + interned


def _array(array: Array) -> str:
    form = "no buckets yet" if array.form == "no buckets" else array.form
    first = next(array.items(), None)
    if first and first[1].type_name in ("IS_PTR", "IS_ALIAS_PTR"):
        return f"{array.count} entries, {form}"
    return f"{php_text(Pointer(array), _LIMIT)}, {form}"


def _class(memory: Memory, address: int) -> str | None:
    ce = Class(memory, address)
    name = ce.follow("name", String)
    return f"{ce.kind} {class_name(ce)}" if name and name.refcount else None


def _label(function: Function | None) -> str | None:
    if function is None:
        return None
    file = function.follow("filename", String) if isinstance(function, OpArray) else None
    if name := function.function_name or file:
        main = printable(file.val.rpartition(b"/")[2]) if file else ""
        return function_label(function, main) if name.refcount else None
    return None


def _frame(memory: Memory, address: int) -> str | None:
    label = _label(Frame(memory, address).func)
    return label and f"the frame of {label}"


def _opline(memory: Memory, address: int) -> str | None:
    opline = Opline.at(memory, address)
    return f"{opline.name}, line {opline.lineno}" if opline else None


_DESCRIPTIONS: dict[str, Describer] = {
    "_zend_string": _counted(String, _string),
    "_zend_array": _counted(Array, _array),
    "_zend_object": _counted(Object, lambda obj: php_text(Pointer(obj), _LIMIT)),
    "_zend_reference": _counted(Reference, lambda it: f"a reference to {describe_zval(it.val)}"),
    "_zend_class_entry": _class,
    "_zend_function": lambda memory, address: _label(function_at(memory, address)),
    "_zend_op_array": lambda memory, address: _label(function_at(memory, address)),
    "_zend_execute_data": _frame,
    "_zend_op": _opline,
}
