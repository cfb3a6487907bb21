"""Listing and changing breakpoints."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from zdbg.debugger.arguments import count_argument, file_argument, open_file
from zdbg.debugger.breakpoints import Breakpoint, ignore_message
from zdbg.debugger.commands.breakpoints import check_dprintf, set_condition
from zdbg.debugger.commands.registry import command
from zdbg.debugger.locations import Locator
from zdbg.debugger.scripts import script_text
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.targets.source import Place


def _numbers(session: Session, argument: str) -> list[tuple[int, int]]:
    """Each number, with the number of one of its places or 0."""
    numbers = []
    for word in argument.split():
        if word.startswith("$"):
            word = str(session.evaluate(word).integer())
        if not (parts := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9})|\.([0-9]{1,9}))?", word)):
            raise DebuggerError(f"Bad breakpoint number '{word}'")
        first, last = int(parts[1]), int(parts[2] or parts[1])
        if last < first:
            raise DebuggerError("inverted range")
        last = min(last, max(first, session.state.breakpoints.last_number + 1))
        numbers += [(number, int(parts[3] or 0)) for number in range(first, last + 1)]
    return numbers


def _chosen(session: Session, argument: str) -> Iterator[tuple[Breakpoint, int]]:
    """With no argument, all."""
    table = session.state.breakpoints
    for number, place in _numbers(session, argument) or [(found.number, 0) for found in table]:
        if number not in table.by_number:
            session.console.out(f"No breakpoint number {number}.\n")
        elif place > len(table.by_number[number].places):
            raise DebuggerError(f"Bad breakpoint location number '{place}'")
        else:
            yield table.by_number[number], place


def _first_word(session: Session, argument: str) -> tuple[Breakpoint, str]:
    word, *rest = argument.split(None, 1)
    number = _numbers(session, word)[0][0]
    if number not in session.state.breakpoints.by_number:
        raise DebuggerError(f"No breakpoint number {number}.")
    return session.state.breakpoints.by_number[number], "".join(rest)


@command("delete", "d", "del", "delete breakpoints", usage="delete [NUMBERS]")
def delete_command(session: Session, argument: str) -> None:
    """Delete some breakpoints, such as `1 3-5`, or all."""
    table = session.state.breakpoints
    asks = session.console.from_tty and table.by_number and not argument
    if not asks or session.console.confirm("Delete all breakpoints?"):
        for breakpoint, _ in _chosen(session, argument):
            table.remove(breakpoint)


@command("clear", "cl", usage="clear [LOCATION]", complete="location")
def clear_command(session: Session, argument: str) -> None:
    """Delete the breakpoints at a location, or on the selected line."""
    if not argument and session.stack is None:
        raise DebuggerError("No source file specified.")
    table = session.state.breakpoints
    doomed = [found for found in table if found.what == argument and found.php and not found.places]
    if not doomed:
        lines = {
            (place.function, place.path, place.line)
            for place in Locator(session).find(argument).places
        }
        doomed = [b for b in table if any((p.function, p.path, p.line) in lines for p in b.places)]
    if not doomed:
        raise DebuggerError(f"No breakpoint at {argument or 'this line'}.")
    for breakpoint in doomed:
        table.remove(breakpoint)
    if session.console.from_tty or len(doomed) > 1:
        numbers = "".join(f"{breakpoint.number} " for breakpoint in doomed)
        session.console.out(f"Deleted breakpoint{'s' * (len(doomed) > 1)} {numbers}\n")


@command("disable", "dis", "disa", "disable breakpoints", usage="disable [NUMBERS]")
def disable_command(session: Session, argument: str) -> None:
    """Switch off some breakpoints or all. `2.1` is the first location of breakpoint 2."""
    for breakpoint, place in _chosen(session, argument):
        if place:
            breakpoint.disabled_places.add(place)
        else:
            breakpoint.enabled = False


@command("enable", "en", "enable breakpoints", usage="enable [NUMBERS]")
def enable_command(session: Session, argument: str) -> None:
    """Switch on some breakpoints or all."""
    for breakpoint, place in _chosen(session, argument):
        breakpoint.disabled_places.discard(place)
        breakpoint.enabled |= not place


def _enable_for(session: Session, argument: str, disposition: str, count: int) -> None:
    if not argument:
        raise DebuggerError("Argument required (one or more breakpoint numbers).")
    for breakpoint, _ in _chosen(session, argument):
        breakpoint.enabled, breakpoint.disposition, breakpoint.enable_count = (
            True,
            disposition,
            count,
        )


@command("enable once", usage="enable once NUMBERS")
def enable_once(session: Session, argument: str) -> None:
    """Switch on breakpoints for one stop."""
    _enable_for(session, argument, "dis", 1)


@command("enable count", usage="enable count COUNT NUMBERS")
def enable_count(session: Session, argument: str) -> None:
    """Switch on breakpoints for so many stops."""
    if not argument:
        raise DebuggerError("Argument required (hit count).")
    count, _, numbers = argument.partition(" ")
    _enable_for(session, numbers, "dis", count_argument(session, count))


@command("enable delete", usage="enable delete NUMBERS")
def enable_delete(session: Session, argument: str) -> None:
    """Switch on breakpoints, to be deleted at their next stop."""
    _enable_for(session, argument, "del", 0)


@command("condition", usage="condition NUMBER [CONDITION]", complete="expression")
def condition_command(session: Session, argument: str) -> None:
    """Have a breakpoint stop only if an expression is true, or with none, always."""
    if not argument:
        raise DebuggerError("Argument required (breakpoint number).")
    breakpoint, condition = _first_word(session, argument)
    set_condition(session, breakpoint, condition)
    if not condition:
        session.console.chat(f"Breakpoint {breakpoint.number} now unconditional.\n")


@command("ignore", usage="ignore NUMBER COUNT")
def ignore_command(session: Session, argument: str) -> None:
    """Pass a breakpoint so many times."""
    if not argument:
        raise DebuggerError("Argument required (a breakpoint number).")
    breakpoint, count = _first_word(session, argument)
    if not count:
        raise DebuggerError("Second argument (specified ignore-count) is missing.")
    breakpoint.ignore_count = max(count_argument(session, count), 0)
    session.console.chat(f"{ignore_message(breakpoint)}\n")


@command("commands", usage="commands [NUMBERS]")
def commands_command(session: Session, argument: str) -> None:
    """Give breakpoints commands to execute at each stop, one to a line, up to `end`.

    With no numbers, they are for the breakpoint set last. If the first is `silent`, the stop is not
    announced. A command that resumes the script is the last to be executed.
    """
    numbers = argument or " ".join(map(str, session.state.breakpoints.latest))
    if not numbers:
        raise DebuggerError("Argument required (one or more breakpoint numbers).")
    if chosen := list(_chosen(session, numbers)):
        invitation = f"Type commands for breakpoint(s) {numbers}, one per line."
        body = session.interpreter.read_block("commands", invitation).body or []
        if any(breakpoint.kind == "dprintf" for breakpoint, _ in chosen):
            for statement in body:
                check_dprintf(session, statement.line)
        for breakpoint, _ in chosen:
            breakpoint.commands = body


@command("info breakpoints", "info b", "info break", usage="info breakpoints [NUMBERS]")
def info_breakpoints(session: Session, argument: str) -> None:
    """List the breakpoints of every kind."""
    nothing = (
        "No breakpoint or watchpoint matching '{}'."
        if argument
        else "No breakpoints or watchpoints."
    )
    _list(session, argument, list(session.state.breakpoints), nothing)


@command("info watchpoints", usage="info watchpoints [NUMBERS]")
def info_watchpoints(session: Session, argument: str) -> None:
    """List the watchpoints."""
    watchpoints = [found for found in session.state.breakpoints if found.watch]
    _list(
        session,
        argument,
        watchpoints,
        "No watchpoint matching '{}'." if argument else "No watchpoints.",
    )


def _list(session: Session, argument: str, breakpoints: list[Breakpoint], nothing: str) -> None:
    numbers = {number for number, _ in _numbers(session, argument)}
    shown = [found for found in breakpoints if not numbers or found.number in numbers]
    if not shown:
        session.console.out(nothing.format(argument) + "\n")
        return
    session.console.out(_row("Num", "Type", "Disp", "Enb", "Address", "What"))
    for breakpoint in shown:
        session.console.out("".join(_rows(breakpoint)))


def _row(number: str, kind: str, disposition: str, enabled: str, address: str, what: str) -> str:
    return f"{number:7} {kind:14} {disposition:4} {enabled:3} {address:18} {printable_text(what)}\n"


def _rows(breakpoint: Breakpoint) -> Iterator[str]:
    places, number = breakpoint.places, breakpoint.number
    kind = "hw watchpoint" if breakpoint.watch else breakpoint.kind
    yield _row(
        str(number), kind, breakpoint.disposition, "ny"[breakpoint.enabled], *_where(breakpoint)
    )
    if breakpoint.condition:
        yield f"\tstop only if {breakpoint.condition}\n"
    if breakpoint.subject:
        words = "at least {} elements" if breakpoint.what == "copy" else "{}"
        yield f"\tmatching: {words.format(breakpoint.subject)}\n"
    if hits := breakpoint.hits:
        noun = "catchpoint" if breakpoint.kind == "catchpoint" else "breakpoint"
        yield f"\t{noun} already hit {hits} time{'s' * (hits > 1)}\n"
    if breakpoint.ignore_count:
        yield f"\tignore next {breakpoint.ignore_count} hits\n"
    if breakpoint.enable_count > 1:
        which = "additional" if breakpoint.ignore_count else "next"
        yield f"\tdisable after {which} {breakpoint.enable_count} hits\n"
    yield script_text(breakpoint.commands, " " * 8)
    for index, place in enumerate(places if len(places) > 1 else [], 1):
        enabled = (
            "n" if index in breakpoint.disabled_places else "y" if breakpoint.enabled else "y-"
        )
        yield _row(f"{number}.{index}", "", "", enabled, *_place_columns(place))


def _where(breakpoint: Breakpoint) -> tuple[str, str]:
    if breakpoint.kind == "catchpoint":
        return "", {"throw": "exception throw", "copy": "array copy"}.get(breakpoint.what, "error")
    if breakpoint.watch:
        return "", breakpoint.what
    if len(breakpoint.places) == 1:
        return _place_columns(breakpoint.places[0])
    return ("<MULTIPLE>", "") if breakpoint.places else ("<PENDING>", breakpoint.what)


def _place_columns(place: Place) -> tuple[str, str]:
    return f"{place.address:#018x}", f"in {place.function}{place.position}"


@command("save breakpoints", usage="save breakpoints FILE", complete="file")
def save_breakpoints(session: Session, argument: str) -> None:
    """Write the breakpoints to a file of commands, for `source` to read."""
    if not argument:
        raise DebuggerError("Argument required (file name in which to save)")
    if not session.state.breakpoints.by_number:
        raise DebuggerError("Nothing to save.")
    lines = [line for breakpoint in session.state.breakpoints for line in _recreate(breakpoint)]
    with open_file(path := file_argument(argument), "wb") as file:
        file.write(os.fsencode("".join(lines)))
    session.console.chat(f"Saved to file '{path}'.\n")


def _recreate(breakpoint: Breakpoint) -> Iterator[str]:
    verb = {"breakpoint": "break", "watchpoint": "watch", "catchpoint": "catch"}.get(
        breakpoint.kind
    )
    temporary = "t" * (breakpoint.disposition == "del" and verb in ("break", "catch"))
    what = breakpoint.what
    if breakpoint.php and breakpoint.php.line and re.search(r"[\s,]", what):
        what = f'"{what}"'
    commands = breakpoint.commands
    if verb is None and len(commands) == 1 and commands[0].line.startswith("printf "):
        yield f"dprintf {what},{commands[0].line.removeprefix('printf ')}\n"
        commands = []
    elif verb is None:
        yield f'dprintf {what},""\n'
    else:
        yield f"{temporary}{verb} {what} {breakpoint.subject}".rstrip() + "\n"
    if breakpoint.condition:
        yield f"  condition $bpnum {breakpoint.condition}\n"
    if breakpoint.ignore_count:
        yield f"  ignore $bpnum {breakpoint.ignore_count}\n"
    if commands:
        yield f"  commands\n{script_text(commands, '    ')}  end\n"
    if not breakpoint.enabled:
        yield "disable $bpnum\n"
