"""Looking at source."""

from __future__ import annotations

import re

from zdbg.debugger.arguments import pattern_argument, split_location, unquoted
from zdbg.debugger.commands.registry import command
from zdbg.debugger.locations import ENGINE_FILES, Locator
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.debugger.stack import source_line, source_lines
from zdbg.debugger.state import Listed
from zdbg.errors import DebuggerError
from zdbg.php.names import MAIN
from zdbg.targets.source import Place

_LONGEST_LEAD = 50


@command("list", "l", usage="list [LOCATION | FIRST,LAST | -]", complete="location", repeats="")
def list_command(session: Session, argument: str) -> None:
    """Show the source around a location, or around the selected line at this level.

    Again with no argument it shows the lines that follow, and with `-` those before.
    """
    size, listed = session.settings.list_size, session.state.listed
    start, comma, end = split_location(argument, ",")
    if argument == "-":
        around = listed or _around(default_place(session), size)
        if around.first <= 1:
            raise DebuggerError(f"Already at the start of {around.file}.")
        session.state.repeat = "list -"
        _show(session, around._replace(first=around.first - size, last=around.first - 1))
    elif argument in ("", "+") and listed:
        _show(session, listed._replace(first=listed.last + 1, last=listed.last + size))
    elif not comma:
        place = _find(session, start, listed) if start not in ("", "+", ".") else None
        _show(session, _around(place or default_place(session), size))
    else:
        edge = _around(_find(session, start or end, listed), 1)
        last = _find(session, end, edge).line if end else edge.first + size - 1
        _show(session, edge._replace(first=edge.first if start else last - size + 1, last=last))


def _around(place: Place, size: int) -> Listed:
    first = max(place.line - size // 2, 1)
    return Listed(place.level, place.file, place.path, first, first + size - 1)


def default_place(session: Session) -> Place:
    if frames := session.frames:
        places = map(frames.place, range(frames.selected, len(frames.frames)))
        if place := next(filter(None, places), None):
            return place if place.file else _definition(session, place)
    if (path := session.program.path) is None:
        raise DebuggerError('No symbol table is loaded.  Use the "file" command.')
    return Place("php", MAIN, session.program.shown(path), path, 1, 0)


def _find(session: Session, text: str, listed: Listed | None) -> Place:
    """Unlike a breakpoint, a listing takes a line as it is given."""
    file, _, line = unquoted(text).rpartition(":")
    file = unquoted(file)
    if not re.fullmatch(r"[0-9]{1,9}", line):
        if not (places := Locator(session).find(text).places):
            raise DebuggerError(f'Function "{text}" not defined.')
        return _definition(session, places[0])
    if not file:
        known = listed or default_place(session)
        return Place(known.level, "", known.file, known.path, int(line), 0)
    if found := session.target.source.find_file(file):
        return found._replace(line=int(line))
    if path := session.program.find_file(file):
        return Place("php", "", session.program.shown(path), path, int(line), 0)
    is_engines = file.endswith(ENGINE_FILES)
    note = session.target.source.missing_file_note(file, int(line)) if is_engines else None
    raise DebuggerError(f"No source file named {file}.", note)


def _definition(session: Session, place: Place) -> Place:
    """A little way into an engine function, so that its heading is at the top."""
    found = session.target.source.definition(place) if place.level == "engine" else None
    if found and not found.path:
        raise DebuggerError(
            f"No source is known for {place.function}.",
            "zdbg shows a handler's source if this PHP's headers are installed; "
            "`level php` switches to the script",
        )
    lead = min(session.settings.list_size // 2 - 1, _LONGEST_LEAD)
    return found._replace(line=found.line + lead) if found else place


def _show(session: Session, wanted: Listed) -> None:
    place = Place(wanted.level, "", wanted.file, wanted.path, 0, 0)
    count = len(source_lines(session, place))
    if wanted.first > count:
        raise DebuggerError(
            f'Line number {wanted.first} out of range; "{wanted.file}" has {count} lines.'
        )
    shown = wanted._replace(first=max(wanted.first, 1), last=min(wanted.last, count))
    for line in range(shown.first, shown.last + 1):
        session.console.out(f"{line}\t{source_line(session, place._replace(line=line))}\n")
    session.state.listed = shown


@command("info line", usage="info line [LOCATION]", complete="location")
def info_line(session: Session, argument: str) -> None:
    """Say where the code of a line starts."""
    if not argument and session.stack is None:
        raise DebuggerError("No line number information available.")
    for place in Locator(session).find(argument).places:
        where = f"{place.address:#x} <{place.function}>"
        if place.file:
            session.console.out(f'Line {place.line} of "{place.file}" starts at address {where}.\n')
        else:
            session.console.out(f"No line number information available for address {where}\n")


@command("info source")
def info_source(session: Session, argument: str) -> None:
    """Describe the file of the selected frame."""
    place = default_place(session)
    session.console.out(
        f"Current source file is {place.file}\n"
        f"Located in {printable_text(place.path)}\n"
        f"Contains {len(source_lines(session, place))} lines.\n"
        f"Source language is {'php' if place.level == 'php' else session.target.source.language}.\n"
    )


@command("info sources", usage="info sources [REGEXP]")
def info_sources(session: Session, argument: str) -> None:
    """List the files of the script and of the engine."""
    script = [session.program.shown(path) for path in session.program.files()]
    for title, files in (("Script", script), ("Engine", session.target.source.files())):
        if found := list(filter(pattern_argument(argument).search, files)):
            session.console.out(f"{title}:\n\n{', '.join(found)}\n\n")
