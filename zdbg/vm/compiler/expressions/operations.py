"""Operators. Those whose operands are all constants are computed here and emit nothing."""

from __future__ import annotations

from zdbg.vm.compiler.core.dispatch import compiles_expression, zend_compile_expr, zend_compile_var
from zdbg.vm.compiler.core.emit import (
    add_live_range,
    get_next_op_number,
    get_temporary_variable,
    jump_to_next,
    last_op,
    set_result,
    zend_emit_cond_jump,
    zend_emit_jump,
    zend_emit_op,
    zend_emit_op_tmp,
)
from zdbg.vm.compiler.core.znodes import (
    Znode,
    constant_node,
    native_node,
    release_constant,
    stringify_constant,
)
from zdbg.vm.compiler.expressions.variables import read_by_name
from zdbg.vm.compiler.resolving.folding import SIGN_FACTORS, SWAPPED_COMPARISONS
from zdbg.vm.compiler.resolving.known_values import (
    zend_ct_eval_unary_op,
    zend_try_ct_eval_binary_op,
)
from zdbg.vm.constants import BP_VAR_IS, IS_CONST, IS_FALSE, IS_TMP_VAR, IS_TRUE
from zdbg.vm.opcodes import (
    ZEND_BEGIN_SILENCE,
    ZEND_BOOL,
    ZEND_BOOL_NOT,
    ZEND_CAST,
    ZEND_COALESCE,
    ZEND_CONCAT,
    ZEND_END_SILENCE,
    ZEND_IS_EQUAL,
    ZEND_IS_NOT_EQUAL,
    ZEND_JMP_SET,
    ZEND_JMPNZ_EX,
    ZEND_JMPZ,
    ZEND_JMPZ_EX,
    ZEND_MUL,
    ZEND_QM_ASSIGN,
)
from zdbg.vm.runtime.operations.conversions import zend_is_true
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import (
    ZEND_AST_AND,
    ZEND_AST_BINARY_OP,
    ZEND_AST_CAST,
    ZEND_AST_COALESCE,
    ZEND_AST_CONDITIONAL,
    ZEND_AST_OR,
    ZEND_AST_SILENCE,
    ZEND_AST_UNARY_OP,
    ZEND_AST_VAR,
)
from zdbg.vm.syntax.nodes import Ast


@compiles_expression(ZEND_AST_BINARY_OP)
def zend_compile_binary_op(ast: Ast) -> Znode:
    left = zend_compile_expr(ast.child[0])
    right = zend_compile_expr(ast.child[1])
    return _emit_binary(ast.attr, left, right)


@compiles_expression(*SWAPPED_COMPARISONS)
def zend_compile_greater(ast: Ast) -> Znode:
    """There is no opcode for `>`. The operands are computed in order, and then swapped."""
    left = zend_compile_expr(ast.child[0])
    right = zend_compile_expr(ast.child[1])
    return _emit_binary(SWAPPED_COMPARISONS[ast.kind], right, left)


@compiles_expression(*SIGN_FACTORS)
def zend_compile_unary_pm(ast: Ast) -> Znode:
    operand = zend_compile_expr(ast.child[0])
    return _emit_binary(ZEND_MUL, native_node(SIGN_FACTORS[ast.kind]), operand)


def _emit_binary(opcode: int, left: Znode, right: Znode) -> Znode:
    if left.op_type == right.op_type == IS_CONST:
        if value := zend_try_ct_eval_binary_op(opcode, left.constant, right.constant):
            release_constant(left)
            release_constant(right)
            return constant_node(value)
    if opcode == ZEND_CONCAT:
        stringify_constant(left)
        stringify_constant(right)
    elif opcode in (ZEND_IS_EQUAL, ZEND_IS_NOT_EQUAL):
        known, other = (left, right) if left.op_type == IS_CONST else (right, left)
        if known.holds(IS_TRUE) or known.holds(IS_FALSE):
            keeps_truth = known.holds(IS_TRUE) == (opcode == ZEND_IS_EQUAL)
            return zend_emit_op_tmp(ZEND_BOOL if keeps_truth else ZEND_BOOL_NOT, other)
    return zend_emit_op_tmp(opcode, left, right)


