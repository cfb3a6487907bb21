"""A frame as it lies on the VM's stack: its header, and then every slot."""

from __future__ import annotations

from zdbg.debugger.views.cells import Cell
from zdbg.debugger.views.data import Field
from zdbg.debugger.views.frames import Scene
from zdbg.php.code import Frame
from zdbg.php.engine import frame_name, php_caller
from zdbg.php.links import link_to
from zdbg.php.names import LONGEST_NAME, printable
from zdbg.php.text import temporary_text
from zdbg.php.values import Pointer, Zval
from zdbg.php.variables import compiled_variable, temporaries

_MOST_SLOTS, _ZVAL_BYTES = 64, 16


def slot_cells(scene: Scene, frame: Frame) -> tuple[str, list[Field | Cell]]:
    """Its title and its rows. A temporary that is not live holds nothing that can be trusted."""
    engine, code, caller = scene.engine, frame.op_array, php_caller(scene.engine, frame)

    def cell(label: str, z: Zval) -> Cell:
        return Cell(label, label, link_to("temporary", label, z, frame))

    rows: list[Field | Cell] = [
        Field("opline", str(engine.current_opline(frame).index)),
        Field("called from", frame_name(engine, caller) if caller else "nowhere"),
        Field("arguments", str(frame.num_args if code.function_name else 0)),
    ]
    if frame.this is not None:
        rows.append(cell("This", Pointer(frame.this)))
    names, count = code.vars, len(code.vars) + code.T
    live = {int(link.name[1:]): link for link in temporaries(engine, frame)}
    extra = frame.arguments()[code.num_args :] if code.function_name else []
    if count:
        first = scene.structs.address_of(link_to("temporary", "", frame.slots[0], frame))
    for slot in range(min(count + len(extra), _MOST_SLOTS)):
        place = f"+{first - frame.address + slot * _ZVAL_BYTES}" if count else ""
        if slot < len(names):
            name = printable(names[slot].val, LONGEST_NAME)
            rows.append(cell(f"{place} ${name}", compiled_variable(frame, slot).zval))
        elif slot in live and not live[slot].zval.type:
            rows.append(Field(f"{place} {live[slot].name}", temporary_text(live[slot].zval)))
        elif slot in live:
            rows.append(cell(f"{place} {live[slot].name}", live[slot].zval))
        elif slot < count:
            rows.append(Field(f"{place} temporary {slot}", "idle"))
        else:
            rows.append(
                cell(f"{place} argument {code.num_args + slot - count + 1}", extra[slot - count])
            )
    if (left_out := count + len(extra) - _MOST_SLOTS) > 0:
        rows.append(Field("…", f"{left_out} more"))
    return frame_name(engine, frame), rows
