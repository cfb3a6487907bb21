"""What Zend's functions that only look would answer."""

from __future__ import annotations

from zdbg.errors import DebuggerError
from zdbg.targets.builtin.facts.table import named
from zdbg.targets.builtin.memory.access import read, thing_at
from zdbg.targets.builtin.models.arrays import bucket_address
from zdbg.targets.builtin.models.engine import root_address
from zdbg.targets.builtin.models.owners import bytes_address
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_get_executed_lineno
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.values.array import ZendArray, zend_array_count
from zdbg.vm.values.hash import find_bytes, zend_hash_index_find
from zdbg.vm.values.heap import heap
from zdbg.vm.values.roots import GC_G
from zdbg.vm.values.string import zend_string_hash


class BuiltinExecutor:
    def find(self, table: int, key: bytes | int) -> int:
        ht = _table_at(table, "const HashTable")
        cell = zend_hash_index_find(ht, key) if isinstance(key, int) else find_bytes(ht, key)
        return bucket_address(ht, ht.data.index(cell)) if cell else 0

    def count(self, table: int) -> int:
        return zend_array_count(_table_at(table, "HashTable"))

    def hash(self, key: bytes) -> int:
        return zend_string_hash(key)

    def opline(self, frame: int) -> int:
        offset, type = named("zend_execute_data").member_at("opline")
        return int.from_bytes(read(frame + offset, type.size)[0], "little")

    def function_name(self) -> int:
        function = EG.current_execute_data and EG.current_execute_data.func
        if not function:
            return 0
        return bytes_address(function.function_name.val if function.function_name else b"main")

    def file_name(self) -> int:
        frame = innermost_php_frame()
        return bytes_address(frame.op_array.filename.val if frame else b"[no active file]")

    def line(self) -> int:
        return zend_get_executed_lineno()

    def memory_usage(self) -> int:
        return heap.used

    def root_of(self, counted: int) -> int | None:
        place = next((place for place, root in GC_G.roots.items() if root.address == counted), None)
        return root_address(place) if place else None


def _table_at(address: int, type_name: str) -> ZendArray:
    if (ht := thing_at(address, ZendArray)) is None:
        raise DebuggerError(f"No {type_name} lies at {address:#x}.")
    return ht
