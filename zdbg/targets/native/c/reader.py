"""Reads numbers and names straight from memory, for walks that are too long for `Value`s."""

from __future__ import annotations

from functools import cache

from zdbg.cview.facts.table import Facts
from zdbg.targets.native.c.inferior import Inferior

#: Of a name, and of a list of names. More than this is garbage.
_LONGEST = 1 << 20


@cache
def member(facts: Facts, struct: str, path: str) -> tuple[int, int]:
    """Its offset and size."""
    offset, type = facts.types.named(struct).member_at(path)
    return offset, type.size


class Reader:
    def __init__(self, facts: Facts, inferior: Inferior) -> None:
        self._facts, self._read = facts, inferior.read

    def number(self, struct: str, address: int, path: str) -> int:
        offset, size = member(self._facts, struct, path)
        return int.from_bytes(self._read(address + offset, size), "little")

    def words(self, address: int, count: int) -> list[int]:
        data = self._read(address, 8 * min(count, _LONGEST)) if count > 0 else b""
        return memoryview(data).cast("Q").tolist()

    def string(self, address: int) -> bytes:
        length = min(self.number("zend_string", address, "len"), _LONGEST)
        return self._read(address + member(self._facts, "zend_string", "val")[0], length)

    def pointers(self, table: int) -> list[int]:
        """What a table of functions or classes holds, without the aliases of classes."""
        size = self._facts.types.named("Bucket").size
        type, wanted = (
            member(self._facts, "Bucket", "val.u1.v.type")[0],
            self._facts.constants["IS_PTR"],
        )
        used = self.number("HashTable", table, "nNumUsed")
        data = self._read(self.number("HashTable", table, "arData"), used * size) if used else b""
        starts = (at for at in range(0, len(data), size) if data[at + type] == wanted)
        return [int.from_bytes(data[at : at + 8], "little") for at in starts]
