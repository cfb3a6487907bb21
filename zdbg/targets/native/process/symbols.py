"""Names and addresses in a running program and its shared libraries."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from zdbg.targets.native.process import elf
from zdbg.targets.native.process.memory import PAGE, Mapping


class Symbol(NamedTuple):
    name: str
    address: int
    size: int
    kind: int  # one of elf.py's
    path: str


class Module(NamedTuple):
    """A file as it is loaded."""

    image: elf.Image
    bias: int

    def symbol(self, name: str, address: int, size: int, kind: int) -> Symbol:
        return Symbol(name, address + self.bias, size, kind, self.image.path)

    def segments(self, letter: str = "r") -> list[range]:
        """Those that have this permission."""
        return [
            range(start + self.bias, end + self.bias)
            for start, end, permissions in self.image.segments
            if letter in permissions
        ]


class Symbols:
    """A library's symbols are read when a search first gets to it."""

    def __init__(self, program: str, mappings: Callable[[], list[Mapping]]) -> None:
        self._mappings = mappings
        self._starts: dict[str, int] = {}
        self._modules: dict[str, Module | None] = {}
        self.refresh()
        module = self._module(program)
        assert module
        self.program = module

    def refresh(self) -> None:
        """Learns of libraries that were loaded since. Those now gone are kept, for the past."""
        mappings = self._mappings()
        code = {mapping.path for mapping in mappings if "x" in mapping.permissions}
        for mapping in mappings:
            if mapping.offset == 0 and mapping.path in code and mapping.path.startswith("/"):
                self._starts.setdefault(mapping.path, mapping.start)

    def modules(self) -> Iterator[Module]:
        """The program, and then its libraries."""
        yield self.program
        self.refresh()
        for path in reversed(self._starts):
            if (module := self._module(path)) and module is not self.program:
                yield module

    def find(self, name: str) -> Symbol | None:
        for module in self.modules():
            if found := module.image.symbols.get(name):
                return module.symbol(name, *found)
        return None

    def __getitem__(self, name: str) -> int:
        if symbol := self.find(name):
            return symbol.address
        raise KeyError(name)

    def at(self, address: int) -> Symbol | None:
        """The function or variable that holds an address."""
        module = self.module_at(address)
        found = module.image.symbol_at(address - module.bias) if module else None
        return module.symbol(*found) if module and found else None

    def module_at(self, address: int) -> Module | None:
        below = [(start, path) for path, start in self._starts.items() if start <= address]
        module = self._module(max(below)[1]) if below else None
        return module if module and any(address in part for part in module.segments()) else None

    def _module(self, path: str) -> Module | None:
        if path not in self._modules:
            self._modules[path] = None
            if (image := elf.image(path)) and image.segments:
                bias = self._starts[path] - (image.segments[0][0] & -PAGE)
                self._modules[path] = Module(image, bias)
        return self._modules[path]
