"""executor_globals, compiler_globals and gc_globals."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from zdbg.cview.datatypes.ctype import signed
from zdbg.targets.builtin.facts.table import named
from zdbg.targets.builtin.memory.blocks import (
    UNKNOWN,
    Block,
    Model,
    Record,
    Row,
    Source,
    opaque,
    row_of,
    writable,
)
from zdbg.targets.builtin.memory.space import space
from zdbg.targets.builtin.models.arrays import ARRAY, StandInTable
from zdbg.targets.builtin.models.functions import is_trampoline
from zdbg.targets.builtin.models.stack import live_frames, stack_block
from zdbg.targets.builtin.models.strings import file_name, uncounted_name
from zdbg.vm import constants as c
from zdbg.vm.globals import CG, EG, EXECUTOR_GLOBALS_ADDRESS
from zdbg.vm.runtime.execution.class_lookup import autoloader
from zdbg.vm.runtime.request.ini import ini_int
from zdbg.vm.structures.frame import VmStack
from zdbg.vm.structures.function import Function
from zdbg.vm.values.array import HashIterator
from zdbg.vm.values.heap import HEAP_START
from zdbg.vm.values.iterators import ht_iterators
from zdbg.vm.values.object import STORE_SIZE, objects_store
from zdbg.vm.values.resource import regular_list
from zdbg.vm.values.roots import GC_G, GC_ROOT_BUFFER_MAX_ENTRIES
from zdbg.vm.values.string import EMPTY_STRING, interned_strings
from zdbg.vm.values.zval import new_zval

COMPILER_GLOBALS_ADDRESS = 0x555555B3D9E0
GC_GLOBALS_ADDRESS = 0x555555B3EB40
VM_STACK_PAGE_SIZE = 256 << 10
_ITERATOR_SLOTS = 16


def executor_member(name: str) -> int:
    return EXECUTOR_GLOBALS_ADDRESS + named("zend_executor_globals").members[name].offset


def _own_table(
    name: str, entries: Callable[[], dict[Any, Any]], destructor: str | None
) -> Callable[[Any], Any]:
    flags = c.HASH_FLAG_APPLY_PROTECTION
    return lambda _: StandInTable(name, EXECUTOR_GLOBALS_ADDRESS, entries, destructor, flags)


def _stack_top(stack: VmStack) -> int:
    return stack_block(stack).address + 16 * stack.top


def _stack_end(stack: VmStack) -> Any:
    """Zend chains pages, and zdbg has one stack that grows: only the first page's end is known."""
    end = HEAP_START + VM_STACK_PAGE_SIZE
    return end if HEAP_START < _stack_top(stack) <= end else UNKNOWN


VM_STACK = Model("struct _zend_vm_stack", {"end": _stack_end, "prev": None})


def _stack_header(stack: VmStack) -> int:
    header = Record(VM_STACK, stack).keyed("vm_stack", stack.address)
    return space.place(header, HEAP_START if stack.address > HEAP_START else 0)


def _store_entry(handle: int) -> Any:
    """A free place holds the number of the next free one, shifted and marked."""
    free = objects_store.free_handles
    if handle not in free:
        return objects_store.object_buckets[handle]
    position = free.index(handle)
    return (free[position - 1] if position else -1) << 1 | 1


def _store_size(_: object = None) -> int:
    return max(STORE_SIZE, 1 << (len(objects_store.object_buckets) - 1).bit_length())


def _object_buckets(_: object) -> Block:
    row = Row("void *", objects_store.object_buckets.__len__, _store_entry, _store_size())
    return row.keyed("object_buckets", EXECUTOR_GLOBALS_ADDRESS)


def _iterator_position(iterator: HashIterator) -> int:
    position = iterator.ht.element_from(iterator.position)
    return position if position < len(iterator.ht.data) else c.HT_INVALID_IDX


HASH_ITERATOR = Model("HashTableIterator", {"ht": "ht", "pos": _iterator_position})


