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
from zdbg.vm.syntax.nodes import Ast, zend_ast_create_ex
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
    literal = ast.child[0].val
    var = lookup_cv(literal.value if literal.type == IS_STRING else intern(name))
    if name == b"this":
        compiling.op_array.this_var = var
    return Znode(IS_CV, var)


@compiles_variable(ZEND_AST_VAR)
def zend_compile_simple_var(ast: Ast, type: uint32_t, delayed: bool = False) -> Znode:
    return zend_try_compile_cv(ast) or _finish_fetch(
        zend_compile_simple_var_no_cv(ast, delayed), type
    )


@compiles_variable(ZEND_AST_DIM)
def zend_compile_dim(ast: Ast, type: uint32_t) -> Znode:
    return _finish_fetch(zend_compile_dim_common(ast, type), type)


@compiles_variable(ZEND_AST_PROP)
def zend_compile_prop(ast: Ast, type: uint32_t) -> Znode:
    return _finish_fetch(zend_compile_prop_common(ast, type), type)


@compiles_variable(ZEND_AST_STATIC_PROP)
def zend_compile_static_prop(ast: Ast, type: uint32_t, delayed: bool = False) -> Znode:
    return _finish_fetch(zend_compile_static_prop_common(ast, delayed), type)


def read_by_name(ast: Ast) -> Znode:
    """Reads a variable with an opline, even if it is a plain one."""
    return _finish_fetch(zend_compile_simple_var_no_cv(ast, False), BP_VAR_R)


def zend_delayed_compile_var(ast: Ast, type: uint32_t) -> Znode:
    """As zend_compile_var, but the fetches wait for `zend_delayed_compile_end`."""
    if ast.kind == ZEND_AST_VAR:
        return zend_compile_simple_var(ast, type, True)
    if ast.kind == ZEND_AST_STATIC_PROP:
        return zend_compile_static_prop(ast, type, True)
    if ast.kind in WRITABLE_KINDS:
        return _finish_fetch(delay_member(ast, type), type)
    return zend_compile_var(ast, type)


def _finish_fetch(opline: Op, type: int) -> Znode:
    opline.opcode += _OPCODE_OFFSETS[type & BP_VAR_MASK]
    opline.extended_value |= type >> BP_VAR_SHIFT  # the argument's number, for BP_VAR_FUNC_ARG
    return make_result(opline)


def delay_member(ast: Ast, type: int) -> Op:
    """An element or a property. The caller gives the last fetch its opcode and its result."""
    if ast.kind == ZEND_AST_DIM:
        return zend_delayed_compile_dim(ast, type)
    return zend_delayed_compile_prop(ast, type)


def zend_compile_dim_common(ast: Ast, type: uint32_t) -> Op:
    offset = zend_delayed_compile_begin()
    opline = zend_delayed_compile_dim(ast, type)
    zend_delayed_compile_end(offset)
    return opline


def zend_compile_prop_common(ast: Ast, type: uint32_t) -> Op:
    offset = zend_delayed_compile_begin()
    opline = zend_delayed_compile_prop(ast, type)
    zend_delayed_compile_end(offset)
    return opline


def zend_compile_simple_var_no_cv(ast: Ast, delayed: bool) -> Op:
    """Looks a variable up by its name."""
    name_node = stringify_constant(zend_compile_expr(ast.child[0]))
    opline = (zend_delayed_emit_op if delayed else zend_emit_op)(ZEND_FETCH_R, name_node)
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


def zend_compile_static_prop_common(ast: Ast, delayed: bool) -> Op:
    class_ast, name_ast = ast.child
    class_node = compile_class_operand(class_ast)
    emit = zend_delayed_emit_op if delayed else zend_emit_op
    opline = emit(ZEND_FETCH_R, zend_compile_expr(name_ast))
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
        zend_separate_if_call_and_write(container)
    return container


def zend_separate_if_call_and_write(node: Znode) -> None:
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
    if ast.kind == ZEND_AST_VAR and (cv := zend_try_compile_cv(ast)):
        opline = zend_emit_op(opcode, cv)
        opline.extended_value = ZEND_FETCH_LOCAL | ZEND_QUICK_SET
    elif ast.kind == ZEND_AST_VAR:
        opline = zend_compile_simple_var_no_cv(ast, False)
    elif ast.kind == ZEND_AST_DIM:
        opline = zend_compile_dim_common(ast, type)
    elif ast.kind == ZEND_AST_PROP:
        opline = zend_compile_prop_common(ast, type)
    else:
        opline = zend_compile_static_prop_common(ast, False)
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
    return zend_compile_expr(
        zend_ast_create_ex(ZEND_AST_UNARY_OP, [var_ast], var_ast.lineno, ZEND_BOOL_NOT)
    )
