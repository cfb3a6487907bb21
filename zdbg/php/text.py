"""A zval as PHP sees it. Nothing here raises a notice, calls a method or changes a count."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any

from zdbg.errors import DebuggerError
from zdbg.php.engine import Engine
from zdbg.php.names import class_name, key_text, printable, quoted, string_text
from zdbg.php.properties import properties, uninitialised_type
from zdbg.php.values import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_LONG,
    IS_OBJECT,
    IS_REFERENCE,
    IS_RESOURCE,
    IS_STRING,
    IS_TRUE,
    IS_UNDEF,
    Array,
    Counted,
    Object,
    Pointer,
    Zval,
    is_sound,
    kind_of,
    plain,
    pointee,
)

if TYPE_CHECKING:
    #: Lists an array's keys and values.
    Elements = Callable[[Array], Iterable[tuple[Any, Zval]]]

_WORDS = ("undefined", "null", "false", "true")
_UNSOUND = "<a value that does not match its type>"
_NO_VALUES = {"IS_PTR": "<pointer>", "_IS_ERROR": "<error>", "unreadable": "<unreadable>"}
_DEEPEST, _KEY_WIDTH, _NOTE_WIDTH, _PART_WIDTH, _LONGEST_LITERAL = 8, 40, 120, 30, 40
_LONGEST_MESSAGE = 200


def php_text(z: Zval, limit: int = 200, elements: Elements = lambda array: array.items()) -> str:
    """One line, such as `[1, "a" => Point#2 {x: 1.5}]`, of about `limit` characters at most."""
    return _Writer(limit, elements).value(z)


def describe_zval(z: Zval) -> str:
    """With its type and its count: `IS_STRING "bob", interned`."""
    if z.type <= IS_TRUE or z.type_name in _NO_VALUES:
        return z.type_name
    text = f"{z.type_name} {php_text(z, _NOTE_WIDTH)}"
    if not _is_counted_type(z):
        return text
    is_global_table = z.type == IS_ARRAY and z.value.refcount == 1  # an immutable one's is 2
    if z.value.is_counted or is_global_table:
        return f"{text}, refcount {z.value.refcount}"
    return f"{text}, {'interned' if z.type == IS_STRING else 'immutable'}"


def describe_value(value: Any, limit: int = 28) -> str:
    """With its kind and its address: `array [1, 2] at 0x7ffff7a01000`."""
    if value.gc_type == IS_REFERENCE:
        return f"reference to {php_text(value.val, limit)} at {value.address:#x}"
    text = php_text(Pointer(value), limit)
    kind = "" if value.gc_type == IS_RESOURCE and value.refcount else f"{kind_of(value)} "
    return f"{kind}{text} at {value.address:#x}"


def value_title(value: Any) -> str:
    """Without its contents: `array(3)`, `Point#2`."""
    if value.gc_type == IS_OBJECT:
        return f"{class_name(value.ce)}#{value.handle}"
    if value.gc_type in (IS_STRING, IS_ARRAY):
        return f"{kind_of(value)}({value.count if value.gc_type == IS_ARRAY else value.length})"
    return kind_of(value)


def temporary_text(z: Zval, limit: int = 100) -> str:
    """Two kinds of temporary are no zvals at all."""
    if z.type == IS_UNDEF and hasattr(z.value, "interfaces"):
        return f"class {class_name(z.value)}"
    if z.type == IS_UNDEF and isinstance(z.value, list):
        return "rope " + " . ".join(string_text(part, _PART_WIDTH) for part in z.value[:8] if part)
    return php_text(z, limit)


def literal_text(z: Zval) -> str:
    """Short enough for a column of the listing."""
    if z.type == IS_STRING and is_sound(z):
        start = z.value.read(0, 4 * _LONGEST_LITERAL + 4)
        shown = start.decode(errors="surrogateescape")[:_LONGEST_LITERAL]
        return quoted(start, len(shown.encode(errors="surrogateescape")))
    if z.type == IS_ARRAY and is_sound(z):
        return value_title(z.value)
    if z.type_name == "IS_CONSTANT_AST":
        return "(constant expression)"
    return "(deleted)" if not z.type else repr(z.value) if z.type == IS_DOUBLE else php_text(z)


def exception_summary(engine: Engine, exception: Object) -> str:
    message = printable(engine.exception_message(exception)[:_LONGEST_MESSAGE])
    return ": ".join(filter(None, (class_name(exception.ce), message)))


def refcount_text(z: Zval) -> str:
    """Empty if the value lies in the zval."""
    if z.type > IS_REFERENCE or not is_sound(z):
        return ""
    if z.value.is_counted:
        return "freed" if z.value.is_freed else str(z.value.refcount)
    return "interned" if z.type == IS_STRING else "uncounted"


def php_scalar(z: Zval, containers: bool = False) -> int | float | bytes | None:
    """A number, a string's bytes or None. With `containers`, a number that is as true as it is."""
    if z.type > IS_STRING:
        z = plain(z)
    if z.type <= IS_DOUBLE:
        return z.value if z.type > IS_TRUE else (None, None, 0, 1)[z.type]
    if not _is_counted_type(z):
        raise DebuggerError("The zval's value does not match its type.")
    if z.type == IS_STRING:
        return int(z.value.read(0, 2) not in (b"", b"0")) if containers else z.value.val
    if not containers:
        raise DebuggerError("Argument to arithmetic operation not a number or boolean.")
    return z.value.count if z.type == IS_ARRAY else 1


