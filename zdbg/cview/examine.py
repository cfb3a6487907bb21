"""gdb's `x`: memory in units of a given size and format."""

from __future__ import annotations

import re
from collections.abc import Iterator

from zdbg.cview.datatypes.ctype import ULONG
from zdbg.cview.formatting.scalars import (
    FORMAT_LETTERS,
    address_text,
    lettered_text,
    pointed_string,
)
from zdbg.cview.history import ValueHistory
from zdbg.cview.value import NOT_MODELLED, Value, number
from zdbg.errors import DebuggerError

_UNITS = {"b": "int8_t", "h": "int16_t", "w": "int32_t", "g": "int64_t"}
_PER_LINE = {"b": 8, "h": 8, "w": 4, "g": 2}


class Format:
    """What follows a slash: a count, a format letter and a size letter, each of which may lack."""

    def __init__(self, argument: str) -> None:
        found = re.match(r"/(-?[0-9]{0,9})([a-z]*)\s*", argument) if argument[:1] == "/" else None
        self.count = int({"": "1", "-": "-1"}.get(found[1], found[1])) if found else 1
        self.is_given = found is not None
        letters = found[2].replace("r", "") if found else ""
        self.size = next((letter for letter in reversed(letters) if letter in _UNITS), None)
        self.letter = next((letter for letter in reversed(letters) if letter not in _UNITS), None)
        #: The rest of the argument.
        self.expression = argument[found.end() :] if found else argument
        if self.letter and self.letter not in FORMAT_LETTERS:
            raise DebuggerError(f'Undefined output format "{self.letter}".')

    def for_printing(self, command: str) -> str | None:
        if self.size:
            raise DebuggerError(f'Size letters are meaningless in "{command}" command.')
        if self.count != 1:
            raise DebuggerError(f'Item count other than 1 is meaningless in "{command}" command.')
        if self.letter == "i":
            raise DebuggerError(f'Format letter "i" is meaningless in "{command}" command.')
        return self.letter


def examine(format: Format, start: Value | None, history: ValueHistory) -> Iterator[str]:
    """The text, piece by piece. Without a start it goes on where it last ended."""
    address, letter, size, count = history.examining
    count = count if start is None and not format.is_given else abs(format.count)
    if start is not None:
        in_place = start.type.has_members and start.address is not None
        address = ULONG.wrap((start.pointer() if in_place else start).integer())
    if address is None:
        raise DebuggerError("Argument required (starting display address).")
    letter = format.letter or letter
    size = format.size or _default_size(letter, size)
    if letter == "i":
        raise DebuggerError("zdbg has no machine code to show.", "`disassemble` lists the oplines")
    target = history.target
    unit = target.facts.types.named(
        {"w": "float", "g": "double"}.get(size, _UNITS[size]) if letter == "f" else _UNITS[size]
    )
    if format.count < 0:
        address = ULONG.wrap(address + format.count * unit.size)
    resume = address if format.count < 0 else None
    per_line = {"s": 1, "c": 8, "a": 2 if size == "g" else 4}.get(letter, _PER_LINE[size])
    for index in range(count):
        if not index % per_line:
            yield address_text(target, address, history.options) + ":"
        yield "\t"
        text, length = _unit_text(Value(target, unit, address=address), letter, history)
        yield text + "\n" * (index + 1 == count or not (index + 1) % per_line)
        history.variables["_"] = number(target, unit.pointer, address)
        address += length
        history.examining = resume or address, letter, size, count


def _default_size(letter: str, last: str) -> str:
    if letter == "f":
        return last if last in "wg" else "g"
    return {"a": "g", "c": "b", "s": "b"}.get(letter, last)


def _unit_text(value: Value, letter: str, history: ValueHistory) -> tuple[str, int]:
    if letter == "s":
        return pointed_string(value.target, value.address or 0, history.options)
    history.variables["__"] = value = value.copy()
    if value.unknown:
        return f"<{NOT_MODELLED}>", value.type.size
    return lettered_text(value, letter, history.options, padded=True), value.type.size
