"""Which module declares which built-in. The sources are scanned, so that none need be imported."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

from zdbg.cache import cached, fingerprint, python_files

_STDLIB = os.path.dirname(os.path.dirname(__file__))
_DECLARATION = r"""(?mx)
    ^(?:def\ zif_(?P<function>\w+)\(
    | zif_(?P<alias>\w+)\ =\ alias\(
    | (?P<constant>\w+):\ (?:Int|Float|String|Bool|Lazy)Constant\ =
    | @builtin_class\(\s*"(?P<class>\w+)"
    | \ {4}@method\b(?s:.*?)^\ {4}def\ (?P<method>\w+)
    )"""

#: By kind and by key in the engine's table: the module, and the name as it is declared there.
Index: TypeAlias = dict[str, dict[bytes, tuple[str, str]]]


@lru_cache(None)
def builtin_index() -> Index:
    """The kinds are "function", "class", "constant" and "method", whose keys are C names."""
    paths = sorted(python_files(_STDLIB))
    return cached("builtins", fingerprint(paths), lambda: _scan(paths))


def _scan(paths: list[str]) -> Index:
    index: Index = {"function": {}, "class": {}, "constant": {}, "method": {}}
    for path in paths:
        module = "zdbg.vm.stdlib" + path[len(_STDLIB) : -len(".py")].replace(os.sep, ".")
        with open(path, encoding="utf-8") as file:
            for kind, key, name in _declarations(file.read()):
                index[kind][key.encode()] = module, name
    return index


def _declarations(source: str) -> Iterator[tuple[str, str, str]]:
    class_name = ""
    for match in re.finditer(_DECLARATION, source):
        name = match[match.lastgroup or 0]
        if match["constant"]:
            yield "constant", name, name
        elif match["class"]:
            class_name = name
            yield "class", name.lower(), name
        elif match["method"]:
            yield "method", f"zim_{class_name}_{name}", f"{class_name}::{name}"
        else:
            yield "function", name.lower(), f"zif_{name}"
