"""Functions, classes and files that `step` passes over."""

from __future__ import annotations

import os
import re

from zdbg.debugger.arguments import pattern_argument, unquoted
from zdbg.debugger.commands.registry import command
from zdbg.debugger.session import Session
from zdbg.debugger.skips import Skip
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.targets.source import Place

_OPTIONS = {"-fi": "-file", "-gfi": "-gfile", "-fu": "-function", "-rfu": "-rfunction"}


@command("skip", usage="skip [FUNCTION | OPTIONS]", complete="location")
def skip_command(session: Session, argument: str) -> None:
    r"""Have `step` and `reverse-step` pass over a function, with all that it calls.

    Without an argument, that is the selected frame's. Breakpoints in it still stop. OPTIONS are:
      -fu, -function NAME       a function, or a method such as Cart::add
      -rfu, -rfunction REGEXP   the functions that match, such as ^Vendor\\
      -fi, -file FILE           all code in a file
      -gfi, -gfile GLOB         all code in the files that match, such as vendor/*

    If a function and a file are both given, both must match.
    """
    if not argument.startswith("-"):
        skip_function(session, argument)
        return
    words, given = iter(re.findall(r"""'[^']*'(?!\S)|"[^"]*"(?!\S)|\S+""", argument)), {}
    for word in words:
        if (option := _OPTIONS.get(word, word)) not in _OPTIONS.values():
            problem = "skip option" if word.startswith("-") else "argument"
            raise DebuggerError(f"Invalid {problem}: {printable_text(word)}")
        if not (value := unquoted(next(words, ""))):
            raise DebuggerError(f"Missing value for {word} option.")
        given[option] = value
    for one, other in ("-file", "-gfile"), ("-function", "-rfunction"):
        if one in given and other in given:
            raise DebuggerError(f"Cannot specify both {one} and {other}.")
    regexp = given.get("-rfunction")
    file = os.path.expanduser(given.get("-file") or given.get("-gfile", ""))
    function = regexp or _function(given.get("-function", ""))
    pattern = pattern_argument(regexp) if regexp else None
    _add(session, Skip(file, "-gfile" in given, function, pattern))


def _function(text: str) -> str:
    return unquoted(text).removesuffix("()").replace("->", "::")


def _selected(session: Session, what: str) -> Place:
    frames = session.frames
    if not (frames and frames.frames and (place := frames.place(frames.selected))):
        raise DebuggerError(f"No default {what} now.")
    return place


@command("skip function", usage="skip function [NAME]", complete="location")
def skip_function(session: Session, argument: str) -> None:
    """Pass over a function while stepping: by default, the selected frame's."""
    _add(session, Skip(function=_function(argument) or _selected(session, "function").function))


@command("skip class", usage="skip class [NAME]")
def skip_class(session: Session, argument: str) -> None:
    """Pass over the methods that a class declares while stepping: by default, this frame's."""
    name = unquoted(argument) or _selected(session, "class").function.rpartition("::")[0]
    if not name:
        raise DebuggerError("No default class now.")
    _add(session, Skip(function=f"{name}::*"))


@command("skip file", usage="skip file [FILE]", complete="file")
def skip_file(session: Session, argument: str) -> None:
    """Pass over all code in a file while stepping: by default, the selected frame's."""
    if not (file := os.path.expanduser(unquoted(argument)) or _selected(session, "file").file):
        raise DebuggerError("No default file now.")
    _add(session, Skip(file))


def _add(session: Session, skip: Skip) -> None:
    session.state.last_skip += 1
    session.state.skips[session.state.last_skip] = skip
    is_class = skip.function.endswith("::*") and not skip.pattern
    several = "(s)" * bool(skip.pattern)
    function = f"class {skip.function[:-3]}" if is_class else f"function{several} {skip.function}"
    file = f"file{'(s)' * skip.is_glob} {skip.file}"
    what = " in ".join([function] * bool(skip.function) + [file] * bool(skip.file))
    said = printable_text(what[0].upper() + what[1:])
    session.console.out(f"{said} will be skipped when stepping.\n")


def _numbers(session: Session, argument: str) -> list[int]:
    """Those named, singly or in ranges, or all of them."""
    ranges = [re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", word) for word in argument.split()]
    if None in ranges:
        raise DebuggerError("Arguments must be numbers or '$' variables.")
    spans = [range(int(it[1]), int(it[2] or it[1]) + 1) for it in ranges if it]
    return [n for n in session.state.skips if not spans or any(n in it for it in spans)]


def _chosen(session: Session, argument: str) -> list[int]:
    numbers = _numbers(session, argument)
    if argument and not numbers:
        raise DebuggerError(f"No skiplist entries found with number {argument}.")
    return numbers


@command("skip delete", usage="skip delete [NUMBER...]")
def skip_delete(session: Session, argument: str) -> None:
    """Delete some entries of the skip list, or all of them."""
    for number in _chosen(session, argument):
        del session.state.skips[number]


@command("skip enable", usage="skip enable [NUMBER...]")
def skip_enable(session: Session, argument: str) -> None:
    """Enable some entries of the skip list, or all of them."""
    _enable(session, argument, True)


@command("skip disable", usage="skip disable [NUMBER...]")
def skip_disable(session: Session, argument: str) -> None:
    """Disable some entries of the skip list, or all of them."""
    _enable(session, argument, False)


def _enable(session: Session, argument: str, enabled: bool) -> None:
    entries = session.state.skips
    for number in _chosen(session, argument):
        entries[number] = entries[number]._replace(enabled=enabled)


@command("info skip", usage="info skip [NUMBER...]")
def info_skip(session: Session, argument: str) -> None:
    """List the functions and files that are passed over while stepping."""
    out = session.console.out
    if numbers := _numbers(session, argument):
        out("Num   Enb Glob File                 RE Function\n")
    elif argument:
        out(f"No skiplist entries found with number {argument}.\n")
    else:
        out("Not skipping any files or functions.\n")
    for number in numbers:
        skip = session.state.skips[number]
        enabled, glob, regexp = (
            "ny"[bool(it)] for it in (skip.enabled, skip.is_glob, skip.pattern)
        )
        file, function = (printable_text(it or "<none>") for it in (skip.file, skip.function))
        out(f"{number:<5} {enabled:<3} {glob:>4} {file:<20} {regexp:>2} {function}\n")
    if session.settings.skip_autoloaders and not argument:
        session.console.note("autoloaders are skipped, until `set skip-autoloaders off`")
