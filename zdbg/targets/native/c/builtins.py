"""The C function behind each built-in, from the engine's tables of functions and classes."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.cview.facts.table import Facts
from zdbg.targets.native.c.inferior import Inferior
from zdbg.targets.native.c.reader import Reader, member

PREFIXES = "zif_", "zim_"
_FUNCTION, _CLASS = "zend_internal_function", "zend_class_entry"


def builtin_addresses(facts: Facts, inferior: Inferior) -> Iterator[tuple[str, int]]:
    """Named as PHP's macros name them. An alias comes after the function that it stands for."""
    reader, constants = Reader(facts, inferior), facts.constants
    read = reader.number

    def name(string: int) -> str:
        return reader.string(string).decode("latin-1").replace("\\", "_")

    def functions(table: int, prefix: str, scope: int) -> Iterator[tuple[str, int]]:
        for at in reader.pointers(table):
            is_own = read(_FUNCTION, at, "scope") == scope
            if is_own and read(_FUNCTION, at, "type") == constants["ZEND_INTERNAL_FUNCTION"]:
                if handler := read(_FUNCTION, at, "handler"):
                    yield prefix + name(read(_FUNCTION, at, "function_name")), handler

    compiler = "zend_compiler_globals", inferior.symbols["compiler_globals"]
    yield from functions(read(*compiler, "function_table"), "zif_", 0)
    for ce in reader.pointers(read(*compiler, "class_table")):
        if read(_CLASS, ce, "type") == constants["ZEND_INTERNAL_CLASS"]:
            methods = ce + member(facts, _CLASS, "function_table")[0]
            yield from functions(methods, f"zim_{name(read(_CLASS, ce, 'name'))}_", ce)
