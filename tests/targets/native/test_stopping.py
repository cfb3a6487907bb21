"""Counting, traps, breakpoints and interrupts in a real php."""

import itertools
import operator
import os
import random
import signal
import socket
import struct
import subprocess
import threading
import urllib.request

import pytest
from phps import opcache_options, require_extensions
from targets.native.tracing import (
    CALL_TRAMPOLINE,
    HANDLE_EXCEPTION,
    every,
    finish,
    go,
    line,
    op_array,
    opcode,
    step,
    step_to_line,
    until_exit,
    variable,
    word,
)

from zdbg.targets.native.process import events
from zdbg.targets.native.process.errors import Unreadable
from zdbg.targets.native.process.traps import Comparison

MIXED = """
    class A { function __call($name, $arguments) { throw new Exception; } }
    function g() { yield 1; yield 2; }
    for ($i = 0; $i < 5; $i++) {
        try { (new A)->f(); } catch (Exception $e) { echo $i; }
        foreach (g() as $v) array_map(function ($x) { return $x + 1; }, [$v]);
    }
"""
LOOP = "for ($i = 0; $i < 100; $i++) {\n $j = $i; }"


def trace(process):
    stops = []
    while isinstance(stop := step(process), events.Opline):
        assert process.count == len(stops)
        stops.append((stop, opcode(process, stop.opline), op_array(process, stop)))
    return stops


@pytest.mark.parametrize("opcache", [False, True])
def test_any_way_to_an_opline_is_the_same(php, runs, opcache):
    options = opcache_options(php) if opcache else []
    stops = trace(runs.code(php, MIXED, *options))
    assert {HANDLE_EXCEPTION, CALL_TRAMPOLINE} <= {code for _, code, _ in stops}
    assert runs.out == "01234"

    chance = random.Random(1)
    process = runs.code(php, MIXED, *options)
    for count in sorted(chance.sample(range(len(stops)), 20)):
        assert go(process, count)[:3] == stops[count][0][:3]
    finish(process)
    assert process.count == len(stops)

    process = runs.code(php, MIXED, *options)
    go(process, 0)
    own = [stop.opline for stop, number, _ in stops if number < HANDLE_EXCEPTION]
    oplines = set(chance.sample(own, 30))
    slots = {stop.slot for stop, _, _ in chance.sample(stops, 3)}
    counts = set(chance.sample(range(1, len(stops)), 30))
    for opline in oplines:
        process.traps.add(opline, stops[0][2])
    for slot in slots:
        process.traps.add_handler(slot)
    for count, (stop, _, _) in list(enumerate(stops))[1:]:
        reasons = count in counts, stop.opline in oplines, stop.slot in slots
        if any(reasons):
            process.stop_at = min((c for c in counts if c >= count), default=None)
            assert process.resume() == events.Opline(*stop[:3], *reasons)
            assert process.count == count
    finish(process)


def test_memory_reads_as_without_zdbg(php, runs):
    process = runs.code(php, LOOP)
    stop = step_to_line(process, 2)
    handler = process.handlers[stop.slot]
    process.traps.add(stop.opline, op_array(process, stop))
    process.resume()
    assert word(process, stop.opline) == handler == process.registers.rip
    assert process.read(stop.opline + 1, 3) == handler.to_bytes(8, "little")[1:4]
    assert process.handlers[process.slot_of(handler)] == handler
    assert process.traps.slot_at(stop.opline) == stop.slot
    program = process.symbols.program
    data = b"".join(process.read(s.start, len(s)) for s in program.segments("w"))
    assert struct.pack(f"<{len(process.handlers)}Q", *process.handlers) in data
    assert process.symbols.module_at(word(process, process.symbols["zend_compile_file"]))

    function = process.symbols["zend_array_dup"]
    before = process.read(function - 3, 9)
    process.breakpoints.add(function)
    assert process.read(function - 3, 9) == before != process.tracee.memory.read(function - 3, 9)

    process.write(stop.opline, process.read(stop.opline, 32))
    assert len(until_exit(process)) == 98
    for address in 0, 5, 1 << 63, (1 << 64) - 1:
        with pytest.raises(Unreadable, match=f"at address {address:#x}$"):
            process.read(address, 4)


def test_writing(php, runs):
    process = runs.code(php, "$a = 1;\n echo $a;")
    stop = step_to_line(process, 2)
    process.write(stop.execute_data + variable(0) + 1, b"\1")
    finish(process)
    assert runs.out == "257"


@pytest.mark.parametrize("both", ["== eq", "!= ne", "< lt", "<= le", "> gt", ">= ge"])
def test_comparisons(one_php, runs, both):
    values = [-(2**62), -3, -2, -1, 0, 2**40]
    name, test = both.split()[0], getattr(operator, both.split()[1])
    process = runs.code(one_php, f"$i = 0; foreach ([0, ...{values}] as $i)\n echo 1;")
    stop = step_to_line(process, 2)
    process.traps.add(stop.opline, op_array(process, stop), [Comparison(variable(0), name, -2)])
    hits = []
    while isinstance(process.resume(), events.Opline):
        hits.append(word(process, stop.execute_data + variable(0)))
    assert hits == [value for value in values if test(value, -2)]


