"""The steps of a path such as `$box["inner"]->next`. Visibility does not apply; nothing runs."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from zdbg.errors import DebuggerError
from zdbg.php.code import Frame
from zdbg.php.engine import Engine
from zdbg.php.links import Link, link_to
from zdbg.php.names import LONGEST_NAME, class_name, printable, quoted, unmangled
from zdbg.php.operands import array_key, value_of
from zdbg.php.values import (
    IS_ARRAY,
    IS_OBJECT,
    Array,
    Class,
    Object,
    Pointer,
    Zval,
    plain,
    pointee,
)
from zdbg.php.variables import find_variable


class Missing(DebuggerError):
    """Nothing lies at a path. `is_null` if that is as likely the script's state as a mistake."""

    def __init__(self, text: str, note: str | None = None, is_null: bool = False) -> None:
        super().__init__(f"There is no {text}.", note)
        self.is_null = is_null


class NoSuchClass(Missing):
    pass


class NoSuchMember(Missing):
    """Of a class or an object that is there."""


def find_element(array: Array, key: int | bytes) -> Link | None:
    z = array.find(key)
    if z is None and isinstance(key, int):  # PHP 7.0 leaves such keys in an object cast to an array
        z = array.find(key := b"%d" % key)
    return _in_bucket("element", key, z, array) if z else None


def _in_bucket(kind: Any, key: int | bytes, z: Zval, table: Array) -> Link | None:
    if (target := z.indirect) is not None:
        return link_to(kind, key, target) if target.type else None
    return link_to(kind, key, z, table) if z.type else None


def property_slot(ce: Class, name: bytes, scope: bytes, shadowed: bool = False) -> int | None:
    """Code in the class `scope` means its own private property, if the name is used twice."""
    found, own = None, ce.name.val
    for slot, declared in enumerate(ce.slot_properties):
        if declared is not None and unmangled(declared.name) == name:
            owner = declared.name.val[1 : -len(name) - 1]
            if scope and owner == scope:
                return slot
            if shadowed or owner in (b"", b"*", own):
                found = slot
    return found


def find_property(obj: Object, name: bytes, scope: bytes = b"") -> Link | None:
    """A declared one may be IS_UNDEF. An ancestor's private one is the last resort."""
    obj = obj.instance or obj
    if (slot := property_slot(obj.ce, name, scope)) is None:
        table = obj.properties
        if table and (z := table.find(name)) and (link := _in_bucket("property", name, z, table)):
            return link
        slot = property_slot(obj.ce, name, scope, shadowed=True)
    return None if slot is None else link_to("property", name, obj.properties_table[slot], obj)


def find_static_property(engine: Engine, ce: Class, name: bytes) -> Link | None:
    owner: Class | None = ce
    while owner is not None:
        for static in engine.static_properties(owner):
            # Until a class is first used, what it inherits points to its parent's defaults.
            if static.name == name and static.zval.indirect is None:
                return link_to("static property", name, static.zval)
        owner = owner.parent
    return None


def scope_name(frame: Frame | None) -> bytes:
    scope = frame.op_array.scope if frame else None
    return scope.name.val if scope else b""


def namespace_of(frame: Frame | None) -> bytes:
    """With a backslash at its end, if there is one. A file's own code does not say."""
    function = frame.op_array.function_name if frame else None
    name = scope_name(frame) or (function.val if function else b"")
    return name[: name.rfind(b"\\") + 1]


def find_class(engine: Engine, frame: Frame | None, name: bytes) -> Class | None:
    """`use` leaves no trace, so the end of a name will do if only one class has it."""
    if (word := name.lower()) in (b"self", b"static", b"parent"):
        ce = frame.op_array.scope if frame else None
        if frame and ce and word != b"self":
            ce = engine.called_class(frame) if word == b"static" else ce.parent
        if ce is None:
            raise DebuggerError(f'There is no class for "{word.decode()}" in this frame.')
        return ce
    if name.startswith(b"\\"):
        return engine.find_class(name[1:])
    space = namespace_of(frame)
    if ce := (engine.find_class(space + name) if space else None) or engine.find_class(name):
        return ce
    alike = {ce: None for ce in engine.classes() if ce.name.val.lower().endswith(b"\\" + word)}
    if len(alike) > 1:
        names = " or ".join(map(class_name, list(alike)[:4]))
        raise DebuggerError(f'The class "{printable(name)}" is ambiguous.', f"it may be {names}")
    return next(iter(alike), None)


