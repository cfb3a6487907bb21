"""Everything that holds a counted value: a link for each count. It changes nothing."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain
from typing import Any

from zdbg.php.children import counted_elements
from zdbg.php.code import Frame, OpArray
from zdbg.php.engine import Engine, innermost_php_frame
from zdbg.php.links import Kind, Link, link_to, pointer_link
from zdbg.php.names import class_name, function_label, name_of, printable
from zdbg.php.properties import declared_properties
from zdbg.php.text import value_title
from zdbg.php.values import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_OBJECT,
    IS_REFERENCE,
    IS_RESOURCE,
    IS_STRING,
    Array,
    Class,
    Counted,
    Key,
    Object,
    Pointer,
    Zval,
)
from zdbg.php.walk import Walk

#: Oplines that may release all of their frame's variables.
_LEAVING = {
    f"ZEND_{name}"
    for name in ("RETURN", "RETURN_BY_REF", "GENERATOR_RETURN", "HANDLE_EXCEPTION", "FAST_RET")
}


class Holding:
    """The links that start at the roots, and those inside each value."""

    def __init__(self, engine: Engine, spells_this: bool = True) -> None:
        """A method's object is held by the call, but a path reads better from `$this`."""
        self._spells_this = spells_this
        self._engine, self._globals = engine, engine.globals
        self._entered: set[Hashable] = {self._globals}
        #: Objects that may hold more than can be seen.
        self.opaque: list[Object] = []

    def _enter(self, thing: Hashable) -> bool:
        """Frames, functions, classes and symbol tables are looked into only once too."""
        is_new = thing not in self._entered
        self._entered.add(thing)
        return is_new

    # Inside values

    def inside(self, parent: Link) -> list[Link]:
        value = parent.value
        if value.gc_type == IS_ARRAY:
            kind: Kind = "property" if parent.kind == "property table" else "element"
            keys = [Link("key", key, None, key, value, parent) for key in _string_keys(value)]
            return counted_elements(value, kind, parent) + keys
        links = [link for link in self._links_in(value) if link.value is not None]
        for link in links:
            link.parent = parent
        return links

    def _links_in(self, value: Any) -> Iterator[Link]:
        if value.gc_type == IS_REFERENCE:
            yield link_to("reference", "", value.val, value)
            return
        if value.gc_type == IS_OBJECT:
            if value.is_being_freed:
                return
            yield from declared_properties(value, counted_only=True)
            if value.properties is not None:
                yield pointer_link("property table", "", value.properties)
        if value.gc_type != IS_RESOURCE and (links := self._engine.internals(value)):
            yield from self._opened(links, value)

    def _opened(self, links: Iterable[Link], owner: Any) -> Iterator[Link]:
        """With what each frame and function holds in its place."""
        for link in links:
            if link.kind == "frame":
                held = self._frame(link.value, "", False)
                yield from held if link.certain else _uncertain(held)
            elif link.kind == "function":
                yield from self._function(link.value, named=not hasattr(owner, "gc_type"))
            elif link.kind == "hidden":
                self.opaque.append(owner)
            else:
                yield link

    # Roots

    def roots(self, in_opline: bool) -> Iterator[Link]:
        """The running code's variables come first, so that paths start from them."""
        engine = self._engine
        frame, running = engine.current_frame(), innermost_php_frame(engine)
        while frame is not None:
            place = "" if frame == running or not frame.func else f"{function_label(frame.func)} "
            links = self._frame(frame, place, in_opline)
            is_leaving = in_opline and frame.runs_php and frame.opline.name in _LEAVING
            yield from _uncertain(links) if is_leaving else links
            frame, in_opline = frame.prev_execute_data, True
        in_function = running is not None and not engine.is_global(running)
        yield from _symbol_table(self._globals, "global " if in_function else "")
        for ce in filter(self._enter, engine.classes()):
            yield from self._class(ce)
        for function in engine.functions():
            yield from self._function(function, named=True)
        yield from engine.roots()

    def _class(self, ce: Class) -> Iterator[Link]:
        for name, z, _ in self._engine.static_properties(ce):
            yield link_to("static property", name, z, place=f"{class_name(ce)}::")
        yield from self._engine.class_roots(ce)
        for _, method in self._engine.methods(ce):
            yield from self._function(method, named=True, ce=ce)

    def _function(
        self, code: OpArray, named: bool = False, ce: Class | None = None
    ) -> Iterator[Link]:
        """A closure's or a file's is not named before its static variables."""
        if not self._enter(code):
            return
        if (table := code.static_variables) is not None:
            place = _routine_place(code, ce) if named else ""
            is_new = self._enter(table)
            link = Link("static variables", "static variables", None, table, place=place)
            link.certain = is_new  # from PHP 8.1 on, copies share it without counting
            yield link
            if is_new:
                yield from _symbol_table(table, f"{place}static ")
        if self._enter(code.opcodes_address or code):  # copies share the rest
            yield from _each("literal", f"literal of {function_label(code)}", code.literals)
            yield from self._opened(self._engine.held_by_code(code), code)

    def _frame(self, frame: Frame, place: str, in_opline: bool) -> Iterator[Link]:
        if (function := frame.func) is None or not self._enter(frame):
            return
        engine, label, table = self._engine, function_label(function), frame.symbol_table
        if table is not None and self._enter(table):
            yield from _symbol_table(table, place)
        yield from self._call(frame, label, place if self._spells_this and frame.runs_php else None)
        if not frame.runs_php or function.is_trampoline:
            yield from _arguments(frame.slots[: frame.num_args], 1, label)
            return
        if table is None:  # otherwise the table knows where each variable is now
            for name, z in zip(frame.op_array.vars, frame.slots, strict=False):
                if z.type > IS_DOUBLE:
                    yield link_to("variable", name, z, frame, place)
        yield from _arguments(frame.arguments()[function.num_args :], function.num_args + 1, label)
        yield from held_by_temporaries(engine, frame, place, in_opline)
        for exception in engine.delayed_exceptions(frame):
            yield pointer_link("exception", f"exception waiting for finally in {label}", exception)
        for call, sent in engine.pending_calls(frame):
            assert call.func is not None
            coming = f"the coming call of {function_label(call.func)}"
            yield from self._call(call, coming)
            yield from _arguments(call.slots[:sent], 1, coming)
        if function.function_name is None:
            yield from self._function(frame.op_array)

    def _call(self, call: Frame, label: str, place: str | None = None) -> Iterator[Link]:
        for what, value in self._engine.held_by_call(call):
            if what == "object" and place is not None:
                yield Link("variable", b"this", Pointer(value), value, call, place=place)
                continue
            is_name = what == "name"
            yield pointer_link(
                "name" if is_name else "call", f"{what} of {label}", value, not is_name
            )


