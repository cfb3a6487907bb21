"""Compiled code in outline: plain data, which is enough to find where a breakpoint goes."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from zdbg.php.code import OpArray, path_of
from zdbg.php.engine import Engine
from zdbg.php.flow import breakable_lines, loads_files
from zdbg.php.names import MAIN, class_name, function_name, printable
from zdbg.targets.source import names_file

#: The names that methods have in classes, by the address of their oplines.
Aliases = dict[int, list[str]]


class Routine(NamedTuple):
    """An op array in outline."""

    name: str
    path: str
    first_line: int
    last_line: int
    address: int
    opline_size: int
    #: Each opline's line, or 0 if no breakpoint belongs there.
    lines: list[int]
    handlers: frozenset[str]
    loads_files: bool
    #: Other names of a method, in the classes that inherit it.
    aliases: list[str]

    def address_of(self, index: int) -> int:
        return self.address + index * self.opline_size


class PhpSpec(NamedTuple):
    """A file's line, a function or an opline's address. With none, the script's start."""

    file: str = ""
    line: int = 0
    function: str = ""
    address: int = 0

    def may_lie_in(self, path: str) -> bool:
        return not self.file or names_file(self.file, path)

    @property
    def last_name(self) -> str:
        """A function's name in lower case, without its class or namespace."""
        return (self.function or MAIN).lower().replace("::", "\\").rpartition("\\")[2]

    def may_be_in(self, op_array: OpArray) -> bool:
        """A quick test, which spares the outlines of a large program's other functions."""
        if self.line:
            return op_array.function_name is None or self.line <= op_array.line_end
        return bool(self.address) or function_name(op_array).lower().endswith(self.last_name)

    def may_be_declared_in(self, source: bytes) -> bool:
        """A quicker one. A trait's method may have another name in a class."""
        name, source = os.fsencode(self.last_name), source.lower()
        if not re.fullmatch(rb"\w+", name) or "$" in self.function:
            return True
        is_named = name in source and re.search(rb"function[^(]*\b%b\b" % name, source)
        return bool(is_named or (b"trait" in source and re.search(rb"trait\s+\w+\s*[{/#]", source)))

    def find(self, routines: list[Routine], is_whole: bool = True) -> list[tuple[int, int]]:
        """In one file's routines, each one that is meant and the opline, by their numbers."""
        if not routines or not self.may_lie_in(routines[0].path):
            return []
        if self.line:
            line = min((n for code in routines for n in code.lines if n >= self.line), default=-1)
            line = line if is_whole else self.line  # its code may have been in what is gone
            return [(i, c.lines.index(line)) for i, c in enumerate(routines) if line in c.lines]
        if self.address:
            oplines = ((i, n) for i, code in enumerate(routines) for n in range(len(code.lines)))
            return [(i, n) for i, n in oplines if routines[i].address_of(n) == self.address]
        return [
            (number, next((n for n, line in enumerate(code.lines) if line), 0))
            for number, code in enumerate(routines)
            if self._names(code)
        ]

    def _names(self, routine: Routine) -> bool:
        wanted = (self.function or MAIN).lower().lstrip("\\")
        names = (name.lower() for name in (routine.name, *routine.aliases))
        return any(
            name == wanted or name.endswith((f"\\{wanted}", f"::{wanted}")) for name in names
        )


def aliases_of(engine: Engine, method: str = "") -> Aliases:
    """Those of all methods, or only those that end in one name."""
    aliases: Aliases = {}
    wanted = os.fsencode(method)
    for ce in engine.classes():
        found = [(wanted, engine.find_method(ce, wanted))] if method else engine.methods(ce)
        for key, code in found:
            if code:
                name = f"{class_name(ce)}::{printable(key)}"
                aliases.setdefault(code.opcodes_address, []).append(name)
    return aliases


def outline(
    engine: Engine, op_arrays: Sequence[OpArray], aliases: Aliases, with_handlers: bool = True
) -> list[Routine]:
    return [
        Routine(
            function_name(code),
            path_of(code),
            code.line_start,
            code.line_end,
            code.opcodes_address,
            engine.opline_address(code, 1) - code.opcodes_address,
            breakable_lines(engine, code),
            frozenset(map(engine.handler_name, code.opcodes if with_handlers else ())),
            loads_files(code),
            aliases.get(code.opcodes_address, []),
        )
        for code in op_arrays
    ]
