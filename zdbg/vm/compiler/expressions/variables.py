"""Fetching variables, elements and properties, and `isset`, `empty` and `unset` of them."""

from __future__ import annotations

from zdbg.vm.annotations import uint32_t
from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.dispatch import (
    compiles_expression,
    compiles_statement,
    compiles_variable,
    zend_compile_expr,
    zend_compile_var,
)
from zdbg.vm.compiler.core.emit import (
    make_result,
    set_result,
    zend_delayed_compile_begin,
    zend_delayed_compile_end,
    zend_delayed_emit_op,
    zend_emit_op,
)
from zdbg.vm.compiler.core.literals import lookup_cv, zend_alloc_cache_slot
from zdbg.vm.compiler.core.tree import (
    CALL_KINDS,
    WRITABLE_KINDS,
    ast_string,
    is_string_literal,
    is_this_fetch,
    plain_variable_name,
)
from zdbg.vm.compiler.core.znodes import Znode, stringify_constant, zend_handle_numeric_op
from zdbg.vm.compiler.resolving.class_refs import class_operand, compile_class_operand
from zdbg.vm.constants import (
    BP_VAR_FUNC_ARG,
    BP_VAR_IS,
    BP_VAR_MASK,
    BP_VAR_R,
    BP_VAR_REF,
    BP_VAR_RW,
    BP_VAR_SHIFT,
    BP_VAR_UNSET,
    BP_VAR_W,
    IS_CONST,
    IS_CV,
    IS_STRING,
    IS_TMP_VAR,
    IS_VAR,
    ZEND_FETCH_GLOBAL,
    ZEND_FETCH_LOCAL,
    ZEND_FETCH_STATIC_MEMBER,
    ZEND_ISEMPTY,
    ZEND_ISSET,
    ZEND_QUICK_SET,
)
from zdbg.vm.opcodes import (
    ZEND_BOOL_NOT,
    ZEND_FETCH_DIM_R,
    ZEND_FETCH_OBJ_R,
    ZEND_FETCH_R,
    ZEND_ISSET_ISEMPTY_DIM_OBJ,
    ZEND_ISSET_ISEMPTY_PROP_OBJ,
    ZEND_ISSET_ISEMPTY_VAR,
    ZEND_SEPARATE,
    ZEND_UNSET_DIM,
    ZEND_UNSET_OBJ,
    ZEND_UNSET_VAR,
)
from zdbg.vm.runtime.operations.conversions import convert_to_string
from zdbg.vm.runtime.request.auto_globals import zend_is_auto_global
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import (
    ZEND_AST_CALL,
    ZEND_AST_DIM,
    ZEND_AST_EMPTY,
    ZEND_AST_ISSET,
    ZEND_AST_PROP,
    ZEND_AST_STATIC_PROP,
    ZEND_AST_UNARY_OP,
    ZEND_AST_UNSET,
    ZEND_AST_VAR,
)
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.values.string import intern

#: How far the opcode for each kind of access lies after its `_R` form.
_OPCODE_OFFSETS = {
    BP_VAR_R: 0,
    BP_VAR_W: 3,
    BP_VAR_REF: 3,
    BP_VAR_RW: 6,
    BP_VAR_IS: 9,
    BP_VAR_FUNC_ARG: 12,
    BP_VAR_UNSET: 15,
}
_ISSET_OPCODES = {
    ZEND_AST_DIM: ZEND_ISSET_ISEMPTY_DIM_OBJ,
    ZEND_AST_PROP: ZEND_ISSET_ISEMPTY_PROP_OBJ,
}
_UNSET_OPCODES = {ZEND_AST_DIM: ZEND_UNSET_DIM, ZEND_AST_PROP: ZEND_UNSET_OBJ}


def zend_try_compile_cv(ast: Ast) -> Znode | None:
    """A plain `$name` needs no opline: it is a slot in the frame."""
    name = plain_variable_name(ast)
    if name is None or zend_is_auto_global(name):
        return None
    var = compiling.context.cvs.get(name)
    if var is None:
        name_ast = ast.child[0]
        var = lookup_cv(ast_string(name_ast) if is_string_literal(name_ast) else intern(name))
    if name == b"this":
        compiling.op_array.this_var = var
    return Znode(IS_CV, var)


@compiles_variable(ZEND_AST_VAR)
def zend_compile_simple_var(ast: Ast, type: uint32_t) -> Znode:
    return zend_try_compile_cv(ast) or zend_compile_fetch(ast, type)


@compiles_variable(ZEND_AST_DIM, ZEND_AST_PROP, ZEND_AST_STATIC_PROP)
def zend_compile_fetch(ast: Ast, type: uint32_t) -> Znode:
    """Fetches with an opline. Even a plain variable is then looked up by name."""
    return _finish_fetch(emit_fetch(ast, type), type)


def zend_delayed_compile_var(ast: Ast, type: uint32_t) -> Znode:
    if ast.kind not in WRITABLE_KINDS:
        return zend_compile_var(ast, type)
    return zend_try_compile_cv(ast) or _finish_fetch(delay_fetch(ast, type), type)


def _finish_fetch(opline: Op, type: int) -> Znode:
    opline.opcode += _OPCODE_OFFSETS[type & BP_VAR_MASK]
    opline.extended_value |= type >> BP_VAR_SHIFT  # the argument's number, for BP_VAR_FUNC_ARG
    return make_result(opline)


def emit_fetch(ast: Ast, type: int) -> Op:
    """Emits a chain of fetches. The caller gives the last its final opcode and its result."""
    offset = zend_delayed_compile_begin()
    opline = delay_fetch(ast, type)
    zend_delayed_compile_end(offset)
    return opline


