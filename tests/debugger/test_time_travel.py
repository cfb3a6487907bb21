"""Going back, and coming forward again to the same state."""

import os
import random
import re

import phpt
import pytest
from phps import on_both_engines, on_each_engine
from support import SAMPLES

CALLS = """<?php
function twice($n) {
    $r = $n * 2;
    return $r;
}
$a = twice(1);
$b = 5;
$a = twice($a);
echo $a, "\\n";
"""

OUTSIDE = """<?php
$seen = [microtime(), mt_rand(), fgets(STDIN), file_get_contents('data')];
file_put_contents('log', 'x', FILE_APPEND);
echo "once\\n";
$done = true;
"""

#: The oplines compared in each language test. ZDBG_THOROUGH also takes all the tests.
STRETCH = 400 if os.environ.get("ZDBG_THOROUGH") else 12
STATE = ("bt full", "output EG(vm_stack_top)", "output *execute_data", "output *opline")


@on_each_engine
def test_reverse_steps_at_the_php_level_also_after_the_end(client):
    zdbg = client(CALLS)
    zdbg("run")
    assert zdbg.lines("reverse-step", "reverse-next", "", "") == [9, 8, 7, 6]
    assert zdbg.lines("next 3", "reverse-step") == [9, 4]
    assert zdbg.lines("reverse-next", "reverse-finish") == [3, 8]
    assert "No more reverse-execution history." in zdbg("reverse-continue")
    assert zdbg.position() == 1


def test_reverse_steps_retrace_engine_steps(client):
    zdbg = client('<?php\n$s = "6";\n$a = $s + 5;\necho $a . $s;')
    zdbg("tbreak ZEND_ADD", "run")
    forward = [zdbg("step", "bt") for _ in range(25)]
    assert [zdbg("reverse-step", "bt") for _ in range(24)] == forward[-2::-1]


def test_reverse_next_and_finish_at_the_engine_level(client):
    zdbg = client('<?php\n$s = "6";\n$a = $s + 5;')
    zdbg("tbreak add_function")
    forward = zdbg.lines("run", "next", "next")
    assert zdbg.lines("reverse-next", "reverse-next") == forward[-2::-1]
    assert "\nZEND_ADD_SPEC_CV_CONST_HANDLER (" in zdbg("reverse-finish")


@on_both_engines
def test_reverse_continue_honours_breakpoints_and_their_conditions(client):
    zdbg = client("<?php\nfor ($i = 0; $i < 9000; $i++) {\n $s = 'a' . $i;\n}\n")
    zdbg("run", "break 3 if $i % 4000 == 1", "break concat_function if op2->value.lval == 77")
    assert [zdbg("rc", "php $i") for _ in range(4)] == ["8001\n", "4001\n", "77\n", "1\n"]
    assert zdbg("continue", "php $i") == "77\n"


@pytest.mark.parametrize("watched", ["$a", "$a.value.lval", "-l $a.value.lval"])
@on_both_engines
def test_a_watchpoint_finds_the_opline_that_last_changed_a_value(client, watched):
    zdbg = client(CALLS)
    zdbg("tbreak 9", "run", f"watch {watched}")
    assert "Old value = 4\nNew value = 2\n{main} () at test.php:8" in zdbg("rc")
    assert zdbg("php $a") == "2\n"
    assert zdbg.lines("rc", "continue", "continue") == [6, 6, 8]


@on_both_engines
def test_watching_memory_that_is_made_during_the_search(client):
    zdbg = client(
        "<?php\nfor ($i = 0; $i < 500; $i++);\n$s = str_repeat('a', 3);\n$t = $s;\n"
        "for ($i = 0; $i < 500; $i++);\necho $s;"
    )
    zdbg("tbreak 6", "run", "watch -l $s.value.str->gc.refcount")
    assert "Old value = 2\nNew value = 1\n{main} () at test.php:4" in zdbg("rc")


@on_each_engine
def test_a_replay_sees_the_same_outside_and_does_not_touch_it(client, tmp_path):
    (tmp_path / "data").write_text("first")
    zdbg = client(OUTSIDE)
    zdbg("break 5")
    zdbg.send("run")
    assert "once" in zdbg("typed")
    seen = zdbg("php $seen") + zdbg("output $seen.value.arr")
    (tmp_path / "data").write_text("second")
    assert "once" not in zdbg("record goto begin", "continue")
    assert zdbg("php $seen") + zdbg("output $seen.value.arr") == seen
    assert "typed" in seen and (tmp_path / "log").read_text() == "x"


def test_a_change_in_the_past_starts_a_future_that_replays_too(client):
    zdbg = client(CALLS)
    assert "4\n" in zdbg("run")
    zdbg("tbreak 7", "rc")
    assert "a new future starts" in zdbg("set var $a.value.lval = 50")
    assert "100\n" in zdbg("continue")
    zdbg("record goto begin", "tbreak 7", "tbreak 9")
    assert zdbg("continue", "php $a") == "2\n"
    assert zdbg.lines("next") == [8]
    assert zdbg("continue", "php $a") == "100\n"


@on_both_engines
def test_scripts_and_values_go_back_with_the_user(client):
    zdbg = client(CALLS)
    zdbg("tbreak 9", "run", "p 41", "set $k = 0", "display $k")
    for line in ("while $k < 3", "reverse-stepi", "set $k++"):
        zdbg.send(line)
    assert zdbg("end").count("$k = ") == 3
    assert zdbg("p $1 + $k") == "$2 = 44\n"


