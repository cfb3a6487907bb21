"""What only a target knows of its PHP: where things start, and what differs between versions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol

from zdbg.php.code import Frame, OpArray, Opline
from zdbg.php.values import Class, Object, Zval


class Engine(Protocol):
    # Frames

    def call_chain(self, frame: Frame | None) -> Iterator[Frame]:
        """A frame and those that wait for it, with built-ins but without the engine's own."""

    def current_frame(self) -> Frame | None: ...

    def current_opline(self, frame: Frame) -> Opline:
        """The frame's opline; while it handles an exception, the one that threw."""

    def is_running(self, frame: Frame) -> bool:
        """Whether a frame that once ran is still in the chain of calls."""

    def is_suspended(self, frame: Frame) -> bool:
        """Whether a frame that is not running may be resumed, as a generator's can."""

    def is_global(self, frame: Frame) -> bool:
        """Whether the frame's variables are the global ones."""

    def operand(self, frame: Frame, opline: Opline, name: str) -> Zval | None:
        """The zval of "op1", "op2" or "result". None if that is unused."""

    # Oplines

    @property
    def exception_opline(self) -> Opline:
        """Where a frame goes to handle an exception. It lies in no op array."""

    def opline_address(self, op_array: OpArray, index: int) -> int: ...

    def handler_name(self, opline: Opline) -> str: ...

    def jumps(self, opline: Opline) -> Sequence[Opline]:
        """Where an opline can go on, other than at the next."""

    def caught_classes(self, op_array: OpArray, catch_op: int) -> Iterator[bytes]:
        """The names in the catch clauses of one try statement."""

    # Classes and functions

    def classes(self) -> Iterator[Class]: ...

    def methods(self, ce: Class) -> Iterator[tuple[bytes, OpArray]]:
        """Those written in PHP, inherited ones too, each with its key in lower case."""

    def has_exception_handler(self) -> bool: ...

    def exception_message(self, exception: Object) -> bytes: ...


def innermost_php_frame(engine: Engine) -> Frame | None:
    """The running op array's frame, past any built-ins that it has called."""
    frame = engine.current_frame()
    while frame is not None and not frame.runs_php:
        frame = frame.prev_execute_data
    return frame


def php_frames(engine: Engine) -> Iterator[Frame]:
    """All that run PHP, innermost first."""
    return (frame for frame in engine.call_chain(engine.current_frame()) if frame.runs_php)


def php_caller(engine: Engine, frame: Frame) -> Frame | None:
    outward = engine.call_chain(frame.prev_execute_data)
    return next((outer for outer in outward if outer.runs_php), None)
