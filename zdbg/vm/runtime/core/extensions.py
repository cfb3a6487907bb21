"""What the extensions of the PHP that zdbg follows register, in order, whether zdbg has it or not.

`extensions.txt` has a paragraph for each extension: its name, then its `function()`s, `Class`es and
`CONSTANT=`s. In a function's brackets, `-` is an argument by value, `&` one by reference and `?`
one by reference where possible; `...` repeats the last. `!` marks a function with type hints.
"""

from __future__ import annotations

import os
import re
from functools import cache


@cache
def _text() -> bytes:
    with open(os.path.join(os.path.dirname(__file__), "extensions.txt"), "rb") as file:
        return file.read()


@cache
def registered(kind: str) -> dict[bytes, bytes]:
    """The extension of each "function", "class" or "constant", by its key in the engine's table."""
    found = {}
    for extension, *words in map(bytes.split, _text().split(b"\n\n")):
        for word in words:
            if b"(" in word:
                key, its_kind = word.partition(b"(")[0], "function"
            elif word.endswith(b"="):
                key, its_kind = word[:-1], "constant"
            else:
                key, its_kind = word.lower(), "class"
            if its_kind == kind:
                found[key] = extension
    return found


def function_signature(lcname: bytes) -> tuple[bytes, bool] | None:
    """What stands in a function's brackets, and whether it has type hints."""
    if lcname + b"(" not in _text():  # the quick answer for a script's own functions
        return None
    match = re.search(rb"\s%b\((.*?)\)(!?)" % re.escape(lcname), _text())
    return (match[1], bool(match[2])) if match else None
