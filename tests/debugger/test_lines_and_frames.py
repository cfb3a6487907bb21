"""Steps stop only on lines that run, and frames have the names that PHP gives them."""

import random
import re

import pytest
from phps import on_both_engines, on_each_engine
from support import debug

FOREACH = """<?php
$pets = ["cat"];
foreach ($pets as $pet) {
    if ($pet == "dog") {
        echo "never printed\\n";
    }
}
echo "done\\n";
"""
#: `{}` is a block, and `V` a variable of the statement's own.
SHAPES = (
    ["if ($yes) {", "{}", "}"],
    ["if ($no) {", "{}", "}"],
    ["if ($no) {", "{}", "} elseif ($yes) {", "{}", "} else {", "{}", "}"],
    ["if ($no) {", "{}", "} elseif (abs($no)) {", "{}", "} else {", "{}", "}"],
    ["foreach ([1, 2] as V) {", "{}", "}"],
    ["foreach ([] as V) {", "{}", "}"],
    ["for (V = 0; V < 2; V++) {", "{}", "}"],
    ["while ($no) {", "{}", "}"],
    ["while (PHP_EOL == $yes || isset($unset)) {", "{}", "}"],
    ["if ($no) {", "{}", "} elseif (new stdClass && !empty($yes)) {", "{}", "}"],
    ["if ($no) {", "{}", "} elseif (LIMIT > $yes) {", "{}", "}"],
    ["if ($no) {", "{}", "} elseif (isset($yes, $no)) {", "{}", "}"],
    ["while (true) {", "{}", "if ($yes) break;", "{}", "}"],
    ["for (;;) {", "if ($yes) break;", "{}", "}"],
    ["for (V = 0;;) {", "if (V++) break;", "{}", "}"],
    ["do {", "{}", "} while ($no);"],
    ["switch ($yes + 1) {", "case 2:", "{}", "break;", "default:", "{}", "}"],
    ["try {", "{}", "} catch (Exception $e) {", "{}", "} finally {", "{}", "}"],
)
ECHO = 'echo "ran ", __LINE__, "\\n";'


def stops(printed):
    return [int(number) for number in re.findall(r"(?m)^(\d+)\t", "".join(printed))]


def block(rng, depth):
    lines = []
    for _ in range(rng.randint(1, 2)):
        shape = rng.choice(SHAPES) if depth and rng.random() < 0.8 else [ECHO]
        for line in shape:
            lines += block(rng, depth - 1) if line == "{}" else [line.replace("V", f"$v{depth}")]
    return lines


@on_each_engine
def test_next_passes_over_the_end_of_a_foreach(tmp_path):
    printed = debug(tmp_path, FOREACH, "break 3", "run", *["next"] * 3, *["reverse-next"] * 3)
    assert stops(printed) == [3, 4, 3, 8, 3, 4, 3]


@pytest.mark.parametrize(("seed", "motion"), list(enumerate(["next", "step"] * 2)))
@on_each_engine
def test_steps_stop_on_just_the_lines_that_run(tmp_path, engine, seed, motion):
    rng = random.Random(seed + sum(engine.version) - 7)
    lines = ["<?php", "$yes = 1; $no = 0; const LIMIT = 2;", *block(rng, 3), *block(rng, 3)]
    printed = "".join(
        debug(tmp_path, "\n".join(lines), "start", f"{motion} 1000", "reverse-next 1000")
    )
    printed, _, backwards = printed.partition("exited normally")
    assert backwards
    ran = [int(number) for number in re.findall(r"(?m)^ran (\d+)$", printed)]
    echoes = [number for number in stops([printed]) if lines[number - 1] == ECHO]
    assert set(echoes) == set(ran)
    assert {number for number in stops([backwards]) if lines[number - 1] == ECHO} == set(ran)
    assert all(echoes.count(number) <= ran.count(number) for number in ran)


@on_each_engine
def test_a_statement_that_shares_a_line_with_a_skipped_one_is_a_stop(tmp_path):
    code = "<?php\nif (!$argc)\n $a = 1; else $a++;\necho 3;"
    assert stops(debug(tmp_path, code, "start", "next", "next")) == [2, 3, 4]


@on_both_engines
def test_a_method_may_be_named_with_an_arrow(tmp_path):
    code = "<?php\nclass Till { function add() { return 1; } }\n(new Till)->add();"
    assert "Breakpoint 1, Till::add () at" in debug(tmp_path, code, "break Till->add", "run")[1]


@pytest.mark.parametrize("keyword", ["require", "include_once"])
@on_each_engine
def test_loaded_code_is_named_after_what_loaded_it(tmp_path, keyword):
    (tmp_path / "lib.php").write_text("<?php\neval('f();');\nreturn 5;")
    code = f"<?php\nfunction f() {{\n echo 1;\n}}\n{keyword} 'lib.php';\necho 2;"
    commands = "break f", "run", "bt", f"frame function {keyword}", "disassemble", "finish"
    _, _, frames, frame, oplines, finished = debug(tmp_path, code, *commands)
    assert frames.splitlines() == [
        "#0  f () at test.php:3",
        "#1  eval () at lib.php(2) : eval()'d code:1",
        f'#2  {keyword} ("lib.php") at lib.php:2',
        "#3  {main} () at test.php:5",
    ]
    assert frame.startswith(f'#2  {keyword} ("lib.php")')
    assert "INCLUDE_OR_EVAL" in oplines
    assert "{main} () at test.php:6" in finished and "Value returned is $1 = 5" in finished
