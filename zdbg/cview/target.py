"""What a target offers at the C level, in bytes and addresses. `stop.py` has the rest."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple, Protocol, TypeAlias

from zdbg.cview.datatypes.ctype import CType
from zdbg.cview.facts.table import Facts

#: A "builtin" is the body of a PHP function or method, and a "handler" runs an opline.
SymbolKind: TypeAlias = Literal["variable", "function", "builtin", "handler"]
#: A PHP number, a string's bytes, or None for null.
Scalar: TypeAlias = int | float | bytes | None


class Memory(Protocol):
    """An address that cannot be read or written is a MemoryFault."""

    def read(self, address: int, size: int) -> tuple[bytes, int]:
        """The bytes, and a bit for each that the target does not know."""

    def read_c_string(self, address: int, limit: int) -> tuple[bytes, bool]:
        """At most `limit` bytes before a NUL, and whether the string ends there."""

    def write(self, address: int, data: bytes) -> list[str]:
        """Changes the run, and gives what the user should know about that."""

    def place_string(self, content: bytes) -> int:
        """An address at which these bytes and a NUL can be read. The run does not change."""

    def allocation(self, address: int) -> range | None:
        """The live block of memory that an address lies in, if the target can tell."""


class Symbol(Protocol):
    """A function or a global variable."""

    name: str
    address: int

    @property
    def kind(self) -> SymbolKind: ...

    @property
    def type(self) -> CType: ...


class Function(Symbol, Protocol):
    #: Where it is defined: "" and 0 in a stripped program.
    file: str
    line: int

    @property
    def opcode(self) -> str | None:
        """The opcode that a handler runs."""

    def variable_names(self) -> list[str]:
        """The parameters and locals that an expression can use in it."""


class Position(NamedTuple):
    """Where an address lies: so far into a function or a variable."""

    name: str
    offset: int
    is_code: bool


class Symbols(Protocol):
    def find(self, name: str) -> Symbol | None: ...

    def at(self, address: int) -> Position | None: ...

    def names(self) -> Iterable[str]:
        """Of the variables and the functions."""

    def variables(self) -> Iterable[Symbol]: ...

    def functions(self) -> Iterable[Function]: ...

    def source_files(self) -> Iterable[str]: ...


class StringFacts(NamedTuple):
    #: In quotes, and cut if it is long.
    text: str
    interned: bool


class Meanings(Protocol):
    """What C's bytes are to PHP. A zval is given as its bytes, since it may be a copy."""

    def scalar(self, zval: bytes) -> Scalar:
        """Through a reference. An array or an object is an error."""

    def is_true(self, zval: bytes) -> bool: ...

    def is_consistent(self, zval: bytes) -> bool:
        """Whether its value points to what its type says."""

    def text(self, zval: bytes) -> bytes:
        """A string's own bytes, or else one line such as `[1, 2]`."""

    def describe(self, zval: bytes) -> str:
        """Such as `IS_STRING "bob", interned`."""

    def describe_at(self, struct: CType, address: int) -> str | None:
        """What a struct of this type stands for, such as `class Cart`, or that it is freed."""

    def string_at(self, address: int) -> StringFacts | None: ...

    def why_unknown(self, address: int, base: int) -> str | None:
        """Why bytes are not known, in the struct or array that starts at `base`."""


class Executor(Protocol):
    """What Zend's functions that only look would answer, found without running them."""

    def find(self, table: int, key: bytes | int) -> int:
        """The address of an element's zval, or 0."""

    def count(self, table: int) -> int: ...

    def hash(self, key: bytes) -> int: ...

    def opline(self, frame: int) -> int:
        """Where a frame is. An optimised PHP does not keep `execute_data->opline` up to date."""

    def function_name(self) -> int:
        """The address of a C string, as is `file_name`."""

    def file_name(self) -> int: ...

    def line(self) -> int: ...

    def memory_usage(self) -> int: ...

    def root_of(self, counted: int) -> int | None:
        """The address of a value's entry in the collector's root buffer."""


class CTarget(Protocol):
    """One PHP as a C program, whether or not it is running."""

    @property
    def facts(self) -> Facts: ...

    @property
    def memory(self) -> Memory: ...

    @property
    def symbols(self) -> Symbols: ...

    @property
    def meanings(self) -> Meanings: ...

    @property
    def executor(self) -> Executor: ...
