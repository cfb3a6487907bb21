"""The comparisons by which a real PHP decides `instanceof`."""

from __future__ import annotations

from zdbg.php.engine import InstanceofStep
from zdbg.targets.native.values.classes import Class


def instanceof_steps(ce: Class, wanted: Class, most: int) -> list[InstanceofStep]:
    """A class lists all its interfaces, so no search recurses. PHP 8 tries the class first."""
    parents: list[Class] = []
    while (parent := (parents[-1] if parents else ce).parent) and len(parents) <= most:
        parents.append(parent)
    steps = [InstanceofStep(1, ce, "instanceof_function")]
    if ce.memory.layout.version >= (8, 0):
        steps.append(InstanceofStep(2, ce))
        if ce == wanted:
            return steps
        function = "instanceof_function_slow"
        tried = ce.interfaces if wanted.kind == "interface" else parents
    elif wanted.kind == "interface":
        function, tried = "instanceof_interface", [*ce.interfaces, ce]
    else:
        function, tried = "instanceof_class", [ce, *parents]
    tried = tried[: tried.index(wanted) + 1] if wanted in tried else tried
    return [*steps, InstanceofStep(2, ce, function), *(InstanceofStep(3, it) for it in tried)]
