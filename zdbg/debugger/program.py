"""The script under debug: its sources as they were read, and its compiled code."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from zdbg.debugger.routines import PhpSpec, Routine, aliases_of, outline
from zdbg.debugger.sources import printable_text, split_lines
from zdbg.debugger.state import State
from zdbg.errors import DebuggerError
from zdbg.php.code import OpArray
from zdbg.php.names import function_name
from zdbg.system.command_line import COMMAND_LINE_CODE
from zdbg.system.files import SAMPLE_BYTES, content_of, why_not_text
from zdbg.targets.process import Unit
from zdbg.targets.source import Place, names_file
from zdbg.targets.target import CompileError, Target

T = TypeVar("T")

_ARCHIVE = "phar://"


class Program:
    def __init__(self, state: State, target: Target) -> None:
        self._state, self._target = state, target
        self._read: dict[str, bytes] = {}
        self._lines: dict[str, tuple[object, list[str]]] = {}
        self._outlines: dict[str, tuple[object, list[Routine]]] = {}
        #: The main script's real path, for the run that has been started.
        self._main: str | None = None
        self._working = _working_folder()

    @property
    def path(self) -> str | None:
        php = self._state.php
        if self._main and self._target.process:
            return self._main
        if php.code is not None:
            return COMMAND_LINE_CODE
        return php.script and os.path.realpath(php.script)

    @property
    def folder(self) -> str:
        """Where the script or the site lies, with a slash at its end. Empty if there is none."""
        if self.path is None and self._state.php.option("-S"):
            return os.path.join(os.path.realpath(self._state.php.option("-t") or ""), "")
        return os.path.join(os.path.dirname(self.path or ""), "")

    def shown(self, path: str) -> str:
        """A file's name from the script's folder or else the current one, if it lies there."""
        folder = self.folder if self.folder and path.startswith(self.folder) else self._working
        return printable_text(path.removeprefix(folder) if folder != "/" else path)

    # What the engine reports

    def starting(self) -> None:
        self._main, self._read = self.path, {}

    def forget_main(self) -> None:
        self._main = None

    def source_read(self, path: str, source: bytes) -> None:
        self._read[path] = source

    # Sources

    def lines(self, path: str) -> list[str]:
        version = self._seen(path)
        if path not in self._lines or self._lines[path][0] != version:
            self._lines[path] = version, split_lines(self.source(path))
        return self._lines[path][1]

    def source(self, path: str) -> bytes:
        """A PHP file as the run read it, or else as it is now. Empty if it cannot be read."""
        read = self._target.source.archived if path.startswith(_ARCHIVE) else content_of
        return version if isinstance(version := self._seen(path), bytes) else read(path)

    def _seen(self, path: str) -> object:
        is_read = path in self._read and self._target.process is not None
        return self._read[path] if is_read else self._version(path)

    def _version(self, path: str) -> object:
        """Changes when the source does. For code that is in no file, it is the source."""
        code = self._state.php.code
        if path.startswith(_ARCHIVE):
            return self._state.pid
        return os.fsencode(code) if path == COMMAND_LINE_CODE and code else _stamp(path)

    def find_file(self, name: str) -> str | None:
        """The real path of a file that has been loaded, or that lies near the script."""
        archived = (unit.path for unit in self.units() if unit.path.startswith(_ARCHIVE))
        known = [*filter(None, [self.path]), *self._read, *archived]
        if loaded := next((path for path in known if names_file(name, path)), None):
            return loaded
        folders = (self.folder, "")
        nearby = (os.path.join(folder, os.path.expanduser(name)) for folder in folders)
        return next((os.path.realpath(path) for path in nearby if os.path.isfile(path)), None)

    def files(self) -> list[str]:
        return list(
            dict.fromkeys([*filter(None, [self.path]), *(unit.path for unit in self.units())])
        )

    # Code

    def units(self) -> Sequence[Unit]:
        process = self._target.process
        return process.oplines.units() if process else []

    def _unit(self, path: str) -> Unit | None:
        process = self._target.process
        return process.oplines.unit(path) if process else None

    def with_unit(self, path: str, function: Callable[[Sequence[OpArray]], T]) -> T:
        """Calls a function on a file's op arrays: compiled apart if this run has not loaded it."""
        if (unit := self._unit(path)) and unit.is_whole:
            return function(unit.op_arrays)
        php = self._state.php
        if path != self.path:
            php = php._replace(script=path, code=None)
        try:
            return self._target.with_compiled(php, path, function)
        except CompileError as error:
            reason = (
                f": {printable_text(error.message)}" if error.message else " cannot be compiled."
            )
            raise DebuggerError(self.shown(path) + reason) from error

    def routines(self, path: str) -> list[Routine]:
        """Empty if the file does not compile. Of a loaded file, only those that are still there."""
        unit, engine = self._unit(path), self._target.engine
        version = unit or self._version(path)
        if path not in self._outlines or self._outlines[path][0] != version:
            found = outline(engine, unit.op_arrays, {}) if unit else self._outline_apart(path)
            self._outlines[path] = version, found
        return self._outlines[path][1]

    def _outline_apart(self, path: str) -> list[Routine]:
        def whole(unit: Sequence[OpArray]) -> list[Routine]:
            engine = self._target.engine
            has_methods = any(code.scope for code in unit)
            return outline(engine, unit, aliases_of(engine) if has_methods else {})

        try:
            return self.with_unit(path, whole)
        except DebuggerError:
            return []

    def may_hold(self, spec: PhpSpec, path: str) -> bool:
        """A quick test, which reads no code."""
        source = self._read.get(path) if self._target.process and spec.function else None
        return spec.may_lie_in(path) and (source is None or spec.may_be_declared_in(source))

    def may_declare(self, spec: PhpSpec, path: str) -> bool:
        """Whether a loaded file seems to declare the class of the method that is meant."""
        owner = spec.function.rpartition("::")[0].rpartition("\\")[2]
        if not owner:
            return False
        name, source = os.fsencode(owner).lower(), self._read.get(path, b"").lower()
        return name in source and bool(re.search(rb"class\s+%b\b" % re.escape(name), source))

    def find(self, spec: PhpSpec, path: str) -> list[Place]:
        if not self.may_hold(spec, path):
            return []
        unit = self._unit(path)
        if unit and (found := self.find_in(spec, unit.op_arrays, unit.is_whole)):
            return [place for place, *_ in found]
        if unit and (unit.is_whole or not spec.line):
            return []
        routines = self._outline_apart(path) if unit else self.routines(path)
        return [self.place(routines[number], index) for number, index in spec.find(routines)]

    def find_in(
        self, spec: PhpSpec, op_arrays: Sequence[OpArray], is_whole: bool
    ) -> list[tuple[Place, OpArray, int]]:
        """Each place, with its op array and the number of its opline."""
        engine = self._target.engine
        has_aliases = spec.function and any(code.scope for code in op_arrays)
        aliases = aliases_of(engine, spec.last_name) if has_aliases else {}
        meant = [it for it in op_arrays if it.opcodes_address in aliases or spec.may_be_in(it)]
        if spec.line and not is_whole:
            meant = [code for code in meant if code.line_start <= spec.line]
        routines = outline(engine, meant, aliases, with_handlers=False)
        found = spec.find(routines, is_whole)
        return [(self.place(routines[number], n), meant[number], n) for number, n in found]

    def place(self, routine: Routine, index: int) -> Place:
        line, address = routine.lines[index] or routine.first_line, routine.address_of(index)
        return Place("php", routine.name, self.shown(routine.path), routine.path, line, address)

    def all_routines(self) -> Iterator[Routine]:
        return (routine for path in self.files() for routine in self.routines(path))

    def function_names(self) -> list[str]:
        """Of the script's functions and methods, as far as they are known."""
        loaded = {unit.path: unit.op_arrays for unit in self.units()}
        names = [function_name(code) for op_arrays in loaded.values() for code in op_arrays]
        if self.path and self.path not in loaded:
            names += [routine.name for routine in self.routines(self.path)]
        return [name for name in names if "{" not in name]

    def may_grow(self) -> bool:
        """Whether the script may yet load code that is not known now."""
        routines = self.routines(self.path) if self.path else []
        return not routines or len(self.files()) > 1 or any(it.loads_files for it in routines)


def _working_folder() -> str:
    try:
        return os.path.join(os.getcwd(), "")
    except OSError:  # it has been deleted
        return ""


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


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
