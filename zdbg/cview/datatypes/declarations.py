"""What a program's headers declare, as plain data.

A type is a `Spec`: `("primitive", "int")`, `("typedef", "zval")`, `("pointer", T)`, `("const", T)`,
`("volatile", T)`, `("array", T, count)`, `("function", T, parameters)` or `("struct", tag)`, and so
for a union or an enum. One without a tag has None for it, and then its body.

A body is the members, and then the size in bytes if the compiler has given it. A member is
`(name, T)`, laid out by C's rules, or `(name, T, offset in bits, width)`, where the width is 0 for
all but a bit-field. An anonymous member's name is None. An enum's members are `(name, number)`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from zdbg.cview.syntax.parser import Spec, classify, parse
from zdbg.cview.syntax.tokens import tokenize


class Declarations(NamedTuple):
    typedefs: Mapping[str, Spec]
    #: By tag: "struct", "union" or "enum", and then the body.
    tags: Mapping[str, Spec]


def parse_declarations(headers: Iterable[str]) -> Declarations:
    """Reads the part of C that c.lark has: no preprocessor, and no names of parameters."""
    typedefs: dict[str, Spec] = {}
    tags: dict[str, Spec] = {}
    for text in headers:
        tokens = classify(tokenize(re.sub(r"/\*.*\*/", "", text)), _starts_declaration)
        for name, spec in parse([("_HEADER", "", ""), *tokens]):
            if spec[0] in ("struct", "union") and spec[1] and len(spec) == 3:
                tags[spec[1]] = spec[0], spec[2]
                spec = spec[:2]
            if name:
                typedefs[name] = spec
    return Declarations(typedefs, tags)


def _starts_declaration(name: str, previous: str) -> bool:
    return previous in ("typedef", "const", "{", ";", "(", ",") and not name.isupper()
