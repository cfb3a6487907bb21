"""Runs the example sessions in README.md and docs/*.md, and compares what they print.

A session is a ```console block whose first line is `$ zdbg ARGUMENTS`. It runs at the top of the
checkout, and each `$ zdbg` line starts a new one. A line that starts with `(zdbg)` is typed at the
prompt, and one that starts with `>` directly after it continues that command. All other lines are
the output. A block that starts with `(zdbg)` goes on with the session before it on the page.

`...` matches anything, also across lines. Blank lines and the width of spaces do not count.
Addresses, process numbers and the engine's line numbers are masked, since they move. To show
something that cannot be run, use another kind of block, such as ```text.
"""

import re
import shlex
import shutil
from typing import NamedTuple

import pytest
from phps import found as usable
from support import ROOT, zdbg

PROMPT = "(zdbg)"
MASKS = {
    r"0x0*[57][0-9a-f]{11}\b": "ADDRESS",
    r"process \d+": "process N",
    r"(?m)(\.py:\d+\n)\d+\b": r"\1N",
    r"(\.py(?::|, line ))\d+": r"\1N",
    r"(?m)^\d+\b(?=.*\n=> \S+:\d)": "N",
}


class Session(NamedTuple):
    name: str
    arguments: list[str]
    #: What is typed and what that prints. The first is for starting up, with nothing typed.
    turns: list[list[str]]


def sessions_in(name, page):
    found = []
    for block in re.findall(r"(?ms)^```console\n(.*?)^```", page):
        runs = block.startswith(PROMPT)
        for line in block.splitlines():
            if line.startswith("$ "):
                words = shlex.split(line[2:], comments=True)
                if runs := words[0] == "zdbg":
                    found.append(Session(f"{name}-{len(found) + 1}", words[1:], [["", ""]]))
            elif runs:
                add_line(found[-1].turns, line)
    return found


def add_line(turns, line):
    if line.startswith(PROMPT):
        turns.append([line.removeprefix(PROMPT).strip() + "\n", ""])
    elif line.startswith(">") and turns[-1][0] and not turns[-1][1]:
        turns[-1][0] += line[1:] + "\n"
    else:
        turns[-1][1] += line + "\n"


def printed_by(session):
    """The output of each turn."""
    typed = "".join(typed for typed, _ in session.turns)
    options = ["-nx", "-q"] if typed else []
    done = zdbg(*options, *session.arguments, cwd=ROOT, stdin=typed.encode())
    text = done.stdout.decode().replace(f"{ROOT.resolve()}/", "")
    return [part.lstrip(">") for part in text.split(f"{PROMPT} ")][: len(session.turns)]


def masked(text):
    text = "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())
    for pattern, replacement in MASKS.items():
        text = re.sub(pattern, replacement, text)
    return text


def matches(shown, printed):
    pieces = (re.escape(piece.strip()) for piece in masked(shown).split("..."))
    return re.fullmatch(".*?".join(pieces), masked(printed), re.DOTALL) is not None


PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]
SESSIONS = [it for page in PAGES for it in sessions_in(page.name, page.read_text("utf-8"))]


@pytest.mark.parametrize("session", SESSIONS, ids=lambda session: session.name)
def test_session_prints_what_the_page_shows(session):
    if "--php" in session.arguments and usable(shutil.which("php")).version < (8, 0):
        pytest.skip("the pages show PHP 8")
    for (typed, shown), printed in zip(session.turns, printed_by(session), strict=True):
        assert matches(shown, printed), f"{PROMPT} {typed}prints:\n{printed}\nnot:\n{shown}"


def test_a_wrong_value_or_php_line_is_noticed():
    assert matches("$1 = 10\n...", "$1 = 10\nnote: more")
    assert matches("f () at a.py:3\n3  x = 1", "f () at a.py:4\n4\tx = 1")
    assert not matches("$1 = 10", "$1 = 100")
    assert not matches("$1 = 10", "$1 = 10\nnote: more")
    assert not matches("5\techo $a;", "6\techo $a;")
