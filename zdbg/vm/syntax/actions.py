"""Builds the nodes of names, statements and expressions. The functions are aliases in php.lark."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from zdbg.vm.constants import (
    E_COMPILE_WARNING,
    IS_LONG,
    IS_STRING,
    ZEND_EVAL,
    ZEND_NAME_NOT_FQ,
    ZEND_NAME_RELATIVE,
)
from zdbg.vm.syntax import kinds
from zdbg.vm.syntax.errors import PhpSyntaxError
from zdbg.vm.syntax.lexer import Lexer
from zdbg.vm.syntax.nodes import (
    Ast,
    AstZval,
    zend_ast_create,
    zend_ast_create_ex,
    zend_ast_create_list,
)
from zdbg.vm.syntax.operators import INFIX_NODES, PREFIX_NODES
from zdbg.vm.syntax.tokens import T_CLASS, TOKEN_NUMBERS
from zdbg.vm.values.string import (
    EMPTY_STRING,
    zend_string_copy,
    zend_string_extend,
    zend_string_init,
    zend_string_release,
)
from zdbg.vm.values.zval import new_zval


def node(lexer: Lexer, kind: int, children: list[Ast | None], attr: int = 0) -> Ast:
    """A node is on the lowest line of its children, or without any on the line being read."""
    lineno = lexer.lineno
    for child in children:
        if child is not None and child.lineno < lineno:
            lineno = child.lineno
    if attr or kind == kinds.ZEND_AST_PARAM or kind == kinds.ZEND_AST_TRAIT_ALIAS:
        return zend_ast_create_ex(kind, children, lineno, attr)
    return zend_ast_create(kind, children, lineno)


def builder_of(kind: int) -> Callable[..., Ast]:
    """The action that makes its children a node of that kind. Missing last ones are None."""
    count = kind >> kinds.ZEND_AST_NUM_CHILDREN_SHIFT

    def build_list(lexer: Lexer, *children: Ast | None) -> Ast:
        return zend_ast_create_list(kind, [*children], lexer.lineno)

    def build_single(lexer: Lexer, child: Ast | None = None) -> Ast:
        return zend_ast_create(kind, [child], (child or lexer).lineno)

    def build_pair(lexer: Lexer, first: Ast | None = None, second: Ast | None = None) -> Ast:
        return node(lexer, kind, [first, second])

    def build(lexer: Lexer, *children: Ast | None) -> Ast:
        return node(lexer, kind, [*children])

    return (build_list, build_single, build_pair, build, build)[count]


def string_node(lexer: Lexer, text: bytes, attr: int = 0) -> AstZval:
    return AstZval(new_zval(IS_STRING, zend_string_init(text)), lexer.lineno, attr)


def compile_error(lexer: Lexer, message: str) -> PhpSyntaxError:
    return PhpSyntaxError(message, lexer.lineno, fatal=True)


def append(lexer: Lexer, items: Ast, item: Ast | None) -> Ast:
    items.child.append(item)
    return items


def with_attr(lexer: Lexer, attr: int, ast: Ast) -> Ast:
    ast.attr = attr
    return ast


def token_number(lexer: Lexer, token: str) -> int:
    return TOKEN_NUMBERS[token]


# Names


def keyword_as_name(lexer: Lexer, keyword: None = None) -> Ast:
    return string_node(lexer, lexer.text)


def join_path(lexer: Lexer, path: AstZval, last: AstZval) -> Ast:
    zend_string_extend(path.val.value, b"\\" + last.val.value.val)
    zend_string_release(last.val.value)
    return path


def unqualified_name(lexer: Lexer, path: Ast) -> Ast:
    path.attr = ZEND_NAME_NOT_FQ
    return path


def relative_name(lexer: Lexer, path: Ast) -> Ast:
    return with_attr(lexer, ZEND_NAME_RELATIVE, path)


def static_class_name(lexer: Lexer) -> Ast:
    return string_node(lexer, b"static", ZEND_NAME_NOT_FQ)


# Statements


def halt_compiler(lexer: Lexer) -> Ast:
    lexer.stop()
    offset = AstZval(new_zval(IS_LONG, lexer.span[1]), lexer.lineno)
    return node(lexer, kinds.ZEND_AST_HALT_COMPILER, [offset])


def misplaced_halt_compiler(lexer: Lexer, statements: Ast) -> NoReturn:
    raise compile_error(lexer, "__HALT_COMPILER() can only be used from the outermost scope")


def drop_doc_comment(lexer: Lexer, ast: Ast | None = None) -> Ast | None:
    lexer.doc_comment = None
    return ast


def open_namespace(lexer: Lexer, name: Ast) -> Ast | None:
    return drop_doc_comment(lexer, node(lexer, kinds.ZEND_AST_NAMESPACE, [name, None]))


def braced_namespace(lexer: Lexer, name: Ast, dropped: None, body: Ast) -> Ast:
    return node(lexer, kinds.ZEND_AST_NAMESPACE, [name, body])


def import_classes(lexer: Lexer, imports: Ast) -> Ast:
    return with_attr(lexer, T_CLASS, imports)


def first_branch(lexer: Lexer, condition: Ast, body: Ast | None) -> Ast:
    return add_branch(
        lexer, zend_ast_create_list(kinds.ZEND_AST_IF, [], lexer.lineno), condition, body
    )


def add_branch(lexer: Lexer, branches: Ast, condition: Ast | None, body: Ast | None) -> Ast:
    return append(lexer, branches, node(lexer, kinds.ZEND_AST_IF_ELEM, [condition, body]))


def add_else(lexer: Lexer, branches: Ast, body: Ast | None) -> Ast:
    return add_branch(lexer, branches, None, body)


def foreach_value(lexer: Lexer, subject: Ast, value: Ast, body: Ast | None) -> Ast:
    return foreach_pair(lexer, subject, None, value, body)


def foreach_pair(lexer: Lexer, subject: Ast, key: Ast | None, value: Ast, body: Ast | None) -> Ast:
    return node(lexer, kinds.ZEND_AST_FOREACH, [subject, value, key, body])


def check_encoding(lexer: Lexer, directives: Ast) -> Ast:
    for directive in directives.child:
        name, value = directive.child
        if name.val.value.val.lower() != b"encoding":
            continue
        if value.kind != kinds.ZEND_AST_ZVAL:
            raise compile_error(lexer, "Encoding must be a literal")
        reason = "Zend multibyte feature is turned off by settings"
        lexer.warn(
            E_COMPILE_WARNING, f"declare(encoding=...) ignored because {reason}", lexer.lineno
        )
    return directives


# Expressions


def infix(lexer: Lexer, left: Ast, operator: str, right: Ast) -> Ast:
    kind, attr = INFIX_NODES[operator]
    return node(lexer, kind, [left, right], attr)


def prefix(lexer: Lexer, operator: str, operand: Ast) -> Ast:
    kind, attr = PREFIX_NODES[operator]
    return node(lexer, kind, [operand], attr)


sign = prefix


def magic_constant(lexer: Lexer, token: str) -> Ast:
    return node(lexer, kinds.ZEND_AST_MAGIC_CONST, [], TOKEN_NUMBERS[token])


def short_conditional(lexer: Lexer, condition: Ast, otherwise: Ast) -> Ast:
    return node(lexer, kinds.ZEND_AST_CONDITIONAL, [condition, None, otherwise])


def eval_call(lexer: Lexer, code: Ast) -> Ast:
    return node(lexer, kinds.ZEND_AST_INCLUDE_OR_EVAL, [code], ZEND_EVAL)


def yield_pair(lexer: Lexer, key: Ast, value: Ast) -> Ast:
    return node(lexer, kinds.ZEND_AST_YIELD, [value, key])


def empty_string(lexer: Lexer) -> Ast:
    return AstZval(new_zval(IS_STRING, zend_string_copy(EMPTY_STRING)), lexer.lineno)


def by_reference(lexer: Lexer, ast: Ast) -> Ast:
    return with_attr(lexer, 1, ast)


def keyed_element(lexer: Lexer, key: Ast | None, value: Ast) -> Ast:
    return node(lexer, kinds.ZEND_AST_ARRAY_ELEM, [value, key])


def element_by_reference(lexer: Lexer, value: Ast) -> Ast:
    return keyed_element_by_reference(lexer, None, value)


def keyed_element_by_reference(lexer: Lexer, key: Ast | None, value: Ast) -> Ast:
    return node(lexer, kinds.ZEND_AST_ARRAY_ELEM, [value, key], 1)


def interpolated_dim(lexer: Lexer, name: Ast, offset: Ast) -> Ast:
    return node(lexer, kinds.ZEND_AST_DIM, [node(lexer, kinds.ZEND_AST_VAR, [name]), offset])


def interpolated_prop(lexer: Lexer, name: Ast, member: Ast) -> Ast:
    return node(lexer, kinds.ZEND_AST_PROP, [node(lexer, kinds.ZEND_AST_VAR, [name]), member])
