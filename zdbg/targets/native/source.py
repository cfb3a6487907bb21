"""A stock PHP has symbols but no lines. Its installed headers have the handlers' source."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from zdbg.cview.facts.handlers import parse_handler
from zdbg.system.files import content_of
from zdbg.targets.native.c.handler_table import explain_choice, handlers_of
from zdbg.targets.native.c.headers import VM_DEFINITIONS, find_definition
from zdbg.targets.native.c.symbols import NativeSymbol
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process.probe import Php
from zdbg.targets.source import Place, builtin_symbol


class NativeSource:
    language, has_lines = "c", False

    def __init__(self, php: Php, focus: Focus) -> None:
        self._php, self._focus = php, focus
        self._facts, self._symbols = focus.c.facts, focus.c.symbols

    def find_function(self, name: str, file: str, note: Callable[[str], object]) -> list[Place]:
        if file:
            return []
        if name in self._facts.opcodes:
            places = self._entries(handlers_of(self._facts, name))
            return [it._replace(opcode=name) if self._is_shared(it) else it for it in places]
        if parse_handler(name):
            return self._entries([name] if name in self._facts.handlers else self._like(name, note))
        built_in = self._symbols.find(builtin_symbol(name.lstrip("\\")))
        if built_in is not None and not name.startswith(("zend_", "php_")):  # libc has `strlen` too
            note(f"{name} is built in; in the engine it is {built_in.name}")
            return [self.entry(built_in)]
        return self._entries([name]) or self._entries([built_in.name] if built_in else [])

    def _is_shared(self, handler: Place) -> bool:
        return len(self._facts.definitions[handler.function.partition("_SPEC_")[0]].opcodes) > 1

    def _entries(self, names: Iterable[str]) -> list[Place]:
        found = filter(None, map(self._symbols.find, names))
        return [self.entry(symbol) for symbol in found if symbol.kind != "variable"]

    def _like(self, name: str, note: Callable[[str], object]) -> list[str]:
        """What a handler of PHP 7.0 has become: split by further traits, or merged by kinds."""
        wanted = parse_handler(name)
        assert wanted is not None
        found = [
            known
            for known in handlers_of(self._facts, wanted.opcode)
            if (other := parse_handler(known))
            and other.opcode == wanted.opcode
            and len(other.variant) >= len(wanted.variant)
            and all(map(_covers, other.variant, wanted.variant))
        ]
        if found:
            note(f"PHP {self._facts.version} has no handler of that name, but {', '.join(found)}")
        return found

    def find_line(self, file: str, line: int, note: Callable[[str], object]) -> list[Place]:
        return []

    def find_file(self, name: str) -> Place | None:
        return None

    def missing_file_note(self, file: str, line: int) -> str:
        return "this PHP has no line numbers; break on a function or a handler by its name"

    def entry(self, function: Any) -> Place:
        return Place("engine", function.name, "", "", 0, function.address)

    def function_at(self, place: Place) -> NativeSymbol | None:
        return self._symbols.find(place.function)

    def definition(self, place: Place) -> Place:
        found = find_definition(self._php.path, self._php.release, place.function)
        if found is None:
            return place
        return place._replace(file=VM_DEFINITIONS, path=found.path, line=found.lines.start)

    def meaning(self, place: Place) -> str:
        from zdbg.php.opcodes import later_meaning

        definition = self._facts.definitions.get(place.function.partition("_SPEC_")[0])
        return " ".join(map(later_meaning, definition.opcodes)) if definition else ""

    def explain_choice(self, opcode: str, handler: str | None, opline: Any) -> str:
        slot = None if opline is None else self._focus.process.slot_at(opline.address)
        return explain_choice(self._facts, opcode, handler, slot)

    def files(self) -> Iterable[str]:
        return []

    def archived(self, path: str) -> bytes:
        import subprocess

        php = self._php
        quiet = "-d", "display_errors=0", "-d", "xdebug.mode=off"
        command = [php.path, *php.options, *quiet, "-r", "readfile($argv[1]);", path]
        environment = {**os.environ, **php.environment}
        return subprocess.run(command, env=environment, input=b"", capture_output=True).stdout

    def lines(self, path: str) -> list[str]:
        return _lines(path) if path else []


def _covers(kinds: str, kind: str) -> bool:
    """TMPVARCV serves a TMP, a VAR and a CV."""
    return kinds == kind or (kinds.startswith("TMPVAR") and kind in kinds)


@cache
def _lines(path: str) -> list[str]:
    return content_of(path).decode("latin-1").splitlines()
