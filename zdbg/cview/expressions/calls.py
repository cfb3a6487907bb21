"""Calls in expressions: of an intrinsic, or of a function of the engine."""

from __future__ import annotations

from zdbg.cview.datatypes.ctype import CType
from zdbg.cview.expressions.intrinsics import Intrinsic
from zdbg.cview.expressions.operators import cast, php_operand
from zdbg.cview.scope import Scope
from zdbg.cview.target import CTarget
from zdbg.cview.value import Value, number
from zdbg.errors import DebuggerError


def _converted(target: CTarget, type: CType, arguments: list[Value]) -> list[Value]:
    if len(arguments) < len(type.parameters):
        raise DebuggerError("Too few arguments in function call.")
    pairs = zip(type.parameters, arguments, strict=False)
    declared = [cast(target, wanted, _argument(wanted, value)) for wanted, value in pairs]
    rest = arguments[len(declared) :] if type.is_variadic else []
    return declared + [value.decayed() for value in rest]


def _argument(wanted: CType, value: Value) -> Value:
    """`$a` may be given for a `zval *` and, if it is a string, for a `char *`.

    Otherwise gdb's rule holds: a struct gives its first word, which in a zval is the pointer to
    its string, its array or, under IS_INDIRECT, the variable's own zval.
    """
    if value.is_zval and wanted.kind == "pointer":
        if wanted.target.is_char:
            return php_operand(value)
        if wanted.target.real is value.type.real and value.zval_type() != "IS_INDIRECT":
            return value.pointer()
    return value


def call_intrinsic(intrinsic: Intrinsic, arguments: list[Value], target: CTarget) -> Value:
    type = intrinsic.type(target.facts.types)
    return number(target, type.target, intrinsic.body(target, *_converted(target, type, arguments)))


def call_function(callee: Value, arguments: list[Value], scope: Scope) -> Value:
    address = callee.integer()
    if scope.stop is None:
        raise DebuggerError("You can't do that without a process to debug.")
    function = scope.stop.callee(address)
    return scope.stop.call(function, _converted(scope.target, function.type, arguments))
