"""All that the workbench shows of one moment."""

from __future__ import annotations

from zdbg.debugger.session import Session
from zdbg.debugger.stack import Stack
from zdbg.debugger.tours import samples
from zdbg.debugger.views.breakpoints import breakpoint_view
from zdbg.debugger.views.changes import Changes
from zdbg.debugger.views.code import engine_source, listing_key, opline_view, php_source
from zdbg.debugger.views.data import PAGE, Commentary, Position, Snapshot, SnapshotRequest
from zdbg.debugger.views.displays import displays
from zdbg.debugger.views.frames import Scene
from zdbg.debugger.views.heap import HeapGraph
from zdbg.debugger.views.stack import engine_locals, frames
from zdbg.debugger.views.value import picture
from zdbg.debugger.views.variables import Variables
from zdbg.php.values import Pointer


def take(session: Session, request: SnapshotRequest) -> Snapshot:
    session.state.console_width = request.console_width
    inferior, stack = session.inferior, session.stack
    moment = inferior and inferior.moment
    changes = Changes(request.memory, session.state.pid, moment)
    php = php_source(session, request)
    snapshot = Snapshot(
        status=session.status,
        target=session.target.name,
        outside=session.target.outside.title if session.target.outside else "",
        level=stack.current.level if stack else session.state.level,
        place=(session.state.pid, moment, _selection(stack), php and (php.version, php.focus)),
        position=_position(session),
        php=php,
        engine=engine_source(session, request),
        listing=php and listing_key(session, php.version),
        stops=[breakpoint_view(found) for found in session.state.breakpoints],
        commentary=_commentary(session),
        samples=[] if php or stack else [(s.name, s.title, str(s.script)) for s in samples()],
        displays=displays(session, changes) if "displays" in request.panes else [],
    )
    if stack is not None:
        snapshot = _with_values(session, stack, snapshot, request, changes)
        if "stack" in request.panes:
            shown, depths = frames(stack, request.is_plain)
            snapshot = snapshot._replace(frames=shown, depths=depths)
    return snapshot._replace(memory=changes.memory)


def _commentary(session: Session) -> Commentary | None:
    tour = session.state.tour
    if tour is None or not tour.pauses or tour.lesson.script != session.state.php.script:
        return None
    progress = f"{tour.progress}{', the last' * tour.is_over}"
    return Commentary(tour.lesson.title or tour.name, progress, tour.said, tour.is_asking)


def _selection(stack: Stack | None) -> tuple[int, int] | None:
    return (stack.php.selected, stack.engine.selected) if stack else None


def _position(session: Session) -> Position:
    timeline, inferior = session.target.runs.timeline, session.inferior
    if inferior is None:
        start = min(timeline.start, timeline.end)
        return Position(timeline.end, start, timeline.end, timeline.output_length)
    now = inferior.moment.tick
    end = max(timeline.end, now)
    return Position(now, min(timeline.start, end), end, inferior.process.history.output_length)


def _with_heap(session: Session, scene: Scene, snapshot: Snapshot) -> Snapshot:
    graph, centre = HeapGraph(scene), session.state.centre
    graph.add_everything()
    now = session.state.pid, session.inferior and session.inferior.moment
    if centre is None or centre.moment != now:
        return snapshot._replace(heap=graph.boxes)
    if not graph.has_box(centre.address) and (value := scene.structs.counted_at(centre.address)):
        graph.add_value(centre.name, Pointer(value))
    return snapshot._replace(heap=graph.boxes, centre=(centre.address, centre.command))


def _with_values(
    session: Session, stack: Stack, snapshot: Snapshot, request: SnapshotRequest, changes: Changes
) -> Snapshot:
    engine, frame, names = session.target.engine, session.php_frame, {}
    if frame is not None:
        scene = Scene(
            engine, session.target.structs, stack, frame, changes, request.expanded.get((), PAGE)
        )
        function = stack.engine_frame.name if scene.locals else ""
        variables = Variables(scene, request.expanded, function, request.is_plain)
        path = request.selected if request.selected in variables.cells else variables.most_telling()
        changes.pictured = path
        names = variables.names()
        snapshot = snapshot._replace(
            opline=opline_view(engine, frame.op_array, engine.current_opline(frame)),
            rows=variables.rows,
        )
        if "heap" in request.panes:
            snapshot = _with_heap(session, scene, snapshot)
        if path is not None and "value" in request.panes:
            cell = variables.cells[path]
            snapshot = snapshot._replace(picture=picture(scene, path, cell.label, cell.link))
    if snapshot.level == "engine" and snapshot.engine and request.handler is None:
        snapshot = snapshot._replace(locals=engine_locals(session, stack, names))
    return snapshot