def _is_counted_type(z: Zval) -> bool:
    """An unresolved constant points to its name."""
    is_string = getattr(z.value, "gc_type", None) == IS_STRING
    return is_sound(z) or (is_string and z.type_name == "IS_CONSTANT")


class _Writer:
    def __init__(self, limit: int, elements: Elements) -> None:
        self.room, self._elements = limit, elements
        self.open: list[Counted] = []

    def value(self, z: Zval) -> str:
        if z.type <= IS_TRUE:
            return self._spend(_WORDS[z.type])
        if z.type <= IS_DOUBLE:
            return self._spend(str(z.value) if z.type == IS_LONG else repr(z.value).upper())
        if not _is_counted_type(z):
            if (target := z.indirect) is not None:
                return self._spend(_UNSOUND) if target.indirect else self.value(target)
            return self._spend(_NO_VALUES.get(z.type_name, _UNSOUND))
        if z.value.is_freed:
            return self._spend("<freed>")
        if z.type == IS_REFERENCE:
            return "&" + self._nested(z.value, lambda: self.value(z.value.val))
        if z.type == IS_ARRAY:
            return self._array(z.value)
        if z.type == IS_OBJECT:
            return self._object(z.value)
        return self._spend(self._leaf(z))

    def _leaf(self, z: Zval) -> str:
        room = max(self.room, 8)
        if z.type == IS_STRING:
            return string_text(z.value, room)
        if z.type == IS_RESOURCE:
            return f"resource #{z.value.handle} ({z.value.type_name})"
        return printable(z.value.val, room) if z.type_name == "IS_CONSTANT" else "<expression>"

    def _spend(self, text: str) -> str:
        self.room -= len(text) + 2
        return text

    def _nested(self, container: Counted, write: Callable[[], str]) -> str:
        if container in self.open:
            return self._spend("*RECURSION*")
        if len(self.open) >= _DEEPEST:
            return "..."
        self.open.append(container)
        text = write()
        self.open.pop()
        return text

    def _items(self, items: Iterable[tuple[str, Zval | str]]) -> str:
        words: list[str] = []
        for label, item in items:
            if self.room <= 0:
                return ", ".join([*words, "..."])
            self.room -= len(label)
            words.append(label + (self._spend(item) if isinstance(item, str) else self.value(item)))
        return ", ".join(words)

    def _array(self, array: Array) -> str:
        items = list(islice(self._elements(array), max(self.room, 0) // 2 + 1))
        is_list = all(key == position for position, (key, _) in enumerate(items))
        labelled = (("" if is_list else f"{key_text(key, _KEY_WIDTH)} => ", z) for key, z in items)
        self.room -= 2
        return self._nested(array, lambda: f"[{self._items(labelled)}]")

    def _object(self, obj: Object) -> str:
        if obj.ce.kind == "enum" and (case := pointee(obj.properties_table[0])):
            return self._spend(f"{class_name(obj.ce)}::{printable(case.val)}")
        name = self._spend(f"{obj.laziness} {value_title(obj)}".lstrip())
        if not obj.properties_table and obj.properties is None:
            return name
        return f"{name} {self._nested(obj, lambda: f'{{{self._items(_labelled(obj))}}}')}"


def _labelled(obj: Object) -> Iterable[tuple[str, Zval | str]]:
    for link in properties(obj):
        if link.zval.type:
            yield f"{link.bare_name}: ", link.zval
        elif type := uninitialised_type(obj, link.zval):
            yield f"{link.bare_name}: ", f"uninitialized({type})"
