"""The engine's Python source, as the source of a C program."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import zdbg.vm.handlers  # noqa: F401  (importing them registers them)
from zdbg.cview.facts.handlers import parse_handler
from zdbg.targets.builtin.handler_table import explain_choice, handlers_of
from zdbg.targets.builtin.symbols.functions import (
    VM_FOLDER,
    EngineFunction,
    all_functions,
    behind_macro,
    find_function,
    function_at,
    shown_file,
    source_files,
)
from zdbg.targets.builtin.symbols.prototypes import c_names
from zdbg.targets.source import Place, builtin_symbol, names_file
from zdbg.vm.macro import MACROS
from zdbg.vm.opcodes import OPCODES
from zdbg.vm.runtime.core.missing_names import missing_name_note
from zdbg.vm.specialiser.definitions import definitions, helpers
from zdbg.vm.specialiser.probes import code_lines
from zdbg.vm.specialiser.table import helper_copies

#: What PHP 7.1 and later add to the names of handlers.
_LATER_SUFFIXES = r"_(RETVAL_(UN)?USED|OP_DATA_[A-Z]+|JMPN?Z|QUICK|OBSERVER|TAILCALL)(?=_)"

_PLUMBING_NOTE = (
    "this stops where it serves the script's values; the real engine also uses it for itself"
)


class BuiltinSource:
    language, has_lines = "python", True

    def find_function(self, name: str, file: str, note: Callable[[str], object]) -> list[Place]:
        if file:
            functions = [
                f for f in all_functions(True) if f.name == name and names_file(file, f.file)
            ]
        else:
            functions = _functions_named(name, note)
        if functions:
            _warn_of_macro(functions[0], note)
            if (prototype := functions[0].prototype) and prototype.is_plumbing:
                note(_PLUMBING_NOTE)
        return [self.entry(function) for function in functions]

    def find_line(self, file: str, line: int, note: Callable[[str], object]) -> list[Place]:
        """In an opcode's definition, the line is in each of the handlers that have kept it."""
        last = function_at(file, 1 << 30)
        for start in range(line, max(line, last.line if last else 0) + 1):
            found = function_at(file, start)
            if found and (start == line or found.line == start):
                functions = _made_from(found) or [found]
                lines = [(function, code_lines(function.function)) for function in functions]
                if not any(_is_in(found, n) for _, own in lines for n in own):
                    lines = [(found, code_lines(found.function))]
                later = (n for _, own in lines for n in own if n >= line and _is_in(found, n))
                if moved := min(later, default=0):
                    if moved != line:
                        note(f"line {line} has no code; the next that has is {moved}")
                    _warn_of_macro(lines[0][0], note)
                    return [_place(function, moved) for function, own in lines if moved in own]
        return []

    def find_file(self, name: str) -> Place | None:
        files = source_files() if name.endswith(".py") else []
        file = next((file for file in files if names_file(shown_file(name), file)), None)
        folder = os.path.dirname(VM_FOLDER)
        return Place("engine", "", file, os.path.join(folder, file), 1, 0) if file else None

    def missing_file_note(self, file: str, line: int) -> str:
        from zdbg.targets.builtin.symbols.c_lines import c_function_at

        if name := c_function_at(file, line):
            return f"in PHP 7.0.12 that line is in {name}: try `break {name}`"
        return (
            "the engine's source is Python, which `info sources` lists; "
            "break on a function or a handler by its name, as in `break zend_execute`"
        )

    def entry(self, function: Any) -> Place:
        return _place(function, next(iter(code_lines(function.function)), function.line))

    def function_at(self, place: Place) -> EngineFunction | None:
        """Two files may each have a function of one name."""
        found = find_function(place.function) if place.function else None
        is_there = found is not None and found.path == place.path
        return found if is_there else function_at(place.file, place.line)

    def definition(self, place: Place) -> Place:
        return place._replace(line=function_of_place(place).line)

    def meaning(self, place: Place) -> str:
        return ""

    def explain_choice(self, opcode: str, handler: str | None, opline: Any) -> str:
        return explain_choice(opcode, handler, opline)

    def files(self) -> Iterable[str]:
        return source_files()

    def archived(self, path: str) -> bytes:
        return b""

    def lines(self, path: str) -> list[str]:
        return source_lines(path)


@cache
def source_lines(path: str) -> list[str]:
    with open(path, encoding="utf-8") as file:
        return file.read().splitlines()


def function_of_place(place: Place) -> EngineFunction:
    found = BuiltinSource().function_at(place)
    assert found is not None
    return found


def _place(function: EngineFunction, line: int) -> Place:
    return Place("engine", function.name, function.file, function.path, line, function.pc(line))


def _functions_named(name: str, note: Callable[[str], object]) -> list[EngineFunction]:
    if found := find_function(name):
        return [found]
    if handlers := _handlers_of(name) or _copies_of(name):
        return handlers
    if found := behind_macro(name):
        note(f"in C its symbol is {found.name}")
    elif parse_handler(name) and (found := find_function(re.sub(_LATER_SUFFIXES, "", name))):
        note(f"that name is from PHP 7.1 or later; in 7.0 the handler is {found.name}")
    elif found := find_function(builtin_symbol(name)) or behind_macro(builtin_symbol(name)):
        note(f"{name} is built in; in the engine it is {found.name}")
    elif name in c_names() or f"_{name}" in c_names():
        note("PHP 7.0.12 has it, but zdbg's engine does without; `--php` debugs a real PHP")
    elif name.startswith("zif_") and (missing := missing_name_note("function", name[4:].encode())):
        note(missing)
    return [found] if found else []


def _handlers_of(opcode: str) -> list[EngineFunction]:
    return list(filter(None, map(find_function, handlers_of(opcode)))) if opcode in OPCODES else []


def _copies_of(helper: str) -> list[EngineFunction]:
    return list(filter(None, map(find_function, helper_copies(helper))))


def _made_from(written: EngineFunction) -> list[EngineFunction]:
    """The handlers and helpers that may have the lines of a definition or a macro."""
    if written.function not in MACROS:
        return []
    name, found = written.python_name, []
    for definition in [*definitions.values(), *helpers.values()]:
        code = definition.function.__code__
        if code.co_filename == written.path and name in (code.co_name, *code.co_names):
            found += _handlers_of(definition.name) or _copies_of(definition.name)
    return found


def _is_in(written: EngineFunction, line: int) -> bool:
    found = function_at(written.file, line)
    return found is not None and found.line == written.line


def _warn_of_macro(found: EngineFunction, note: Callable[[str], object]) -> None:
    if found.is_helper and found.function in MACROS:
        note(f"{found.name} is a macro: handlers have it inlined, and do not stop there")
