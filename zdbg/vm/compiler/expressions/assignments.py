"""`=`, `=&`, `+=` and its like, `list()`, `++` and `--`."""

from __future__ import annotations

from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.discard import zend_do_free
from zdbg.vm.compiler.core.dispatch import compiles_expression, zend_compile_expr, zend_compile_var
from zdbg.vm.compiler.core.emit import (
    make_result,
    zend_delayed_compile_begin,
    zend_delayed_compile_end,
    zend_emit_op,
    zend_emit_op_data,
    zend_emit_op_tmp,
)
from zdbg.vm.compiler.core.tree import (
    CALL_KINDS,
    VARIABLE_KINDS,
    is_this_fetch,
    plain_variable_name,
)
from zdbg.vm.compiler.core.znodes import AstZnode, Znode, native_node
from zdbg.vm.compiler.expressions.variables import (
    delay_member,
    ensure_real_call,
    read_by_name,
    zend_compile_prop_common,
    zend_delayed_compile_var,
    zend_ensure_writable_variable,
)
from zdbg.vm.constants import (
    BP_VAR_REF,
    BP_VAR_RW,
    BP_VAR_W,
    EXT_TYPE_UNUSED,
    IS_CONST,
    IS_TMP_VAR,
    ZEND_RETURNS_FUNCTION,
)
from zdbg.vm.opcodes import (
    ZEND_ASSIGN,
    ZEND_ASSIGN_DIM,
    ZEND_ASSIGN_OBJ,
    ZEND_ASSIGN_REF,
    ZEND_FETCH_LIST,
    ZEND_POST_DEC,
    ZEND_POST_DEC_OBJ,
    ZEND_POST_INC,
    ZEND_POST_INC_OBJ,
    ZEND_PRE_DEC,
    ZEND_PRE_DEC_OBJ,
    ZEND_PRE_INC,
    ZEND_PRE_INC_OBJ,
)
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import (
    ZEND_AST_ASSIGN,
    ZEND_AST_ASSIGN_OP,
    ZEND_AST_ASSIGN_REF,
    ZEND_AST_DIM,
    ZEND_AST_LIST,
    ZEND_AST_POST_DEC,
    ZEND_AST_POST_INC,
    ZEND_AST_PRE_DEC,
    ZEND_AST_PRE_INC,
    ZEND_AST_PROP,
    ZEND_AST_VAR,
)
from zdbg.vm.syntax.nodes import Ast, zend_ast_create
from zdbg.vm.values.zval import Z_TRY_ADDREF

_MEMBER_OPCODES = {ZEND_AST_DIM: ZEND_ASSIGN_DIM, ZEND_AST_PROP: ZEND_ASSIGN_OBJ}
#: The opcode for a variable, and the opcode for a property.
_STEPS = {
    ZEND_AST_PRE_INC: (ZEND_PRE_INC, ZEND_PRE_INC_OBJ),
    ZEND_AST_PRE_DEC: (ZEND_PRE_DEC, ZEND_PRE_DEC_OBJ),
    ZEND_AST_POST_INC: (ZEND_POST_INC, ZEND_POST_INC_OBJ),
    ZEND_AST_POST_DEC: (ZEND_POST_DEC, ZEND_POST_DEC_OBJ),
}


@compiles_expression(ZEND_AST_ASSIGN)
def zend_compile_assign(ast: Ast) -> Znode:
    """Compiles `target = value`."""
    var_ast, expr_ast = ast.child
    if var_ast.kind == ZEND_AST_LIST:
        overwritten = _is_listed(plain_variable_name(expr_ast), var_ast)
        return zend_compile_list_assign(var_ast, _compile_value(expr_ast, overwritten))
    _ensure_assignable(var_ast)
    if var_ast.kind in _MEMBER_OPCODES:
        overwritten = var_ast.kind == ZEND_AST_DIM and zend_is_assign_to_self(var_ast, expr_ast)
        return _assign_member(ast, BP_VAR_W, _MEMBER_OPCODES[var_ast.kind], 0, overwritten)
    return _assign_variable(ast, BP_VAR_W, ZEND_ASSIGN)


@compiles_expression(ZEND_AST_ASSIGN_OP)
def zend_compile_compound_assign(ast: Ast) -> Znode:
    var_ast = ast.child[0]
    zend_ensure_writable_variable(var_ast)
    if var_ast.kind in _MEMBER_OPCODES:
        return _assign_member(ast, BP_VAR_RW, ast.attr, _MEMBER_OPCODES[var_ast.kind], False)
    return _assign_variable(ast, BP_VAR_RW, ast.attr)


def _assign_variable(ast: Ast, type: int, opcode: int) -> Znode:
    offset = zend_delayed_compile_begin()
    variable = zend_delayed_compile_var(ast.child[0], type)
    value = zend_compile_expr(ast.child[1])
    zend_delayed_compile_end(offset)
    return make_result(zend_emit_op(opcode, variable, value))


