"""Sleeping and the time limit, when the debugger comes in between."""

import re
import sys

import pytest
import support
from support import debug, run_php


@pytest.mark.parametrize(
    ("wait", "result"),
    [
        ("sleep(2)", "0"),
        ("usleep(2000000)", "NULL"),
        ("time_nanosleep(2, 0)", "true"),
        ("time_sleep_until($start + 2)", "true"),
    ],
)
def test_a_sleep_goes_on_after_ctrl_c(client, wait, result):
    zdbg = client(f"""<?php $start = microtime(true); echo 'going'; var_export({wait});
    echo microtime(true) - $start > 1.99 ? " slept\\n" : " cut short\\n";""")
    zdbg.send("run")
    zdbg.read(until=b"going")
    assert "SIGINT" in zdbg.interrupt()
    assert f"{result} slept\n" in zdbg("continue")


def test_the_time_limit_spares_a_script_that_php_finishes(tmp_path):
    code = """<?php set_time_limit(1);
    $s = 0;
    for ($i = 0; $i < 1500000; $i++) $s += strlen("a$i");
    echo $s;"""
    assert run_php(tmp_path, code) == "10888890"


@pytest.fixture
def slow_php(monkeypatch):
    """The time limit reckons with a PHP no faster than zdbg, so that it is reached soon."""
    start = """if True:
        import runpy, zdbg.vm.runtime.request.time_limit as limit
        limit._TIMES_SLOWER_THAN_PHP = 1
        runpy.run_module("zdbg", run_name="__main__")"""
    monkeypatch.setattr(support, "ZDBG", [sys.executable, "-P", "-c", start])


@pytest.mark.usefixtures("slow_php")
@pytest.mark.parametrize("work", ["", "md5($long)"])
def test_the_time_limit_ends_a_replay_at_the_same_turn(tmp_path, work):
    code = f"""<?php set_time_limit(1); $long = str_repeat('x', 1000000);
    for ($i = 0; ; $i++) {work};"""
    look = ["php echo $i, 'turns'", "info record"]
    printed = debug(
        tmp_path, code, "catch error", "run", *look, "reverse-continue", "continue", *look
    )[1:]
    assert "Maximum execution time of 1 second exceeded" in printed[0]
    assert re.match(r"\d+turns", printed[1])
    assert printed[5] == printed[1]
    assert re.findall("Current.*", printed[6]) == re.findall("Current.*", printed[2]) != []


@pytest.mark.usefixtures("slow_php")
def test_the_debuggers_own_time_is_not_counted(tmp_path):
    code = """<?php set_time_limit(1);
    for ($i = 0; $i < 50000; $i++); echo 'done';"""
    busy = "php while (getrusage()['ru_utime.tv_sec'] < 2);"
    assert "done" in debug(tmp_path, code, "break 2", "run", "delete", busy, "continue")[-1]


def test_a_time_limit_set_from_the_debugger_counts_from_then(tmp_path):
    code = "<?php\nfor ($i = 0; $i < 100; $i++); echo 'done';"
    assert "done" in debug(tmp_path, code, "start", "php set_time_limit(1)", "continue")[-1]
