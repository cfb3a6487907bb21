"""How a target notices that a watched value has changed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from zdbg.cview.datatypes.ctype import CHAR, UINT, ULONG
from zdbg.cview.scope import Scope
from zdbg.cview.value import Value
from zdbg.php.code import Frame, Opline

if TYPE_CHECKING:
    from zdbg.php.paths import Path

#: How many of the changes that one opline has made inside a value are named.
MOST_CHANGES = 3
#: Of a value's text, and of each text in a `Change`.
TEXT_WIDTH, CHANGE_WIDTH = 200, 40


class Change(NamedTuple):
    """Of one zval inside a watched value."""

    #: In full: `$cart->lines["pot"]["cents"]`.
    path: str
    #: Short texts. What is not there is "undefined".
    old: str
    new: str


class Watcher(Protocol):
    """One value in one process."""

    def look(self) -> bool:
        """Takes a new snapshot. True if it differs from the last."""

    def texts(self) -> tuple[str, str]:
        """The values before and after the last change."""

    def changes(self) -> Sequence[Change]:
        """Where inside the value the last change was. One more than MOST_CHANGES is enough."""

    def in_scope(self) -> bool:
        """False once an engine function whose variables it reads has returned."""


class ExpressionWatcher(Watcher, Protocol):
    @property
    def is_constant(self) -> bool: ...

    @property
    def pinned_text(self) -> str:
        """For a location: an expression for it that means the same in every frame."""


def pinned_text(value: Value) -> str:
    address, type = value.pointer().integer(), value.type
    if "{...}" in str(type):
        type = {4: UINT, 8: ULONG}.get(type.size) or CHAR.array(type.size)
    return f"*({type.pointer}){address:#x}"


class Written(Protocol):
    def __call__(self, writer: tuple[Frame, Opline] | None = None) -> None:
        """In mid-opline, or else before the next and with the frame and the opline that wrote."""


class Watchers(Protocol):
    def path(self, path: Path, frame: Frame | None) -> Watcher:
        """Through a reference, and into arrays and objects. Global variables have no frame.

        It goes by `paths.follow`, again whenever a part of that trail is written.
        """

    def expression(self, text: str, scope: Scope, location: bool) -> ExpressionWatcher:
        """With `location`, it watches the memory that the text names now."""

    def follow(self, watchers: Sequence[Watcher], written: Written) -> None:
        """From now on `written` is called when one of these may have changed."""

    def hurry(self, is_wanted: bool) -> bool:
        """Before `follow`. True if it now runs faster, but may end some more oplines after a write.

        A change may then be undone before anyone can look.
        """

    def guard(self) -> bool:
        """To be called after looking. False if a change can go unreported: then look each time."""

    @property
    def is_behind(self) -> bool:
        """Whether it wants a `restart`, though the history does not say that it has changed."""

    def restart(self) -> None:
        """Forgets what has been written, since the user has done it."""
