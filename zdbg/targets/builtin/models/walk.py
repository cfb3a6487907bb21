"""Visits the engine's objects, the nearest to the running code first. Nothing is changed."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from types import FrameType
from typing import Any

from zdbg.php.walk import Walk
from zdbg.targets.builtin.memory.space import ByClass
from zdbg.targets.builtin.models.stack import live_frames
from zdbg.targets.builtin.symbols.functions import VM_FOLDER
from zdbg.vm.constants import IS_DOUBLE
from zdbg.vm.globals import CG, EG
from zdbg.vm.runtime.objects.handlers import zend_std_get_gc
from zdbg.vm.specialiser.routing import router
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.constant import Constant
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function, OpArray
from zdbg.vm.syntax.nodes import Ast, AstZval
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.object import ZendObject, objects_store
from zdbg.vm.values.resource import regular_list
from zdbg.vm.values.string import ZendString, interned_strings
from zdbg.vm.values.unresolved import AstRef
from zdbg.vm.values.zval import Reference, Zval

_NEAREST_FRAMES = 200


def engine_locals() -> Iterator[Any]:
    """The locals of the innermost engine functions. The debugger runs on top of their frames."""
    frame: FrameType | None = sys._getframe()
    for _ in range(_NEAREST_FRAMES):
        if frame is None:
            return
        if frame.f_code.co_filename.startswith((VM_FOLDER, "<builtin>")):
            yield from frame.f_locals.values()
        frame = frame.f_back


def _held(cells: Iterable[Zval]) -> list[Any]:
    return [cell.value for cell in cells if cell.type > IS_DOUBLE]


def _in_frame(frame: ExecuteData) -> list[Any]:
    ropes = [part for cell in frame.slots if type(cell.value) is list for part in cell.value]
    return [frame.func, frame.this, frame.symbol_table, frame.call, *_held(frame.slots), *ropes]


def _in_array(ht: ZendArray) -> list[Any]:
    return _held(ht.data) + [key for key in ht.keys or () if not isinstance(key, int)]


def _in_object(obj: ZendObject) -> list[Any]:
    extras = [getattr(obj, name, None) for name in ("func", "execute_data")]
    has_state = not obj.is_freed and obj.handlers.get_gc is not zend_std_get_gc
    held = _held(obj.handlers.get_gc(obj)) if has_state else []
    return [obj.ce, obj.properties, *extras, *_held(obj.properties_table), *held]


def _in_op_array(code: OpArray) -> list[Any]:
    names = [code.function_name, code.filename, code.doc_comment]
    return [*names, code.static_variables, *_held(code.literals)]


def _in_class(ce: ClassEntry) -> list[Any]:
    cells = [*ce.default_properties_table, *ce.static_members_table, *ce.constants_table.values()]
    names = [ce.name, ce.doc_comment, *(info.name for info in ce.properties_info.values())]
    return [*names, *ce.function_table.values(), *_held(cells)]


_INSIDE: ByClass[Callable[[Any], Iterable[Any]] | None] = ByClass(
    {
        object: None,
        ExecuteData: _in_frame,
        ZendArray: _in_array,
        ZendObject: _in_object,
        OpArray: _in_op_array,
        ClassEntry: _in_class,
        Function: lambda function: [function.function_name],
        Reference: lambda reference: _held([reference.val]),
        Constant: lambda constant: [constant.name, *_held([constant.value])],
        AstRef: lambda tree: [tree.ast],
        AstZval: lambda node: _held([node.val]),
        Ast: lambda node: node.child,
        Zval: lambda cell: _held([cell]),
        ZendString: None,
        Refcounted: lambda _: (),
    }
)


def _roots() -> Iterator[Any]:
    for frame in live_frames():
        yield from (frame, frame.func)
    yield from (CG.active_op_array, CG.active_class_entry, CG.ast, EG.symbol_table)
    yield from engine_locals()
    yield from (EG.user_error_handler, EG.user_exception_handler)
    for table in (EG.class_table, EG.function_table, EG.zend_constants, regular_list):
        yield from table.values()
    yield from objects_store.object_buckets
    yield from router.op_arrays


def everything(strings: bool = False) -> Iterator[Any]:
    """Each frame, function, class, constant, node and counted value, once."""
    walk = Walk(_enterable, _inside)
    for thing in walk.steps(_roots()):
        if isinstance(thing, ZendString):
            if strings:
                yield thing
        elif _INSIDE[type(thing)] and thing not in walk.entered:
            yield thing
    if strings:
        yield from interned_strings.values()


def _enterable(thing: Any) -> Any:
    return thing if _INSIDE[type(thing)] else None


def _inside(thing: Any) -> Iterator[Any]:
    """A value that the engine is still building may lack some attributes."""
    try:
        if inside := _INSIDE[type(thing)]:
            yield from inside(thing)
    except AttributeError:
        return
