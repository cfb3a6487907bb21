"""The tour file: a file of commands whose comments are commentary, and blank lines divide steps."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from zdbg.debugger.scripts import Statement, clean, joined_lines, read_statement, script_text
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError

_HEADER = re.compile(r"#\s*(script|engine):\s*(.*)")
_QUESTION = re.compile(r"#\s*predict:\s*(.*)")
_ENGINE = re.compile(r"builtin|any|php(?: \d{1,3}\.\d{1,3})?")


class Remark(NamedTuple):
    text: str
    #: Whether the reader is to answer it before the step goes on.
    is_question: bool = False


Step = list[Remark | Statement]


class Lesson(NamedTuple):
    title: str
    script: str
    #: "builtin", "any", "php", or "php" and the oldest version. Empty if the file does not say.
    engine: str
    steps: list[Step]


def script_beside(path: str) -> str:
    return f"{os.path.splitext(os.path.abspath(path))[0]}.php"


def parse_lesson(path: str, text: str) -> Lesson:
    title, header = "", {"script": script_beside(path), "engine": ""}
    steps: list[Step] = [[]]
    lines = joined_lines(text.lstrip("\ufeff"), keeps_comments=True)
    for raw, number in lines:
        line, place = clean(raw), f"{printable_text(path)}:{number}"
        if not line:
            steps.append([])
        elif not any(steps) and (found := _HEADER.fullmatch(line)):
            if found[1] == "engine" and not _ENGINE.fullmatch(found[2]):
                raise DebuggerError(f"{place}: the engine is builtin, any, php, or php 8.1 or so.")
            header[found[1]] = found[2]
        elif found := _QUESTION.fullmatch(line):
            steps[-1].append(Remark(_shown(found[1]), True))
        elif line.startswith("#") and number == 1:
            title = _shown(re.sub(r"^#\s*(\d+\. )?", "", line))
        elif line.startswith("#"):
            steps[-1].append(Remark(_shown(line[1:].strip())))
        elif line.split()[0] in ("tou", "tour"):
            raise DebuggerError(f"{place}: a tour cannot use the `tour` command.")
        else:
            steps[-1].append(read_statement(line, number, lambda: next(lines, None)))
    if not any(steps):
        raise DebuggerError(f"{printable_text(path)}: the tour has no steps.")
    script = os.path.join(os.path.dirname(os.path.abspath(path)), header["script"])
    return Lesson(title, os.path.normpath(script), header["engine"], [it for it in steps if it])


def _shown(text: str) -> str:
    return printable_text(text.replace("\t", " "))


def lesson_text(path: str, lesson: Lesson) -> str:
    """The file at `path` that gives the lesson."""
    head = f"# {lesson.title}\n# engine: {lesson.engine}\n"
    if lesson.script != script_beside(path):
        head += f"# script: {os.path.relpath(lesson.script, os.path.dirname(path) or '.')}\n"
    return "\n".join([head, *("".join(map(_line, step)) for step in lesson.steps)])


def _line(item: Remark | Statement) -> str:
    if isinstance(item, Statement):
        return script_text([item], "")
    return f"# {'predict: ' * item.is_question}{item.text}".rstrip() + "\n"
