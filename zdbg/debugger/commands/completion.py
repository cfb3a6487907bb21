"""What Tab can make of a command line."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from zdbg.debugger.commands.registry import command_named, split_command, words_after
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError

_MOST = 2000


def complete(session: Session, line: str) -> tuple[int, list[str]]:
    """Where the last word starts, and the words that could stand there."""
    text = line.lstrip()
    try:
        word, candidates = _candidates(session, text)
    except DebuggerError:
        return len(line), []
    return len(line) - len(word), sorted({c for c in candidates if c.startswith(word)})[:_MOST]


def _candidates(session: Session, text: str) -> tuple[str, Iterable[str]]:
    word = _tail(r"\S*", text)
    if word == text:
        return word, [*_full_words(""), *session.state.user_commands]
    name, before = split_command(text[: len(text) - len(word)])
    subcommands = [] if before else _full_words(name)
    if any(known.startswith(word) for known in subcommands):
        return word, subcommands
    found = command_named(name)
    kind, argument = found.complete if found else None, f"{before} {word}".lstrip()
    if kind == "expression" or (kind == "location" and re.search(r"\sif\s|^\*", argument)):
        from zdbg.php.expressions import completion

        return completion.complete(argument, session.scope)
    if kind == "command":
        return _candidates(session, argument)
    if kind == "location":
        return word, _locations(session)
    if kind == "file":
        return word, _files(word)
    return word, kind(session, argument) if callable(kind) else (kind or "").split("|") * bool(kind)


def _tail(pattern: str, text: str) -> str:
    found = re.search(rf"{pattern}\Z", text)
    return found[0] if found else ""


def _full_words(prefix: str) -> list[str]:
    """Without the aliases that only abbreviate."""
    words = words_after(prefix)
    return [
        word
        for word, name in words.items()
        if not any(
            other != word and other.startswith(word) and words[other] == name for other in words
        )
    ]


def _locations(session: Session) -> list[str]:
    program, symbols = session.program, session.target.c.symbols
    return [
        *(function.name for function in symbols.functions()),
        *session.target.c.facts.opcodes,
        *(name for whole in program.function_names() for name in (whole, whole.split("\\")[-1])),
        *(f"{program.shown(path)}:" for path in program.files()),
        *(
            f"{os.path.basename(file)}:"
            for file in session.target.source.files()
            if "__" not in file
        ),
    ]


def _files(word: str) -> list[str]:
    folder = word[: word.rfind("/") + 1]
    try:
        with os.scandir(os.path.expanduser(folder) or ".") as entries:
            names = [entry.name + "/" * entry.is_dir() for entry in entries]
    except (OSError, ValueError):
        return []
    return [folder + name for name in names if not name.startswith(".") or word != folder]
