"""What `zdbg --dump` prints on any engine: tables, or a line of JSON for each op array."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from typing import Any

from zdbg.php.code import OpArray
from zdbg.php.disassembly import format_op_array
from zdbg.php.engine import Engine
from zdbg.php.values import String


def dump_text(
    engine: Engine,
    op_arrays: Iterable[OpArray],
    as_json: bool,
    own_fields: Callable[[Any], dict[str, object]],
) -> bytes:
    """The file's own op array comes first. `own_fields` gives those that depend on the version."""
    ordered = sorted(op_arrays, key=lambda code: (code.function_name is not None, code.line_start))
    if as_json:
        text = "\n".join(json.dumps(_fields(code, own_fields(code))) for code in ordered)
    else:
        text = "\n\n".join(format_op_array(engine, code) for code in ordered)
    return f"{text}\n".encode()


def json_text(string: String) -> str:
    return string.val.decode("latin-1")


def _fields(op_array: OpArray, own: dict[str, object]) -> dict[str, object]:
    return {
        "function_name": op_array.function_name and json_text(op_array.function_name),
        "scope": op_array.scope and json_text(op_array.scope.name),
        **{name: getattr(op_array, name) for name in ("line_start", "line_end", "fn_flags", "T")},
        "cache_size": own["cache_size"],
        "vars": [json_text(name) for name in op_array.vars],
        **own,
    }
