"""What is known at one point of a fused function, which saves reading and testing it again.

In fused code `s3` is the frame's slot 3, `k3` a constant, and `v3` a handler's local.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from zdbg.vm.constants import IS_LONG, IS_REFERENCE
from zdbg.vm.specialiser.fusion.constants import Constants
from zdbg.vm.structures.frame import FUNC_ALIASES

_FIELD = re.compile(r"(?<![.\w])([skv]\d+|execute_data)\.(\w+)")
_LIST_USE = re.compile(r"\blen\((k\d+)\)|\b(k\d+)\[((?:[-+()& \d]|if|else)+)\]")
_TYPE_TEST = re.compile(r"([sv]\d+)\.type ([=!])= \(?(\d+)\)?").fullmatch
_CONSTANT = re.compile(r"(?:[-+*()<>=!&|, \d]|\b(?:True|False|not|and|or|in|if|else)\b)+").fullmatch
_IDENTITY = re.compile(r"(\S+) is (not )?(None|EG\.\w+_zval|s\d+)").fullmatch
_UNCHANGING = re.compile(r"[sk]\d+|None|True|False|\(?-?\d+\)?").fullmatch
_LOCAL = re.compile(r"v\d+").fullmatch
_NEW_OBJECT = re.compile(r"[A-Z]\w+\(\)").fullmatch
_VALUE_TYPES = {f"({type})" for type in range(IS_LONG, IS_REFERENCE + 1)}
#: The fields of a call that is being prepared, which nothing else changes meanwhile.
_FRAME_FIELDS = {"call", "func", "slots", "num_args", "call_info", "this", "stack", "base"}


#: Added to the number in the name of a slot that is not in the frame of the region's entry.
OTHER_FRAME = 1_000_000


@cache
def constant(text: str) -> Any:
    """The value of an expression, if its text alone decides that."""
    if _CONSTANT(text):
        return eval(text)
    if (found := _IDENTITY(text)) and _UNCHANGING(found[1]):
        return (found[1] == found[3]) != bool(found[2])
    return None


def slot_number(cell: str) -> int:
    return int(cell[1:]) % OTHER_FRAME


def is_fixed(text: str) -> bool:
    """Whether the text always means the same, so that a local can simply stand for it."""
    return bool(_UNCHANGING(text) or _LOCAL(text))


class Knowledge:
    def __init__(self, constants: Constants, first_temporary: int, first_cell: int) -> None:
        self.constants = constants
        self.first_temporary = first_temporary
        self.first_cell = first_cell
        #: The text that stands for each of the running handler's locals.
        self.names: dict[str, Any] = {}
        #: Such as "s3": "(4)".
        self.types: dict[str, str] = {}
        #: Such as ("v3", "func"): "k2".
        self.fields: dict[tuple[str, str], str] = {}
        #: The stores to temporaries that have been put off, such as ("s7", "value"): "v1".
        self.unwritten: dict[tuple[str, str], str] = {}
        #: The locals that are not None.
        self.objects: set[str] = set()
        #: The slots whose cells are in locals already.
        self.bound: set[str] = set()
        #: Whether the running handler may have called the engine, and so may have thrown.
        self.called = False
        #: The oplines begun since `now` was brought up to date.
        self.pending = 0

    def copy(self) -> Knowledge:
        twin = Knowledge(self.constants, self.first_temporary, self.first_cell)
        twin.names, twin.types, twin.fields = dict(self.names), dict(self.types), dict(self.fields)
        twin.objects, twin.bound = set(self.objects), set(self.bound)
        twin.unwritten = dict(self.unwritten)
        twin.called, twin.pending = self.called, self.pending
        return twin

    def meet(self, other: Knowledge) -> None:
        """Keeps what also holds on the other side of a branch."""
        self.types = dict(self.types.items() & other.types.items())
        self.fields = dict(self.fields.items() & other.fields.items())
        self.objects &= other.objects
        self.bound &= other.bound
        self.called |= other.called

    def begin_opline(self) -> set[str]:
        """Forgets the last handler's locals, but for those that are given back."""
        kept = {name for (owner, _), text in self.fields.items() for name in (owner, text)}
        kept.update(self.unwritten.values())
        self.types = {cell: text for cell, text in self.types.items() if cell[0] == "s"}
        self.objects &= kept
        self.called = False
        self.pending += 1
        return kept

    # Using it

    def cell(self, slot: int) -> str:
        return f"s{self.first_cell + slot}"

    def simplify(self, text: str) -> str:
        """The text of an expression, with what is known put in."""
        while (simpler := _FIELD.sub(self._field, text)) != text:
            text = _LIST_USE.sub(self._list_use, simpler)
        text = _LIST_USE.sub(self._list_use, text) if "k" in text else text
        subject = found[1] if (found := _IDENTITY(text)) else ""
        if text.endswith(" None") and (subject in self.objects or subject in self.types):
            text = text.replace(subject, "(0)", 1)
        elif subject == "EG.exception" and not self.called:
            text = text.replace(subject, "None", 1)
        value = constant(text)
        return text if value is None else self.constants.text(value)

    def _field(self, found: re.Match[str]) -> str:
        owner, field = found.groups()
        if owner[0] == "k":
            return self.constants.field(owner, field) or found[0]
        field = "func" if field in FUNC_ALIASES else field
        known = self.types.get(owner) if field == "type" else self.fields.get((owner, field))
        return known or self.unwritten.get((owner, field), found[0])

    def _list_use(self, found: re.Match[str]) -> str:
        items = self.constants.items(found[1] or found[2])
        if items is None or (found[2] and not -len(items) <= constant(found[3]) < len(items)):
            return found[0]
        return self.constants.text(len(items) if found[1] else items[constant(found[3])])

    # Learning

    def assume(self, test: str, outcome: bool) -> None:
        if (found := _TYPE_TEST(test)) and (found[2] == "=") == outcome:
            self.types[found[1]] = f"({found[3]})"
        elif (found := _IDENTITY(test)) and _LOCAL(found[1]) and found[3] == "None":
            if bool(found[2]) == outcome:
                self.objects.add(found[1])

    def assigned(self, local: str, text: str) -> None:
        is_value = text.endswith(".value") and self.types.get(text[:-6]) in _VALUE_TYPES
        if is_value or _NEW_OBJECT(text):
            self.objects.add(local)

    def wrote_type(self, cell: str, text: str) -> None:
        """A cell that is not a slot may be any variable, but never a temporary."""
        if not self.is_temporary(cell):
            is_slot = cell[0] == "s" and cell[1:].isdigit()
            self._keep(lambda other: (is_slot and other[0] == "s") or self.is_temporary(other))
        self._keep(lambda other: other != cell and (other[0] == "s" or cell[0] != "s"))
        if is_fixed(cell) and constant(text) is not None:
            self.types[cell] = text
            if text in _VALUE_TYPES and (cell, "value") in self.unwritten:
                self.objects.add(self.unwritten[cell, "value"])

    def wrote_field(self, owner: str, field: str, text: str | None) -> None:
        if field in _FRAME_FIELDS:
            self.fields.pop((owner, field), None)
            if (
                text
                and is_fixed(text)
                and (_LOCAL(owner) or (owner, field) == ("execute_data", "call"))
            ):
                self.fields[owner, field] = text

    def discard(self, slots: Iterable[int]) -> None:
        """These temporaries have been read for the last time."""
        for cell in map(self.cell, slots):
            self.unwritten.pop((cell, "value"), None)
            if self.unwritten.pop((cell, "type"), None):
                self.types.pop(cell, None)

    def ran(self, text: str, calls: Sequence[str]) -> None:
        """A call, or a statement that writes types, spares only the temporaries not in it."""
        self.called |= bool(calls)
        if calls or ".type =" in text:
            self._keep(lambda cell: self.is_temporary(cell) and not re.search(rf"\b{cell}\b", text))
        # Only a built-in leaves a frame that it is given as it is.
        if calls and not calls[0].startswith("builtin"):
            frames = {owner for owner, _ in self.fields}
            if not frames.isdisjoint(re.findall(r"\b\w+\b(?!\.)", text)) or ".call" in text:
                self.fields = {}

    def is_temporary(self, cell: str) -> bool:
        return cell[0] == "s" and cell[1:].isdigit() and slot_number(cell) >= self.first_temporary

    def _keep(self, wanted: Callable[[str], bool]) -> None:
        self.types = {cell: text for cell, text in self.types.items() if wanted(cell)}
