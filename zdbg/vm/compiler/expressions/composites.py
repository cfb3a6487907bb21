"""Array literals, and strings with variables in them."""

from __future__ import annotations

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.dispatch import compiles_expression, zend_compile_expr, zend_compile_var
from zdbg.vm.compiler.core.emit import (
    add_live_range,
    append_op,
    get_next_op_number,
    get_temporary_variable,
    last_op,
    make_nop,
    make_result,
    set_op1,
    set_result,
    zend_emit_op,
    zend_emit_op_tmp,
)
from zdbg.vm.compiler.core.znodes import (
    Znode,
    constant_node,
    native_node,
    stringify_constant,
    take_string,
    zend_handle_numeric_op,
)
from zdbg.vm.compiler.expressions.variables import zend_ensure_writable_variable
from zdbg.vm.compiler.resolving.folding import zend_try_ct_eval_array
from zdbg.vm.constants import (
    BP_VAR_W,
    IS_CONST,
    IS_STRING,
    IS_TMP_VAR,
    IS_UNUSED,
    ZEND_ARRAY_ELEMENT_REF,
    ZEND_ARRAY_NOT_PACKED,
    ZEND_ARRAY_SIZE_SHIFT,
)
from zdbg.vm.opcodes import (
    ZEND_ADD_ARRAY_ELEMENT,
    ZEND_CAST,
    ZEND_FAST_CONCAT,
    ZEND_INIT_ARRAY,
    ZEND_ROPE_ADD,
    ZEND_ROPE_END,
    ZEND_ROPE_INIT,
)
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import ZEND_AST_ARRAY, ZEND_AST_ENCAPS_LIST
from zdbg.vm.syntax.nodes import Ast


@compiles_expression(ZEND_AST_ARRAY)
def zend_compile_array(ast: Ast) -> Znode:
    if array := zend_try_ct_eval_array(ast):
        return constant_node(array)
    first, *rest = ast.child
    place = zend_emit_op_tmp(
        ZEND_INIT_ARRAY, *_compile_element(first), ZEND_ARRAY_ELEMENT_REF if first.attr else 0
    )
    init = last_op()
    has_string_key = _has_string_key(init)
    for element in rest:
        opline = zend_emit_op(ZEND_ADD_ARRAY_ELEMENT, *_compile_element(element))
        opline.extended_value = ZEND_ARRAY_ELEMENT_REF if element.attr else 0
        set_result(opline, place)
        has_string_key |= _has_string_key(opline)
    init.extended_value |= len(ast.child) << ZEND_ARRAY_SIZE_SHIFT
    if has_string_key:
        init.extended_value |= ZEND_ARRAY_NOT_PACKED
    return place


def _compile_element(ast: Ast) -> tuple[Znode, Znode | None]:
    value_ast, key_ast = ast.child
    key = key_ast and zend_handle_numeric_op(zend_compile_expr(key_ast))
    if ast.attr:
        zend_ensure_writable_variable(value_ast)
        value = zend_compile_var(value_ast, BP_VAR_W)
    else:
        value = zend_compile_expr(value_ast)
    return value, key


def _has_string_key(opline: Op) -> bool:
    return opline.op2_type == IS_CONST and compiling.op_array.literals[opline.op2].type == IS_STRING


@compiles_expression(ZEND_AST_ENCAPS_LIST)
def zend_compile_encaps_list(ast: Ast) -> Znode:
    """Three parts or more make a rope, which is joined once at its end."""
    parts: list[Op] = []
    start, text = 0, b""
    for part_ast in ast.child:
        part = stringify_constant(zend_compile_expr(part_ast))
        if part.op_type == IS_CONST:
            text += take_string(part)
            continue
        if not parts:
            start = get_next_op_number()
        parts += _emit_text(text)
        parts.append(zend_compile_rope_add(part))
        text = b""
    if not parts:
        return native_node(text)
    parts += _emit_text(text)
    return _tie_rope(parts, start) if len(parts) > 2 else _join_without_rope(parts[0], parts[-1])


def zend_compile_rope_add(elem_node: Znode) -> Op:
    return append_op(ZEND_ROPE_ADD, None, elem_node)


def _emit_text(text: bytes) -> list[Op]:
    return [zend_compile_rope_add(native_node(text))] if text else []


def _join_without_rope(first: Op, last: Op) -> Znode:
    last.op1_type, last.op1 = first.op2_type, first.op2
    if first is last:
        last.opcode, last.extended_value, last.op2_type = ZEND_CAST, IS_STRING, IS_UNUSED
    else:
        last.opcode = ZEND_FAST_CONCAT
        make_nop(first)
    return make_result(last, IS_TMP_VAR)


def _tie_rope(parts: list[Op], start: int) -> Znode:
    first, last = parts[0], parts[-1]
    place = make_result(last, IS_TMP_VAR)
    rope = get_temporary_variable(IS_TMP_VAR)
    compiling.op_array.T += (len(parts) - 1) // 2  # a slot has room for two string pointers
    for index in range(1, len(parts)):
        set_result(parts[index - 1], rope)
        set_op1(parts[index], rope)
        parts[index].extended_value = index
    first.opcode, first.extended_value = ZEND_ROPE_INIT, len(parts)
    last.opcode = ZEND_ROPE_END
    add_live_range(start, compiling.context.current_brk_cont)
    return place
