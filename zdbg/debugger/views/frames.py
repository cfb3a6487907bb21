"""The zvals of the frames in view, which the Variables, Value and Heap panes all start from."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from zdbg.debugger.stack import Stack
from zdbg.debugger.views.cells import Cell, cell_of
from zdbg.debugger.views.changes import Changes
from zdbg.debugger.views.data import PAGE
from zdbg.debugger.views.sharing import Sharing
from zdbg.php.code import Frame, FrameKey, frame_key
from zdbg.php.digest import digest
from zdbg.php.engine import Engine, frame_name
from zdbg.php.links import link_to
from zdbg.php.names import function_label
from zdbg.php.structs import Structs
from zdbg.php.values import Zval
from zdbg.php.variables import compiled_variable, sent_arguments, temporaries, variables

_OTHER_FRAMES, _OTHER_VARIABLES, _NEARBY_OPLINES = 4, 24, 6


class FrameCells(NamedTuple):
    name: str
    identity: FrameKey
    variables: list[Cell]
    temporaries: list[Cell]
    #: Whether it has more variables than these.
    is_cut: bool


class Scene:
    def __init__(
        self,
        engine: Engine,
        structs: Structs,
        stack: Stack,
        frame: Frame,
        changes: Changes,
        count: int,
    ) -> None:
        self.engine, self.structs, self.changes = engine, structs, changes
        self.digest = cache(partial(digest, engine))
        self.selected = _frame_cells(engine, frame, count)
        others = (found for found in _near_and_main(stack) if found != frame and found.runs_php)
        self.others = [_frame_cells(engine, other, _OTHER_VARIABLES) for other in others]
        in_engine = stack.current is stack.engine and not stack.engine.is_empty
        #: The engine function's variables that point to zvals.
        self.locals = structs.zval_locals(stack.engine_frame) if in_engine else {}
        self.roles = _operand_roles(engine, frame)
        for name, z in self.locals.items():
            if name not in self.roles.setdefault(z, []):
                self.roles[z].append(name)
        roots = (
            (cell.label if cells is self.selected else f"{cell.label} in {cells.name}", cell.zval)
            for cells in (self.selected, *self.others)
            for cell in (*cells.variables[: 2 * PAGE], *cells.temporaries)
        )
        self.sharing = Sharing(engine, roots)


def _near_and_main(stack: Stack) -> list[Frame]:
    frames = stack.php.frames
    first = max(stack.php.selected - 1, 0)
    return list(dict.fromkeys([*frames[first : first + _OTHER_FRAMES], *frames[-1:]]))


def _frame_cells(engine: Engine, frame: Frame, count: int) -> FrameCells:
    """Of very many variables, those that the nearest oplines use are never left out."""
    cells = [cell_of(link) for link in islice(variables(engine, frame), count + 1)]
    if is_cut := len(cells) > count:
        nearby = [cell_of(compiled_variable(frame, slot)) for slot in _nearby_slots(engine, frame)]
        cells = list({cell.key: cell for cell in (*cells[:count], *nearby)}.values())
    unnamed = list(_temporary_cells(engine, frame))
    return FrameCells(frame_name(engine, frame), frame_key(frame), cells, unnamed, is_cut)


def _temporary_cells(engine: Engine, frame: Frame) -> Iterator[Cell]:
    yield from map(cell_of, temporaries(engine, frame))
    for call, function, number, z in sent_arguments(engine, frame):
        label = f"{function_label(function)} #{number}"
        yield Cell((call.address, number), label, link_to("argument", label, z, call))


def _nearby_slots(engine: Engine, frame: Frame) -> list[int]:
    code, index = frame.op_array, engine.current_opline(frame).index
    oplines = code.opcodes[max(index - _NEARBY_OPLINES, 0) : index + _NEARBY_OPLINES]
    operands = (operand for opline in oplines for operand in engine.operands(code, opline))
    return sorted({operand.number for operand in operands if operand.kind == "CV"})


def _operand_roles(engine: Engine, frame: Frame) -> dict[Zval, list[str]]:
    operands = engine.operands(frame.op_array, engine.current_opline(frame))
    roles: dict[Zval, list[str]] = {}
    for name, operand in zip(("op1", "op2", "result"), operands, strict=True):
        if operand.kind in ("CV", "TMP", "VAR"):
            roles.setdefault(frame.slots[operand.number], []).append(name)
    return roles
