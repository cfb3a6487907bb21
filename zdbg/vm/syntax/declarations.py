"""Builds the nodes of functions and classes. The public functions are aliases in php.lark."""

from __future__ import annotations

from typing import Any

from zdbg.vm.constants import (
    IS_ARRAY,
    IS_CALLABLE,
    ZEND_ACC_ABSTRACT,
    ZEND_ACC_ANON_CLASS,
    ZEND_ACC_EXPLICIT_ABSTRACT_CLASS,
    ZEND_ACC_FINAL,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_PPP_MASK,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_PROTECTED,
    ZEND_ACC_PUBLIC,
    ZEND_ACC_RETURN_REFERENCE,
    ZEND_ACC_STATIC,
    ZEND_ACC_TRAIT,
    ZEND_PARAM_REF,
    ZEND_PARAM_VARIADIC,
)
from zdbg.vm.syntax import kinds
from zdbg.vm.syntax.actions import compile_error, node, string_node
from zdbg.vm.syntax.lexer import Lexer
from zdbg.vm.syntax.nodes import Ast, AstDecl, AstZval
from zdbg.vm.values.string import ZendString, zend_string_init

MEMBER_FLAGS = {
    "public": ZEND_ACC_PUBLIC,
    "protected": ZEND_ACC_PROTECTED,
    "private": ZEND_ACC_PRIVATE,
    "static": ZEND_ACC_STATIC,
    "abstract": ZEND_ACC_ABSTRACT,
    "final": ZEND_ACC_FINAL,
}
_MODIFIER_KINDS = {
    ZEND_ACC_PPP_MASK: "access type",
    ZEND_ACC_ABSTRACT | ZEND_ACC_EXPLICIT_ABSTRACT_CLASS: "abstract",
    ZEND_ACC_STATIC: "static",
    ZEND_ACC_FINAL: "final",
}

Doc = bytes | None
Child = Ast | None


def zend_ast_create_decl(
    lexer: Lexer,
    kind: int,
    flags: int,
    line: int,
    doc_comment: ZendString | None,
    name: ZendString | None,
    children: list[Child],
) -> AstDecl:
    """The node of a function or a class, which ends on the line being read."""
    decl = AstDecl(kind, children, line)
    decl.end_lineno, decl.lex_pos = lexer.lineno, lexer.span[0]
    decl.flags, decl.doc_comment, decl.name = flags, doc_comment, name
    return decl


def _declaration(
    lexer: Lexer,
    kind: int,
    flags: int,
    line: int,
    name: AstZval | None,
    doc: Doc,
    children: list[Child],
) -> AstDecl:
    comment = zend_string_init(doc) if doc else None
    return zend_ast_create_decl(
        lexer, kind, flags, line, comment, name.val.value if name else None, children
    )


def current_line(lexer: Lexer) -> int:
    return lexer.lineno


def take_doc_comment(lexer: Lexer) -> Doc:
    doc, lexer.doc_comment = lexer.doc_comment, None
    return doc


# Functions


def function(
    lexer: Lexer,
    line: int,
    by_ref: str | None,
    name: AstZval,
    doc: Doc,
    parameters: Ast,
    returns: Child,
    body: Child,
    kind: int = kinds.ZEND_AST_FUNC_DECL,
    flags: int = 0,
    uses: Child = None,
) -> AstDecl:
    flags |= ZEND_ACC_RETURN_REFERENCE if by_ref else 0
    return _declaration(lexer, kind, flags, line, name, doc, [parameters, uses, body, returns])


def method(lexer: Lexer, flags: int, *parts: Any) -> AstDecl:
    parts += (kinds.ZEND_AST_METHOD, flags)
    return function(lexer, *parts)


def closure(
    lexer: Lexer, line: int, by_ref: str | None, doc: Doc, parameters: Ast, uses: Child, *rest: Any
) -> AstDecl:
    name, (returns, body) = string_node(lexer, b"{closure}"), rest
    return function(
        lexer, line, by_ref, name, doc, parameters, returns, body, kinds.ZEND_AST_CLOSURE, 0, uses
    )


