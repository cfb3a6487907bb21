"""The engine's functions as C symbols. An index of the sources saves importing them."""

from __future__ import annotations

import os
import re
import sys
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import Any

import zdbg.vm
from zdbg.cache import cached, fingerprint, python_files
from zdbg.cview.datatypes.ctype import INT, VOID, CType, function_type
from zdbg.cview.facts.handlers import HandlerName, parse_handler
from zdbg.cview.target import SymbolKind
from zdbg.targets.builtin.facts.table import named
from zdbg.targets.builtin.symbols.locals import c_locals
from zdbg.targets.builtin.symbols.prototypes import (
    C_NAMES,
    PROTOTYPES,
    Declared,
    Prototype,
    prototypes,
    symbol_for,
)
from zdbg.targets.builtin.symbols.signatures import signature_of, variable_names
from zdbg.vm.opcodes import OPCODE_NAMES, OPCODES
from zdbg.vm.specialiser.definitions import KIND_NAMES, helpers
from zdbg.vm.specialiser.table import handler_by_name, handler_names, helper_by_name, helper_copies

VM_FOLDER = os.path.dirname(zdbg.vm.__file__)
_PACKAGE_PREFIX = os.path.dirname(VM_FOLDER) + os.sep

#: Python's side of the engine, which has no counterpart in C.
_PLUMBING = (
    *(f"vm/{name}.py" for name in ("clock", "hooks", "macro", "outside")),
    "vm/specialiser/",
    "vm/stdlib/builtin/",
)
#: Of these files, only the functions with Zend's names count.
_NOT_PLUMBING = ("vm/specialiser/table.py", "vm/stdlib/builtin/parameters.py")

#: C functions that the engine does without, but whose addresses its structs hold.
_BODILESS = (
    "_zval_ptr_dtor_wrapper",
    "_zval_internal_ptr_dtor_wrapper",
    "destroy_zend_class",
    "free_zend_constant",
    "free_string_zval",
    "list_entry_destructor",
    "plist_entry_destructor",
    "zend_class_serialize_deny",
    "zend_class_unserialize_deny",
    "zend_destroy_property_info_internal",
    "zend_std_object_get_class_name",
)

_BODILESS_START = 0x555555558000
_FUNCTIONS_START = 0x555555560000
_HANDLERS_START = 0x555555800000
_CODE_END = 0x555555A20000
_BYTES_PER_LINE = 8
_HANDLER_SIZE = 0x100
_KINDS = ["", *KIND_NAMES.values()]

_DEFINITION = r"""(?mx)
    ^(?P<macro>@macro\n)?def\ (?P<function>\w+)\(
    | ^@builtin_class\(\s*"(?P<class>\w+)"
    | ^\ {4}@method\b(?s:.*?)^\ {4}def\ (?P<method>\w+)"""


class EngineFunction:
    """A handler, a built-in's body or any other function of the engine."""

    def __init__(
        self, name: str, file: str, line: int, address: int, python_name: str = ""
    ) -> None:
        self.python_name = python_name or name
        #: C has no such function. A helper has no frame in `bt`, and is known only by its place.
        self.is_helper = not name
        self.name = name or python_name
        #: As shown: `vm/runtime/execution/executor.py`.
        self.file = file
        self.path = _PACKAGE_PREFIX + file
        #: The line of its `def`, or for a handler of its decorator.
        self.line = line
        self.address = address

    @cached_property
    def opcode(self) -> str | None:
        handler = parse_handler(self.name)
        return handler.opcode if handler else None

    @property
    def kind(self) -> SymbolKind:
        if self.opcode:
            return "handler"
        return "builtin" if self.name.startswith(("zif_", "zim_")) else "function"

    @property
    def prototype(self) -> Prototype | None:
        return None if self.kind != "function" or self.is_helper else prototypes().get(self.name)

    @property
    def type(self) -> CType:
        if self.prototype:
            return self.prototype.type
        if self.kind == "builtin":
            return function_type(VOID, [named("zend_execute_data *"), named("zval *")])
        if self.kind == "handler":
            return function_type(INT, [named("zend_execute_data *")])
        return signature_of(self.name, self.function)

    @property
    def c_locals(self) -> dict[str, Declared]:
        return {} if self.is_helper else c_locals(self.name)

    def variable_names(self) -> list[str]:
        in_c = (
            self.prototype.parameters
            if self.prototype
            else ["return_value"] * (self.kind == "builtin")
        )
        return list(dict.fromkeys([*variable_names(self.function.__code__), *in_c, *self.c_locals]))

    @cached_property
    def function(self) -> Any:
        if self.kind == "handler":
            return handler_by_name(self.name)
        if "_helper_SPEC_" in self.name:
            return helper_by_name(self.name)
        if self.name.startswith("zim_"):
            from zdbg.vm.stdlib.builtin import builtin_body

            return builtin_body(self.python_name)
        module = "zdbg." + self.file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        __import__(module)
        function = vars(sys.modules[module])[self.python_name]
        return getattr(function, "__wrapped__", function)

    def pc(self, line: int) -> int:
        """The address of the code of one of its lines."""
        distance = max(line - self.line, 0)
        if self.address >= _HANDLERS_START:
            return self.address + min(3 * distance, _HANDLER_SIZE - 1)
        return self.address + _BYTES_PER_LINE * distance


