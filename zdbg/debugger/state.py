"""All that a session remembers, in a form that can be handed to another process."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from zdbg.debugger.breakpoints import BreakpointTable
from zdbg.debugger.displays import Displays
from zdbg.debugger.options import Options
from zdbg.debugger.scripts import Block, Statement, UserCommand
from zdbg.debugger.typed import Typed
from zdbg.targets.source import Level

if TYPE_CHECKING:
    from zdbg.debugger.skips import Skip
    from zdbg.debugger.tours import Tour
    from zdbg.php.heap.marks import HeapMark


class Listed(NamedTuple):
    """The lines that `list` showed last."""

    level: Level
    file: str
    path: str
    first: int
    last: int


class Centre(NamedTuple):
    """The value that `draw` was given last."""

    name: str
    address: int
    #: The run and the moment. At any other, the address may be another value's.
    moment: object
    command: int


class Settings:
    def __init__(self, options: Options) -> None:
        self.notes = True
        self.confirm = True
        self.stop_on_error = not options.batch
        #: Whether a breakpoint on something unknown waits for it: "on", "off" or "auto".
        self.pending = "auto"
        self.skip_autoloaders = True
        self.list_size = 10
        self.prompt = "(zdbg) "
        self.trace_commands = False
        #: The log's full path while logging is on.
        self.logging = ""
        self.logging_overwrite = self.logging_redirect = False
        self.logging_file = "gdb.txt"


class State:
    def __init__(self, options: Options) -> None:
        self.settings = Settings(options)
        #: What `run` starts.
        self.php = options.php
        #: The script that zdbg's command line or `file` named. `run` gives it its words.
        self.loaded = options.php.script
        self.is_engine_chosen = options.engine is not None
        #: The real PHP that was chosen last, and whether it is in use.
        self.real_php, self.is_real = options.engine or "php", options.engine is not None
        self.environment = dict(os.environ)
        #: The files that `run <in >out` named, by descriptor, each with its mode.
        self.redirections: dict[int, tuple[str, str]] = {}
        self.breakpoints = BreakpointTable()
        self.level: Level = "php"
        #: The number that the run goes by, whichever of its processes is active.
        self.pid = 0
        self.ended = False
        #: The command files, user commands and loops under way, innermost last.
        self.blocks: list[Block] = []
        self.user_commands: dict[str, UserCommand] = {}
        #: What an empty line does.
        self.repeat = ""
        self.failed = False
        self.displays = Displays()
        self.skips: dict[int, Skip] = {}
        self.last_skip = 0
        self.listed: Listed | None = None
        self.tour: Tour | None = None
        self.heap_mark: HeapMark | None = None
        self.typed = Typed()
        #: What `draw` saw last, and where it has sent the Heap pane.
        self.drawn: Any = None
        self.centre: Centre | None = None
        #: 0 outside the workbench.
        self.console_width = 0

    def remember(self, statement: Statement, is_typed: bool = True) -> None:
        self.typed.add(statement, self.php, self.is_real, is_typed)
