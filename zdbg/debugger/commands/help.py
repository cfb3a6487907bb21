"""Finding out about commands."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from zdbg.debugger.arguments import pattern_argument
from zdbg.debugger.commands.completion import complete
from zdbg.debugger.commands.manual import TOPICS, commands_on
from zdbg.debugger.commands.registry import (
    Command,
    all_commands,
    command,
    command_named,
    split_command,
    undefined_command,
)
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError

_FOOTER = (
    '\nType "help" followed by a command name for full documentation.\n'
    'Type "apropos word" to search for commands related to "word".\n'
    "Command name abbreviations are allowed if unambiguous.\n"
)


@command("help", "h", usage="help [COMMAND | CLASS | all]", complete="command")
def help_command(session: Session, argument: str) -> None:
    """Describe a command, or list the commands of a class."""
    defined = session.state.user_commands
    if not argument:
        classes = "".join(f"{name} -- {topic.summary}\n" for name, topic in TOPICS.items())
        session.console.out(
            f"List of classes of commands:\n\n{classes}user-defined -- User-defined commands.\n\n"
            'Type "help" followed by a class name for a list of commands in that class.\n'
            f'Type "help all" for the list of all commands.{_FOOTER}'
        )
    elif argument in defined:
        session.console.out(f"{defined[argument].help}\n")
    elif argument == "user-defined":
        session.console.out(
            f"User-defined commands.\n\nList of commands:\n\n{_defined(session)}{_FOOTER}"
        )
    elif argument == "all":
        session.console.out(_summaries(all_commands()) + _defined(session))
    elif argument in TOPICS:
        listed = _summaries(commands_on(argument))
        session.console.out(f"{TOPICS[argument].summary}\n\nList of commands:\n\n{listed}{_FOOTER}")
    else:
        _describe(session, argument)


def _describe(session: Session, text: str) -> None:
    name, rest = split_command(text)
    found = command_named(name)
    below = [known for known in all_commands() if known.name.startswith(f"{name} ")]
    if rest and below:
        raise undefined_command(name, rest)
    if found:
        summary, _, more = found.help.partition("\n")
        names = f"{_names(found)}\n" if found.aliases else ""
        session.console.out(f"{names}{summary}\nUsage: {found.usage}\n{more}".rstrip() + "\n")
    if below:
        lead = "\n" if found else ""
        session.console.out(f"{lead}List of {name} subcommands:\n\n{_summaries(below)}{_FOOTER}")


def _names(found: Command) -> str:
    return ", ".join((found.name, *found.aliases))


def _summaries(commands: Iterable[Command]) -> str:
    return "".join(f"{_names(found)} -- {found.summary}\n" for found in commands)


def _defined(session: Session, matches: Callable[[str], object] = bool) -> str:
    return "".join(
        f"{name} -- {found.help.partition(chr(10))[0]}\n"
        for name, found in sorted(session.state.user_commands.items())
        if matches(f"{name} {found.help}")
    )


@command("info", "i", "inf", usage="info SUBJECT")
def info_command(session: Session, argument: str) -> None:
    """Show something about the script or the debugger."""
    if argument:
        raise undefined_command("info", argument)
    _describe(session, "info")


@command("apropos", usage="apropos REGEXP")
def apropos_command(session: Session, argument: str) -> None:
    """List the commands whose names or help match a pattern."""
    if not argument:
        raise DebuggerError("REGEXP string is empty")
    matches = pattern_argument(argument, re.IGNORECASE).search
    found = (known for known in all_commands() if matches(f"{_names(known)}\n{known.help}"))
    session.console.out(_summaries(found) + _defined(session, matches))


@command("complete", usage="complete TEXT")
def complete_command(session: Session, argument: str) -> None:
    """List what Tab could make of the start of a command line."""
    start, words = complete(session, argument)
    session.console.out("".join(f"{argument[:start]}{word}\n" for word in words))
