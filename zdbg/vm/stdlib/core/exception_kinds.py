"""The built-in exceptions that add nothing but a name."""

from __future__ import annotations

from zdbg.vm.stdlib.builtin import (
    builtin_class,
)


@builtin_class("ParseError", extends="Error")
@builtin_class("TypeError", extends="Error")
@builtin_class("ArithmeticError", extends="Error")
@builtin_class("DivisionByZeroError", extends="ArithmeticError")
@builtin_class("AssertionError", extends="Error")
@builtin_class("ClosedGeneratorException", extends="Exception")
class EngineExceptionMethods:
    """The engine throws these."""


@builtin_class("LogicException", extends="Exception")
@builtin_class("BadFunctionCallException", extends="LogicException")
@builtin_class("BadMethodCallException", extends="BadFunctionCallException")
@builtin_class("DomainException", extends="LogicException")
@builtin_class("InvalidArgumentException", extends="LogicException")
@builtin_class("LengthException", extends="LogicException")
@builtin_class("OutOfRangeException", extends="LogicException")
@builtin_class("RuntimeException", extends="Exception")
@builtin_class("OutOfBoundsException", extends="RuntimeException")
@builtin_class("OverflowException", extends="RuntimeException")
@builtin_class("RangeException", extends="RuntimeException")
@builtin_class("UnderflowException", extends="RuntimeException")
@builtin_class("UnexpectedValueException", extends="RuntimeException")
class SplExceptionMethods:
    """SPL offers these to scripts, and throws some itself."""


@builtin_class("ReflectionException", extends="Exception")
class ReflectionExceptionMethods:
    """Nothing here throws it, but it holds a count of Exception's default message."""
