"""Syntax from later versions gets PHP 7.0's error, and a note that names it."""

import pytest
from support import run_php

from zdbg.targets.builtin.too_old import may_need_later_php
from zdbg.vm.syntax.errors import PhpSyntaxError
from zdbg.vm.syntax.parser import parse

NEWER = [
    ("function f(?int $a) {}", "nullable types", "7.1"),
    ("function f(): ?A\\B {}", "nullable types", "7.1"),
    ("[$a, $b] = f();", "[] destructuring assignments", "7.1"),
    ("[, [$a], $b] = f();", "[] destructuring assignments", "7.1"),
    ("['k' => $a] = f();", "[] destructuring assignments", "7.1"),
    ("foreach ($x as $k => [$a, $b]) {}", "[] destructuring assignments", "7.1"),
    ("list('k' => $a) = f();", "keys in list()", "7.1"),
    ("list($k => $a) = f();", "keys in list()", "7.1"),
    ("class A { private const B = 1; }", "class constants with a visibility", "7.1"),
    ("try {} catch (A | B $e) {}", "catch blocks for several classes", "7.1"),
    ('echo "$a[-1]";', "negative offsets in strings", "7.1"),
    ("use A\\{B, C,};", "trailing commas in grouped use", "7.2"),
    ("list($a, &$b) = $c;", "references in list()", "7.3"),
    ("f(1, 2,);", "trailing commas in calls", "7.3"),
    ("echo <<<A\n  text\n  A;\necho 1;\n", "indented or inline heredoc endings", "7.3"),
    ("f(<<<'A'\ntext\nA, 2);\n", "indented or inline heredoc endings", "7.3"),
    ("$f = fn($x) => $x;", "arrow functions", "7.4"),
    ("array_map(static fn(int $x, &$y): int => 1, $a);", "arrow functions", "7.4"),
    ("class A { public int $a = 1; }", "typed properties", "7.4"),
    ("class A { private static ?\\B $a; }", "typed properties", "7.4"),
    ("class A { protected array $a; }", "typed properties", "7.4"),
    ("$a ??= 1;", "??= assignments", "7.4"),
    ("$a = [1, ...$b];", "spread operators in arrays", "7.4"),
    ("$a = 1_000;", "underscores in numbers", "7.4"),
    ("function f(int|string $a) {}", "union types", "8.0"),
    ("function f(): int|false {}", "union types", "8.0"),
    ("echo match ($a) { 1, 2 => 'x', default => 'y' };", "match expressions", "8.0"),
    ("echo match (true) { default => 1 };", "match expressions", "8.0"),
    ("$a?->b;", "nullsafe ?-> operators", "8.0"),
    ("f(1, name: 2);", "named arguments", "8.0"),
    ("f(array: $a);", "named arguments", "8.0"),
    (
        "class A { function __construct(private int $a) {} }",
        "promoted constructor parameters",
        "8.0",
    ),
    ("function f($a, $b = [],) {}", "trailing commas in parameters", "8.0"),
    ("$a = $b ?? throw new E;", "throw expressions", "8.0"),
    ("class A { function f(): static {} }", "static return types", "8.0"),
    ("try {} catch (E) {}", "catch blocks without a variable", "8.0"),
    ("function f(#[Secret] $a) {\n}", "attributes", "8.0"),
    ("#[Route(\n  '/a'\n)]\nfunction f() {}", "attributes", "8.0"),
    ("namespace App\\List;", "keywords in namespace names", "8.0"),
    ("new ('A' . 'B');", "expressions after new or instanceof", "8.0"),
    ("enum Suit: string { case A = 'a'; }", "enums", "8.1"),
    ("class A { public readonly int $a; }", "readonly properties", "8.1"),
    ("$f = strlen(...);", "first-class callables", "8.1"),
    ("function f(A&B $a) {}", "intersection types", "8.1"),
    ("class A { final const B = 1; }", "final class constants", "8.1"),
    ("echo 0o17;", "octal numbers with 0o", "8.1"),
    ("final readonly class A {}", "readonly classes", "8.2"),
    ("function f((A&B)|null $a) {}", "intersections inside union types", "8.2"),
    ("class A { const int B = 1; }", "typed class constants", "8.3"),
    ("echo A::{$b};", "dynamic class constant names", "8.3"),
    ("new A()->b();", "calls on new without brackets", "8.4"),
    ("class A { public int $a { get => 1; } }", "property hooks", "8.4"),
    ("class A { private(set) int $a; }", "properties with asymmetric visibility", "8.4"),
]


def note_for(code):
    with pytest.raises(PhpSyntaxError) as caught:
        parse(code.encode(), in_code=True)
    return caught.value.note


@pytest.mark.parametrize(("code", "feature", "version"), NEWER)
def test_the_feature_is_named(code, feature, version):
    assert note_for(code) == f"{feature} need PHP {version}; zdbg runs the PHP 7.0 engine"
    assert may_need_later_php(f"<?php\n{code}".encode())


@pytest.mark.parametrize(
    "code",
    [
        "$a = 1\n$b = 2;",
        "$a[1] = 2 3;",
        "f()\nuse A\\B;",
        "class A { const B = 1\npublic static $c = 2; }",
        "echo 'fn($x) => 1' 2;",
        "echo <<<A\ntext\nA;\necho 1 2;",
        "f($a ? b : c d);",
    ],
)
def test_an_ordinary_slip_gets_no_note(code):
    assert note_for(code) is None


def test_the_error_comes_with_its_note(tmp_path):
    output = run_php(tmp_path, "<?php\n$f = fn($x) => $x;\n")
    assert sorted(filter(None, output.splitlines())) == [
        "Parse error: syntax error, unexpected '=>' (T_DOUBLE_ARROW) in test.php on line 2",
        "note: arrow functions need PHP 7.4; zdbg runs the PHP 7.0 engine",
    ]


def test_class_of_an_object_gets_a_note_but_a_dynamic_constant_does_not(tmp_path):
    assert "need PHP 8.0" in run_php(tmp_path, "<?php echo $a::class;")
    assert "note: " not in run_php(tmp_path, "<?php const C = $a::NAME;")
