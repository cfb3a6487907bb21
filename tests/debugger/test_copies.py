"""Where arrays are copied: `info copies` and `catch copy`."""

import re

from phps import on_both_engines, on_each_engine, on_one_php, opcache_options
from support import debug, write_script, zdbg

START = "<?php class B { public $p; static $s; } $o = new B;\n"
#: Each separates one array, whose size is the number of its line. Then its name and its holder.
SEPARATIONS = [
    ("$a = range(1, 2); $b = $a; $a[] = 1;", "$a", "$b"),
    ("$a = range(1, 3); $b = $a; unset($a[0]);", "$a", "$b"),
    ("$a = range(1, 4); $b = $a; sort($a);", "$a", "$b"),
    ("$a = range(1, 5); $b = $a; $a += [99 => 1];", "$a", "$b"),
    ("$a = range(1, 6); $b = $a; foreach ($a as &$r) {} unset($r);", "$a", "$b"),
    ("$a = range(1, 7); foreach ($a as $x) { $a[0] = 1; }", "$a", "temporary"),
    ("$o->p = range(1, 8); $b = $o->p; $o->p[] = 1;", "$o->p", "$b"),
    ("$a = [range(1, 9)]; $b = $a[0]; $a[0][1] = 1;", "$a[0]", "$b"),
    ("B::$s = range(1, 10); $b = B::$s; B::$s[1]++;", "B::$s", "$b"),
]
LOOP = """<?php
$a = range(1, 3);
for ($i = 0; $i < 5; $i++) {
    $b = $a;
    $a[] = $i;
}
echo "end\\n";"""


def rows(text):
    return [re.split(r"  +", line.strip()) for line in text.splitlines()[2:]]


@on_each_engine
def test_each_way_to_write_to_a_shared_array_is_found(tmp_path):
    code = START + "\n".join(line for line, *_ in SEPARATIONS)
    found = rows(debug(tmp_path, code, "run", "info copies")[-1])
    assert len(found) == len(SEPARATIONS)
    for number, (row, (_, name, holder)) in enumerate(
        zip(found[::-1], SEPARATIONS, strict=True), 2
    ):
        assert row[0].endswith(f":{number}")
        assert [*row[1:5], row[5].split()[0]] == ["1", str(number), str(number), name, holder]


@on_each_engine
def test_other_duplicates_are_no_separations(tmp_path):
    code = """<?php $a = range(1, 9); $b = $a; $c = $a + [99 => 1]; $c = array_merge($a, []);
        $c = new ArrayObject($a); $c = array_unique($a); $c = array_replace($a, [1]);
        $a = range(1, 9); usort($a, "strcmp"); $a[] = [1, 2, 3]; $e = []; $e[] = 1;
        $f = function () use ($a) {}; $f(); $c = get_defined_vars();"""
    assert debug(tmp_path, code, "run", "info copies")[-1] == "No copies so far.\n"


@on_one_php
def test_a_literal_is_named_as_the_other_holder(tmp_path, engine):
    script = write_script(
        tmp_path, "<?php function f($x) { $a = [1, 2]; $a[] = $x; return $a; } f(1);"
    )
    looks = "-nx", "-batch", "--php", engine.php.path, "-ex", "run", "-ex", "info copies", "--args"
    for options, holder in ([], b"literal of f()"), (opcache_options(engine.php), b"immutable"):
        assert holder in zdbg(*looks, "php", *options, script, cwd=tmp_path).stdout


@on_both_engines
def test_only_the_copies_before_this_moment_count(tmp_path):
    commands = "info copies", "break 5 if $i == 2", "run", "info copies", "continue", "info copies"
    back = "reverse-continue", "info copies", "p $i"
    early, _, _, some, _, whole, _, again, i = debug(tmp_path, LOOP, *commands, *back)
    assert "not being run" in early
    assert some == again and some.startswith("Copies so far: 2, of 7 elements.")
    assert whole.startswith("Copies so far: 5, of 25 elements.") and "2" in i


@on_both_engines
def test_copies_are_counted_across_a_change_or_said_to_be_forgotten(tmp_path, engine):
    commands = "tbreak 4 if $i == 2", "run", "php $a = range(1, 100);", "continue", "info copies"
    text = debug(tmp_path, LOOP, *commands)[-1]
    if engine.php:
        assert re.match(r"Copies since opline \d+: 3, of 303", text) and "history starts" in text
    else:
        assert text.startswith("Copies so far: 5, of 310 elements.")


@on_both_engines
def test_a_catchpoint_waits_for_its_size_and_its_condition(tmp_path):
    commands = "catch copy x", "catch copy 5 if $i != 3", "run", "continue", "reverse-continue"
    junk, _, first, second, back, i = debug(tmp_path, LOOP, *commands, "p $i")
    assert "Junk" in junk
    assert "Catchpoint 1 (array copied)" in first and "$a (5 elements) is also held by $b" in first
    assert "$a (7 elements)" in second
    assert "Catchpoint 1 (array copied)" in back and i.split()[-1] == "2"
