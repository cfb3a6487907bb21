"""The engine's own code, as far as a target can name it, show it and break in it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, Protocol, TypeAlias

from zdbg.cview.target import Function
from zdbg.php.code import Opline

Level: TypeAlias = Literal["engine", "php"]


class Place(NamedTuple):
    """A line with code on it. In an engine without source, only a function and an address."""

    level: Level
    function: str
    #: As shown.
    file: str
    path: str
    line: int
    address: int
    #: In a handler that serves several opcodes: the one that is meant, if not all are.
    opcode: str = ""

    @property
    def position(self) -> str:
        """As a frame's line ends: ` at app.php:3`."""
        return f" at {self.file}:{self.line}" if self.file else ""


class EngineSource(Protocol):
    """`note` is given what the user should know about the answer."""

    def find_function(self, name: str, file: str, note: Callable[[str], object]) -> list[Place]:
        """By the name of a function, a handler, an opcode or a built-in. `file` may be empty."""

    def find_line(self, file: str, line: int, note: Callable[[str], object]) -> list[Place]:
        """The first code at or after a line. A line of an opcode's definition has several."""

    def find_file(self, name: str) -> Place | None:
        """The start of the file whose path ends so."""

    def missing_file_note(self, file: str, line: int) -> str:
        """What to do about a location in a file of PHP's own source."""

    def entry(self, function: Function) -> Place:
        """Where a breakpoint on a function goes."""

    def function_at(self, place: Place) -> Function | None: ...

    def definition(self, place: Place) -> Place:
        """Where the text of that place's function starts. No path if there is none to show."""

    def meaning(self, place: Place) -> str:
        """What the opcode of a handler does, unless its definition's text says that."""

    def explain_choice(self, opcode: str, handler: str | None, opline: Opline | None) -> str:
        """How this version finds a handler in its table, and which ones an opcode has."""

    def files(self) -> Iterable[str]: ...

    def lines(self, path: str) -> list[str]: ...

    def archived(self, path: str) -> bytes:
        """A script inside a phar, which only the engine can open. Empty if it cannot."""

    @property
    def language(self) -> str: ...

    @property
    def has_lines(self) -> bool:
        """Whether it can stop at a line, rather than only where a function starts or returns."""


def names_file(name: str, path: str) -> bool:
    """Whether a name that the user gave is the end of a path."""
    return name == path or f"/{path}".endswith(f"/{os.path.normpath(name)}")


def builtin_symbol(name: str) -> str:
    """The C function behind a built-in function or method."""
    return f"zim_{name.replace('::', '_')}" if "::" in name else f"zif_{name.lower()}"
