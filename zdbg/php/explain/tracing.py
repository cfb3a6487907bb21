"""What `explain` needs of a target: to run one handler and tell what it did."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from zdbg.cview.stop import CFrame
from zdbg.php.code import Frame, Opline
from zdbg.php.names import quoted
from zdbg.php.values import Counted, Zval

T = TypeVar("T")

MOST_OUTPUT = 400
MOST_CALLS, MOST_CALLS_IN_ONE, DEEPEST_CALL, ARGUMENT_WIDTH = 40, 8, 6, 32
#: The zvals that a function only writes: what they hold before is stale.
RESULT_NAMES = ("result", "return_value", "retval", "res", "rv", "writeobj")


@dataclass
class Call:
    """Of one of the engine's functions."""

    name: str = ""
    arguments: str = ""
    purpose: str = ""
    #: The result and the out-parameters; None if it never returned.
    results: list[str] | None = None
    inner: list[Call] = field(default_factory=list)
    left_out: int = 0


@dataclass
class Trace:
    handler: Call = field(default_factory=Call)
    #: Errors, exceptions and declarations, in words.
    events: list[str] = field(default_factory=list)
    #: How often the handler has had each function of the script run.
    callbacks: Counter[str] = field(default_factory=Counter)
    #: By file descriptor. No more than MOST_OUTPUT bytes and one are needed.
    output: dict[int, bytearray] = field(default_factory=dict)
    #: The source of each array that has been duplicated.
    copies: dict[Counted, Counted] = field(default_factory=dict)
    #: Why the real run may differ.
    cautions: list[str] = field(default_factory=list)
    #: The frame that runs next. None if execute_ex returns.
    next_frame: Frame | None = None
    #: How many of the oplines after it the handler has done the work of, besides OP_DATA.
    passed_over: int = 0
    #: If the handler did not come to its end: the script's, or what the target gave up after.
    exit_status: int | None = None
    given_up_after: str = ""


def raises(level: str, message: bytes, is_reported: bool) -> str:
    hidden = "" if is_reported else ", which error_reporting hides"
    return f"raises {level}: {quoted(message, MOST_OUTPUT)}{hidden}"


class HandlerTracer(Protocol):
    def purpose(self, opline: Opline) -> str:
        """What its opcode does, in a sentence or two."""

    def choice(self, opline: Opline) -> list[str]:
        """Lines that say which handler it has, and why."""

    def in_a_copy(self, function: Callable[[], T]) -> T:
        """What a function gives in a copy of the engine that is then thrown away."""

    def trace(self, frame: Frame, names: dict[Zval, str], result: Zval | None) -> Trace:
        """Runs the frame's handler. It is for the function of `in_a_copy` to call.

        `names` are for arguments that are zvals. `result` is stale until it is written.
        """

    def opline_of(self, handler: CFrame) -> Opline | None:
        """The opline that a handler under way began with, if it still knows."""

    def is_new(self, value: Counted) -> bool:
        """Whether the handler that was traced last has made it."""
