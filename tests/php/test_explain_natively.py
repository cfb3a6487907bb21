"""`explain` on a real PHP."""

import re

import pytest
from phps import on_each_php, on_one_php
from support import debug

from zdbg.cview.facts.recorded import recorded_facts
from zdbg.php.opcodes import later_meaning

#: Code, the opcode to explain, and what must be said.
CASES = [
    (
        "$a = range(1, 2); $b = $a; $b[] = 3;",
        "ASSIGN_DIM",
        "op1 is $b, a variable: IS_ARRAY [1, 2], refcount 2",
        "zend_array_dup (source=[1, 2])",
        "$b: [1, 2] -> [1, 2, 3]  (separated",
        "array [1, 2] at @: refcount 2 -> 1",
        "array [1, 2, 3] at @: a new copy of @, refcount 1",
        "Untouched:\n  $a = [1, 2]\nNext:\n  opline ",
    ),
    ('$s = "6"; $n = $s + 5;', "ADD", 'op1=$s "6", op2=5)', "*result = 11"),
    ("$n = 1; if ($n < 2) $n = 3;", "IS_SMALLER", "it jumps by itself", "Next:\n  opline "),
    ("$n = 1; if ($n != 1) $n = 3;", "IS_NOT_EQUAL", "JMPZ's own handler", "Next:\n  a jump to"),
    ("$n = 0; try { 1 % $n; } catch (Error $e) {}", "MOD", "throws DivisionByZeroError"),
    ("$n = -$missing;", "MUL", "raises E_", "missing"),
    (
        "$o = new class { function __toString() { echo 'in'; return 'x'; } }; $s = $o . 'y';",
        "CONCAT",
        "__toString(), before this opline ends",
        'prints "in"',
        'string "xy" at @: new',
    ),
    ("$t = [str_repeat('t', 3)]; unset($t);", "UNSET_CV", '"ttt" at @: refcount 1 -> 0, freed'),
    ("if (!$n) { class Late {} }", "DECLARE_CLASS", "declares class Late"),
    ("(function () { yield 1; })()->current();", "YIELD", "execute_ex returns"),
]


@on_each_php
def test_what_oplines_do(tmp_path):
    code = "<?php\n" + "".join(f"$_ = 0; {case[0]}\n" for case in CASES)
    steps = [
        (
            f"tbreak {line}",
            "continue" if line > 2 else "run",
            f"tbreak ZEND_{opcode}",
            "c",
            "explain",
        )
        for line, (_, opcode, *_) in enumerate(CASES, 2)
    ]
    shown = debug(tmp_path, code, *(command for step in steps for command in step))[4::5]
    for (_, _, *wanted), said in zip(CASES, shown, strict=True):
        said = re.sub(r"0x[0-9a-f]+", "@", said)
        assert all(it in said for it in wanted), said


@on_each_php
def test_the_outside_is_shut_off(tmp_path):
    code = (
        "<?php\n$f = fopen(__FILE__, 'r');\nfread($f, 5);\nfile_put_contents('paid', 1);\nexit(3);"
    )
    calls = [(f"tbreak {name}", "continue", "explain") for name in ("fread", "file_put_contents")]
    shown = debug(tmp_path, code, "start", *calls[0], *calls[1])
    assert '*return_value = "<?php"' in shown[3] and "from its start" in shown[3]
    assert "only pretended" in shown[6] and not (tmp_path / "paid").exists()


@on_one_php
def test_in_the_past_the_outside_answers_as_it_did(tmp_path):
    code = "<?php\necho bin2hex(random_bytes(4));\n$n = 1;"
    commands = "run", "tbreak ZEND_DO_ICALL", "rc", "explain", "tbreak ZEND_DO_ICALL", "rc"
    ran, _, _, later, _, _, earlier = debug(tmp_path, code, *commands, "explain")
    drawn = re.search(r'\*return_value = (".*")', earlier)[1]
    assert f"bin2hex({drawn})" in later and ran.strip()[:8] in later and "note: " not in earlier


@on_one_php
@pytest.mark.parametrize(
    ("callback", "wanted"),
    [("while (1);", "not finished after 100,000 oplines"), ("exit(3);", "with exit status 3")],
)
def test_a_handler_that_does_not_come_to_its_end(tmp_path, callback, wanted):
    code = f"<?php\narray_map(function () {{ {callback} }}, [1]);"
    assert wanted in debug(tmp_path, code, "b array_map", "run", "explain")[-1]


@pytest.mark.parametrize("version", ["7.4", "8.0", "8.1", "8.2", "8.3", "8.4", "8.5"])
def test_every_opcode_has_its_meaning(version):
    assert [name for name in recorded_facts(version).opcodes if not later_meaning(name)] == []
