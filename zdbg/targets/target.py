"""What an engine must offer for the debugger to work on it, and what it may ask in return."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import FrameType
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, TypeVar

from zdbg.cview.history import ValueHistory
from zdbg.cview.target import CTarget
from zdbg.cview.value import Value
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame, OpArray
from zdbg.php.engine import Engine
from zdbg.php.values import Zval
from zdbg.system.command_line import CommandLine
from zdbg.targets.process import Listener, Process, Site
from zdbg.targets.source import EngineSource
from zdbg.targets.timeline import Checkpoint, Timeline
from zdbg.targets.watchers import Watchers

if TYPE_CHECKING:
    from zdbg.php.explain.tracing import HandlerTracer
    from zdbg.php.structs import Structs
    from zdbg.php.syntax import Node
    from zdbg.targets.outside import Outside, Subject

T = TypeVar("T")

#: Takes the site of a breakpoint in the engine, and the PHP frame if that is not the innermost.
Condition: TypeAlias = Callable[[Site | None, Frame | None, ValueHistory], bool]


class Launch(NamedTuple):
    php: CommandLine
    environment: dict[str, str]
    #: The files that `run <in >out` named, by descriptor, each with its mode.
    redirections: dict[int, tuple[str, str]]


class Exit(NamedTuple):
    """How a run has ended: with a status, by a signal such as "SIGKILL, Killed", or by a fault."""

    status: int = 0
    signal: str = ""
    fault: DebuggerError | None = None


class CompileError(DebuggerError):
    """The message is PHP's own, or empty. The line is 0 if it is not known."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


class RunLost(Exception):
    """The process has gone, and the debugger that was in it. `backup` is from `back_up`."""

    def __init__(self, reason: str, backup: object) -> None:
        self.reason, self.backup = reason, backup


class User(Protocol):
    """The front end, through the debugger."""

    #: In a process that is only looking, nothing reaches the user.
    muted: bool
    at_line_start: bool

    @property
    def has_terminal(self) -> bool: ...

    @property
    def shares_input(self) -> bool:
        """Whether commands or answers may come from standard input too."""

    @property
    def is_asked(self) -> bool:
        """False if `confirm` takes its default unasked."""

    def out(self, text: str) -> None: ...

    def end_line(self) -> None: ...

    def note(self, text: str) -> None: ...

    def fail(self, error: DebuggerError) -> None: ...

    def confirm(self, question: str, default: bool | None = None) -> bool: ...

    def show_output(self, data: bytes, descriptor: int) -> None: ...

    def cut_output(self, length: int) -> None:
        """Only so many bytes of the script's output still happened."""

    def read_input(self, from_terminal: bool) -> bytes:
        """A line for the script, or nothing at the end. Ctrl+C raises KeyboardInterrupt."""

    def show_progress(self, oplines: int) -> bool:
        """For a signal handler. False if it has come in the middle of a message."""

    def flush(self) -> None: ...


class Client(Protocol):
    """The debugger. A handoff is its state and its plan, which a target passes on unread."""

    def attach(self, process: Process) -> Listener: ...

    def take_over(self, handoff: object) -> None:
        """The attached process starts from a checkpoint."""

    def move_to(self, checkpoint: Checkpoint) -> None:
        """A replay cannot go past this point, and has to go on from that checkpoint."""

    def ended(self, how: Exit) -> None:
        """It does not return, but leaves the process."""


class Runs(Protocol):
    """Starting a script, and starting it again from a checkpoint."""

    @property
    def timeline(self) -> Timeline[Any]: ...

    def start(self, launch: Launch, client: Client) -> int:
        """Makes the first checkpoint of a new run, and gives the pid that the run goes by."""

    def resume_from(self, checkpoint: Any, handoff: object) -> object:
        """Lets a process go on from there, and gives what the last to have control left.

        None if the checkpoint has gone, and the user has been told.
        """

    def search_from(self, checkpoint: Checkpoint, handoff: object, until: int) -> Any:
        """Replays from there on the side, at most to that opline, and gives the report."""

    def check_checkpoints(self, tick: int) -> None:
        """Drops those that have been killed, and says what of the history is lost with them."""

    def end(self) -> None:
        """Ends the run, with its history."""

    def pulse(self, frame: FrameType | None) -> None:
        """Called from a timer's signal handler, many times a second."""


class Target(Protocol):
    @property
    def name(self) -> str:
        """The engine and its version, for a status line: "PHP 8.2.7"."""

    @property
    def description(self) -> str:
        """What `info target` says."""

    @property
    def c(self) -> CTarget: ...

    @property
    def engine(self) -> Engine: ...

    @property
    def structs(self) -> Structs: ...

    @property
    def handler_tracer(self) -> HandlerTracer | None:
        """None if it cannot try an opline out."""

    @property
    def source(self) -> EngineSource: ...

    @property
    def runs(self) -> Runs: ...

    @property
    def watchers(self) -> Watchers: ...

    @property
    def process(self) -> Process | None:
        """While a script runs or is stopped."""

    @property
    def outside(self) -> Outside | None:
        """None, unless it is only read."""

    def check(self, php: CommandLine) -> None:
        """Raises UsageError for an option that this engine lacks."""

    def lacks(self, php: CommandLine, path: str) -> str | None:
        """What the script needs of a later PHP, if a real one could help: "enums need PHP 8.1"."""

    def zval_value(self, z: Zval) -> Value:
        """A copy of a zval, or a zval for a `Pointer`, at the C level."""

    def compile_condition(self, text: str) -> Condition:
        """For one that has C in it, or that its compiled PHP could not decide."""

    def evaluate_php(self, php: CommandLine, code: bytes, frame: Frame | None) -> str | None:
        """The value's text, if the code is one expression. Only real effects change the run."""

    def with_compiled(
        self, php: CommandLine, path: str, function: Callable[[Sequence[OpArray]], T]
    ) -> T:
        """What a function makes of the op arrays of `php`'s script, compiled apart from any run.

        `path` is the script's real path. A mistake in it raises CompileError.
        """

    def syntax_trees(self, source: bytes, line: int | None) -> list[Node]:
        """Of a whole file, or of the statements that start on a line."""

    def write_core(self, path: str) -> None:
        """Of the process as it is at this stop."""

    def look_ahead(self, function: Callable[[], T]) -> T:
        """What a function gives in a copy of the engine that is then thrown away."""


#: Takes the name or the path of a `php`, something to look at, or None for the built-in engine.
OpenTarget: TypeAlias = Callable[[User, "str | Subject | None"], Target]
