"""What only a target knows of its PHP: where things start, and what differs between versions."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Reversible, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from zdbg.php.code import Frame, OpArray, Operand, Opline
from zdbg.php.links import Link
from zdbg.php.names import function_name
from zdbg.php.values import Array, Class, Counted, Object, Zval

if TYPE_CHECKING:
    from zdbg.php.scanner import Scanner


class StaticProperty(NamedTuple):
    name: bytes
    zval: Zval
    is_inherited: bool


class ClassConstant(NamedTuple):
    #: As it lies: a constant expression until the script first uses it.
    zval: Zval
    is_case: bool = False


class InstanceofStep(NamedTuple):
    """A call of one of the engine's functions with a class; without a function, a comparison."""

    depth: int
    ce: Class
    function: str = ""


class Engine(Hashable, Protocol):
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

    def called_class(self, frame: Frame) -> Class | None:
        """What `static` means there."""

    def autoloads(self) -> int:
        """How many classes are being autoloaded just now."""

    def operand(self, frame: Frame, opline: Opline, name: str) -> Zval | None:
        """The zval of "op1", "op2" or "result". None if that is unused."""

    def temporaries(self, frame: Frame) -> Mapping[int, Zval]:
        """The live ones, by slot. IS_UNDEF stands for a class, or for a rope's list of strings."""

    def pending_calls(self, frame: Frame) -> Iterable[tuple[Frame, int]]:
        """The calls being prepared, innermost first, and how many arguments each has been sent."""

    # Oplines

    def operands(self, op_array: OpArray, opline: Opline) -> tuple[Operand, Operand, Operand]:
        """op1, op2 and the result."""

    def meaning(self, opline: Opline) -> str:
        """What extended_value and plain numbers say: "2 arguments"; an inclusion's keyword."""

    @property
    def exception_opline(self) -> Opline:
        """Where a frame goes to handle an exception. It lies in no op array."""

    def opline_address(self, op_array: OpArray, index: int) -> int: ...

    def handler_name(self, opline: Opline) -> str: ...

    def jumps(self, opline: Opline) -> Sequence[Opline]:
        """Where an opline can go on, other than at the next."""

    def is_passed_over(self, opline: Opline) -> bool:
        """Whether the opline before it always does its work, so that nothing can stop there."""

    def caught_classes(self, op_array: OpArray, catch_op: int) -> Iterator[bytes]:
        """The names in the catch clauses of one try statement."""

    # Classes and functions

    def classes(self) -> Iterator[Class]: ...

    def methods(self, ce: Class) -> Iterator[tuple[bytes, OpArray]]:
        """Those written in PHP, inherited ones too, each with its key in lower case."""

    def find_method(self, ce: Class, key: bytes) -> OpArray | None:
        """One of `methods`, but no hook of a property."""

    def find_class(self, name: bytes) -> Class | None:
        """In any case. Nothing is autoloaded."""

    def functions(self) -> Iterator[OpArray]:
        """Those in the function table that are written in PHP."""

    def static_properties(self, ce: Class) -> Iterable[StaticProperty]: ...

    def class_constants(self, ce: Class) -> Mapping[bytes, ClassConstant]:
        """Inherited ones too."""

    def constant(self, name: bytes) -> Zval | None:
        """By its key in the table of constants."""

    def instanceof_steps(self, ce: Class, wanted: Class, most: int) -> Iterable[InstanceofStep]:
        """How this version decides `instanceof`. It may give up after `most` comparisons."""

    def has_exception_handler(self) -> bool: ...

    def exception_message(self, exception: Object) -> bytes: ...

    # Holders. `holders.py` finds variables, arguments, temporaries, statics and literals itself.

    @property
    def globals(self) -> Array: ...

    @property
    def superglobals(self) -> frozenset[bytes]: ...

    def roots(self) -> Iterable[Link]:
        """Constants, pending exceptions, handlers and whatever else the engine keeps."""

    def class_roots(self, ce: Class) -> Iterable[Link]:
        """A class's defaults, constants and names."""

    def held_by_code(self, op_array: OpArray) -> Iterable[Link]:
        """Its names, and each "function" that is declared in it and lies in no table."""

    def held_by_call(self, frame: Frame) -> Iterable[tuple[str, Counted]]:
        """The "object", "closure" and "name" that a call, begun or not, has a count on."""

    def delayed_exceptions(self, frame: Frame) -> Iterable[Object]:
        """Those that wait for a finally block to end."""

    def internals(self, value: Counted) -> Iterable[Link]:
        """What an object holds besides its properties, or a constant expression in its tree.

        A closure gives its "function" and the "variable" b"this". A generator or a fiber gives
        each "frame", and what it has "yielded". All else is "state", and a weak reference is none.
        An object that may hold more than the target can see gives one link that is "hidden".
        """

    def objects(self) -> Iterable[Object]:
        """All that have not been freed, by handle."""

    def find_object(self, handle: int) -> Object | None: ...

    def root_buffer(self) -> Reversible[Counted]:
        """Where the cycle collector will start, oldest first."""

    def scanner(self) -> Scanner: ...

    def is_being_separated(self, value: Counted) -> bool:
        """Whether a copy is under way: its count is lowered, but its holder still points to it."""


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


def frame_name(engine: Engine, frame: Frame) -> str:
    """As in PHP's traces, a file's own code goes by the keyword that loaded it."""
    assert frame.func is not None
    caller = frame.prev_execute_data
    if frame.func.function_name is None and caller is not None and caller.runs_php:
        opline = engine.current_opline(caller)
        if opline.name == "ZEND_INCLUDE_OR_EVAL":
            return engine.meaning(opline)
    return function_name(frame.func)
