"""Keeps derived code in the cache, and links it to the globals that it uses."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from types import CodeType
from typing import Any, TypeAlias

from zdbg.cache import cached, fingerprint, python_files

#: For each global that derived code uses, the module that has it and its name there.
Imports: TypeAlias = dict[str, tuple[str, str]]
Derived: TypeAlias = tuple[CodeType, Imports]

_VM = os.path.dirname(os.path.dirname(__file__))
#: Where handlers, macros and the functions that are inlined may be.
_SOURCES = ("values", "structures", "runtime", "handlers", "specialiser")


def _version() -> str:
    return fingerprint([*sorted(python_files(_VM, _SOURCES)), os.path.join(_VM, "tuning.py")])


#: Taken as the modules are loaded: an upgrade meanwhile must not get the old modules' code.
_VERSION = _version()


def derived(name: str, builder: str, *arguments: Any, source: str | None = None) -> Any:
    """The cached result of `builder`, a function of this package that is imported only on a miss.

    `source` is a file that the result depends on, if it may lie outside the usual folders.
    """

    def build() -> Any:
        module, _, function = builder.rpartition(".")
        return getattr(import_module(f"{__package__}.{module}"), function)(*arguments)

    return cached(name, _VERSION + (fingerprint([source]) if source else ""), build)


def link(imports: Imports, namespace: dict[str, Any]) -> None:
    for alias, (module, name) in imports.items():
        value = getattr(sys.modules.get(module) or import_module(module), name)
        if namespace.setdefault(alias, value) != value:
            raise ImportError(f"{alias} means something else in {module}")
