"""`declare` and `__halt_compiler`."""

from __future__ import annotations

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error, leading_output_note
from zdbg.vm.compiler.core.dispatch import compiles_statement, zend_compile_stmt
from zdbg.vm.compiler.core.tree import ast_name, ast_string
from zdbg.vm.compiler.expressions.constant_fetches import halt_offset
from zdbg.vm.compiler.resolving.defaults import zend_const_expr_to_zval
from zdbg.vm.constants import (
    CONST_CS,
    E_COMPILE_WARNING,
    IS_LONG,
    ZEND_ACC_STRICT_TYPES,
)
from zdbg.vm.runtime.core.constants import HALT_OFFSET, zend_register_constant
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.core.mangling import mangle_property_name
from zdbg.vm.runtime.objects.constant_expressions import Z_CONSTANT
from zdbg.vm.runtime.operations.conversions import zval_get_long
from zdbg.vm.syntax.kinds import ZEND_AST_DECLARE, ZEND_AST_HALT_COMPILER
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.values.string import zend_string_init
from zdbg.vm.values.zval import zval_ptr_dtor_nogc


@compiles_statement(ZEND_AST_DECLARE)
def zend_compile_declare(ast: Ast) -> None:
    directives, body = ast.child
    outer_ticks = compiling.file.ticks
    for directive in directives.child:
        name_ast, value_ast = directive.child
        name = ast_name(name_ast).lower()
        if name == b"ticks":
            _declare_ticks(value_ast)
        elif name == b"encoding":
            _ensure_first(ast, "Encoding declaration pragma")
        elif name == b"strict_types":
            _declare_strict_types(ast, value_ast)
        else:
            zend_error(E_COMPILE_WARNING, f"Unsupported declare '{ast_string(name_ast)}'")
    if body is not None:
        zend_compile_stmt(body)
        compiling.file.ticks = outer_ticks


def _declare_ticks(value_ast: Ast) -> None:
    value = zend_const_expr_to_zval(value_ast)
    compiling.file.ticks = 0 if Z_CONSTANT(value) else zval_get_long(value)
    zval_ptr_dtor_nogc(value)


def _declare_strict_types(ast: Ast, value_ast: Ast) -> None:
    _ensure_first(ast, "strict_types declaration")
    if ast.child[1] is not None:
        compile_error("strict_types declaration must not use block mode")
    value = zend_const_expr_to_zval(value_ast)
    if value.type != IS_LONG or value.value not in (0, 1):
        compile_error("strict_types declaration must have 0 or 1 as its value")
    if value.value:
        compiling.op_array.fn_flags |= ZEND_ACC_STRICT_TYPES


def _ensure_first(ast: Ast, title: str) -> None:
    """Only other `declare` statements may come before it."""
    for statement in compiling.file.statements:
        if statement is ast:
            return
        if statement is None or statement.kind != ZEND_AST_DECLARE:
            break
    compile_error(f"{title} must be the very first statement in the script", leading_output_note())


@compiles_statement(ZEND_AST_HALT_COMPILER)
def zend_compile_halt_compiler(ast: Ast) -> None:
    """Each file has its own __COMPILER_HALT_OFFSET__, under a mangled name."""
    file = compiling.file
    if file.has_bracketed_namespaces and file.in_namespace:
        compile_error("__HALT_COMPILER() can only be used from the outermost scope")
    name = zend_string_init(mangle_property_name(HALT_OFFSET, file.filename.val))
    zend_register_constant(name, halt_offset(ast), CONST_CS)
