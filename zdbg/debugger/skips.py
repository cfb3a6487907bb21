"""What `step` passes over, as data."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from zdbg.php.code import Frame, FrameKey, frame_key, path_of
from zdbg.php.engine import Engine, php_frames
from zdbg.php.names import function_name
from zdbg.targets.source import names_file


class Skip(NamedTuple):
    """With both a file and a function, both must match."""

    file: str = ""
    is_glob: bool = False
    #: `Cart::*` stands for a class.
    function: str = ""
    pattern: re.Pattern[str] | None = None
    enabled: bool = True

    def matches(self, function: str, path: str) -> bool:
        in_file = not self.file or (_globs if self.is_glob else names_file)(self.file, path)
        return self.enabled and in_file and (not self.function or self._names(function))

    def _names(self, function: str) -> bool:
        if self.pattern:
            return self.pattern.search(function) is not None
        wanted, name = self.function.lower().lstrip("\\"), function.lower()
        if wanted.endswith("::*"):
            name = name.partition("::")[0] + "::*" * ("::" in name)
        return name == wanted or name.endswith((f"\\{wanted}", f"::{wanted}"))


def _globs(glob: str, path: str) -> bool:
    """As in gdb, it matches the end of a path. A last `/*` takes in the folders below too."""
    wanted, parts = glob.removeprefix("./").split("/"), path.split("/")
    is_tree = len(wanted) > 1 and wanted[-1] in ("*", "**")
    ends = range(len(wanted) if is_tree else max(len(wanted), len(parts)), len(parts) + 1)
    return any(all(map(fnmatchcase, parts[end - len(wanted) : end], wanted)) for end in ends)


class Skipping(NamedTuple):
    """For one step. The calls under way at its start are not passed over."""

    skips: tuple[Skip, ...] = ()
    #: How many classes were being autoloaded. None if autoloaders are stepped into.
    autoloads: int | None = None
    under_way: frozenset[FrameKey] = frozenset()

    def passes_over(self, engine: Engine, running: Frame) -> bool:
        """What a skipped function calls is passed over with it."""
        if self.autoloads is not None and engine.autoloads() > self.autoloads:
            return True
        for frame in engine.call_chain(running) if self.skips else ():
            if frame.runs_php:
                if frame_key(frame) in self.under_way:
                    break
                function, path = function_name(frame.op_array), path_of(frame.op_array)
                if any(skip.matches(function, path) for skip in self.skips):
                    return True
        return False


def skipping(
    engine: Engine, skips: Iterable[Skip], autoloaders: bool, is_stopped: bool
) -> Skipping:
    enabled = tuple(skip for skip in skips if skip.enabled)
    autoloads = engine.autoloads() if is_stopped else 0
    frames = php_frames(engine) if enabled and is_stopped else ()
    return Skipping(enabled, autoloads if autoloaders else None, frozenset(map(frame_key, frames)))
