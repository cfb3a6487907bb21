"""The facts of a real PHP, kept in a file beside this one that is named after its version."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from typing import Any, TypeVar

from zdbg.cview.datatypes.ctype import spec_of
from zdbg.cview.datatypes.declarations import Declarations
from zdbg.cview.facts.handlers import Definition, Operand, Specialisation
from zdbg.cview.facts.table import Decoding, Facts, Glossary, Signature
from zdbg.cview.syntax.macros import Macro
from zdbg.cview.syntax.parser import Spec

FOLDER = os.path.dirname(__file__)
_NULL_HANDLER = "ZEND_NULL_HANDLER"

T = TypeVar("T")


class _Decoded(Mapping[str, T]):
    """A session uses few of a table's thousands of entries, so each is decoded when asked for."""

    def __init__(self, table: dict[str, Any], decode: Callable[[Any], T]) -> None:
        self._table = table
        self._decode = decode

    def __getitem__(self, name: str) -> T:
        return self._decode(self._table[name])

    def __contains__(self, name: object) -> bool:
        return name in self._table

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)


class RecordedFacts(Facts):
    def __init__(self, release: str, folder: str) -> None:
        self.version = _version_of(release)
        self._release = release
        self._folder = folder

    def __reduce__(self) -> tuple[Callable[[str, str], Facts], tuple[str, str]]:
        return _facts, (self._release, self._folder)

    @cached_property
    def _data(self) -> dict[str, Any]:
        with open(os.path.join(self._folder, f"{self.version}.json"), encoding="utf-8") as file:
            data = json.load(file)
        if numbers := re.match(r"(\d+)\.(\d+)\.(\d+)", self._release):
            major, minor, patch = map(int, numbers.groups())
            own = {
                "PHP_RELEASE_VERSION": patch,
                "PHP_VERSION_ID": (major * 100 + minor) * 100 + patch,
            }
            data["constants"] |= own
            for name, body in (own | {"PHP_VERSION": json.dumps(self._release)}).items():
                data["macros"][name] = None, str(body), "main/php_version.h"
        return data

    @cached_property
    def declarations(self) -> Declarations:
        return Declarations(*(_Decoded(self._data[p], _tuples) for p in Declarations._fields))

    @cached_property
    def variables(self) -> Mapping[str, Spec]:
        return _Decoded(self._data["variables"], _spec)

    @cached_property
    def functions(self) -> Mapping[str, Signature]:
        return _Decoded(self._data["functions"], _signature)

    @cached_property
    def definitions(self) -> Mapping[str, Definition]:
        return _Decoded(self._data["definitions"], _definition)

    @cached_property
    def specs(self) -> Mapping[str, Specialisation]:
        return _Decoded(self._data["specs"], lambda row: Specialisation(*_tuples(row)))

    @property
    def constants(self) -> dict[str, int]:
        return self._data["constants"]

    @cached_property
    def macros(self) -> dict[str, Macro]:
        return {name: Macro(name, *rest) for name, rest in self._data["macros"].items()}

    @property
    def opcodes(self) -> dict[str, int]:
        return self._data["opcodes"]

    @cached_property
    def handlers(self) -> list[str]:
        names = {slot: name for name, slots in self._data["handlers"].items() for slot in slots}
        return [names.get(slot, _NULL_HANDLER) for slot in range(self._data["slots"])]

    @cached_property
    def glossary(self) -> Glossary:
        data = self._data
        groups = {
            group: {int(number): name for number, name in names.items()}
            for group, names in data["groups"].items()
        }
        decodings = {
            tag: {path: tuple(Decoding(*p) for p in parts) for path, parts in members.items()}
            for tag, members in data["decodings"].items()
        }
        superglobals = tuple(data["superglobals"])
        return Glossary(groups, decodings, data["remarks"], data["u2_stand_ins"], superglobals)


def _tuples(item: Any) -> Any:
    return tuple(map(_tuples, item)) if isinstance(item, list) else item


def _spec(written: Any) -> Spec:
    return spec_of(written) if isinstance(written, str) else _tuples(written)


def _written(spec: Spec) -> Any:
    """Most types are shorter as text, such as `const zval *`."""

    def text(form: str, inner: Any = None, *_: Any) -> str:
        if form in ("pointer", "const"):
            return f"{text(*inner)} *" if form == "pointer" else f"const {text(*inner)}"
        return str(inner) if form in ("primitive", "typedef") else f"{form} {inner}"

    return text(*spec) if spec_of(text(*spec)) == spec else spec


def _signature(row: list[Any]) -> Signature:
    names, result, *parameters = row
    type = ("function", _spec(result), tuple(map(_spec, parameters)))
    return Signature(type, tuple(names.split(",")) if parameters else ())


def _definition(row: list[Any]) -> Definition:
    opcodes, op1, op2, extended_value, operands = _tuples(row)
    return Definition(opcodes, op1, op2, extended_value, tuple(Operand(*o) for o in operands))


@cache
def _facts(release: str, folder: str) -> Facts:
    return RecordedFacts(release, folder)


def _version_of(release: str) -> str:
    return ".".join(release.split(".")[:2])


def recorded_versions(folder: str = FOLDER) -> list[str]:
    return sorted(name[:-5] for name in os.listdir(folder) if name.endswith(".json"))


def recorded_facts(release: str, folder: str = FOLDER) -> Facts | None:
    """Of a version such as "8.2", or of a release such as "8.2.7", which adds PHP_VERSION."""
    return _facts(release, folder) if _version_of(release) in recorded_versions(folder) else None


def as_json(facts: Facts) -> dict[str, Any]:
    """What a version's file holds."""
    slots: dict[str, list[int]] = {}
    for slot, name in enumerate(facts.handlers):
        if name != _NULL_HANDLER:
            slots.setdefault(name, []).append(slot)
    return {
        **{part: dict(table) for part, table in facts.declarations._asdict().items()},
        "variables": {name: _written(spec) for name, spec in facts.variables.items()},
        "functions": {
            name: [",".join(names), *map(_written, (result, *parameters))]
            for name, ((_, result, parameters), names) in facts.functions.items()
        },
        "constants": dict(facts.constants),
        "macros": {name: macro[1:] for name, macro in facts.macros.items()},
        "opcodes": dict(facts.opcodes),
        "definitions": dict(facts.definitions),
        "specs": dict(facts.specs),
        "slots": len(facts.handlers),
        "handlers": slots,
        **facts.glossary._asdict(),
    }
