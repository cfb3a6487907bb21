"""Calls in expressions: of an intrinsic, or of a function of the engine."""

from __future__ import annotations

from typing import Any

from zdbg.cview.datatypes.ctype import VOID, CType
from zdbg.cview.expressions.intrinsics import Intrinsic
from zdbg.cview.expressions.operators import cast, php_operand
from zdbg.cview.scope import Scope
from zdbg.cview.value import Value, from_python, void
from zdbg.errors import DebuggerError, MemoryFault
from zdbg.targets.builtin.c.frames import to_python
from zdbg.targets.builtin.symbols.functions import code_symbol, find_function
from zdbg.targets.builtin.symbols.signatures import parameter_annotations, signature_of
from zdbg.vm.constants import IS_INDIRECT

#: Engine functions that change nothing whatever they are given, so a condition may call them.
READ_ONLY = (
    "instanceof_function",
    "instanceof_function_ex",
    "zend_dval_to_lval",
    "zend_get_type_by_const",
    "zend_is_identical",
    "zend_is_true",
    "zend_zval_type_name",
)


def _converted(type: CType, arguments: list[Value]) -> list[Value]:
    if len(arguments) < len(type.parameters):
        raise DebuggerError("Too few arguments in function call.")
    return [
        _argument(wanted, value) for wanted, value in zip(type.parameters, arguments, strict=False)
    ]


def _argument(wanted: CType, value: Value) -> Value:
    """`$a` may be given for a `zval *` and, if it is a string, for a `char *`.

    Otherwise gdb's rule holds: a struct gives its first word, which in a zval is the pointer to
    its string, its array or, under IS_INDIRECT, the variable's own zval.
    """
    if value.is_zval and wanted.kind == "pointer":
        if wanted.target.is_char:
            value = php_operand(value)
        elif wanted.target.real is value.type.real and value.zval().type != IS_INDIRECT:
            value = value.pointer()
    return cast(wanted, value)


def call_intrinsic(intrinsic: Intrinsic, arguments: list[Value]) -> Value:
    type = intrinsic.type
    return from_python(type.target, intrinsic.body(*_converted(type, arguments)))


def call_function(callee: Value, arguments: list[Value], scope: Scope) -> Value:
    name, offset = code_symbol(callee.integer()) or ("", 0)
    if not scope.is_running:
        raise DebuggerError("You can't do that without a process to debug.")
    function = None if offset else find_function(name)
    if function is None or name.startswith(("zif_", "zim_")) or "_SPEC_" in name:
        raise DebuggerError("zdbg cannot call that function.", "`php EXPR` runs PHP code")
    type = signature_of(function)
    values = _converted(type, arguments)
    annotations = parameter_annotations(function.function).values()
    passed = [
        _passed(value, annotation) for value, annotation in zip(values, annotations, strict=True)
    ]
    if name not in READ_ONLY:
        scope.workspace.before_write()
    result = scope.workspace.call_engine(function.function, *passed)
    return void() if type.target is VOID else from_python(type.target, result)


def _passed(value: Value, annotation: str) -> Any:
    passed = to_python(value, value.type)
    if passed is None and not annotation.endswith("None"):
        raise MemoryFault(0, "the function does not take NULL there")
    return passed.decode("latin-1") if annotation.startswith("str") else passed