def find_object(engine: Engine, name: bytes, handle: int) -> Object | None:
    """By its title, such as `Job#5`, with or without the namespace."""
    obj = engine.find_object(handle) if 0 < handle < 1 << 32 else None
    if obj is None or obj.is_freed:
        return None
    title = b"\\" + obj.ce.name.val.partition(b"\0")[0].lower()
    return obj if title.endswith(b"\\" + name.lower().lstrip(b"\\")) else None


# Paths as data, which a watchpoint follows again whenever a part of one has changed


class Step(NamedTuple):
    kind: Literal["variable", "static property", "object", "element", "property"]
    #: A name, a key or a handle; or the path of one, as in `$a[$i]`.
    key: int | bytes | Path
    #: The class of a static property or an object, or the one whose code names a property.
    owner: bytes = b""


class Path(NamedTuple):
    #: As the user wrote it.
    text: str
    steps: tuple[Step, ...]


def step_text(key: int | bytes, is_property: bool) -> str:
    if is_property:
        name = key.rpartition(b"\0")[2] if isinstance(key, bytes) else b"%d" % key
        return f"->{printable(name, LONGEST_NAME)}"
    return f"[{key if isinstance(key, int) else quoted(key, LONGEST_NAME)}]"


class Trail:
    """Where a path leads, and all that decides it."""

    def __init__(self) -> None:
        #: Behind IS_INDIRECT and a reference. None while the path leads nowhere.
        self.zval: Zval | None = None
        #: Each zval on the way, and the last.
        self.cells: list[Zval] = []
        #: The tables in which a key was looked up, and the objects that may get such a table.
        self.containers: list[Array | Object] = []
        #: Each array in which an element was looked up, with the key.
        self.lookups: list[tuple[Array, int | bytes]] = []
        #: Whether it starts in a class that has no static properties yet, which no write announces.
        self.awaits_class = False


def follow(engine: Engine, frame: Frame | None, path: Path) -> Trail:
    """Without a frame, the variables are the global ones."""
    trail = Trail()
    trail.zval = _follow(engine, frame, path, trail)
    return trail


def _follow(engine: Engine, frame: Frame | None, path: Path, trail: Trail) -> Zval | None:
    z: Any = None
    for step in path.steps:
        key: Any = step.key
        if isinstance(key, Path):
            try:
                key = array_key(
                    value_of(inner) if (inner := _follow(engine, frame, key, trail)) else None
                )
            except DebuggerError:
                return None
        if z is None:
            z = _start(engine, frame, step, trail)
        else:
            z = _inside(z, step, key, trail)
        if z is None:
            return None
        if not isinstance(z, Pointer):
            trail.cells += dict.fromkeys((z, z.indirect or z, z := plain(z)))
    return z


def _start(engine: Engine, frame: Frame | None, step: Step, trail: Trail) -> Zval | None:
    name: Any = step.key
    if step.kind == "object":
        if obj := find_object(engine, step.owner, name):
            trail.containers.append(obj)
        return Pointer(obj) if obj else None
    if step.kind == "static property":
        ce = find_class(engine, None, step.owner)
        link = ce and find_static_property(engine, ce, name)
        trail.awaits_class |= link is None
        return link.zval if link else None
    if frame is not None and name == b"this" and frame.this is not None:
        return Pointer(frame.this)
    is_global = frame is None or name in engine.superglobals
    table = engine.globals if frame is None or is_global else frame.symbol_table
    if table is None:
        return find_variable(engine, frame, name)
    if (z := table.find(name)) is None or z.indirect is None:
        trail.containers.append(table)
    return z


def _inside(z: Zval, step: Step, key: int | bytes, trail: Trail) -> Zval | None:
    if z.type != (IS_ARRAY if step.kind == "element" else IS_OBJECT) or not (holder := pointee(z)):
        return None
    if step.kind == "element":
        trail.containers.append(holder)
        trail.lookups.append((holder, key))
        found = holder.find(key)
        return found or getattr(find_element(holder, key), "zval", None)
    link = find_property(holder, key if isinstance(key, bytes) else b"%d" % key, step.owner)
    if link is None or link.container != holder:
        trail.containers += filter(None, (holder, holder.properties))
    return link.zval if link else None
