"""Where the engine must agree with PHP 7.0.12 in ways that a `.phpt` file cannot show."""

import json
import os

import pytest
from support import debug, run_php, write_script, zdbg


def test_this_in_evaluated_code_carries_the_call_info(tmp_path):
    code = """<?php class A { function f() { eval('$copy = $this; echo $copy->p;'); } public $p; }
    (new A)->f();"""
    commands = "b ZEND_FETCH_OBJ_R_SPEC_CV_CONST_HANDLER", "run"
    shown = [f"p/x ((zval *)execute_data)[{slot}].u1.type_info" for slot in (6, 7)]
    copy, this = debug(tmp_path, code, *commands, *shown)[2:]
    assert copy.startswith("$1 = 0x1000c08")
    assert this.startswith("$2 = 0x1000c08")


def test_a_name_interned_in_place_stays_flagged_as_counted(tmp_path):
    code = "<?php use A\\B; $a = [B::class][0 * $argc]; echo $a; if (0) new B;"
    commands = "b ZEND_ECHO_SPEC_CV_HANDLER", "run", "next"
    shown = debug(tmp_path, code, *commands, "p z->u1.type_info", "p z->value.str->gc.refcount")
    assert [answer.split()[2] for answer in shown[3:]] == ["5126", "0"]


def test_a_function_that_zdbg_lacks_compiles_as_in_php(tmp_path):
    script = write_script(tmp_path, "<?php exec($a, $b); timezone_offset_get($a); made_up($a);")
    oplines = json.loads(zdbg("--dump", "--json", script).stdout)["opcodes"]
    assert [opline["handler"].partition("_SPEC")[0][5:] for opline in oplines] == [
        *("INIT_FCALL", "SEND_VAR", "SEND_REF", "DO_ICALL"),
        *("INIT_FCALL", "SEND_VAR", "DO_FCALL"),
        *("INIT_FCALL_BY_NAME", "SEND_VAR_EX", "DO_FCALL_BY_NAME"),
        "RETURN",
    ]


def test_a_script_may_supply_a_function_that_zdbg_lacks(tmp_path):
    code = """<?php
    try { exec(print 'not evaluated'); } catch (Error $e) { echo $e->getMessage(), "\n"; }
    if (!function_exists('exec')) {
        function exec($command, &$lines = null) { $lines = [$command]; return 'ran '; }
    }
    echo exec('ls', $lines), $lines[0], ' ', call_user_func('exec', 'ls');"""
    assert run_php(tmp_path, code, "--recount") == "Call to undefined function exec()\nran ls ran "


def test_a_generator_whose_root_php_would_have_freed_throws(tmp_path):
    code = """<?php function from($source) { yield from $source; }
    $middle = (function () { yield from from([1, 2]); })();
    $leaf = from($middle);
    $leaf->current();
    unset($leaf);
    try { $middle->next(); } catch (Exception $e) { echo get_class($e); }"""
    assert run_php(tmp_path, code, "--recount") == "ClosedGeneratorException"


def test_php_binary_is_the_running_program(tmp_path):
    assert os.access(run_php(tmp_path, "<?php echo PHP_BINARY;"), os.X_OK)


@pytest.mark.parametrize("name", ["open_basedir", "zend.multibyte", "extension"])
def test_a_setting_that_has_no_effect_says_so(tmp_path, name):
    output = run_php(tmp_path, "<?php echo 'ran';", "-d", f"{name}=1")
    assert output == f"note: zdbg's engine ignores the setting {name}, which PHP would act on\nran"


def test_a_script_is_told_too_unless_it_changes_nothing(tmp_path):
    code = "<?php ini_set('auto_detect_line_endings', '0'); ini_set('open_basedir', '.');"
    assert run_php(tmp_path, code).count("note: ") == 1


def test_logging_survives_an_unknown_time_zone(tmp_path):
    settings = "-d", "date.timezone=Nowhere", "-d", "log_errors=1", "-d", "error_log=log"
    run_php(tmp_path, "<?php error_log('said');", *settings)
    assert (tmp_path / "log").read_text().endswith(" UTC] said\n")


def test_counts_stay_right_in_random_trees_of_generators(tmp_path):
    """Chains join, run, throw and are dropped in any order, also where PHP reads freed memory."""
    code = """<?php
    function node($steps) {
        global $nodes;
        try {
            foreach ($steps as $step) {
                if ($step < 0) yield from node([0]);
                elseif (isset($nodes[$step])) yield from $nodes[$step];
                else yield $step;
            }
        } finally { $done = true; }
        return 1;
    }
    mt_srand(7);
    for ($round = 0; $round < 40; $round++) {
        $nodes = [];
        for ($i = 1; $i <= 6; $i++) $nodes[$i] = node([mt_rand(-1, $i - 1), mt_rand(-1, $i - 1)]);
        for ($turn = 0; $turn < 12; $turn++) {
            if (!isset($nodes[$i = mt_rand(1, 6)])) continue;
            try {
                switch (mt_rand(0, 7)) {
                    case 0: unset($nodes[$i]); break;
                    case 1: $nodes[$i]->throw(new Exception); break;
                    case 2: case 3: $nodes[$i]->next(); break;
                    default: $nodes[$i]->current();
                }
            } catch (Throwable $e) { unset($e); }
        }
    }
    echo 'done';"""
    assert run_php(tmp_path, code, "--recount") == "done"
