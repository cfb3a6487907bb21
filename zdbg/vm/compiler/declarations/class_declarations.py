"""Declarations of classes, interfaces and traits."""

from __future__ import annotations

from zdbg.vm.classes.declare import zend_check_deprecated_constructor
from zdbg.vm.classes.inheritance import zend_verify_abstract_class
from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.dispatch import compiles_statement, zend_compile_stmt
from zdbg.vm.compiler.core.emit import (
    append_op,
    get_next_op_number,
    make_result,
    set_op1_literal,
    set_op2_literal,
    zend_emit_op,
)
from zdbg.vm.compiler.core.literals import add_name_literals
from zdbg.vm.compiler.core.tree import ast_string
from zdbg.vm.compiler.core.znodes import Znode
from zdbg.vm.compiler.declarations.members import link_to_class
from zdbg.vm.compiler.resolving.class_refs import zend_compile_class_ref
from zdbg.vm.compiler.resolving.names import (
    declaration_place,
    declared_name,
    names_a_class,
    refuse_reserved_name,
    zend_build_runtime_definition_key,
    zend_is_reserved_class_name,
)
from zdbg.vm.constants import (
    IS_VAR,
    ZEND_ACC_CLONE,
    ZEND_ACC_CTOR,
    ZEND_ACC_DTOR,
    ZEND_ACC_EXPLICIT_ABSTRACT_CLASS,
    ZEND_ACC_HAS_RETURN_TYPE,
    ZEND_ACC_IMPLEMENT_INTERFACES,
    ZEND_ACC_IMPLEMENT_TRAITS,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_STATIC,
)
from zdbg.vm.globals import CG, EG
from zdbg.vm.opcodes import (
    ZEND_ADD_INTERFACE,
    ZEND_BIND_TRAITS,
    ZEND_DECLARE_ANON_CLASS,
    ZEND_DECLARE_ANON_INHERITED_CLASS,
    ZEND_DECLARE_CLASS,
    ZEND_DECLARE_INHERITED_CLASS,
    ZEND_VERIFY_ABSTRACT_CLASS,
)
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.function import Function
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import ZEND_AST_CLASS
from zdbg.vm.syntax.nodes import Ast, AstDecl
from zdbg.vm.syntax.tokens import T_CLASS
from zdbg.vm.values.string import intern, zend_string_copy


@compiles_statement(ZEND_AST_CLASS)
def zend_compile_class_decl(ast: AstDecl) -> Znode:
    """Builds a class entry, and emits the oplines that will name it and link it to others."""
    if ast.name is None:
        return _compile_anonymous(ast)
    if CG.active_class_entry is not None:
        compile_error("Class declarations may not be nested")
    if zend_is_reserved_class_name(ast.name.val):
        refuse_reserved_name(ast.name.val)
    ce = _new_class(declared_name(T_CLASS, ast.name.val), ast)
    declare = _emit_declaration(ce, ast, ZEND_DECLARE_CLASS, ZEND_DECLARE_INHERITED_CLASS)
    key = zend_build_runtime_definition_key(ce.name.val.lower(), ast)
    set_op1_literal(declare, add_name_literals(key))
    EG.class_table[key] = ce
    _compile_body(ce, ast, class_node := Znode(IS_VAR, declare.result))
    return class_node


def _compile_anonymous(ast: AstDecl) -> Znode:
    ce = _new_class(b"class@anonymous\0" + declaration_place(ast), ast)
    ce.serializable = False
    declare = _emit_declaration(ce, ast, ZEND_DECLARE_ANON_CLASS, ZEND_DECLARE_ANON_INHERITED_CLASS)
    class_node = Znode(IS_VAR, declare.result)
    # A file that is included again uses the class that it made the first time.
    if EG.class_table.setdefault(ce.name.val.lower(), ce) is ce:
        _compile_body(ce, ast, class_node)
    declare.op1 = get_next_op_number()  # where to jump once the class is linked
    return class_node


def _new_class(name: bytes, decl: AstDecl) -> ClassEntry:
    ce = ClassEntry(intern(name))
    ce.ce_flags |= decl.flags
    ce.filename, ce.line_start, ce.line_end = compiling.file.filename, decl.lineno, decl.end_lineno
    ce.doc_comment = decl.doc_comment and zend_string_copy(decl.doc_comment)
    return ce


def _emit_declaration(ce: ClassEntry, decl: AstDecl, opcode: int, inheriting_opcode: int) -> Op:
    extends_ast = decl.child[0]
    if extends_ast is None:
        declare = append_op(opcode)
    else:
        _ensure_own_name(extends_ast, "class")
        parent = zend_compile_class_ref(extends_ast, 0)
        declare = append_op(inheriting_opcode)
        declare.extended_value = parent.var
    set_op2_literal(declare, add_name_literals(ce.name.val.lower()))
    make_result(declare)
    return declare


def _ensure_own_name(ast: Ast, role: str) -> None:
    if not names_a_class(ast):
        compile_error(f"Cannot use '{ast_string(ast)}' as {role} name as it is reserved")


def _compile_body(ce: ClassEntry, decl: AstDecl, class_node: Znode) -> None:
    outer = CG.active_class_entry, compiling.file.implementing_class
    CG.active_class_entry, compiling.file.implementing_class = ce, class_node
    zend_compile_stmt(decl.child[2])
    CG.zend_lineno = decl.lineno
    if not ce.ce_flags & ZEND_ACC_IMPLEMENT_TRAITS:  # else it is checked when they are bound
        zend_check_deprecated_constructor(ce)
    _mark_special_method(ce, ce.constructor, ZEND_ACC_CTOR, "Constructor ")
    _mark_special_method(ce, ce.destructor, ZEND_ACC_DTOR, "Destructor ")
    _mark_special_method(ce, ce.clone, ZEND_ACC_CLONE, "Clone method ")
    _emit_linking(ce, decl, class_node)
    CG.active_class_entry, compiling.file.implementing_class = outer


def _mark_special_method(ce: ClassEntry, method: Function | None, flag: int, title: str) -> None:
    if method is None:
        return
    method.fn_flags |= flag
    name = f"{ce.name}::{method.function_name}()"
    if method.fn_flags & ZEND_ACC_STATIC:
        compile_error(f"{title}{name} cannot be static")
    if method.fn_flags & ZEND_ACC_HAS_RETURN_TYPE:
        compile_error(f"{'' if method is ce.clone else title}{name} cannot declare a return type")


def _emit_linking(ce: ClassEntry, decl: AstDecl, class_node: Znode) -> None:
    extends_ast, implements_ast = decl.child[:2]
    if ce.ce_flags & ZEND_ACC_IMPLEMENT_TRAITS:
        zend_emit_op(ZEND_BIND_TRAITS, class_node)
    if implements_ast:
        zend_compile_implements(class_node, implements_ast)
    is_concrete = not ce.ce_flags & (ZEND_ACC_INTERFACE | ZEND_ACC_EXPLICIT_ABSTRACT_CLASS)
    if is_concrete and (extends_ast or implements_ast):
        zend_verify_abstract_class(ce)
    if implements_ast:
        ce.ce_flags |= ZEND_ACC_IMPLEMENT_INTERFACES
        if is_concrete:
            zend_emit_op(ZEND_VERIFY_ABSTRACT_CLASS, class_node)


def zend_compile_implements(class_node: Znode, ast: Ast) -> None:
    for interface_ast in ast.child:
        _ensure_own_name(interface_ast, "interface")
        link_to_class(zend_emit_op(ZEND_ADD_INTERFACE, class_node), interface_ast)
