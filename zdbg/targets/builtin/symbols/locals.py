"""The locals that the engine's functions have in C, from `locals.txt`."""

from __future__ import annotations

import os
from functools import cache

from zdbg.targets.builtin.symbols.prototypes import Declared, split_declaration, table_lines

_LOCALS = os.path.join(os.path.dirname(__file__), "locals.txt")


@cache
def c_locals(function: str) -> dict[str, Declared]:
    """By name. The source of one that has no expression is empty."""
    written, specialised, kinds = function.partition("_SPEC_")
    found = {}
    for entry in filter(None, _table().get(written, "").split("; ")):
        declaration, _, source = entry.partition(" = ")
        type, name = split_declaration(declaration)
        found[name] = Declared(type, source)
    if specialised and (words := [word for word in kinds.split("_") if word != "HANDLER"]):
        for name, kind in (("free_op1", words[0]), ("free_op2", words[-1])):
            if kind not in ("TMP", "VAR", "TMPVAR"):
                found.pop(name, None)
    return found


@cache
def _table() -> dict[str, str]:
    return dict(line.split(": ", 1) for line in table_lines(_LOCALS))
