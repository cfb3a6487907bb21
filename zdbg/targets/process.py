"""The control level: what the debugger can ask of a running PHP, and what that tells it.

A process runs until it has something to tell, and then calls back. It stands still for as long as
the call lasts, and tells nothing else meanwhile, so a stop is simply a call that takes long.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple, NoReturn, Protocol, TypeAlias

from zdbg.cview.stop import CFrame, Stop
from zdbg.cview.value import Value
from zdbg.php.code import Frame, OpArray, Opline
from zdbg.php.values import Array, Object
from zdbg.targets.source import Place
from zdbg.targets.timeline import Checkpoint, Moment

#: Where the engine stands in its own code. Only the process that gave it can read it.
Site: TypeAlias = Any
#: Called before an opline, with the frame that is about to run it.
Trap: TypeAlias = Callable[[Frame], None]
LineStep: TypeAlias = Literal["next", "step", "until"]


class Unit(Protocol):
    """What was compiled from one file or string."""

    @property
    def path(self) -> str: ...

    @property
    def op_arrays(self) -> Sequence[OpArray]:
        """With the file's own last."""

    @property
    def is_whole(self) -> bool:
        """False once some have been freed, as a file's own is when it has run."""


class Guard(NamedTuple):
    """A trap is of no use unless a compiled variable compares so with an integer."""

    slot: int
    operator: str
    constant: int


class Listener(Protocol):
    def source_read(self, path: str, source: bytes) -> None: ...

    def loaded(self, unit: Unit) -> None: ...

    def reached(self, site: Site, place: Place | None, is_goal: bool) -> None:
        """The engine is at a breakpoint's place, or where it was to run to, or both."""

    def returned(self, site: Site, result: Callable[[], Value | None]) -> None: ...

    def thrown(self, exception: Object) -> None: ...

    def error(self, level: str, message: bytes, is_fatal: bool) -> None:
        """`level` is a name such as E_NOTICE."""

    def signalled(self, signal: str, site: Site | None) -> None:
        """Ctrl+C or a crash, such as "SIGINT, Interrupt". Between two oplines there is no site."""


class Oplines(Protocol):
    """Stopping between two oplines."""

    def set_alarm(self, position: int, alarm: Trap) -> None:
        """Calls it once, as soon as so many oplines have run. Setting it again moves it."""

    def cancel_alarm(self, alarm: Trap) -> None: ...

    def set_trap(self, opline: Opline, trap: Trap | None, guards: Sequence[Guard] = ()) -> None:
        """Calls it each time that the opline has been counted, before its handler runs.

        It may leave out the times at which it has guards and none of them holds.
        """

    def has_trap(self, opline: Opline) -> bool:
        """False if the trap that was set at its address was for other code."""

    def units(self) -> Sequence[Unit]:
        """What has been loaded, oldest first."""

    def unit(self, path: str) -> Unit | None:
        """The last that was loaded from a file."""

    def op_arrays(self, opcodes_address: int | None) -> Iterable[OpArray]:
        """All that are alive, or one that has those oplines."""


class EngineCode(Protocol):
    """Stopping in the engine's own code. Each `run_to_` replaces the one before."""

    def set_breakpoints(self, places: Collection[Place]) -> None:
        """To be called each time that the process goes on."""

    def run_to_handler(self) -> None:
        """To the start of the next handler."""

    def run_to_line(self, frame: CFrame, step: LineStep) -> None:
        """Only in an engine that has source."""

    def run_to_return(self, frame: CFrame) -> None: ...

    def run_to_mark(self, moment: Moment) -> None:
        """From the start of the moment's opline."""

    def scan_lines(self, depth: int, until: Moment | None, done: Callable[[], None]) -> None:
        """Makes a goal of each line in frames no deeper than this, up to a marked moment."""

    def run_freely(self) -> None:
        """Forgets where it was to run to."""

    def here(self) -> Site: ...

    def copied_array(self, site: Site) -> Array | None:
        """At a breakpoint on zend_array_dup, its source."""

    def moment(self, site: Site, returning: bool = False) -> Moment: ...

    def frames(self, site: Site) -> Iterator[CFrame]:
        """Innermost first. Two that stand for one call are equal."""

    def place(self, frame: CFrame) -> Place: ...

    def frame_address(self, frame: CFrame, depth: Callable[[], int]) -> int:
        """The outermost frame's depth is 1."""

    def scan_depth(self, frames: Sequence[CFrame]) -> int:
        """The depth that `scan_lines` gives the first of these frames, whose callers follow it."""

    def site_of(self, frame: CFrame) -> Site: ...

    def stop(self, frame: CFrame | None, php_frame: Frame | None) -> Stop:
        """What expressions see with these frames selected."""


class Events(Protocol):
    def catch(self, exceptions: bool, errors: bool, fatal_errors: bool) -> None:
        """What the listener must be told of. It may be told of more."""

    def showing(self, frame: Frame, opline: Opline) -> AbstractContextManager[None]:
        """Meanwhile the frame seems to be at an opline that it has just left."""


class History(Protocol):
    @property
    def output_length(self) -> int:
        """How much of the front end's output the script has written by now."""

    @property
    def is_changed(self) -> bool:
        """Whether the user has changed the engine during this opline."""

    def pause(self) -> None:
        """A stop begins, which `resume` ends."""

    def resume(self) -> None: ...

    def checkpoint(self, after_seconds: float) -> None:
        """Takes one, if the last is so long ago. It may later start a process that returns here."""

    def abandon_change(self) -> None: ...

    def back_up(self, handoff: object) -> None:
        """Keeps this for the case that the process, with the debugger in it, is killed."""

    def leave(self, handoff: object, checkpoint: Checkpoint | None) -> None:
        """Ends this process, to go on from a checkpoint or else to return from `resume_from`.

        It returns only if the checkpoint has gone.
        """

    def report(self, finding: object) -> NoReturn:
        """Ends a search, and has `search_from` give or raise this."""


class Process(Protocol):
    @property
    def now(self) -> int:
        """The number of oplines that have begun."""

    @property
    def pid(self) -> int: ...

    @property
    def oplines(self) -> Oplines: ...

    @property
    def code(self) -> EngineCode: ...

    @property
    def events(self) -> Events: ...

    @property
    def history(self) -> History: ...
