"""What a mirror remembers of cells and tables, and how that differs from what they hold now."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from zdbg.php.names import quoted
from zdbg.php.text import php_text, value_title
from zdbg.targets.watchers import CHANGE_WIDTH, MOST_CHANGES
from zdbg.vm import constants as c
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.string import ZSTR_VIEW, ZendString
from zdbg.vm.values.zval import Zval, new_zval

_LINKS = (c.IS_INDIRECT, c.IS_REFERENCE)
#: A hole, or a declared property's entry in its object's table.
_NOT_OWN = (c.IS_UNDEF, c.IS_INDIRECT)

Keys = tuple[int | bytes, ...]
#: A cell as it was recorded and one as it is, under the same keys. Either may be missing.
_Pair = tuple[Keys, Zval | None, Zval | None]


class CellRecord(NamedTuple):
    type: int
    value: Any
    #: The node that it leads to, if that can change.
    child: Any


class TableRecord(NamedTuple):
    cells: list[Zval]
    keys: list[int | bytes]


class Difference(NamedTuple):
    #: From the node that was written. They are empty too if a table's order is all that differs.
    keys: Keys
    old: str
    new: Zval | None


def child_of(cell: Zval) -> Any:
    if cell.type == c.IS_REFERENCE:
        return cell.value.val
    if cell.type == c.IS_STRING:
        return None if cell.value.interned else cell.value
    return cell.value if cell.type in (c.IS_INDIRECT, c.IS_ARRAY, c.IS_OBJECT) else None


def keys_of(table: ZendArray, start: int) -> list[int | bytes]:
    if table.keys is None:
        return list(range(start, len(table.data)))
    return [key if isinstance(key, int) else key.val for key in table.keys[start:]]


def cell_text(cell: Zval | None) -> str:
    return php_text(cell or new_zval(), CHANGE_WIDTH)


class Comparison:
    def __init__(self, records: dict[Any, Any]) -> None:
        self._records = records

    def differences(self, node: Any, start: int) -> list[Difference]:
        """The first few. Of a table, only the buckets from `start` on have been written."""
        if isinstance(node, ZendString):
            if (old := self._records[node]) == ZSTR_VIEW(node):
                return []
            return [Difference((), quoted(old, CHANGE_WIDTH), new_zval(c.IS_STRING, node))]
        if isinstance(node, Zval):
            pairs: Iterator[_Pair] = iter([((), node, node)])
        elif isinstance(node, ZendArray):
            pairs = self._paired((), node, node, start)
        else:
            pairs = self._paired((), self._records[node], node.properties)
        return list(islice(self._unequal(pairs), MOST_CHANGES + 1))

    def _paired(
        self, keys: Keys, old: ZendArray | None, new: ZendArray | None, start: int = 0
    ) -> Iterator[_Pair]:
        cells, names = self._records[old] if old else ([], [])
        had = zip(names[start:], cells[start:], strict=True)
        has = zip(keys_of(new, start), new.data[start:], strict=True) if new else ()
        before = {key: cell for key, cell in had if self._records[cell].type not in _NOT_OWN}
        after = {key: cell for key, cell in has if cell.type not in _NOT_OWN}
        if before.keys() == after.keys() and list(before) != list(after):
            yield keys, None, None
        for key in before | after:
            yield (*keys, key), before.get(key), after.get(key)

    def _unequal(self, pairs: Iterator[_Pair]) -> Iterator[Difference]:
        """A string, table or object that is still the same one answers for its own changes."""
        compared, waiting = set(), [pairs]
        while waiting:
            if (pair := next(waiting[-1], None)) is None:
                waiting.pop()
                continue
            keys, cell, new = pair
            old = self._records[cell] if cell else None
            while old and old.type in _LINKS:
                old = self._records[old.child]
            while new and new.type in _LINKS:
                new = child_of(new)
            if old is None or new is None or old.type != new.type:
                yield Difference(keys, self._text(old) if old or new else "", new)
            elif old.type <= c.IS_TRUE or old.value is new.value:
                continue
            elif old.type != c.IS_ARRAY:
                if not self._is_equal(old, new):
                    yield Difference(keys, self._text(old), new)
            elif (old.value, new.value) not in compared:
                compared.add((old.value, new.value))
                waiting.append(self._paired(keys, old.value, new.value))

    def _bytes(self, old: CellRecord) -> Any:
        return self._records[old.child] if old.child else old.value.val

    def _is_equal(self, old: CellRecord, new: Zval) -> bool:
        if old.type == c.IS_STRING:
            return bool(self._bytes(old) == ZSTR_VIEW(new.value))
        if old.type == c.IS_DOUBLE:
            return repr(old.value) == repr(new.value)  # NAN is not equal to itself
        return bool(old.value == new.value)

    def _text(self, old: CellRecord | None) -> str:
        """Its value may have been freed."""
        if old is None or old.type <= c.IS_DOUBLE:
            return cell_text(old and new_zval(old.type, old.value))
        if old.type == c.IS_STRING:
            return quoted(self._bytes(old), CHANGE_WIDTH)
        if old.type == c.IS_ARRAY:
            cells = self._records[old.value].cells
            return f"array({sum(self._records[cell].type != c.IS_UNDEF for cell in cells)})"
        return value_title(old.value)
