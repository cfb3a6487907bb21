"""Command lines and the blocks that they form, as data that can be resumed in any process."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from zdbg.errors import DebuggerError

#: Gives the next line and its number, or None at the end.
LineReader = Callable[[], tuple[str, int] | None]

_MAX_NESTING = 100
_PROMPTS = ("(gdb)", "(zdbg)", ">")
_OPENS_BLOCK = re.compile(r"(if|while|define|document|comm(?:a(?:n(?:ds?)?)?)?)(?![\w-])")


class Statement(NamedTuple):
    line: str
    number: int = 0
    #: The lines up to `else` or `end`, if this one opens a block, and those after `else`.
    body: list[Statement] | None = None
    alternative: list[Statement] | None = None


class UserCommand(NamedTuple):
    body: list[Statement]
    help: str = "User-defined."


class Block:
    """Statements under way. `kind` is "file", "user", "breakpoint", "if", "while" or "queued"."""

    def __init__(self, kind: str, statements: list[Statement], subject: str = "") -> None:
        self.kind = kind
        self.statements = statements
        #: A file's name, or a loop's condition.
        self.subject = subject
        #: `$arg0` and the rest, inside a user command.
        self.arguments: list[str] | None = None
        self.done = 0


def clean(line: str) -> str:
    """Without indentation, a byte order mark, or a prompt that was pasted with it."""
    line = line.lstrip().lstrip("\ufeff").strip()
    if line.startswith(_PROMPTS):
        return re.sub(r"\A(?:(?:\((?:gdb|zdbg)\)|>)\s*)*", "", line)
    return line


def parse_script(text: str) -> list[Statement]:
    numbered = joined_lines(text)
    statements, _ = _read_until(lambda: next(numbered, None), (), 0)
    return statements


def joined_lines(text: str, keeps_comments: bool = False) -> Iterator[tuple[str, int]]:
    """A backslash at the end of a line joins the next to it, as in gdb even after a comment."""
    start = ""
    for number, line in enumerate(re.split(r"\r\n?|\n", f"{text}\n"), 1):
        if line.endswith("\\") and not (keeps_comments and line.lstrip().startswith("#")):
            start += line[:-1]
        else:
            yield start + line, number
            start = ""


def read_statement(line: str, number: int, read: LineReader, depth: int = 0) -> Statement:
    if _OPENS_BLOCK.match(line):
        return read_block(line, read, depth)._replace(number=number)
    return Statement(line, number)


def read_block(opener: str, read: LineReader, depth: int = 0) -> Statement:
    """The opening line with all that follows it, up to its `end`."""
    if depth > _MAX_NESTING:
        raise DebuggerError("Control nesting too deep!")
    if opener.startswith("document"):
        return Statement(opener, body=list(_read_prose(read)))
    closers = ("end", "else") if opener.startswith("if") else ("end",)
    body, closer = _read_until(read, closers, depth + 1)
    alternative = _read_until(read, ("end",), depth + 1)[0] if closer == "else" else None
    return Statement(opener, body=body, alternative=alternative)


def _read_until(
    read: LineReader, closers: tuple[str, ...], depth: int
) -> tuple[list[Statement], str]:
    statements: list[Statement] = []
    while numbered := read():
        line, number = clean(numbered[0]), numbered[1]
        if line in closers:
            return statements, line
        if line and not line.startswith("#"):
            statements.append(read_statement(line, number, read, depth))
    return statements, ""


def _read_prose(read: LineReader) -> Iterator[Statement]:
    while (numbered := read()) and clean(numbered[0]) != "end":
        yield Statement(numbered[0].rstrip())


def script_text(statements: list[Statement], margin: str) -> str:
    """The statements as they would be typed."""
    text = ""
    for statement in statements:
        text += f"{margin}{statement.line}\n"
        if statement.body is not None:
            text += script_text(statement.body, margin + "  ")
            if statement.alternative is not None:
                text += f"{margin}else\n{script_text(statement.alternative, margin + '  ')}"
            text += f"{margin}end\n"
    return text


def split_arguments(text: str) -> list[str]:
    """The arguments of a user command. Quotes keep words together, and stay."""
    return re.findall(r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.|\S)+""", text)


def substitute(line: str, arguments: list[str]) -> str:
    def argument(found: re.Match[str]) -> str:
        if found[1] == "c":
            return str(len(arguments))
        if found[1] == "s":
            return " ".join(arguments)
        if int(found[1]) >= len(arguments):
            raise DebuggerError(f"Missing argument {found[1]} in user function.")
        return arguments[int(found[1])]

    return re.sub(r"\$arg(c|s$|[0-9]{1,9})", argument, line)
