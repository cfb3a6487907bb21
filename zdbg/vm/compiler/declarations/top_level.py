"""Statements at the top of a file, where functions and classes exist before the code runs."""

from __future__ import annotations

from typing import cast

from zdbg.vm.classes.binding import do_bind_class, do_bind_function, do_bind_inherited_class
from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.dispatch import zend_compile_stmt
from zdbg.vm.compiler.core.emit import make_nop
from zdbg.vm.compiler.core.literals import zend_del_literal
from zdbg.vm.constants import IS_CONST
from zdbg.vm.globals import CG, EG
from zdbg.vm.opcodes import ZEND_DECLARE_CLASS, ZEND_DECLARE_FUNCTION, ZEND_TICKS
from zdbg.vm.runtime.core.op_arrays import zend_function_dtor
from zdbg.vm.runtime.execution.class_lookup import zend_lookup_class_ex
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import (
    ZEND_AST_CLOSURE,
    ZEND_AST_HALT_COMPILER,
    ZEND_AST_NAMESPACE,
    ZEND_AST_STMT_LIST,
)
from zdbg.vm.syntax.nodes import Ast, AstDecl


def zend_compile_top_stmt(ast: Ast | None) -> None:
    """Compiles a file's statements, and declares its functions and classes at once if it can."""
    if ast is None:
        return
    if ast.kind == ZEND_AST_STMT_LIST:
        for statement in ast.child:
            zend_compile_top_stmt(statement)
        return
    zend_compile_stmt(ast)
    if ast.kind not in (ZEND_AST_NAMESPACE, ZEND_AST_HALT_COMPILER):
        zend_verify_namespace()
    if isinstance(ast, AstDecl) and ast.kind != ZEND_AST_CLOSURE:
        CG.zend_lineno = ast.end_lineno
        zend_do_early_binding()


def zend_verify_namespace() -> None:
    if compiling.file.has_bracketed_namespaces and not compiling.file.in_namespace:
        compile_error("No code may exist outside of namespace {}")


def zend_do_early_binding() -> None:
    """Does now what the last declaring opline would do, and leaves a NOP in its place.

    A class waits for run time if it has interfaces or traits, or if its parent is not known yet.
    """
    opcodes, literals = compiling.op_array.opcodes, compiling.op_array.literals
    last = -2 if opcodes[-1].opcode == ZEND_TICKS else -1
    declare = opcodes[last]
    if declare.op1_type != IS_CONST:
        return
    key, lcname = literals[declare.op1].value.val, literals[declare.op2].value.val
    if declare.opcode == ZEND_DECLARE_FUNCTION:
        do_bind_function(key, lcname, True)
        zend_function_dtor(cast(OpArray, EG.function_table.pop(key)))
    elif (
        do_bind_class(key, lcname, True)
        if declare.opcode == ZEND_DECLARE_CLASS
        else _bind_child_class(key, lcname, opcodes[last - 1])
    ):
        del EG.class_table[key]
    else:
        return
    zend_del_literal(declare.op1)
    zend_del_literal(declare.op2)
    make_nop(declare)


def _bind_child_class(key: bytes, lcname: bytes, fetch_parent: Op) -> bool:
    name, parent_key = compiling.op_array.literals[fetch_parent.op2 : fetch_parent.op2 + 2]
    parent = zend_lookup_class_ex(name.value, parent_key, False)
    if parent is None or do_bind_inherited_class(key, lcname, parent, True) is None:
        return False
    zend_del_literal(fetch_parent.op2)
    make_nop(fetch_parent)
    return True
