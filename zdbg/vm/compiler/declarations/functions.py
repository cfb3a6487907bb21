"""Declarations of functions, closures and methods."""

from __future__ import annotations

from zdbg.vm.classes.declare import set_magic_method, zend_check_magic_method_implementation
from zdbg.vm.compiler.core.context import OpArrayContext, compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.dispatch import (
    compiles_expression,
    compiles_statement,
    zend_compile_stmt,
)
from zdbg.vm.compiler.core.emit import (
    append_op,
    init_op_array,
    last_op,
    set_op1_literal,
    zend_emit_op_tmp,
)
from zdbg.vm.compiler.core.literals import add_name_literals
from zdbg.vm.compiler.core.znodes import Znode, native_node
from zdbg.vm.compiler.declarations.members import active_class
from zdbg.vm.compiler.declarations.parameters import zend_compile_params
from zdbg.vm.compiler.resolving.names import declared_name, zend_build_runtime_definition_key
from zdbg.vm.compiler.second_pass import pass_two
from zdbg.vm.compiler.statements.bindings import zend_compile_closure_uses
from zdbg.vm.compiler.statements.returns import zend_emit_final_return
from zdbg.vm.constants import (
    E_COMPILE_ERROR,
    E_WARNING,
    ZEND_ACC_ABSTRACT,
    ZEND_ACC_ALLOW_STATIC,
    ZEND_ACC_CLOSURE,
    ZEND_ACC_FINAL,
    ZEND_ACC_IMPLICIT_ABSTRACT_CLASS,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_PPP_MASK,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_PUBLIC,
    ZEND_ACC_STATIC,
    ZEND_ACC_STRICT_TYPES,
    ZEND_ACC_TRAIT,
    ZEND_USER_FUNCTION,
)
from zdbg.vm.globals import CG, EG
from zdbg.vm.opcodes import ZEND_DECLARE_FUNCTION, ZEND_DECLARE_LAMBDA_FUNCTION
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import ZEND_AST_CLOSURE, ZEND_AST_FUNC_DECL, ZEND_AST_METHOD
from zdbg.vm.syntax.nodes import AstDecl
from zdbg.vm.syntax.tokens import T_FUNCTION
from zdbg.vm.values.string import (
    ZendString,
    intern,
    zend_new_interned_string,
    zend_string_copy,
    zend_string_init,
)

#: The magic methods that must be public, as messages spell them.
_PUBLIC_MAGIC = {
    f"__{name.lower()}".encode(): f"__{name}"
    for name in (
        "call",
        "callStatic",
        "get",
        "set",
        "unset",
        "isset",
        "toString",
        "invoke",
        "debugInfo",
    )
}


@compiles_expression(ZEND_AST_CLOSURE)
@compiles_statement(ZEND_AST_FUNC_DECL, ZEND_AST_METHOD)
def zend_compile_func_decl(ast: AstDecl) -> Znode | None:
    """Compiles a function, a closure or a method into an op array of its own."""
    op_array, closure = _new_op_array(ast), None
    if ast.kind == ZEND_AST_METHOD:
        zend_begin_method_decl(op_array, ast)
    else:
        closure = zend_begin_func_decl(op_array, ast)
    _compile_body(op_array, ast)
    return closure


def zend_begin_func_decl(op_array: OpArray, decl: AstDecl) -> Znode | None:
    """Names a function, and emits the opline that will declare it. Gives a closure's place."""
    lcname, closure = _name_function(op_array, decl), None
    if lcname is None:
        op_array.fn_flags |= ZEND_ACC_CLOSURE
        closure = zend_emit_op_tmp(ZEND_DECLARE_LAMBDA_FUNCTION)
    else:
        append_op(ZEND_DECLARE_FUNCTION, None, native_node(lcname))
    _register(op_array, decl, last_op())
    return closure


def zend_begin_method_decl(op_array: OpArray, ast: AstDecl) -> None:
    """Enters a method in the class being declared."""
    ce = active_class()
    assert ast.name is not None
    op_array.scope, op_array.function_name = ce, zend_string_copy(ast.name)
    _check_modifiers(op_array, ce, has_body=ast.child[2] is not None)
    lcname = _lower_case(ast.name).val
    if ce.function_table.setdefault(lcname, op_array) is not op_array:
        compile_error(f"Cannot redeclare {ce.name}::{ast.name}()")
    _check_magic_visibility(lcname, op_array.fn_flags)
    if not ce.ce_flags & ZEND_ACC_INTERFACE:
        _assign_role(op_array, ce, lcname)


