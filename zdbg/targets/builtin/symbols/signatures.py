"""The C types of the engine's parameters and results, from their annotations, and of its locals."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache
from types import CodeType
from typing import Any

from zdbg.cview.datatypes.ctype import VOID, CType, function_type
from zdbg.targets.builtin.facts.table import named
from zdbg.vm.structures.function import Function
from zdbg.vm.structures.opline import Op

_ANNOTATIONS = {
    "None": "void",
    "NoReturn": "void",
    "int": "int",
    "float": "double",
    "bool": "zend_bool",
    "bytes": "const char *",
    "str": "const char *",
    "list[bytes]": "char **",
    "Handler": "const void *",
    "BinaryOp": "binary_op_type",
    "HashTable": "HashTable *",
    "FileHandle": "zend_file_handle *",
    **{name: name for name in ("zend_uchar", "zend_long", "zend_ulong", "uint32_t", "size_t")},
}
#: By the name of a class of the engine, which stands for a pointer.
_CLASSES = {
    "Zval": "zval *",
    "ZendString": "zend_string *",
    "ZendArray": "zend_array *",
    "ZendObject": "zend_object *",
    "Reference": "zend_reference *",
    "Resource": "zend_resource *",
    "AstRef": "zend_ast_ref *",
    "Refcounted": "zend_refcounted *",
    "Collectable": "zend_refcounted *",
    "Closure": "zend_closure *",
    "Generator": "zend_generator *",
    "ObjectIterator": "zend_object_iterator *",
    "ObjectHandlers": "const zend_object_handlers *",
    "ExecuteData": "zend_execute_data *",
    "Op": "zend_op *",
    "OpArray": "zend_op_array *",
    "Function": "zend_function *",
    "ClassEntry": "zend_class_entry *",
    "PropertyInfo": "zend_property_info *",
    "Constant": "zend_constant *",
    "Ast": "zend_ast *",
    "AstDecl": "zend_ast *",
    "AstZval": "zend_ast *",
}
#: A local with one of these names has this type in Zend, whatever it holds at the moment.
_LOCALS = {
    "opline": "const zend_op *",
    **dict.fromkeys(("fbc", "func", "constructor"), "zend_function *"),
    **dict.fromkeys(("ce", "scope", "called_scope"), "zend_class_entry *"),
    **dict.fromkeys(("call", "execute_data"), "zend_execute_data *"),
    **dict.fromkeys(("value", "retval", "return_value", "result", "variable_ptr"), "zval *"),
    **dict.fromkeys(("z", "op1", "op2", "expr", "container", "dim"), "zval *"),
}


@cache
def annotated_type(annotation: str) -> CType | None:
    """None where the annotation has no C counterpart."""
    annotation = annotation.strip("'\"").removesuffix(" | None")
    if annotation.startswith("Out["):
        inner = annotated_type(annotation[4:-1])
        return inner and inner.pointer
    text = _ANNOTATIONS.get(annotation) or _CLASSES.get(annotation)
    return named(text) if text else None


@cache
def class_name_for(type: CType) -> str | None:
    """The engine's class that a pointer type stands for."""
    tag = type.target.tag if type.kind == "pointer" else None
    return next((name for name, text in _CLASSES.items() if named(text).target.tag == tag), None)


def type_of_local(name: str, value: object) -> CType | None:
    if value is None:
        return named(_LOCALS.get(name, "void *"))
    if name in _LOCALS and isinstance(value, Op | Function):
        return named(_LOCALS[name])
    if type(value) is int:
        return named("int" if -(1 << 31) <= value < 1 << 31 else "zend_long")
    return next(filter(None, (annotated_type(kind.__name__) for kind in type(value).__mro__)), None)


@cache
def parameter_annotations(function: Callable[..., Any]) -> dict[str, str]:
    code = function.__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return {name: function.__annotations__.get(name, "") for name in names}


@cache
def variable_names(code: CodeType) -> list[str]:
    """Without those that inlining and Python itself bring in."""
    names = dict.fromkeys(code.co_varnames + code.co_cellvars)
    return [name for name in names if "__" not in name and name != "_" and name.isidentifier()]


@cache
def _exact_types() -> dict[tuple[str, str], str]:
    with open(
        os.path.join(os.path.dirname(__file__), "exact_types.txt"), encoding="ascii"
    ) as table:
        rows = [line.split(" ", 2) for line in table.read().splitlines()[1:]]
    return {(function, name): type for function, name, type in rows}


def declared_type(function: str, name: str, annotation: str) -> CType | None:
    """The type of a function's parameter, or of its result if `name` is "return"."""
    exact, annotated = _exact_types().get((function, name)), annotated_type(annotation)
    return named(exact) if exact and annotated else annotated


def signature_of(name: str, python: Callable[..., Any]) -> CType:
    """A parameter or a result that has no C counterpart shows as `void *`."""
    annotations = {"return": python.__annotations__.get("return", "")} | parameter_annotations(
        python
    )
    result, *parameters = [
        declared_type(name, parameter, annotation) or VOID.pointer
        for parameter, annotation in annotations.items()
    ]
    return function_type(result, parameters)
