"""php's own command line: from its words to what they ask for, and back."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple

#: What PHP calls the file of the code that `-r` gives.
COMMAND_LINE_CODE = "Command line code"

_WITH_VALUE, _SWITCHES = "BcdEFfRrStz", "aCeHhilmnqsvw"
_LONG_NAMES = {
    "define": "d",
    "docroot": "t",
    "file": "f",
    "no-chdir": "C",
    "no-header": "q",
    "no-php-ini": "n",
    "php-ini": "c",
    "run": "r",
    "server": "S",
}


class UsageError(Exception):
    pass


class CommandLine(NamedTuple):
    #: A file, or else the code that `-r` gives.
    script: str | None = None
    code: str | None = None
    arguments: tuple[str, ...] = ()
    #: php's other options, such as `("-n",)` and `("-d", "precision=5")`.
    options: tuple[tuple[str, ...], ...] = ()

    @property
    def settings(self) -> list[bytes]:
        """Each is `name=value`, and the last for a name wins."""
        return [os.fsencode(option[1]) for option in self.options if option[0] == "-d"]

    def option(self, name: str) -> str | None:
        """The value of one such as `-S`."""
        return next((option[1] for option in reversed(self.options) if option[0] == name), None)

    @property
    def is_runnable(self) -> bool:
        """A server needs no script."""
        return (self.script, self.code, self.option("-S")) != (None, None, None)

    def for_script(self, path: str | None) -> CommandLine:
        """With the same settings and arguments, but no server."""
        options = tuple(option for option in self.options if option[0] not in ("-S", "-t"))
        return self._replace(script=path, code=None, options=options)

    def with_defaults(self, settings: Iterable[str]) -> CommandLine:
        return self._replace(options=(*(("-d", setting) for setting in settings), *self.options))

    def words(self) -> list[str]:
        """What `parse_command_line`, and a real php, read as this."""
        if self.script and not self.script.startswith("-"):
            program = [self.script]
        elif self.script is None and self.option("-S"):
            program = []
        else:
            program = ["-f", self.script or ""] if self.code is None else ["-r", self.code]
            program += ["--"] * bool(self.arguments)
        return [*(word for option in self.options for word in option), *program, *self.arguments]

    def argv(self) -> list[bytes]:
        return [b"php", *map(os.fsencode, self.words())]


def parse_command_line(words: Iterable[str]) -> CommandLine:
    """php's options end at `--`, which is dropped, or at the first word that is no option."""
    rest = list(words)
    options: list[tuple[str, ...]] = []
    while rest and rest[0].startswith("-") and rest[0] not in ("-", "--"):
        options.append(_take_option(rest))
    programs = [option for option in options if option[0] in ("-f", "-r")]
    if len(programs) > 1:
        raise UsageError("php takes only one -f or -r")
    script, code = (next((it[1] for it in programs if it[0] == n), None) for n in ("-f", "-r"))
    if rest[:1] == ["--"]:
        del rest[0]
    elif rest and not programs:
        script = rest.pop(0)
    return CommandLine(script, code, tuple(rest), tuple(it for it in options if it not in programs))


def _take_option(rest: list[str]) -> tuple[str, ...]:
    word = rest.pop(0)
    if word.startswith("--"):
        name, equals, value = word[2:].partition("=")
        letter, attached = _LONG_NAMES.get(name, "-"), equals + value
    else:
        letter, attached = word[1], word[2:]
    if letter in _WITH_VALUE:
        if not (attached or rest):
            raise UsageError(f"php's option '{word}' requires an argument")
        return f"-{letter}", attached.removeprefix("=") if attached else rest.pop(0)
    if letter not in _SWITCHES:
        raise UsageError(f"unrecognized option '{word}' for php")
    if attached:
        rest.insert(0, f"-{attached}")
    return (f"-{letter}",)
