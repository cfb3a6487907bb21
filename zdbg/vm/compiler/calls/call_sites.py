"""Calls of functions, methods and constructors."""

from __future__ import annotations

from zdbg.vm.annotations import uint32_t
from zdbg.vm.compiler.calls.arguments import (
    emit_init_by_name,
    emit_init_fcall,
    known_function,
    zend_compile_call_common,
)
from zdbg.vm.compiler.calls.special_functions import (
    zend_compile_assert,
    zend_try_compile_special_func,
)
from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.discard import zend_do_free
from zdbg.vm.compiler.core.dispatch import (
    compiles_expression,
    compiles_variable,
    zend_compile_expr,
    zend_compile_var,
)
from zdbg.vm.compiler.core.emit import (
    append_op,
    jump_to_next,
    make_result,
    set_op1_literal,
    set_op2,
    set_op2_literal,
    zend_emit_op,
)
from zdbg.vm.compiler.core.literals import (
    zend_add_class_name_literal,
    zend_add_func_name_literal,
    zend_alloc_cache_slot,
)
from zdbg.vm.compiler.core.tree import is_string_literal, is_this_fetch, zend_ast_create_zval
from zdbg.vm.compiler.core.znodes import Znode, native_node, release_constant, take_string
from zdbg.vm.compiler.declarations.class_declarations import (
    zend_compile_class_decl,
)
from zdbg.vm.compiler.resolving.class_refs import (
    class_operand,
    compile_class_operand,
    zend_set_class_name_op1,
)
from zdbg.vm.compiler.resolving.names import unqualified, zend_resolve_non_class_name
from zdbg.vm.constants import BP_VAR_R, IS_CONST, IS_STRING
from zdbg.vm.globals import CG
from zdbg.vm.opcodes import (
    ZEND_INIT_DYNAMIC_CALL,
    ZEND_INIT_METHOD_CALL,
    ZEND_INIT_STATIC_METHOD_CALL,
    ZEND_NEW,
)
from zdbg.vm.runtime.request.ini import is_disabled
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import (
    ZEND_AST_ARG_LIST,
    ZEND_AST_CALL,
    ZEND_AST_CLASS,
    ZEND_AST_METHOD_CALL,
    ZEND_AST_NEW,
    ZEND_AST_SHELL_EXEC,
    ZEND_AST_STATIC_CALL,
)
from zdbg.vm.syntax.nodes import Ast, zend_ast_create, zend_ast_create_list
from zdbg.vm.syntax.tokens import T_FUNCTION
from zdbg.vm.values.native import to_zval


@compiles_variable(ZEND_AST_CALL)
def zend_compile_call(ast: Ast, type: uint32_t) -> Znode:
    """Compiles a function call, as directly as what is known of the function allows."""
    name_ast, args_ast = ast.child
    if not is_string_literal(name_ast):
        return zend_compile_dynamic_call(zend_compile_expr(name_ast), args_ast)
    name, is_fully_qualified = zend_resolve_non_class_name(name_ast, T_FUNCTION)
    lcname = name.lower()
    may_be_global = not is_fully_qualified and compiling.file.namespace is not None
    if (unqualified(lcname) if may_be_global else lcname) == b"assert" and (
        may_be_global or not is_disabled(lcname)
    ):
        return zend_compile_assert(name, args_ast)
    if may_be_global:
        return zend_compile_ns_call(name, args_ast)
    if not is_disabled(lcname) and (
        result := zend_try_compile_special_func(lcname, args_ast.child)
    ):
        return result
    if fbc := known_function(lcname):
        return zend_compile_call_common(emit_init_fcall(lcname), args_ast, fbc)
    return zend_compile_dynamic_call(name, args_ast)


def zend_compile_ns_call(name: bytes, args_ast: Ast) -> Znode:
    """A name that means the namespace's function if there is one, and else the global one."""
    return zend_compile_call_common(emit_init_by_name(name, global_fallback=True), args_ast)


def zend_compile_dynamic_call(callee: Znode | bytes, args_ast: Ast) -> Znode:
    """A function that is looked up when the call runs."""
    if isinstance(callee, bytes):
        init = _init_call_by_string(callee)
    elif callee.holds(IS_STRING):
        init = _init_call_by_string(take_string(callee))
    else:
        init = append_op(ZEND_INIT_DYNAMIC_CALL, None, callee)
    return zend_compile_call_common(init, args_ast)


def _init_call_by_string(name: bytes) -> Op:
    class_name, separator, method = name.rpartition(b"::")
    if not separator or b":" in method:
        return emit_init_by_name(name)
    init = append_op(ZEND_INIT_STATIC_METHOD_CALL)
    set_op1_literal(init, zend_add_class_name_literal(class_name))
    _set_method(init, native_node(method))
    return init


@compiles_expression(ZEND_AST_SHELL_EXEC)
def zend_compile_shell_exec(ast: Ast) -> Znode:
    name_ast = zend_ast_create_zval(to_zval(b"shell_exec"))
    args_ast = zend_ast_create_list(ZEND_AST_ARG_LIST, ast.child, CG.zend_lineno)
    call_ast = zend_ast_create(ZEND_AST_CALL, [name_ast, args_ast], CG.zend_lineno)
    return zend_compile_var(call_ast, BP_VAR_R)


@compiles_variable(ZEND_AST_METHOD_CALL)
def zend_compile_method_call(ast: Ast, type: uint32_t) -> Znode:
    object_ast, method_ast, args_ast = ast.child
    receiver = None if is_this_fetch(object_ast) else zend_compile_expr(object_ast)
    method = _compile_method_name(method_ast)
    init = zend_emit_op(ZEND_INIT_METHOD_CALL, receiver)
    _set_method(init, method)
    return zend_compile_call_common(init, args_ast)


@compiles_variable(ZEND_AST_STATIC_CALL)
def zend_compile_static_call(ast: Ast, type: uint32_t) -> Znode:
    class_ast, method_ast, args_ast = ast.child
    class_node = compile_class_operand(class_ast)
    method = _compile_method_name(method_ast)
    init = append_op(ZEND_INIT_STATIC_METHOD_CALL)
    zend_set_class_name_op1(init, class_node)
    if method.op_type == IS_CONST and method.constant.value.val.lower() == b"__construct":
        release_constant(method)  # with no name, the handler takes whatever the constructor is
    else:
        _set_method(init, method)
    return zend_compile_call_common(init, args_ast)


def _compile_method_name(ast: Ast) -> Znode:
    method = zend_compile_expr(ast)
    if method.op_type == IS_CONST and not method.holds(IS_STRING):
        compile_error("Method name must be a string")
    return method


def _set_method(init: Op, method: Znode) -> None:
    if method.op_type != IS_CONST:
        set_op2(init, method)
        return
    set_op2_literal(init, zend_add_func_name_literal(take_string(method)))
    fixed_class = init.opcode == ZEND_INIT_STATIC_METHOD_CALL and init.op1_type == IS_CONST
    zend_alloc_cache_slot(init.op2, polymorphic=not fixed_class)


@compiles_expression(ZEND_AST_NEW)
def zend_compile_new(ast: Ast) -> Znode:
    class_ast, args_ast = ast.child
    anonymous = class_ast.kind == ZEND_AST_CLASS
    class_node = (
        zend_compile_class_decl(class_ast) if anonymous else compile_class_operand(class_ast)
    )
    new = zend_emit_op(ZEND_NEW)
    new.op1_type, new.op1 = class_operand(class_node)
    result = make_result(new)
    zend_do_free(zend_compile_call_common(new, args_ast))
    jump_to_next(new)  # taken when the class has no constructor
    return result
