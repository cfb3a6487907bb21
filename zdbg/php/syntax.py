"""A syntax tree as plain data."""

from __future__ import annotations

from typing import NamedTuple


class Node(NamedTuple):
    #: Without its ZEND_AST_. "NULL" is a missing child, and "…" stands for what is left out.
    kind: str
    #: A literal, a declaration's name, or an operator's opcode.
    detail: str = ""
    children: tuple[Node, ...] = ()
