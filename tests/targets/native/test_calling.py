"""Calling functions in a stopped php, and in a sandbox."""

import signal

import pytest
from phps import require_extensions
from targets.native.tracing import every, finish, go, own_children, step_to_line

from zdbg.targets.native.process import events
from zdbg.targets.native.process.calls import CallFailed
from zdbg.targets.native.process.sandbox import Sandbox

SCRIPT = "$a = 1.5;\n echo $a;"


def evaluate(process, code):
    return process.call(process.symbols["zend_eval_string"], code.encode(), 0, b"test")


def test_arguments_and_results(one_php, runs):
    process = runs.code(one_php, SCRIPT)
    step_to_line(process, 2)
    symbols, text = process.symbols, bytearray(40)
    stack = process.registers.rsp - 128
    before = process.registers.place(), process.read(stack, 256), process.tracee.vector_registers()
    arguments = b"%d %d %d %d %s %.1f", 1, -2, 3, 4, b"five", 6.5
    assert process.call(symbols["snprintf"], text, 40, *arguments).value == 17
    assert text.rstrip(b"\0") == b"1 -2 3 4 five 6.5"
    assert process.call(symbols["zend_strtod"], b"2.25", 0).double == 2.25
    assert process.call(process.function("strlen"), b"four").value == 4
    assert before[:2] == (process.registers.place(), process.read(stack, 256))
    assert before[2][160:416] == process.tracee.vector_registers()[160:416]


def test_php_code_is_not_counted_and_hits_nothing(php, runs):
    undisturbed = runs.code(php, SCRIPT)
    finish(undisturbed)
    process = runs.code(php, SCRIPT)
    stop, count = step_to_line(process, 2), process.count
    process.stop_at = count + 1
    process.traps.report_compiles = True
    process.traps.add_handler(stop.slot)
    process.breakpoints.add(process.symbols["execute_ex"])
    evaluate(process, "echo $a; $a = 7;")
    assert (process.count, process.opline) == (count, stop)
    assert process.resume().reached
    finish(process)
    assert (runs.out, process.count) == ("1.57", undisturbed.count)


def test_a_crash_an_interrupt_and_an_exit(one_php, runs):
    process = runs.code(one_php, SCRIPT)
    step_to_line(process, 2)
    with pytest.raises(CallFailed) as crash:
        process.call(process.symbols["zend_strtod"], 8, 0)
    assert crash.value.event == events.Signal(signal.SIGSEGV, 8)
    with pytest.raises(CallFailed) as stop, every(0.05, process.interrupt):
        process.call(process.symbols["sleep"], 30)
    assert stop.value.event == events.Interrupted(in_system_call=True)
    go(process, process.count + 1)
    assert runs.out == "1.5"
    with pytest.raises(CallFailed, match="exited") as end:
        process.call(process.symbols["_exit"], 3)
    assert end.value.event == events.Exiting(3, None)
    assert process.resume() == events.Exited(3, None)


def test_a_call_while_the_script_sleeps(one_php, runs):
    process = runs.code(one_php, "echo var_export(time_nanosleep(0, 300000000));")
    with every(0.02, process.interrupt):
        while process.resume() != events.Interrupted(in_system_call=True):
            pass
    process.interrupt_wanted = False
    assert process.call(process.symbols["getpid"]).value == process.pid
    finish(process)
    assert runs.out == "true"


def test_a_sandbox_changes_nothing(php, runs):
    process = runs.code(php, "$f = fopen('kept', 'w'); $a = 1.5;\n echo $a;")
    step_to_line(process, 2)
    before = own_children()
    with Sandbox(process) as sandbox:
        evaluate(
            sandbox,
            """$a = str_repeat('x', 5 << 20); echo strlen($a), time() > 0; fwrite(STDERR, 'e');
            @fwrite($f, 'lost'); @unlink('kept'); @touch('new'); @exec('touch new');""",
        )
        assert sandbox.output == {1: b"52428801", 2: b"e"}
        assert {"write", "unlink"} <= set(sandbox.refused)
    assert own_children() == before
    finish(process)
    assert (runs.out, runs.err, (runs.folder / "kept").read_text()) == ("1.5", "", "")
    assert not (runs.folder / "new").exists() and process.recording.start == 0


def test_a_sandbox_runs_oplines_and_may_fail(php, runs):
    process = runs.code(php, SCRIPT)
    step_to_line(process, 2)
    with Sandbox(process) as sandbox:
        go(sandbox, process.count + 1)
        assert sandbox.output[1] == b"1.5"
        assert finish(sandbox) == sandbox.resume() == events.Exited(0, None)
    with Sandbox(process) as sandbox, pytest.raises(CallFailed, match="exited"):
        evaluate(sandbox, "trigger_error('no', E_USER_ERROR);")
    with Sandbox(process) as sandbox, pytest.raises(CallFailed) as failure:
        sandbox.call(sandbox.symbols["abort"])
    assert failure.value.event == events.Signal(signal.SIGABRT)
    with Sandbox(process) as sandbox, pytest.raises(CallFailed), every(0.05, sandbox.interrupt):
        evaluate(sandbox, "for (;;);")
    assert runs.out == ""


def test_a_sandbox_has_its_own_shared_memory(one_php, runs):
    require_extensions(one_php, "FFI")
    code = """$c = FFI::cdef('int *mmap(long, long, int, int, int, long);');
        $m = $c->mmap(0, 9, 3, 33, -1, 0); $m[0] = 5;
        echo $m[0];"""
    process = runs.code(one_php, code)
    step_to_line(process, 3)
    with Sandbox(process) as sandbox:
        evaluate(sandbox, "echo $m[0]; $m[0] = 6;")
        assert sandbox.output[1] == b"5"
    assert process.checkpoint() is None
    assert process.recording.reason == "the script used shared memory"
    finish(process)
    assert runs.out == "5"
