"""The facts of a real PHP, kept in a file beside this one that is named after its version."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from zdbg.cview.datatypes.declarations import Declarations
from zdbg.cview.facts.table import Decoding, Facts, Glossary
from zdbg.cview.syntax.macros import Macro

FOLDER = os.path.dirname(__file__)


class RecordedFacts(Facts):
    def __init__(self, version: str, folder: str) -> None:
        self.version = version
        self._folder = folder

    def __reduce__(self) -> tuple[Callable[[str, str], Facts], tuple[str, str]]:
        return _facts, (self.version, self._folder)

    @cached_property
    def _data(self) -> dict[str, Any]:
        with open(os.path.join(self._folder, f"{self.version}.json"), encoding="utf-8") as file:
            return json.load(file)

    @cached_property
    def declarations(self) -> Declarations:
        tables = (self._data[part] for part in Declarations._fields)
        return Declarations(*({name: _tuples(s) for name, s in table.items()} for table in tables))

    @property
    def constants(self) -> dict[str, int]:
        return self._data["constants"]

    @cached_property
    def macros(self) -> dict[str, Macro]:
        return {name: Macro(name, *rest) for name, rest in self._data["macros"].items()}

    @property
    def opcodes(self) -> dict[str, int]:
        return self._data["opcodes"]

    @property
    def handlers(self) -> list[str]:
        return self._data["handlers"]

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


@cache
def _facts(version: str, folder: str) -> Facts:
    return RecordedFacts(version, folder)


def recorded_versions(folder: str = FOLDER) -> list[str]:
    return sorted(name[:-5] for name in os.listdir(folder) if name.endswith(".json"))


def recorded_facts(version: str, folder: str = FOLDER) -> Facts | None:
    return _facts(version, folder) if version in recorded_versions(folder) else None


def as_json(facts: Facts) -> dict[str, Any]:
    """What a version's file holds."""
    return {
        **facts.declarations._asdict(),
        "constants": dict(facts.constants),
        "macros": {name: macro[1:] for name, macro in facts.macros.items()},
        "opcodes": dict(facts.opcodes),
        "handlers": list(facts.handlers),
        **facts.glossary._asdict(),
    }
