"""Interrupts, faults, and leaving nothing behind."""

import os
import re
import signal

import pytest
from phps import on_both_engines

ENDLESS = "<?php\necho 'going';\n$i = 0;\nwhile (true) {\n $i++;\n}\n"
SIGINT_MESSAGE = "\nProgram received signal SIGINT, Interrupt.\n"


def running(client, code=ENDLESS):
    zdbg = client(code)
    zdbg.send("run")
    zdbg.read(until=b"going")
    return zdbg


@pytest.mark.parametrize("wait", ["while (true);", "sleep(500);", "fgets(STDIN);"])
@on_both_engines
def test_ctrl_c_stops_a_script_whatever_it_waits_for(client, wait):
    zdbg = running(client, f"<?php\necho 'going'; {wait} echo 1;")
    assert zdbg.interrupt().startswith(SIGINT_MESSAGE + "{main} () at test.php:2")
    assert "killed" in zdbg("kill")


@pytest.mark.parametrize(
    "lines",
    [
        ["echo going", "while 1", "end"],
        ["echo going", "while 1", "if 1", "loop_continue", "end", "end"],
        ["start", "php echo 'going'; while (true);"],
    ],
)
@on_both_engines
def test_ctrl_c_ends_an_endless_command(client, lines):
    zdbg = client(ENDLESS)
    for line in ("define spin", *lines):
        zdbg.send(line)
    zdbg("end")
    zdbg.send("spin")
    zdbg.read(until=b"going")
    assert zdbg.interrupt().endswith("Quit\n")
    assert zdbg("p 1") == "$1 = 1\n"


def test_endless_recursion_of_commands_is_refused(client, tmp_path):
    (tmp_path / "self").write_text("source self\n")
    zdbg = client(ENDLESS)
    zdbg.send("define again\nagain")
    assert zdbg("end", "again") == "Max user call depth exceeded -- command aborted.\n"
    assert "depth exceeded" in zdbg("source self")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGHUP])
@on_both_engines
def test_no_process_outlives_a_front_end_that_is_killed(client, number):
    zdbg = running(client)
    assert len(zdbg.processes()) >= 3
    zdbg.process.send_signal(number)
    zdbg.process.wait()
    assert zdbg.has_gone()


@pytest.mark.parametrize("last", ["quit", None])
@on_both_engines
def test_no_process_is_left_after_going_back_and_leaving(client, last):
    zdbg = running(client)
    zdbg.interrupt()
    zdbg("reverse-stepi", "reverse-next")
    zdbg.send(last) if last else zdbg.process.stdin.close()
    assert zdbg.process.wait() == 0
    assert not zdbg.processes()


@on_both_engines
def test_a_closed_pipe_ends_zdbg_quietly(client):
    zdbg = client("<?php\nwhile (true) echo 'flood';")
    zdbg.send("run")
    zdbg.process.stdout.close()
    assert zdbg.process.wait() == 141
    assert zdbg.has_gone()


@on_both_engines
def test_kill_and_a_new_run_end_the_old_processes(client):
    zdbg = client(ENDLESS)
    zdbg("start", "next", "reverse-next", "start", "kill")
    assert len(zdbg.processes()) == 2
    assert zdbg("info record") == "No recording is currently active.\n"


def test_breakpoints_and_history_survive_the_death_of_the_engine(client):
    zdbg = client(ENDLESS)
    zdbg("start", "break 2", "p 42")
    engine = int(zdbg("shell echo $PPID"))
    assert engine in zdbg.processes()
    zdbg.send("continue")
    zdbg.read(until=b"going")
    os.kill(engine, signal.SIGKILL)
    assert "Program terminated with signal SIGKILL" in zdbg.read()
    assert zdbg("p $1") == "$2 = 42\n"
    assert "Breakpoint 2, " in zdbg("run")


def test_an_inconsistent_engine_ends_the_run_with_a_message(client):
    zdbg = client("<?php\n$a = 5;\necho count($a) . $a;\n")
    zdbg("break 3", "run", "set var $a.u1.v.type = 7")
    printed = zdbg("continue")
    assert "Traceback" not in printed and "Inferior 1" in printed
    assert "Breakpoint 1, " in zdbg("rc")
    assert zdbg("php $a") == "5\n"


def test_the_death_of_the_keeper_ends_zdbg_with_a_message(client):
    zdbg = client(ENDLESS)
    keeper = int(zdbg("shell echo $PPID"))
    assert keeper in zdbg.processes()
    zdbg("start")
    os.kill(keeper, signal.SIGSTOP)  # so that it dies with a message waiting for it
    zdbg.send("kill")
    zdbg.read(until=b"killed]\n")
    os.kill(keeper, signal.SIGKILL)
    zdbg.read(until=b"the debugger's process has ended.\n")
    assert zdbg.has_gone()


@on_both_engines
def test_ctrl_c_abandons_a_search_backwards(client):
    zdbg = running(client, "<?php\nfor ($i = 0; $i < 900000; $i++);\necho 'going';\nfor (;;);")
    zdbg.interrupt()
    position = zdbg("break ZEND_IS_SMALLER if 0", "info record").split("note")[0]
    zdbg.send("reverse-continue")
    zdbg.read(until=b"Continuing.\n")
    assert zdbg.interrupt() == "Quit\n"
    assert zdbg("info record").startswith(position)


def kill_checkpoints(zdbg, chosen):
    """The front end and the keeper are the oldest processes, and the active one is spared."""
    active = int(zdbg("shell echo $PPID"))
    spared = [active, zdbg.process.pid, os.getpgid(active)]
    if "--php" in zdbg.process.args:
        spared.append(int(re.search(r"process (\d+)", zdbg("info proc"))[1]))
    for pid in sorted(set(zdbg.processes()) - set(spared))[chosen]:
        os.kill(pid, signal.SIGKILL)
    zdbg("shell sleep 0.2")


COUNTING = "<?php\n$a = 1;\n$a++;\n$a++;\n$a++;\necho $a;"


@on_both_engines
def test_going_back_after_the_only_checkpoint_was_killed(client):
    zdbg = client(COUNTING)
    zdbg("tbreak 4", "run")
    kill_checkpoints(zdbg, slice(None))
    assert "history has been lost" in zdbg("reverse-next")
    assert zdbg.lines("next", "next", "reverse-next") == [5, 6, 5]
    assert "4[Inferior 1" in zdbg("continue")


def test_going_back_after_the_first_checkpoint_was_killed(client):
    zdbg = client(COUNTING)
    zdbg("tbreak 3", "tbreak 6", "run", "php $a = 10", "continue")
    kill_checkpoints(zdbg, slice(1))
    assert "a checkpoint was killed" in zdbg("reverse-next")
    assert "No more reverse-execution history" in zdbg("rc")
    assert "13[Inferior 1" in zdbg("continue")


def test_a_replay_does_not_pass_a_change_whose_checkpoint_was_killed(client):
    zdbg = client(COUNTING)
    zdbg("tbreak 4", "tbreak 6", "run", "php $a = 10", "continue", "record goto begin")
    kill_checkpoints(zdbg, slice(1, None))
    assert "has been lost.\n[Inferior 1" in zdbg("continue")
    assert "4[Inferior 1" in zdbg("run")


def test_the_death_of_the_engine_with_all_its_checkpoints(client):
    zdbg = client(ENDLESS)
    zdbg("start")
    kill_checkpoints(zdbg, slice(None))
    assert "Program terminated" in zdbg("shell kill -9 $PPID")
