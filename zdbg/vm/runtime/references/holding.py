"""One count on a string, array, object, resource or reference, and the PHP path to its holder."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from zdbg.vm.constants import IS_CONSTANT_AST, IS_DOUBLE
from zdbg.vm.values.array import Key, ZendArray
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Zval


class Holding:
    """`kind` is a word such as "variable", "element", "key", "property" or "temporary"."""

    __slots__ = ("cell", "certain", "kind", "name", "owner", "value")

    def __init__(
        self, value: Refcounted, kind: str, name: Key | bytes | str, cell: Zval | None = None
    ) -> None:
        self.value = value
        self.kind = kind
        #: The key of an element or a property, or else a description.
        self.name = name
        #: The zval that holds the value, unless a plain pointer does, as for a key.
        self.cell = cell
        #: How the array, object or reference that the holder lies in was first reached.
        self.owner: Holding | None = None
        #: False where the count may be gone: an operand of an unfinished opline, or a name.
        self.certain = True

    @property
    def path(self) -> str:
        """Such as `$box["inner"]->next`, with one character for each byte."""
        chain = [self]
        while (owner := chain[-1].owner) is not None:
            chain.append(owner)
        path = str(chain.pop().name)
        is_phrase = " of " in path
        for link in reversed(chain):
            if link.kind not in _STEPS:
                path, is_phrase = f"{link.name!s} of {path}", True
            elif step := _STEPS[link.kind](link.name):
                path, is_phrase = (f"({path})" if is_phrase else path) + step, False
        return _PREFIXES.get(self.kind, "") + path

    @property
    def is_garbage(self) -> bool:
        """Whether no variable or other root leads here, so that only the collector can free it."""
        root = self
        while root.owner is not None:
            root = root.owner
        return root.kind == "garbage"


def _index(key: object) -> str:
    return f'["{key.val.decode("latin-1")}"]' if isinstance(key, ZendString) else f"[{key}]"


def _arrow(key: object) -> str:
    name = key.val.rpartition(b"\0")[2] if isinstance(key, ZendString) else key
    return f"->{name.decode('latin-1') if isinstance(name, bytes) else name}"


_PREFIXES = {"key": "key of ", "reference": "reference behind ", "property table": "properties of "}
_STEPS: dict[str, Callable[[object], str]] = {
    "element": _index,
    "key": _index,
    "property": _arrow,
    "property table": lambda _: "",
    "reference": lambda _: "",
}


def held_by(cell: Zval, kind: str, name: Key | bytes | str) -> list[Holding]:
    """The holding of a cell, if what it has is counted."""
    if IS_DOUBLE < cell.type <= IS_CONSTANT_AST:
        return [Holding(cell.value, kind, name, cell)]
    return []


def held_by_each(cells: Iterable[Zval], kind: str, name: str) -> Iterator[Holding]:
    for cell in cells:
        yield from held_by(cell, kind, name)


def uncertain(holdings: Iterable[Holding]) -> Iterator[Holding]:
    for holding in holdings:
        holding.certain = False
        yield holding


def names_of(description: str, *names: ZendString | None) -> Iterator[Holding]:
    """Copies of a function or a class share their names without always counting them."""
    return uncertain(Holding(name, "name", description) for name in names if name is not None)


def string_keys(table: ZendArray) -> list[ZendString]:
    """Also those of unset variables, whose buckets stay."""
    buckets = zip(table.keys or (), table.data, strict=False)
    return [key for key, cell in buckets if cell.type and isinstance(key, ZendString)]
