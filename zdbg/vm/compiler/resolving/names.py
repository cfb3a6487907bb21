"""Resolving the names of classes, functions and constants against the namespace and imports."""

from __future__ import annotations

from typing import NoReturn

from zdbg.vm.annotations import uint32_t
from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.tree import ast_name, is_string_literal
from zdbg.vm.constants import (
    ZEND_NAME_FQ,
    ZEND_NAME_NOT_FQ,
    ZEND_NAME_RELATIVE,
)
from zdbg.vm.runtime.execution.class_lookup import zend_get_class_fetch_type
from zdbg.vm.syntax.kinds import ZEND_AST_ZVAL
from zdbg.vm.syntax.nodes import Ast, AstDecl
from zdbg.vm.syntax.tokens import T_CLASS, T_CONST, T_FUNCTION
from zdbg.vm.values.heap import heap
from zdbg.vm.values.string import ZendString, cstr

_RESERVED_CLASS_NAMES = b"bool false float int null parent self static string true".split()
#: Where each source text seems to lie in memory.
_source_addresses: dict[bytes, int] = {}


def unqualified(name: bytes) -> bytes:
    return name.rpartition(b"\\")[2]


def zend_prefix_with_ns(name: bytes) -> bytes:
    namespace = compiling.file.namespace
    return name if namespace is None else b"%b\\%b" % (namespace.val, name)


def import_key(type: int, alias: bytes) -> bytes:
    return alias if type == T_CONST else alias.lower()


def find_import(type: int, alias: bytes) -> bytes | None:
    return compiling.file.imports[type].get(import_key(type, alias))


def _resolve_first_part(name: bytes) -> bytes:
    first, separator, rest = name.partition(b"\\")
    imported = find_import(T_CLASS, first)
    return imported + separator + rest if imported else zend_prefix_with_ns(name)


def zend_resolve_non_class_name(ast: Ast, type: int) -> tuple[bytes, bool]:
    """The full name of a T_FUNCTION or a T_CONST, and whether it is certain.

    If it is not, the engine falls back on the global one of that name.
    """
    name = ast_name(ast)
    if ast.attr == ZEND_NAME_FQ or name.startswith(b"\\"):
        return name.removeprefix(b"\\"), True
    if ast.attr == ZEND_NAME_RELATIVE:
        return zend_prefix_with_ns(name), True
    if b"\\" in name:
        return _resolve_first_part(name), True
    imported = find_import(type, name)
    return (imported, True) if imported else (zend_prefix_with_ns(name), False)


def zend_resolve_class_name(name: bytes, type: uint32_t) -> bytes:
    if type == ZEND_NAME_RELATIVE:
        return zend_prefix_with_ns(name)
    if type != ZEND_NAME_FQ and not name.startswith(b"\\"):
        return _resolve_first_part(name)
    name = name.removeprefix(b"\\")
    if zend_get_class_fetch_type(name):
        compile_error(f"'\\{cstr(name)}' is an invalid class name")
    return name


def zend_resolve_class_name_ast(ast: Ast) -> bytes:
    if not is_string_literal(ast):
        compile_error("Illegal class name")
    return zend_resolve_class_name(ast_name(ast), ast.attr)


def imported_class(ast: Ast) -> ZendString | None:
    """If a class is named by an alias, the string of its `use` statement, which PHP shares."""
    name = find_import(T_CLASS, ast_name(ast)) if ast.attr == ZEND_NAME_NOT_FQ else None
    return compiling.file.imported_classes[name] if name else None


def names_a_class(ast: Ast) -> bool:
    """Whether a class is given by its own name: not `self`, `parent`, `static` or an expression."""
    return ast.kind == ZEND_AST_ZVAL and (
        ast.attr == ZEND_NAME_FQ or not zend_get_class_fetch_type(ast_name(ast))
    )


def zend_is_reserved_class_name(name: bytes) -> bool:
    return unqualified(name).lower() in _RESERVED_CLASS_NAMES


def refuse_reserved_name(name: bytes, note: str | None = None) -> NoReturn:
    compile_error(f"Cannot use '{cstr(name)}' as class name as it is reserved", note)


def declared_name(type: int, short_name: bytes) -> bytes:
    """The full name of a new class, function or constant, which no import may contradict."""
    name = zend_prefix_with_ns(short_name)
    imported = find_import(type, short_name)
    if imported and import_key(type, imported) != import_key(type, name):
        kind = {T_CLASS: "class", T_FUNCTION: "function", T_CONST: "const"}[type]
        compile_error(f"Cannot declare {kind} {cstr(name)} because the name is already in use")
    return name


def declaration_place(decl: AstDecl) -> bytes:
    """What makes a generated name unique: the file, and the scanner's pointer into its text."""
    file = compiling.file
    if file.source not in _source_addresses:
        _source_addresses[file.source] = heap.reserve(len(file.source) + 32 & -16)
    return b"%b%#x" % (file.filename.val, _source_addresses[file.source] + decl.lex_pos)


def zend_build_runtime_definition_key(lcname: bytes, decl: AstDecl) -> bytes:
    """The key under which a declaration waits for its opline to give it its name."""
    return b"\0" + lcname + declaration_place(decl)