class Bodiless:
    """A C function that the engine does without, and that only has an address."""

    kind: SymbolKind = "function"

    def __init__(self, name: str) -> None:
        self.name, self.address = name, code_address(name)

    @property
    def type(self) -> CType:
        return named("dtor_func_t").target


class _Index:
    def __init__(
        self,
        names: list[str],
        python_names: list[str],
        files: list[str],
        lines: list[int],
        starts: list[int],
    ) -> None:
        """A column for each fact, which loads quicker than a row for each function.

        A helper's name is empty.
        """
        self.python_names = python_names
        self.names, self.files, self.lines, self.starts = names, files, lines, starts

    def entry(self, number: int) -> EngineFunction:
        return EngineFunction(
            self.names[number],
            self.files[number],
            self.lines[number],
            self.starts[number],
            self.python_names[number],
        )

    def named(self, name: str) -> Iterator[EngineFunction]:
        number = -1
        for _ in range(self.names.count(name)):
            number = self.names.index(name, number + 1)
            yield self.entry(number)


@cache
def symbol_index() -> _Index:
    paths = [_PACKAGE_PREFIX + file for file in source_files()]
    return _Index(*cached("symbols", fingerprint([*paths, __file__, C_NAMES, PROTOTYPES]), _scan))


@cache
def source_files() -> list[str]:
    """The engine's files, as they are shown."""
    files = map(shown_file, python_files(VM_FOLDER))
    return sorted(file for file in files if not is_plumbing(file))


def is_plumbing(file: str) -> bool:
    return not file.startswith("vm/") or (file.startswith(_PLUMBING) and file not in _NOT_PLUMBING)


def shown_file(path: str) -> str:
    return path.removeprefix(_PACKAGE_PREFIX)


def _scan() -> tuple[list[str], list[str], list[str], list[int], list[int]]:
    names, python_names, files, lines, starts = [], [], [], [], []
    start = _FUNCTIONS_START
    for file in source_files():
        with open(_PACKAGE_PREFIX + file, encoding="utf-8") as source:
            text = source.read()
        for name, line, is_macro in _definitions(text):
            if file in _NOT_PLUMBING and not name.lower().startswith("zend_"):
                continue
            names.append("" if is_macro else symbol_for(name) or "")
            python_names.append(name)
            files.append(file)
            lines.append(line)
            starts.append(
                start + _BYTES_PER_LINE * line + zlib.crc32(name.encode()) % _BYTES_PER_LINE
            )
        start += _BYTES_PER_LINE * (text.count("\n") + 2)
    return names, python_names, files, lines, starts


def _definitions(text: str) -> Iterator[tuple[str, int, bool]]:
    class_name = ""
    for found in re.finditer(_DEFINITION, text):
        if found["class"]:
            class_name = found["class"]
        else:
            name = found["function"] or f"zim_{class_name}_{found['method']}"
            yield name, text.count("\n", 0, found.end()) + 1, bool(found["macro"])


def is_definition(name: str) -> bool:
    """Whether this is the function that an opcode's handlers are made from."""
    return name.endswith("_HANDLER") and name.removesuffix("_HANDLER") in OPCODES


@cache
def find_function(name: str) -> EngineFunction | None:
    if parse_handler(name):
        return _find_handler(name)
    if "_helper_SPEC_" in name:
        return _find_helper(name)
    if name.startswith("zif_") and name not in symbol_index().names:
        from zdbg.vm.stdlib.builtin import builtin_body

        body = builtin_body(name)  # an alias
        return body and find_function(body.__name__)
    return None if is_definition(name) or not name else next(symbol_index().named(name), None)


def behind_macro(name: str) -> EngineFunction | None:
    """The function that is written under this name, if its symbol is another."""
    index = symbol_index()
    found = index.entry(index.python_names.index(name)) if name in index.python_names else None
    return found if found and not found.is_helper and found.name != name else None


def _find_handler(name: str) -> EngineFunction | None:
    import zdbg.vm.handlers  # noqa: F401

    if (handler := handler_by_name(name)) is None:
        return None
    code = handler.__code__
    return EngineFunction(
        name, shown_file(code.co_filename), code.co_firstlineno, code_address(name)
    )


