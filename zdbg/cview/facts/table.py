"""The table of one version. Each part is loaded when it is first wanted."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from zdbg.cview.datatypes.ctype import Types
from zdbg.cview.datatypes.declarations import Declarations
from zdbg.cview.facts.handlers import Definition, Specialisation
from zdbg.cview.syntax.macros import Macro
from zdbg.cview.syntax.parser import Spec


class Decoding(NamedTuple):
    """How to name the bits `member >> shift & mask`."""

    #: "name" for one of a group's numbers, "flags" for any of its bits, "signed" for a negative
    #: number in an unsigned member, or "root" for a colour of the group and a place in the buffer.
    style: str
    group: str = ""
    shift: int = 0
    mask: int = -1


class Glossary(NamedTuple):
    """What the engine's numbers and members mean."""

    #: Each group's names, by number. There are at least "type", "operand" and "property".
    groups: dict[str, dict[int, str]]
    #: By a struct's tag and a member's path: the parts of that member.
    decodings: dict[str, dict[str, tuple[Decoding, ...]]]
    #: By tag and path again: what to say of a member, whatever it holds.
    remarks: dict[str, dict[str, str]]
    #: Members of a zval's u2 that only other versions have, each with the one that stands for it.
    u2_stand_ins: dict[str, str]
    superglobals: tuple[str, ...]


class Signature(NamedTuple):
    type: Spec
    #: "" for one that the header leaves without a name.
    parameters: tuple[str, ...]


class Facts(ABC):
    """There is one object for each release, and a pickle of it is only a way to find that."""

    #: Such as "8.2".
    version: str

    @cached_property
    def types(self) -> Types:
        return Types(self)

    @property
    @abstractmethod
    def declarations(self) -> Declarations: ...

    @property
    @abstractmethod
    def constants(self) -> Mapping[str, int]:
        """The value of each macro that is a number, such as IS_INDIRECT or ZEND_CALL_FRAME_SLOT."""

    @property
    @abstractmethod
    def macros(self) -> Mapping[str, Macro]:
        """All that an expression may use, constants and opcodes too."""

    @property
    @abstractmethod
    def opcodes(self) -> Mapping[str, int]: ...

    @property
    @abstractmethod
    def handlers(self) -> Sequence[str]:
        """The name of the handler in each slot of the engine's table."""

    @property
    @abstractmethod
    def glossary(self) -> Glossary: ...

    # A real program's symbols have no types. The built-in engine's do, so it needs none of these.

    @cached_property
    def variables(self) -> Mapping[str, Spec]:
        return {}

    @cached_property
    def functions(self) -> Mapping[str, Signature]:
        return {}

    @cached_property
    def definitions(self) -> Mapping[str, Definition]:
        """By what precedes `_SPEC` in a handler's name."""
        return {}

    @cached_property
    def specs(self) -> Mapping[str, Specialisation]:
        """By opcode."""
        return {}

    @cached_property
    def opcode_names(self) -> dict[int, str]:
        return {number: name for name, number in self.opcodes.items()}
