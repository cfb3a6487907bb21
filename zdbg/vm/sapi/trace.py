"""`--trace`: one line before each opline, with the types and counts of the frame's variables."""

from __future__ import annotations

import json
import os

from zdbg.vm.clock import clock
from zdbg.vm.constants import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_REFERENCE,
    IS_RESOURCE,
    IS_STRING,
    IS_TRUE,
)
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.typeinfo import is_refcounted, stored_refcount, type_info
from zdbg.vm.values.zval import Zval


def start_trace(path: str | bytes, as_json: bool) -> None:
    """Raises OSError if the file cannot be written."""
    file = open(path, "w", encoding="utf-8", errors="backslashreplace", buffering=1)
    describe = _json_line if as_json else _readable_line

    def write_line(execute_data: ExecuteData) -> None:
        file.write(describe(execute_data) + "\n")
        clock.at(clock.now + 1, write_line)

    clock.at(clock.now, write_line)


def _variables(frame: ExecuteData) -> list[tuple[str, Zval]]:
    pairs = zip(frame.op_array.vars, frame.slots, strict=False)
    return [(name.val.decode("latin-1"), cell) for name, cell in pairs if cell.type]


def _json_line(frame: ExecuteData) -> str:
    opline = frame.opline
    variables = {name: _json_zval(cell) for name, cell in _variables(frame)}
    return json.dumps(
        {"handler": opline.handler.__name__, "lineno": opline.lineno, "cvs": variables}
    )


def _json_zval(z: Zval) -> dict[str, object]:
    fields: dict[str, object] = {"type_info": type_info(z)}
    if (count := stored_refcount(z)) is not None:
        fields["refcount"] = count
    if z.type == IS_REFERENCE:
        fields["val"] = _json_zval(z.value.val)
    return fields


def _readable_line(frame: ExecuteData) -> str:
    opline = frame.opline
    place = f"{_printable(os.path.basename(frame.op_array.filename.val))}:{opline.lineno}"
    variables = " ".join(
        f"${_printable(name.encode('latin-1'))}={_readable_zval(cell)}"
        for name, cell in _variables(frame)
    )
    return f"{place:<20} {opline.handler.__name__:<52} {variables}".rstrip()


def _printable(name: bytes) -> str:
    return repr(name.decode(errors="replace"))[1:-1]


def _readable_zval(z: Zval) -> str:
    """A number's value; the type and count of anything larger."""
    if z.type == IS_REFERENCE:
        return f"ref(rc={z.value.refcount})->{_readable_zval(z.value.val)}"
    if z.type in (IS_LONG, IS_DOUBLE):
        return repr(z.value)
    kind = _KINDS.get(z.type, "constant")
    if is_refcounted(z):
        return f"{kind}(rc={z.value.refcount})"
    return "string(interned)" if z.type == IS_STRING else kind


_KINDS = {
    IS_NULL: "null",
    IS_FALSE: "false",
    IS_TRUE: "true",
    IS_STRING: "string",
    IS_ARRAY: "array",
    IS_OBJECT: "object",
    IS_RESOURCE: "resource",
}
