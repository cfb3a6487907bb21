"""The zvals at a stop that the inspector, the picture and the heap view all start from."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import islice
from typing import NamedTuple

from zdbg.debugger.php_code import frame_name
from zdbg.debugger.stack import Stack
from zdbg.debugger.views.cells import Cell, temporaries, variable, variables
from zdbg.debugger.views.changes import Changes
from zdbg.debugger.views.data import PAGE
from zdbg.debugger.views.sharing import Sharing
from zdbg.vm import constants as c
from zdbg.vm.runtime.core.unwinding import current_opline
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import Zval

_OTHER_FRAMES, _OTHER_VARIABLES, _NEARBY_OPLINES = 4, 24, 6


class FrameCells(NamedTuple):
    name: str
    identity: Hashable
    variables: list[Cell]
    temporaries: list[Cell]
    #: Whether it has more variables than these.
    is_cut: bool


class Scene:
    def __init__(self, stack: Stack, frame: ExecuteData, changes: Changes, count: int) -> None:
        self.changes = changes
        self.selected = _frame_cells(frame, count)
        others = (found for found in _near_and_main(stack) if found is not frame and found.runs_php)
        self.others = [_frame_cells(other, _OTHER_VARIABLES) for other in others]
        #: The engine function's variables that point to zvals.
        self.locals = _zval_locals(stack)
        self.roles = _operand_roles(frame)
        for name, z in self.locals.items():
            if name not in self.roles.setdefault(z, []):
                self.roles[z].append(name)
        self.sharing = Sharing(
            (cell.label if cells is self.selected else f"{cell.label} in {cells.name}", cell)
            for cells in (self.selected, *self.others)
            for cell in (*cells.variables[: 2 * PAGE], *cells.temporaries)
        )


def _near_and_main(stack: Stack) -> list[ExecuteData]:
    frames = stack.php.frames
    first = max(stack.php.selected - 1, 0)
    return list(dict.fromkeys([*frames[first : first + _OTHER_FRAMES], *frames[-1:]]))


def _frame_cells(frame: ExecuteData, count: int) -> FrameCells:
    """Of very many variables, those that the nearest oplines use are never left out."""
    cells = list(islice(variables(frame), count + 1))
    if is_cut := len(cells) > count:
        nearby = [variable(frame, slot) for slot in _nearby_slots(frame)]
        cells = list({cell.key: cell for cell in (*cells[:count], *nearby)}.values())
    identity = frame.address, frame.func.opcodes_address
    return FrameCells(frame_name(frame), identity, cells, list(temporaries(frame)), is_cut)


def _nearby_slots(frame: ExecuteData) -> list[int]:
    index = current_opline(frame).index
    oplines = frame.func.opcodes[max(index - _NEARBY_OPLINES, 0) : index + _NEARBY_OPLINES]
    firsts = {opline.op1_slot for opline in oplines if opline.op1_type == c.IS_CV}
    return sorted(firsts | {opline.op2_slot for opline in oplines if opline.op2_type == c.IS_CV})


def _operand_roles(frame: ExecuteData) -> dict[Zval, list[str]]:
    opline = current_opline(frame)
    roles: dict[Zval, list[str]] = {}
    for name in ("op1", "op2", "result"):
        if getattr(opline, f"{name}_type") & (c.IS_CV | c.IS_TMP_VAR | c.IS_VAR):
            roles.setdefault(frame.slots[getattr(opline, f"{name}_slot")], []).append(name)
    return roles


def _zval_locals(stack: Stack) -> dict[str, Zval]:
    if stack.current is not stack.engine or not stack.engine.frames:
        return {}
    frame = stack.engine_frame
    held = frame.python_frame.f_locals
    return {name: held[name] for name in frame.names() if isinstance(held.get(name), Zval)}
