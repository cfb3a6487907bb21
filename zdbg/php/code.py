"""Compiled PHP and its frames as any target offers them, to be read only."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple, Protocol

from zdbg.php.values import Array, Class, Object, String, View, Zval


class Opline(View, Protocol):
    @property
    def name(self) -> str:
        """Its opcode's: ZEND_ECHO."""

    @property
    def index(self) -> int:
        """Its number in its op array."""

    @property
    def lineno(self) -> int: ...


class TryCatch(Protocol):
    """A try statement, by the numbers of oplines; 0 for a part that it lacks."""

    @property
    def try_op(self) -> int: ...

    @property
    def catch_op(self) -> int: ...

    @property
    def finally_op(self) -> int: ...

    @property
    def finally_end(self) -> int: ...


class Function(View, Protocol):
    @property
    def function_name(self) -> String | None: ...

    @property
    def scope(self) -> Class | None: ...

    @property
    def fn_flags(self) -> int: ...

    @property
    def num_args(self) -> int:
        """Not counting a variadic parameter."""

    @property
    def is_variadic(self) -> bool: ...

    @property
    def is_trampoline(self) -> bool:
        """Whether it only leads to `__call`, and so has no source and no variables."""


class OpArray(Function, Hashable, Protocol):
    @property
    def opcodes(self) -> Sequence[Opline]: ...

    @property
    def opcodes_address(self) -> int:
        """Copies of a function, such as closures and inherited methods, share it."""

    @property
    def vars(self) -> Sequence[String]: ...

    @property
    def T(self) -> int:
        """The number of temporaries."""

    @property
    def literals(self) -> Sequence[Zval]: ...

    @property
    def static_variables(self) -> Array | None:
        """The table in use. A closure's has what it has bound too."""

    @property
    def try_catch_array(self) -> Sequence[TryCatch]: ...

    @property
    def filename(self) -> String: ...

    @property
    def line_start(self) -> int: ...

    @property
    def line_end(self) -> int: ...


class Frame(View, Protocol):
    @property
    def address(self) -> int: ...

    @property
    def func(self) -> Function | None: ...

    @property
    def runs_php(self) -> bool: ...

    @property
    def op_array(self) -> OpArray:
        """Only for a frame that runs PHP, as is `opline`."""

    @property
    def opline(self) -> Opline: ...

    @property
    def prev_execute_data(self) -> Frame | None: ...

    @property
    def this(self) -> Object | None: ...

    @property
    def num_args(self) -> int: ...

    @property
    def symbol_table(self) -> Array | None: ...

    @property
    def slots(self) -> Sequence[Zval]:
        """The compiled variables, and then the temporaries."""

    def arguments(self) -> Sequence[Zval]:
        """Of a call that has begun, wherever those beyond the parameters have been moved."""


class Operand(NamedTuple):
    kind: Literal["UNUSED", "CONST", "TMP", "VAR", "CV", "JUMP"]
    #: Of the literal, of the frame's slot, or of the opline that is jumped to.
    number: int = 0


class FrameKey(NamedTuple):
    """Finds a frame again: at a later stop, or in another process of the same run."""

    address: int
    opcodes_address: int


def frame_key(frame: Frame) -> FrameKey:
    return FrameKey(frame.address, frame.op_array.opcodes_address)


def path_of(op_array: OpArray) -> str:
    return os.fsdecode(op_array.filename.val)
