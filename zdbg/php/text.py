"""A zval as PHP sees it. Nothing here raises a notice, calls a method or changes a count."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from zdbg.cview.syntax.tokens import to_bytes, to_text
from zdbg.errors import DebuggerError
from zdbg.targets.builtin.models.strings import string_bytes
from zdbg.targets.builtin.models.zvals import POINTEES, is_consistent
from zdbg.vm import constants as c
from zdbg.vm.globals import EG
from zdbg.vm.runtime.request.auto_globals import SUPERGLOBALS
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.array import Key, ZendArray
from zdbg.vm.values.hash import zend_hash_str_find
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import Zval

_WORDS = {c.IS_UNDEF: "undefined", c.IS_NULL: "null", c.IS_FALSE: "false", c.IS_TRUE: "true"}
_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\", '"': '\\"', "\0": "\\0"}
_DEEPEST = 8


def plain(z: Zval) -> Zval:
    """The cell that holds the value, behind IS_INDIRECT and a reference."""
    if z.type == c.IS_INDIRECT and is_consistent(z):
        z = z.value
    return z.value.val if z.type == c.IS_REFERENCE and is_consistent(z) else z


def php_scalar(z: Zval, containers: bool = False) -> int | float | bytes | None:
    """A number, a string's bytes or None. With `containers`, a number that is as true as it is."""
    z = plain(z)
    if z.type <= c.IS_DOUBLE:
        return z.value if z.type > c.IS_TRUE else (None, None, 0, 1)[z.type]
    if z.type not in POINTEES or not is_consistent(z):
        raise DebuggerError("The zval's value does not match its type.")
    if z.type == c.IS_STRING:
        return 0 if containers and z.value.val == b"0" else z.value.val
    if not containers:
        raise DebuggerError("Argument to arithmetic operation not a number or boolean.")
    return z.value.count if z.type == c.IS_ARRAY else 1


def quoted(val: bytes | bytearray, limit: int) -> str:
    """In double quotes, with nothing that a terminal would obey."""
    text = to_text(bytes(val[:limit]))
    return f'"{"".join(map(_visible, text))}"{"..." if len(val) > limit else ""}'


def _visible(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    return (
        character
        if character.isprintable()
        else "".join(f"\\x{b:02x}" for b in to_bytes(character))
    )


def php_text(z: Zval, limit: int = 200) -> str:
    """One line, such as `[1, "a" => Point#2 {x: 1.5}]`, of about `limit` characters at most."""
    return _Writer(limit).value(z)


class _Writer:
    def __init__(self, limit: int) -> None:
        self.room = limit
        self.open: list[object] = []

    def value(self, z: Zval) -> str:
        if z.type in _WORDS:
            return self._spend(_WORDS[z.type])
        if (
            not is_consistent(z)
            or z.type > c.IS_CONSTANT_AST
            and z.type not in (c.IS_INDIRECT, c.IS_PTR)
        ):
            return self._spend("<a value that does not match its type>")
        if z.type == c.IS_INDIRECT:
            return self.value(z.value)
        if z.type in POINTEES and not z.value.refcount:
            return self._spend("<freed>")
        if z.type == c.IS_REFERENCE:
            return "&" + self._nested(z.value, lambda: self.value(z.value.val))
        if z.type == c.IS_ARRAY:
            return self.array(z.value)
        if z.type == c.IS_OBJECT:
            return self.object(z.value)
        return self._spend(self._leaf(z))

    def _leaf(self, z: Zval) -> str:
        if z.type == c.IS_STRING:
            return quoted(string_bytes(z.value), max(self.room, 8))
        if z.type == c.IS_DOUBLE:
            return repr(z.value).upper()
        if z.type == c.IS_RESOURCE:
            return f"resource #{z.value.handle} ({z.value.type_name})"
        if z.type == c.IS_CONSTANT:
            return quoted(z.value.val, max(self.room, 8))[1:].removesuffix('"')
        return (
            str(z.value)
            if z.type == c.IS_LONG
            else "<expression>"
            if z.type == c.IS_CONSTANT_AST
            else "<pointer>"
        )

    def _spend(self, text: str) -> str:
        self.room -= len(text) + 2
        return text

    def _nested(self, container: object, write: Callable[[], str]) -> str:
        if container in self.open:
            return self._spend("*RECURSION*")
        if len(self.open) >= _DEEPEST:
            return "..."
        self.open.append(container)
        text = write()
        self.open.pop()
        return text

    def _items(self, items: Iterable[tuple[str, Zval]]) -> str:
        words: list[str] = []
        for label, cell in items:
            if self.room <= 0:
                return ", ".join([*words, "..."])
            self.room -= len(label)
            words.append(label + self.value(cell))
        return ", ".join(words)

    def array(self, ht: ZendArray) -> str:
        items = list(islice(ht.items(), max(self.room, 0) // 2 + 1))
        is_list = all(key == position for position, (key, _) in enumerate(items))
        labelled = (("" if is_list else f"{_key(key)} => ", cell) for key, cell in items)
        self.room -= 2
        return self._nested(ht, lambda: f"[{self._items(labelled)}]")

    def object(self, obj: ZendObject) -> str:
        name = self._spend(f"{class_name(obj.ce)}#{obj.handle}")
        if not obj.properties_table and obj.properties is None:
            return name
        labelled = ((f"{label}: ", cell) for label, cell in properties(obj) if cell.type)
        return f"{name} {self._nested(obj, lambda: f'{{{self._items(labelled)}}}')}"


def _key(key: Key) -> str:
    return str(key) if isinstance(key, int) else quoted(string_bytes(key), 40)


def bare(name: bytes) -> str:
    return quoted(name, 80)[1:].removesuffix('"').replace("\\\\", "\\")


def class_name(ce: ClassEntry) -> str:
    return bare(ce.name.val.partition(b"\0")[0])


def properties(obj: ZendObject) -> Iterator[tuple[str, Zval]]:
    """Each property's name, without its class, and its cell. No table is built for this."""
    if obj.properties is not None:
        for key, cell in obj.properties.items():
            yield str(key) if isinstance(key, int) else bare(key.val.rpartition(b"\0")[2]), cell
        return
    names: dict[int, bytes] = {}
    ce: ClassEntry | None = obj.ce
    while ce is not None:
        declared = ce.properties_info.items()
        names |= {info.slot: name for name, info in declared if not info.flags & c.ZEND_ACC_STATIC}
        ce = ce.parent
    for slot, cell in enumerate(obj.properties_table):
        yield bare(names.get(slot, b"?")), cell


def php_variable(execute_data: ExecuteData | None, name: bytes) -> Zval | None:
    """The cell of `$name` in the PHP frame that is, or that called, `execute_data`."""
    while execute_data is not None and not execute_data.runs_php:
        execute_data = execute_data.prev_execute_data
    if execute_data is None:
        return None
    for slot, variable in enumerate(execute_data.func.vars):
        if variable.val == name:
            return execute_data.slots[slot]
    table = EG.symbol_table if name in SUPERGLOBALS else execute_data.symbol_table
    cell = zend_hash_str_find(table, name) if table else None
    return cell.value if cell and cell.type == c.IS_INDIRECT else cell
