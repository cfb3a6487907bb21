"""Pictures in the console, and figures to take away."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from zdbg.debugger.arguments import file_argument, save_file
from zdbg.debugger.commands.registry import NO_STACK, command
from zdbg.debugger.commands.zvals import zval_named
from zdbg.debugger.events import Request
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.debugger.state import Centre
from zdbg.debugger.views.data import Box
from zdbg.errors import DebuggerError
from zdbg.php.text import describe_zval, value_title
from zdbg.php.values import IS_ARRAY, plain, pointee

if TYPE_CHECKING:
    from zdbg.debugger.views.frames import Scene

#: All up to the first `>` that is no part of an arrow or a string, and is not in parentheses.
_SUBJECT = re.compile(r"""(?>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\([^()]*\)|[-=]>|[^>])*+""")
_FIGURE_COLUMNS, _FIGURE_BOX, _VARIABLES = 6, 44, 1000


@command("draw", usage="draw [EXPR] [> FILE]", complete="expression", needs=NO_STACK)
def draw_command(session: Session, argument: str) -> None:
    """Draw the heap as boxes and arrows: all of it, or what one value leads to.

    With `> FILE.svg` or `> FILE.dot` it writes a figure instead, as do `draw table`, `draw frame`
    and `draw ast`. A `*` marks what has changed since the last drawing. The workbench's Heap pane
    is centred on the value.
    """
    from zdbg.debugger.views.heap import DRAWING, HeapGraph

    subject, path = _split(argument)
    z = zval_named(session, subject) if subject else None
    scene = _scene(session)
    graph = HeapGraph(scene, DRAWING)
    if z is None:
        graph.add_everything()
    else:
        graph.add_value(printable_text(subject), z)
    session.state.drawn = scene.changes.memory
    _show(session, graph.boxes, path)
    if graph.is_cut:
        session.console.note("not all of it fits; `draw EXPR` starts from one value")
    if z is not None and not path and session.options.has_workbench and (value := pointee(z)):
        assert session.inferior is not None
        moment, number = (session.state.pid, session.inferior.moment), session.state.typed.count
        session.state.centre = Centre(printable_text(subject), value.address, moment, number)
        for pane in ("heap", "cmd"):
            session.console.post(Request("focus", pane))


@command("draw table", usage="draw table EXPR [> FILE]", complete="expression", needs=NO_STACK)
def draw_table(session: Session, argument: str) -> None:
    """Draw an array's buckets, and the chains that lead to them from its hash slots."""
    from zdbg.debugger.pictures.tables import table_boxes
    from zdbg.debugger.views.value import table_of

    subject, path = _split(argument)
    if not subject:
        raise DebuggerError("Argument required (an array).")
    z = plain(zval_named(session, subject))
    if z.type != IS_ARRAY or pointee(z) is None:
        raise DebuggerError(f"{printable_text(subject)} is not an array: {describe_zval(z)}.")
    if z.value.form == "no buckets":
        raise DebuggerError(f"{printable_text(subject)} is empty, and has no buckets yet.")
    table = table_of(session.target.structs, z.value)
    _show(session, table_boxes(value_title(z.value), table), path)


@command("draw frame", usage="draw frame [> FILE]", needs=NO_STACK)
def draw_frame(session: Session, argument: str) -> None:
    """Draw the selected PHP frame's slots, each with its offset in bytes, and what they hold."""
    from zdbg.debugger.views.heap import DRAWING, HeapGraph
    from zdbg.debugger.views.slots import slot_cells

    subject, path = _split(argument)
    if subject:
        raise DebuggerError("Junk at end of arguments.", "`frame N` selects a frame")
    scene = _scene(session)
    assert session.php_frame is not None
    graph = HeapGraph(scene, DRAWING)
    graph.add_slots(*slot_cells(scene, session.php_frame))
    _show(session, graph.boxes, path)


@command("draw ast", usage="draw ast [LINE] [> FILE]")
def draw_ast(session: Session, argument: str) -> None:
    """Draw the syntax tree of the current file, or of the statements that start on a line.

    Only the built-in engine can give it.
    """
    from zdbg.debugger.pictures.trees import outline, tree_boxes
    from zdbg.php.code import path_of

    line, path = _split(argument)
    if not re.fullmatch("[0-9]{0,9}", line):
        raise DebuggerError("A line number or nothing expected.")
    file = path_of(session.php_frame.op_array) if session.php_frame else session.program.path
    source = session.program.source(file) if file else b""
    if not (trees := session.target.syntax_trees(source, int(line) if line else None)):
        raise DebuggerError(f"No statement starts on line {line}.")
    if not source:
        raise DebuggerError("There is no source to parse.")
    if path:
        _show(session, tree_boxes(trees), path, columns=1000)
    else:
        session.console.out("".join(row for tree in trees for row in outline(tree)))


def _split(argument: str) -> tuple[str, str]:
    """What to draw, and the file if there is one."""
    found = _SUBJECT.match(argument)
    assert found is not None
    path = file_argument(argument[found.end() + 1 :].strip())
    if found.end() < len(argument) and not path.lower().endswith((".svg", ".dot")):
        raise DebuggerError("The name of a figure must end in .svg or .dot.")
    return found[0].strip(), path


def _scene(session: Session) -> Scene:
    from zdbg.debugger.views.changes import Changes
    from zdbg.debugger.views.frames import Scene

    state, target, frame = session.state, session.target, session.php_frame
    if frame is None or session.stack is None or session.inferior is None:
        raise DebuggerError("No PHP code is running.")
    changes = Changes(state.drawn, state.pid, session.inferior.moment)
    return Scene(target.engine, target.structs, session.stack, frame, changes, _VARIABLES)


def _show(session: Session, boxes: list[Box], path: str, columns: int = _FIGURE_COLUMNS) -> None:
    import shutil

    from zdbg.debugger.pictures.dot import as_dot
    from zdbg.debugger.pictures.layout import Layout, fitted
    from zdbg.debugger.pictures.svg import as_svg
    from zdbg.debugger.pictures.terminal import as_text

    if path:
        writer = as_svg if path.lower().endswith(".svg") else as_dot
        save_file(path, writer(Layout(boxes, columns, _FIGURE_BOX)).encode())
        session.console.chat(f"Saved to file '{printable_text(path)}'.\n")
    else:
        width = session.state.console_width or shutil.get_terminal_size().columns
        session.console.out(as_text(fitted(boxes, width - 1)))
