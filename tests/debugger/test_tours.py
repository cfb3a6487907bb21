import os
import re
from pathlib import Path

import pytest
import support
from phps import on_each_php
from support import SAMPLES, debug, zdbg

from zdbg.debugger.tours import samples

#: What each tour's commentary says that the reader will see, in order.
CLAIMS = {
    "val": ["= 4 '\\004'", "= 10\n", "= 6 '\\006'", "= 11\n", '= "Hello World"'],
    "handlers": ["= 970", "ASSIGN_SPEC_CV_CV", "= 16 '", "<ZEND_ASSIGN_SPEC_CV_CONST_HANDLER>"],
    "add": ["= 6 '", "= 4 '", "Value returned is $3 = 4", "*lval = 6", 'string(1) "6"'],
    "instanceof": ["instanceof_class (", "= 1\n", "instanceof_interface (", "not a subtype"],
    "subtypes": ["true, after 5 comparisons", "table[4] is empty", "list of A: [Runs, Walks]"],
    "cow": ["refcount 1 -> 2", "refcount 3\n", "(separated", "$b[1]: 2 -> 8", "7\t$b[0] = 9;"],
    "references": ["new, refcount 2", "= 10 '", "refcount 1\n", "1 -> 100", "$copy[0]", "100\n"],
    "foreach": ["$list[0]: 1 -> &1", "$list[2] ", "$list[2]: 30 -> 10", "10 20 20"],
    "comparison": ["*dval = 0.0", "(true)", "(false)", 'str="abc"', "(true)", "(false)"],
    "packed": [
        "no buckets -> packed",
        "= -2",
        "= 2\n",
        "= 1\n",
        "-> hashed",
        "= -8",
        "= 1\n",
        "= 0\n",
    ],
    "closures": ["$total: 0 -> &0", "refcount 2\n", "$step = 1\n", "refcount 3\n"],
    "generators": ["the frame of countdown()", "zend_generator_resume", "= 1\n", "*) 0x0"],
    "collisions": [
        "= 9223372036860638116",
        "= 9223372036860638116",
        "┌ bucket 2 ─┐\n│ -1        empty │    │ next    ●─────▶┌ bucket 1",
        "│ -8            ●─────▶┌ bucket 2",
        "●─────▶┌ bucket 1",
        "●─────▶┌ bucket 0",
        "holes         1",
    ],
    "frames": ["= 16", "+96 $width", "+112 $height", "+192 argument 3", "= 96", "= 112", "T3 "],
    "compiling": ["ZEND_ADD", "ZEND_MUL", "$price    6", "GREATER", "IS_SMALLER  10", "CV_CONST"],
    "leak": ["Job               20", "No new garbage", "Events::$listeners", "count 1\n", "No Job"],
    "cycles": [
        "runs Node::__destruct()",
        "[cycle]",
        "free: 2 objects",
        "0, freed",
        "= 0\n",
        "GC_GREY",
        "WHITE",
        "No garbage",
    ],
}


@pytest.mark.parametrize("name", [sample.name for sample in samples() if sample.name != "php8"])
def test_a_tour_plays_to_its_end_and_shows_what_it_says(tmp_path, name):
    play(tmp_path, name, CLAIMS[name])


@on_each_php
def test_the_leak_is_found_on_a_real_php(tmp_path):
    play(tmp_path, "leak", CLAIMS["leak"])


@on_each_php
def test_the_tour_of_php_8(tmp_path, engine):
    engine.needs(8, 0)
    packed = "┌ zvals" if engine.version >= (8, 2) else "┌ buckets"
    empty = ["<zend_empty_array>"] * 3 + ["= 0 '", "= 2\n", "array(0) uncounted", "array(1) rc 1"]
    typed = ['val = "n"', "held by property Counter::$n of type int\n1\n"]
    play(tmp_path, "php8", [engine.php.release, "= 32\n", "= 16\n", packed, *empty, *typed])


def test_without_php_8_its_tour_says_so(tmp_path):
    done = zdbg("-nx", "-batch", "-ex", "tour php8", env={**os.environ, "PATH": str(tmp_path)})
    assert done.returncode and done.stdout.startswith(b"This tour needs PHP 8.0 or later: ")


def play(tmp_path, name, claims):
    done = zdbg("-nx", "-batch", *support.ENGINE, "-ex", f"tour {name}", cwd=tmp_path)
    text = rest = re.sub(r"(?m)^# .*\n", "", done.stdout.decode())
    # An error would drop the commands that follow it.
    assert done.returncode == 0 and "exited normally]\n[End of the tour." in text, text
    for claim in claims:
        assert claim in rest, f"{claim!r} in\n{text}"
        rest = rest.partition(claim)[2]


def test_each_sample_has_a_tour():
    assert {path.stem for path in SAMPLES.glob("*.php")} == {it.name for it in samples()}


def test_a_tour_is_an_ordinary_command_file():
    sample = samples()[0]
    assert b'= "Hello World"' in zdbg("-nx", "-batch", "-x", sample.tour, sample.script).stdout


def typed(*lines):
    text = zdbg("-nx", "-q", stdin="".join(f"{line}\n" for line in lines).encode()).stdout
    return text.decode().split("(zdbg) ")[1 : len(lines) + 1]


def test_enter_goes_on_a_step_at_a_time():
    steps = Path(samples()[0].tour).read_text().count("\n\n") + 1
    *pauses, last, after = typed("tour val", *[""] * steps)
    for number, text in enumerate(pauses, 1):
        assert text.endswith(f"[Step {number} of {steps}. Enter, or `tour next`, goes on.]\n")
    assert last.endswith("[End of the tour. Next: `tour handlers`.]\n")
    assert after == ""


def test_a_command_of_ones_own_between_two_steps():
    *_, looked, _, moved = typed("tour val", "", "p 1", "tour next", "n", "tour next")
    assert "[Step 3 of" in looked and "has moved" not in looked
    assert "note: the script has moved" in moved


def test_a_tour_takes_the_place_of_a_run(tmp_path):
    text = debug(tmp_path, "<?php echo 1;", "b execute_ex", "r", "tour add", "tour val")[2:]
    assert all("[End of the tour" in it and "execute_ex" not in it for it in text)


def test_mistakes():
    assert [text.splitlines()[0] for text in typed("tour nope", "tour next", "tour val 1")] == [
        'No tour named "nope".',
        "No tour is under way.",
        '"all" or nothing expected after the name.',
    ]
