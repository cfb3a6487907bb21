"""What in Zend's heap is the engine's own, so that a change to it is none to the script."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from zdbg.targets.native.evaluation.guest import Guest
from zdbg.targets.native.evaluation.writes import Writes
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Object
from zdbg.targets.native.values.memory import PAGE, Record

#: The members of the engine's variables that point to such blocks, in the versions that have them.
_POINTERS = {
    ("executor_globals", "zend_executor_globals"): (
        "objects_store.object_buckets regular_list.arData included_files.arData weakrefs.arData "
        "ht_iterators get_gc_buffer.start user_error_handlers.elements "
        "user_exception_handlers.elements user_error_handlers_error_reporting.elements "
        "current_fiber_context"
    ),
    ("compiler_globals", "zend_compiler_globals"): (
        "interned_strings.arData filenames_table.arData loop_var_stack.elements "
        "delayed_oplines_stack.elements short_circuiting_opnums.elements"
    ),
    ("core_globals", "php_core_globals"): "last_error_message last_error_file",
    ("basic_globals", "php_basic_globals"): "CurrentStatFile CurrentLStatFile",
}
_STANDARD_STREAMS = b"STDOUT", b"STDERR"


class Bookkeeping:
    def __init__(self, before: Guest, writes: Writes) -> None:
        self._guest, self._memory, self._writes = before, before.memory, writes

    @cached_property
    def blocks(self) -> set[range | None]:
        return set(map(self._writes.heap.block_at, self._pointers()))

    def _pointers(self) -> Iterator[int]:
        guest, memory = self._guest, self._memory
        for variable, paths in _POINTERS.items():
            record = guest.record(*variable)
            yield from (record.get(it) for it in paths.split() if record.has(it.split(".")[0]))
        # Run-time caches lie in the arena. So does code, which `declarations` looks at.
        arena = guest.record("compiler_globals", "zend_compiler_globals").get("arena")
        while arena:
            yield arena
            arena = Record(memory, arena, "zend_arena").get("prev")
        for name in _STANDARD_STREAMS:  # they count what is printed through them
            if constant := guest.engine.constant(name):
                yield Record(memory, constant.pointer, "zend_resource").get("ptr")

    def _touched_objects(self) -> list[Object]:
        """Those whose code may have run, since a call counts its object."""
        store, pages = self._memory.executor, self._writes.pages
        buckets = self._memory.words(
            store.get("objects_store.object_buckets"), store.get("objects_store.top")
        )
        return [Object(self._memory, at) for at in buckets[1:] if at // PAGE in pages and ~at & 1]

    @cached_property
    def caches(self) -> set[range | None]:
        """The run-time caches of closures, and the tables of guards against recursion in __get."""
        pointers = []
        for obj in self._touched_objects():
            if obj.is_of("zend_ce_closure"):
                closure = Record(self._memory, obj.address, "zend_closure")
                pointers.append(closure.get("func.op_array.run_time_cache__ptr"))
            elif obj.ce.flagged("ce_flags", "ZEND_ACC_USE_GUARDS"):
                size = self._memory.layout.zval_size
                guard = obj.place("properties_table") + len(obj.properties_table) * size
                pointers.append(self._memory.word(guard))
        return set(map(self._writes.heap.block_at, pointers))

    def is_cache(self, table: Array) -> bool:
        """Such as the time zones that have been loaded: a table of something other than zvals."""
        return table.get("pDestructor") != self._guest.export("zval_ptr_dtor") and (
            self.is_global(table.address)
            or self._writes.heap.block_at(table.address) in self.caches
        )

    def is_global(self, address: int) -> bool:
        """Whether a variable of PHP or of an extension points there. `settings` looks at those."""
        return address.to_bytes(8, "little") in self._variables

    @cached_property
    def _variables(self) -> bytes:
        memory, program = self._memory, self._guest.process.symbols.program
        spans = [(segment.start, len(segment)) for segment in program.segments("w")]
        for _, _, pointer in Array(memory, self._guest.export("module_registry")).pointers():
            module = Record(memory, pointer, "zend_module_entry")
            spans.append((module.get("globals_ptr"), module.get("globals_size")))
        return b"".join(memory.read(*span) for span in spans)

    def invents_properties(self, obj: Object) -> bool:
        """Whether its class fills the table from elsewhere, each time that someone looks."""
        handlers = Record(self._memory, obj.get("handlers"), "zend_object_handlers")
        return handlers.get("get_properties") != self._guest.export("zend_std_get_properties")
