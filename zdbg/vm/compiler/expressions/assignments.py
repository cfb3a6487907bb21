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
)
from zdbg.vm.compiler.core.tree import (
    CALL_KINDS,
    VARIABLE_KINDS,
    is_this_fetch,
    plain_variable_name,
)
from zdbg.vm.compiler.core.znodes import AstZnode, Znode, native_node
from zdbg.vm.compiler.expressions.variables import (
    delay_fetch,
    emit_fetch,
    ensure_real_call,
    zend_compile_fetch,
    zend_delayed_compile_var,
    zend_ensure_writable_variable,
)
from zdbg.vm.constants import (
    BP_VAR_R,
    BP_VAR_REF,
    BP_VAR_RW,
    BP_VAR_W,
    EXT_TYPE_UNUSED,
    IS_CONST,
    IS_TMP_VAR,
    IS_VAR,
    ZEND_RETURNS_FUNCTION,
)
from zdbg.vm.opcodes import (
    ZEND_ASSIGN,
    ZEND_ASSIGN_DIM,
    ZEND_ASSIGN_OBJ,
    ZEND_ASSIGN_REF,
    ZEND_FETCH_LIST,
    ZEND_OP_DATA,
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
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.values.zval import Z_TRY_ADDREF

_MEMBER_OPCODES = {ZEND_AST_DIM: ZEND_ASSIGN_DIM, ZEND_AST_PROP: ZEND_ASSIGN_OBJ}
#: The opcode for a variable, the opcode for a property, and the kind of the result.
_STEPS = {
    ZEND_AST_PRE_INC: (ZEND_PRE_INC, ZEND_PRE_INC_OBJ, IS_VAR),
    ZEND_AST_PRE_DEC: (ZEND_PRE_DEC, ZEND_PRE_DEC_OBJ, IS_VAR),
    ZEND_AST_POST_INC: (ZEND_POST_INC, ZEND_POST_INC_OBJ, IS_TMP_VAR),
    ZEND_AST_POST_DEC: (ZEND_POST_DEC, ZEND_POST_DEC_OBJ, IS_TMP_VAR),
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
    opline = delay_fetch(ast.child[0], type)
    opline.opcode, opline.extended_value = opcode, extended_value
    result = make_result(opline)
    value = _compile_value(ast.child[1], by_name)
    zend_delayed_compile_end(offset)
    zend_emit_op(ZEND_OP_DATA, value)
    return result


def _compile_value(ast: Ast, by_name: bool) -> Znode:
    """In `$a[0] = $a` and `list($a, $b) = $a`, an opline reads the old `$a` before it changes."""
    return zend_compile_fetch(ast, BP_VAR_R) if by_name else zend_compile_expr(ast)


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
        assignment = Ast(ZEND_AST_ASSIGN, [var_ast, AstZnode(value)], var_ast.lineno)
        zend_do_free(zend_compile_assign(assignment))


@compiles_expression(ZEND_AST_ASSIGN_REF)
def zend_compile_assign_ref(ast: Ast) -> Znode:
    return make_result(_bind_reference(ast.child[0], ast.child[1]))


def zend_emit_assign_ref_znode(var_ast: Ast, value: Znode) -> None:
    _bind_reference(var_ast, AstZnode(value)).result_type |= EXT_TYPE_UNUSED


def _bind_reference(target_ast: Ast, source_ast: Ast) -> Op:
    _ensure_assignable(target_ast)
    offset = zend_delayed_compile_begin()
    target = zend_delayed_compile_var(target_ast, BP_VAR_W)
    source = zend_delayed_compile_var(source_ast, BP_VAR_REF)
    zend_delayed_compile_end(offset)
    opline = zend_emit_op(ZEND_ASSIGN_REF, target, source)
    if source_ast.kind in CALL_KINDS:
        ensure_real_call(source)
        opline.extended_value = ZEND_RETURNS_FUNCTION
    return opline


@compiles_expression(*_STEPS)
def zend_compile_incdec(ast: Ast) -> Znode:
    var_ast = ast.child[0]
    opcode, property_opcode, result_type = _STEPS[ast.kind]
    zend_ensure_writable_variable(var_ast)
    if var_ast.kind == ZEND_AST_PROP:
        opline = emit_fetch(var_ast, BP_VAR_RW)
        opline.opcode = property_opcode
    else:
        opline = zend_emit_op(opcode, zend_compile_var(var_ast, BP_VAR_RW))
    return make_result(opline, result_type)
