"""A real PHP among other processes: its input, signals, children and crashes, and as a server."""

import os
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import support
from phps import on_each_php, on_one_php, opcache_options, require_extensions, run_plain
from support import ZDBG, debug, write_script

SCRIPTS = {
    "input": "echo fgets(STDIN); echo strlen(stream_get_contents(STDIN));",
    "a child's input": "passthru('cat'); echo system('exit 3', $status), $status;",
    "streams": "fwrite(STDERR, 'e'); echo str_repeat('o', 300000); exit(7);",
    "a closed stream": "fclose(STDIN); echo 1; fclose(STDOUT); fwrite(STDERR, 'e');",
    "a pipe to a child": """$p = proc_open('tr a b', [['pipe', 'r'], ['pipe', 'w']], $ends);
        fwrite($ends[0], 'aa'); fclose($ends[0]); echo fgets($ends[1]), proc_close($p);""",
    "a child's inheritance": "passthru('grep SigBlk /proc/self/status; ls /proc/self/fd');",
    "a fork": """if (!($pid = pcntl_fork())) { echo 'child'; exit(4); }
        pcntl_wait($status); echo pcntl_wexitstatus($status), pcntl_wait($status);""",
    "handled signals": """pcntl_async_signals(true);
        foreach ([SIGUSR1, SIGINT, SIGTERM, SIGHUP] as $s) {
            pcntl_signal($s, function ($s) { echo "got $s"; }); posix_kill(getmypid(), $s);
        }
        pcntl_signal(SIGALRM, function () { echo 'alarm'; }); pcntl_alarm(1); sleep(50);""",
    "a deadly signal": "echo 'a'; posix_kill(getmypid(), 15); sleep(50);",
    "another program": "echo 'a'; pcntl_exec('/bin/sh', ['-c', 'echo b; exit 5']);",
    "the time limit": "set_time_limit(1); for (;;);",
}


@on_one_php
@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_behaves_as_without_zdbg(tmp_path, engine, name):
    require_extensions(engine.php, *set(re.findall(r"(pcntl|posix)_", SCRIPTS[name])))
    script, typed = write_script(tmp_path, f"<?php {SCRIPTS[name]}"), b"one\n" + b"two" * 50000
    plain = run_plain(engine.php, script, input=typed)
    command = [*ZDBG, "-nx", *support.ENGINE, "-batch", "-ex", "run", script]
    done = subprocess.run(command, input=typed, capture_output=True, timeout=60)
    ending = rf"\[Inferior 1 \(process \d+\) exited with code 0{plain.returncode:o}\]\n"
    if plain.returncode < 0:
        ending = f"\nProgram terminated with signal {signal.Signals(-plain.returncode).name}.*"
    found = re.fullmatch(
        f"(.*){ending.replace('with code 00', 'normally')}", done.stdout.decode(), re.S
    )
    assert found and (found[1], done.stderr) == (plain.stdout.decode(), plain.stderr)


@on_one_php
@pytest.mark.parametrize("reading", ["echo fgets(STDIN);", "passthru('head -n 1');"])
def test_typed_input_reaches_the_script_and_its_children_once(client, reading):
    zdbg = client(f"<?php\n{reading}\n$done = 1;")
    zdbg("break 3")
    zdbg.send("run")
    assert "typed\n\nBreakpoint 1, " in zdbg("typed")
    assert zdbg("reverse-next", "continue").startswith("Continuing.\n\nBreakpoint 1, ")


@on_each_php
def test_a_crash_shows_its_frames_and_can_be_gone_back_from(client):
    zdbg = client(
        "<?php\nfunction dive($n) {\n return array_map('dive', [$n + 1]);\n}\n$a = 1;\ndive(0);",
        *("-d", "zend.max_allowed_stack_size=-1", "-d", "memory_limit=-1"),
    )
    stop = zdbg("run")
    assert "Program received signal SIGSEGV, Segmentation fault.\n" in stop
    assert "return array_map('dive'" in stop
    assert zdbg("bt -1").endswith("{main} () at test.php:6\n")
    assert "dive ($n=" in zdbg("reverse-finish")
    assert "received signal SIGSEGV" in zdbg("continue")
    assert "terminated with signal SIGSEGV" in zdbg("continue")
    assert zdbg("break 6", "rc", "info locals") == "$a = 1\n"


@on_one_php
def test_what_cannot_be_replayed_moves_the_start_of_the_history(tmp_path, engine):
    require_extensions(engine.php, "pcntl", "posix")
    code = """<?php
pcntl_signal(SIGUSR1, function () {});
posix_kill(getmypid(), SIGUSR1);
for ($i = 0; $i < 900; $i++);
"""
    _, back, end = debug(tmp_path, code, "run", "rc", "continue")
    assert re.search(r"note: the history starts at opline \d+: the script handled a signal", back)
    assert "exited normally" in end


@on_one_php
def test_a_run_without_history_says_why(tmp_path, engine):
    require_extensions(engine.php, "shmop")
    code = "<?php\n$m = shmop_open(0, 'c', 0600, 8); shmop_delete($m);\n$a = 1;\n$a = 2;"
    *_, back, shown, stepped, _ = debug(tmp_path, code, "b 3", "run", "rn", "info record", "n", "c")
    assert "shared memory" in back and "shared memory" in shown
    assert stepped == "4\t$a = 2;\n"


