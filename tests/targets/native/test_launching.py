"""Finding a PHP, and running it as it would run without zdbg."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time

import pytest
from phps import opcache_options, require_extensions, run_plain
from targets.native.tracing import every, finish, go, is_running, layout, until_exit

from zdbg.targets.native.process import events, probe, ptrace, stubs
from zdbg.targets.native.process.errors import ProcessError, Unsupported


def script(path, text):
    path.write_text("#!/bin/sh\n" + text + "\n")
    path.chmod(0o755)
    return str(path)


def test_version(php):
    assert php.release == run_plain(php, "-r", "echo PHP_VERSION;").stdout.decode()
    assert php.release.startswith("{}.{}.".format(*php.version))


@pytest.mark.parametrize("prefix", ["exec ", ""])
def test_a_shell_script_is_followed(one_php, runs, tmp_path, prefix):
    text = f'export CHOSEN=yes\n{prefix}{shlex.quote(one_php.path)} -d precision=5 "$@"\ntrue'
    behind = probe.probe(script(tmp_path / "php", text))
    assert behind.path == os.path.realpath(one_php.path)
    finish(runs.code(behind, "echo getenv('CHOSEN'), M_PI;"))
    assert runs.out == "yes3.1416"


def test_what_is_no_php(one_php, tmp_path):
    with pytest.raises(Unsupported, match="no-such-php is not on the PATH"):
        probe.probe("no-such-php")
    for path in shutil.which("true"), script(tmp_path / "php", "echo hello"):
        with pytest.raises(Unsupported, match="is not PHP's command-line program"):
            probe.probe(path)


def test_another_version_or_processor(one_php, tmp_path, monkeypatch):
    monkeypatch.setattr(probe, "cached", lambda name, version, build: build())
    monkeypatch.setattr(probe, "VERSIONS", ())
    with pytest.raises(Unsupported, match=f"is PHP {one_php.release}: zdbg debugs PHP 7.4"):
        probe.probe(one_php.path)
    other = tmp_path / "php"
    shutil.copy(shutil.which("true"), other)
    with open(other, "r+b") as file:
        file.seek(18)
        file.write(bytes([183, 0]))  # EM_AARCH64
    with pytest.raises(Unsupported, match="for another processor"):
        probe.probe(str(other))


def test_no_leave_to_trace(one_php, runs, monkeypatch):
    def refuse(*arguments):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setattr(ptrace, "request", refuse)
    with pytest.raises(Unsupported, match="does not let zdbg trace php"):
        runs.code(one_php, "")


def test_arguments_input_and_status(php, runs):
    code = "echo json_encode([$argv, getenv('A'), basename(getcwd()), fgets(STDIN)]); exit(7);"
    process = runs.command(php, ["-r", code, "--", "-d", "é"], b"hi", environment={"A": "b"})
    assert process.count == 0
    assert until_exit(process) == []
    assert process.ending == events.Exiting(7, None)
    assert process.read(process.symbols["executor_globals"], 8)
    assert process.resume() == process.resume() == events.Exited(7, None)
    assert runs.out == f'[["Standard input code","-d","\\u00e9"],"b","{runs.folder.name}","hi"]'


def test_php_that_runs_no_script(one_php, runs):
    assert finish(runs.command(one_php, ["-v"])).code == 0
    assert runs.out.startswith("PHP " + one_php.release)
    with pytest.raises(ProcessError, match="During startup program exited"):
        runs.command(one_php, ["-h"])


def test_the_jit_stays_off(php, runs):
    code = "function f() { for ($i = 0; $i < 100000; $i++); } f();"
    jit = "-d", "opcache.jit=tracing", "-d", "opcache.jit_buffer_size=16M"
    process = runs.code(php, code, *opcache_options(php), *jit)
    finish(process)
    assert process.count > 200_000


def test_preloaded_code_is_counted(php, runs):
    (runs.folder / "early.php").write_text("<?php function f() { for ($i = 0; $i < 1000; $i++); }")
    options = ["-d", f"opcache.preload={runs.folder}/early.php"]
    if os.getuid() == 0:  # a child then does the preloading
        options += ["-d", "opcache.preload_user=root"]
    process = runs.code(php, "f(); echo 'ran';", *opcache_options(php), *options)
    finish(process)
    assert runs.out == "ran" and process.count > 2000


def test_stubs_far_from_the_program(one_php, runs, monkeypatch):
    monkeypatch.setattr(stubs, "_LOWEST_NEAR_REGION", 1 << 60)
    process = runs.code(one_php, "for ($i = 0; $i < 100; $i++); echo $i;")
    stop = go(process, 50)
    process.traps.add(
        stop.opline, int.from_bytes(process.read(stop.execute_data + 24, 8), "little")
    )
    assert len(until_exit(process)) > 50
    assert runs.out == "100"


def test_children_run_free(php, runs):
    code = """
        echo exec('echo a'), shell_exec('cd /proc/self; cat personality; grep Tracer status');
        $p = proc_open([PHP_BINARY, '-n', '-r', 'exit(3);'], [], $pipes);
        echo proc_close($p);
        $p = @proc_open(['/no/such/program'], [], $pipes);
        if ($p) proc_close($p);
    """
    process = runs.code(php, code)
    for name in "execve", "dup2":
        process.breakpoints.add(process.symbols[name])
    finish(process)
    assert runs.out == run_plain(php, "main.php", cwd=runs.folder).stdout.decode()
    assert "TracerPid:\t0\n3" in runs.out


def test_a_forked_script_is_disarmed(php, runs):
    require_extensions(php, "pcntl")
    code = """
        $child = pcntl_fork();
        if (!$child) { eval('for ($i = 0; $i < 1000; $i++); usleep(1);'); exit(5); }
        pcntl_wait($status);
        echo pcntl_wexitstatus($status), ' ', pcntl_wait($status);
    """
    process = runs.code(php, code)
    process.stop_at = 500
    process.traps.report_compiles = True
    process.breakpoints.add(process.symbols["usleep"])
    for slot in range(len(process.handlers)):
        process.traps.add_handler(slot)
    until_exit(process)
    assert runs.out == "5 -1"


def test_exec(one_php, runs):
    require_extensions(one_php, "pcntl")
    process = runs.code(
        one_php, "pcntl_exec('/bin/sh', ['-c', 'date > /dev/null; echo b; exit 4']);"
    )
    assert process.resume() == events.Exited(4, None)
    assert runs.out == "b\n" and process.count > 0


def test_signals_are_reported_and_delivered(php, runs):
    require_extensions(php, "posix")
    code = "posix_kill(getmypid(), 15); echo 'spared'; posix_kill(getmypid(), 9);"
    process = runs.code(php, code)
    assert process.resume() == events.Signal(signal.SIGTERM)
    process.signal = 0
    while not isinstance(event := process.resume(), events.Exited):
        pass
    assert (event.signal, runs.out) == (signal.SIGKILL, "spared")


def test_the_scripts_own_handler(one_php, runs):
    require_extensions(one_php, "pcntl")
    code = """
        pcntl_async_signals(true);
        pcntl_signal(SIGUSR1, function ($n, $info) { echo $info['pid']; });
        echo sleep(20) > 0 ? ' woken' : ' slept';
    """
    process = runs.code(one_php, code)
    with every(0.05, process.interrupt):
        while process.resume() != events.Interrupted(in_system_call=True):
            pass
    process.interrupt_wanted = False
    os.kill(process.pid, signal.SIGUSR1)
    assert process.resume() == events.Signal(signal.SIGUSR1)
    process.checkpoint()
    finish(process)
    assert runs.out == f"{os.getpid()} woken"


def test_job_control(one_php, runs):
    process = runs.code(one_php, "echo 'on';")
    os.kill(process.pid, signal.SIGSTOP)
    seen = []
    with every(0.1, lambda: (seen.append(runs.out), os.kill(process.pid, signal.SIGCONT))):
        until_exit(process)
    assert (seen[0], runs.out) == ("", "on")


def test_a_time_limit(php, runs):
    process = runs.code(php, "set_time_limit(1); for (;;);", "-d", "display_errors=1")
    os.kill(process.pid, signal.SIGWINCH)
    with every(0.1, lambda: process.count and os.kill(process.pid, signal.SIGPROF)):
        assert finish(process).code == 255
    assert "Maximum execution time" in runs.out


def test_a_segmentation_fault(php, runs):
    code = "function f() { array_map('f', [1]); } f();"
    limits = "-d", "memory_limit=-1", "-d", "zend.max_allowed_stack_size=-1"
    process = runs.code(php, code, *limits)
    event = process.resume()
    assert event.number == signal.SIGSEGV and abs(event.address - process.registers.rsp) < 1 << 16
    frames = process.backtrace()
    assert "execute_ex" in [(s := next(frames).symbol) and s.name for _ in range(12)]
    assert process.resume() == events.Exiting(None, signal.SIGSEGV)
    assert process.resume() == events.Exited(None, signal.SIGSEGV)


def test_killed_while_stopped(one_php, runs):
    process = runs.code(one_php, "for (;;);")
    go(process, 10)
    os.kill(process.pid, signal.SIGKILL)
    while not isinstance(event := process.resume(), events.Exited):
        pass
    assert event.signal == signal.SIGKILL


def test_no_process_outlives_a_killed_zdbg(one_php):
    program = f"""if True:
        import os, signal
        from zdbg.targets.native.process import launch, probe, replay, sandbox
        from zdbg.targets.native.process.layout import Layout
        p = launch.launch(probe.probe({one_php.path!r}), ["-r", "for (;;);"], {layout(one_php)})
        first = p.recording.checkpoints[0]
        print(p.pid, first.tracee.pid, replay.Replay(first).pid, sandbox.Sandbox(p).pid, flush=True)
        signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        p.resume()
    """
    output = subprocess.run([sys.executable, "-c", program], stdout=subprocess.PIPE, timeout=30)
    pids = output.stdout.split()
    assert len(pids) == 4
    deadline = time.monotonic() + 10
    while any(is_running(int(pid)) for pid in pids):
        assert time.monotonic() < deadline
        time.sleep(0.01)
