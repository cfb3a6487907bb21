"""`while`, `do`, `for` and `foreach`. The condition comes after the body, to save a jump."""

from __future__ import annotations

from zdbg.vm.annotations import zend_uchar
from zdbg.vm.compiler.core.context import Unwind, compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.discard import zend_do_free
from zdbg.vm.compiler.core.dispatch import (
    compiles_statement,
    zend_compile_expr,
    zend_compile_stmt,
    zend_compile_var,
)
from zdbg.vm.compiler.core.emit import (
    get_next_op_number,
    get_temporary_variable,
    jump_to_next,
    make_result,
    set_op2,
    zend_emit_cond_jump,
    zend_emit_jump,
    zend_emit_op,
)
from zdbg.vm.compiler.core.tree import CALL_KINDS, VARIABLE_KINDS, WRITABLE_KINDS
from zdbg.vm.compiler.core.znodes import Znode, native_node
from zdbg.vm.compiler.expressions.assignments import (
    zend_emit_assign_ref_znode,
    zend_emit_assign_znode,
)
from zdbg.vm.compiler.expressions.variables import (
    zend_separate_if_call_and_write,
    zend_try_compile_cv,
)
from zdbg.vm.constants import BP_VAR_W, IS_CV, IS_TMP_VAR, IS_VAR
from zdbg.vm.opcodes import (
    ZEND_FE_FETCH_R,
    ZEND_FE_FETCH_RW,
    ZEND_FE_FREE,
    ZEND_FE_RESET_R,
    ZEND_FE_RESET_RW,
    ZEND_JMPNZ,
    ZEND_NOP,
)
from zdbg.vm.structures.function import BrkCont
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import (
    ZEND_AST_DIM,
    ZEND_AST_DO_WHILE,
    ZEND_AST_FOR,
    ZEND_AST_FOREACH,
    ZEND_AST_LIST,
    ZEND_AST_PROP,
    ZEND_AST_REF,
    ZEND_AST_WHILE,
)
from zdbg.vm.syntax.nodes import Ast


def zend_begin_loop(free_opcode: zend_uchar = ZEND_NOP, variable: Znode | None = None) -> None:
    """Opens what `break` can leave. A temporary `variable` stays alive all through it."""
    context, elements = compiling.context, compiling.op_array.brk_cont_array
    if variable and not variable.op_type & (IS_VAR | IS_TMP_VAR):
        variable = None
    elements.append(BrkCont(get_next_op_number() if variable else -1, context.current_brk_cont))
    context.current_brk_cont = len(elements) - 1
    context.unwinds.append(Unwind(free_opcode, variable, context.current_brk_cont))


def zend_end_loop(cont_addr: int) -> None:
    context = compiling.context
    element = compiling.op_array.brk_cont_array[context.unwinds.pop().offset]
    element.cont, element.brk = cont_addr, get_next_op_number()
    context.current_brk_cont = element.parent


def _compile_body(body: Ast | None) -> tuple[int, int]:
    """Opens a loop, and gives the numbers of its first opline and of the one after the body."""
    zend_begin_loop()
    start = get_next_op_number()
    zend_compile_stmt(body)
    return start, get_next_op_number()


def _repeat_while(cond: Znode, start: int, cont: int) -> None:
    zend_emit_cond_jump(ZEND_JMPNZ, cond, start)
    zend_end_loop(cont)


@compiles_statement(ZEND_AST_WHILE)
def zend_compile_while(ast: Ast) -> None:
    cond_ast, body = ast.child
    to_cond = zend_emit_jump()
    start, cont = _compile_body(body)
    jump_to_next(to_cond)
    _repeat_while(zend_compile_expr(cond_ast), start, cont)


@compiles_statement(ZEND_AST_DO_WHILE)
def zend_compile_do_while(ast: Ast) -> None:
    body, cond_ast = ast.child
    start, cont = _compile_body(body)
    _repeat_while(zend_compile_expr(cond_ast), start, cont)


@compiles_statement(ZEND_AST_FOR)
def zend_compile_for(ast: Ast) -> None:
    init_ast, cond_ast, step_ast, body = ast.child
    zend_do_free(zend_compile_expr_list(init_ast))
    to_cond = zend_emit_jump()
    start, cont = _compile_body(body)
    zend_do_free(zend_compile_expr_list(step_ast))
    jump_to_next(to_cond)
    _repeat_while(zend_compile_expr_list(cond_ast), start, cont)


def zend_compile_expr_list(ast: Ast | None) -> Znode:
    """The value of the last expression, or true if there is none."""
    result = native_node(True)
    for expr_ast in ast.child if ast else ():
        zend_do_free(result)
        result = zend_compile_expr(expr_ast)
    return result


@compiles_statement(ZEND_AST_FOREACH)
def zend_compile_foreach(ast: Ast) -> None:
    subject_ast, value_ast, key_ast, body = ast.child
    _check_key(key_ast)
    by_ref = value_ast.kind == ZEND_AST_REF
    if by_ref:
        reset = zend_emit_op(ZEND_FE_RESET_RW, _compile_subject_for_writing(subject_ast))
    else:
        reset = zend_emit_op(ZEND_FE_RESET_R, zend_compile_expr(subject_ast))
    iterator = make_result(reset)
    start = get_next_op_number()
    fetch = zend_emit_op(ZEND_FE_FETCH_RW if by_ref else ZEND_FE_FETCH_R, iterator)
    _receive_value(fetch, value_ast.child[0] if by_ref else value_ast, by_ref)
    if key_ast is not None:
        zend_emit_assign_znode(key_ast, make_result(fetch, IS_TMP_VAR))
    zend_begin_loop(ZEND_FE_FREE, iterator)
    zend_compile_stmt(body)
    zend_emit_jump(start)
    reset.op2 = fetch.extended_value = get_next_op_number()
    zend_end_loop(start)
    zend_emit_op(ZEND_FE_FREE, iterator)


def _check_key(ast: Ast | None) -> None:
    if ast and ast.kind == ZEND_AST_REF:
        compile_error("Key element cannot be a reference")
    if ast and ast.kind == ZEND_AST_LIST:
        compile_error("Cannot use list as key element")


def _compile_subject_for_writing(ast: Ast) -> Znode:
    root = ast
    while root.kind in (ZEND_AST_DIM, ZEND_AST_PROP):
        root = root.child[0]
    if ast.kind in WRITABLE_KINDS and root.kind in VARIABLE_KINDS:
        return zend_compile_var(ast, BP_VAR_W)
    subject = zend_compile_expr(ast)
    if ast.kind in CALL_KINDS:
        zend_separate_if_call_and_write(subject)
    return subject


def _receive_value(fetch: Op, target: Ast, by_ref: bool) -> None:
    """FE_FETCH writes straight to a compiled variable. Any other target needs an assignment."""
    value = zend_try_compile_cv(target) or get_temporary_variable(IS_VAR)
    set_op2(fetch, value)
    if value.op_type != IS_CV:
        (zend_emit_assign_ref_znode if by_ref else zend_emit_assign_znode)(target, value)
