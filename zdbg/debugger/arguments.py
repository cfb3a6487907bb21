"""Reads the kinds of argument that several commands take."""

from __future__ import annotations

import os
import re
from typing import IO

from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.system.files import replace_file, why_not_text

_LARGEST_FILE = 16 << 20


def count_argument(session: Session, argument: str) -> int:
    if argument.isascii() and argument.isdigit() and len(argument) < 19:
        return int(argument)
    return session.evaluate(argument).integer() if argument else 1


def rest_of_count(session: Session, name: str, argument: str) -> str | None:
    """The command that takes the steps after the first. None if there is not even one."""
    count = count_argument(session, argument)
    return None if count < 1 else f"{name} {count - 1}" if count > 1 else ""


def switch_argument(argument: str) -> bool:
    if argument in ("", "on", "1") or "yes".startswith(argument) or "enable".startswith(argument):
        return True
    if (
        argument in ("of", "off", "0")
        or "no".startswith(argument)
        or "disable".startswith(argument)
    ):
        return False
    raise DebuggerError('"on" or "off" expected.')


def unquoted(text: str) -> str:
    quote = text[:1]
    is_quoted = quote in ("'", '"') and text.find(quote, 1) == len(text) - 1
    return text[1:-1] if is_quoted else text


def file_argument(argument: str) -> str:
    return os.path.expanduser(unquoted(argument).replace("\0", ""))


def open_file(path: str, mode: str) -> IO[bytes]:
    try:
        return open(path, mode)
    except OSError as error:
        raise DebuggerError(f"{printable_text(path)}: {error.strerror}.") from None


def save_file(path: str, content: bytes) -> None:
    try:
        replace_file(path, content)
    except OSError as error:
        raise DebuggerError(f"{printable_text(path)}: {error.strerror}.") from None


def read_commands(path: str) -> str:
    with open_file(path, "rb") as file:
        content = file.read(_LARGEST_FILE)
    if b"\0" in content or len(content) == _LARGEST_FILE:
        reason = why_not_text(content) or "file format not recognized"
        raise DebuggerError(f"{printable_text(path)}: not a file of commands: {reason}.")
    return os.fsdecode(content)


def split_location(argument: str, separator: str) -> tuple[str, str, str]:
    """As `partition` with a pattern, but a quoted name at the start may hold the separator."""
    start = argument.find(argument[0], 1) + 1 if argument.startswith(("'", '"')) else 0
    if found := re.compile(separator).search(argument, start):
        return argument[: found.start()].strip(), found[0], argument[found.end() :].strip()
    return argument.strip(), "", ""


def split_condition(argument: str) -> tuple[str, str]:
    """What comes before `if`, and what comes after."""
    subject, _, condition = split_location(argument, r"(?:^|\s)if(?=[\s(])")
    return subject, condition


def pattern_argument(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """gdb's patterns spell a choice `\\|`; Python's spelling works too."""
    try:
        return re.compile(re.sub(r"\\([|()])", r"\1", pattern), flags)
    except (re.error, OverflowError, RecursionError) as error:
        raise DebuggerError(f"Invalid regexp: {getattr(error, 'msg', error)}") from None
