"""Recording a real php, and running its past again."""

import os
import random
import signal
import zlib

import pytest
from outside_programs import PROGRAMS, program
from phps import opcache_options, require_extensions, run_plain
from targets.native.tracing import (
    every,
    finish,
    go,
    op_array,
    own_children,
    step_to_line,
    until_exit,
    variable,
    word,
)

from zdbg.targets.native.process import events
from zdbg.targets.native.process.errors import ProcessError
from zdbg.targets.native.process.footprint import Footprint
from zdbg.targets.native.process.replay import Replay
from zdbg.targets.native.process.sandbox import Sandbox
from zdbg.targets.native.watchpoints.image import Image


def heap(process):
    """A digest of all that the process can write, apart from its C stack and what zdbg has added.

    That is Zend's heap and malloc's, every library's variables and opcache's memory.
    """
    digest = 0
    for start, end, permissions, _, path in process.tracee.memory.mappings():
        if "w" in permissions and start != process.program.stubs.counter and path != "[stack]":
            digest = zlib.crc32(process.tracee.memory.read(start, end - start), digest)
    return digest, process.written[:]


@pytest.mark.parametrize("name", [*PROGRAMS, "files with opcache"])
def test_the_heap_at_an_opline_is_the_same_however_it_is_reached(php, runs, tmp_path_factory, name):
    name, _, opcache = name.partition(" ")
    options = [*opcache_options(php), "-d", "opcache.memory_consumption=16"] if opcache else []
    code, chance = program(php, name), random.Random(name)
    folder = tmp_path_factory.mktemp("plain")
    (folder / "main.php").write_text("<?php " + code)
    plain = run_plain(php, *options, "main.php", cwd=folder, input=b"a\nb\n")

    present = runs.code(php, code, *options, stdin=b"a\nb\n")
    recording, moments = present.recording, {}
    present.stop_at = 0
    while isinstance(stop := present.resume(), events.Opline):
        moments[present.count] = heap(present)
        if chance.random() < 0.3:
            present.checkpoint()
        if chance.random() < 0.3:  # go back and return, in mid-run
            with Replay(chance.choice(recording.checkpoints)) as replay:
                assert replay.resume() == events.CaughtUp()
                assert heap(replay) == moments[present.count]
        present.stop_at += chance.randrange(1, 60)
    assert present.resume() == events.Exited(0, None)
    assert (recording.start, recording.reason, recording.broken) == (0, None, None)

    for count in chance.sample(sorted(moments), min(4, len(moments))):
        with Replay(
            chance.choice([c for c in recording.checkpoints if c.count <= count])
        ) as replay:
            replay.traps.report_compiles = True
            replay.breakpoints.add(replay.symbols["write"])
            for slot in chance.sample(range(len(replay.handlers)), 1000):
                replay.traps.add_handler(slot)
            replay.stop_at = count
            while not (isinstance(stop := replay.resume(), events.Opline) and stop.reached):
                assert not isinstance(stop, events.Diverged | events.CaughtUp)
                if isinstance(stop, events.Opline):
                    replay.traps.add(stop.opline, op_array(replay, stop))
                elif chance.random() < 0.3:
                    replay.checkpoint()
            assert heap(replay) == moments[count]
    with Replay(recording.checkpoints[0]) as replay:
        replay.breakpoints.add(replay.symbols["abort"])
        assert replay.resume() == events.CaughtUp()
        assert replay.position == recording.end
        assert replay.written == present.written == [0, len(plain.stdout), len(plain.stderr)]
    assert (runs.out, runs.err) == (plain.stdout.decode(), plain.stderr.decode())
    assert (runs.folder / "journal").read_text() == (folder / "journal").read_text()


def test_the_present_goes_on_with_the_stops_of_the_replay(php, runs):
    present = runs.code(php, "for ($i = 0; $i < 6; $i++)\n echo $i;")
    for _ in range(3):
        step_to_line(present, 2)
    replay = runs.keep(Replay(present.recording.checkpoints[0]))
    stop = step_to_line(replay, 2)
    replay.traps.add(stop.opline, op_array(replay, stop))
    with pytest.raises(ProcessError, match="past cannot be changed"):
        replay.write(stop.execute_data, b"x")
    with Sandbox(replay) as sandbox:
        sandbox.call(sandbox.symbols["zend_eval_string"], b"echo $i + 7;", 0, b"test")
        assert sandbox.output[1] == b"7"
    assert replay.resume().trapped and replay.written[1] == 1
    assert replay.resume().stop.trapped and replay.count == present.count
    assert replay.resume() == events.CaughtUp()
    present.copy_stops_from(replay)
    assert len(until_exit(present)) == 3
    assert runs.out == "012345"


