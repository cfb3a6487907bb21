"""The zvals of a frame, and those inside a value, found lazily and with their names."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import islice
from typing import Any, NamedTuple
from zlib import crc32

from zdbg.debugger.php_code import function_name
from zdbg.php.names import class_name, printable, quoted
from zdbg.php.properties import properties
from zdbg.php.text import php_text
from zdbg.targets.builtin.facts.flags import TYPE_NAMES
from zdbg.targets.builtin.facts.table import named
from zdbg.targets.builtin.memory.space import space
from zdbg.targets.builtin.models.objects import HEADER_SIZE
from zdbg.targets.builtin.models.strings import string_bytes
from zdbg.targets.builtin.models.zvals import is_consistent
from zdbg.vm import constants as c
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.temporaries import live_slots
from zdbg.vm.runtime.core.unwinding import current_opline, pending_arguments
from zdbg.vm.runtime.execution.closures import Closure
from zdbg.vm.runtime.execution.generator_state import Generator
from zdbg.vm.runtime.request.auto_globals import PREDEFINED_VARIABLES
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function
from zdbg.vm.values.array import Key, ZendArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.typeinfo import is_refcounted
from zdbg.vm.values.zval import Zval, new_zval

_TEXT_WIDTH, _KEY_WIDTH, _MOST_ARGUMENTS = 100, 30, 32
#: How much of a string's two ends, and how many zvals inside a value, are compared between stops.
_COMPARED_BYTES, _COMPARED_CELLS = 1 << 14, 48


class Cell(NamedTuple):
    #: Tells it from its neighbours, at every stop.
    key: Hashable
    #: What it adds to a PHP path: `$a`, `[1]` or `->next`.
    label: str
    zval: Zval
    #: 0 if it takes a search to find it.
    known_address: int = 0
    #: The frame, array, object or reference that it lies in.
    holder: Any = None

    @property
    def address(self) -> int:
        return self.known_address or space.address_of(self.zval) or 0


def variables(frame: ExecuteData) -> Iterator[Cell]:
    """`$this`, the compiled variables in their order, and then any that exist only by name."""
    if frame.this is not None and frame.func.this_var == -1:
        address = frame.address + named("zend_execute_data").members["This"].offset
        yield Cell("$this", "$this", new_zval(c.IS_OBJECT, frame.this), address, frame)
    for slot in range(len(frame.func.vars)):
        yield variable(frame, slot)
    if (table := frame.symbol_table) is not None:
        compiled = {name.val for name in frame.func.vars}
        for cell in elements(table):
            name = cell.key if isinstance(cell.key, bytes) else str(cell.key).encode()
            if (
                name not in compiled
                and name not in PREDEFINED_VARIABLES
                and (found := _direct(cell)).zval.type
            ):
                yield found._replace(key=f"${printable(name)}", label=f"${printable(name)}")


def variable(frame: ExecuteData, slot: int) -> Cell:
    """While an included file runs, the variable that both use has moved to that file's frame."""
    name, z, table = frame.func.vars[slot].val, frame.slots[slot], frame.symbol_table
    label = f"${printable(name)}"
    entry = table.index.get(name) if table is not None and table.index else None
    if (
        entry is not None
        and (entry := entry.value if entry.type == c.IS_INDIRECT else entry) is not z
    ):
        return Cell(label, label, entry)
    return Cell(label, label, z, frame.slot_address(slot), frame)


def _direct(cell: Cell) -> Cell:
    z = cell.zval
    return Cell(cell.key, cell.label, z.value) if z.type == c.IS_INDIRECT else cell


def statics() -> Iterator[Cell]:
    """Static properties and variables, which keep values alive though no frame leads to them."""
    functions: list[Function] = [*EG.function_table.values()]
    for ce in dict.fromkeys(EG.class_table.values()):
        functions += ce.function_table.values()
        for name, info in ce.properties_info.items():
            if info.flags & c.ZEND_ACC_STATIC and info.ce is ce:
                label = f"{class_name(ce)}::${printable(name)}"
                yield Cell(label, label, ce.static_members_table[info.slot])
    for function in functions:
        if table := getattr(function, "static_variables", None):
            for cell in elements(table):
                label = f"{function_name(function)}() ${cell.label[2:-2]}"
                yield cell._replace(key=(table.address, cell.key), label=label)


def temporaries(frame: ExecuteData) -> Iterator[Cell]:
    """The live ones, named as in the listing, and the arguments of calls being prepared."""
    for slot in live_slots(frame):
        label = f"{_prefix(frame, slot)}{slot}"
        yield Cell(label, label, frame.slots[slot], frame.slot_address(slot), frame)
    for call, sent in pending_arguments(frame):
        for slot in range(min(sent, _MOST_ARGUMENTS)):
            label = f"{function_name(call.func)}() #{slot + 1}"
            yield Cell((call.address, slot), label, call.slots[slot], call.slot_address(slot), call)


