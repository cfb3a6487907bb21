"""All that the workbench shows of one moment."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zdbg.debugger.stack import Stack
from zdbg.debugger.tours import samples
from zdbg.debugger.views import lists
from zdbg.debugger.views.changes import Changes
from zdbg.debugger.views.code import engine_source, listing_key, opline_view, php_source
from zdbg.debugger.views.data import PAGE, Position, Snapshot, Wishes
from zdbg.debugger.views.graph import Graph
from zdbg.debugger.views.inspector import Inspector
from zdbg.debugger.views.picture import picture
from zdbg.debugger.views.scene import Scene
from zdbg.vm.runtime.core.unwinding import current_opline

if TYPE_CHECKING:
    from zdbg.debugger.session import Session


def take(session: Session, wishes: Wishes) -> Snapshot:
    inferior, stack = session.inferior, session.stack
    moment = inferior and inferior.moment
    changes = Changes(wishes.memory, session.state.pid, moment)
    php = php_source(session, wishes)
    snapshot = Snapshot(
        status=session.status,
        level=stack.current.level if stack else session.state.level,
        place=(session.state.pid, moment, _selection(stack), php and (php.version, php.focus)),
        position=_position(session),
        php=php,
        engine=engine_source(session, wishes),
        listing=php and listing_key(session, php.version),
        stops=[lists.stop(found) for found in session.state.breakpoints],
        is_touring=session.state.repeat == "tour next",
        samples=[] if php else [(s.name, s.title, str(s.script)) for s in samples()],
        displays=lists.displays(session, changes) if "displays" in wishes.panes else [],
    )
    if stack is not None:
        snapshot = _with_values(session, stack, snapshot, wishes, changes)._replace(
            frames=lists.frames(stack) if "stack" in wishes.panes else [],
            depths={level.level: len(level.frames) for level in (stack.php, stack.engine)},
        )
    return snapshot._replace(memory=changes.memory)


def _selection(stack: Stack | None) -> tuple[int, int] | None:
    return (stack.php.selected, stack.engine.selected) if stack else None


def _position(session: Session) -> Position:
    timeline, inferior = session.state.timeline, session.inferior
    if inferior is None:
        start = min(timeline.start, timeline.end)
        return Position(timeline.end, start, timeline.end, timeline.output_length)
    now = inferior.moment.tick
    end = max(timeline.end, now)
    return Position(now, min(timeline.start, end), end, inferior.recorder.output_length)


def _with_values(
    session: Session, stack: Stack, snapshot: Snapshot, wishes: Wishes, changes: Changes
) -> Snapshot:
    frame, names = session.php_frame, {}
    if frame is not None:
        scene = Scene(stack, frame, changes, wishes.expanded.get((), PAGE))
        function = stack.engine_frame.name if scene.locals else ""
        inspector = Inspector(scene, wishes.expanded, function)
        path = wishes.selected if wishes.selected in inspector.cells else inspector.most_telling()
        changes.pictured = path
        names = {cell.zval: cell.label for cell in inspector.cells.values() if cell.label[0] != "*"}
        snapshot = snapshot._replace(
            opline=opline_view(frame.func, current_opline(frame)),
            rows=inspector.rows,
            heap=Graph(scene).boxes if "heap" in wishes.panes else [],
        )
        if path is not None and "value" in wishes.panes:
            snapshot = snapshot._replace(
                picture=picture(path, inspector.cells[path], scene.sharing)
            )
    if snapshot.level == "engine" and snapshot.engine and snapshot.engine.line:
        snapshot = snapshot._replace(locals=lists.engine_locals(session, stack, names))
    return snapshot
