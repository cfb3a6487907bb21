"""`disassemble`: a function's oplines."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from zdbg.debugger.commands.list import default_place
from zdbg.debugger.commands.registry import command
from zdbg.debugger.locations import Locator
from zdbg.debugger.session import Session
from zdbg.debugger.stack import source_line
from zdbg.errors import DebuggerError
from zdbg.php.code import OpArray, path_of
from zdbg.php.disassembly import format_oplines, list_oplines
from zdbg.php.names import function_name
from zdbg.targets.source import Place


@command(
    "disassemble", "disas", usage="disassemble [/s] [FUNCTION | FILE:LINE]", complete="location"
)
def disassemble_command(session: Session, argument: str) -> None:
    """List the oplines of the selected PHP frame, of a function, or of the script.

    `=>` marks the current opline. /s or /m puts each line of source above its oplines.
    """
    flags, text = re.fullmatch(r"(?s)(/\w*)?\s*(.*)", argument).groups("")  # type: ignore[union-attr]
    frame = session.php_frame
    render = partial(_oplines_text, session, "s" in flags or "m" in flags)
    if frame and not text:
        session.console.out(render(frame.op_array))
        return
    place = next(iter(Locator(session).find(text).places), None) if text else default_place(session)
    if place is None or place.level != "php":
        raise DebuggerError(
            "No function contains specified address.",
            "only PHP code has oplines; `list` shows a function of the engine",
        )

    def of_unit(unit: Sequence[OpArray]) -> str:
        named = [code for code in unit if function_name(code) == place.function]
        inside = [code for code in named if code.line_start <= place.line <= code.line_end]
        return render((inside or named)[0])

    session.console.out(session.program.with_unit(place.path, of_unit))


def _oplines_text(session: Session, with_source: bool, code: OpArray) -> str:
    frame = session.php_frame
    current = session.target.engine.current_opline(frame) if frame else None
    heading, *rows = format_oplines(list_oplines(session.target.engine, code))
    lines = [f"Dump of assembler code for function {function_name(code)}:", " " * 22 + heading]
    place = Place("php", "", session.program.shown(path_of(code)), path_of(code), 0, 0)
    for opline, row in zip(code.opcodes, rows, strict=True):
        if with_source and opline.lineno != place.line:
            place = place._replace(line=opline.lineno)
            lines.append(f"{place.line}\t{source_line(session, place)}")
        address = session.target.engine.opline_address(code, opline.index)
        lines.append(f"{'=>' if opline == current else '  '} {address:#018x} {row}")
    return "\n".join([*lines, "End of assembler dump.\n"])
