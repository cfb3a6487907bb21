"""`namespace`, `use` and `const`."""

from __future__ import annotations

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error, leading_output_note
from zdbg.vm.compiler.core.dispatch import compiles_statement
from zdbg.vm.compiler.core.emit import zend_emit_op
from zdbg.vm.compiler.core.tree import ast_name, ast_string, zend_ast_create_zval
from zdbg.vm.compiler.core.znodes import constant_node, native_node
from zdbg.vm.compiler.declarations.top_level import zend_compile_top_stmt
from zdbg.vm.compiler.resolving.defaults import zend_const_expr_to_zval
from zdbg.vm.compiler.resolving.known_values import RESERVED_CONSTANTS
from zdbg.vm.compiler.resolving.names import (
    declared_name,
    import_key,
    unqualified,
    zend_is_reserved_class_name,
)
from zdbg.vm.constants import E_WARNING
from zdbg.vm.globals import EG
from zdbg.vm.opcodes import ZEND_DECLARE_CONST, ZEND_TICKS
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.execution.class_lookup import zend_get_class_fetch_type
from zdbg.vm.syntax.kinds import (
    ZEND_AST_CONST_DECL,
    ZEND_AST_GROUP_USE,
    ZEND_AST_NAMESPACE,
    ZEND_AST_USE,
)
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.syntax.tokens import T_CLASS, T_CONST, T_FUNCTION
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.string import ZendString, cstr

_USE_KEYWORDS = {T_CLASS: "use", T_FUNCTION: "use function", T_CONST: "use const"}
#: The file that first declared each constant with `const`.
_const_filenames: dict[bytes, ZendString] = {}


@compiles_statement(ZEND_AST_NAMESPACE)
def zend_compile_namespace(ast: Ast) -> None:
    name_ast, body = ast.child
    _check_placement(with_brackets=body is not None)
    if name_ast and zend_get_class_fetch_type(ast_name(name_ast)):
        compile_error(f"Cannot use '{ast_string(name_ast)}' as namespace name")
    file = compiling.file
    file.namespace, file.in_namespace = name_ast and ast_string(name_ast), True
    file.reset_imports()
    if body is not None:
        file.has_bracketed_namespaces = True
        zend_compile_top_stmt(body)
        file.namespace, file.in_namespace = None, False
        file.reset_imports()


def _check_placement(with_brackets: bool) -> None:
    file = compiling.file
    if not file.in_namespace and not file.has_bracketed_namespaces:
        if any(opline.opcode != ZEND_TICKS for opline in compiling.op_array.opcodes):
            compile_error(
                "Namespace declaration statement has to be the very first statement"
                " or after any declare call in the script",
                leading_output_note(),
            )
    elif with_brackets != file.has_bracketed_namespaces:
        compile_error(
            "Cannot mix bracketed namespace declarations with unbracketed namespace declarations"
        )
    elif with_brackets and file.in_namespace:
        compile_error("Namespace declarations cannot be nested")


@compiles_statement(ZEND_AST_USE)
def zend_compile_use(ast: Ast) -> None:
    for element in ast.child:
        _import(ast.attr, ast_string(element.child[0]), element.child[1])


@compiles_statement(ZEND_AST_GROUP_USE)
def zend_compile_group_use(ast: Ast) -> None:
    prefix_ast, elements = ast.child
    for element in elements.child:
        name = b"%b\\%b" % (ast_name(prefix_ast), ast_name(element.child[0]))
        element.child[0] = zend_ast_create_zval(to_zval(name))
        _import(ast.attr or element.attr, ast_string(element.child[0]), element.child[1])


def _import(type: int, string: ZendString, alias_ast: Ast | None) -> None:
    name = string.val
    alias = ast_name(alias_ast) if alias_ast else unqualified(name)
    if alias_ast is None and alias == name and compiling.file.namespace is None:
        if type == T_CLASS and name == b"strict":
            compile_error("You seem to be trying to use a different language...")
        message = f"The use statement with non-compound name '{cstr(name)}' has no effect"
        zend_error(E_WARNING, message)
    refusal = f"Cannot {_USE_KEYWORDS[type]} {cstr(name)} as {cstr(alias)} because"
    if type == T_CLASS and zend_is_reserved_class_name(alias):
        compile_error(f"{refusal} '{cstr(alias)}' is a special class name")
    key, imports = import_key(type, alias), compiling.file.imports[type]
    declared = _declared_as(type, key)
    if key in imports or (declared and declared.lower() != name.lower()):
        compile_error(f"{refusal} the name is already in use")
    imports[key] = name
    if type == T_CLASS:
        compiling.file.imported_classes[name] = string


def _declared_as(type: int, key: bytes) -> bytes | None:
    """The declaration that an alias would hide. In a namespace, PHP 7.0 looks only at classes."""
    file = compiling.file
    if file.namespace is not None:
        name = b"%b\\%b" % (file.namespace.val.lower(), key)
        return name if name in EG.class_table else None
    if type == T_CONST:
        return key if _const_filenames.get(key) is file.filename else None
    declaration = (EG.class_table if type == T_CLASS else EG.function_table).get(key)
    return key if getattr(declaration, "filename", None) is file.filename else None


@compiles_statement(ZEND_AST_CONST_DECL)
def zend_compile_const_decl(ast: Ast) -> None:
    for element in ast.child:
        short_name, value = ast_name(element.child[0]), zend_const_expr_to_zval(element.child[1])
        if short_name.lower() in RESERVED_CONSTANTS:
            compile_error(f"Cannot redeclare constant '{cstr(short_name)}'")
        name = declared_name(T_CONST, short_name)
        zend_emit_op(ZEND_DECLARE_CONST, native_node(name), constant_node(value))
        _const_filenames.setdefault(name, compiling.file.filename)