def _find_helper(name: str) -> EngineFunction | None:
    import zdbg.vm.handlers  # noqa: F401

    return _helper_copy(name) if name in helper_copies(name.partition("_SPEC_")[0]) else None


def _helper_copy(name: str) -> EngineFunction:
    """The specialised copies of a helper lie where its definition does."""
    index = symbol_index()
    written = index.entry(index.python_names.index(name.partition("_SPEC_")[0]))
    return EngineFunction(name, written.file, written.line, written.address)


def function_names() -> list[str]:
    import zdbg.vm.handlers  # noqa: F401

    return sorted(
        {
            *handler_names(),
            *(name for helper in helpers for name in helper_copies(helper)),
            *(name for name in symbol_index().names if name and not is_definition(name)),
        }
    )


def all_functions(with_helpers: bool = False) -> list[EngineFunction]:
    """Each function once, and each handler at the place of its definition, without making any."""
    index = symbol_index()
    entries = [
        index.entry(number) for number, name in enumerate(index.names) if name or with_helpers
    ]
    definitions = {entry.name: entry for entry in entries if is_definition(entry.name)}
    for name in function_names():
        handler = parse_handler(name)
        if handler and (made_from := definitions.get(f"{handler.opcode}_HANDLER")):
            entries.append(EngineFunction(name, made_from.file, made_from.line, code_address(name)))
        elif "_helper_SPEC_" in name:
            entries.append(_helper_copy(name))
    return [entry for entry in entries if not is_definition(entry.name)]


def function_at(file: str, line: int) -> EngineFunction | None:
    """The last function that starts at or before a line. It may be an opcode's definition.

    `file` is a path, or the end of one.
    """
    index = symbol_index()
    file = next(
        (known for known in source_files() if f"/{known}".endswith(f"/{shown_file(file)}")), ""
    )
    first, end = bisect_right(index.files, file[:-1]), bisect_right(index.files, file)
    number = bisect_right(index.lines, line, first, end) - 1
    return index.entry(number) if file and number >= first else None


def function_of(function: Callable[..., Any]) -> EngineFunction | None:
    """The symbol of a Python function, if it has one."""
    function = getattr(function, "body", function)
    code = getattr(function, "__code__", None)
    if code is None or parse_handler(code.co_name):
        return code and find_function(code.co_name)
    return defined_at(code.co_name, code.co_filename, code.co_firstlineno)


@cache
def defined_at(name: str, path: str, line: int) -> EngineFunction | None:
    """The symbol of a function or a built-in method, whose first line may be a decorator's."""
    file, index = shown_file(path), symbol_index()
    first, end = bisect_right(index.files, file[:-1]), bisect_right(index.files, file)
    for number in range(bisect_right(index.lines, line - 1, first, end), end)[:1]:
        known = index.python_names[number]
        if known == name or (known.startswith("zim_") and known.endswith(f"_{name}")):
            return index.entry(number)
    return None


def code_address(name: str) -> int:
    """The address of a function that is known to exist, without loading it."""
    if name in _BODILESS:
        return _BODILESS_START + 0x2A * _BODILESS.index(name)
    if (handler := parse_handler(name)) is None:
        return symbol_index().starts[symbol_index().python_names.index(name)]
    first, second = map(_KINDS.index, [*handler.variant, "", ""][:2])
    slot = (OPCODES[handler.opcode] * len(_KINDS) + first) * len(_KINDS) + second
    return _HANDLERS_START + _HANDLER_SIZE * slot


def find_bodiless(name: str) -> Bodiless | None:
    return Bodiless(name) if name in _BODILESS else None


def code_symbol(address: int) -> tuple[str, int] | None:
    """The function that an address lies in, and how far into it."""
    if not _BODILESS_START <= address < _CODE_END:
        return None
    if address >= _HANDLERS_START:
        slot, offset = divmod(address - _HANDLERS_START, _HANDLER_SIZE)
        slot, second = divmod(slot, len(_KINDS))
        opcode, first = divmod(slot, len(_KINDS))
        if opcode not in OPCODE_NAMES:
            return None
        variant = tuple(filter(None, (_KINDS[first], _KINDS[second])))
        return str(HandlerName(OPCODE_NAMES[opcode], variant)), offset
    if address < _FUNCTIONS_START:
        number, offset = divmod(address - _BODILESS_START, 0x2A)
        return (_BODILESS[number], offset) if number < len(_BODILESS) else None
    index = symbol_index()
    number = bisect_right(index.starts, address) - 1
    offset = address - index.starts[number]
    return (index.entry(number).name, offset) if 0 <= offset < 0x1000 else None
