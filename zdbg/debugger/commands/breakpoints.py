"""Making the script stop at certain points."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from zdbg.cview.target import Function
from zdbg.debugger.arguments import pattern_argument, split_condition, split_location
from zdbg.debugger.breakpoints import Breakpoint, Location
from zdbg.debugger.commands.registry import command, split_command
from zdbg.debugger.locations import Locator, Unknown
from zdbg.debugger.scripts import Statement
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.php.names import MAIN
from zdbg.targets.source import Place, names_file

_LISTINGS = ("backtrace", "zbacktrace", "info args", "info locals")
_MOST_BY_PATTERN = 2000
_placing = partial(command, complete="location")


@_placing("break", "b", "br", "bre", "brea", "hbreak", usage="break [LOCATION] [if CONDITION]")
def break_command(session: Session, argument: str) -> None:
    """Set a breakpoint in the engine or in the script.

    LOCATION is one of:
      ZEND_ECHO_SPEC_CV_HANDLER   a handler
      ZEND_ECHO                   every handler of an opcode
      add_function                a function of the engine
      arithmetic.py:30            a line of the engine
      app.php:12, 12              a line of PHP, also in a file that is not yet included
      twice, Cart::add            a PHP function or method
      +2, -2, *ADDRESS            a line near this one; a function or an opline by address

    A bare number is a line of the script, unless it lies in the engine function that is selected or
    in the lines just listed. CONDITION is an expression as for `print`, in PHP or C.
    """
    _break(session, argument, temporary=False)


@_placing("tbreak", "tb", "thbreak", usage="tbreak [LOCATION] [if CONDITION]")
def tbreak_command(session: Session, argument: str) -> None:
    """Set a breakpoint that is deleted when it is hit."""
    _break(session, argument, temporary=True)


def _break(session: Session, argument: str, temporary: bool) -> None:
    text, condition = split_condition(argument)
    locator = Locator(session)
    if location := _locate(session, locator, text):
        breakpoint = Breakpoint("breakpoint", location.text, location)
        set_condition(session, breakpoint, condition)
        add_breakpoint(session, breakpoint, temporary)
    for note in locator.notes:
        session.console.note(note)


def _locate(session: Session, locator: Locator, text: str) -> Location | None:
    try:
        return locator.find(text)
    except Unknown as unknown:
        pending = session.settings.pending
        if pending == "off":
            raise
        session.console.out(f"{unknown.message}\n", "error")
        locator.notes += filter(None, [unknown.note])
        question = "Make breakpoint pending on future shared library load?"
        wanted = (
            pending == "on" or unknown.likely or session.console.confirm(question, default=False)
        )
        return unknown.waiting if wanted else None


def set_condition(session: Session, breakpoint: Breakpoint, condition: str) -> None:
    if condition:
        from zdbg.debugger.checks import check_condition

        if breakpoint.watch and breakpoint.watch.this:
            condition = breakpoint.watch.with_object(condition)
        check_condition(session, breakpoint, condition)
    breakpoint.condition = condition


def add_breakpoint(session: Session, breakpoint: Breakpoint, temporary: bool = False) -> None:
    places = breakpoint.places
    if places and session.console.from_tty:
        _mention_others(session, places[0])
    breakpoint.disposition = "del" if temporary else "keep"
    session.state.breakpoints.add(breakpoint)
    session.value_history.set_integer("bpnum", breakpoint.number)
    if breakpoint.kind == "catchpoint":
        said = f" ({breakpoint.what})"
    elif breakpoint.kind == "watchpoint":
        said = f": {breakpoint.what}"
    elif not places:
        said = f" ({breakpoint.what}) pending."
    elif len(places) > 1:
        said = f" at {places[0].address:#x}: {breakpoint.what}. ({len(places)} locations)"
    elif not places[0].file:
        said = f" at {places[0].address:#x}"
    else:
        said = f" at {places[0].address:#x}: file {places[0].file}, line {places[0].line}."
    session.console.out(f"{breakpoint.title}{printable_text(said)}\n")


def _mention_others(session: Session, place: Place) -> None:
    others = [
        f"{other.number}{'' if other.enabled else ' (disabled)'}"
        for other in session.state.breakpoints
        if any(known.address == place.address for known in other.places)
    ]
    if others:
        listed = " and ".join(filter(None, (", ".join(others[:-1]), others[-1])))
        noun = "breakpoints" if len(others) > 1 else "breakpoint"
        session.console.out(f"Note: {noun} {listed} also set at pc {place.address:#x}.\n")


@command("rbreak", usage="rbreak [FILE:]REGEXP")
def rbreak_command(session: Session, argument: str) -> None:
    """Set a breakpoint on each function, of the engine or the script, that a pattern matches."""
    file, pattern = re.fullmatch(r"(?s)(?:([\w/.-]+\.\w+):)?(.*)", argument).groups("")  # type: ignore[union-attr]
    chosen = _matching(session, file, pattern_argument(pattern).search)
    if len(chosen) > _MOST_BY_PATTERN:
        raise DebuggerError(f"That matches {len(chosen)} functions, which is too many.")
    table = session.state.breakpoints
    first = table.last_number + 1
    for found in chosen:
        if isinstance(found, str):
            location, declaration = Locator(session).find(found), f"function {found}()"
        else:
            location, declaration = (
                Location(found.name, [session.target.source.entry(found)]),
                _declaration(found),
            )
        add_breakpoint(session, Breakpoint("breakpoint", location.text, location))
        session.console.out(f"{declaration};\n")
    table.latest = list(range(first, table.last_number + 1))


def _matching(
    session: Session, file: str, matches: Callable[[str], object]
) -> list[str | Function]:
    """The names of the script's functions, and then the engine's functions by file."""

    def is_wanted(name: str, path: str) -> bool:
        return name != MAIN and bool(matches(name)) and (not file or names_file(file, path))

    routines = session.program.all_routines()
    names = dict.fromkeys(code.name for code in routines if is_wanted(code.name, code.path))
    functions = [
        found for found in session.target.c.symbols.functions() if is_wanted(found.name, found.file)
    ]
    return [*names, *sorted(functions, key=lambda found: (found.file, found.name))]


def _declaration(function: Function) -> str:
    static = "static " if function.name.endswith("_HANDLER") else ""
    return static + function.type.declare(function.name)


@_placing("dprintf", usage='dprintf LOCATION,"FORMAT",ARGUMENTS')
def dprintf_command(session: Session, argument: str) -> None:
    """Print at a location each time that it is reached, without stopping."""
    text, _, rest = split_location(argument, ",")
    if not rest.strip():
        raise DebuggerError("Format string required")
    if not rest.strip().startswith('"'):
        raise DebuggerError("Bad format string, missing '\"'.")
    check_dprintf(session, printf := f"printf {rest.strip()}")
    locator = Locator(session)
    if location := _locate(session, locator, text):
        breakpoint = Breakpoint("dprintf", location.text, location)
        breakpoint.commands = [Statement(printf)]
        add_breakpoint(session, breakpoint)
    for note in locator.notes:
        session.console.note(note)


def check_dprintf(session: Session, line: str) -> None:
    """A dprintf makes no stop, and so no checkpoint could record a change by it."""
    from zdbg.cview.expressions.effects import check_only_reads
    from zdbg.cview.expressions.parsing import split_arguments
    from zdbg.cview.formatting.printf import Template

    name, argument = split_command(line)
    if name == "printf":
        expressions = split_arguments(rest) if (rest := Template(argument).rest) else []
    elif name in ("print", "output", "x"):
        expressions = [re.sub(r"^/\w*\s*", "", argument)]
    elif name == "echo" or (name in _LISTINGS and not argument):
        expressions = []
    else:
        raise DebuggerError(
            "The commands of a dprintf must only print.",
            "to do more, give a breakpoint the commands, between `silent` and `continue`",
        )
    scope, counters = session.scope, session.value_history.variables
    for text in filter(None, expressions):
        check_only_reads(text, scope, "An argument of dprintf", counters)
