"""Recognises a name of the engine that only a later version of PHP has."""

from __future__ import annotations

import os

from zdbg.cview.facts.handlers import parse_handler
from zdbg.cview.facts.recorded import FOLDER, recorded_facts, recorded_versions
from zdbg.cview.facts.table import Facts


def later_name_note(name: str, facts: Facts) -> str | None:
    """Versions before 7.4 have no table, so it may be older than the first one that has it."""
    version = ".".join(facts.version.split(".")[:2])
    handler = parse_handler(name)
    name = handler.opcode if handler else name
    if _has(facts, name):
        return None
    if version == "7.0" and name in _old_names():
        return "PHP 7.0.12 has it, but zdbg's engine does without; `--php` debugs a real PHP"
    for later in recorded_versions():
        if later > version and (newer := recorded_facts(later)) and _has(newer, name):
            return f"{name} needs a later PHP, such as {later}; this is the PHP {version} engine"
    return None


def _old_names() -> list[str]:
    """The built-in engine's facts are not all of 7.0's. These are the rest that later ones have."""
    with open(os.path.join(FOLDER, "7.0-names.txt"), encoding="ascii") as file:
        return file.read().split()


def _has(facts: Facts, name: str) -> bool:
    tables = facts.opcodes, facts.functions, facts.macros, facts.constants, facts.variables
    return any(name in table for table in (*tables, facts.types.enumerators))