def delay_fetch(ast: Ast, type: int) -> Op:
    """As `emit_fetch`, but the fetches wait for `zend_delayed_compile_end`."""
    if ast.kind == ZEND_AST_DIM:
        return zend_delayed_compile_dim(ast, type)
    if ast.kind == ZEND_AST_PROP:
        return zend_delayed_compile_prop(ast, type)
    return _delay_by_name(ast) if ast.kind == ZEND_AST_VAR else _delay_static_prop(ast)


def _delay_by_name(ast: Ast) -> Op:
    name_node = stringify_constant(zend_compile_expr(ast.child[0]))
    opline = zend_delayed_emit_op(ZEND_FETCH_R, name_node)
    if name_node.op_type == IS_CONST and zend_is_auto_global(name_node.constant.value.val):
        opline.extended_value = ZEND_FETCH_GLOBAL
        return opline
    opline.extended_value = ZEND_FETCH_LOCAL
    op_array = compiling.op_array
    if op_array.scope is not None and op_array.this_var == -1:  # the name may turn out as "this"
        op_array.this_var = lookup_cv(intern(b"this"))
    return opline


def zend_delayed_compile_dim(ast: Ast, type: uint32_t) -> Op:
    container_ast, dim_ast = ast.child
    container = _delay_container(container_ast, type)
    if dim_ast is not None:
        dim = zend_handle_numeric_op(zend_compile_expr(dim_ast))
        return zend_delayed_emit_op(ZEND_FETCH_DIM_R, container, dim)
    if type in (BP_VAR_R, BP_VAR_IS):
        compile_error("Cannot use [] for reading")
    if type == BP_VAR_UNSET:
        compile_error("Cannot use [] for unsetting")
    return zend_delayed_emit_op(ZEND_FETCH_DIM_R, container)


def zend_delayed_compile_prop(ast: Ast, type: uint32_t) -> Op:
    object_ast, name_ast = ast.child
    container = None if is_this_fetch(object_ast) else _delay_container(object_ast, type)
    opline = zend_delayed_emit_op(ZEND_FETCH_OBJ_R, container, zend_compile_expr(name_ast))
    if opline.op2_type == IS_CONST:
        _cache_property(opline.op2)
    return opline


def _delay_static_prop(ast: Ast) -> Op:
    class_ast, name_ast = ast.child
    class_node = compile_class_operand(class_ast)
    opline = zend_delayed_emit_op(ZEND_FETCH_R, zend_compile_expr(name_ast))
    if opline.op1_type == IS_CONST:
        _cache_property(opline.op1)
    opline.op2_type, opline.op2 = class_operand(class_node)
    opline.extended_value = ZEND_FETCH_STATIC_MEMBER
    return opline


def _cache_property(literal: int) -> None:
    name = compiling.op_array.literals[literal]
    if name.type != IS_STRING:
        convert_to_string(name)
    zend_alloc_cache_slot(literal, polymorphic=True)


def _delay_container(ast: Ast, type: int) -> Znode:
    container = zend_delayed_compile_var(ast, type)
    if ast.kind in CALL_KINDS and type not in (BP_VAR_R, BP_VAR_IS):
        separate_call_result(container)
    return container


def separate_call_result(node: Znode) -> None:
    ensure_real_call(node)
    set_result(zend_emit_op(ZEND_SEPARATE, node), node)


def ensure_real_call(result: Znode) -> None:
    """A function that became an opcode, such as strlen, gives nothing to write to."""
    if result.op_type != IS_VAR:
        compile_error("Cannot use result of built-in function in write context")


def zend_ensure_writable_variable(ast: Ast) -> None:
    if ast.kind in CALL_KINDS:
        callee = "function" if ast.kind == ZEND_AST_CALL else "method"
        compile_error(f"Can't use {callee} return value in write context")


def _emit_probe(ast: Ast, type: int, opcode: int) -> Op:
    """An opline that looks at a variable's place without fetching it."""
    if cv := zend_try_compile_cv(ast):
        opline = zend_emit_op(opcode, cv)
        opline.extended_value = ZEND_FETCH_LOCAL | ZEND_QUICK_SET
    else:
        opline = emit_fetch(ast, type)
        opline.opcode = opcode
    return opline


@compiles_statement(ZEND_AST_UNSET)
def zend_compile_unset(ast: Ast) -> None:
    var_ast = ast.child[0]
    zend_ensure_writable_variable(var_ast)
    _emit_probe(var_ast, BP_VAR_UNSET, _UNSET_OPCODES.get(var_ast.kind, ZEND_UNSET_VAR))


@compiles_expression(ZEND_AST_ISSET, ZEND_AST_EMPTY)
def zend_compile_isset_or_empty(ast: Ast) -> Znode:
    var_ast = ast.child[0]
    if var_ast.kind in WRITABLE_KINDS:
        opcode = _ISSET_OPCODES.get(var_ast.kind, ZEND_ISSET_ISEMPTY_VAR)
        opline = _emit_probe(var_ast, BP_VAR_IS, opcode)
        opline.extended_value |= ZEND_ISSET if ast.kind == ZEND_AST_ISSET else ZEND_ISEMPTY
        return make_result(opline, IS_TMP_VAR)
    if ast.kind == ZEND_AST_ISSET:
        compile_error(
            "Cannot use isset() on the result of an expression"
            ' (you can use "null !== expression" instead)'
        )
    return zend_compile_expr(Ast(ZEND_AST_UNARY_OP, [var_ast], var_ast.lineno, ZEND_BOOL_NOT))
