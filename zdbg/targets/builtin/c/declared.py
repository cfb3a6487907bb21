"""The values of C's parameters and results, from the expressions in `symbols/prototypes.txt`."""

from __future__ import annotations

from typing import Any

from zdbg.targets.builtin.memory.blocks import UNKNOWN, row_of
from zdbg.targets.builtin.models.parameters import FcallInfo
from zdbg.targets.builtin.symbols.prototypes import Declared
from zdbg.vm.constants import FAILURE, SUCCESS
from zdbg.vm.globals import CG, EG
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.zval import Zval


def _as_zval(value: Any) -> Any:
    """A zval for a value that the engine passes bare. Looking must allocate nothing."""
    if value is None or isinstance(value, Zval):
        return value
    return UNKNOWN if isinstance(value, bytes) else to_zval(value)


#: What the expressions of the table may use, besides the function's own variables.
_NAMES = {
    "FcallInfo": FcallInfo,
    "EG": EG,
    "CG": CG,
    "zval": _as_zval,
    "pointer": lambda thing: row_of("void *", [thing]).keyed("pointer", 0),
    "status": lambda succeeded: SUCCESS if succeeded else FAILURE,
}


def value_of(declared: Declared, variables: dict[str, Any]) -> Any:
    if declared.source == "?":
        return UNKNOWN
    try:
        return eval(declared.source, {**_NAMES, **variables})
    except (NameError, AttributeError, LookupError):
        return UNKNOWN
