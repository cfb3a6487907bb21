"""The C level and the PHP level of a real PHP, whether zdbg runs it or only looks at it."""

from __future__ import annotations

import struct
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from zdbg.cview.value import Value
from zdbg.php.values import Pointer, kind_of
from zdbg.system.command_line import CommandLine
from zdbg.targets.native.c.fitting import facts_of
from zdbg.targets.native.c.inferior import Inferior
from zdbg.targets.native.c.target import NativeCTarget
from zdbg.targets.native.engine import NativeEngine
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process.probe import Php
from zdbg.targets.native.source import NativeSource

T = TypeVar("T")


class NativeLevels:
    def __init__(self, php: Php, sample: Callable[[], AbstractContextManager[Inferior]]) -> None:
        self._php = php
        self.name, self.description = f"PHP {php.release}", f"PHP {php.release}, from {php.path}."
        self.c = NativeCTarget(facts_of(php), sample)
        self.engine = NativeEngine(self.c.facts)
        self.c.meanings, self.structs = self.engine.meanings, self.engine.structs
        self._focus = Focus(self.c, self.engine)
        self.source = NativeSource(php, self._focus)

    def check(self, php: CommandLine) -> None:
        """It has all of its own options."""

    def lacks(self, php: CommandLine, path: str) -> None:
        return None

    def zval_value(self, z: Any) -> Value:
        if isinstance(z, Pointer):
            counted = self.c.facts.constants[f"IS_{kind_of(z.value).upper()}_EX"]
            data = struct.pack("<QQ", z.value.address, counted if z.value.is_counted else z.type)
            return Value(self.c, self.c.facts.types.named("zval"), data)
        return self.c.pointer("zval", z.address).dereference().copy()

    def look_ahead(self, function: Callable[[], T]) -> T:
        """Looking at a real PHP runs nothing in it."""
        return function()
