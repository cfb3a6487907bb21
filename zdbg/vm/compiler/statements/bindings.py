"""`global`, `static` and a closure's `use`: local names for variables that live elsewhere."""

from __future__ import annotations

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.dispatch import compiles_statement, zend_compile_expr
from zdbg.vm.compiler.core.emit import make_result, zend_emit_op
from zdbg.vm.compiler.core.literals import zend_alloc_cache_slot
from zdbg.vm.compiler.core.shared_names import note_lasting
from zdbg.vm.compiler.core.tree import ast_name
from zdbg.vm.compiler.core.znodes import stringify_constant
from zdbg.vm.compiler.expressions.assignments import (
    zend_emit_assign_ref_znode,
    zend_emit_assign_znode,
)
from zdbg.vm.compiler.expressions.variables import zend_try_compile_cv
from zdbg.vm.compiler.resolving.defaults import zend_const_expr_to_zval
from zdbg.vm.constants import (
    IS_CONSTANT,
    IS_LEXICAL_REF,
    IS_LEXICAL_VAR,
    ZEND_FETCH_STATIC,
    ZEND_HAS_STATIC_IN_METHODS,
)
from zdbg.vm.opcodes import ZEND_BIND_GLOBAL, ZEND_FETCH_R, ZEND_FETCH_W
from zdbg.vm.syntax.kinds import ZEND_AST_GLOBAL, ZEND_AST_STATIC, ZEND_AST_VAR
from zdbg.vm.syntax.nodes import Ast, zend_ast_create
from zdbg.vm.values.array import ZendArray, zend_new_array
from zdbg.vm.values.hash import zend_hash_update
from zdbg.vm.values.unresolved import ConstantName
from zdbg.vm.values.zval import Zval, new_zval


@compiles_statement(ZEND_AST_GLOBAL)
def zend_compile_global_var(ast: Ast) -> None:
    var_ast = ast.child[0]
    name = stringify_constant(zend_compile_expr(var_ast.child[0]))
    if cv := zend_try_compile_cv(var_ast):
        zend_alloc_cache_slot(zend_emit_op(ZEND_BIND_GLOBAL, cv, name).op2)
    else:
        zend_emit_assign_ref_znode(var_ast, make_result(zend_emit_op(ZEND_FETCH_W, name)))


@compiles_statement(ZEND_AST_STATIC)
def zend_compile_static_var(ast: Ast) -> None:
    name_ast, value_ast = ast.child
    zend_compile_static_var_common(name_ast, zend_const_expr_to_zval(value_ast), by_ref=True)


def zend_compile_closure_uses(ast: Ast) -> None:
    """A captured variable is a static one, which gets its value when the closure is made."""
    for name_ast in ast.child:
        if ast_name(name_ast) == b"this":
            compile_error("Cannot use $this as lexical variable")
        flags = IS_LEXICAL_REF if name_ast.attr else IS_LEXICAL_VAR
        placeholder = new_zval(IS_CONSTANT, ConstantName(ast_name(name_ast), flags))
        zend_compile_static_var_common(name_ast, placeholder, by_ref=bool(name_ast.attr))


def zend_compile_static_var_common(name_ast: Ast, value: Zval, by_ref: bool) -> None:
    name = zend_compile_expr(name_ast)
    note_lasting(zend_hash_update(_static_variables(), name.constant.value, value))
    fetch = zend_emit_op(ZEND_FETCH_W if by_ref else ZEND_FETCH_R, name)
    fetch.extended_value = ZEND_FETCH_STATIC
    bind = zend_emit_assign_ref_znode if by_ref else zend_emit_assign_znode
    bind(zend_ast_create(ZEND_AST_VAR, [name_ast], name_ast.lineno), make_result(fetch))


def _static_variables() -> ZendArray:
    op_array = compiling.op_array
    if op_array.static_variables is None:
        op_array.static_variables = zend_new_array()
        if op_array.scope is not None:
            op_array.scope.ce_flags |= ZEND_HAS_STATIC_IN_METHODS
    return op_array.static_variables
