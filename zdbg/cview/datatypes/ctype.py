"""C types. A program has one object for each, made from its description when first wanted."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple, Protocol

from zdbg.cview.datatypes.declarations import Declarations
from zdbg.cview.syntax.parser import Spec
from zdbg.errors import DebuggerError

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
    "__int128": ("int", 16, True),
    "unsigned __int128": ("int", 16, False),
    "_Bool": ("int", 1, False),
    "float": ("float", 4, True),
    "double": ("float", 8, True),
}
_QUALIFIERS = ("const", "volatile")
#: The last parameter of a function that takes any number of arguments.
_ELLIPSIS = ("...",)


class Member(NamedTuple):
    #: None for an anonymous struct or union.
    name: str | None
    offset: int
    type: CType
    #: A bit-field is `width` bits, from bit `shift` on, of the number at the offset.
    shift: int = 0
    width: int = 0


class CType:
    """`form` is how the type is written: a typedef and a const are forms of their own.

    `kind` is what it comes to: void, int, float, enum, pointer, array, function, struct or union.
    """

    def __init__(self, types: Types, spec: Spec) -> None:
        self.types = types
        self.spec = spec
        self.form: str = spec[0]
        self.real: CType = self.inner.real if self.form in ("typedef", *_QUALIFIERS) else self
        self.kind: str = _PRIMITIVES[spec[1]][0] if self.form == "primitive" else self.real.form
        if self.real is not self:
            self.kind = self.real.kind
        self.is_integer = self.kind in ("int", "enum")
        self.is_scalar = self.is_integer or self.kind in ("float", "pointer")
        self.has_members = self.kind in ("struct", "union")

    def __reduce__(self) -> tuple[Any, ...]:
        return self.types.of, (self.spec,)

    @cached_property
    def inner(self) -> CType:
        """What this very form is made from: one typedef, const, pointer, array or function less."""
        name = self.spec[1]
        return self.types.of(self.types.declared.typedefs[name] if self.form == "typedef" else name)

    @cached_property
    def target(self) -> CType:
        """What a pointer points to, an array holds or a function returns."""
        return self.real.inner

    @cached_property
    def pointer(self) -> CType:
        return self.types.of(("pointer", self.spec))

    def array(self, count: int) -> CType:
        return self.types.of(("array", self.spec, count))

    @property
    def count(self) -> int:
        return self.real.spec[2] or 0

    @cached_property
    def parameters(self) -> list[CType]:
        return [self.types.of(spec) for spec in self.real.spec[2] if spec != _ELLIPSIS]

    @property
    def is_variadic(self) -> bool:
        return _ELLIPSIS in self.real.spec[2]

    @property
    def tag(self) -> str | None:
        return self.real.spec[1] if self.has_members or self.kind == "enum" else None

    @cached_property
    def is_char(self) -> bool:
        return self.kind == "int" and self.size == 1 and not self.is_bool

    @property
    def is_bool(self) -> bool:
        return self.real.spec == ("primitive", "_Bool")

    @cached_property
    def signed(self) -> bool:
        if self.kind == "enum":
            return min(self.enumerators.values(), default=0) < 0
        return self.real.form == "primitive" and _PRIMITIVES[self.real.spec[1]][2]

    @cached_property
    def enumerators(self) -> dict[str, int]:
        return dict(self._body[0])

    @cached_property
    def fields(self) -> list[Member]:
        """The members as they are declared. A struct that is only declared has none."""
        if self.real is not self:
            return self.real.fields
        fields, end = [], 0
        for name, spec, *recorded in self._body[0]:
            type = self.types.of(spec)
            start = _round_up(end, type.alignment) if self.kind == "struct" else 0
            bit, width = recorded or (8 * start, 0)
            offset = bit // 8 - (bit // 8 % type.size if width else 0)
            fields.append(Member(name, offset, type, bit - 8 * offset, width))
            end = offset + type.size
        return fields

    @cached_property
    def members(self) -> dict[str, Member]:
        """Those that an expression can name, with the ones inside anonymous members."""
        members = {}
        for field in self.fields:
            if field.name:
                members[field.name] = field
            elif field.type.has_members:
                for name, inner in field.type.members.items():
                    members[name] = inner._replace(offset=field.offset + inner.offset)
        return members

    @cached_property
    def _body(self) -> Spec:
        """A tagged type is described by its tag alone, so that it can point to itself."""
        _, tag, *body = self.real.spec
        return tuple(body) if tag is None else self.types.declared.tags.get(tag, ("", ()))[1:]

    @cached_property
    def size(self) -> int:
        if self.real.form == "primitive":
            return _PRIMITIVES[self.real.spec[1]][1]
        if self.kind == "array":
            return self.count * self.target.size
        if (self.has_members or self.kind == "enum") and len(self._body) > 1:
            return self._body[1]
        if self.has_members:
            end = max((field.offset + field.type.size for field in self.fields), default=0)
            return _round_up(end, self.alignment)
        return {"pointer": 8, "enum": 4, "function": 1}[self.kind]

    @cached_property
    def alignment(self) -> int:
        if self.has_members:
            return max((field.type.alignment for field in self.fields), default=1)
        return self.target.alignment if self.kind == "array" else self.size

    def member_at(self, path: str) -> tuple[int, CType]:
        """The offset and type of a member such as `u1.v.type`."""
        offset, member = 0, self
        for name in path.split("."):
            found = member.members[name]
            offset, member = offset + found.offset, found.type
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
            words = [*map(str, self.parameters), *["..."] * self.is_variadic]
            parameters = ", ".join(words) or "void"
            return self.inner.split(f"{declarator}({parameters})", resolve)
        if resolve and self.real.form in ("pointer", "array", "function"):
            return self.real.split(declarator, resolve)
        return self, declarator

    @property
    def base_name(self) -> str:
        if self.form in _QUALIFIERS:
            return f"{self.form} {self.inner.base_name}"
        if self.form in ("primitive", "typedef"):
            return self.spec[1]
        return f"{self.form} {self.tag or '{...}'}"


def signed(bits: int, width: int = 64) -> int:
    return bits - (1 << width) if bits >> width - 1 else bits


def _round_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


class Headers(Protocol):
    @property
    def declarations(self) -> Declarations: ...

    @property
    def types(self) -> Types: ...


class Types:
    """The types of one program. Those made only of C's own are the same objects in all."""

    def __init__(self, headers: Headers | None) -> None:
        self._headers = headers
        self._made: dict[Spec, CType] = {}
        self._named: dict[str, CType] = {}

    def __reduce__(self) -> str | tuple[Any, ...]:
        return "C_TYPES" if self._headers is None else (getattr, (self._headers, "types"))

    @cached_property
    def declared(self) -> Declarations:
        return self._headers.declarations if self._headers else Declarations({}, {})

    @cached_property
    def enumerators(self) -> dict[str, CType]:
        """Each enumerator's type."""
        typedefs, tags = self.declared
        specs = [spec for spec in typedefs.values() if spec[0] == "enum"]
        specs += [("enum", tag) for tag, (form, *_) in tags.items() if form == "enum"]
        return {name: enum for enum in map(self.of, specs) for name in enum.enumerators}

    def of(self, spec: Spec) -> CType:
        if (type := self._made.get(spec)) is None:
            is_shared = self is not C_TYPES and _is_plain_c(spec)
            type = self._made[spec] = C_TYPES.of(spec) if is_shared else CType(self, spec)
        return type

    def named(self, text: str) -> CType:
        """A type such as `zval`, `unsigned long` or `const zend_op *`."""
        if (type := self._named.get(text)) is None:
            type = self._named[text] = self.of(spec_of(text))
        return type


