"""Whether a value is, to PHP code, what it was. Each takes a view of before and one of after.

What still lies at the same address counts as the same: a change inside it is found on its own.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from zdbg.php.values import IS_ARRAY, IS_REFERENCE, IS_STRING, IS_TRUE
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.zvals import Reference, String, Zval

_Items = Iterable[tuple[int | String, Zval]]
_DEEPEST = 100


def same(old: Zval, new: Zval, depth: int = 0) -> bool:
    """Reading may separate an array, or leave a reference that nothing else shares."""
    old, new = old.indirect or old, new.indirect or new
    if old.type == new.type and (old.type <= IS_TRUE or old.pointer == new.pointer):
        return True
    if depth > _DEEPEST:
        return False
    if IS_REFERENCE in (old.type, new.type):
        first, second = _unshared(old), _unshared(new)
        return first is not None and second is not None and same(first, second, depth + 1)
    a, b = old.value, new.value
    if old.type == new.type == IS_STRING and isinstance(a, String) and isinstance(b, String):
        return a.length == b.length and a.val == b.val
    if old.type == new.type == IS_ARRAY and isinstance(a, Array) and isinstance(b, Array):
        return same_array(a, b, depth + 1)
    return False


def _unshared(z: Zval) -> Zval | None:
    if z.type != IS_REFERENCE:
        return z
    reference = z.value
    return reference.val if isinstance(reference, Reference) and reference.refcount == 1 else None


def same_array(old: Array, new: Array, depth: int = 0) -> bool:
    return (
        old.count == new.count
        and max(old.get("nNextFreeElement"), 0) == max(new.get("nNextFreeElement"), 0)
        and _current(old) == _current(new)
        and same_items(old.items(), new.items(), depth)
    )


def _current(array: Array) -> int:
    """How many elements lie before the internal pointer."""
    indexes = range(min(array.get("nInternalPointer"), array.used))
    return (
        len(indexes)
        if array.count == array.used
        else sum(bool(array.bucket(index).type) for index in indexes)
    )


def same_items(old: _Items, new: _Items, depth: int = 0) -> bool:
    return all(
        a and b and _key(a[0]) == _key(b[0]) and same(a[1], b[1], depth)
        for a, b in zip_longest(old, new)
    )


def same_variables(old: Array | None, new: Array | None) -> bool:
    """In any order, since binding a table to a frame moves entries."""
    before, after = ({_key(k): z for k, z in it.items()} if it else {} for it in (old, new))
    return before.keys() == after.keys() and all(same(z, after[k]) for k, z in before.items())


def dynamic_properties(table: Array | None) -> Iterator[tuple[int | String, Zval]]:
    return ((key, z) for key, z in (table.buckets() if table else ()) if z.type and not z.indirect)


def _key(key: int | String) -> int | bytes:
    return key if isinstance(key, int) else key.val