def _new_op_array(decl: AstDecl) -> OpArray:
    op_array = OpArray(compiling.file.filename)
    init_op_array(op_array, ZEND_USER_FUNCTION)
    op_array.fn_flags = decl.flags | compiling.op_array.fn_flags & ZEND_ACC_STRICT_TYPES
    op_array.line_start, op_array.line_end = decl.lineno, decl.end_lineno
    op_array.doc_comment = decl.doc_comment and zend_string_copy(decl.doc_comment)
    return op_array


def _lower_case(name: ZendString) -> ZendString:
    """The interned key. A name that is in lower case already may be interned in place."""
    lcname = name.val.lower()
    return (
        zend_new_interned_string(zend_string_copy(name)) if lcname == name.val else intern(lcname)
    )


def _name_function(op_array: OpArray, decl: AstDecl) -> ZendString | None:
    """Gives the interned key of a named function."""
    assert decl.name is not None
    name = op_array.function_name = zend_string_init(declared_name(T_FUNCTION, decl.name.val))
    if name.val.lower() == b"__autoload" and len(decl.child[0].child) != 1:
        compile_error("__autoload() must take exactly 1 argument")
    return None if decl.kind == ZEND_AST_CLOSURE else _lower_case(name)


def _register(op_array: OpArray, decl: AstDecl, declare: Op) -> None:
    assert op_array.function_name is not None
    key = zend_build_runtime_definition_key(op_array.function_name.val.lower(), decl)
    set_op1_literal(declare, add_name_literals(key))
    EG.function_table[key] = op_array


def _compile_body(op_array: OpArray, decl: AstDecl) -> None:
    params, uses, body, return_type = decl.child
    outer = compiling.context
    compiling.enter(OpArrayContext(op_array))
    zend_compile_params(params, return_type)
    if uses is not None:
        zend_compile_closure_uses(uses)
    zend_compile_stmt(body)
    if op_array.scope is not None:
        zend_check_magic_method_implementation(op_array.scope, op_array, E_COMPILE_ERROR)
    CG.zend_lineno = decl.end_lineno
    zend_emit_final_return(None)
    pass_two(op_array)
    compiling.enter(outer)


def _check_modifiers(method: OpArray, ce: ClassEntry, has_body: bool) -> None:
    name = f"{ce.name}::{method.function_name}()"
    kind = "Interface" if ce.ce_flags & ZEND_ACC_INTERFACE else "Abstract"
    if ce.ce_flags & ZEND_ACC_INTERFACE:
        modifiers = method.fn_flags & (ZEND_ACC_PPP_MASK | ZEND_ACC_FINAL | ZEND_ACC_ABSTRACT)
        if modifiers != ZEND_ACC_PUBLIC:
            compile_error(f"Access type for interface method {name} must be omitted")
        method.fn_flags |= ZEND_ACC_ABSTRACT
    if not method.fn_flags & ZEND_ACC_ABSTRACT:
        if not has_body:
            compile_error(f"Non-abstract method {name} must contain body")
        return
    if method.fn_flags & ZEND_ACC_PRIVATE:
        compile_error(f"{kind} function {name} cannot be declared private")
    if has_body:
        compile_error(f"{kind} function {name} cannot contain body")
    ce.ce_flags |= ZEND_ACC_IMPLICIT_ABSTRACT_CLASS


def _check_magic_visibility(lcname: bytes, flags: int) -> None:
    if lcname not in _PUBLIC_MAGIC:
        return
    static = ZEND_ACC_STATIC if lcname == b"__callstatic" else 0
    if flags & (ZEND_ACC_PUBLIC | ZEND_ACC_STATIC) != ZEND_ACC_PUBLIC | static:
        zend_error(
            E_WARNING,
            f"The magic method {_PUBLIC_MAGIC[lcname]}() must have public visibility"
            f" and {'be' if static else 'cannot be'} static",
        )


def _assign_role(method: OpArray, ce: ClassEntry, lcname: bytes) -> None:
    if lcname == ce.name.val.lower() and not ce.ce_flags & ZEND_ACC_TRAIT:
        ce.constructor = ce.constructor or method
    elif not set_magic_method(ce, lcname, method) and lcname != b"__invoke":
        if not method.fn_flags & ZEND_ACC_STATIC:
            method.fn_flags |= ZEND_ACC_ALLOW_STATIC