def test_checkpoints_are_bounded(client):
    zdbg = client("<?php\nfor ($i = 0; $i < 60; $i++) {\n $x = $i;\n}\n")
    zdbg("break 3")
    for line in ("commands", "silent", "set var $x.value.lval = 1", "continue"):
        zdbg.send(line)
    zdbg("end", "run", "delete")
    assert len(zdbg.processes()) < 40
    assert zdbg.position("Lowest") > 1
    assert "No more reverse-execution history" in zdbg("rc")


def state(zdbg):
    """A temporary on the C stack has no address until it is looked at."""
    return re.sub(r"0x7fffffff\w+", "stack", zdbg("state"))


def states(zdbg, move, count):
    return [(state(zdbg), zdbg(move))[0] for _ in range(count)]


def check_round_trip(zdbg, script, stretch, seed):
    zdbg(f"file {script}", "run")
    end, choose = zdbg.position("Highest"), random.Random(seed)
    first = choose.randint(1, max(end - stretch, 1))
    count = min(stretch, end - first)
    if count < 2:
        return
    # A fresh run, so that the first pass is no replay.
    zdbg("tbreak execute_ex", "run", f"stepi {first}", "level php")
    forward = states(zdbg, "stepi", count)
    backward = [(zdbg("reverse-stepi"), state(zdbg))[1] for _ in range(min(count, 2))]
    assert backward == forward[:-3:-1], script
    zdbg(f"record goto {first}")
    assert states(zdbg, "stepi", count) == forward, script


@pytest.fixture
def traveller(client):
    def start(*options):
        zdbg = client(None, *options)
        for line in ("define state", *STATE):
            zdbg.send(line)
        zdbg("end", "set stop-on-error off", "set args < /dev/null")
        return zdbg

    return start


@on_both_engines
def test_forward_back_and_forward_again_over_the_samples(traveller):
    zdbg = traveller()
    for script in sorted(SAMPLES.glob("*.php")):
        check_round_trip(zdbg, script, max(STRETCH, 150), script.name)


@on_both_engines
def test_forward_back_and_forward_again_over_the_language_tests(traveller, tmp_path):
    cases = [case for case in phpt.collect("language") if len(case.options) == 2]
    zdbg = traveller(*cases[0].options)
    for case in cases if STRETCH > 12 else random.Random(7).sample(cases, 20):
        script = tmp_path / f"{case.name.replace('/', '-')}.php"
        script.write_bytes(case.code)
        check_round_trip(zdbg, script, STRETCH, case.name)


def test_going_back_before_the_first_opline(client):
    zdbg = client(CALLS)
    zdbg("break zend_compile_top_stmt", "run")
    forward = [(zdbg("bt"), zdbg("continue"))[0] for _ in range(4)]
    depths = [zdbg("rc", "bt").count("\n") for _ in range(4)]
    assert depths == [frames.count("\n") for frames in reversed(forward)]
    assert zdbg.position() == 0 and "No more reverse-execution history" in zdbg("rc")


def test_going_back_at_once_undoes_a_change_and_what_it_did_outside(client):
    zdbg = client("<?php\n$a = 1;\n$b = 2;\necho is_float(microtime(true)) ? 'whole' : 'broken';")
    zdbg("tbreak 3", "run", "php echo getcwd(); $a = 5;")
    assert "is undone" in zdbg("reverse-stepi")
    assert "whole[Inferior 1" in zdbg("continue")


def test_a_long_log_of_the_outside_still_replays(client):
    zdbg = client("<?php\nfor ($i = 0; $i < 450000; $i++)\n $t = microtime(true);\n$i = 0;")
    zdbg("tbreak 4", "run")
    last = zdbg("php $t")
    assert zdbg("reverse-stepi 1000", "tbreak 4", "continue", "php $t") == last


def test_reverse_steps_retrace_a_handler_whose_locals_are_set_out_of_order(client):
    zdbg = client("<?php\nclass A { public $p; }\n$a = new A;\necho $a->p;")
    zdbg("tbreak ZEND_FETCH_OBJ_R", "run")
    forward = zdbg.lines(*["next"] * 7)
    assert zdbg.lines(*["reverse-next"] * 6) == forward[-2::-1]


def test_reverse_continue_to_a_breakpoint_in_a_macro(client):
    assert "Breakpoint 1, zend_hash_find (" in client(CALLS)("run", "break zend_hash_find", "rc")


def test_reverse_steps_tell_the_turns_of_a_loop_in_the_engine_apart(client):
    zdbg = client("<?php\nclass A { public $a, $b, $c; }\nnew A;")
    zdbg("tbreak object_properties_init", "run")
    forward = zdbg.lines(*["step"] * 10)
    assert zdbg.lines(*["reverse-step"] * 9) == forward[-2::-1]


def test_reverse_finish_from_a_handler_in_hot_code(client):
    zdbg = client("<?php\nfunction f() {}\nfor ($i = 0; $i < 90000; $i++) f();")
    for count in (150_000, 150_001, 150_002, 150_003):
        zdbg("start", f"stepi {count}", "level engine")
        assert "\nexecute_ex (" in zdbg("reverse-finish")
