"""What C calls the engine's functions, and the prototypes of those whose parameters differ."""

from __future__ import annotations

import os
import re
from functools import cache, cached_property
from typing import NamedTuple

from zdbg.cview.datatypes.ctype import CType, function_type
from zdbg.targets.builtin.facts.table import named

C_NAMES = os.path.join(os.path.dirname(__file__), "c_names.txt")
PROTOTYPES = os.path.join(os.path.dirname(__file__), "prototypes.txt")


class Declared(NamedTuple):
    """A parameter or the result."""

    type_name: str
    #: The Python expression that gives its value.
    source: str

    @property
    def type(self) -> CType:
        return named(self.type_name)


class Prototype:
    def __init__(self, kind: str, line: str) -> None:
        self.is_plumbing = kind == "[plumbing]"
        head, _, rest = line.partition("(")
        self._parameters, _, clauses = rest.partition(")")
        self._result, self.name = split_declaration(head)
        self._clauses = dict(re.findall(r"(\w+)=([^;]+)", clauses))
        self.python_name = self._clauses.get("def")

    @cached_property
    def parameters(self) -> dict[str, Declared]:
        declarations = map(split_declaration, filter(None, self._parameters.split(", ")))
        return {name: Declared(type, self._clauses.get(name, name)) for type, name in declarations}

    @property
    def result(self) -> Declared:
        return Declared(self._result, self._clauses.get("return", "result"))

    @property
    def type(self) -> CType:
        return function_type(self.result.type, [it.type for it in self.parameters.values()])


def split_declaration(declaration: str) -> tuple[str, str]:
    type, name = re.split(r"(?=\b\w+$)", declaration)
    return type.strip(), name


@cache
def prototypes() -> dict[str, Prototype]:
    found, kind = {}, ""
    for line in table_lines(PROTOTYPES):
        if line.startswith("["):
            kind = line
        else:
            prototype = Prototype(kind, line)
            found[prototype.name] = prototype
    return found


@cache
def c_names() -> frozenset[str]:
    return frozenset(" ".join(table_lines(C_NAMES)).split())


@cache
def _renamed() -> dict[str, str]:
    return {it.python_name: name for name, it in prototypes().items() if it.python_name}


def symbol_for(python_name: str) -> str | None:
    """A function may be written under the name of the macro by which C calls it."""
    if python_name.startswith(("zif_", "zim_")) or re.search("_HANDLER$|_SPEC", python_name):
        name = python_name.replace("zim_ErrorException_", "zim_error_exception_")
        return name.replace("zim_Exception_", "zim_exception_")
    names = _renamed().get(python_name), python_name, f"_{python_name}"
    return next((name for name in names if name in c_names()), None)


def table_lines(path: str) -> list[str]:
    with open(path, encoding="ascii") as file:
        return [line for line in file.read().splitlines() if line and line[0] != "#"]