def _is_plain_c(spec: Spec) -> bool:
    if spec[0] == "function":
        return all(map(_is_plain_c, (spec[1], *spec[2])))
    if spec[0] in ("pointer", "array", *_QUALIFIERS):
        return _is_plain_c(spec[1])
    return spec[0] == "primitive" or spec == _ELLIPSIS


def spec_of(text: str) -> Spec:
    if text.endswith("*"):
        return "pointer", spec_of(text[:-1].rstrip())
    first, _, rest = text.partition(" ")
    if first in _QUALIFIERS:
        return first, spec_of(rest)
    if first in ("struct", "union", "enum"):
        return first, rest
    return "primitive" if text in _PRIMITIVES else "typedef", text


def function_type(result: CType, parameters: list[CType]) -> CType:
    tables = {type.types for type in (result, *parameters)} - {C_TYPES} or {C_TYPES}
    if len(tables) > 1:
        raise DebuggerError("A function's types must all be from one version of PHP.")
    return tables.pop().of(("function", result.spec, tuple(type.spec for type in parameters)))


def is_primitive(name: str) -> bool:
    return name in _PRIMITIVES


C_TYPES = Types(None)
VOID = C_TYPES.named("void")
CHAR = C_TYPES.named("char")
INT = C_TYPES.named("int")
UINT = C_TYPES.named("unsigned int")
LONG = C_TYPES.named("long")
ULONG = C_TYPES.named("unsigned long")
FLOAT = C_TYPES.named("float")
DOUBLE = C_TYPES.named("double")