@pytest.mark.parametrize("stepping", [False, True])
def test_conditions_see_through_references_and_stop_when_unsure(php, runs, stepping):
    code = "$i = 0; $r = &$i; foreach ([0, 1, 7, '1', 1.5, null, 2, 9] as $k => $i)\n echo $k;"
    process = runs.code(php, code)
    stop = step_to_line(process, 2)
    either = [Comparison(variable(0), "==", 7), Comparison(variable(1), ">", 8)]
    process.traps.add(stop.opline, op_array(process, stop), either)
    hits = []
    while isinstance(event := step(process) if stepping else process.resume(), events.Opline):
        if event.trapped:
            hits.append(len(runs.out))
    assert hits == [2, 3, 4, 5, 7]


def test_a_condition_that_cannot_be_read_stops(one_php, runs):
    process = runs.code(one_php, LOOP)
    stop = step_to_line(process, 2)
    process.traps.add(stop.opline, op_array(process, stop), [Comparison(-(2**31), "==", 1)])
    assert len(until_exit(process)) == 99
    assert process.ending.code == 0


@pytest.mark.parametrize("opcache", [False, True])
def test_compiles_are_reported_before_they_run(php, runs, opcache):
    (runs.folder / "b.php").write_text("<?php echo 'b';")
    code = (
        "require 'b.php'; require 'b.php'; eval('echo 1;'); try { eval('('); } catch (Error $e) {}"
    )
    process = runs.code(php, code, *(opcache_options(php) if opcache else []))
    process.traps.report_compiles = True
    outputs = []
    while isinstance(event := process.resume(), events.Compiled):
        outputs.append(runs.out)
        assert op_array(process, step(process)) == event.op_array
    assert outputs == ["", "", "b", "bb"]


def test_a_trap_does_not_outlive_its_op_array(php, runs):
    for name in "ab":
        (runs.folder / f"{name}.php").write_text("<?php\n echo 1;")
    process = runs.code(
        php, "foreach (['a', 'a', 'a', 'a', 'b', 'b', 'b'] as $f) require \"$f.php\";"
    )
    stops = []
    while len(stops) < 4:
        stops.append(step_to_line(process, 2))
        process.traps.add(stops[-1].opline, op_array(process, stops[-1]))
        while line(process, step(process).opline) == 2:
            pass
    later = [step_to_line(process, 2) for _ in range(3)]
    assert not any(stop.trapped for stop in later)
    process.traps.forget()
    finish(process)
    assert runs.out == "1" * 7


def test_very_many_changes_of_traps(one_php, runs):
    process = runs.code(one_php, "for (;;) {" + "$a++;" * 2000 + "}")
    stops = [go(process, count) for count in range(10, 1510)]
    for stop in stops:
        process.traps.add(stop.opline, op_array(process, stop))
    for stop in stops[:200]:
        assert process.resume().opline == stop.opline
        process.traps.remove(stop.opline)


def test_requests_of_a_server(php, runs):
    (runs.folder / "index.php").write_text("<?php echo $_GET['n'];")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = runs.command(php, ["-S", f"127.0.0.1:{port}"])
    process.breakpoints.add(process.symbols["listen"])
    process.resume()
    process.catch_return()
    process.resume()
    answers = []

    def browse():
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for n in range(4):
            answers.append(opener.open(f"http://127.0.0.1:{port}/?n={n}", timeout=20).read())

    client = threading.Thread(target=browse)
    client.start()
    process.traps.report_compiles = True
    for _ in range(4):
        assert isinstance(process.resume(), events.Compiled)
        stop = step(process)
        process.traps.add(stop.opline + 32, op_array(process, stop))
        assert process.resume().trapped
        process.traps.forget()
    with every(0.02, lambda: client.is_alive() or process.interrupt()):
        assert process.resume() == events.Interrupted(in_system_call=True)
    assert answers == [b"0", b"1", b"2", b"3"]
    assert (process.recording.start, process.recording.broken) == (0, None)


def test_a_function_its_arguments_and_its_result(php, runs):
    process = runs.code(php, 'for ($i = 1; $i < 4; $i++) { $x = "$i.5"; echo $x + 1; }')
    go(process, 1)
    function = process.symbols["zend_strtod"]
    assert process.symbols.at(function + 1).name == "zend_strtod"
    process.breakpoints.add(function)
    for i in 1, 2, 3:
        event = process.resume()
        count = process.count
        assert (event.address, process.read(event.arguments[0], 4)) == (function, b"%d.5\0" % i)
        names = [frame.symbol and frame.symbol.name for frame in process.backtrace()]
        assert names[0] == "zend_strtod" and "execute_ex" in names and "__libc_start_main" in names
        process.catch_return()
        assert process.resume().double == i + 0.5
        assert process.count == count
        go(process, count)
    process.breakpoints.remove(function)
    finish(process)
    assert runs.out == "2.53.54.5"


