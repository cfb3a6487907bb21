"""Sessions recorded with gdb 13 on a debug build of PHP 7.0.12."""

import re
from pathlib import Path

import pytest
from support import zdbg

FOLDER = Path(__file__).parent / "transcripts"
MARK = "@@next@@"
#: What depends on the build, and what zdbg adds, in the order in which it is taken out.
UNCOMPARED = [
    (r"(?m)^(\d+\t|=> |note: ).*", ""),
    (r"(?m)^(0x\w+ in )?\w+ \(.*\) at \S+$", ""),
    (r"(?m)( \(.*\))? at \S+:\d+$|(?<=\d) at 0x.*|0x\w+ +in |process \d+", ""),
    (r"/\S*/(?=[\w-]+\.php)", ""),
    (r"0x[57]\w{11}\b", "ADDRESS"),
    (r"u2 = \{[^}]*\}", "u2"),
    (r"\{lval = \d+, dval = \S+, counted = ADDRESS[^}]*\}\}", "POINTER"),
    (r"value = (POINTER|\{[^}]*\}\})(?=, u1 = \{v = \{type = [0-3] )", "STALE"),
    (r"refcount = \d+(?=, u = \{v = \{type = 6 '\\006', flags = [237] )", "INTERNED"),
    (r"\(refcount=[01]\) string", "string"),
]


def comparable(printed):
    for pattern, replacement in UNCOMPARED:
        printed = re.sub(pattern, replacement, printed)
    return printed.split()


def exchanges(transcript):
    """Each command, with the lines of its block, and what gdb printed."""
    for part in re.split(r"(?m)^\(gdb\) ", transcript)[1:]:
        yield re.match(r"(?s)([^\n]*(?:\n>[^\n]*)*)\n?(.*)", part).groups()


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.txt")), ids=lambda path: path.stem)
def test_transcript(path):
    recorded = [pair for pair in exchanges(path.read_text()) if "not compared" not in pair[1]]
    words = [word for line, _ in recorded for word in ("-ex", f"echo \\n{MARK}\\n", "-ex", line)]
    done = zdbg("-nx", "-batch", *words, f"{path.stem}.php", cwd=FOLDER)
    printed = done.stdout.decode().split(MARK)[1:]
    for (line, expected), actual in zip(recorded, printed, strict=True):
        assert comparable(actual) == comparable(expected), line
