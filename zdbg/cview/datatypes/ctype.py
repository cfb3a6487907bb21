"""A C type. There is one object for each, made from its description when first wanted."""

from __future__ import annotations

from functools import cache, cached_property

from zdbg.cview.datatypes.declarations import declarations
from zdbg.cview.syntax.parser import Spec

#: The kind, the size, and whether it is signed.
_PRIMITIVES = {
    "void": ("void", 1, False),
    "char": ("int", 1, True),
    "signed char": ("int", 1, True),
    "unsigned char": ("int", 1, False),
    "short": ("int", 2, True),
    "unsigned short": ("int", 2, False),
    "int": ("int", 4, True),
    "unsigned int": ("int", 4, False),
    "long": ("int", 8, True),
    "unsigned long": ("int", 8, False),
    "long long": ("int", 8, True),
    "unsigned long long": ("int", 8, False),
    "float": ("float", 4, True),
    "double": ("float", 8, True),
}


class CType:
    """`form` is how the type is written: a typedef and a const are forms of their own.

    `kind` is what it comes to: void, int, float, enum, pointer, array, function, struct or union.
    """

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.form: str = spec[0]
        self.real: CType = self.inner.real if self.form in ("typedef", "const") else self
        self.kind: str = _PRIMITIVES[spec[1]][0] if self.form == "primitive" else self.real.form
        if self.real is not self:
            self.kind = self.real.kind
        self.is_integer = self.kind in ("int", "enum")
        self.is_scalar = self.is_integer or self.kind in ("float", "pointer")
        self.has_members = self.kind in ("struct", "union")

    @cached_property
    def inner(self) -> CType:
        """What this very form is made from: one typedef, const, pointer, array or function less."""
        return ctype(
            declarations().typedefs[self.spec[1]] if self.form == "typedef" else self.spec[1]
        )

    @cached_property
    def target(self) -> CType:
        """What a pointer points to, an array holds or a function returns."""
        return self.real.inner

    @cached_property
    def pointer(self) -> CType:
        return ctype(("pointer", self.spec))

    def array(self, count: int) -> CType:
        return ctype(("array", self.spec, count))

    @property
    def count(self) -> int:
        return self.real.spec[2] or 0

    @property
    def parameters(self) -> list[CType]:
        return [ctype(spec) for spec in self.real.spec[2]]

    @property
    def tag(self) -> str | None:
        return self.real.spec[1] if self.has_members or self.kind == "enum" else None

    @property
    def is_char(self) -> bool:
        return self.kind == "int" and self.size == 1

    @cached_property
    def signed(self) -> bool:
        if self.kind == "enum":
            return min(self.enumerators.values()) < 0
        return self.real.form == "primitive" and _PRIMITIVES[self.real.spec[1]][2]

    @cached_property
    def enumerators(self) -> dict[str, int]:
        return dict(self._body())

    @cached_property
    def members(self) -> dict[str, tuple[int, CType]]:
        """Each member's offset and type. A struct that is only declared has none."""
        if self.real is not self:
            return self.real.members
        members, offset = {}, 0
        for name, spec in self._body():
            member = ctype(spec)
            offset = _round_up(offset, member.alignment) if self.kind == "struct" else 0
            members[name] = offset, member
            offset += member.size
        return members

    def _body(self) -> tuple[Spec, ...]:
        """A tagged type is described by its tag alone, so that it can point to itself."""
        spec = self.real.spec
        return spec[2] if spec[1] is None else declarations().tags.get(spec[1], ("", ()))[1]

    @cached_property
    def size(self) -> int:
        if self.real.form == "primitive":
            return _PRIMITIVES[self.real.spec[1]][1]
        if self.kind == "array":
            return self.count * self.target.size
        if self.has_members:
            end = max((offset + member.size for offset, member in self.members.values()), default=0)
            return _round_up(end, self.alignment)
        return {"pointer": 8, "enum": 4, "function": 1}[self.kind]

    @cached_property
    def alignment(self) -> int:
        if self.has_members:
            return max((member.alignment for _, member in self.members.values()), default=1)
        return self.target.alignment if self.kind == "array" else self.size

    def member_at(self, path: str) -> tuple[int, CType]:
        """The offset and type of a member such as `u1.v.type`."""
        offset, member = 0, self
        for name in path.split("."):
            step, member = member.members[name]
            offset += step
        return offset, member

    def wrap(self, number: int) -> int:
        """The number as this integer or pointer type holds it."""
        span = 1 << 8 * self.size
        number &= span - 1
        return number - span if self.signed and number >= span >> 1 else number

    def __str__(self) -> str:
        return self.declare("")

    def declare(self, name: str) -> str:
        """How a variable of this type is declared."""
        base, declarator = self.split(name)
        return f"{base.base_name} {declarator}".rstrip()

    def split(self, declarator: str, resolve: bool = False) -> tuple[CType, str]:
        """The type that a declaration starts with, and the rest of it."""
        if self.form == "pointer":
            inner = self.inner.real if resolve else self.inner
            needs_parentheses = inner.form in ("array", "function")
            return self.inner.split(
                f"(*{declarator})" if needs_parentheses else f"*{declarator}", resolve
            )
        if self.form == "array":
            count = "" if self.spec[2] is None else self.count
            return self.inner.split(f"{declarator}[{count}]", resolve)
        if self.form == "function":
            parameters = ", ".join(map(str, self.parameters)) or "void"
            return self.inner.split(f"{declarator}({parameters})", resolve)
        if resolve and self.real.form in ("pointer", "array", "function"):
            return self.real.split(declarator, resolve)
        return self, declarator

    @property
    def base_name(self) -> str:
        if self.form == "const":
            return f"const {self.inner.base_name}"
        if self.form in ("primitive", "typedef"):
            return self.spec[1]
        return f"{self.form} {self.tag or '{...}'}"


def _round_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


@cache
def ctype(spec: Spec) -> CType:
    return CType(spec)


@cache
def named(text: str) -> CType:
    """A type such as `zval`, `unsigned long` or `const zend_op *`."""
    if text.endswith("*"):
        return named(text[:-1].rstrip()).pointer
    first, _, rest = text.partition(" ")
    if first == "const":
        return ctype(("const", named(rest).spec))
    if first in ("struct", "union", "enum"):
        return ctype((first, rest))
    return ctype(("primitive" if text in _PRIMITIVES else "typedef", text))


def function_type(result: CType, parameters: list[CType]) -> CType:
    return ctype(("function", result.spec, tuple(parameter.spec for parameter in parameters)))


def is_primitive(name: str) -> bool:
    return name in _PRIMITIVES


VOID = named("void")
CHAR = named("char")
INT = named("int")
UINT = named("unsigned int")
LONG = named("long")
ULONG = named("unsigned long")
DOUBLE = named("double")
