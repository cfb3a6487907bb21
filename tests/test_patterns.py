"""Python 3.11.0 to 3.11.4 mismatch a possessive repeat of a group, `(?:...)*+`.

That of an atomic group, `(?>...)*+`, is right on every Python.
"""

import ast
import re
import subprocess
import sys
from re import _constants as codes
from re import _parser

import pytest
from support import ROOT, run_php

SAFE = (codes.ATOMIC_GROUP, codes.LITERAL, codes.NOT_LITERAL, codes.IN, codes.ANY)
POSSESSIVE = r"(?:[*+?]|\{+[\d,]+\}+)\+"
#: A script that has every kind of pattern built which depends on data.
SCRIPT = r"""<?php $a = 1; // a comment ? with a mark
echo "a $a b {$a} $", ' it\'s ', <<<END
x $a
END;
echo ' ', implode('|', str_getcsv('a, "b ""c"" d",,e')), ' ', json_decode('"x\n\u00e9"');
echo ' ', preg_match('/[\w\]-]+/', 'a]'), (int) fnmatch('[!a]*', 'bc'), trim('-t-', '-');
echo sscanf('ab 12', '%[a-z] %d')[1];
"""
#: Loads all of zdbg, runs a script, and prints each pattern that zdbg had compiled.
RECORDER = """
import importlib, pkgutil, re, sys
patterns, compile = [], re._compile
def record(pattern, flags):
    compiled = compile(pattern, flags)
    if sys._getframe(2).f_globals["__name__"].startswith("zdbg"):
        patterns.append((compiled.pattern, compiled.flags))
    return compiled
re._compile = record
import zdbg
from zdbg.vm.sapi.cli import main
main(2, [b"php", b"test.php"])
for module in pkgutil.walk_packages(zdbg.__path__, "zdbg."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
print(ascii(patterns), file=sys.stderr)
"""


def repeats_a_group(tree):
    if isinstance(tree, tuple) and tree[0] is codes.POSSESSIVE_REPEAT:
        body = tree[1][2]
        if len(body) != 1 or body[0][0] not in SAFE:
            return True
    return isinstance(tree, tuple | list | _parser.SubPattern) and any(map(repeats_a_group, tree))


def is_suspect(fragment):
    """For text that may be only a part of a pattern, and so cannot be parsed."""
    opened = []
    pieces = rf"(?s)\\.|\[\^?\]?(?:\\.|[^]\\])*\]|\(\?>|\(|\)(?:{POSSESSIVE})?"
    for piece in re.findall(pieces, fragment):
        if piece[0] == "(":
            opened.append(piece)
        elif piece[0] == ")" and (opened.pop() if opened else "") != "(?>" and piece != ")":
            return True
    return False


def texts(path):
    """Its strings, with `%b` for what an f-string fills in."""
    source = path.read_text()
    if path.suffix == ".lark":
        yield from re.findall(r"(?<![/\"])/(?:\\.|[^/\n])+/", source)
        return
    pending = [ast.parse(source)]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.JoinedStr):
            yield "".join(v.value if isinstance(v, ast.Constant) else "%b" for v in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            yield node.value if isinstance(node.value, str) else node.value.decode("latin-1")
        else:
            pending += ast.iter_child_nodes(node)


@pytest.mark.parametrize(
    ("pattern", "wrong"),
    [
        (r"(?:a|bc)*+", True),
        (r"x(ab)++", True),
        (r"(?>(?:ab){1,2}+)", True),
        (r"a|(?:b\))?+", True),
        (r"(?>a|(?:bc))*+", False),
        (r"[)]*+\)++(?:ab)*", False),
    ],
)
def test_both_searches_know_the_mistake(pattern, wrong):
    assert repeats_a_group(_parser.parse(pattern)) == is_suspect(pattern) == wrong


def test_no_source_repeats_a_group_possessively():
    paths = [*ROOT.glob("zdbg/**/*.py"), *ROOT.glob("zdbg/**/*.lark")]
    assert len(paths) > 100
    assert [(path.name, text) for path in paths for text in texts(path) if is_suspect(text)] == []


def test_no_pattern_built_from_parts_does(tmp_path):
    (tmp_path / "test.php").write_text(SCRIPT + "if (0) `a $a`;")
    done = subprocess.run([sys.executable, "-c", RECORDER], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    patterns = set(ast.literal_eval(done.stderr.decode().splitlines()[-1]))
    assert len(patterns) > 20
    assert [it for it, flags in patterns if repeats_a_group(_parser.parse(it, flags))] == []


def test_what_such_patterns_read(tmp_path):
    assert run_php(tmp_path, SCRIPT) == 'a 1 b 1 $ it\'s x 1 a|b "c" d||e x\né 11t12'
