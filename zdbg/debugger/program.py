"""The script under debug: its sources as they were read, and its compiled code."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from zdbg.debugger.php_code import (
    breakable_lines,
    function_name,
    loads_files,
    path_of,
)
from zdbg.debugger.sources import printable_text, split_lines
from zdbg.errors import DebuggerError
from zdbg.php.names import class_name, printable
from zdbg.vm.compiler.second_pass import OPLINE_SIZE
from zdbg.vm.globals import EG
from zdbg.vm.hooks import hooks
from zdbg.vm.sapi.binaries import SAMPLE_BYTES, why_not_text
from zdbg.vm.sapi.command_line import COMMAND_LINE_CODE
from zdbg.vm.structures.function import OpArray
from zdbg.vm.upcalls import Bailout
from zdbg.vm.values.string import zend_string_init

if TYPE_CHECKING:
    from zdbg.debugger.session import Session

T = TypeVar("T")

#: Code that is included or evaluated in a loop is kept only so many times.
_VERSIONS_KEPT = 64


class Routine(NamedTuple):
    """An op array in outline."""

    name: str
    path: str
    first_line: int
    last_line: int
    address: int
    #: Each opline's line, or 0 if no breakpoint belongs there.
    lines: list[int]
    handlers: frozenset[str]
    loads_files: bool
    #: Other names of a method, in the classes that inherit it.
    aliases: list[str]

    def address_of(self, index: int) -> int:
        return self.address + index * OPLINE_SIZE


def outline(unit: list[OpArray]) -> list[Routine]:
    aliases: dict[int, list[str]] = {}
    for ce in EG.class_table.values():
        for key, method in ce.function_table.items():
            if isinstance(method, OpArray):
                name = f"{class_name(ce)}::{printable(key)}"
                aliases.setdefault(method.opcodes_address, []).append(name)
    return [
        Routine(
            function_name(code),
            path_of(code),
            code.line_start,
            code.line_end,
            code.opcodes_address,
            breakable_lines(code),
            frozenset(op.handler.__name__ for op in code.opcodes),
            loads_files(code),
            aliases.get(code.opcodes_address, []),
        )
        for code in unit
    ]


class _Compiled(BaseException):
    pass


class Program:
    """A unit is the op arrays of one file, with the file's own last."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._read: dict[str, bytes] = {}
        self._lines: dict[str, tuple[object, list[str]]] = {}
        self._outlines: dict[str, tuple[object, list[Routine]]] = {}
        self._units: dict[str, deque[list[OpArray]]] = {}
        self._unfinished: dict[str, list[OpArray]] = {}
        #: The main script's real path, once a run has read it.
        self._main: str | None = None

    @property
    def path(self) -> str | None:
        php = self._session.state.php
        if php.code is not None:
            return self._main or COMMAND_LINE_CODE
        return self._main or (php.script and os.path.realpath(php.script))

    @property
    def folder(self) -> str:
        """Where the script lies, with a slash at its end. Empty if it is no file."""
        return os.path.join(os.path.dirname(self.path or ""), "")

    def shown(self, path: str) -> str:
        """A file's name from the script's folder, if it lies there."""
        return printable_text(path.removeprefix(self.folder))

    # What the engine reports

    def starting(self) -> None:
        self._main = self.path

    def forget_main(self) -> None:
        self._main = None

    def source_read(self, filename: bytes, source: bytes) -> None:
        self._read[os.fsdecode(filename)] = source

    def compiled(self, op_array: OpArray) -> list[OpArray] | None:
        """Gives the unit, if this op array completes one."""
        path = path_of(op_array)
        self._unfinished.setdefault(path, []).append(op_array)
        if op_array.function_name is not None:
            return None
        unit = self._unfinished.pop(path)
        self._units.setdefault(path, deque(maxlen=_VERSIONS_KEPT)).append(unit)
        return unit

    # Sources

    def lines(self, path: str) -> list[str]:
        """A PHP file as the run read it, or else as it is now. Empty if it cannot be read."""
        version = self._read[path] if path in self._read else self._version(path)
        if path not in self._lines or self._lines[path][0] != version:
            source = version if isinstance(version, bytes) else _content(path)
            self._lines[path] = version, split_lines(source)
        return self._lines[path][1]

    def _version(self, path: str) -> object:
        """Changes when the source does. For code that is in no file, it is the source."""
        code = self._session.state.php.code
        return os.fsencode(code) if path == COMMAND_LINE_CODE and code else _stamp(path)

    def find_file(self, name: str) -> str | None:
        """The real path of a file that has been loaded, or that lies near the script."""
        known = [*filter(None, [self.path]), *self._read]
        if loaded := next((path for path in known if names_file(name, path)), None):
            return loaded
        folders = (self.folder, "")
        nearby = (os.path.join(folder, os.path.expanduser(name)) for folder in folders)
        return next((os.path.realpath(path) for path in nearby if os.path.isfile(path)), None)

    def files(self) -> list[str]:
        return list(dict.fromkeys([*filter(None, [self.path]), *self._units]))

    # Code

    def units(self) -> list[list[OpArray]]:
        return [unit for versions in self._units.values() for unit in versions]

    def with_unit(self, path: str, function: Callable[[list[OpArray]], T]) -> T:
        """Calls a function on a file's unit: in a throwaway fork if this run has not loaded it."""
        if path in self._units:
            return function(self._units[path][-1])
        if self._session.inferior is None:
            import zdbg.vm.sapi.cli  # noqa: F401  (once, rather than in each fork)
        return self._session.look_ahead(lambda: function(self._compile(path)))

    def _compile(self, path: str) -> list[OpArray]:
        from zdbg.vm.compiler.files import compile_source, compile_string
        from zdbg.vm.sapi.cli import main

        def compiled(op_array: OpArray) -> None:
            if self.compiled(op_array):
                raise _Compiled

        errors = [f"{self.shown(path)} cannot be compiled."]
        hooks.compiled = compiled
        hooks.error = lambda level, message: errors.append(f"{self.shown(path)}: {message}")
        hooks.thrown = lambda exception: None
        self._unfinished.clear()
        with suppress(_Compiled, Bailout):
            php = self._session.state.php
            if self._session.inferior and isinstance(code := self._version(path), bytes):
                compile_string(zend_string_init(code), os.fsencode(path))
            elif self._session.inferior:
                compile_source(_content(path), os.fsencode(path), True)
            else:  # the real way, so that addresses are those of a run
                php = php if path == self.path else php._replace(script=path, code=None)
                argv = php._replace(options=(*php.options, ("-d", "auto_prepend_file="))).argv()
                main(len(argv), argv)
        if path not in self._units:
            raise DebuggerError(printable_text(errors[-1]))
        return self._units[path][-1]

    def routines(self, path: str) -> list[Routine]:
        """Empty if the file does not compile."""
        version = id(self._units[path][-1]) if path in self._units else self._version(path)
        if path not in self._outlines or self._outlines[path][0] != version:
            try:
                self._outlines[path] = version, self.with_unit(path, outline)
            except DebuggerError:
                self._outlines[path] = version, []
        return self._outlines[path][1]

    def all_routines(self) -> list[Routine]:
        return [routine for path in self.files() for routine in self.routines(path)]

    def may_grow(self) -> bool:
        """Whether the script may yet load code that is not known now."""
        routines = self.all_routines()
        return not routines or any(routine.loads_files for routine in routines)


def names_file(name: str, path: str) -> bool:
    return f"/{path}".endswith(f"/{os.path.normpath(name)}")


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def _content(path: str) -> bytes:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read()
    return b""


def check_script(path: str) -> None:
    """Says in one line why a file cannot be debugged."""
    shown = printable_text(path)
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            start = file.read(SAMPLE_BYTES) if os.path.isfile(path) else None
    except (OSError, ValueError) as error:
        raise DebuggerError(f"{shown}: {getattr(error, 'strerror', error)}.") from None
    if reason := "it is not a regular file" if start is None else why_not_text(start):
        raise DebuggerError(f'"{shown}": not a PHP script: {reason}')
