"""What a process and all its copies have in common."""

from typing import NamedTuple

from zdbg.targets.native.process.layout import Layout
from zdbg.targets.native.process.stubs import Stubs
from zdbg.targets.native.process.symbols import Symbols


class Program(NamedTuple):
    layout: Layout
    symbols: Symbols
    stubs: Stubs
    errno: int  # the address of the main thread's