def static_closure(lexer: Lexer, decl: AstDecl) -> AstDecl:
    decl.flags |= ZEND_ACC_STATIC
    return decl


def parameter(
    lexer: Lexer,
    type: Child,
    by_ref: str | None,
    dots: str | None,
    name: Ast,
    default: Child = None,
) -> Ast:
    attr = (ZEND_PARAM_REF if by_ref else 0) | (ZEND_PARAM_VARIADIC if dots else 0)
    return node(lexer, kinds.ZEND_AST_PARAM, [type, name, default], attr)


def builtin_type(lexer: Lexer, keyword: str) -> Ast:
    return node(lexer, kinds.ZEND_AST_TYPE, [], IS_ARRAY if keyword == "array" else IS_CALLABLE)


# Classes


def plain_class(
    lexer: Lexer,
    line: int,
    name: AstZval | None,
    parent: Child,
    interfaces: Child,
    doc: Doc,
    body: Ast,
    flags: int = 0,
) -> AstDecl:
    children = [parent, interfaces, body, None]
    return _declaration(lexer, kinds.ZEND_AST_CLASS, flags, line, name, doc, children)


def modified_class(lexer: Lexer, flags: int, *parts: Any) -> AstDecl:
    parts += (flags,)
    return plain_class(lexer, *parts)


def anonymous_class(lexer: Lexer, line: int, arguments: Ast, *parts: Any) -> Ast:
    decl = modified_class(lexer, ZEND_ACC_ANON_CLASS, line, None, *parts)
    return node(lexer, kinds.ZEND_AST_NEW, [decl, arguments])


def trait(lexer: Lexer, line: int, name: AstZval, doc: Doc, body: Ast) -> AstDecl:
    return modified_class(lexer, ZEND_ACC_TRAIT, line, name, None, None, doc, body)


def interface(lexer: Lexer, line: int, name: AstZval, *parts: Any) -> AstDecl:
    return modified_class(lexer, ZEND_ACC_INTERFACE, line, name, None, *parts)


def property_element(lexer: Lexer, name: Ast, *default_and_doc: Any) -> Ast:
    *default, doc = default_and_doc
    children = [name, default[0] if default else None, string_node(lexer, doc) if doc else None]
    return node(lexer, kinds.ZEND_AST_PROP_ELEM, children)


def method_of_any_trait(lexer: Lexer, name: Ast) -> Ast:
    return node(lexer, kinds.ZEND_AST_METHOD_REFERENCE, [None, name])


def modified_alias(lexer: Lexer, method: Ast, flags: int, alias: Child = None) -> Ast:
    return node(lexer, kinds.ZEND_AST_TRAIT_ALIAS, [method, alias], flags)


# Modifiers


def class_flag(lexer: Lexer, keyword: str) -> int:
    return ZEND_ACC_FINAL if keyword == "final" else ZEND_ACC_EXPLICIT_ABSTRACT_CLASS


def member_flag(lexer: Lexer, keyword: str) -> int:
    return MEMBER_FLAGS[keyword]


def add_modifier(lexer: Lexer, flags: int, flag: int) -> int:
    for mask, kind in _MODIFIER_KINDS.items():
        if flags & mask and flag & mask:
            raise compile_error(lexer, f"Multiple {kind} modifiers are not allowed")
    flags |= flag
    if flags & ZEND_ACC_FINAL and flags & (ZEND_ACC_ABSTRACT | ZEND_ACC_EXPLICIT_ABSTRACT_CLASS):
        subject = "class member" if flags & ZEND_ACC_ABSTRACT else "class"
        raise compile_error(lexer, f"Cannot use the final modifier on an abstract {subject}")
    return flags


def public_by_default(lexer: Lexer, flags: int = 0) -> int:
    return flags if flags & ZEND_ACC_PPP_MASK else flags | ZEND_ACC_PUBLIC