def test_a_present_in_the_middle_of_an_opline(php, runs):
    present = runs.code(php, "echo array_sum(['1.5', '2.5', '3.5', '4.5']);")
    go(present, 0)
    strtod = present.symbols["zend_strtod"]
    present.breakpoints.add(strtod)
    texts = [present.resume().arguments[0] for _ in range(3)]
    present.catch_return()
    for last in None, events.Returned:
        with Replay(present.recording.checkpoints[0]) as replay:
            go(replay, 0)
            replay.breakpoints.add(strtod)
            assert [replay.resume().arguments[0] for _ in range(2)] == texts[:2]
            if last:
                assert replay.resume().arguments[0] == texts[2]
                assert replay.resume() == events.CaughtUp()
            else:
                assert replay.resume().stop.arguments[0] == texts[2]
        present.resume()


def test_a_watchpoint_in_the_past_of_a_crash(php, runs):
    code = """$a = 1;
        $a = random_int(2, PHP_INT_MAX); echo $a; function f() { array_map('f', [1]); } f();"""
    present = runs.code(php, code, "-d", "zend.max_allowed_stack_size=-1", "-d", "memory_limit=-1")
    assert present.resume().number == signal.SIGSEGV
    for _ in range(3):  # at the signal, about to exit, and gone
        with Replay(present.recording.checkpoints[0]) as replay:
            a = step_to_line(replay, 2).execute_data + variable(0)
            footprint = Footprint()
            footprint.set_spans([(a, 8)], Image(replay).page)
            replay.barrier.follow([footprint])
            while not footprint.differences(Image(replay).page):
                assert replay.resume().watching
            assert str(word(replay, a)) == runs.out
            replay.barrier.follow([])
            assert replay.resume() == events.CaughtUp()
        present.resume()


def test_a_checkpoint_in_a_system_call(one_php, runs):
    present = runs.code(one_php, "usleep(200000); $r = [fopen('/dev/null', 'r')];\n echo 1;")
    with every(0.03, lambda: present.count and present.interrupt()):
        while isinstance(event := present.resume(), events.Interrupted):
            present.checkpoint()
    assert len(present.recording.checkpoints) > 2
    if isinstance(event, events.Opline):
        until_exit(present)
    for checkpoint in present.recording.checkpoints:
        with Replay(checkpoint) as replay:
            step_to_line(replay, 2)


def test_checkpoints_hold_nothing(one_php, runs):
    code = """$f = fopen('lock', 'w'); flock($f, LOCK_EX); $p = popen('cat', 'w');
        fclose($f); fwrite($p, 'ended '); pclose($p);
        var_export(flock(fopen('lock', 'w'), LOCK_EX | LOCK_NB));"""
    before = own_children()
    present = runs.code(one_php, code)
    step_to_line(present, 2)
    present.checkpoint()
    finish(present)
    assert runs.out == "ended true"
    present.kill()
    assert own_children() == before


def test_a_checkpoint_that_is_killed_from_outside(one_php, runs):
    present = runs.code(one_php, "echo 1;\n echo 2;\n echo 3;")
    step_to_line(present, 2)
    checkpoint = present.checkpoint()
    step_to_line(present, 3)
    os.kill(checkpoint.tracee.pid, signal.SIGKILL)
    with pytest.raises(ProcessError, match="killed from outside"):
        Replay(checkpoint)
    with Replay(present.recording.checkpoint_before(present.count)) as replay:
        assert replay.resume() == events.CaughtUp()


def test_output_by_any_descriptor_is_counted(php, runs):
    code = """file_put_contents('php://stdout', 'ab'); file_put_contents('php://stderr', 'c');
        file_put_contents('file', 'xyz'); readfile('file');
        stream_copy_to_stream(fopen('file', 'r'), STDOUT);
        fclose(STDOUT); fwrite(fopen('f', 'w'), 1);"""
    present = runs.code(php, code)
    finish(present)
    assert present.written[1:] == [8, 1]


