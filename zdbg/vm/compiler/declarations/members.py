"""What a class holds besides methods: properties, constants and uses of traits."""

from __future__ import annotations

from zdbg.vm.classes.declare import zend_declare_property_ex
from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.dispatch import compiles_statement
from zdbg.vm.compiler.core.emit import append_op, set_op2_literal
from zdbg.vm.compiler.core.literals import zend_add_class_name_literal
from zdbg.vm.compiler.core.shared_names import note_lasting
from zdbg.vm.compiler.core.tree import ast_name, ast_string
from zdbg.vm.compiler.resolving.defaults import zend_const_expr_to_zval
from zdbg.vm.compiler.resolving.names import zend_resolve_class_name_ast
from zdbg.vm.constants import (
    ZEND_ACC_ABSTRACT,
    ZEND_ACC_CONSTANTS_UPDATED,
    ZEND_ACC_FINAL,
    ZEND_ACC_IMPLEMENT_TRAITS,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_STATIC,
    ZEND_ACC_TRAIT,
)
from zdbg.vm.globals import CG
from zdbg.vm.opcodes import ZEND_ADD_TRAIT
from zdbg.vm.runtime.execution.class_lookup import zend_get_class_fetch_type
from zdbg.vm.runtime.objects.constant_expressions import Z_CONSTANT
from zdbg.vm.runtime.objects.property_lookup import default_value
from zdbg.vm.structures.class_entry import ClassEntry, TraitAlias, TraitMethod, TraitPrecedence
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import (
    ZEND_AST_CLASS_CONST_DECL,
    ZEND_AST_PROP_DECL,
    ZEND_AST_TRAIT_ALIAS,
    ZEND_AST_USE_TRAIT,
)
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.values.string import ZendString, intern, zend_string_copy, zend_string_init

_NOT_FOR_ALIASES = {
    ZEND_ACC_STATIC: "static",
    ZEND_ACC_ABSTRACT: "abstract",
    ZEND_ACC_FINAL: "final",
}


def active_class() -> ClassEntry:
    assert CG.active_class_entry is not None
    return CG.active_class_entry


@compiles_statement(ZEND_AST_PROP_DECL)
def zend_compile_prop_decl(ast: Ast) -> None:
    ce, flags = active_class(), ast.attr
    if ce.ce_flags & ZEND_ACC_INTERFACE:
        compile_error("Interfaces may not include member variables")
    if flags & ZEND_ACC_ABSTRACT:
        compile_error("Properties cannot be declared abstract")
    for element in ast.child:
        name_ast, value_ast, doc_ast = element.child
        name = intern(ast_name(name_ast))
        if flags & ZEND_ACC_FINAL:
            compile_error(
                f"Cannot declare property {ce.name}::${name} final,"
                " the final modifier is allowed only for methods and classes"
            )
        if name.val in ce.properties_info:
            compile_error(f"Cannot redeclare {ce.name}::${name}")
        doc_comment = doc_ast and zend_string_copy(ast_string(doc_ast))
        zend_declare_property_ex(ce, name, zend_const_expr_to_zval(value_ast), flags, doc_comment)
        note_lasting(default_value(ce, ce.properties_info[name.val]))


@compiles_statement(ZEND_AST_CLASS_CONST_DECL)
def zend_compile_class_const_decl(ast: Ast) -> None:
    ce = active_class()
    if ce.ce_flags & ZEND_ACC_TRAIT:
        compile_error("Traits cannot have constants")
    for element in ast.child:
        name = intern(ast_name(element.child[0]))
        if name.val.lower() == b"class":
            compile_error(
                "A class constant must not be called 'class';"
                " it is reserved for class name fetching"
            )
        value = note_lasting(zend_const_expr_to_zval(element.child[1]))
        if ce.constants_table.setdefault(name.val, value) is not value:
            compile_error(f"Cannot redefine class constant {ce.name}::{name}")
        if Z_CONSTANT(value):
            ce.ce_flags &= ~ZEND_ACC_CONSTANTS_UPDATED


@compiles_statement(ZEND_AST_USE_TRAIT)
def zend_compile_use_trait(ast: Ast) -> None:
    ce = active_class()
    traits, adaptations = ast.child
    for trait_ast in traits.child:
        name = ast_string(trait_ast)
        if ce.ce_flags & ZEND_ACC_INTERFACE:
            compile_error(f"Cannot use traits inside of interfaces. {name} is used in {ce.name}")
        if zend_get_class_fetch_type(name.val):
            compile_error(f"Cannot use '{name}' as trait name as it is reserved")
        link_to_class(append_op(ZEND_ADD_TRAIT, compiling.file.implementing_class), trait_ast)
    ce.ce_flags |= ZEND_ACC_IMPLEMENT_TRAITS
    for rule in adaptations.child if adaptations else ():
        if rule.kind == ZEND_AST_TRAIT_ALIAS:
            ce.trait_aliases.append(_trait_alias(rule))
        else:
            ce.trait_precedences.append(_trait_precedence(rule))


def link_to_class(opline: Op, name_ast: Ast) -> None:
    """Names the interface or the trait that an opline adds."""
    set_op2_literal(opline, zend_add_class_name_literal(zend_resolve_class_name_ast(name_ast)))


def _trait_name(ast: Ast) -> ZendString:
    return zend_string_init(zend_resolve_class_name_ast(ast))


def _trait_method(ast: Ast) -> TraitMethod:
    trait_ast, method_ast = ast.child
    return TraitMethod(
        trait_ast and _trait_name(trait_ast), zend_string_copy(ast_string(method_ast))
    )


def _trait_precedence(ast: Ast) -> TraitPrecedence:
    method_ast, excluded = ast.child
    return TraitPrecedence(
        _trait_method(method_ast), [_trait_name(name) for name in excluded.child]
    )


def _trait_alias(ast: Ast) -> TraitAlias:
    method_ast, alias_ast = ast.child
    if ast.attr in _NOT_FOR_ALIASES:
        compile_error(f"Cannot use '{_NOT_FOR_ALIASES[ast.attr]}' as method modifier")
    alias = alias_ast and zend_string_copy(ast_string(alias_ast))
    return TraitAlias(_trait_method(method_ast), alias, ast.attr)
