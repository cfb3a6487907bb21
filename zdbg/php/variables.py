"""A frame's variables and temporaries, and the static variables and properties."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from zdbg.php.code import Frame, Function, OpArray
from zdbg.php.engine import Engine
from zdbg.php.links import Link, link_to
from zdbg.php.names import class_name, function_label, name_of
from zdbg.php.values import Array, Pointer, Zval

_MOST_ARGUMENTS = 32


def variables(engine: Engine, frame: Frame) -> Iterator[Link]:
    """`$this`, the compiled variables in their order, and then any that exist only by name.

    Each key is the name's bytes. PHP's own variables are left out, unless the code uses them.
    """
    names = frame.op_array.vars
    if frame.this is not None and all(name.val != b"this" for name in names):
        yield link_to("variable", b"this", Pointer(frame.this), frame)
    for slot in range(len(names)):
        yield compiled_variable(frame, slot)
    if (table := frame.symbol_table) is not None:
        listed = {name.val for name in names} | predefined_names(engine)
        for key, z in table.buckets():
            if (name := name_of(key) if z.type else None) is not None and name not in listed:
                if (target := z.indirect) is None:
                    yield link_to("variable", name, z, table)
                elif target.type:
                    yield link_to("variable", name, target)


def arguments_and_locals(engine: Engine, frame: Frame) -> list[Link]:
    """The `variables`, with the parameters first: a `$this` that is no compiled one comes later."""
    links = list(variables(engine, frame))
    if links and isinstance(links[0].zval, Pointer):
        links.insert(len(frame.op_array.vars), links.pop(0))
    return links


def compiled_variable(frame: Frame, slot: int) -> Link:
    """While an included file runs, a variable that both use has moved to that file's frame."""
    name, z, table = frame.op_array.vars[slot].val, frame.slots[slot], frame.symbol_table
    entry = table.find(name) if table is not None else None
    if entry is not None and (entry := entry.indirect or entry) != z:
        return link_to("variable", name, entry)
    return link_to("variable", name, z, frame)


def find_variable(engine: Engine, frame: Frame | None, name: bytes) -> Zval | None:
    """The zval of `$name` in the PHP frame that is, or that called, `frame`."""
    while frame is not None and not frame.runs_php:
        frame = frame.prev_execute_data
    if frame is None:
        return None
    for slot, variable in enumerate(frame.op_array.vars):
        if variable.val == name:
            return frame.slots[slot]
    table = engine.globals if name in engine.superglobals else frame.symbol_table
    z = table.find(name) if table else None
    return z and (z.indirect or z)


def predefined_names(engine: Engine) -> frozenset[bytes]:
    """Of the global variables that PHP makes, rather than the script."""
    return engine.superglobals | {b"argc", b"argv"}


def table_variables(table: Array, place: str = "") -> Iterator[Link]:
    for key, z in table.buckets():
        if z.type:
            target = z.indirect
            yield link_to("variable", name_of(key), target or z, None if target else table, place)


def statics(engine: Engine) -> Iterator[Link]:
    """Static properties and variables, which keep values alive though no frame leads to them."""
    functions = list(engine.functions())
    for ce in dict.fromkeys(engine.classes()):
        functions += (method for _, method in engine.methods(ce))
        for name, z, is_inherited in engine.static_properties(ce):
            if not is_inherited:
                yield link_to("static property", name, z, place=f"{class_name(ce)}::")
    for function in functions:
        if table := function.static_variables:
            yield from table_variables(table, f"{function_label(function)} ")


def temporaries(engine: Engine, frame: Frame) -> Iterator[Link]:
    """The live ones, named as in the listing."""
    index = engine.current_opline(frame).index
    for slot, z in engine.temporaries(frame).items():
        name = f"{_prefix(engine, frame.op_array, index, slot)}{slot}"
        yield link_to("temporary", name, z, frame)


def _prefix(engine: Engine, op_array: OpArray, index: int, slot: int) -> str:
    """T or V, as the nearest opline that writes the slot has it. FE_FETCH writes its op2."""
    for earlier in range(index, -1, -1):
        _, op2, result = engine.operands(op_array, op_array.opcodes[earlier])
        if result.kind in ("TMP", "VAR") and result.number == slot:
            return result.kind[0]
        if op2.kind == "VAR" and op2.number == slot:
            break
    return "V"


class SentArgument(NamedTuple):
    call: Frame
    function: Function
    #: From 1.
    number: int
    zval: Zval


def sent_arguments(engine: Engine, frame: Frame) -> Iterator[SentArgument]:
    """The first few of each call that the frame is preparing."""
    for call, sent in engine.pending_calls(frame):
        assert call.func is not None
        for slot in range(min(sent, _MOST_ARGUMENTS)):
            yield SentArgument(call, call.func, slot + 1, call.slots[slot])
