"""Questions about the syntax tree, and the lifetime of the values in it."""

from __future__ import annotations

from typing import Any

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.constants import IS_STRING
from zdbg.vm.globals import CG
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.syntax.kinds import (
    ZEND_AST_CALL,
    ZEND_AST_DIM,
    ZEND_AST_METHOD_CALL,
    ZEND_AST_PROP,
    ZEND_AST_STATIC_CALL,
    ZEND_AST_STATIC_PROP,
    ZEND_AST_VAR,
    ZEND_AST_ZVAL,
)
from zdbg.vm.syntax.nodes import Ast, AstDecl, AstZval
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Z_RELEASE, Zval

CALL_KINDS = {ZEND_AST_CALL, ZEND_AST_METHOD_CALL, ZEND_AST_STATIC_CALL}
WRITABLE_KINDS = {ZEND_AST_VAR, ZEND_AST_DIM, ZEND_AST_PROP, ZEND_AST_STATIC_PROP}
VARIABLE_KINDS = CALL_KINDS | WRITABLE_KINDS


def ast_string(ast: Any) -> ZendString:
    """The string of a zval node, borrowed."""
    return ast.val.value


def ast_name(ast: Any) -> bytes:
    return ast.val.value.val


def is_string_literal(ast: Any) -> bool:
    return ast.kind == ZEND_AST_ZVAL and ast.val.type == IS_STRING


def plain_variable_name(ast: Ast) -> bytes | None:
    """The name in `$name`. None for any other node, `$$name` included."""
    if ast.kind == ZEND_AST_VAR and ast.child[0].kind == ZEND_AST_ZVAL:
        name = ast.child[0].val
        return name.value.val if name.type == IS_STRING else zval_get_bytes(name)
    return None


def is_this_fetch(ast: Ast) -> bool:
    return plain_variable_name(ast) == b"this"


def zend_ast_create_zval(value: Zval) -> AstZval:
    """A new leaf, which takes over `value`."""
    compiling.file.ast_arena.append(value)
    value.u2 = CG.zend_lineno
    return AstZval(value, CG.zend_lineno)


def zend_ast_destroy(ast: Ast) -> None:
    """Drops a tree. The values of a part that is folded away go with those of the whole."""
    if ast is CG.ast:
        for value in compiling.file.ast_arena:
            Z_RELEASE(value)


def descendants(root: Ast) -> list[Ast]:
    """Every node of a tree, level by level."""
    nodes = [root]
    for node in nodes:
        if node.child:
            nodes += filter(None, node.child)
    return nodes


def adopt_tree(root: Ast) -> None:
    """Enters the tree's values in the arena, so that folding may drop nodes as it likes."""
    arena = compiling.file.ast_arena
    for node in descendants(root):
        if type(node) is AstZval:
            arena.append(node.val)
        elif type(node) is AstDecl:
            arena += [to_zval(node.name), to_zval(node.doc_comment)]
