"""The parser: precedence, line numbers, errors and limits. Expectations are PHP 7.0.12's."""

import random
import re
import subprocess
import sys

import pytest
from phpt import collect
from support import run_php

from zdbg.lalr.tables import Automaton
from zdbg.vm.syntax.errors import PhpSyntaxError
from zdbg.vm.syntax.export import zend_ast_export
from zdbg.vm.syntax.operators import PRECEDENCE
from zdbg.vm.syntax.parser import GRAMMAR_PATH, parse
from zdbg.vm.syntax.tokens import TOKEN_NAMES


def statements(code):
    return parse(code.encode(), in_code=True)[0].child


def shape(ast):
    if ast is None:
        return None
    value = ast.val.value if hasattr(ast, "val") else None
    return ast.kind, ast.attr, getattr(value, "val", value), [shape(child) for child in ast.child]


def error_in(code):
    with pytest.raises(PhpSyntaxError) as caught:
        statements(code)
    return caught.value


def test_only_the_dangling_else_is_left_to_shift():
    automaton = Automaton(GRAMMAR_PATH, PRECEDENCE)
    automaton.tables()
    assert automaton.conflicts == {"else", "elseif"}


@pytest.mark.parametrize(
    ("bare", "bracketed"),
    [
        ("1 - 2 - 3", "(1 - 2) - 3"),
        ("2 ** 3 ** 4", "2 ** (3 ** 4)"),
        ("-2 ** 2", "-(2 ** 2)"),
        ("-$a * 2", "(-$a) * 2"),
        ("1 . 2 + 3", "(1 . 2) + 3"),
        ("!$a = f()", "!($a = f())"),
        ("$x && $y = 1 || 2", "$x && ($y = (1 || 2))"),
        ("$a = 1 and 2", "($a = 1) and 2"),
        ("1 ? 2 : 3 ? 4 : 5", "(1 ? 2 : 3) ? 4 : 5"),
        ("$a ?? $b ?? 1 ?: 2", "($a ?? ($b ?? 1)) ?: 2"),
        ("!$a instanceof B", "!($a instanceof B)"),
        ("(int) $a instanceof B", "((int) $a) instanceof B"),
        ("1 & 2 == 3", "1 & (2 == 3)"),
        ("1 + print 2 + 3", "1 + (print (2 + 3))"),
        ("include 'a' or 1", "include ('a' or 1)"),
        ("yield 1 => 2 or 3", "(yield 1 => 2) or 3"),
        ("clone $a ** 2", "(clone $a) ** 2"),
        ("$$a['b']", "($$a)['b']"),
    ],
)
def test_precedence(bare, bracketed):
    assert shape(statements(f"{bare};")[0]) == shape(statements(f"{bracketed};")[0])


def test_a_node_without_children_is_on_the_line_of_the_last_token_read():
    assert statements("return\n\n;\n\n1;")[0].lineno == 3
    assert statements("[\n$a\n,\n$b];")[0].lineno == 3
    assert statements("if (1)\n2;\n\n3;")[0].lineno == 2


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_every_kind_of_newline_counts(newline):
    source = b"<?php\n/*\n*/ '\n'; <<<A\n\nA;\n// ?>\n\n<?php ".replace(b"\n", newline)
    assert parse(source)[1] == 9


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("echo 1 x", "'x' (T_STRING), expecting ',' or ';'"),
        ("1 == 2 == 3;", "'==' (T_IS_EQUAL)"),
        ("}", "'}', expecting end of file"),
        ("if (1) {", "end of file"),
        ("function f(int) {}", "'(int)' (int) (T_INT_CAST), expecting '('"),
        ("class A { x }", "'x' (T_STRING), expecting function (T_FUNCTION)"),
        ("$a = 'open\nended", "''open' (T_ENCAPSED_AND_WHITESPACE)"),
        ("1 " + "x" * 40, f"'{'x' * 30}' (T_STRING)"),
        (
            '"$a[ 1]";',
            "'' (T_ENCAPSED_AND_WHITESPACE), expecting identifier (T_STRING)"
            " or variable (T_VARIABLE) or number (T_NUM_STRING)",
        ),
    ],
)
def test_errors_are_in_bisons_words(code, message):
    error = error_in(code)
    assert (error.message, error.note) == (f"syntax error, unexpected {message}", None)


def test_a_bad_modifier_is_fatal():
    error = error_in("\nclass A { public private $a; }")
    assert (error.message, error.lineno, error.fatal) == (
        "Multiple access type modifiers are not allowed",
        2,
        True,
    )


def test_a_long_expression_runs(tmp_path):
    assert run_php(tmp_path, "<?php $a = 1; echo " + " + ".join(["$a"] * 3000) + ";") == "3000"


def test_endless_nesting_is_refused():
    assert statements("(" * 9000 + "1" + ")" * 9000 + ";")[0].val.value == 1
    error = error_in("(" * 10000)
    assert error.message == "memory exhausted"
    assert "nested too deeply" in error.note


def test_a_warm_start_does_not_import_lark():
    code = "import sys, zdbg.vm.syntax.parser as p; p.parse(b''); print('lark' in sys.modules)"
    runs = [subprocess.check_output([sys.executable, "-c", code]) for _ in range(2)]
    assert runs[1] == b"False\n"


def random_expression(rng, depth):
    if not depth:
        return rng.choice(["$a", "1", "'s'", "f($b)", "A::B", '"x{$c->d}y"', "[1 => $e]"])
    left, right = random_expression(rng, depth - 1), random_expression(rng, depth - 1)
    operator = rng.choice("+ - * ** . << & | ^ && || xor ?? < == === ?:".split())
    return rng.choice([f"({left} {operator} {right})", f"(~{left})", f"($v = {right})"])


def test_exported_expressions_parse_to_the_same_tree():
    rng = random.Random(1)
    for _ in range(200):
        [ast] = statements(random_expression(rng, 3) + ";")
        exported = zend_ast_export(b"", ast, b";", lambda number: b"%g" % number)
        assert shape(statements(exported.decode())[0]) == shape(ast)


def test_mutated_scripts_parse_or_get_a_message():
    rng = random.Random(2)
    scripts = [test.code for test in collect("language/syntax")]
    pieces = [token.encode() for token in TOKEN_NAMES]
    pieces += [
        b"'",
        b"?>",
        b"<?",
        b"/*",
        b"<<<A\n",
        b"\nA;\n",
        b"\\u{",
        b"09",
        b"\0",
        b"\xff",
        b"\r",
    ]
    refused = 0
    for _ in range(400):
        words = re.findall(rb"(?s)\w+|.", rng.choice(scripts))
        at = rng.randrange(len(words))
        words[at : at + rng.choice([0, 1, 3, len(words)])] = rng.sample(pieces, rng.randrange(3))
        source = b"".join(words)
        try:
            parse(source)
        except PhpSyntaxError as error:
            refused += 1
            assert 1 <= error.lineno <= len(source.splitlines()) + 1
    assert 100 < refused < 400