@compiles_expression(ZEND_AST_UNARY_OP)
def zend_compile_unary_op(ast: Ast) -> Znode:
    operand = zend_compile_expr(ast.child[0])
    if operand.op_type != IS_CONST:
        return zend_emit_op_tmp(ast.attr, operand)
    value = zend_ct_eval_unary_op(ast.attr, operand.constant)
    release_constant(operand)
    return constant_node(value)


@compiles_expression(ZEND_AST_CAST)
def zend_compile_cast(ast: Ast) -> Znode:
    return zend_emit_op_tmp(ZEND_CAST, zend_compile_expr(ast.child[0]), extended_value=ast.attr)


@compiles_expression(ZEND_AST_AND, ZEND_AST_OR)
def zend_compile_short_circuiting(ast: Ast) -> Znode:
    is_or = ast.kind == ZEND_AST_OR
    left = zend_compile_expr(ast.child[0])
    if left.op_type == IS_CONST:
        if _take_truth(left) == is_or:
            return native_node(is_or)
        right = zend_compile_expr(ast.child[1])
        if right.op_type == IS_CONST:
            return native_node(_take_truth(right))
        return zend_emit_op_tmp(ZEND_BOOL, right)
    jump = zend_emit_op(ZEND_JMPNZ_EX if is_or else ZEND_JMPZ_EX, left)
    result = left if left.op_type == IS_TMP_VAR else get_temporary_variable(IS_TMP_VAR)
    set_result(jump, result)
    return _compile_alternative(jump, ZEND_BOOL, ast.child[1], result)


def _take_truth(node: Znode) -> bool:
    truth = zend_is_true(node.constant)
    release_constant(node)
    return truth


def _compile_alternative(jump: Op, opcode: int, ast: Ast, result: Znode) -> Znode:
    """The branch that `jump` skips, which leaves its value in the same temporary."""
    set_result(zend_emit_op(opcode, zend_compile_expr(ast)), result)
    jump_to_next(jump)
    return result


@compiles_expression(ZEND_AST_CONDITIONAL)
def zend_compile_conditional(ast: Ast) -> Znode:
    cond_ast, true_ast, false_ast = ast.child
    if true_ast is None:
        return zend_compile_shorthand_conditional(ast)
    to_false = zend_emit_cond_jump(ZEND_JMPZ, zend_compile_expr(cond_ast))
    result = zend_emit_op_tmp(ZEND_QM_ASSIGN, zend_compile_expr(true_ast))
    to_end = zend_emit_jump()
    jump_to_next(to_false)
    return _compile_alternative(to_end, ZEND_QM_ASSIGN, false_ast, result)


def zend_compile_shorthand_conditional(ast: Ast) -> Znode:
    return _compile_fallback(ZEND_JMP_SET, zend_compile_expr(ast.child[0]), ast.child[2])


@compiles_expression(ZEND_AST_COALESCE)
def zend_compile_coalesce(ast: Ast) -> Znode:
    return _compile_fallback(ZEND_COALESCE, zend_compile_var(ast.child[0], BP_VAR_IS), ast.child[1])


def _compile_fallback(opcode: int, value: Znode, fallback_ast: Ast) -> Znode:
    """An opline that keeps a good value and jumps, and then the value to take otherwise."""
    result, jump = zend_emit_op_tmp(opcode, value), last_op()
    zend_emit_op_tmp(ZEND_QM_ASSIGN, zend_compile_expr(fallback_ast), into=result)
    jump_to_next(jump)
    return result


@compiles_expression(ZEND_AST_SILENCE)
def zend_compile_silence(ast: Ast) -> Znode:
    expr_ast = ast.child[0]
    start = get_next_op_number()
    saved_level = zend_emit_op_tmp(ZEND_BEGIN_SILENCE)
    if expr_ast.kind == ZEND_AST_VAR:  # a compiled variable would be read after END_SILENCE
        result = read_by_name(expr_ast)
    else:
        result = zend_compile_expr(expr_ast)
    zend_emit_op(ZEND_END_SILENCE, saved_level)
    add_live_range(start, -1)
    return result
