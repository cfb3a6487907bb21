"""zend_ast: a node of the syntax tree. `kinds` lists the kinds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from zdbg.vm.syntax.kinds import ZEND_AST_ZVAL

if TYPE_CHECKING:
    from zdbg.vm.values.string import ZendString
    from zdbg.vm.values.zval import Zval


class Ast:
    """A plain node or a list, with Zend's children in Zend's order. A missing child is None."""

    __slots__ = ("attr", "child", "kind", "lineno")

    def __init__(self, kind: int, child: list[Any], lineno: int, attr: int = 0) -> None:
        self.kind = kind
        self.child = child
        self.lineno = lineno
        self.attr = attr


class AstZval(Ast):
    """A literal or a name. The node owns `val`."""

    __slots__ = ("val",)

    def __init__(self, val: Zval, lineno: int, attr: int = 0) -> None:
        self.kind = ZEND_AST_ZVAL
        self.child = []
        self.lineno = lineno
        self.attr = attr
        self.val = val


class AstDecl(Ast):
    """A function, closure, method or class, with four children. `lineno` is its first line."""

    __slots__ = ("doc_comment", "end_lineno", "flags", "lex_pos", "name")
    end_lineno: int
    flags: int
    #: Where in the source the declaration ends, which makes its run-time key unique.
    lex_pos: int
    doc_comment: ZendString | None
    name: ZendString | None


def zend_ast_create(kind: int, child: list[Any], lineno: int) -> Ast:
    """A node with as many children as its kind says."""
    return Ast(kind, child, lineno)


def zend_ast_create_ex(kind: int, child: list[Any], lineno: int, attr: int) -> Ast:
    """A node whose `attr` says more, such as which operator it is."""
    return Ast(kind, child, lineno, attr)


def zend_ast_create_list(kind: int, children: list[Any], lineno: int) -> Ast:
    """A node that can get more children."""
    return Ast(kind, children, lineno)
