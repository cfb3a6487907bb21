"""The PHP source, its oplines and the engine's source. Each is sent only once."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial

from zdbg.debugger.session import Session
from zdbg.debugger.views.data import (
    Listing,
    Mistake,
    Opline,
    Routine,
    SnapshotRequest,
    Source,
    Version,
)
from zdbg.errors import DebuggerError
from zdbg.php import code as php
from zdbg.php.code import OpArray, path_of
from zdbg.php.disassembly import list_opline, op_array_title
from zdbg.php.engine import Engine
from zdbg.php.explain.operands import operands_of
from zdbg.targets.target import CompileError


def php_source(session: Session, request: SnapshotRequest) -> Source | None:
    """The selected frame's file, unless `list` has gone on to another."""
    program, frame = session.program, session.php_frame
    path, line = (
        (path_of(frame.op_array), session.target.engine.current_opline(frame).lineno)
        if frame
        else (program.path, 0)
    )
    focus, listed = line or 1, session.state.listed
    if listed and listed.level == "php":
        line = line if listed.path == path else 0
        path, focus = listed.path, (listed.first + listed.last) // 2
    if not path:
        return None
    version, lines = _versioned(path, program.lines(path), request)
    function = op_array_title(frame.op_array) if frame and line else ""
    return Source(
        version, program.shown(path), _location(session, path), lines, line, focus, function
    )


def _versioned(
    path: str, lines: list[str], request: SnapshotRequest
) -> tuple[Version, list[str] | None]:
    version = path, hash(tuple(lines))
    return version, None if version in request.known else lines


def _location(session: Session, path: str) -> str:
    short = path.removeprefix(session.program.folder)
    name = short if session.program.find_file(short) == path else path
    return name if name.isprintable() and not {*name} & {*" '\""} else ""


def engine_source(session: Session, request: SnapshotRequest) -> Source | None:
    stack, frame = session.stack, session.php_frame
    name = request.handler
    if name is None and stack and frame and stack.current is stack.php and stack.php.selected:
        name = session.target.engine.handler_name(session.target.engine.current_opline(frame))
    source, line = session.target.source, 0
    if name is None and stack and not stack.engine.is_empty:
        place = stack.engine.place(stack.engine.selected)
        line = place.line
    elif not (places := source.find_function(name, "", len) if name else []):
        return None
    else:
        place = places[0]
    defined = source.definition(place)
    path, file, start = defined.path, defined.file, defined.line
    focus, function, listed = line or start, place.function, session.state.listed
    if listed and listed.level == "engine" and request.handler is None:
        focus = (listed.first + listed.last) // 2
        if listed.path != path:
            path, file, line, function, start = listed.path, listed.file, 0, "", 0
    version, lines = _versioned(path, source.lines(path), request)
    meaning = source.meaning(place) if function else ""
    operands = _operands(session, function) if meaning else ()
    return Source(version, file, file, lines, line, focus, function, start, meaning, operands)


def _operands(session: Session, handler: str) -> tuple[str, ...]:
    engine, frame = session.target.engine, session.php_frame
    if frame is None or engine.handler_name(frame.opline) != handler:
        return ()
    return tuple(it.line() for it in operands_of(engine, frame))


def opline_view(engine: Engine, code: OpArray, opline: php.Opline) -> Opline:
    return Opline(engine.opline_address(code, opline.index), *list_opline(engine, code, opline))


def _running_unit(session: Session, path: str) -> Sequence[OpArray] | None:
    """The op arrays that were compiled with the selected frame's, if that is in this file."""
    frame = session.php_frame
    if frame is None or path_of(frame.op_array) != path:
        return None
    address = frame.op_array.opcodes_address
    for unit in (it.op_arrays for it in reversed(session.program.units()) if it.path == path):
        if any(code.opcodes_address == address for code in unit):
            return unit
    return [frame.op_array]


def listing_key(session: Session, version: Version) -> Hashable:
    unit = _running_unit(session, version[0])
    return version, unit[-1].opcodes_address if unit else 0


def listing(session: Session, version: Version) -> Listing:
    """A query of its own, since it may have to compile the file."""
    key, unit = listing_key(session, version), _running_unit(session, version[0])
    routines = partial(_routines, session.target.engine)
    try:
        if unit is None and not session.program.lines(version[0]):
            return Listing(key, [])
        return Listing(
            key, routines(unit) if unit else session.program.with_unit(version[0], routines)
        )
    except DebuggerError as error:
        cause = error.__cause__
        if isinstance(cause, CompileError) and cause.line:
            return Listing(key, [], error.message, Mistake(cause.line, cause.message))
        return Listing(key, [], error.message)


def _routines(engine: Engine, unit: Sequence[OpArray]) -> list[Routine]:
    return [
        Routine(
            op_array_title(code), [opline_view(engine, code, opline) for opline in code.opcodes]
        )
        for code in sorted(unit, key=lambda code: (code.function_name is not None, code.line_start))
    ]
