"""What the headers that are installed with a PHP say of its handlers."""

from __future__ import annotations

import glob
import os
import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

VM_DEFINITIONS = "Zend/zend_vm_def.h"
VM_HANDLERS = "Zend/zend_vm_handlers.h"

_SECTION = re.compile(r"^ZEND_VM_(\w*(?:HANDLER|HELPER))\((.*)\)\s*?\n(?s:.*?)^\}", re.MULTILINE)
#: A comma that is in no parentheses.
_COMMA = re.compile(r",\s*(?![^()]*\))")


class Section(NamedTuple):
    """A handler's or a helper's definition in zend_vm_def.h."""

    #: Those that it runs: none for a helper, and maybe several for one that is for known types.
    opcodes: tuple[str, ...]
    #: What follows its name, such as `CONST|CV` and `SPEC(RETVAL)`.
    flags: tuple[str, ...]
    lines: range
    text: str


class Source(NamedTuple):
    path: str
    lines: range


def installed_headers(program: str, release: str) -> str | None:
    """The folder beside a binary's `bin` that has the headers of that very release, if any."""
    prefix = glob.escape(os.path.dirname(os.path.dirname(os.path.realpath(program))))
    # Debian has include/php/20220829, and Alpine include/php82.
    for pattern in ("include/php*", "include/php*/*"):
        for path in sorted(glob.glob(f"{prefix}/{pattern}/main/php_version.h")):
            if f'#define PHP_VERSION "{release}"' in _text(path):
                return os.path.dirname(os.path.dirname(path))
    return None


def find_definition(program: str, release: str, name: str) -> Source | None:
    """Of an opcode such as ZEND_ECHO, a handler, or a helper that handlers share."""
    if (folder := installed_headers(program, release)) is None:
        return None
    path = os.path.join(folder, VM_DEFINITIONS)
    lines = _lines_of_sections(path).get(name.partition("_SPEC")[0])
    return Source(path, lines) if lines else None


@cache
def _lines_of_sections(path: str) -> dict[str, range]:
    return {name: section.lines for name, section in sections(_text(path)).items()}


def _text(path: str) -> str:
    """A package may leave a header out."""
    with suppress(OSError), open(path, encoding="latin-1") as file:
        return file.read()
    return ""


def sections(definitions: str) -> dict[str, Section]:
    found, line, position = {}, 1, 0
    for match in _SECTION.finditer(definitions):
        line += definitions.count("\n", position, match.start())
        position = match.start()
        words = _COMMA.split(match[2])
        opcodes: list[str]
        if "HELPER" in match[1]:
            at, opcodes = 0, []
        elif "TYPE_SPEC" in match[1]:
            at, opcodes = 2, words[0].split("|")
        else:
            at, opcodes = 1, [words[1]]
        lines = range(line, line + match[0].count("\n") + 1)
        found[words[at]] = Section(tuple(opcodes), tuple(words[at + 1 :]), lines, match[0])
    return found


def slot_names(handlers: str) -> list[str]:
    """The handler in each slot, from zend_vm_handlers.h."""
    rows = re.findall(r"_\((\d+)(\+1)?, (\w+)\)", handlers)
    names = {int(slot) + bool(after): name for slot, after, name in rows}
    return [f"{names.get(slot, 'ZEND_NULL')}_HANDLER" for slot in range(max(names, default=-1) + 1)]