def _assign_member(ast: Ast, type: int, opcode: int, extended_value: int, by_name: bool) -> Znode:
    """The last fetch becomes the assignment, and an OP_DATA carries its third operand."""
    offset = zend_delayed_compile_begin()
    opline = delay_member(ast.child[0], type)
    opline.opcode, opline.extended_value = opcode, extended_value
    result = make_result(opline)
    value = _compile_value(ast.child[1], by_name)
    zend_delayed_compile_end(offset)
    zend_emit_op_data(value)
    return result


def _compile_value(ast: Ast, by_name: bool) -> Znode:
    """In `$a[0] = $a` and `list($a, $b) = $a`, an opline reads the old `$a` before it changes."""
    return read_by_name(ast) if by_name else zend_compile_expr(ast)


def zend_is_assign_to_self(var_ast: Ast, expr_ast: Ast) -> bool:
    name = plain_variable_name(expr_ast)
    while var_ast.kind in VARIABLE_KINDS and var_ast.kind != ZEND_AST_VAR:
        var_ast = var_ast.child[0]
    return name is not None and name == plain_variable_name(var_ast)


def _is_listed(name: bytes | None, list_ast: Ast) -> bool:
    if name is not None:
        for target in filter(None, list_ast.child):
            nested = target.kind == ZEND_AST_LIST
            if _is_listed(name, target) if nested else plain_variable_name(target) == name:
                return True
    return False


def _ensure_assignable(ast: Ast) -> None:
    if is_this_fetch(ast):
        compile_error("Cannot re-assign $this")
    zend_ensure_writable_variable(ast)


def zend_compile_list_assign(ast: Ast, source: Znode) -> Znode:
    if not any(ast.child):
        compile_error("Cannot use empty list")
    for index, target in enumerate(ast.child):
        if target is not None:
            if source.op_type == IS_CONST:
                Z_TRY_ADDREF(source.constant)
            fetch = zend_emit_op(ZEND_FETCH_LIST, source, native_node(index))
            zend_emit_assign_znode(target, make_result(fetch))
    return source


def zend_emit_assign_znode(var_ast: Ast, value: Znode) -> None:
    if var_ast.kind == ZEND_AST_LIST:
        zend_do_free(zend_compile_list_assign(var_ast, value))
    else:
        assignment = zend_ast_create(ZEND_AST_ASSIGN, [var_ast, AstZnode(value)], var_ast.lineno)
        zend_do_free(zend_compile_assign(assignment))


def zend_emit_assign_ref_znode(var_ast: Ast, value: Znode) -> None:
    ast = zend_ast_create(ZEND_AST_ASSIGN_REF, [var_ast, AstZnode(value)], var_ast.lineno)
    zend_compile_assign_ref(ast, is_used=False)


@compiles_expression(ZEND_AST_ASSIGN_REF)
def zend_compile_assign_ref(ast: Ast, is_used: bool = True) -> Znode | None:
    target_ast, source_ast = ast.child
    _ensure_assignable(target_ast)
    offset = zend_delayed_compile_begin()
    target = zend_delayed_compile_var(target_ast, BP_VAR_W)
    source = zend_delayed_compile_var(source_ast, BP_VAR_REF)
    zend_delayed_compile_end(offset)
    opline = zend_emit_op(ZEND_ASSIGN_REF, target, source)
    if source_ast.kind in CALL_KINDS:
        ensure_real_call(source)
        opline.extended_value = ZEND_RETURNS_FUNCTION
    if is_used:
        return make_result(opline)
    opline.result_type |= EXT_TYPE_UNUSED
    return None


@compiles_expression(ZEND_AST_PRE_INC, ZEND_AST_PRE_DEC)
def zend_compile_pre_incdec(ast: Ast) -> Znode:
    opline = _step_property(ast) or zend_emit_op(
        _STEPS[ast.kind][0], zend_compile_var(ast.child[0], BP_VAR_RW)
    )
    return make_result(opline)


@compiles_expression(ZEND_AST_POST_INC, ZEND_AST_POST_DEC)
def zend_compile_post_incdec(ast: Ast) -> Znode:
    if opline := _step_property(ast):
        return make_result(opline, IS_TMP_VAR)
    return zend_emit_op_tmp(_STEPS[ast.kind][0], zend_compile_var(ast.child[0], BP_VAR_RW))


def _step_property(ast: Ast) -> Op | None:
    """A property's last fetch becomes the step itself. None for any other variable."""
    var_ast = ast.child[0]
    zend_ensure_writable_variable(var_ast)
    if var_ast.kind != ZEND_AST_PROP:
        return None
    opline = zend_compile_prop_common(var_ast, BP_VAR_RW)
    opline.opcode = _STEPS[ast.kind][1]
    return opline
