"""Runaway scripts end in a fatal error, also where the real PHP would crash."""

import subprocess
import sys

import pytest
from support import ZDBG, debug, run_php, write_script, zdbg

AT_SHUTDOWN = "<?php register_shutdown_function(function () { echo 'shut down'; });"


def fatal_error(folder, code, *options):
    done = zdbg("--run", *options, write_script(folder, AT_SHUTDOWN + code))
    assert done.returncode == 255
    assert done.stdout.endswith(b"shut down")
    return done.stdout.decode()


@pytest.mark.parametrize(
    "code",
    [
        "function f() { f(); } f();",
        "while (true) $a[] = 1;",
        "while (true) $a[] = new stdClass;",
        "$s = 'x'; while (true) $s .= $s;",
        "function g() { yield; } while (true) $a[] = g();",
        "function g() { yield from g(); } g()->current();",
        "while (true) $e = new Exception('', 0, $e ?? null);",
        "ob_start(); while (true) echo str_repeat('x', 999);",
    ],
)
def test_memory_limit(tmp_path, code):
    output = fatal_error(tmp_path, code, "-d", "memory_limit=2M")
    assert "Fatal error: Allowed memory size of 2097152 bytes exhausted" in output


def test_a_huge_string_meets_the_default_limit(tmp_path):
    output = fatal_error(tmp_path, "str_repeat('x', 1 << 40);")
    assert "Fatal error: Allowed memory size of 134217728 bytes exhausted" in output


GREEDY = ["function f() { f(); } f();", "while (true) $a[] = [$i++];", "while (true) $a[] = 1;"]


def run_capped(folder, megabytes, code, *options):
    if sys.platform == "darwin":
        pytest.skip("macOS does not cap the address space")
    capped = ["bash", "-c", f'ulimit -v {megabytes << 10} && exec "$@"', "bash", *ZDBG]
    command = [*capped, *options, write_script(folder, f"<?php $i = 0; {code}")]
    return subprocess.run(command, capture_output=True, timeout=120, check=False)


@pytest.mark.parametrize("code", GREEDY)
def test_the_default_limit_is_met_within_two_gigabytes(tmp_path, code):
    done = run_capped(tmp_path, 2000, code, "--run")
    assert b"Fatal error: Allowed memory size of 134217728 bytes exhausted" in done.stdout


@pytest.mark.parametrize("code", GREEDY)
@pytest.mark.parametrize("mode", [["--run"], ["-batch", "-ex", "run"]])
def test_a_system_out_of_memory_is_a_fatal_error(tmp_path, code, mode):
    done = run_capped(tmp_path, 250, code, "-d", "memory_limit=-1", *mode)
    assert b"Fatal error: Out of memory (allocated " in done.stdout
    assert done.stderr == b""


def test_cyclic_values_print_finitely(tmp_path):
    code = "<?php\n$a = [1]; $a[] = &$a; $o = new stdClass; $o->o = $o;\necho 1;"
    *_, array, instance, dumped = debug(
        tmp_path, code, "b 3", "r", "php $a", "php $o", "printzv &$o"
    )
    assert array.strip() == "[1, &*RECURSION*]"
    assert instance.strip() == "stdClass#1 {o: stdClass#1 *RECURSION*}"
    assert dumped.count("object(stdClass) #1") == 2


def test_a_script_can_lift_the_limit_and_memory_comes_back(tmp_path):
    code = """<?php ini_set('memory_limit', '-1'); $start = memory_get_usage();
        $s = str_repeat('x', 3 << 20); unset($s);
        var_dump(memory_get_usage() - $start < 9999, memory_get_peak_usage() > 3 << 20);"""
    assert run_php(tmp_path, code, "-d", "memory_limit=2M").split() == ["bool(true)"] * 2


@pytest.mark.parametrize(
    "code",
    [
        "function f() { array_map('f', [1]); } f();",
        "function f() { $a = [2, 1]; usort($a, 'f'); } f();",
        "$f = function () use (&$f) { $f->__invoke(); }; $f();",
        "class A { function __get($n) { return (new A)->$n; } } (new A)->x;",
        'class A { function __toString() { return "$this"; } } echo new A;',
        "class A { function __destruct() { new A; } } new A;",
        "function g() { foreach (g() as $v) yield; } g()->current();",
        "function h() { set_error_handler('h'); echo $nothing; } h();",
    ],
)
def test_endless_reentry(tmp_path, code):
    assert "Fatal error: Maximum nesting level of 10000 callbacks" in fatal_error(tmp_path, code)


@pytest.mark.parametrize(
    "code",
    [
        "function f() { $a = [2, 1]; if (more()) usort($a, 'f'); } f();",
        "function f() { if (more()) array_udiff([1], [2], 'f'); } f();",
        "class A { function __get($n) { if (more()) (new A)->$n; } } (new A)->x;",
        "class A { function __toString() { return more() ? strtr('a', ['a' => $this]) : ''; } }"
        " echo new A;",
        "function g() { if (more()) iterator_to_array(g()); yield; } g()->current();",
    ],
)
def test_the_documented_depth_is_reached(tmp_path, code):
    more = "function more() { return ++$GLOBALS['depth'] < 9999; }"
    assert run_php(tmp_path, f"<?php $depth = 0; {more} {code} echo $depth;") == "9999"


def test_endless_recursion_through_built_ins_alone(tmp_path):
    code = "$f = 'call_user_func_array'; $a = [$f, &$a]; $f($f, $a);"
    assert "Fatal error: Maximum nesting level of" in fatal_error(tmp_path, code)


def test_time_limit(tmp_path):
    output = fatal_error(tmp_path, "set_time_limit(1); while (true);")
    assert "Fatal error: Maximum execution time of 1 second exceeded" in output


def test_long_chains_of_generators_and_exceptions_are_freed(tmp_path):
    code = """<?php function g($n) { if ($n) yield from g($n - 1); else yield 'bottom'; }
        echo g(5000)->current();
        for ($i = 0; $i < 5000; $i++) $e = new Exception('', 0, $e ?? null);
        unset($e); echo ' freed';"""
    assert run_php(tmp_path, code) == "bottom freed"