BREAKS = {
    "handled a signal": (
        "pcntl",
        "pcntl_signal(SIGALRM, function () {}); posix_kill(getmypid(), SIGALRM);",
    ),
    "made system call 324": (
        "FFI",
        "FFI::cdef('long syscall(long, long, long);')->syscall(324, 0, 0);",
    ),
    "used shared memory": (
        "pdo_sqlite",
        "$db = new PDO('sqlite:db'); $db->exec('pragma journal_mode = wal; create table t (n)');"
        "$db = null;",
    ),
}


@pytest.mark.parametrize("reason", BREAKS)
def test_what_cannot_be_replayed_moves_the_start(one_php, runs, reason):
    extension, code = BREAKS[reason]
    require_extensions(one_php, extension)
    present = runs.code(one_php, code + "$a = mt_rand();\n echo $a;")
    first = present.recording.checkpoints[0]
    finish(present)
    recording = present.recording
    assert reason in recording.reason and recording.start > 0 and not first.alive
    with pytest.raises(ProcessError, match="no longer part of the history"):
        Replay(first)
    with Replay(recording.checkpoints[0]) as replay:
        stop = step_to_line(replay, 2)
        values = [word(replay, stop.execute_data + variable(index)) for index in (0, 1)]
        assert int(runs.out) in values


def test_a_change_moves_the_start(one_php, runs):
    present = runs.code(one_php, "$a = 1;\n $b = $a;\n echo $b;")
    stop = step_to_line(present, 2)
    present.write(stop.execute_data + variable(0), b"\2")
    stale = runs.keep(Replay(present.recording.checkpoints[0]))
    go(stale, 0)
    finish(present)
    assert present.recording.reason == "its memory was changed"
    assert isinstance(stale.resume(), events.Diverged)
    with Replay(present.recording.checkpoints[0]) as replay:
        assert word(replay, step_to_line(replay, 3).execute_data + variable(1)) == 2


def test_a_replay_that_strays_is_ended(one_php, runs):
    present = runs.code(one_php, "$a = 1;\n echo $a;\n echo 2;\n echo 3;")
    step_to_line(present, 3)
    replay = runs.keep(Replay(present.recording.checkpoints[0]))
    stop = step_to_line(replay, 2)
    replay.tracee.memory.write(stop.execute_data + variable(0), b"\7")  # as rdrand might
    assert "called write with other arguments" in replay.resume().reason
    assert present.recording.start is None
    finish(present)
    assert runs.out == "123" and present.recording.start > 0


def test_the_log_is_bounded(one_php, runs):
    code = "for ($i = 0; $i < 2000; $i++) $a = random_bytes(1000);\n echo md5($a);"
    present = runs.code(one_php, code, log_limit=200_000)
    recording = present.recording
    step_to_line(present, 1)
    for count in range(1000, 10_000, 1000):
        go(present, count)
        assert 100_000 < recording.size <= 200_000 and len(recording.checkpoints) <= 5
    finish(present)
    assert "limit" in recording.reason and recording.start > 9000
    with Replay(recording.checkpoints[0]) as replay:
        replay.breakpoints.add(replay.symbols["abort"])
        assert replay.resume() == events.CaughtUp() and replay.written[1] == 32


def test_one_opline_that_overfills_the_log(one_php, runs):
    code = "$a = file_get_contents('/dev/urandom', false, null, 0, 1 << 20);\n echo strlen($a);"
    present = runs.code(one_php, code, log_limit=200_000)
    finish(present)
    assert runs.out == "1048576" and present.recording.start > 0
    assert present.recording.size < 200_000


def test_the_timestamp_counter(one_php, runs):
    require_extensions(one_php, "FFI")
    (runs.folder / "code").write_bytes(b"\x0f\x31\xc3")  # rdtsc; ret
    code = """$c = FFI::cdef('char *mmap(long, long, int, int, int, long); int open(char *, int);');
        $page = $c->mmap(0, 3, 5, 2, $c->open('code', 0), 0);
        $read = $c->new('long (*)()'); FFI::memcpy(FFI::addr($read), FFI::addr($page), 8);
        echo $read(), ' ', $read(), ' ', exec('echo free');"""
    present = runs.code(one_php, code)
    assert finish(present).code == 0
    assert len(set(runs.out.split())) == 3
    with Replay(present.recording.checkpoints[0]) as replay:
        replay.breakpoints.add(replay.symbols["abort"])
        assert replay.resume() == events.CaughtUp() and replay.written == present.written
