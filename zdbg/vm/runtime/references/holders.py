"""The walk over everything that holds a counted value. It changes nothing."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator

from zdbg.vm.constants import (
    CONST_PERSISTENT,
    IS_DOUBLE,
    IS_INDIRECT,
    IS_OBJ_DESTRUCTOR_CALLED,
    IS_OBJ_FREE_CALLED,
    ZEND_ACC_STATIC,
    ZEND_USER_CLASS,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.runtime.execution.closures import Closure
from zdbg.vm.runtime.execution.generator_state import Generator
from zdbg.vm.runtime.objects.property_lookup import default_value
from zdbg.vm.runtime.references.frame_holders import (
    frame_holdings,
    function_label,
    is_leaving,
    symbol_table_holdings,
)
from zdbg.vm.runtime.references.holding import (
    Holding,
    held_by,
    held_by_each,
    names_of,
    string_keys,
    uncertain,
)
from zdbg.vm.runtime.request.kept import keepers
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function, OpArray
from zdbg.vm.syntax.nodes import Ast, AstZval
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.object import ZendObject, objects_store
from zdbg.vm.values.roots import GC_G
from zdbg.vm.values.string import ZendString, cstr
from zdbg.vm.values.unresolved import AstRef
from zdbg.vm.values.zval import Reference, Zval


def all_holdings(in_opline: bool = False, strays: Iterable[Refcounted] = ()) -> list[Holding]:
    """Every count on every value, nearest paths first. Interned strings are listed too.

    `in_opline` says that the running handler has begun. `strays` are values to look into even if
    nothing leads to them, besides the objects and the root buffer.
    """
    walk = _Walk(in_opline)
    roots = list(walk.roots())
    walk.spread(root for root in roots if root.kind != "temporary")
    walk.spread(root for root in roots if root.kind == "temporary")  # a variable is a better name
    for value in [*objects_store.object_buckets, *GC_G.roots.values(), *strays]:
        if value is not None and value not in walk.entered:
            start = Holding(value, "garbage", describe_value(value))
            walk.spread(walk.contents(start))
    return walk.found


def holders_of(value: Refcounted, in_opline: bool = False) -> list[Holding]:
    """They add up to the value's count, except for what a running built-in or handler holds."""
    return [holding for holding in all_holdings(in_opline) if holding.value is value]


def describe_value(value: Refcounted) -> str:
    if isinstance(value, ZendObject):
        return f"object({value.ce.name})#{value.handle}"
    if isinstance(value, ZendArray):
        return f"array({value.count}) at {value.address:#x}"
    if isinstance(value, ZendString):
        return f"string {ascii(value.val[:40].decode('latin-1'))} at {value.address:#x}"
    return f"{type(value).__name__.lower()} at {value.address:#x}"


