"""Resources, and the names of their types."""

from __future__ import annotations

from zdbg.php.names import printable
from zdbg.php.values import IS_RESOURCE
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.memory import Memory, per_run
from zdbg.targets.native.values.unexported import mentioned
from zdbg.targets.native.values.zvals import Counted

#: In an entry of `list_destructors`, after its two functions.
_NAME_OFFSET = 16
_MOST_TYPES = 1024


class Resource(Counted):
    __slots__ = ()
    struct = "zend_resource"
    gc_type = IS_RESOURCE

    @property
    def handle(self) -> int:
        return self.get("handle")

    @property
    def type_name(self) -> str:
        if (type := self.get("type")) < 0:
            return "Unknown"  # PHP's word for one that is closed
        return _names(self.memory, _list_destructors(self.memory)).get(type, f"type {type}")


def _names(memory: Memory, address: int) -> dict[int, str]:
    table = Array.at(memory, address)
    entries = table.pointers() if table and table.used < _MOST_TYPES else ()
    return {n: printable(memory.c_string(memory.word(it + _NAME_OFFSET))) for n, _, it in entries}


@per_run
def _list_destructors(memory: Memory) -> int:
    function = memory.symbol("zend_rsrc_list_get_rsrc_type")
    return mentioned(memory, function, lambda at: "stream" in _names(memory, at).values())
