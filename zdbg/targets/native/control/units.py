"""The code that a run has loaded. Of hundreds of files, only those that are asked for are read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any

from zdbg.php.code import OpArray, path_of
from zdbg.php.engine import php_frames
from zdbg.targets.native.engine import NativeEngine
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.values.scripts import Scripts

_NOTED_FRAMES = 64


class NewUnit:
    """What has just been compiled."""

    is_whole = True

    def __init__(self, engine: NativeEngine, address: int) -> None:
        self._engine, self.own = engine, engine.op_array_at(address)
        self.path = path_of(self.own)

    @cached_property
    def op_arrays(self) -> Sequence[OpArray]:
        return self._engine.unit_of(self.own)


class LiveUnit:
    def __init__(self, path: str, is_whole: bool, find: Callable[[], Sequence[Any]]) -> None:
        self.path, self.is_whole, self._find = path, is_whole, find
        self._found: Sequence[Any] | None = None

    @property
    def op_arrays(self) -> Sequence[OpArray]:
        """The last closure of some code may have been freed since it was found."""
        if self._found is None or any(code.is_gone for code in self._found):
            self._found = self._find()
        return self._found


class Units:
    """All the processes of a run share it."""

    def __init__(self, focus: Focus) -> None:
        self._focus, self._engine = focus, focus.engine
        self._live: tuple[object, dict[str, LiveUnit]] = None, {}
        self._compilations = 0
        #: Files with closures outside any function. It takes a look at every object to find those.
        self._with_closures: set[str] = set()
        #: In which file some oplines have been seen.
        self._paths: dict[int, str] = {}

    def compiled(self, address: int) -> NewUnit:
        self._compilations += 1
        unit = NewUnit(self._engine, address)
        if unit.own.optional("num_dynamic_func_defs"):
            self._with_closures.add(unit.path)
        return unit

    def forget(self) -> None:
        """For a process that compiles unheard."""
        self._compilations += 1

    def note_running(self) -> None:
        """A search of the past will ask for the code of one of these frames."""
        for frame in islice(php_frames(self._engine), _NOTED_FRAMES):
            self._paths[frame.op_array.opcodes_address] = path_of(frame.op_array)

    def by_path(self) -> dict[str, LiveUnit]:
        """Code comes by being compiled, and goes when a file has run or a request has ended."""
        scripts = Scripts(self._engine.memory)
        version = self._focus.process, self._compilations, scripts.version
        if version != self._live[0]:
            paths = dict.fromkeys([*scripts.paths(), *sorted(self._with_closures)])
            self._live = version, {path: self._unit(scripts, path) for path in paths}
        return self._live[1]

    def _unit(self, scripts: Scripts, path: str) -> LiveUnit:
        is_whole = scripts.is_running(path)
        return LiveUnit(
            path, is_whole, partial(scripts.op_arrays, path, path in self._with_closures)
        )

    def op_arrays(self, opcodes_address: int | None) -> Iterable[OpArray]:
        running = (frame.op_array for frame in php_frames(self._engine))
        if found := next((it for it in running if it.opcodes_address == opcodes_address), None):
            return [found]
        path = self._paths.get(opcodes_address or 0)
        units = (it for it in self.by_path().values() if path in (None, it.path))
        loaded = (code for unit in units for code in unit.op_arrays)
        return [code for code in loaded if opcodes_address in (None, code.opcodes_address)]
