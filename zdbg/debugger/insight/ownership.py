"""Sets a value's refcount against its holders."""

from __future__ import annotations

from traceback import walk_stack
from typing import NamedTuple

from zdbg.debugger.insight.differences import value_text
from zdbg.vm.compiler.listing import printable
from zdbg.vm.runtime.references.holders import all_holdings
from zdbg.vm.runtime.references.holding import Holding
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.string import ZendString

_MOST_LISTED, _LONGEST_PATH = 30, 72
_KIND_WORDS = {"state": "inner state", "call": "call frame", "engine": "the engine"}


class Account(NamedTuple):
    holders: list[Holding]
    #: The part of the refcount that they leave unexplained.
    rest: int


def is_interned(value: Refcounted) -> bool:
    return isinstance(value, ZendString) and value.interned


def account_for(value: Refcounted, holdings: list[Holding]) -> Account:
    """A holder that may have let go already is listed only if the count has room for it."""
    certain = [holding for holding in holdings if holding.certain]
    if is_interned(value):
        return Account(certain, 0)
    room = max(value.refcount - len(certain), 0)
    holders = certain + [holding for holding in holdings if not holding.certain][:room]
    return Account(holders, value.refcount - len(holders))


def holdings_by_value(in_opline: bool) -> dict[Refcounted, list[Holding]]:
    """Nearest first."""
    found: dict[Refcounted, list[Holding]] = {}
    for holding in all_holdings(in_opline):
        found.setdefault(holding.value, []).append(holding)
    return found


def path_text(holding: Holding, longest: int = _LONGEST_PATH) -> str:
    path = holding.path
    if len(path) > longest:
        path = f"{path[: longest // 2]}...{path[3 - longest // 2 :]}"
    return printable(path.encode("latin-1", "replace").replace(b"\0", b"\\0"))


def is_being_separated(value: Refcounted, rest: int) -> bool:
    """PHP lowers the count before it copies, and only then points the zval at the copy."""
    if rest != -1:
        return False
    for frame, _ in walk_stack(None):
        if frame.f_code.co_name == "zend_array_dup" and frame.f_locals["source"] is value:
            return True
        if frame.f_code.co_name == "zend_string_init" and isinstance(value, ZendString):
            return frame.f_locals["val"] == value.val
    return False


def holders_text(value: Refcounted, holdings: list[Holding]) -> str:
    holders, rest = account_for(value, holdings)
    count = "interned, so not counted" if is_interned(value) else f"refcount {value.refcount}"
    rows = [(path_text(it), _KIND_WORDS.get(it.kind, it.kind)) for it in holders[:_MOST_LISTED]]
    width = max((len(path) for path, _ in rows), default=0)
    lines = [f"{number:>4}  {path:<{width}}  {kind}" for number, (path, kind) in enumerate(rows, 1)]
    if len(holders) > len(rows):
        lines.append(f"      ... and {len(holders) - len(rows)} more")
    if is_being_separated(value, rest):
        lines.append("      a separation is under way: one of these will get the copy")
    elif rest:
        lines.append(f"      {rest_text(rest)}")
    return "".join(f"{line}\n" for line in [f"{value_text(value)}: {count}", *lines])


def rest_text(rest: int) -> str:
    if rest < 0:
        return f"the refcount is {-rest} too low for these holders"
    return f"{rest} more held by C code that is under way, or leaked"