def _prefix(frame: ExecuteData, slot: int) -> str:
    oplines = frame.func.opcodes
    for index in range(current_opline(frame).index, -1, -1):
        opline = oplines[index]
        if opline.result_type & (c.IS_TMP_VAR | c.IS_VAR) and opline.result_slot == slot:
            return "T" if opline.result_type & c.IS_TMP_VAR else "V"
        if opline.op2_type == c.IS_VAR and opline.op2_slot == slot:  # as FE_FETCH writes it
            break
    return "V"


def pointee(z: Zval) -> Any:
    """The live string, array, object, resource or reference that a zval points to, or None."""
    is_counted = c.IS_STRING <= z.type <= c.IS_REFERENCE and is_consistent(z)
    return z.value if is_counted and z.value.refcount else None


def inside(z: Zval) -> Iterator[Cell]:
    if z.type == c.IS_INDIRECT and is_consistent(z):
        yield Cell("zv", "", z.value)
    elif (value := pointee(z)) is None:
        return
    elif z.type == c.IS_REFERENCE:
        yield Cell("val", "", value.val, value.address + 8, value)
    elif z.type == c.IS_ARRAY:
        yield from elements(value)
    elif z.type == c.IS_OBJECT:
        yield from _properties(value)
        yield from _state(value)


def elements(ht: ZendArray) -> Iterator[Cell]:
    for position, z in enumerate(ht.data):
        if z.type:
            key = ht.key_at(position)
            plain_key = key if isinstance(key, int) else bytes(string_bytes(key)[:256])
            yield Cell(plain_key, f"[{key_text(key)}]", z, ht.data_address + 32 * position, ht)


def key_text(key: Key) -> str:
    return str(key) if isinstance(key, int) else quoted(string_bytes(key), _KEY_WIDTH)


def _properties(obj: ZendObject) -> Iterator[Cell]:
    slots = {z: slot for slot, z in enumerate(obj.properties_table)}
    for name, z in ((it.bare_name, it.zval) for it in properties(obj)):
        table = obj.properties
        if z in slots:
            yield Cell(slots[z], f"->{name}", z, obj.address + HEADER_SIZE + 16 * slots[z], obj)
        elif table is not None:
            position = int(name) if table.keys is None else z.u2
            yield Cell(name, f"->{name}", z, table.data_address + 32 * position, table)


def _state(obj: ZendObject) -> Iterator[Cell]:
    """What a closure has captured, and what a generator keeps between two turns."""
    cells: Iterator[Cell] = iter(())
    if isinstance(obj, Closure):
        if obj.this_ptr.type:
            yield Cell("$this", "::$this", obj.this_ptr)
        if table := getattr(getattr(obj, "func", None), "static_variables", None):
            cells = (cell._replace(label=f"${cell.label[2:-2]}") for cell in elements(table))
    elif isinstance(obj, Generator):
        yield from (Cell(name, f"::{name}", getattr(obj, name)) for name in ("key", "value"))
        if obj.execute_data is not None:
            cells = variables(obj.execute_data)
    yield from (cell._replace(key=cell.label, label=f"::{cell.label}") for cell in cells)


def type_text(z: Zval) -> str:
    return f"{TYPE_NAMES.get(z.type, '?')} ({z.type})"


def value_text(z: Zval, width: int = _TEXT_WIDTH) -> str:
    return php_text(z, width)


def temporary_text(z: Zval) -> str:
    """Two kinds of temporary are no zvals at all."""
    if z.type == c.IS_UNDEF and isinstance(z.value, ClassEntry):
        return f"class {class_name(z.value)}"
    if z.type == c.IS_UNDEF and isinstance(z.value, list):
        parts = (part for part in z.value[:8] if isinstance(part, ZendString))
        return "rope " + " . ".join(quoted(string_bytes(part), _KEY_WIDTH) for part in parts)
    return value_text(z)


def refcount_text(z: Zval) -> str:
    if not (c.IS_STRING <= z.type <= c.IS_REFERENCE and is_consistent(z)):
        return ""
    if is_refcounted(z):
        return str(z.value.refcount or "freed")
    return "interned" if z.type == c.IS_STRING else "uncounted"


def digest(z: Zval) -> int:
    """Changes when the value does, as far as a bounded look can tell."""
    parts: list[object] = []
    cells = [z]
    for z in cells:
        value = pointee(z)
        parts.append(z.type)
        if z.type in (c.IS_LONG, c.IS_DOUBLE):
            parts.append(repr(z.value))
        elif value is not None:
            parts += (value.address, _extent(z))
            cells += islice(_zvals_inside(z), max(_COMPARED_CELLS - len(cells), 0))
    return hash(tuple(parts))


def _extent(z: Zval) -> object:
    if z.type == c.IS_STRING:
        val = string_bytes(z.value)
        return len(val), crc32(val[:_COMPARED_BYTES]), crc32(val[-_COMPARED_BYTES:])
    if z.type == c.IS_OBJECT:
        return z.value.properties and z.value.properties.count
    return (z.value.count, len(z.value.data)) if z.type == c.IS_ARRAY else None


def _zvals_inside(z: Zval) -> Iterator[Zval]:
    return iter(z.value.data) if z.type == c.IS_ARRAY else (cell.zval for cell in inside(z))
