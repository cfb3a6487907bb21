"""Built-in functions that compile to opcodes of their own."""

from __future__ import annotations

from zdbg.vm.annotations import uint32_t
from zdbg.vm.compiler.calls.arguments import (
    emit_init_by_name,
    emit_init_fcall,
    known_function,
    number_send,
    set_argument_count,
    zend_compile_call_common,
)
from zdbg.vm.compiler.core.dispatch import zend_compile_expr
from zdbg.vm.compiler.core.emit import (
    jump_to_next,
    last_op,
    make_result,
    set_op1_literal,
    zend_emit_op,
    zend_emit_op_tmp,
)
from zdbg.vm.compiler.core.literals import add_name_literals, zend_alloc_cache_slot
from zdbg.vm.compiler.core.tree import ast_name, is_string_literal, zend_ast_create_zval
from zdbg.vm.compiler.core.znodes import Znode, native_node, take_string
from zdbg.vm.compiler.statements.returns import zend_mark_function_as_generator
from zdbg.vm.constants import (
    _IS_BOOL,
    IS_ARRAY,
    IS_CV,
    IS_DOUBLE,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_RESOURCE,
    IS_STRING,
    IS_VAR,
)
from zdbg.vm.globals import EG
from zdbg.vm.opcodes import (
    ZEND_ASSERT_CHECK,
    ZEND_DEFINED,
    ZEND_DO_FCALL,
    ZEND_INIT_USER_CALL,
    ZEND_SEND_ARRAY,
    ZEND_SEND_USER,
    ZEND_SEND_VAL,
    ZEND_STRLEN,
    ZEND_TYPE_CHECK,
)
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.runtime.operations.numeric import format_double
from zdbg.vm.syntax.kinds import ZEND_AST_UNPACK, ZEND_AST_YIELD
from zdbg.vm.syntax.nodes import Ast, AstDecl, AstZval
from zdbg.vm.values.native import to_zval

_TYPE_CHECKS = {
    b"is_null": IS_NULL,
    b"is_bool": _IS_BOOL,
    b"is_long": IS_LONG,
    b"is_int": IS_LONG,
    b"is_integer": IS_LONG,
    b"is_float": IS_DOUBLE,
    b"is_double": IS_DOUBLE,
    b"is_real": IS_DOUBLE,
    b"is_string": IS_STRING,
    b"is_array": IS_ARRAY,
    b"is_object": IS_OBJECT,
    b"is_resource": IS_RESOURCE,
}


def zend_try_compile_special_func(lcname: bytes, args: list[Ast]) -> Znode | None:
    """None if this has to be an ordinary call."""
    if not args or ZEND_AST_UNPACK in [arg.kind for arg in args]:
        return None
    if lcname == b"call_user_func":
        return zend_compile_func_cuf(args)
    if len(args) == 2 and lcname == b"call_user_func_array":
        return zend_compile_func_cufa(args)
    if len(args) > 1:
        return None
    if lcname in _TYPE_CHECKS:
        return zend_compile_func_typecheck(args[0], _TYPE_CHECKS[lcname])
    if lcname == b"strlen":
        return zend_compile_func_strlen(args[0])
    return zend_compile_func_defined(args[0]) if lcname == b"defined" else None


def zend_compile_func_typecheck(arg: Ast, type: uint32_t) -> Znode:
    return zend_emit_op_tmp(ZEND_TYPE_CHECK, zend_compile_expr(arg), extended_value=type)


def zend_compile_func_strlen(arg: Ast) -> Znode:
    string = zend_compile_expr(arg)
    if string.holds(IS_STRING):
        return native_node(len(take_string(string)))
    return zend_emit_op_tmp(ZEND_STRLEN, string)


def zend_compile_func_defined(arg: Ast) -> Znode | None:
    if not isinstance(arg, AstZval):
        return None
    name = zval_get_bytes(arg.val)
    if b"\\" in name or b":" in name:
        return None
    place, opline = zend_emit_op_tmp(ZEND_DEFINED), last_op()
    set_op1_literal(opline, add_name_literals(name, name.lower()))
    zend_alloc_cache_slot(opline.op1)
    return place


def zend_compile_func_cuf(args: list[Ast]) -> Znode:
    zend_compile_init_user_func(args[0], len(args) - 1, b"call_user_func")
    for arg_num in range(1, len(args)):
        value = zend_compile_expr(args[arg_num])
        opcode = ZEND_SEND_USER if value.op_type & (IS_VAR | IS_CV) else ZEND_SEND_VAL
        number_send(zend_emit_op(opcode, value), arg_num)
    return make_result(zend_emit_op(ZEND_DO_FCALL))


def zend_compile_func_cufa(args: list[Ast]) -> Znode:
    zend_compile_init_user_func(args[0], 0, b"call_user_func_array")
    zend_emit_op(ZEND_SEND_ARRAY, zend_compile_expr(args[1]))
    return make_result(zend_emit_op(ZEND_DO_FCALL))


def zend_compile_init_user_func(callback_ast: Ast, count: int, caller: bytes) -> None:
    lcname = ast_name(callback_ast).lower() if is_string_literal(callback_ast) else b""
    if fbc := known_function(lcname):
        init = emit_init_fcall(lcname)
    else:
        init = zend_emit_op(ZEND_INIT_USER_CALL, None, zend_compile_expr(callback_ast))
        set_op1_literal(init, add_name_literals(caller))
    set_argument_count(init, count, fbc)


def zend_compile_assert(name: bytes, args_ast: Ast) -> Znode:
    """A call that `zend.assertions` can skip, with the condition's source as its message."""
    if EG.assertions < 0:
        if _has_yield(args_ast):
            zend_mark_function_as_generator()
        return native_node(True)
    check = zend_emit_op(ZEND_ASSERT_CHECK)
    fbc = EG.function_table.find(name.lower()) if b"\\" not in name else None
    init = emit_init_fcall(b"assert") if fbc else emit_init_by_name(name, global_fallback=True)
    args = args_ast.child
    if len(args) == 1 and not is_string_literal(args[0]):
        args.append(zend_ast_create_zval(to_zval(_assertion_text(args[0]))))
    result = zend_compile_call_common(init, args_ast, fbc)
    jump_to_next(check)
    return result


def _assertion_text(condition: Ast) -> bytes:
    from zdbg.vm.syntax.export import zend_ast_export  # few scripts need it

    return zend_ast_export(b"assert(", condition, b")", lambda d: format_double(d, EG.precision))


def _has_yield(ast: Ast) -> bool:
    if not isinstance(ast, AstDecl):
        for child in filter(None, ast.child):
            if child.kind == ZEND_AST_YIELD or _has_yield(child):
                return True
    return False
