"""Blocks, `if` and `switch`."""

from __future__ import annotations

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.dispatch import compiles_statement, zend_compile_expr, zend_compile_stmt
from zdbg.vm.compiler.core.emit import (
    get_next_op_number,
    get_temporary_variable,
    jump_to_next,
    set_result,
    zend_emit_cond_jump,
    zend_emit_jump,
    zend_emit_op,
)
from zdbg.vm.compiler.core.znodes import Znode, release_constant
from zdbg.vm.compiler.statements.loops import zend_begin_loop, zend_end_loop
from zdbg.vm.constants import IS_CONST, IS_FALSE, IS_TMP_VAR, IS_TRUE, IS_VAR
from zdbg.vm.globals import CG
from zdbg.vm.opcodes import ZEND_CASE, ZEND_FREE, ZEND_JMPNZ, ZEND_JMPZ
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import ZEND_AST_IF, ZEND_AST_STMT_LIST, ZEND_AST_SWITCH
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.values.separation import zval_copy_ctor


@compiles_statement(ZEND_AST_STMT_LIST)
def zend_compile_stmt_list(ast: Ast) -> None:
    for statement in ast.child:
        zend_compile_stmt(statement)


@compiles_statement(ZEND_AST_IF)
def zend_compile_if(ast: Ast) -> None:
    to_end = []
    for branch in ast.child:
        cond_ast, body = branch.child
        to_next_branch = cond_ast and zend_emit_cond_jump(ZEND_JMPZ, zend_compile_expr(cond_ast))
        zend_compile_stmt(body)
        if branch is not ast.child[-1]:
            to_end.append(zend_emit_jump())
        if to_next_branch:
            jump_to_next(to_next_branch)
    for jump in to_end:
        jump_to_next(jump)


@compiles_statement(ZEND_AST_SWITCH)
def zend_compile_switch(ast: Ast) -> None:
    """All the comparisons come first, and then all the bodies."""
    subject, cases = zend_compile_expr(ast.child[0]), ast.child[1].child
    if len(cases) == 1 and cases[0].child[0] is None:
        _free_subject(subject)
        zend_begin_loop()
        zend_compile_stmt(cases[0].child[1])
        zend_end_loop(get_next_op_number())
        return
    zend_begin_loop(ZEND_FREE, subject)
    to_bodies = _compile_cases(subject, cases)
    to_default = zend_emit_jump()
    for case, jump in zip(cases, to_bodies, strict=True):
        jump_to_next(jump or to_default)
        zend_compile_stmt(case.child[1])
    if None not in to_bodies:
        jump_to_next(to_default)
    zend_end_loop(get_next_op_number())
    _free_subject(subject)


def _compile_cases(subject: Znode, cases: list[Ast]) -> list[Op | None]:
    """The jump to each body; None for `default`."""
    matched = get_temporary_variable(IS_TMP_VAR)
    jumps: list[Op | None] = []
    for case in cases:
        if case.child[0] is not None:
            jumps.append(_emit_case(subject, zend_compile_expr(case.child[0]), matched))
        elif None in jumps:
            CG.zend_lineno = case.lineno
            compile_error("Switch statements may only contain one default clause")
        else:
            jumps.append(None)
    return jumps


def _emit_case(subject: Znode, value: Znode, matched: Znode) -> Op:
    if subject.holds(IS_TRUE) or subject.holds(IS_FALSE):
        return zend_emit_cond_jump(ZEND_JMPNZ if subject.holds(IS_TRUE) else ZEND_JMPZ, value)
    opline = zend_emit_op(ZEND_CASE, subject, value)
    set_result(opline, matched)
    if subject.op_type == IS_CONST:
        zval_copy_ctor(compiling.op_array.literals[opline.op1])
    return zend_emit_cond_jump(ZEND_JMPNZ, matched)


def _free_subject(subject: Znode) -> None:
    if subject.op_type & (IS_VAR | IS_TMP_VAR):
        zend_emit_op(ZEND_FREE, subject)
    else:
        release_constant(subject)
