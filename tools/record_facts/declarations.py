"""Types, variables and functions, from the DWARF that the compiler writes for the headers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from elftools.dwarf.die import DIE

from tools.record_facts.compiler import Headers
from zdbg.cview.datatypes.declarations import Declarations
from zdbg.cview.facts.table import Signature
from zdbg.cview.syntax.parser import Spec, primitive

#: A declaration leaves nothing in DWARF, so each is repeated as a definition under this prefix.
COPY = "copy__"
_TAGGED = {"structure_type": "struct", "union_type": "union", "enumeration_type": "enum"}
_DERIVED = {"pointer_type": "pointer", "const_type": "const", "volatile_type": "volatile"}
_OF_THE_SYSTEM = re.compile(r"u?int(8|16|32|64|ptr)_t|s?size_t|ptrdiff_t|uint|ulong")


class Declared:
    """All of PHP's own, and the system's types that those mention."""

    def __init__(self, headers: Headers) -> None:
        self._typedefs: dict[str, Spec] = {}
        self._tags: dict[str, Spec] = {}
        variables, functions = {}, {}
        unit = headers.compile(list(dict.fromkeys(_copies(headers.statements))))
        is_phps = [False, *(bool(headers.short_name(path)) for path in _files(unit))]
        for die in unit.get_top_DIE().iter_children():
            name, kind = name_of(die) or "", _kind(die)
            if name.startswith(COPY) and kind == "variable":
                variables[name.removeprefix(COPY)] = self._type_of(die)[1]
            elif name.startswith(COPY):
                names = tuple(name_of(p) or "" for p in _children(die, "formal_parameter"))
                functions[name.removeprefix(COPY)] = Signature(self._function(die), names)
            elif kind == "typedef" or kind in _TAGGED:
                if is_phps[value(die, "decl_file", 0)] or _OF_THE_SYSTEM.fullmatch(name):
                    self._spec(die)
        self.declarations = Declarations(_sorted(self._typedefs), _sorted(self._tags))
        self.variables = _sorted(variables)
        self.functions = _sorted(functions)

    def _type_of(self, die: DIE) -> Spec:
        if "DW_AT_type" not in die.attributes:
            return "primitive", "void"
        return self._spec(die.get_DIE_from_attribute("DW_AT_type"))

    def _spec(self, die: DIE) -> Spec:
        kind, name = _kind(die), name_of(die)
        if name == "long double":  # zdbg has none, and PHP uses it only as padding
            return "array", ("primitive", "unsigned char"), value(die, "byte_size")
        if kind == "base_type":
            return primitive(tuple(name.split()))
        if kind in _DERIVED:
            return _DERIVED[kind], self._type_of(die)
        if kind == "typedef":
            if name not in self._typedefs:
                self._typedefs[name] = ()  # it may mention itself
                self._typedefs[name] = self._type_of(die)
            return "typedef", name
        if kind == "array_type":
            spec = self._type_of(die)
            for bounds in reversed(_children(die, "subrange_type")):
                last = value(bounds, "upper_bound")
                spec = "array", spec, value(bounds, "count") if last is None else last + 1
            return spec
        if kind == "subroutine_type":
            return self._function(die)
        if kind not in _TAGGED:  # restrict and _Atomic change no layout
            return self._type_of(die)
        if name is None:
            return _TAGGED[kind], None, *self._body(die)
        if name not in self._tags and not value(die, "declaration"):
            self._tags[name] = ()
            self._tags[name] = _TAGGED[kind], *self._body(die)
        return _TAGGED[kind], name

    def _function(self, die: DIE) -> Spec:
        parameters = [self._type_of(p) for p in _children(die, "formal_parameter")]
        rest = [("...",)] if parameters and _children(die, "unspecified_parameters") else []
        return "function", self._type_of(die), (*parameters, *rest)

    def _body(self, die: DIE) -> Spec:
        members = [(name_of(e), value(e, "const_value")) for e in _children(die, "enumerator")]
        members += map(self._member, _children(die, "member"))
        return tuple(members), value(die, "byte_size")

    def _member(self, die: DIE) -> Spec:
        bit, width = 8 * value(die, "data_member_location", 0), value(die, "bit_size", 0)
        if width:  # DWARF 4 counts from the most significant bit
            bit += 8 * value(die, "byte_size") - value(die, "bit_offset") - width
        return name_of(die), self._type_of(die), bit, width


def _copies(statements: Iterable[str]) -> Iterator[str]:
    for statement in statements:
        if "{" in statement or re.match(r"(typedef|static|_Static_assert)\b", statement):
            continue
        if function := re.fullmatch(r"([\w *]+?) ?\b(\w+) ?(\((?!\*).*\)) ?;", statement):
            yield f"{function[1]} {COPY}{function[2]}{function[3]} {{}}"
        elif variable := re.match(r"extern [\w *]*?(?:\( ?\* ?(\w+)\)|(\w+) ?[\[;])", statement):
            name = variable[1] or variable[2]
            yield f"__typeof__({name}) *{COPY}{name};"


def _files(unit: Any) -> list[str]:
    program = unit.dwarfinfo.line_program_for_CU(unit)
    folders = [b"/", *program["include_directory"]]
    return [(folders[f.dir_index] + b"/" + f.name).decode() for f in program["file_entry"]]


def value(die: DIE, attribute: str, default: Any = None) -> Any:
    found = die.attributes.get(f"DW_AT_{attribute}")
    return default if found is None else found.value


def name_of(die: DIE) -> Any:
    return value(die, "name", b"").decode() or None


def _kind(die: DIE) -> str:
    return die.tag.removeprefix("DW_TAG_")


def _children(die: DIE, kind: str) -> list[DIE]:
    return [child for child in die.iter_children() if _kind(child) == kind]


def _sorted(table: dict[str, Any]) -> dict[str, Any]:
    return dict(sorted(table.items()))
