"""Compiled code in outline: plain data, which is enough to find where a breakpoint goes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from zdbg.php.code import OpArray, path_of
from zdbg.php.engine import Engine
from zdbg.php.flow import breakable_lines, loads_files
from zdbg.php.names import class_name, function_name, printable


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


def outline(engine: Engine, op_arrays: Sequence[OpArray]) -> list[Routine]:
    aliases: dict[int, list[str]] = {}
    for ce in engine.classes() if any(code.scope for code in op_arrays) else ():
        for key, method in engine.methods(ce):
            name = f"{class_name(ce)}::{printable(key)}"
            aliases.setdefault(method.opcodes_address, []).append(name)
    return [
        Routine(
            function_name(code),
            path_of(code),
            code.line_start,
            code.line_end,
            code.opcodes_address,
            engine.opline_address(code, 1) - code.opcodes_address,
            breakable_lines(engine, code),
            frozenset(map(engine.handler_name, code.opcodes)),
            loads_files(code),
            aliases.get(code.opcodes_address, []),
        )
        for code in op_arrays
    ]
