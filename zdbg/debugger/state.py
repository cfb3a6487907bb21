"""All that a session remembers, in a form that can be handed to another process."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from zdbg.cview.history import ValueHistory
from zdbg.debugger.breakpoints import BreakpointTable
from zdbg.debugger.options import Options
from zdbg.debugger.scripts import Block, UserCommand
from zdbg.debugger.timeline import Checkpoint, Timeline
from zdbg.targets.builtin.c.target import Addresses

if TYPE_CHECKING:
    from zdbg.debugger.control.motions import Motion


class Settings:
    def __init__(self, options: Options) -> None:
        self.notes = True
        self.confirm = True
        self.stop_on_error = not options.batch
        #: Whether a breakpoint on something unknown waits for it: "on", "off" or "auto".
        self.pending = "auto"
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
        self.environment = dict(os.environ)
        #: The files that `run <in >out` named, by descriptor, each with its mode.
        self.redirections: dict[int, tuple[str, str]] = {}
        #: How much of a redirected input the script has had, and typed input that it has not.
        self.input_read = 0
        self.input_pending = b""
        self.breakpoints = BreakpointTable()
        self.timeline = Timeline()
        #: "engine" or "php".
        self.level = "php"
        #: The number that the run goes by, whichever of its processes is active.
        self.pid = 0
        self.ended = False
        #: The command files, user commands and loops under way, innermost last.
        self.blocks: list[Block] = []
        self.user_commands: dict[str, UserCommand] = {}
        #: What an empty line does.
        self.repeat = ""
        self.failed = False
        #: For the families of commands, each under its own name.
        self.extras: dict[str, Any] = {}


class Parcel(NamedTuple):
    state: State
    value_history: ValueHistory
    addresses: Addresses
    at_line_start: bool


class Order(NamedTuple):
    """What a command wants of the engine: "resume", "rewind" to a checkpoint, "run" or "kill"."""

    kind: str
    motion: Motion | None = None
    checkpoint: Checkpoint | None = None
