"""Strings as PHP reads them, and the text of a path for a message."""

from __future__ import annotations

import re

from zdbg.cview.syntax.parser import Node
from zdbg.cview.syntax.tokens import to_bytes, unescape
from zdbg.php.names import printable

_ESCAPE = (
    rb'\\(?:[nrtvef\\$"]|x[0-9a-fA-F]{1,2}|[0-7]{1,3}|u\{(10[0-9a-fA-F]{4}|[0-9a-fA-F]{1,5})\})'
)
_JOINTS = {"arrow": "->", "nullsafe": "?->", "class_constant": "::", "static_property": "::"}
_WORDS = ("dollar", "name", "class_name", "object", "literal", "number", "character")


def string_literal(quoted: str) -> bytes:
    """A backslash that starts no escape stays, as in "App\\Job". No variable is interpolated."""
    content = to_bytes(quoted[1:-1])
    if quoted[0] == "'":
        return re.sub(rb"\\([\\'])", rb"\1", content)
    return re.sub(_ESCAPE, _escaped, content)


def _escaped(found: re.Match[bytes]) -> bytes:
    if found[1]:
        return chr(int(found[1], 16)).encode(errors="surrogatepass")
    return unescape(found[0].decode())


def path_text(node: Node) -> str:
    """What is no part of a path is left out, as in `$a[...]`."""
    if node[0] in _WORDS:
        return printable(to_bytes(node[1]))
    if node[0] == "string":
        return printable(to_bytes(" ".join(node[1])))
    if node[0] == "unary":
        return node[1] + path_text(node[2])
    if node[0] == "index":
        return f"{path_text(node[1])}[{path_text(node[2])}]"
    if node[0] == "named_property":
        return f"{path_text(node[1])}->{{{path_text(node[2])}}}"
    if node[0] in _JOINTS:
        return path_text(node[1]) + _JOINTS[node[0]] + printable(to_bytes(node[2]))
    return "..."
