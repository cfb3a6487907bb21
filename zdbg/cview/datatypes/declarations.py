"""Reads the headers beside this file, once: what they declare is cached."""

from __future__ import annotations

import os
import re
from functools import cache

from zdbg.cache import cached, fingerprint
from zdbg.cview.syntax import parser
from zdbg.cview.syntax.parser import Node, Spec
from zdbg.cview.syntax.tokens import tokenize
from zdbg.vm.syntax import kinds

_HEADERS = [
    os.path.join(os.path.dirname(__file__), f"{name}.h")
    for name in ("scalars", "values", "code", "globals")
]


class Declarations:
    def __init__(self, typedefs: dict[str, Spec], tags: dict[str, tuple[str, Spec]]) -> None:
        self.typedefs = typedefs
        #: By tag: "struct", "union" or "enum", and the members or the enumerators.
        self.tags = tags

    def enumerators(self) -> dict[str, Spec]:
        """Each enumerator's type."""
        enums = [spec for spec in self.typedefs.values() if spec[0] == "enum"]
        found = {name: spec for spec in enums for name, _ in spec[2]}
        return found | {
            name: ("enum", "_zend_ast_kind") for name, _ in self.tags["_zend_ast_kind"][1]
        }


@cache
def declarations() -> Declarations:
    sources = [*_HEADERS, parser.GRAMMAR, parser.__file__, kinds.__file__, __file__]
    return Declarations(*cached("c-types", fingerprint(sources), _read_headers))


def _read_headers() -> tuple[dict[str, Spec], dict[str, tuple[str, Spec]]]:
    typedefs, tags = {}, {"_zend_ast_kind": ("enum", _ast_kinds())}
    for path in _HEADERS:
        for name, spec in _read_header(path):
            if spec[0] in ("struct", "union") and spec[1] and len(spec) == 3:
                tags[spec[1]] = spec[0], spec[2]
                spec = spec[:2]
            if name:
                typedefs[name] = spec
    return typedefs, tags


def _read_header(path: str) -> Node:
    with open(path, encoding="ascii") as header:
        tokens = tokenize(re.sub(r"/\*.*\*/", "", header.read()))
    return parser.parse([("_HEADER", "", ""), *parser.classify(tokens, _starts_declaration)])


def _starts_declaration(name: str, previous: str) -> bool:
    return previous in ("typedef", "const", "{", ";", "(", ",") and not name.isupper()


def _ast_kinds() -> Spec:
    names = [name for name in vars(kinds) if name.startswith("ZEND_AST_")]
    return tuple((name, vars(kinds)[name]) for name in names if not name.endswith("_SHIFT"))
