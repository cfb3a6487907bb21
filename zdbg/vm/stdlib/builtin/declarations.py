"""What a module under stdlib/ writes to declare a built-in function, class or constant."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar, overload

from zdbg.vm.constants import E_WARNING
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import Native
from zdbg.vm.values.zval import Zval

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

# Parameter types. A wrapper is generated from their names, and each has a row in `parameters`.

#: A string without NUL bytes.
Path: TypeAlias = bytes
#: An integer, to which a double out of range is clamped.
ClampedInt: TypeAlias = int
#: A callback, where a non-static method called statically is deprecated and not a warning.
FastCallback: TypeAlias = Callback
ArrayZval: TypeAlias = Zval
ArrayOrObject: TypeAlias = Zval
#: By reference: the separated value inside the reference.
Ref: TypeAlias = Zval
ArrayRef: TypeAlias = ZendArray
ArrayOrObjectRef: TypeAlias = Zval
#: By reference, but not separated.
SharedRef: TypeAlias = Zval
SharedArrayRef: TypeAlias = Zval
#: By reference if the argument is a variable: the cell as it was sent.
PreferRef: TypeAlias = Zval
#: By reference if it is a variable, which must hold an array: the value, not separated.
PreferArrayRef: TypeAlias = Zval
#: Also takes null, where `T | None` is None only for an argument left out.
Nullable: TypeAlias = T | None

# A module-level name with one of these types is a PHP constant.

IntConstant: TypeAlias = int
FloatConstant: TypeAlias = float
StringConstant: TypeAlias = bytes
BoolConstant: TypeAlias = bool
LazyConstant: TypeAlias = "Callable[[], Native]"


class Refusal(Exception):
    """Ends a built-in with `result`, after the warning "name(): message" if there is a message."""

    def __init__(self, message: str, result: Native = False, level: int = E_WARNING) -> None:
        self.message, self.result, self.level = message, result, level

    def report(self) -> Native:
        if self.message:
            php_error_docref(self.level, self.message)
        return self.result


class Options:
    """What a body's signature cannot say."""

    def __init__(
        self,
        flags: int = 0,
        failure: Native = None,
        throws: str | None = None,
        hints: Mapping[str, str] | None = None,
        check_count: Callable[[int], None] | None = None,
    ) -> None:
        self.flags = flags
        #: The result when the arguments are wrong.
        self.failure = failure
        #: The class to throw then, instead of a warning.
        self.throws = throws
        #: By parameter, "array" or a class that the engine checks before the call; "?" allows null.
        self.hints = hints or {}
        #: Sees the number of arguments first, and may refuse it in words of its own.
        self.check_count = check_count


#: Every body whose module has been imported.
declared: dict[Callable[..., Any], Options] = {}


@overload
def builtin(body: F, /) -> F: ...
@overload
def builtin(
    flags: int = 0,
    /,
    *,
    failure: Native = None,
    throws: str | None = None,
    hints: Mapping[str, str] | None = None,
    check_count: Callable[[int], None] | None = None,
) -> Callable[[F], F]: ...
def builtin(first: Any = 0, /, **options: Any) -> Any:
    """Marks `zif_NAME` as the body of PHP's function NAME. The body stays as it is."""

    def declare(body: F) -> F:
        declared[body] = Options(0 if first is body else first, **options)
        return body

    return declare(first) if callable(first) else declare


#: Marks a method of a `builtin_class`. A first parameter named `this` gets the object.
method = builtin


def alias(body: F) -> F:
    """Another PHP name for a built-in."""
    return body


class builtin_class:
    """Declares a PHP class, whose methods are those of the Python class that it decorates."""

    def __init__(
        self,
        name: str,
        extends: str | None = None,
        implements: Sequence[str] = (),
        flags: int = 0,
        constants: Mapping[bytes, Native] | None = None,
        properties: Sequence[tuple[bytes, int, Native]] = (),
        setup: Callable[[ClassEntry], None] | None = None,
    ) -> None:
        self.name, self.extends, self.implements, self.flags = name, extends, implements, flags
        self.constants, self.properties, self.setup = constants or {}, properties, setup

    def __call__(self, namespace: type[T]) -> type[T]:
        mangling = f"_{namespace.__name__.lstrip('_')}__"  # Python's, of names like __construct
        self.methods = {
            name.replace(mangling, "__"): member
            for name, member in vars(namespace).items()
            if callable(member) and member in declared
        }
        declared_classes[self.name] = self
        return namespace


declared_classes: dict[str, builtin_class] = {}