class _Walk:
    def __init__(self, in_opline: bool) -> None:
        self.in_opline = in_opline
        self.found: list[Holding] = []
        #: The values, frames, functions and classes that have been looked into.
        self.entered: set[object] = {EG.symbol_table}

    def enter(self, thing: object) -> bool:
        new = thing not in self.entered
        self.entered.add(thing)
        return new

    def spread(self, holdings: Iterable[Holding]) -> None:
        queue = deque(holdings)
        while queue:
            holding = queue.popleft()
            value = holding.value
            if value is EG.symbol_table or not (holding.certain or value.refcount):
                continue
            self.found.append(holding)
            if value not in self.entered and not isinstance(value, ZendString):
                queue += self.contents(holding)

    def contents(self, owner: Holding) -> list[Holding]:
        self.entered.add(owner.value)
        holdings = list(self._inside(owner)) if owner.value.refcount else []
        for holding in holdings:
            holding.owner = owner
        return holdings

    def _inside(self, owner: Holding) -> Iterable[Holding]:
        value = owner.value
        if isinstance(value, ZendArray):
            return _buckets(value, "property" if owner.kind == "property table" else "element")
        if isinstance(value, Reference):
            return held_by(value.val, "reference", "")
        if isinstance(value, ZendObject) and not value.flags & IS_OBJ_FREE_CALLED:
            return self._object(value)
        return _leaves(value.ast) if isinstance(value, AstRef) else ()

    def _object(self, obj: ZendObject) -> Iterator[Holding]:
        yield from _declared_properties(obj)
        if obj.properties is not None:
            yield Holding(obj.properties, "property table", "")
        if obj.guards is not None:
            yield from (Holding(name, "state", "guard") for name in string_keys(obj.guards))
        if isinstance(obj, Closure):
            yield from held_by(obj.this_ptr, "variable", "$this")
            yield from self._function(getattr(obj, "func", None), "")
            return
        if isinstance(obj, Generator):
            yield from self._generator(obj)
        declared = set(obj.properties_table)
        state = [cell for cell in obj.handlers.get_gc(obj) if cell not in declared]
        yield from held_by_each(state, "state", "state")

    def _generator(self, generator: Generator) -> Iterator[Holding]:
        yield from held_by(generator.values, "state", "yield from")
        yield from (Holding(ancestor, "state", "yield from") for ancestor in generator.path)
        if generator.execute_data is not None:
            holdings = self._frame(generator.execute_data, "", False)
            yield from (
                uncertain(holdings) if generator.flags & IS_OBJ_DESTRUCTOR_CALLED else holdings
            )

    def _frame(self, frame: ExecuteData, place: str, in_opline: bool) -> Iterator[Holding]:
        if frame.func is None or not self.enter(frame):
            return
        if frame.symbol_table is not None and self.enter(frame.symbol_table):
            yield from symbol_table_holdings(frame.symbol_table, place)
        yield from frame_holdings(frame, place, in_opline)
        if frame.func.closure is None and frame.func.function_name is None:
            yield from self._function(frame.func, "")

    def _function(self, func: Function | None, place: str) -> Iterator[Holding]:
        if not isinstance(func, OpArray) or not self.enter(func):
            return
        if func.static_variables is not None:
            yield from self._static_variables(func.static_variables, place)
        if self.enter(func.opcodes[0] if func.opcodes else func):  # copies share the rest
            label = function_label(func)
            yield from held_by_each(func.literals, "literal", f"literal of {label}")
            yield from names_of(f"name of {label}", func.function_name, func.filename)
            types = [info.class_name for info in (*func.arg_info, func.return_info) if info]
            yield from names_of(f"type in {label}", *types)

    def _static_variables(self, table: ZendArray, place: str) -> Iterator[Holding]:
        yield Holding(table, "static variables", f"{place}static variables")
        if self.enter(table):
            yield from symbol_table_holdings(table, f"{place}static ")

    def _class(self, ce: ClassEntry) -> Iterator[Holding]:
        names = {default_value(ce, info): cstr(name) for name, info in ce.properties_info.items()}
        for cell in ce.static_members_table:
            yield from held_by(cell, "static property", f"{ce.name}::${names.get(cell, '?')}")
        for cell in ce.default_properties_table:
            yield from held_by(cell, "default", f"default of {ce.name}::${names.get(cell, '?')}")
        for name, cell in ce.constants_table.items():
            yield from held_by(cell, "constant", f"{ce.name}::{cstr(name)}")
        aliases = [rule.alias for rule in ce.trait_aliases]
        yield from names_of(f"name in class {ce.name}", ce.name, *aliases)
        if ce.type == ZEND_USER_CLASS:
            for method in ce.function_table.values():
                yield from self._function(method, f"{ce.name}::{method.function_name}() ")

    def roots(self) -> Iterator[Holding]:
        """The running code's variables come first, so that paths start from them."""
        frame, running, in_opline = EG.current_execute_data, innermost_php_frame(), self.in_opline
        in_function = running is not None and running.symbol_table is not EG.symbol_table
        while frame is not None:
            place = "" if frame is running or not frame.func else f"{function_label(frame.func)} "
            holdings = self._frame(frame, place, in_opline)
            yield from uncertain(holdings) if in_opline and is_leaving(frame) else holdings
            frame, in_opline = frame.prev_execute_data, True
        yield from symbol_table_holdings(EG.symbol_table, "global " if in_function else "")
        for ce in EG.class_table.values():
            if self.enter(ce):
                yield from self._class(ce)
        for function in EG.function_table.values():
            yield from self._function(function, f"{function.function_name}() ")
        yield from _constants()
        yield from _engine_state()


def _buckets(table: ZendArray, kind: str) -> Iterator[Holding]:
    """An IS_INDIRECT cell holds nothing: the slot that it points at does."""
    for position, cell in enumerate(table.data):
        if IS_DOUBLE < cell.type < IS_INDIRECT:
            yield Holding(cell.value, kind, table.key_at(position), cell)
    for key in string_keys(table):
        yield Holding(key, "key", key)


def _declared_properties(obj: ZendObject) -> Iterator[Holding]:
    names: dict[int, bytes] = {}
    ce: ClassEntry | None = obj.ce
    while ce is not None:
        infos = ce.properties_info.items()
        names |= {info.slot: name for name, info in infos if not info.flags & ZEND_ACC_STATIC}
        ce = ce.parent
    for slot, cell in enumerate(obj.properties_table):
        yield from held_by(cell, "property", names.get(slot, slot))


def _leaves(ast: Ast | None) -> Iterator[Holding]:
    if isinstance(ast, AstZval):
        yield from held_by(ast.val, "literal", "operand")
    elif ast is not None:
        for child in ast.child:
            yield from _leaves(child)


def _constants() -> Iterator[Holding]:
    for constant in EG.zend_constants.values():
        if constant.value.type > IS_DOUBLE:
            yield from held_by(constant.value, "constant", str(constant.name))
        if not constant.flags & CONST_PERSISTENT:
            yield Holding(constant.name, "name", f"name of constant {constant.name}")


def _engine_state() -> Iterator[Holding]:
    for exception in EG.exception, EG.prev_exception:
        if exception is not None:
            yield Holding(exception, "exception", "pending exception")
    kept: dict[str, Iterable[Zval]] = {
        "error handler": [EG.user_error_handler, *(cell for cell, _ in EG.user_error_handlers)],
        "exception handler": [EG.user_exception_handler, *EG.user_exception_handlers],
    }
    for description, cells in (kept | {name: give() for name, give in keepers.items()}).items():
        yield from held_by_each(cells, "engine", description)
    yield from names_of("file name", *EG.included_files.values())
