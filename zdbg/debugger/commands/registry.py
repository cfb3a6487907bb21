"""Registers commands, and finds them by name or abbreviation. A family loads on first use."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from zdbg.cache import cached, fingerprint, python_files
from zdbg.debugger.scripts import Block, split_arguments
from zdbg.errors import DebuggerError

if TYPE_CHECKING:
    from zdbg.debugger.session import Session

    Action = Callable[[Session, str], None]
    #: Takes the argument so far, and gives what its last word could become.
    Completer = Callable[[Session, str], Iterable[str]]

# What a command that `needs` a stopped script says without one.
NOT_RUNNING = "The program is not being run."
NO_STACK = "No stack."
NO_FRAME = "No frame selected."

_WORD = re.compile(r"\s*([\w-]+)")


class Command:
    def __init__(
        self,
        name: str,
        *aliases: str,
        usage: str | None = None,
        complete: str | Completer | None = None,
        needs: str | None = None,
        repeats: bool | str = False,
    ) -> None:
        """A decorator. The function's docstring is the help, and its first line the summary.

        `name` has spaces for a subcommand, and so have its aliases. `complete` is "expression",
        "location", "file", "command", a list of words as "on|off", or a function. An empty line
        repeats the whole line if `repeats` is true, or the name with this argument if it is text.
        """
        self.name = name
        self.aliases = aliases
        self.usage = usage or name
        self.complete = complete
        self.needs = needs
        self.repeats = repeats

    def __call__(self, action: Action) -> Action:
        self.action = action
        _loaded[self.name] = self
        return action

    @property
    def family(self) -> str:
        return self.action.__module__

    @property
    def help(self) -> str:
        from inspect import cleandoc

        return cleandoc(self.action.__doc__ or "")

    @property
    def summary(self) -> str:
        return self.help.partition("\n")[0]


command = Command
_loaded: dict[str, Command] = {}


def all_commands() -> list[Command]:
    for path in _family_paths():
        import_module(f"{__package__}.{os.path.basename(path)[:-3]}")
    return sorted(_loaded.values(), key=lambda found: found.name)


def _family_paths() -> list[str]:
    paths = python_files(os.path.dirname(__file__))
    return sorted(path for path in paths if os.path.basename(path)[0].islower())


@cache
def _index() -> dict[str, tuple[str, str]]:
    """Each name and alias, with the command's own name and its family."""

    def build() -> dict[str, tuple[str, str]]:
        commands = all_commands()
        return {name: (c.name, c.family) for c in commands for name in (c.name, *c.aliases)}

    return cached("commands", fingerprint(_family_paths()), build)


@cache
def words_after(prefix: str) -> dict[str, str]:
    """The words that can follow a prefix such as "info", each with the name that it leads to."""
    start = f"{prefix} " if prefix else ""
    words: dict[str, str] = {}
    for name, (own_name, _) in _index().items():
        if name.startswith(start):
            word, _, more = name[len(start) :].partition(" ")
            if more:
                words.setdefault(word, start + word)
            else:
                words[word] = own_name
    return words


def command_named(name: str) -> Command | None:
    """None for a prefix that is no command itself."""
    if name not in _index():
        return None
    own_name, family = _index()[name]
    import_module(family)
    return _loaded[own_name]


@lru_cache(maxsize=256)
def split_command(line: str) -> tuple[str, str]:
    """The full name of the command or prefix that a line starts with, and its argument."""
    name, rest = "", line
    while words_after(name) and (word := _WORD.match(rest)):
        longer = _expand(name, word[1], rest[word.end() :])
        if longer is None:
            break
        name, rest = longer, rest[word.end() :]
    if not name:
        raise undefined_command("", line)
    return name, rest.strip()


def _expand(prefix: str, word: str, rest: str) -> str | None:
    words = words_after(prefix)
    if prefix == "set" and re.match(r"\s*(=|->|[.\[]|[-+*/|&^%]=|\+\+|--)", rest):
        return None  # an assignment to a C variable, whatever its name abbreviates
    if word in words:
        return words[word]
    matches = sorted(known for known in words if known.startswith(word))
    if len({words[match] for match in matches}) > 1:
        kind = f"{prefix} command".lstrip()
        raise DebuggerError(f'Ambiguous {kind} "{word}{rest}": {", ".join(matches)}.')
    return words[matches[0]] if matches else None


def undefined_command(prefix: str, text: str) -> DebuggerError:
    from difflib import get_close_matches

    found = _WORD.match(text)
    word = found[1] if found else ""
    near = get_close_matches(word, words_after(prefix), 3, 0.7)
    kind, topic = f"{prefix} command".lstrip(), f"help {prefix}".rstrip()
    return DebuggerError(
        f'Undefined {kind}: "{text if prefix else word}".  Try "{topic}".',
        f"did you mean {' or '.join(near)}?" if near else None,
    )


def dispatch(session: Session, line: str) -> None:
    """Runs a command now. What it starts, such as a loop or the script, goes on later."""
    if _call_user_command(session, line):
        return
    name, argument = ("shell", line[1:]) if line.startswith("!") else split_command(line)
    found = command_named(name)
    if found is None and argument:
        raise undefined_command(name, argument)
    if found is None:
        dispatch(session, f"help {name}")
        return
    if session.console.typed and found.repeats is not False:
        session.state.repeat = line if found.repeats is True else f"{name} {found.repeats}"
    if outside := session.target.outside:
        from zdbg.debugger.attaching import admit

        if not admit(session, outside, found.name, found.family, line):
            return
    if found.needs and session.stack is None:
        raise DebuggerError(found.needs)
    found.action(session, argument)


def _call_user_command(session: Session, line: str) -> bool:
    state = session.state
    if not state.user_commands:
        return False
    word, *arguments = split_arguments(line)
    names = [name for name in state.user_commands if name.startswith(word)]
    if word not in names:
        if len(names) != 1 or any(known.startswith(word) for known in words_after("")):
            return False
        word = names[0]
    if session.console.typed:
        state.repeat = line
    block = Block("user", state.user_commands[word].body)
    block.arguments = arguments
    session.interpreter.push(block)
    return True
