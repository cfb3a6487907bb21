"""Events that a debugger can listen to, and the standard streams that it can take over."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from zdbg.system.files import write_all

if TYPE_CHECKING:
    from zdbg.vm.structures.function import OpArray
    from zdbg.vm.values.object import ZendObject

#: For `write`: the terminal, which the script has opened by its name.
TERMINAL = 3


def _ignore(*_: object) -> None:
    pass


def _print_note(text: str) -> None:
    write_all(2, os.fsencode(f"note: {text}\n"))


class Hooks:
    def __init__(self) -> None:
        #: Each op array, once its handlers are set: scripts, functions, methods and closures.
        self.compiled: Callable[[OpArray], None] = _ignore
        #: The file name and the bytes of each script or eval'd string, before it is parsed.
        self.source_read: Callable[[bytes, bytes], None] = _ignore
        #: Each error's level and message, with its frames still there. A fatal one is shown first.
        self.error: Callable[[int, str], None] = _ignore
        #: Each exception as it is thrown, with its frames still there.
        self.thrown: Callable[[ZendObject], None] = _ignore
        #: Does what PHP has done before any script begins, which a debugger should not see.
        self.unseen: Callable[[Callable[[], None]], None] = lambda work: work()
        #: Set by a debugger: the script asks to be stopped before its next opline.
        self.pause: Callable[[], None] | None = None
        #: A hint from zdbg that PHP would not give, such as the cause of a surprising error.
        self.note: Callable[[str], None] = _print_note
        #: The script's standard output (1) and standard error (2). Called in replay too.
        self.write: Callable[[int, bytes], None] = write_all
        #: At most so many bytes of the script's standard input; none at its end.
        self.read: Callable[[int], bytes] = lambda size: os.read(0, size)
        #: Set by a debugger that stands between the script and its terminal, in both directions.
        self.read_terminal: Callable[[int], bytes] | None = None


hooks = Hooks()
