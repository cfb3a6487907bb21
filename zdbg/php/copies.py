"""Tells a separation from the other calls of zend_array_dup, and says who shares the array."""

from __future__ import annotations

from typing import NamedTuple

from zdbg.php.code import Frame
from zdbg.php.engine import Engine
from zdbg.php.names import function_name
from zdbg.php.values import IS_REFERENCE, Array, Zval, plain, pointee

#: They write to the array in op1.
_WRITING = {
    f"ZEND_{name}"
    for name in (
        *("FETCH_DIM_W", "FETCH_DIM_RW", "FETCH_DIM_UNSET", "FETCH_DIM_FUNC_ARG", "FETCH_LIST_W"),
        *("UNSET_DIM", "FE_RESET_RW", "FE_FETCH_RW", "ASSIGN_DIM", "ASSIGN_DIM_OP"),
    )
}
#: `+=`, which may also write to an element or a property.
_ADDING = {f"ZEND_ASSIGN_{name}" for name in ("ADD", "OP", "DIM_OP", "OBJ_OP", "STATIC_PROP_OP")}
#: They sort a copy even of an array that has one holder.
_ALWAYS_COPYING = "usort", "uasort", "uksort"
_MOST_HOLDERS, _PATH_WIDTH = 3, 50


class Separation(NamedTuple):
    array: Array
    #: The zval that will get the copy, if that can be told.
    writer: Zval | None


class Sharing(NamedTuple):
    """In words: the array's name for the writer, and its other holders."""

    name: str
    others: str


def separation_of(engine: Engine, array: Array) -> Separation | None:
    """Of an array that is about to be duplicated. An empty one has nothing to copy."""
    frame, is_lowered = engine.current_frame(), engine.is_being_separated(array)
    if frame is None or frame.func is None or not array.count:
        return None
    is_shared = array.refcount > 1 or not array.is_counted
    if not (is_shared or is_lowered):
        return None
    if frame.runs_php:
        return _by_opline(engine, frame, array)
    if not is_shared and function_name(frame.func) in _ALWAYS_COPYING:
        return None
    references = (plain(z) for z in frame.slots[: frame.num_args] if z.type == IS_REFERENCE)
    return next((Separation(array, z) for z in references if pointee(z) == array), None)


def _by_opline(engine: Engine, frame: Frame, array: Array) -> Separation | None:
    opline = engine.current_opline(frame)
    if opline.name not in _WRITING and opline.name not in _ADDING:
        return None
    if (op1 := engine.operand(frame, opline, "op1")) and pointee(plain(op1)) == array:
        return Separation(array, plain(op1))
    if opline.name not in _ADDING:
        return None
    is_table = op1 and getattr(pointee(plain(op1)), "properties", None) == array
    return None if is_table else Separation(array, None)


def sharing_of(engine: Engine, separation: Separation) -> Sharing:
    """It takes a census of the heap."""
    from zdbg.php.heap.census import Census
    from zdbg.php.heap.routes import Routes
    from zdbg.php.refcounts import path_text

    array, writer = separation
    if not array.is_counted:
        return Sharing("", "the compiled code: it is immutable")
    census = Census(engine, in_opline=True)
    node = census.node_of(array)
    links = Routes(census).holders([node], _MOST_HOLDERS + 2)[node] if node else []
    paths = [path_text(link, _PATH_WIDTH).removeprefix("reference behind ") for link in links]
    own = next((n for n, link in enumerate(links) if writer and link.zval == writer), None)
    name = "" if own is None else paths.pop(own)
    others = paths[:_MOST_HOLDERS] + ["..."] * (len(paths) > _MOST_HOLDERS)
    return Sharing(name, ", ".join(others) or "C code")
