"""The holders that only this engine knows of: its roots, and the insides of its objects."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any

from zdbg.php.engine import StaticProperty
from zdbg.php.links import Kind, Link, link_to, pointer_link
from zdbg.php.names import class_name, function_label, printable
from zdbg.vm import constants as c
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.unwinding import current_opline
from zdbg.vm.runtime.execution.closures import Closure
from zdbg.vm.runtime.execution.generator_state import Generator
from zdbg.vm.runtime.objects.handlers import zend_std_get_gc
from zdbg.vm.runtime.request.kept import keepers
from zdbg.vm.syntax.nodes import Ast, AstZval
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.unresolved import AstRef
from zdbg.vm.values.zval import Zval

#: The keepers whose values PHP makes for every script.
_FIXTURES = ("PG(http_globals)", "CG(filenames_table)")


def engine_roots() -> Iterator[Link]:
    for constant in EG.zend_constants.values():
        if constant.value.type > c.IS_DOUBLE:
            yield link_to("constant", printable(constant.name.val), constant.value)
        if not constant.flags & c.CONST_PERSISTENT:
            name = printable(constant.name.val)
            yield pointer_link("name", f"name of constant {name}", constant.name)
    for exception in filter(None, (EG.exception, EG.prev_exception)):
        yield pointer_link("exception", "pending exception", exception)
    earlier_handlers = (z for z, _ in EG.user_error_handlers)
    yield from _each("engine", "error handler", [EG.user_error_handler, *earlier_handlers])
    handlers = [EG.user_exception_handler, *EG.user_exception_handlers]
    yield from _each("engine", "exception handler", handlers)
    for description, give in keepers.items():
        yield from _each("fixture" if description in _FIXTURES else "engine", description, give())
    for file in filter(None, EG.included_files.values()):
        yield pointer_link("name", "file name", file, certain=False)


def _each(kind: Kind, words: str, zvals: Iterable[Zval]) -> Iterator[Link]:
    return (link_to(kind, words, z) for z in zvals if z.type > c.IS_DOUBLE)


def static_properties(ce: Any) -> list[StaticProperty]:
    declared = ce.properties_info.items()
    named = {it.slot: (name, it.ce) for name, it in declared if it.flags & c.ZEND_ACC_STATIC}
    owners = (named.get(slot, (b"?", None)) for slot in range(len(ce.static_members_table)))
    pairs = zip(owners, ce.static_members_table, strict=True)
    return [StaticProperty(name, z, owner is not ce) for (name, owner), z in pairs]


def class_roots(ce: Any) -> Iterator[Link]:
    title, declared = class_name(ce), ce.properties_info.items()
    names = {it.slot: name for name, it in declared if not it.flags & c.ZEND_ACC_STATIC}
    for slot, z in enumerate(ce.default_properties_table):
        if z.type > c.IS_DOUBLE:
            yield link_to("default", f"default of {title}::${printable(names.get(slot, b'?'))}", z)
    for name, z in ce.constants_table.items():
        if z.type > c.IS_DOUBLE:
            yield link_to("constant", f"{title}::{printable(name)}", z)
    for name in filter(None, (ce.name, *(rule.alias for rule in ce.trait_aliases))):
        yield pointer_link("name", f"name in class {title}", name, certain=False)


def held_by_code(code: Any) -> Iterator[Link]:
    """Copies of a function share its names without always counting them."""
    label = function_label(code)
    for name in filter(None, (code.function_name, code.filename)):
        yield pointer_link("name", f"name of {label}", name, certain=False)
    for info in (*code.arg_info, code.return_info):
        if info and info.class_name:
            yield pointer_link("name", f"type in {label}", info.class_name, certain=False)


def held_by_call(frame: Any) -> Iterator[tuple[str, Refcounted]]:
    if frame.call_info & c.ZEND_CALL_RELEASE_THIS and frame.this is not None:
        yield "object", frame.this
    if frame.call_info & c.ZEND_CALL_CLOSURE:
        yield "closure", frame.func.closure
    if frame.func.fn_flags & c.ZEND_ACC_CALL_VIA_TRAMPOLINE:
        yield "name", frame.func.function_name


def delayed_exceptions(frame: Any) -> list[ZendObject]:
    index, op_array = current_opline(frame).index, frame.func
    slots = {
        op_array.opcodes[region.finally_end].op1_slot: None
        for region in op_array.try_catch_array
        if region.finally_op and region.finally_op <= index <= region.finally_end
    }
    return [value for slot in slots if isinstance(value := frame.slots[slot].value, ZendObject)]


def internals(value: Any) -> Iterable[Link]:
    if isinstance(value, AstRef):
        return _leaves(value.ast)
    return () if is_plain(value) else _state(value)


def is_plain(obj: ZendObject) -> bool:
    return obj.guards is None and obj.handlers.get_gc is zend_std_get_gc


def _leaves(ast: Ast | None) -> Iterator[Link]:
    if isinstance(ast, AstZval):
        yield link_to("literal", "operand", ast.val)
    elif ast is not None:
        for child in ast.child:
            yield from _leaves(child)


def _state(obj: ZendObject) -> Iterator[Link]:
    for name, _ in obj.guards.items() if obj.guards else ():
        if isinstance(name, ZendString):
            yield pointer_link("state", "guard", name)
    if isinstance(obj, Closure):
        if obj.this_ptr.type:
            yield link_to("variable", b"this", obj.this_ptr)
        if hasattr(getattr(obj, "func", None), "opcodes"):
            yield pointer_link("function", "", obj.func)
    elif isinstance(obj, Generator):
        yield from _generator_state(obj)
    else:
        declared = set(obj.properties_table)
        yield from _each(
            "state", "state", (z for z in obj.handlers.get_gc(obj) if z not in declared)
        )


def _generator_state(generator: Generator) -> Iterator[Link]:
    yield link_to("state", "yield from", generator.values)
    yield from (pointer_link("state", "yield from", ancestor) for ancestor in generator.path)
    if generator.execute_data is not None:
        is_closing = generator.flags & c.IS_OBJ_DESTRUCTOR_CALLED
        yield pointer_link("frame", "", generator.execute_data, certain=not is_closing)
    yield link_to("yielded", "key", generator.key)
    yield link_to("yielded", "value", generator.value)
    yield link_to("state", "state", generator.retval)


def is_being_separated(value: Any) -> bool:
    """PHP lowers the count before it copies, and only then points the zval at the copy."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name == "zend_array_dup" and frame.f_locals["source"] is value:
            return True
        if frame.f_code.co_name == "zend_string_init" and isinstance(value, ZendString):
            return frame.f_locals["val"] == value.val
        frame = frame.f_back
    return False
