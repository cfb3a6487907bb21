"""Keywords that compile to a single opline: `echo`, `print`, `exit`, `include` and others."""

from __future__ import annotations

from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.dispatch import (
    compiles_expression,
    compiles_statement,
    zend_compile_expr,
)
from zdbg.vm.compiler.core.emit import last_op, make_result, zend_emit_op, zend_emit_op_tmp
from zdbg.vm.compiler.core.znodes import Znode, native_node
from zdbg.vm.compiler.resolving.class_refs import class_operand, compile_class_operand
from zdbg.vm.constants import IS_CONST, ZEND_FETCH_CLASS_NO_AUTOLOAD
from zdbg.vm.opcodes import (
    ZEND_CLONE,
    ZEND_ECHO,
    ZEND_EXIT,
    ZEND_INCLUDE_OR_EVAL,
    ZEND_INSTANCEOF,
    ZEND_THROW,
)
from zdbg.vm.syntax.kinds import (
    ZEND_AST_CLONE,
    ZEND_AST_ECHO,
    ZEND_AST_EXIT,
    ZEND_AST_INCLUDE_OR_EVAL,
    ZEND_AST_INSTANCEOF,
    ZEND_AST_PRINT,
    ZEND_AST_THROW,
)
from zdbg.vm.syntax.nodes import Ast


@compiles_statement(ZEND_AST_ECHO)
def zend_compile_echo(ast: Ast) -> None:
    zend_emit_op(ZEND_ECHO, zend_compile_expr(ast.child[0]))


@compiles_expression(ZEND_AST_PRINT)
def zend_compile_print(ast: Ast) -> Znode:
    zend_emit_op(ZEND_ECHO, zend_compile_expr(ast.child[0])).extended_value = 1
    return native_node(1)


@compiles_expression(ZEND_AST_EXIT)
def zend_compile_exit(ast: Ast) -> Znode:
    zend_emit_op(ZEND_EXIT, ast.child[0] and zend_compile_expr(ast.child[0]))
    return native_node(True)


@compiles_statement(ZEND_AST_THROW)
def zend_compile_throw(ast: Ast) -> None:
    zend_emit_op(ZEND_THROW, zend_compile_expr(ast.child[0]))


@compiles_expression(ZEND_AST_CLONE)
def zend_compile_clone(ast: Ast) -> Znode:
    return make_result(zend_emit_op(ZEND_CLONE, zend_compile_expr(ast.child[0])))


@compiles_expression(ZEND_AST_INCLUDE_OR_EVAL)
def zend_compile_include_or_eval(ast: Ast) -> Znode:
    opline = zend_emit_op(ZEND_INCLUDE_OR_EVAL, zend_compile_expr(ast.child[0]))
    opline.extended_value = ast.attr
    return make_result(opline)


@compiles_expression(ZEND_AST_INSTANCEOF)
def zend_compile_instanceof(ast: Ast) -> Znode:
    subject = zend_compile_expr(ast.child[0])
    if subject.op_type == IS_CONST:
        compile_error("instanceof expects an object instance, constant given")
    class_node = compile_class_operand(ast.child[1], ZEND_FETCH_CLASS_NO_AUTOLOAD)
    place, opline = zend_emit_op_tmp(ZEND_INSTANCEOF, subject), last_op()
    opline.op2_type, opline.op2 = class_operand(class_node)
    return place
