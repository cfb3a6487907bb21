"""Constant folding on the tree itself, for default values and the elements of arrays."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.shared_names import note_lasting
from zdbg.vm.compiler.core.tree import ast_name, zend_ast_create_zval, zend_ast_destroy
from zdbg.vm.compiler.resolving.known_values import (
    is_class_name_fetch,
    try_class_name,
    zend_ct_eval_unary_op,
    zend_try_ct_eval_binary_op,
    zend_try_ct_eval_class_const,
    zend_try_ct_eval_const,
    zend_try_ct_eval_magic_const,
)
from zdbg.vm.compiler.resolving.names import zend_resolve_non_class_name
from zdbg.vm.constants import IS_ARRAY, IS_FALSE, IS_LONG, IS_NULL, IS_STRING, ZEND_DIM_IS
from zdbg.vm.globals import CG
from zdbg.vm.macro import build
from zdbg.vm.opcodes import ZEND_IS_SMALLER, ZEND_IS_SMALLER_OR_EQUAL, ZEND_MUL
from zdbg.vm.runtime.operations.conversions import zend_is_true, zval_get_long
from zdbg.vm.runtime.operations.numeric import parse_number
from zdbg.vm.syntax.kinds import (
    ZEND_AST_AND,
    ZEND_AST_ARRAY,
    ZEND_AST_BINARY_OP,
    ZEND_AST_CLASS_CONST,
    ZEND_AST_COALESCE,
    ZEND_AST_CONDITIONAL,
    ZEND_AST_CONST,
    ZEND_AST_DIM,
    ZEND_AST_GREATER,
    ZEND_AST_GREATER_EQUAL,
    ZEND_AST_MAGIC_CONST,
    ZEND_AST_OR,
    ZEND_AST_UNARY_MINUS,
    ZEND_AST_UNARY_OP,
    ZEND_AST_UNARY_PLUS,
    ZEND_AST_ZVAL,
)
from zdbg.vm.syntax.nodes import Ast, AstZval, zend_ast_create_ex
from zdbg.vm.syntax.tokens import T_CLASS_C, T_CONST
from zdbg.vm.values.array import Key, array_init
from zdbg.vm.values.hash import (
    symtable_key,
    zend_hash_index_update,
    zend_hash_key_find,
    zend_hash_next_index_insert,
    zend_symtable_update,
)
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.string import EMPTY_STRING
from zdbg.vm.values.zval import Z_RELEASE, Zval

#: The opcode that gives `a > b` and `a >= b` once the operands are swapped.
SWAPPED_COMPARISONS = {
    ZEND_AST_GREATER: ZEND_IS_SMALLER,
    ZEND_AST_GREATER_EQUAL: ZEND_IS_SMALLER_OR_EQUAL,
}
#: Unary plus and minus are multiplications.
SIGN_FACTORS = {ZEND_AST_UNARY_PLUS: 1, ZEND_AST_UNARY_MINUS: -1}
#: PHP folds a nested array again at each level. Only the second time can achieve anything, as the
#: first may have turned `self::class` into `__CLASS__`.
_ATTEMPTS = 2


def zend_eval_const_expr(ast: Ast) -> Ast:
    """The node with as much of it computed as can be. Its children are replaced in place."""
    folder = ast and _FOLDERS.get(ast.kind)
    folded = folder(ast) if folder else None
    if folded is None:
        return ast
    zend_ast_destroy(ast)
    return zend_ast_create_zval(folded) if isinstance(folded, Zval) else folded


def _fold_child(ast: Ast, index: int) -> Zval | None:
    """Folds a child, and gives its value if it then has one."""
    child = ast.child[index]
    if (child is not None and child.kind != ZEND_AST_ZVAL) or build.exact:
        child = ast.child[index] = zend_eval_const_expr(child)
    return child.val if type(child) is AstZval else None


def _fold_binary(ast: Ast) -> Zval | None:
    left, right = _fold_child(ast, 0), _fold_child(ast, 1)
    if left is None or right is None:
        return None
    if ast.kind == ZEND_AST_BINARY_OP:
        return zend_try_ct_eval_binary_op(ast.attr, left, right)
    return zend_try_ct_eval_binary_op(SWAPPED_COMPARISONS[ast.kind], right, left)


def _fold_unary(ast: Ast) -> Zval | None:
    operand = _fold_child(ast, 0)
    if operand is None:
        return None
    if ast.kind == ZEND_AST_UNARY_OP:
        return zend_ct_eval_unary_op(ast.attr, operand)
    return zend_try_ct_eval_binary_op(ZEND_MUL, to_zval(SIGN_FACTORS[ast.kind]), operand)


def _fold_logical(ast: Ast) -> Zval | None:
    """PHP 7.0 gives up on meeting an operand that decides: `true || 1` is left unfolded."""
    decisive = ast.kind == ZEND_AST_OR
    known = 0
    for index in (0, 1):
        if operand := _fold_child(ast, index):
            if zend_is_true(operand) == decisive:
                return None
            known += 1
    return to_zval(not decisive) if known == 2 else None


def _fold_coalesce(ast: Ast) -> Ast | None:
    _mark_as_isset(ast.child[0])
    value = _fold_child(ast, 0)
    if value and value.type != IS_NULL:
        return ast.child[0]
    _fold_child(ast, 1)
    return ast.child[1] if value else None


def _mark_as_isset(ast: Ast) -> None:
    if ast.kind == ZEND_AST_DIM:
        ast.attr = ZEND_DIM_IS


def _fold_conditional(ast: Ast) -> Ast | None:
    if condition := _fold_child(ast, 0):
        chosen = (ast.child[1] or ast.child[0]) if zend_is_true(condition) else ast.child[2]
        return zend_eval_const_expr(chosen)
    if ast.child[1] is not None:
        _fold_child(ast, 1)
    _fold_child(ast, 2)
    return None


def _fold_dim(ast: Ast) -> Zval | None:
    if ast.child[1] is None:
        compile_error("Cannot use [] for reading")
    if ast.attr == ZEND_DIM_IS:
        _mark_as_isset(ast.child[0])
    container, dim = _fold_child(ast, 0), _fold_child(ast, 1)
    if container is None or dim is None:
        return None
    if container.type <= IS_FALSE:
        return to_zval(None)
    if dim.type not in (IS_LONG, IS_STRING):
        return None
    if container.type == IS_ARRAY:
        element = zend_hash_key_find(container.value, _array_key(dim))
        return to_zval(element) if element else None
    return _character(container.value.val, dim) if container.type == IS_STRING else None


def _character(string: bytes, dim: Zval) -> Zval | None:
    offset = dim.value if dim.type == IS_LONG else parse_number(dim.value.val, 1)
    if isinstance(offset, int) and 0 <= offset < len(string):
        return to_zval(string[offset : offset + 1])
    return None


def zend_try_ct_eval_array(ast: Ast) -> Zval | None:
    failures = compiling.file.failed_folds
    if (failures.get(ast) == _ATTEMPTS and not build.exact) or not _fold_elements(ast):
        failures[ast] = min(failures.get(ast, 0) + 1, _ATTEMPTS)
        return None
    array = array_init(len(ast.child))
    for element in ast.child:
        value_ast, key_ast = element.child
        if key_ast is None:
            if zend_hash_next_index_insert(array, value := to_zval(value_ast.val)) is None:
                Z_RELEASE(value)
        elif isinstance(key := _array_key(key_ast.val), int):
            zend_hash_index_update(array, key, to_zval(value_ast.val))
        else:
            zend_symtable_update(array, key, to_zval(value_ast.val))
    if compiling.file.shared_names:
        for cell in array.data:
            note_lasting(cell)
    return to_zval(array)


def _fold_elements(ast: Ast) -> bool:
    """Folds them all, and says whether they all are constants."""
    is_constant = True
    for element in ast.child:
        value, key = _fold_child(element, 0), _fold_child(element, 1)
        if element.attr or value is None or (key is None and element.child[1] is not None):
            is_constant = False
    return is_constant


def _array_key(key: Zval) -> Key:
    if key.type == IS_STRING:
        return symtable_key(key.value)
    if key.type > IS_STRING:
        compile_error("Illegal offset type")
    return EMPTY_STRING if key.type == IS_NULL else zval_get_long(key)


def _fold_const(ast: Ast) -> Zval | None:
    return zend_try_ct_eval_const(*zend_resolve_non_class_name(ast.child[0], T_CONST))


def _fold_class_const(ast: Ast) -> Zval | Ast | None:
    if not is_class_name_fetch(ast):
        _fold_child(ast, 0)
        _fold_child(ast, 1)
        return zend_try_ct_eval_class_const(ast.child[0], ast_name(ast.child[1]))
    name = try_class_name(ast.child[0])
    if name is None and ast_name(ast.child[0]).lower() == b"self":
        return zend_ast_create_ex(ZEND_AST_MAGIC_CONST, [], CG.zend_lineno, T_CLASS_C)
    return name


_FOLDERS: dict[int, Callable[[Ast], Zval | Ast | None]] = {
    **dict.fromkeys([ZEND_AST_BINARY_OP, *SWAPPED_COMPARISONS], _fold_binary),
    **dict.fromkeys([ZEND_AST_UNARY_OP, *SIGN_FACTORS], _fold_unary),
    ZEND_AST_AND: _fold_logical,
    ZEND_AST_OR: _fold_logical,
    ZEND_AST_COALESCE: _fold_coalesce,
    ZEND_AST_CONDITIONAL: _fold_conditional,
    ZEND_AST_DIM: _fold_dim,
    ZEND_AST_ARRAY: zend_try_ct_eval_array,
    ZEND_AST_MAGIC_CONST: zend_try_ct_eval_magic_const,
    ZEND_AST_CONST: _fold_const,
    ZEND_AST_CLASS_CONST: _fold_class_const,
}
