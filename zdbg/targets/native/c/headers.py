"""What the headers that are installed with a PHP say of its handlers."""

from __future__ import annotations

import re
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
