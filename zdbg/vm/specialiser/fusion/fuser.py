"""Decides what each opline runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from zdbg.vm.structures.opline import Handler, Op


class Fuser:
    def set_probed(self, function: Callable[..., Any], probed: bool) -> None:
        pass

    def set_trap(self, opline: Op, trap: Handler | None) -> None:
        opline.run = trap or opline.handler

    def allow(self, allowed: bool) -> None:
        pass


fuser = Fuser()
