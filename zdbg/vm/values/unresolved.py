"""The values of IS_CONSTANT and IS_CONSTANT_AST: defaults that wait for a constant."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zdbg.vm.constants import IS_CONSTANT_AST
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.heap import efree_size, emalloc, zend_mm_alloc_small
from zdbg.vm.values.string import ZSTR_SIZE, ZendString
from zdbg.vm.values.zval import zval_ptr_dtor_nogc

if TYPE_CHECKING:
    from zdbg.vm.syntax.nodes import Ast


class ConstantName(ZendString):
    """`NAME`, `ns\\NAME` or `Class::NAME`, with the zval's const_flags."""

    __slots__ = ("const_flags",)

    def __init__(self, val: bytes, const_flags: int) -> None:
        self.refcount = 1
        self.address = emalloc(ZSTR_SIZE(len(val)))
        self.val = val
        self.hashed = False
        self.const_flags = const_flags


class AstRef(Refcounted):
    """A constant expression. Its leaves are zval nodes, some of them IS_CONSTANT."""

    __slots__ = ("ast",)
    gc_type = IS_CONSTANT_AST

    def __init__(self, ast: Ast) -> None:
        self.refcount = 1
        self.address = zend_mm_alloc_small(16)
        self.ast = ast

    def destroy(self) -> None:
        efree_size(16)
        pending = [self.ast]
        while pending:
            node = pending.pop()
            pending += filter(None, node.child)
            if leaf := getattr(node, "val", None):
                zval_ptr_dtor_nogc(leaf)
