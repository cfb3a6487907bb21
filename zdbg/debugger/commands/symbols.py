"""Looking up functions, variables, types, addresses and macros."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import groupby

from zdbg.cview.expressions.parsing import limited_tokens
from zdbg.cview.syntax.macros import expand
from zdbg.cview.syntax.tokens import spelling
from zdbg.cview.target import Symbols
from zdbg.debugger.commands.registry import command
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError


def _matcher(pattern: str) -> Callable[[str], object]:
    try:
        return re.compile(pattern).search
    except (re.error, OverflowError, RecursionError) as error:
        raise DebuggerError(f"Invalid regexp: {error}") from None


def _heading(kind: str, pattern: str) -> str:
    return (
        f'All {kind} matching regular expression "{pattern}":\n'
        if pattern
        else f"All defined {kind}:\n"
    )


def _function_listing(symbols: Symbols, matches: Callable[[str], object]) -> str:
    functions = [function for function in symbols.functions() if matches(function.name)]
    functions.sort(key=lambda function: (function.file, function.name))
    lines = []
    for file, group in groupby(functions, lambda function: function.file):
        if file:
            lines.append(f"\nFile {file}:\n")
            lines += [f"{f.line}:\t{f.type.declare(f.name)};\n" for f in group]
        else:
            lines.append("\nNon-debugging symbols:\n")
            lines += [f"{f.address:#018x}  {f.name}\n" for f in group]
    return "".join(lines)


@command("info functions", usage="info functions [REGEXP]")
def info_functions(session: Session, argument: str) -> None:
    """List the engine's functions and handlers, or those whose names match."""
    symbols, matches = session.target.c.symbols, _matcher(argument)
    # Their types come from importing them, which must not happen in the script's own process.
    session.console.out(
        _heading("functions", argument)
        + session.target.look_ahead(lambda: _function_listing(symbols, matches))
    )


@command("info variables", usage="info variables [REGEXP]")
def info_variables(session: Session, argument: str) -> None:
    """List the engine's global variables, or those whose names match."""
    variables = {variable.name: variable for variable in session.target.c.symbols.variables()}
    names = sorted(filter(_matcher(argument), variables))
    lines = [f"{variables[name].type.declare(name)};\n" for name in names]
    session.console.out(_heading("variables", argument) + "\n" * bool(lines) + "".join(lines))


@command("info types", usage="info types [REGEXP]")
def info_types(session: Session, argument: str) -> None:
    """List the engine's typedefs, or those whose names match."""
    facts = session.target.c.facts
    names = sorted(filter(_matcher(argument), facts.declarations.typedefs))
    lines = [f"typedef {facts.types.named(name).inner.declare(name)};\n" for name in names]
    session.console.out(_heading("types", argument) + "\n" * bool(lines) + "".join(lines))


@command("info symbol", usage="info symbol ADDRESS", complete="expression")
def info_symbol(session: Session, argument: str) -> None:
    """Name the function or the global variable that an address lies in."""
    if not argument:
        raise DebuggerError("Argument required (address).")
    address = session.evaluate(argument).integer()
    if (found := session.target.c.symbols.at(address)) is None:
        session.console.out(f"No symbol matches {argument}.\n")
        return
    place = f"{found.name} + {found.offset}" if found.offset else found.name
    session.console.out(f"{place} in section {'.text' if found.is_code else '.bss'}\n")


@command("info address", usage="info address NAME", complete="expression")
def info_address(session: Session, argument: str) -> None:
    """Give the address of a function or a global variable."""
    if not argument:
        raise DebuggerError("Argument required.")
    value = session.scope.lookup(argument)
    if value.address is None:
        place = "constant" if value.type.kind == "enum" else "a variable in a register"
    else:
        kind = "a function" if value.type.kind == "function" else "static storage"
        place = f"{kind} at address {value.address:#x}"
    session.console.out(f'Symbol "{argument}" is {place}.\n')


def _macros(session: Session, _: str) -> list[str]:
    return list(session.target.c.facts.macros)


@command("info macro", usage="info macro NAME", complete=_macros)
def info_macro(session: Session, argument: str) -> None:
    """Show the definition of one of Zend's macros."""
    if not argument:
        raise DebuggerError(
            "The `info macro' command must be followed by the name\nof a macro to describe."
        )
    if (macro := session.target.c.facts.macros.get(argument)) is None:
        session.console.out(
            f"The symbol `{argument}' has no definition as a C/C++ preprocessor macro\n"
        )
    else:
        session.console.out(f"Defined at {macro.file}\n{macro}\n")


@command("info macros", usage="info macros [REGEXP]")
def info_macros(session: Session, argument: str) -> None:
    """List Zend's macros and constants, or those whose names match."""
    macros = session.target.c.facts.macros
    session.console.out(
        "".join(f"{macros[name]}\n" for name in sorted(filter(_matcher(argument), macros)))
    )


@command("macro expand", "macro exp", usage="macro expand EXPR", complete="expression")
def macro_expand(session: Session, argument: str) -> None:
    """Show an expression with all of its macros expanded."""
    if not argument:
        raise DebuggerError(
            "You must follow the `macro expand' command with the expression you\nwant to expand."
        )
    tokens = expand(limited_tokens(argument), session.target.c.facts.macros)
    session.console.out(f"expands to: {spelling(tokens)}\n")
