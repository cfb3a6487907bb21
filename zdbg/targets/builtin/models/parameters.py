"""The structs that C keeps on its stack and passes by pointer: znodes, calls and files."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from zdbg.targets.builtin.memory.blocks import UNKNOWN, Model, Record, c_string, row_of
from zdbg.targets.builtin.memory.space import Locators, Views, space
from zdbg.vm.compiler.core.znodes import Znode
from zdbg.vm.constants import IS_CONST
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.runtime.execution.includes import FileHandle
from zdbg.vm.values.zval import Zval

CONSTANT_NODE = Model("znode", {"op_type": "op_type", "u.constant": "constant"})
VARIABLE_NODE = Model("znode", {"op_type": "op_type", "u.op.var": "var"})
FILE_HANDLE = Model("zend_file_handle", {"filename": lambda file: c_string(file.filename)})
FCALL_INFO_CACHE = Model(
    "zend_fcall_info_cache",
    {
        "initialized": 1,
        "function_handler": "function",
        **{name: name for name in ("calling_scope", "called_scope", "object")},
    },
)
FCALL_INFO = Model(
    "zend_fcall_info",
    {
        "size": 72,
        "symbol_table": None,
        "retval": "retval",
        "params": lambda call: (
            row_of("zval", call.params).keyed("params", 0) if call.params else UNKNOWN
        ),
        "object": lambda call: call.callback.object,
        "no_separation": "no_separation",
        "param_count": lambda call: len(call.params),
    },
)


class FcallInfo(NamedTuple):
    """The arguments of the engine's zend_call_function, which C gathers in a struct."""

    callback: Callback
    params: Sequence[Zval]
    retval: Zval
    no_separation: bool


VIEWS: Views = {
    Znode: lambda node: Record(CONSTANT_NODE if node.op_type == IS_CONST else VARIABLE_NODE, node),
    Callback: lambda callback: Record(FCALL_INFO_CACHE, callback),
    FcallInfo: lambda call: Record(FCALL_INFO, call),
    FileHandle: lambda file: Record(FILE_HANDLE, file),
}


def _on_stack(thing: Any) -> int:
    block = VIEWS[type(thing)](thing)
    return (
        space.place(block, thing.address)
        if isinstance(thing, FileHandle)
        else space.place_temporary(block)
    )


LOCATORS: Locators = dict.fromkeys(VIEWS, _on_stack)
