"""Sets a value's refcount against its holders, as `holders` prints it."""

from __future__ import annotations

from typing import NamedTuple

from zdbg.php.engine import Engine
from zdbg.php.links import Link
from zdbg.php.text import describe_value, value_title
from zdbg.php.values import IS_STRING, Counted, Object

_MOST_LISTED, _MOST_OPAQUE, _LONGEST_PATH = 30, 4, 72
_KIND_WORDS = {
    "state": "inner state",
    "yielded": "inner state",
    "call": "call frame",
    "engine": "the engine",
    "fixture": "the engine",
}


class Account(NamedTuple):
    holders: list[Link]
    #: The part of the refcount that they leave unexplained.
    rest: int

    @property
    def is_name(self) -> bool:
        """A name in the code is also a key of the engine's tables, and not all of them are read."""
        return self.rest > 0 and any(
            link.kind in ("name", "literal") and link.value.gc_type == IS_STRING
            for link in self.holders
        )


def account_for(value: Counted, links: list[Link]) -> Account:
    """A holder that may have let go already is listed only if the count has room for it."""
    holders = [link for link in links if link.certain]
    if not value.is_counted:
        return Account(holders, 0)
    if (room := value.refcount - len(holders)) > 0:
        holders += [link for link in links if not link.certain][:room]
    return Account(holders, value.refcount - len(holders))


def is_explained(engine: Engine, value: Counted, rest: int) -> bool:
    return not rest or (rest == -1 and engine.is_being_separated(value))


def path_text(link: Link, longest: int = _LONGEST_PATH) -> str:
    path = link.path
    return f"{path[: longest // 2]}...{path[3 - longest // 2 :]}" if len(path) > longest else path


def holders_text(engine: Engine, value: Counted, links: list[Link], opaque: list[Object]) -> str:
    holders, rest = account = account_for(value, links)
    rows = [(path_text(it), _KIND_WORDS.get(it.kind, it.kind)) for it in holders[:_MOST_LISTED]]
    width = max((len(path) for path, _ in rows), default=0)
    lines = [f"{number:>4}  {path:<{width}}  {kind}" for number, (path, kind) in enumerate(rows, 1)]
    if len(holders) > len(rows):
        lines.append(f"      ... and {len(holders) - len(rows)} more")
    if account.is_name:
        lines.append(f"      {rest} more held by the engine's tables of names, or by other C code")
    elif rest:
        lines.append(f"      {_rest_text(engine, value, rest, opaque)}")
    heading = f"{describe_value(value)}: {_count_text(value)}"
    return "".join(f"{line}\n" for line in [heading, *lines])


def _count_text(value: Counted) -> str:
    if value.is_counted:
        return f"refcount {value.refcount}"
    return "interned, so not counted" if value.gc_type == IS_STRING else "not counted"


def _rest_text(engine: Engine, value: Counted, rest: int, opaque: list[Object]) -> str:
    if is_explained(engine, value, rest):
        return "a separation is under way: one of these will get the copy"
    if rest < 0:
        return f"the refcount is {-rest} too low for these holders"
    if not opaque:
        return f"{rest} more held by C code that is under way, or leaked"
    names = [*map(value_title, opaque[:_MOST_OPAQUE]), *["..."][: len(opaque) > _MOST_OPAQUE]]
    return f"{rest} more held by C code, or by objects that hide what they hold: {', '.join(names)}"
