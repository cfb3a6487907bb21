"""The engine's global variables."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from zdbg.cview.datatypes.ctype import CType
from zdbg.cview.target import SymbolKind
from zdbg.targets.builtin.facts.table import named
from zdbg.targets.builtin.memory.blocks import Lazy, Model, Record, Row
from zdbg.targets.builtin.memory.space import Locators, space
from zdbg.targets.builtin.models.arrays import NO_BUCKETS
from zdbg.targets.builtin.models.engine import (
    COLLECTOR,
    COMPILER,
    COMPILER_GLOBALS_ADDRESS,
    EXECUTOR,
    GC_GLOBALS_ADDRESS,
)
from zdbg.targets.builtin.models.objects import HANDLERS
from zdbg.targets.builtin.models.registries import entry
from zdbg.targets.builtin.symbols.functions import code_address, find_function
from zdbg.vm.globals import CG, EG, EXECUTOR_GLOBALS_ADDRESS
from zdbg.vm.runtime.objects.handlers import std_object_handlers
from zdbg.vm.specialiser.table import handler_name, zend_opcode_handlers, zend_vm_decode
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.object_handlers import ObjectHandlers
from zdbg.vm.values.array import GlobalSymbolTable
from zdbg.vm.values.object import objects_store
from zdbg.vm.values.roots import GC_G

_POINTERS_START = 0x555555B3EC00
_LABELS_ADDRESS = 0x555555B1A120
_STD_HANDLERS_ADDRESS = 0x555555B19F40
_DECODE_ADDRESS = 0x555555A3D0A0

_CORE_CLASSES = """Closure Generator Exception Error Throwable Traversable Iterator ArrayAccess
    Serializable"""
_SPL_CLASSES = """Countable ArrayObject ArrayIterator LogicException RuntimeException
    InvalidArgumentException"""
_CLASS_POINTERS = {
    "zend_standard_class_def": "stdClass",
    "zend_ce_aggregate": "IteratorAggregate",
    "zend_ce_error_exception": "ErrorException",
    "zend_ce_parse_error": "ParseError",
    "zend_ce_type_error": "TypeError",
    "zend_ce_arithmetic_error": "ArithmeticError",
    "zend_ce_division_by_zero_error": "DivisionByZeroError",
    "zend_ce_ClosedGeneratorException": "ClosedGeneratorException",
    **{f"zend_ce_{name.lower()}": name for name in _CORE_CLASSES.split()},
    **{f"spl_ce_{name}": name for name in _SPL_CLASSES.split()},
}
_FUNCTION_POINTERS = {
    "zend_execute_ex": "execute_ex",
    "zend_compile_file": "compile_file",
    "zend_compile_string": "compile_string",
    "gc_collect_cycles": "zend_gc_collect_cycles",
}
_HANDLER_TABLES = {
    b"Closure": "closure_handlers",
    b"Generator": "zend_generator_handlers",
    b"Exception": "default_exception_handlers",
    b"Error": "default_exception_handlers",
}


#: A variable's address, and ways to its type and to what it holds.
_Definition = tuple[int, Callable[[], CType], Callable[[], Any]]


class Variable:
    kind: SymbolKind = "variable"

    def __init__(self, name: str, definition: _Definition) -> None:
        self.name = name
        self.address, self._type, self._content = definition

    @property
    def type(self) -> CType:
        return self._type()

    def place(self) -> int:
        block = Lazy(self._content, self.type.size, nested=not self.type.is_scalar)
        block.symbol = self.name
        return space.place(block, self.address)


def _handler_address(index: int) -> int:
    import zdbg.vm.handlers  # noqa: F401

    return code_address(handler_name(index))


def _struct(address: int, model: Model, thing: object) -> _Definition:
    return (address, lambda: model.type, lambda: Record(model, thing))


def _array(address: int, element: str, count: int, item: Callable[[int], Any]) -> _Definition:
    return (address, lambda: named(element).array(count), lambda: Row(element, lambda: count, item))


def _class_pointer(name: str) -> tuple[Callable[[], CType], Callable[[], Any]]:
    return lambda: named("zend_class_entry *"), lambda: entry(EG.class_table, name.lower().encode())


def _function_pointer(name: str) -> tuple[Callable[[], CType], Callable[[], Any]]:
    def type() -> CType:
        function = find_function(name)
        assert function is not None
        return function.type.pointer

    return type, lambda: code_address(name)


@cache
def global_variables() -> dict[str, Variable]:
    pointers = {
        "zend_opcode_handlers": (lambda: named("const void **"), lambda: _LABELS_ADDRESS),
        **{name: _class_pointer(ce) for name, ce in _CLASS_POINTERS.items()},
        **{name: _function_pointer(to) for name, to in _FUNCTION_POINTERS.items()},
    }
    definitions: dict[str, _Definition] = {
        "executor_globals": _struct(EXECUTOR_GLOBALS_ADDRESS, EXECUTOR, EG),
        "compiler_globals": _struct(COMPILER_GLOBALS_ADDRESS, COMPILER, CG),
        "gc_globals": _struct(GC_GLOBALS_ADDRESS, COLLECTOR, GC_G),
        "std_object_handlers": _struct(_STD_HANDLERS_ADDRESS, HANDLERS, std_object_handlers),
        "labels": _array(
            _LABELS_ADDRESS, "const void *", len(zend_opcode_handlers) + 1, _handler_address
        ),
        "zend_vm_decode": _array(
            _DECODE_ADDRESS, "const int", len(zend_vm_decode), zend_vm_decode.__getitem__
        ),
        "uninitialized_bucket": _array(NO_BUCKETS - 8, "const uint32_t", 2, lambda _: -1),
        **{
            name: (_POINTERS_START + 8 * number, *pointer)
            for number, (name, pointer) in enumerate(pointers.items())
        },
    }
    return {name: Variable(name, definition) for name, definition in definitions.items()}


def place_variable_at(address: int) -> None:
    below = [(v.address, name) for name, v in global_variables().items() if v.address <= address]
    if below:
        global_variables()[max(below)[1]].place()


def _ancestor(ce: ClassEntry) -> ClassEntry:
    return _ancestor(ce.parent) if ce.parent else ce


def _handlers_address(handlers: ObjectHandlers) -> int:
    if handlers is std_object_handlers:
        return _STD_HANDLERS_ADDRESS
    block = Record(HANDLERS, handlers)
    for obj in filter(None, objects_store.object_buckets):
        if obj.handlers is handlers:
            block.symbol = _HANDLER_TABLES.get(_ancestor(obj.ce).name.val)
            break
    return space.place(block)


LOCATORS: Locators = {
    ObjectHandlers: _handlers_address,
    GlobalSymbolTable: lambda table: table.address,
}
