"""Fused code does exactly what the single handlers do, and gives way to the debugger."""

import subprocess
import sys
from pathlib import Path

import pytest
from support import debug, write_script

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))
from programs import program  # noqa: E402

LOOP = """<?php
function twice($n) { return 2 * $n; }
$sum = 0;
$shared = [1];
for ($i = 0; $i < 30000; $i++) {
    $sum += twice($i) + 5;
    if ($i == 20000) {
        echo $i, "\\n";
    }
    if ($i == 25000) { $copy = $shared; $copy[] = 2; }
}
echo "$sum\\n";
"""


def observe(mode, script):
    command = [sys.executable, str(HERE / "observe.py"), mode, str(script)]
    return subprocess.run(command, capture_output=True, check=True, timeout=120).stdout


@pytest.mark.parametrize("seed", range(12))
def test_same_output_counts_and_addresses(seed, tmp_path):
    script = write_script(tmp_path, program(seed))
    plain = observe("off", script)
    assert plain.endswith(b"fused: False\n")
    assert observe("eager", script) == plain.replace(b"fused: False", b"fused: True")


def test_breakpoint_set_inside_a_hot_loop(tmp_path):
    *_, stop, value = debug(tmp_path, LOOP, "b 8", "r", "b 2", "c", "p $n.value.lval")
    assert "Breakpoint 2, twice" in stop
    assert value.startswith("$1 = 20001")


def test_breakpoint_on_a_function_that_hot_code_has_inlined(tmp_path):
    commands = ["b 8", "r", "b add_function", "c", "bt 2", "p op2->value.lval"]
    *_, backtrace, value = debug(tmp_path, LOOP, *commands)
    assert "ZEND_ASSIGN_ADD_SPEC_CV_TMPVAR_HANDLER" in backtrace
    assert value.startswith("$1 = 40007")


def test_changed_literal_reaches_hot_code(tmp_path):
    literal = "EX(func)->op_array.literals[{}].value.lval"
    found = debug(tmp_path, LOOP, "b 8", "r", *(f"p {literal.format(n)}" for n in range(8)))
    five = next(n for n, text in enumerate(found[2:]) if text.splitlines()[0].endswith("= 5"))
    *_, end = debug(tmp_path, LOOP, "b 8", "r", f"set var {literal.format(five)} = 6", "c")
    assert str(sum(2 * i + 5 + (i > 20000) for i in range(30000))) in end
