"""Constants in ordinary expressions: `NAME`, `A::NAME`, `A::class` and `__LINE__`."""

from __future__ import annotations

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.dispatch import compiles_expression, zend_compile_expr
from zdbg.vm.compiler.core.emit import (
    last_op,
    set_op2_literal,
    zend_emit_op_tmp,
)
from zdbg.vm.compiler.core.literals import add_spellings, zend_alloc_cache_slot
from zdbg.vm.compiler.core.tree import ast_name
from zdbg.vm.compiler.core.znodes import Znode, constant_node
from zdbg.vm.compiler.resolving.class_refs import (
    compile_class_operand,
    zend_set_class_name_op1,
)
from zdbg.vm.compiler.resolving.folding import zend_eval_const_expr
from zdbg.vm.compiler.resolving.known_values import (
    is_class_name_fetch,
    try_class_name,
    zend_try_ct_eval_class_const,
    zend_try_ct_eval_const,
    zend_try_ct_eval_magic_const,
)
from zdbg.vm.compiler.resolving.names import zend_resolve_non_class_name
from zdbg.vm.constants import (
    IS_CONST,
    IS_CONSTANT_IN_NAMESPACE,
    IS_CONSTANT_UNQUALIFIED,
    ZEND_FETCH_CLASS_SELF,
    ZEND_NAME_RELATIVE,
)
from zdbg.vm.opcodes import ZEND_FETCH_CLASS_NAME, ZEND_FETCH_CONSTANT
from zdbg.vm.runtime.core.constants import HALT_OFFSET
from zdbg.vm.runtime.execution.class_lookup import zend_get_class_fetch_type
from zdbg.vm.syntax.kinds import (
    ZEND_AST_CLASS_CONST,
    ZEND_AST_CONST,
    ZEND_AST_HALT_COMPILER,
    ZEND_AST_MAGIC_CONST,
)
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.syntax.tokens import T_CONST
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.zval import Zval


@compiles_expression(ZEND_AST_CONST)
def zend_compile_const(ast: Ast) -> Znode:
    name_ast = ast.child[0]
    name, is_fully_qualified = zend_resolve_non_class_name(name_ast, T_CONST)
    if value := _try_halt_offset(name_ast, name) or zend_try_ct_eval_const(
        name, is_fully_qualified
    ):
        return constant_node(value)
    place, opline = zend_emit_op_tmp(ZEND_FETCH_CONSTANT), last_op()
    if not is_fully_qualified:
        in_namespace = IS_CONSTANT_IN_NAMESPACE if compiling.file.namespace else 0
        opline.extended_value = IS_CONSTANT_UNQUALIFIED | in_namespace
    set_op2_literal(opline, zend_add_const_name_literal(name, is_fully_qualified))
    zend_alloc_cache_slot(opline.op2)
    return place


def zend_add_const_name_literal(name: bytes, is_fully_qualified: bool) -> int:
    """The keys to try: for a constant whose case matters, and for one whose case does not."""
    namespace, separator, short_name = name.rpartition(b"\\")
    spellings = [namespace.lower() + separator + short_name, name.lower()]
    if separator and not is_fully_qualified:
        spellings += [short_name, short_name.lower()]
    return add_spellings(name, *spellings)


def _try_halt_offset(name_ast: Ast, name: bytes) -> Zval | None:
    written = name if name_ast.attr == ZEND_NAME_RELATIVE else ast_name(name_ast)
    if HALT_OFFSET not in (name, written):
        return None
    last = compiling.file.statements[-1]
    return halt_offset(last) if last and last.kind == ZEND_AST_HALT_COMPILER else None


def halt_offset(halt_ast: Ast) -> Zval:
    return to_zval(halt_ast.child[0].val.value + compiling.file.skipped)


@compiles_expression(ZEND_AST_CLASS_CONST)
def zend_compile_class_const(ast: Ast) -> Znode:
    class_ast, name_ast = ast.child
    if is_class_name_fetch(ast):
        if name := try_class_name(class_ast):
            return constant_node(name)
        return _fetch_class_name(zend_get_class_fetch_type(ast_name(class_ast)))
    class_ast, name_ast = zend_eval_const_expr(class_ast), zend_eval_const_expr(name_ast)
    if value := zend_try_ct_eval_class_const(class_ast, ast_name(name_ast)):
        return constant_node(value)
    class_node = compile_class_operand(class_ast)
    place = zend_emit_op_tmp(ZEND_FETCH_CONSTANT, None, zend_compile_expr(name_ast))
    zend_set_class_name_op1(opline := last_op(), class_node)
    zend_alloc_cache_slot(opline.op2, polymorphic=opline.op1_type != IS_CONST)
    return place


@compiles_expression(ZEND_AST_MAGIC_CONST)
def zend_compile_magic_const(ast: Ast) -> Znode:
    value = zend_try_ct_eval_magic_const(ast)
    return constant_node(value) if value else _fetch_class_name(ZEND_FETCH_CLASS_SELF)


def _fetch_class_name(fetch_type: int) -> Znode:
    return zend_emit_op_tmp(ZEND_FETCH_CLASS_NAME, extended_value=fetch_type)
