"""What the workbench asks for and what it gets. It imports this, so nothing here is heavy."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

from zdbg.php.structs import Member

#: A variable's name, and then the keys that lead into its value.
Path = tuple[Hashable, ...]
#: A file's path, and what tells this version of it from others.
Version = tuple[str, int]

#: How many variables or elements are listed before the user asks for more.
PAGE = 100


class SnapshotRequest(NamedTuple):
    #: The panes in view. Nothing costly is worked out for the others.
    panes: frozenset[str] = frozenset()
    #: The sources that need not be sent again.
    known: frozenset[Version] = frozenset()
    #: The open rows, and how many elements each shows. The empty path is the frame itself.
    expanded: dict[Path, int] = {}
    #: The row to picture. Without one, the picture follows what changes.
    selected: Path | None = None
    #: A handler to show instead of the running one.
    handler: str | None = None
    #: As the last snapshot gave it.
    memory: Any = None
    #: Whether to leave out temporaries and the engine's frames.
    is_plain: bool = False
    #: In cells, for the pictures that commands print.
    console_width: int = 0


class Source(NamedTuple):
    version: Version
    name: str
    #: How `break` is to name the file. Empty if it cannot be written on a line.
    location: str
    #: None if the front end has them. Empty for an engine's function that has no source.
    lines: list[str] | None
    #: The line that is running, or 0.
    line: int = 0
    #: The line to scroll to.
    focus: int = 1
    function: str = ""
    #: The line on which an engine function starts.
    start: int = 0
    #: For a handler whose source does not say so: what it does, and with which operands.
    meaning: str = ""
    operands: tuple[str, ...] = ()


class Opline(NamedTuple):
    address: int
    number: int
    line: int
    opcode: str
    op1: str
    op2: str
    result: str
    meaning: str
    handler: str
    target: int | None


class Routine(NamedTuple):
    title: str
    oplines: list[Opline]


class Mistake(NamedTuple):
    """What the compiler says against a file."""

    line: int
    message: str


class Listing(NamedTuple):
    key: Hashable
    routines: list[Routine]
    #: Why there are no routines.
    error: str = ""
    mistake: Mistake | None = None


class Row(NamedTuple):
    """A line of the inspector. `kind` is "zval", "heading" or "more"."""

    kind: str
    path: Path
    label: str
    type: str = ""
    text: str = ""
    #: A number, "interned", "freed", "uncounted", or empty if the value lies in the zval.
    refcount: str = ""
    address: int = 0
    pointer: int = 0
    #: None if there is nothing inside.
    expanded: bool | None = None
    changed: bool = False
    #: The refcount at the stop before, if it differs.
    old_refcount: str = ""
    #: The PHP paths of other zvals that point to the same value.
    sharers: tuple[str, ...] = ()
    #: What the opline and its handler call this zval: op1, z.
    roles: tuple[str, ...] = ()


class Bucket(NamedTuple):
    position: int
    #: Empty for a hole.
    key: str
    type: str = ""
    text: str = ""
    #: The hash slot as an index from arData, and the next bucket of its chain.
    slot: int | None = None
    next: int | None = None


class Table(NamedTuple):
    packed: bool
    used: int
    size: int
    buckets: list[Bucket]
    #: The first hash slots, each with its chain. None if the table is too large to work out.
    chains: list[tuple[int, list[int]]] | None
    #: False where the elements are bare zvals, as in a packed array from PHP 8.2 on.
    has_buckets: bool = True


class Struct(NamedTuple):
    """What a zval points to."""

    type: str
    address: int
    members: list[Member]
    #: The start of a string's buffer, and how many bytes are left out.
    buffer: bytes = b""
    omitted: int = 0
    table: Table | None = None
    #: An object's properties or a reference's `val`, each with its type as the note.
    cells: list[Member] = []
    holders: list[str] = []
    #: How many more counts there are than holders were found.
    other_holders: int = 0


class Picture(NamedTuple):
    path: Path
    name: str
    address: int
    #: None for a byte that the model does not have.
    data: list[int | None]
    #: One for each of the parts.
    members: list[Member]
    structs: list[Struct]
    #: The label and the size in bytes of each part of `data`.
    parts: tuple[tuple[str, int], ...] = (("value", 8), ("type", 1), ("flags", 3), ("u2", 4))


class Field(NamedTuple):
    label: str
    text: str
    #: The address of the box that it points to, or 0.
    target: int = 0
    changed: bool = False


class Box(NamedTuple):
    """A frame, which has no address, or a value on the heap."""

    address: int
    title: str
    refcount: str
    fields: list[Field]


class Frame(NamedTuple):
    level: str
    number: int
    function: str
    arguments: str
    where: str
    selected: bool


class Spot(NamedTuple):
    """One of a breakpoint's places."""

    path: str
    line: int
    address: int
    function: str


class Stop(NamedTuple):
    """A breakpoint of any kind."""

    number: int
    kind: str
    what: str
    enabled: bool
    condition: str
    hits: int
    spots: list[Spot]


class Shown(NamedTuple):
    """A `display` expression. `state` is "value", "error" or "off"."""

    number: int
    expression: str
    text: str
    state: str
    note: str = ""
    changed: bool = False


class Position(NamedTuple):
    """In oplines. All are 0 before the first run."""

    now: int = 0
    start: int = 0
    end: int = 0
    #: The bytes of output that exist here.
    output: int = 0


class Commentary(NamedTuple):
    """Of the step of a tour."""

    title: str
    progress: str
    #: Each with its style.
    paragraphs: list[tuple[str, str]]
    is_asking: bool


class Snapshot(NamedTuple):
    status: str = "idle"
    level: str = "php"
    #: The engine and its version.
    target: str = ""
    #: What is looked at from outside, and so has no history: "process 4711".
    outside: str = ""
    #: Differs whenever the place or the selected frame does.
    place: Hashable = None
    position: Position = Position()
    php: Source | None = None
    engine: Source | None = None
    #: The key of the Listing that goes with `php`.
    listing: Hashable = None
    opline: Opline | None = None
    #: The engine function's variables.
    locals: list[Member] = []
    rows: list[Row] = []
    picture: Picture | None = None
    heap: list[Box] = []
    #: The address of the box that `draw` was given, and the number of that command.
    centre: tuple[int, int] | None = None
    frames: list[Frame] = []
    #: How many frames each level has, if they were counted.
    depths: dict[str, int] = {}
    stops: list[Stop] = []
    displays: list[Shown] = []
    memory: Any = None
    commentary: Commentary | None = None
    #: With no script, the name, title and path of each sample.
    samples: list[tuple[str, str, str]] = []