def _iterator_count(_: object = None) -> int:
    return max(_ITERATOR_SLOTS, -(-len(ht_iterators) // 8) * 8)


def _iterators(_: object) -> Block:
    def item(index: int) -> Any:
        iterator = ht_iterators[index] if index < len(ht_iterators) else None
        return Record(HASH_ITERATOR, iterator) if iterator else 0

    return Row("HashTableIterator", _iterator_count, item).keyed(
        "ht_iterators", EXECUTOR_GLOBALS_ADDRESS
    )


def _iterators_pointer(globals: object) -> Any:
    in_place = _iterator_count() == _ITERATOR_SLOTS
    return executor_member("ht_iterators_slots") if in_place else _iterators(globals)


def _handler_stack(name: str, size: int, source: str) -> dict[str, Source]:
    return {f"{name}.size": size, f"{name}.top": lambda globals: len(getattr(globals, source))}


def _in_autoload(globals: object) -> Any:
    """Zend makes the table for the first class that it autoloads, and keeps it."""
    if not autoloader.loading:
        return autoloader.func and UNKNOWN
    names = _own_table(
        "in_autoload", lambda: dict.fromkeys(autoloader.loading, EG.uninitialized_zval), None
    )
    return Record(ARRAY, names(globals)).keyed("in_autoload table", EXECUTOR_GLOBALS_ADDRESS)


def static_trampoline() -> Function | None:
    """Zend allocates a trampoline only while its own is in use."""
    return ([None] + [frame.func for frame in live_frames() if is_trampoline(frame.func)])[-1]


def _included_files() -> dict[Any, Any]:
    return {uncounted_name(path, 0): EG.uninitialized_zval for path in EG.included_files}


def _unless_compiling(value: Any) -> Source:
    return lambda _: UNKNOWN if CG.in_compilation else value


def _int32(bits: int) -> int:
    return signed(bits, 32)


EXECUTOR = Model(
    "zend_executor_globals",
    {
        **{name: name for name in ("uninitialized_zval", "error_zval", "symbol_table", "scope")},
        **{name: name for name in ("function_table", "class_table", "zend_constants", "active")},
        **{name: name for name in ("current_execute_data", "ticks_count", "lambda_count")},
        **{name: name for name in ("user_error_handler", "user_exception_handler", "exception")},
        **{name: name for name in ("prev_exception", "opline_before_exception", "assertions")},
        **{name: name for name in ("user_error_handler_error_reporting", "call_trampoline_op")},
        **{name: writable(name, _int32) for name in ("error_reporting", "exit_status")},
        **dict.fromkeys(("full_tables_cleanup", "no_extensions", "error_handling"), 0),
        **dict.fromkeys(("exception_class", "current_module", "reserved"), 0),
        **_handler_stack("user_error_handlers_error_reporting", 4, "user_error_handlers"),
        **_handler_stack("user_error_handlers", 16, "user_error_handlers"),
        **_handler_stack("user_exception_handlers", 16, "user_exception_handlers"),
        "included_files": _own_table("included_files", _included_files, None),
        "regular_list": _own_table(
            "regular_list",
            lambda: {
                handle: new_zval(c.IS_RESOURCE, held) for handle, held in regular_list.items()
            },
            "list_entry_destructor",
        ),
        "persistent_list": _own_table("persistent_list", dict, "plist_entry_destructor"),
        "ini_directives": lambda _: opaque("ini_directives", 0),
        "vm_stack_top": lambda globals: _stack_top(globals.vm_stack),
        "vm_stack_end": lambda globals: _stack_end(globals.vm_stack),
        "vm_stack": lambda globals: _stack_header(globals.vm_stack),
        "precision": writable("precision", signed),
        "timeout_seconds": lambda _: ini_int("max_execution_time"),
        "objects_store.object_buckets": _object_buckets,
        "objects_store.top": lambda _: len(objects_store.object_buckets),
        "objects_store.size": _store_size,
        "objects_store.free_list_head": lambda _: (objects_store.free_handles or [-1])[-1],
        "exception_op": lambda globals: row_of("zend_op", [globals.exception_op] * 3),
        "valid_symbol_table": "active",
        "in_autoload": _in_autoload,
        "autoload_func": lambda _: autoloader.func,
        "trampoline": lambda _: static_trampoline(),
        "bailout": lambda globals: globals.current_execute_data and opaque("bailout", 0),
        "ht_iterators_count": _iterator_count,
        "ht_iterators_used": lambda _: len(ht_iterators),
        "ht_iterators": _iterators_pointer,
        "ht_iterators_slots": _iterators,
    },
)

_ONLY_WHILE_COMPILING = (
    *("start_lineno", "increment_lineno", "doc_comment", "ast_arena", "context.opcodes_size"),
    *("file_context.current_namespace", "loop_var_stack.top", "delayed_oplines_stack.top"),
)
COMPILER = Model(
    "zend_compiler_globals",
    {
        **{name: name for name in ("active_class_entry", "zend_lineno")},
        **{name: name for name in ("active_op_array", "in_compilation", "short_tags", "ast")},
        **dict.fromkeys(("multibyte", "script_encoding_list", "script_encoding_list_size"), 0),
        "compiled_filename": lambda globals: file_name(globals.compiled_filename),
        "unclean_shutdown": "unclean_shutdown",
        "parse_error": "parse_error",
        "detect_unicode": 1,
        **{name: _unless_compiling(0) for name in _ONLY_WHILE_COMPILING},
        **{name: lambda _, name=name: opaque(name, 0) for name in ("auto_globals", "arena")},
        "filenames_table": lambda _: StandInTable(
            "filenames_table",
            COMPILER_GLOBALS_ADDRESS,
            lambda: {name: new_zval(c.IS_PTR, name) for name in CG.filenames_table.values()},
            "free_string_zval",
            c.HASH_FLAG_APPLY_PROTECTION,
        ),
        "function_table": lambda _: EG.function_table,
        "class_table": lambda _: EG.class_table,
        "compiler_options": c.ZEND_COMPILE_DEFAULT,
        "empty_string": lambda _: EMPTY_STRING,
        "one_char_string": 0,
        "interned_strings": lambda _: StandInTable(
            "interned_strings",
            COMPILER_GLOBALS_ADDRESS,
            lambda: {
                val: new_zval(c.IS_STRING, string) for val, string in interned_strings.items()
            },
            None,
            c.HASH_FLAG_PERSISTENT | c.HASH_FLAG_APPLY_PROTECTION,
        ),
    },
)


def root_address(place: int) -> int:
    """Place 0 stands for the head of the ring, which lies in gc_globals."""
    if not place:
        return GC_GLOBALS_ADDRESS + named("zend_gc_globals").members["roots"].offset
    return _root_buffer() + 32 * place


def _root_buffer(_: object = None) -> int:
    row = Row("gc_root_buffer", lambda: GC_G.first_unused, _root, GC_ROOT_BUFFER_MAX_ENTRIES)
    return space.place(row.keyed("roots", GC_GLOBALS_ADDRESS))


def _root(place: int) -> Any:
    return Record(ROOT, place) if place in GC_G.roots else UNKNOWN


def _neighbour(place: int, step: int) -> int:
    """The newest root comes first."""
    ring = [0, *reversed(GC_G.roots)]
    return root_address(ring[(ring.index(place) + step) % len(ring)])


ROOT = Model(
    "gc_root_buffer",
    {
        "ref": GC_G.roots.get,
        "next": lambda place: _neighbour(place, 1),
        "prev": lambda place: _neighbour(place, -1),
        "refcount": 0,
    },
)
_TO_FREE = GC_GLOBALS_ADDRESS + 72
COLLECTOR = Model(
    "zend_gc_globals",
    {
        "gc_enabled": writable("gc_enabled", bool),
        "gc_active": "gc_active",
        "gc_full": 0,
        "buf": _root_buffer,
        "roots": lambda _: Record(ROOT, 0),
        "unused": lambda collector: root_address(collector.unused[-1]) if collector.unused else 0,
        "first_unused": lambda collector: root_address(collector.first_unused),
        "last_unused": lambda _: root_address(GC_ROOT_BUFFER_MAX_ENTRIES),
        "to_free.ref": None,
        "to_free.next": lambda collector: UNKNOWN if collector.gc_active else _TO_FREE,
        "to_free.prev": lambda collector: UNKNOWN if collector.gc_active else _TO_FREE,
        "to_free.refcount": 0,
        "next_to_free": lambda collector: UNKNOWN if collector.gc_active else None,
        "gc_runs": "gc_runs",
        "collected": "collected",
    },
)