@on_one_php
@pytest.mark.parametrize("victim", ["front end", "session"])
@pytest.mark.parametrize("state", ["running", "stopped", "past"])
def test_no_process_outlives_a_kill(client, victim, state):
    zdbg = client("<?php\n$p = popen('sleep 500', 'r');\necho 'going';\nfor (;;) $i = 1;")
    session = int(zdbg("shell echo $PPID"))
    assert session in zdbg.processes()
    zdbg.send("run")
    zdbg.read(until=b"going")
    if state != "running":
        zdbg.interrupt()
    if state == "past":
        zdbg("reverse-stepi")
    os.kill(session if victim == "session" else zdbg.process.pid, signal.SIGKILL)
    if victim == "session" and state != "running":
        zdbg.send("bt")  # the front end is waiting for a line
    assert zdbg.has_gone()


@on_one_php
@pytest.mark.parametrize("past", [False, True])
def test_the_session_outlives_a_php_that_is_killed(client, past):
    zdbg = client("<?php\n$a = getmypid();\n$b = 1;\n$c = 1;")
    pid = int(zdbg("break 4", "run", "output $a.value.lval"))
    assert pid in zdbg.processes()
    if past:
        zdbg("reverse-next")
    os.kill(pid, signal.SIGKILL)
    assert "fault" not in zdbg("bt") + zdbg("info locals")
    assert "terminated with signal SIGKILL" in zdbg("delete", "continue")
    assert "Breakpoint 2, " in zdbg("break 3", "rc")
    assert "Breakpoint 2, " in zdbg("run")


def get(port, name):
    with socket.create_connection(("127.0.0.1", port), 60) as server:
        server.sendall(f"GET /?name={name} HTTP/1.0\r\n\r\n".encode())
        return server.makefile().read().splitlines()[-1]


@on_each_php
def test_breakpoints_and_the_history_hold_across_requests(client, tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "index.php").write_text("<?php\nrequire 'lib.php';\necho greet($_GET['name']);\n")
    library = '<?php\nfunction greet($name) {\n $text = "Hello $name";\n return $text;\n}\n'
    (site / "lib.php").write_text(library)
    zdbg = client(None)
    zdbg("break greet", "set environment PHP_CLI_SERVER_WORKERS=4")
    with socket.create_server(("127.0.0.1", 0)) as free:  # PHP 7.4 cannot choose one itself
        port = free.getsockname()[1]
    zdbg.send(f"run -d opcache.enable=0 -S 127.0.0.1:{port} -t site")
    zdbg.read(until=b"started\n")
    with ThreadPoolExecutor(1) as browser:
        pages = browser.map(get, [port] * 3, "abc")
        assert 'greet ($name="a") at lib.php:3' in zdbg.read()
        assert 'greet ($name="b") at lib.php:3' in zdbg("continue")
        assert 'greet ($name="a") at lib.php:4' in zdbg("delete", "break lib.php:4", "rc")
        (site / "lib.php").write_text(library.replace("Hello", "Goodbye"))
        assert '$name="b"' in zdbg("continue") and '"Hello b"' in zdbg("info locals")
        assert '$name="c"' in zdbg("continue") and '"Goodbye c"' in zdbg("info locals")
        assert "Goodbye" in zdbg("list")
        assert '$name="b"' in zdbg("rc") and "Hello" in zdbg("list")
        zdbg("delete")
        zdbg.send("continue")
        assert list(pages) == ["Hello a", "Hello b", "Goodbye c"]
    assert "SIGINT" in zdbg.interrupt()
    assert zdbg.position("Lowest") == 1
    assert '$name="c"' in zdbg("break greet", "rc")


@on_one_php
def test_the_script_is_unharmed_by_the_death_of_a_replay(client):
    zdbg = client("<?php\n$a = 1;\n$a++;\n$a++;\n$a++;\necho $a;")
    replay = int(zdbg("tbreak 4", "run", "break 6", "reverse-next", "info proc").split()[1])
    assert replay in zdbg.processes()
    os.kill(replay, signal.SIGKILL)
    stop = zdbg("continue")
    assert "going on from the present" in stop and "Breakpoint 2, " in stop
    assert zdbg.lines("reverse-next") == [5] and "4[Inferior 1" in zdbg("delete", "continue")


@on_one_php
def test_a_file_that_opcache_has_not_read_again_is_listed_as_it_runs(client, engine, tmp_path):
    (tmp_path / "lib.php").write_text("<?php\necho 'old';\n")
    code = """<?php require 'lib.php';
    file_put_contents('lib.php', "<?php\\necho 'new';\\n"); require 'lib.php';"""
    zdbg = client(code, *opcache_options(engine.php), "-d", "opcache.validate_timestamps=0")
    assert zdbg("break lib.php:2", "run", "continue").endswith("2\techo 'old';\n")
    assert "old[Inferior 1" in zdbg("continue")
