"""What a target offers at the C level while it is stopped: frames, and calls."""

from __future__ import annotations

from typing import Protocol

from zdbg.cview.target import Function
from zdbg.cview.value import Value

#: An optimised PHP keeps these two in registers, so they work in every frame.
REGISTERS = ("execute_data", "opline")
#: Engine functions that change nothing whatever they are given, so a condition may call them.
READ_ONLY = (
    "instanceof_function",
    "instanceof_function_ex",
    "zend_dval_to_lval",
    "zend_get_type_by_const",
    "zend_is_identical",
    "zend_is_true",
    "zend_zval_type_name",
)


class CFrame(Protocol):
    """A call of a C function."""

    #: "??" where no symbol covers it.
    name: str
    #: "" in a stripped program, where `line` is 0.
    file: str

    @property
    def line(self) -> int: ...

    @property
    def pc(self) -> int: ...

    @property
    def symbol(self) -> Function | None: ...

    def names(self) -> list[str]:
        """Of the arguments and the locals that the target knows."""

    def arguments(self) -> list[tuple[str, Value | None]]: ...

    def locals(self) -> list[tuple[str, Value | None]]:
        """None for one that has not been assigned yet."""

    def variable(self, name: str) -> Value | None: ...


class Stop(Protocol):
    """A stopped engine, with one C frame and one PHP frame selected."""

    @property
    def frame(self) -> CFrame | None: ...

    def register(self, name: str) -> Value:
        """One of REGISTERS, for the PHP frame."""

    def php_frame(self) -> Value:
        """The `zend_execute_data *` whose variables `$name` means. It may be NULL."""

    def php_variable(self, name: str) -> Value | None:
        """The zval of `$name`, or of `$this`."""

    def php_names(self) -> list[str]: ...

    def callee(self, address: int) -> Function:
        """The function at an address, or an error if the target cannot call it."""

    def call(self, function: Function, arguments: list[Value]) -> Value:
        """The arguments have the parameters' types. Unless it is READ_ONLY, the run may change."""