def test_a_backtrace_leaves_out_zdbgs_code(one_php, runs):
    process = runs.code(one_php, "")
    process.breakpoints.add(process.symbols["compile_file"])
    process.resume()
    frames = list(process.backtrace())
    assert all(frame.path for frame in frames)
    assert "php_execute_script" in str(frames)


def test_interrupts_keep_the_count_exact(php, runs):
    code = "for ($i = 0; $i < 3000000; $i++) {\n $j = $i; } usleep(50000); echo $i;"
    undisturbed = runs.code(php, code)
    finish(undisturbed)
    process = runs.code(php, code)
    stop = step_to_line(process, 2)
    process.traps.add(stop.opline, op_array(process, stop), [Comparison(variable(0), "<", 0)])
    progress = []
    with every(0.001, lambda: (progress.append(process.count), process.interrupt())):
        seen = until_exit(process)
    assert process.count == undisturbed.count and runs.out == "3000000"
    assert events.Interrupted(in_system_call=True) in seen
    assert any(isinstance(event, events.Opline) and event.interrupted for event in seen)
    assert all(later >= earlier - 1 for earlier, later in itertools.pairwise(progress))


def test_signals_in_the_stubs_keep_the_count_exact(one_php, runs):
    code = "for ($i = 0; $i < 5000000; $i++) {\n $j = $i; } echo $i;"
    undisturbed = runs.code(one_php, code)
    finish(undisturbed)
    process = runs.code(one_php, code)
    stop = step_to_line(process, 2)
    process.quiet_signals.clear()
    with every(0.0005, lambda: os.kill(process.pid, signal.SIGWINCH)):
        for limit in itertools.count(1):
            never = Comparison(variable(0), "<", -limit)
            process.traps.add(stop.opline, op_array(process, stop), [never])
            if not isinstance(process.resume(), events.Signal) or runs.out:
                break
    if not process.ending:
        until_exit(process)
    assert process.count == undisturbed.count and runs.out == "5000000"


def test_an_interrupt_fails_no_system_call(one_php, runs):
    code = """$pair = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
        $socket = socket_import_stream($pair[0]);
        socket_set_option($socket, SOL_SOCKET, SO_RCVTIMEO, ['sec' => 0, 'usec' => 300000]);
        @socket_recv($socket, $data, 1, 0); echo socket_last_error() === SOCKET_EAGAIN;"""
    require_extensions(one_php, "sockets")
    process = runs.code(one_php, code)
    with every(0.05, process.interrupt):
        while process.resume() != events.Interrupted(in_system_call=True):
            pass
    process.interrupt_wanted = False
    finish(process)
    assert runs.out == "1" and process.recording.start == 0


def test_a_long_opline_can_be_interrupted(one_php, runs):
    process = runs.code(one_php, "hash_pbkdf2('md5', 'a', 'b', 1 << 30);")
    with every(0.01, lambda: process.count > 5 and process.interrupt()):
        assert process.resume() == events.Interrupted(in_system_call=False)


def test_sharing_a_cpu_is_not_seen(one_php, runs):
    cpus = os.sched_getaffinity(0)
    process = runs.code(one_php, "for ($i = 0; $i < 500; $i++) getmypid(); echo exec('nproc');")
    finish(process)
    assert runs.out == subprocess.check_output("nproc", text=True).strip()
    assert os.sched_getaffinity(0) == cpus


def test_threads(one_php, runs):
    require_extensions(one_php, "FFI")
    code = """
        $c = FFI::cdef('int pthread_create(long *, void *, void *, long);
                        int pthread_join(long, void *); void *dlsym(void *, char *);');
        $thread = $c->new('long');
        foreach ([20000, 20000, 20000000] as $time) {
            $c->pthread_create(FFI::addr($thread), null, $c->dlsym(null, 'usleep'), $time);
            if ($time > 1000000) exit;
            $c->pthread_join($thread->cdata, null); usleep(1); echo 'joined ';
        }
    """
    process = runs.code(one_php, code)
    process.breakpoints.add(process.symbols["usleep"])
    assert process.resume().arguments[0] == 1
    assert process.checkpoint() and process.recording.start > 0
    assert process.recording.reason == "the script ran a thread"
    assert process.resume().arguments[0] == 1
    assert finish(process).code == 0
    assert runs.out == "joined joined "

    process = runs.code(one_php, code.replace("exit;", "\n\n exit;"))
    step_to_line(process, 9)
    assert len(os.listdir(f"/proc/{process.pid}/task")) == 2
    process.kill()
    assert not os.path.exists(f"/proc/{process.pid}")
