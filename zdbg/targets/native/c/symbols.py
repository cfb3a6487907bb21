"""Functions and variables: addresses from the program, and types from the table of facts.

A stripped program names neither its handlers nor its built-ins, but its own tables lead to them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property

from zdbg.cview.datatypes.ctype import C_TYPES, CType
from zdbg.cview.facts.handlers import Definition, parse_handler
from zdbg.cview.facts.table import Facts
from zdbg.cview.stop import REGISTERS
from zdbg.cview.target import Position, SymbolKind
from zdbg.targets.native.c.builtins import PREFIXES, builtin_addresses
from zdbg.targets.native.c.inferior import Inferior
from zdbg.targets.native.process import elf
from zdbg.targets.native.process.backtrace import function_start
from zdbg.targets.native.process.symbols import Symbol, Symbols
from zdbg.targets.native.process.x86 import byte_loaded_by

_VOID = "primitive", "void"
_HANDLER = C_TYPES.of(("function", _VOID, ()))
#: Of a function that no header declares.
UNKNOWN_FUNCTION = C_TYPES.of(("function", _VOID, (("...",),)))


class NativeSymbol:
    file = ""
    line = 0

    def __init__(
        self,
        name: str,
        address: int,
        kind: SymbolKind,
        type: CType,
        parameters: tuple[str, ...] = (),
        definition: Definition | None = None,
    ) -> None:
        self.name, self.address, self.kind, self.type = name, address, kind, type
        #: A function's, in order. One that has no name is "".
        self.parameters = parameters
        self.definition = definition

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NativeSymbol) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def opcode(self) -> str | None:
        return self.definition and self.definition.opcodes[0]

    def variable_names(self) -> list[str]:
        if self.definition is None:
            return list(filter(None, self.parameters))
        return [*REGISTERS, *dict.fromkeys(o.variable for o in self.definition.operands)]


class _Unnamed:
    """Where a kind of function lies that a stripped program has no symbols for."""

    def __init__(self, functions: Iterable[tuple[str, int]]) -> None:
        last_first = list(functions)[::-1]
        self.addresses = dict(last_first)
        self.names = {address: name for name, address in last_first}


class _Program:
    """What is learnt from one start of PHP. It holds for all copies of that process."""

    def __init__(self, facts: Facts, inferior: Inferior) -> None:
        self.files = inferior.symbols
        self.found: dict[str, NativeSymbol | None] = {}
        self.builtins: _Unnamed | None = None
        self._slots = facts.handlers, inferior.handlers

    @cached_property
    def handlers(self) -> _Unnamed:
        return _Unnamed(zip(*self._slots, strict=False))

    @cached_property
    def cold_executor(self) -> int | None:
        """Where the part of execute_ex starts that has the rarely used handlers, if unnamed."""
        labels = (label for label in self.handlers.names if not self.files.at(label))
        return function_start(self.files.program, label) if (label := next(labels, 0)) else None


class NativeSymbols:
    def __init__(
        self,
        facts: Facts,
        inferior: Callable[[], Inferior | None],
        sample: Callable[[], AbstractContextManager[Inferior]],
    ) -> None:
        self._facts, self._inferior, self._sample = facts, inferior, sample
        self._known: _Program | None = None

    @property
    def _program(self) -> _Program:
        inferior, known = self._inferior(), self._known
        if known is None or (inferior and inferior.symbols is not known.files):
            with self._process() as process:
                known = self._known = _Program(self._facts, process)
                process.symbols.refresh()
        return known

    def learn(self) -> None:
        """From a process that is there anyway, so that none has to be started for it."""
        _ = self._program

    @property
    def _builtins(self) -> _Unnamed:
        if (program := self._program).builtins is None:
            with self._process() as process:
                program.builtins = _Unnamed(builtin_addresses(self._facts, process))
        return program.builtins

    def _process(self) -> AbstractContextManager[Inferior]:
        inferior = self._inferior()
        return nullcontext(inferior) if inferior else self._sample()

    def find(self, name: str) -> NativeSymbol | None:
        program = self._program
        if name not in program.found:
            program.found[name] = self._search(name, program.files)
        return program.found[name]

    def at(self, address: int) -> Position | None:
        files = self._program.files
        if name := self._program.handlers.names.get(address):
            return Position(name, 0, True)
        if symbol := files.at(address):
            return Position(symbol.name, address - symbol.address, symbol.kind != elf.VARIABLE)
        module = files.module_at(address)
        if not module or not any(address in code for code in module.segments("x")):
            return None
        names = self._builtins.names
        start = address if address in names else function_start(module, address)
        return Position(names[start], address - start, True) if start in names else None

    def function_at(self, address: int) -> str | None:
        """As `at`, but the parts that the compiler has split off a function count as that."""
        program = self._program
        if symbol := program.files.at(address):
            return symbol.name.removesuffix(".cold")
        if (module := program.files.module_at(address)) is None:
            return None
        start = function_start(module, address)
        if start is not None and start == program.cold_executor:
            return "execute_ex"
        return self._builtins.names.get(start or 0)

    def names(self) -> Iterable[str]:
        own = (name for name in self._program.files.program.image.symbols if name.isidentifier())
        return dict.fromkeys(
            [*own, "gc_globals", *self._program.handlers.addresses, *self._builtins.addresses]
        )

    def variables(self) -> Iterator[NativeSymbol]:
        return filter(None, map(self.find, self._facts.variables))

    def functions(self) -> Iterator[NativeSymbol]:
        return (s for s in map(self.find, self.names()) if s and s.kind != "variable")

    def source_files(self) -> list[str]:
        return []

    def _search(self, name: str, files: Symbols) -> NativeSymbol | None:
        if name.endswith("_HANDLER") and (address := self._program.handlers.addresses.get(name)):
            handler = parse_handler(name)
            definition = self._facts.definitions.get(handler.opcode) if handler else None
            return NativeSymbol(name, address, "handler", _HANDLER, definition=definition)
        if name.startswith(PREFIXES):
            named = files.program.image.symbols.get(name) and files.find(name)
            if address := named.address if named else self._builtins.addresses.get(name):
                type = self._facts.types.named("zif_handler").target
                return NativeSymbol(
                    name, address, "builtin", type, ("execute_data", "return_value")
                )
        symbol = files.find(name)
        if symbol is None and name == "gc_globals":
            symbol = self._collector()
        # The address of such a function is that of the code which chooses it.
        return self._typed(symbol) if symbol and symbol.kind != elf.CHOSEN_AT_RUN_TIME else None

    def _collector(self) -> Symbol | None:
        """It is static, but the exported gc_enabled() does no more than load one of its members."""
        function, type = self._program.files.find("gc_enabled"), self._facts.variables["gc_globals"]
        assert function
        with self._process() as process:
            member = byte_loaded_by(process.read(function.address, 16), function.address)
        if member is None:
            return None
        start = member - self._facts.types.of(type).members["gc_enabled"].offset
        return function._replace(name="gc_globals", address=start, kind=elf.VARIABLE)

    def _typed(self, symbol: Symbol) -> NativeSymbol:
        facts, name = self._facts, symbol.name
        if symbol.kind == elf.VARIABLE:
            spec = facts.variables.get(name, ("array", ("primitive", "unsigned char"), None))
            if spec[0] == "array" and spec[2] is None:
                spec = "array", spec[1], symbol.size // (facts.types.of(spec[1]).size or 1)
            return NativeSymbol(name, symbol.address, "variable", facts.types.of(spec))
        if (signature := facts.functions.get(name)) is None:
            return NativeSymbol(name, symbol.address, "function", UNKNOWN_FUNCTION)
        type = facts.types.of(signature.type)
        return NativeSymbol(name, symbol.address, "function", type, signature.parameters)