class Holders(Holding):
    """`in_opline` says that the running handler has begun.

    `strays` are looked into even if nothing leads to them, as the objects and the root buffer are.
    """

    def __init__(
        self, engine: Engine, in_opline: bool = False, strays: Iterable[Counted] = ()
    ) -> None:
        super().__init__(engine, spells_this=False)
        self._walk = Walk(_enterable, self.inside)
        self._walk.entered = self._entered
        #: Nearest first. Values that are not counted, such as interned strings, are there too.
        self.links: list[Link] = []
        roots = [root for root in self.roots(in_opline) if root.value is not None]
        self._follow(root for root in roots if root.kind != "temporary")
        self._follow(root for root in roots if root.kind == "temporary")  # a worse name
        for value in chain(engine.objects(), engine.root_buffer(), strays):
            if value.gc_type != IS_STRING and self._enter(value) and value.refcount:
                self._follow(self.inside(garbage_root(value)))

    def by_value(self) -> dict[Counted, list[Link]]:
        found: dict[Counted, list[Link]] = {}
        for link in self.links:
            found.setdefault(link.value, []).append(link)
        return found

    def _follow(self, roots: Iterable[Link]) -> None:
        table = self._globals
        self.links += [
            link
            for link in self._walk.steps(roots)
            if (link.certain or link.value.refcount) and link.value != table
        ]


def garbage_root(value: Any) -> Link:
    """Starts the paths into a value that no root leads to."""
    if value.gc_type == IS_OBJECT:
        return pointer_link("garbage", f"object({class_name(value.ce)})#{value.handle}", value)
    return pointer_link("garbage", f"{value_title(value)} at {value.address:#x}", value)


def held_by_temporaries(
    engine: Engine, frame: Frame, place: str = "", in_opline: bool = False
) -> Iterator[Link]:
    """An opline that is half done may have used up its operands, and an exception anything."""
    is_unwinding = frame.opline == engine.exception_opline
    for slot, z in engine.temporaries(frame).items():
        is_rope = not z.type and isinstance(z.value, list)
        values = z.value if is_rope else [link_to("temporary", "", z).value]
        is_doubtful = is_unwinding or (in_opline and slot in _operand_slots(engine, frame))
        for value in filter(None, values):
            link = Link(
                "temporary", f"temporary {slot}", None if is_rope else z, value, place=place
            )
            link.certain = not is_doubtful
            yield link


def _operand_slots(engine: Engine, frame: Frame) -> list[int]:
    code, index = frame.op_array, frame.opline.index
    data = [it for it in code.opcodes[index + 1 : index + 2] if it.name == "ZEND_OP_DATA"]
    operands = (it for opline in (frame.opline, *data) for it in engine.operands(code, opline)[:2])
    return [operand.number for operand in operands if operand.kind in ("TMP", "VAR")]


def _enterable(link: Link) -> Counted | None:
    value = link.value
    return value if value.gc_type != IS_STRING and not value.is_freed else None


def _routine_place(code: OpArray, ce: Class | None) -> str:
    """An inherited method has static variables of its own, so it goes by the heir's name."""
    name = printable(code.function_name.val) if code.function_name else ""
    return f"{class_name(ce)}::{name}() " if ce else f"{name}() "


def _string_keys(table: Array) -> list[Any]:
    """Also those of unset variables, whose buckets stay."""
    buckets: Iterable[tuple[Key, Zval]] = table.buckets() if table.form == "hashed" else ()
    return [key for key, z in buckets if z.type and not isinstance(key, int)]


def _symbol_table(table: Array, place: str) -> Iterator[Link]:
    for name, z in table.items():
        if z.type > IS_DOUBLE:
            yield link_to("variable", name, z, table, place)
    for name in _string_keys(table):
        yield Link("name", f"name of {place}${printable(name_of(name))}", None, name)


def _each(kind: Kind, words: str, zvals: Iterable[Zval]) -> list[Link]:
    return [link_to(kind, words, z) for z in zvals if z.type > IS_DOUBLE]


def _arguments(zvals: Iterable[Zval], first: int, label: str) -> Iterator[Link]:
    for number, z in enumerate(zvals, first):
        yield link_to("argument", f"argument {number} of {label}", z)


def _uncertain(links: Iterable[Link]) -> Iterator[Link]:
    for link in links:
        link.certain = False
        yield link
