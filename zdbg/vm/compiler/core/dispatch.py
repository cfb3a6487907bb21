"""From a node of the tree to the function that compiles its kind.

Those functions enter the tables here by a decorator, and call back for their children.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from zdbg.vm.annotations import uint32_t
from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.discard import zend_do_free
from zdbg.vm.compiler.core.emit import MINUS_ONE, append_op
from zdbg.vm.compiler.core.znodes import AstZnode, Znode, constant_node
from zdbg.vm.constants import BP_VAR_R, BP_VAR_REF, BP_VAR_RW, BP_VAR_UNSET, BP_VAR_W
from zdbg.vm.globals import CG
from zdbg.vm.opcodes import ZEND_TICKS
from zdbg.vm.syntax.kinds import (
    ZEND_AST_CLASS_CONST_DECL,
    ZEND_AST_LABEL,
    ZEND_AST_METHOD,
    ZEND_AST_PROP_DECL,
    ZEND_AST_STMT_LIST,
    ZEND_AST_USE_TRAIT,
    ZEND_AST_ZNODE,
    ZEND_AST_ZVAL,
)
from zdbg.vm.syntax.nodes import Ast, AstZval
from zdbg.vm.values.zval import ZVAL_COPY, Zval

_Compiler = TypeVar("_Compiler", bound=Callable[..., object])

_STATEMENTS: dict[int, Callable[[Ast], None]] = {}
_EXPRESSIONS: dict[int, Callable[[Ast], Znode]] = {}
#: These also take the kind of access: BP_VAR_R, BP_VAR_W and so on.
_VARIABLES: dict[int, Callable[[Ast, int], Znode]] = {}

_UNTICKED = {
    ZEND_AST_STMT_LIST,
    ZEND_AST_LABEL,
    ZEND_AST_PROP_DECL,
    ZEND_AST_CLASS_CONST_DECL,
    ZEND_AST_USE_TRAIT,
    ZEND_AST_METHOD,
}


def _register(table: dict[int, Any], *kinds: int) -> Callable[[_Compiler], _Compiler]:
    def decorator(function: _Compiler) -> _Compiler:
        table.update(dict.fromkeys(kinds, function))
        return function

    return decorator


def compiles_statement(*kinds: int) -> Callable[[_Compiler], _Compiler]:
    return _register(_STATEMENTS, *kinds)


def compiles_expression(*kinds: int) -> Callable[[_Compiler], _Compiler]:
    return _register(_EXPRESSIONS, *kinds)


def compiles_variable(*kinds: int) -> Callable[[_Compiler], _Compiler]:
    return _register(_VARIABLES, *kinds)


def zend_compile_stmt(ast: Ast | None) -> None:
    """Compiles one statement. An expression is compiled and its value thrown away."""
    if ast is None:
        return
    CG.zend_lineno = ast.lineno
    if ast.kind in _STATEMENTS:
        _STATEMENTS[ast.kind](ast)
    else:
        zend_do_free(zend_compile_expr(ast))
    if compiling.file.ticks and ast.kind not in _UNTICKED:
        zend_emit_tick()


def zend_compile_expr(ast: Ast) -> Znode:
    """Compiles an expression for reading, and says where its value will be."""
    CG.zend_lineno = ast.lineno
    if ast.kind in _EXPRESSIONS:
        return _EXPRESSIONS[ast.kind](ast)
    return zend_compile_var(ast, BP_VAR_R)


def zend_compile_var(ast: Ast, type: uint32_t) -> Znode:
    """Compiles a variable, an element, a property or a call, for some kind of access."""
    if ast.kind in _VARIABLES:
        return _VARIABLES[ast.kind](ast, type)
    if type in (BP_VAR_W, BP_VAR_REF, BP_VAR_RW, BP_VAR_UNSET):
        compile_error("Cannot use temporary expression in write context")
    return zend_compile_expr(ast)


def zend_emit_tick() -> None:
    opcodes = compiling.op_array.opcodes
    if not opcodes or opcodes[-1].opcode != ZEND_TICKS:
        append_op(ZEND_TICKS).extended_value = compiling.file.ticks & MINUS_ONE


@compiles_expression(ZEND_AST_ZVAL)
def compile_zval(ast: AstZval) -> Znode:
    constant = Zval()
    ZVAL_COPY(constant, ast.val)
    return constant_node(constant)


@compiles_expression(ZEND_AST_ZNODE)
@compiles_variable(ZEND_AST_ZNODE)
def compile_znode(ast: AstZnode, type: uint32_t = BP_VAR_R) -> Znode:
    return ast.node
