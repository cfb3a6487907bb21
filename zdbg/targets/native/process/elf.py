"""What zdbg needs from a program or a shared library, read once and kept in the cache."""

from __future__ import annotations

import bisect
import functools
import os
import struct
import zlib
from typing import Any

from zdbg.cache import cached, fingerprint

FUNCTION, VARIABLE, CHOSEN_AT_RUN_TIME = 2, 1, 10  # STT_FUNC, STT_OBJECT, STT_GNU_IFUNC

_SYMBOL = struct.Struct("<IBxHQQ")
_LOCAL = 0


class Image:
    """Addresses are the file's own, before it is loaded."""

    def __init__(self, path: str, facts: dict[str, Any]) -> None:
        self.path = path
        self.machine: str = facts["machine"]
        self.segments: list[tuple[int, int, str]] = facts["segments"]  # start, end, "r-x"
        self.symbols: dict[str, tuple[int, int, int]] = facts["symbols"]  # address, size, kind
        self._namesakes: list[tuple[str, tuple[int, int, int]]] = facts["namesakes"]

    @functools.cached_property
    def _by_address(self) -> list[tuple[int, int, int, str, int]]:
        # Of several names for one place, the one with the fewest underscores sorts last, and
        # not one that the compiler has made up, such as `f.localalias`.
        return sorted(
            (address, size, len(name.lstrip("_")) - len(name) - name.count("."), name, kind)
            for name, (address, size, kind) in (*self.symbols.items(), *self._namesakes)
        )

    def symbol_at(self, address: int) -> tuple[str, int, int, int] | None:
        """Name, address, size and kind. A stripped function never takes its neighbour's name."""
        index = bisect.bisect(self._by_address, (address + 1,))
        if index:
            start, size, _, name, kind = self._by_address[index - 1]
            if address < start + max(size, 1):
                return name, start, size, kind
        return None


def is_elf(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(4) == b"\x7fELF"
    except OSError:
        return False


def cache_name(kind: str, path: str) -> str:
    """A way through /proc has a pid in it, and leads to the same file for each worker."""
    if path.startswith("/proc/"):
        path = f"/proc{os.path.realpath(path)}"
    return f"{kind}-{os.path.basename(path)}-{zlib.crc32(os.fsencode(path)):08x}"


def stamp(path: str, reader: str) -> str:
    """Changes with a file, by whatever way it is reached, and with the module that reads it."""
    status = os.stat(path)
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {fingerprint([reader])}"


def image(path: str) -> Image | None:
    """None if the file is missing, damaged or of another format."""
    return _image(path, stamp(path, __file__)) if is_elf(path) else None


@functools.cache
def _image(path: str, version: str) -> Image | None:
    facts = cached(cache_name("elf", path), version, lambda: _read(path))
    return Image(path, facts) if facts else None


def _read(path: str) -> dict[str, Any] | None:
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    with open(path, "rb") as file:
        try:
            elf = ELFFile(file)
            segments = [
                (s["p_vaddr"], s["p_vaddr"] + s["p_memsz"], _permissions(s["p_flags"]))
                for s in elf.iter_segments("PT_LOAD")
            ]
            symbols, namesakes = _symbols(elf) if elf.elfclass == 64 else ({}, [])
        except (ELFError, struct.error, ValueError):
            return None
    machine = elf["e_machine"] if elf.elfclass == 64 else "a 32-bit processor"
    return {"machine": machine, "segments": segments, "symbols": symbols, "namesakes": namesakes}


def _permissions(flags: int) -> str:
    return "".join(letter if flags & 4 >> bit else "-" for bit, letter in enumerate("rwx"))


def _symbols(elf: Any) -> tuple[dict[str, Any], list[Any]]:
    """Those that a name stands for, and the static or outdated ones whose name is taken."""
    versions = elf.get_section_by_name(".gnu.version")
    found = []
    for table in (*elf.iter_sections("SHT_DYNSYM"), *elf.iter_sections("SHT_SYMTAB")):
        names = table.stringtable.data()
        version_bytes = versions.data() if versions and table["sh_type"] == "SHT_DYNSYM" else b""
        # pyelftools' own iteration over PHP's 20,000 symbols would take seconds.
        for index, entry in enumerate(_SYMBOL.iter_unpack(table.data())):
            name_at, info, section, address, size = entry
            if section and address and info & 15 in (FUNCTION, VARIABLE, CHOSEN_AT_RUN_TIME):
                name = names[name_at : names.index(0, name_at)].decode(errors="replace")
                outdated = version_bytes[2 * index + 1 : 2 * index + 2] >= b"\x80"
                rank = outdated or info >> 4 == _LOCAL
                found.append((rank, name.partition("@")[0], (address, size, info & 15)))
    symbols: dict[str, Any] = {}
    namesakes = []
    for _, name, symbol in sorted(found, key=lambda item: item[0]):
        if symbols.setdefault(name, symbol) != symbol:
            namesakes.append((name, symbol))
    return symbols, namesakes
