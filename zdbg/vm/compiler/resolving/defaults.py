"""The values of constants, properties, static variables and parameters, as they are declared."""

from __future__ import annotations

from zdbg.vm.compiler.core.diagnostics import compile_error, newer_php
from zdbg.vm.compiler.core.tree import ast_name
from zdbg.vm.compiler.resolving.folding import zend_eval_const_expr
from zdbg.vm.compiler.resolving.known_values import (
    is_class_name_fetch,
    try_class_name,
    zend_try_ct_eval_const,
    zend_try_ct_eval_magic_const,
)
from zdbg.vm.compiler.resolving.names import (
    zend_resolve_class_name_ast,
    zend_resolve_non_class_name,
)
from zdbg.vm.constants import (
    IS_CONSTANT,
    IS_CONSTANT_AST,
    IS_CONSTANT_CLASS,
    IS_CONSTANT_UNQUALIFIED,
    ZEND_FETCH_CLASS_DEFAULT,
    ZEND_FETCH_CLASS_STATIC,
)
from zdbg.vm.runtime.execution.class_lookup import zend_get_class_fetch_type
from zdbg.vm.syntax.kinds import (
    ZEND_AST_AND,
    ZEND_AST_ARRAY,
    ZEND_AST_ARRAY_ELEM,
    ZEND_AST_BINARY_OP,
    ZEND_AST_CLASS_CONST,
    ZEND_AST_COALESCE,
    ZEND_AST_CONDITIONAL,
    ZEND_AST_CONST,
    ZEND_AST_DIM,
    ZEND_AST_GREATER,
    ZEND_AST_GREATER_EQUAL,
    ZEND_AST_MAGIC_CONST,
    ZEND_AST_OR,
    ZEND_AST_UNARY_MINUS,
    ZEND_AST_UNARY_OP,
    ZEND_AST_UNARY_PLUS,
    ZEND_AST_ZVAL,
)
from zdbg.vm.syntax.nodes import Ast, AstZval
from zdbg.vm.syntax.tokens import T_CLASS_C, T_CONST
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.string import cstr
from zdbg.vm.values.unresolved import AstRef, ConstantName
from zdbg.vm.values.zval import Zval, new_zval

_OPERATIONS = {
    ZEND_AST_BINARY_OP,
    ZEND_AST_GREATER,
    ZEND_AST_GREATER_EQUAL,
    ZEND_AST_AND,
    ZEND_AST_OR,
    ZEND_AST_UNARY_OP,
    ZEND_AST_UNARY_PLUS,
    ZEND_AST_UNARY_MINUS,
    ZEND_AST_CONDITIONAL,
    ZEND_AST_COALESCE,
    ZEND_AST_DIM,
    ZEND_AST_ARRAY,
    ZEND_AST_ARRAY_ELEM,
}


def zend_const_expr_to_zval(ast: Ast | None) -> Zval:
    """A value, or what will give one once its constants are defined. Null for no expression."""
    if ast is None:
        return to_zval(None)
    compiled = zend_compile_const_expr(zend_eval_const_expr(ast))
    if ast.child:
        ast.child = []  # PHP frees this branch now, and not with the rest of the tree
    if isinstance(compiled, AstZval):
        return compiled.val
    return new_zval(IS_CONSTANT_AST, AstRef(compiled))


def zend_compile_const_expr(ast: Ast) -> Ast:
    """A copy that outlives the file's tree. Its constants are leaves, with their full names."""
    if ast.kind not in _OPERATIONS:
        return AstZval(_leaf_value(ast), ast.lineno)
    children = [child and zend_compile_const_expr(child) for child in ast.child]
    return Ast(ast.kind, children, ast.lineno, ast.attr)


def _leaf_value(ast: Ast) -> Zval:
    if isinstance(ast, AstZval):
        return to_zval(ast.val)
    if ast.kind == ZEND_AST_CONST:
        return _constant(ast.child[0])
    if ast.kind == ZEND_AST_CLASS_CONST:
        return _class_constant(ast)
    if ast.kind != ZEND_AST_MAGIC_CONST:
        note = newer_php().note_for_constant_expression(ast)
        compile_error("Constant expression contains invalid operations", note)
    return _magic_constant(ast)


def _unresolved(name: bytes, flags: int) -> Zval:
    return new_zval(IS_CONSTANT, ConstantName(name, flags))


def _constant(name_ast: Ast) -> Zval:
    name, is_fully_qualified = zend_resolve_non_class_name(name_ast, T_CONST)
    value = zend_try_ct_eval_const(name, is_fully_qualified)
    return value or _unresolved(name, 0 if is_fully_qualified else IS_CONSTANT_UNQUALIFIED)


def _magic_constant(ast: Ast) -> Zval:
    if ast.attr != T_CLASS_C and (value := zend_try_ct_eval_magic_const(ast)):
        return value
    return _unresolved(b"__CLASS__", IS_CONSTANT_CLASS)


def _class_constant(ast: Ast) -> Zval:
    class_ast, name_ast = ast.child
    if class_ast.kind != ZEND_AST_ZVAL:
        compile_error(
            "Dynamic class names are not allowed in compile-time class constant references"
        )
    if is_class_name_fetch(ast):
        return _class_name(class_ast)
    class_name = ast_name(class_ast)
    fetch_type = zend_get_class_fetch_type(class_name)
    if fetch_type == ZEND_FETCH_CLASS_STATIC:
        compile_error('"static::" is not allowed in compile-time constants')
    if fetch_type == ZEND_FETCH_CLASS_DEFAULT:
        class_name = zend_resolve_class_name_ast(class_ast)
    return _unresolved(b"%b::%b" % (class_name, ast_name(name_ast)), fetch_type)


def _class_name(class_ast: Ast) -> Zval:
    if name := try_class_name(class_ast):
        return name
    keyword = cstr(ast_name(class_ast).lower())
    if keyword != "self":
        compile_error(f"{keyword}::class cannot be used for compile-time class name resolution")
    return _unresolved(b"__CLASS__", IS_CONSTANT_CLASS)
