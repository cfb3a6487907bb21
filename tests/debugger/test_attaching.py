"""Looking at a PHP that runs without zdbg."""

import glob
import hashlib
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from outside import (
    BACKTRACE,
    WORKER,
    Fpm,
    eventually,
    finishes,
    is_free,
    is_in,
    look,
    response,
    status,
)
from phps import opcache_options, require_extensions, skip

from zdbg.debugger.commands.registry import all_commands

CHURN = """<?php
function grow($depth, $list) {
    $list["k$depth"] = [new stdClass, str_repeat("x", $depth)];
    return $depth ? grow($depth - 1, $list) : array_map(fn($it) => count($it), $list);
}
function numbers() { for ($i = 0; $i < 3; $i++) yield $i; }
echo "ready\\n";
for ($turn = 0; ; $turn++) {
    $kept = grow($turn % 9, []);
    foreach (numbers() as $n) try { throw new Exception("no $n"); } catch (Exception $e) {}
}
"""


def interrupted(zdbg, pid):
    zdbg.send("continue")
    eventually(lambda: not is_in(pid, "t"))
    return zdbg.interrupt()


def test_it_shows_frames_values_code_and_the_c_view(php, standalone, tmp_path):
    worker = standalone(php)
    shown = look(
        tmp_path,
        ["-p", worker.pid],
        "bt",
        "info locals",
        'p count($this->tags) + $options["k"]',
        "p opline->handler",
        "holders $job",
        "up",
        "holders $job",
        "info heap",
        "list unused",
        "down",
        "disassemble Job::work",
        "info handler",
        "level engine",
        "bt",
        "detach",
        "info target",
    )
    assert shown[0].endswith(
        "8\t        $line = fgets(STDIN);\n=> in fgets (resource #1 (stream))\n"
    )
    assert shown[1] == BACKTRACE
    assert '$kept = ["a", "b", "c"]\n' in shown[2]
    assert shown[3] == "$1 = 3.5\n"
    assert re.search("<ZEND_DO_[IF]CALL_SPEC_RETVAL_USED_HANDLER>", shown[4])
    assert shown[5] == "There is no $job in this frame.\n"
    assert "refcount 2" in shown[7] and "object of Job::work()" in shown[7]
    assert "1 object" in shown[8] and "do not add up" not in shown[8]
    assert "13\tfunction unused()" in shown[9]
    assert re.search(r"\n=> 0x\w+ +\d+ +8  DO_[IF]CALL", shown[11])
    assert "CALL_SPEC_RETVAL_USED_HANDLER: opcode" in shown[12]
    assert " in zif_fgets (" in shown[14] and " in zend_execute (" in shown[14]
    assert shown[15] == f"[Inferior 1 (process {worker.pid}) detached]\n"
    assert "built-in engine" in shown[16]
    assert finishes(worker)


def test_the_running_opline_is_the_one_in_the_register(php, standalone, tmp_path):
    code = '<?php\n$i = 0; echo "ready\\n";\n\nagain: $i++; goto again;'
    worker = standalone(php, code, busy=True)
    eventually(lambda: int(Path(f"/proc/{worker.pid}/stat").read_text().split()[13]) > 20)
    assert look(tmp_path, ["--pid", worker.pid], "bt")[1] == "#0  {main} () at test.php:4\n"


def test_a_heap_in_mid_change_never_gives_a_fault(php, standalone, client):
    worker = standalone(php, CHURN, *opcache_options(php), busy=True)
    zdbg = client(None, "-p", str(worker.pid))
    for _ in range(12):
        said = interrupted(zdbg, worker.pid)
        assert "\nProgram received signal SIGINT, Interrupt.\n" in said
        assert re.search(r"\{main\} \(\) at test.php:(7|8|9|10|11)\n$", zdbg("bt"))
        said += "".join(map(zdbg, ["bt full", "info heap", "disassemble", "p *opline", "up"]))
        assert "zdbg:" not in said


def test_with_the_jit_it_says_what_it_cannot_know(one_php, standalone, tmp_path):
    if one_php.version < (8, 0):
        pytest.skip("needs the JIT")
    code = '<?php function spin($n) { for ($i = 0; ; $i++) $n ^= $i; }\necho "ready\\n"; spin(1);'
    jit = "-d", "opcache.jit=tracing", "-d", "opcache.jit_buffer_size=8M"
    worker = standalone(one_php, code, *opcache_options(one_php), *jit, busy=True)
    eventually(lambda: int(Path(f"/proc/{worker.pid}/stat").read_text().split()[13]) > 20)
    start, frames = look(tmp_path, ["-p", worker.pid], "bt")
    assert "note: the JIT's code is running" in start
    assert re.fullmatch(r"#0  spin \(\$n=\d+\) at test.php:1\n#1  \{main\} .*:2\n", frames)


def test_with_xdebug(one_php, standalone, tmp_path):
    require_extensions(one_php, "xdebug")
    worker = standalone(one_php, WORKER, "-d", "xdebug.mode=develop,coverage")
    assert look(tmp_path, ["-p", worker.pid], "bt")[1] == BACKTRACE


def memory_digest(pid):
    digest = hashlib.sha256()
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            start, end = (int(it, 16) for it in line.split()[0].split("-"))
            if line.split()[1].startswith("r") and "[v" not in line:
                digest.update(os.pread(memory.fileno(), end - start, start))
    return digest.digest()


def test_what_would_change_it_is_refused_in_one_line(one_php, standalone, tmp_path, monkeypatch):
    # The kernel itself stores the number of the CPU there.
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.pthread.rseq=0")
    worker = standalone(one_php, WORKER, "-n")
    before = memory_digest(worker.pid)
    commands = [
        *("break 9", "tbreak 9", 'dprintf 9,"a"', "watch $kept", "catch throw", "next", "step"),
        *("stepi", "finish", "until", "rc", "reverse-next", "record goto 1", "php $limit = 1"),
        *("set var $limit = 1", "set var $limit.value.lval = 1", "p opline->lineno = 1"),
        *("call zend_gc_collect_cycles()", "explain", "run", "start", "kill", "target builtin"),
    ]
    shown = look(tmp_path, ["-p", worker.pid], *commands, "info heap", "gcore", "bt")
    for command, said in zip(commands, shown[1:], strict=False):
        assert re.fullmatch(rf".*(not work on|only reads) process {worker.pid}: .*\.\n", said), (
            command
        )
    assert shown[-1] == BACKTRACE
    assert memory_digest(worker.pid) == before
    assert finishes(worker)


def test_every_command_has_an_answer(one_php, standalone, tmp_path):
    worker = standalone(one_php)
    leaving = {
        "continue",
        "detach",
        "quit",
        "if",
        "while",
        "shell",
        "commands",
        "set logging redirect",
    }
    names = [it.name for it in all_commands() if it.name not in leaving]
    shown = look(tmp_path, ["-p", worker.pid], *names, "frame 0", "bt")
    assert [said for said in shown if "zdbg: " in said] == []
    assert shown[-1].endswith(BACKTRACE)


@pytest.mark.parametrize(
    ("end", "report"),
    [
        (lambda worker: worker.stdin.write(b"\n"), "exited with code 03]"),
        (lambda worker: worker.terminate(), "terminated with signal SIGTERM"),
    ],
)
def test_its_end_is_reported_and_reaches_its_parent(one_php, standalone, client, end, report):
    worker = standalone(one_php)
    zdbg = client(None, "-p", str(worker.pid))
    end(worker)
    assert report in zdbg("continue")
    assert worker.wait(30) in (3, -signal.SIGTERM)
    assert zdbg("bt") == "No stack.\n"


def test_being_killed_during_a_stop_is_reported(one_php, standalone, client):
    worker = standalone(one_php)
    zdbg = client(None, "-p", str(worker.pid))
    worker.kill()
    eventually(lambda: is_in(worker.pid, "Z"))
    assert re.search(r"(?s)terminated with signal SIGKILL.*No stack", zdbg("bt"))
    assert worker.wait(30) == -signal.SIGKILL


@pytest.mark.parametrize("killed", ["the front end", "everything"])
@pytest.mark.parametrize("command", ["bt", "continue"])
def test_it_survives_zdbg_being_killed(one_php, standalone, client, killed, command):
    worker = standalone(one_php)
    zdbg = client(None, "-p", str(worker.pid))
    assert is_in(worker.pid, "t")
    zdbg.send(command)
    eventually(lambda: command == "bt" or is_in(worker.pid, "S"))
    for pid in zdbg.processes()[::-1] if killed == "everything" else [zdbg.process.pid]:
        os.kill(pid, signal.SIGKILL)
    eventually(lambda: is_free(worker.pid))
    assert finishes(worker)


@pytest.mark.parametrize("leaving", ["detach", "quit", "SIGKILL"])
@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGABRT])
def test_a_signal_is_kept(one_php, standalone, client, leaving, number):
    """The one waits while the process is stopped, and the other is what has stopped it."""
    worker = standalone(one_php, WORKER, before=["sh", "-c", 'ulimit -c 0; exec "$@"', "sh"])
    zdbg = client(None, "-p", str(worker.pid))
    worker.send_signal(number)
    if number == signal.SIGABRT:
        assert "Program received signal SIGABRT, Aborted." in zdbg("continue")
        assert zdbg("bt") == BACKTRACE
    if leaving == "SIGKILL":
        os.kill(int(status(status(worker.pid)["TracerPid"])["Tgid"]), signal.SIGKILL)
    else:
        zdbg.send(leaving)
    assert worker.wait(30) == -number


def test_a_sleep_goes_on_and_handled_signals_pass(one_php, standalone, client):
    require_extensions(one_php, "pcntl")
    code = """<?php pcntl_async_signals(true); pcntl_signal(SIGUSR1, fn() => print "signal\n");
    echo "ready\n"; sleep(900); echo "woken\n"; fgets(STDIN);"""
    worker = standalone(one_php, code)
    zdbg = client(None, "-p", str(worker.pid))
    assert "=> in sleep (900)\n" in interrupted(zdbg, worker.pid)
    zdbg.send("continue")
    worker.send_signal(signal.SIGUSR1)
    assert [worker.stdout.readline() for _ in range(2)] == [b"signal\n", b"woken\n"]
    assert "SIGINT" in zdbg.interrupt()


def test_one_that_job_control_has_stopped_stays_so(one_php, standalone, tmp_path):
    worker = standalone(one_php)
    worker.send_signal(signal.SIGSTOP)
    eventually(lambda: is_in(worker.pid, "T"))
    start, frames = look(tmp_path, ["-p", worker.pid], "bt")
    assert "until it is sent SIGCONT" in start and frames == BACKTRACE
    eventually(lambda: is_in(worker.pid, "T"))
    worker.send_signal(signal.SIGCONT)
    assert finishes(worker)


def test_one_that_hangs_in_the_kernel_is_seen_and_let_go(one_php, standalone, client, tmp_path):
    """A parent cannot be interrupted until its spawned child has opened a FIFO."""
    require_extensions(one_php, "ffi")
    os.mkfifo(tmp_path / "fifo")
    code = """<?php
    $c = FFI::cdef("int posix_spawn(int *, char *, void *, void *, void *, void *);
        int posix_spawn_file_actions_addopen(void *, int, char *, int, int);");
    $actions = $c->new("long[32]"); $none = $c->new("long[1]");
    $c->posix_spawn_file_actions_addopen($actions, 9, "fifo", 0, 0);
    echo "ready\n"; $c->posix_spawn(null, "/nowhere", $actions, null, $none, $none);
    echo "got ", fgets(STDIN); exit(3);"""
    worker = standalone(one_php, code)
    try:
        eventually(lambda: is_in(worker.pid, "D"))
        zdbg = client(None, "-p", str(worker.pid))
        assert "cannot be interrupted" in zdbg.greeting and "posix_spawn" in zdbg.greeting
        zdbg("detach")
    finally:
        open(tmp_path / "fifo", "wb").close()
    assert finishes(worker)


def test_one_that_executes_another_program_is_let_go(one_php, standalone, client):
    require_extensions(one_php, "pcntl")
    code = """<?php echo "ready\n"; fgets(STDIN); pcntl_exec("/bin/sh", ["-c", "exit 5"]);"""
    worker = standalone(one_php, code)
    zdbg = client(None, "-p", str(worker.pid))
    worker.stdin.write(b"\n")
    assert "is executing a new program, and was let go" in zdbg("continue")
    assert worker.wait(30) == 5


def test_the_session_has_its_own_script_and_breakpoints_back(one_php, standalone, client, tmp_path):
    worker = standalone(one_php)
    (tmp_path / "own.php").write_text("<?php\n$a = 1;\n$a++;\necho $a;")
    (tmp_path / "commands").write_text(f"attach {worker.pid}\nbt\n")
    zdbg = client(None, "own.php")
    zdbg("break 3", "run", "watch $a")
    assert "no such process" in zdbg("attach 99999999") and "own.php:3" in zdbg("bt")
    assert zdbg("source commands").endswith(BACKTRACE)
    assert "SIGINT" in interrupted(zdbg, worker.pid)
    assert "Already attached" in zdbg(f"attach {worker.pid}")
    assert "detached" in zdbg(f"attach {standalone(one_php).pid}")
    assert "Breakpoint 1, {main} () at own.php:3" in zdbg("detach", "delete 2", "run")
    assert finishes(worker)


def test_a_binary_that_has_been_replaced(one_php, standalone, tmp_path):
    program = shutil.copy(one_php.path, tmp_path / "old-php")
    worker = standalone(one_php, program=program)
    program.unlink()
    shutil.copy("/bin/sh", program)
    (tmp_path / "test.php").write_text(WORKER + "\n")
    start, frames = look(tmp_path, ["-p", worker.pid], "bt")
    assert "note: test.php has changed" in start and frames == BACKTRACE


def test_in_a_container(one_php, standalone, tmp_path):
    """Its binary and its script are in a folder that only it has, and it has another pid there."""
    unshare = ["unshare", "--user", "--map-root-user", "--mount", "--pid", "--kill-child"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this system allows no namespaces")
    (tmp_path / "app").mkdir()
    enter = 'mount -t tmpfs none app && cp "$0" app/php && cp test.php app && cd app && ./php "$@"'
    worker = standalone(one_php, before=[*unshare, "sh", "-c", enter.replace("./", "exec ./")])
    pid = Path(f"/proc/{worker.pid}/task/{worker.pid}/children").read_text().strip()
    eventually(lambda: is_in(pid, "S"))
    assert not os.listdir(tmp_path / "app")
    shown = look(tmp_path, ["-p", pid], "bt", "list test.php:13,13")
    assert shown[1:] == [
        BACKTRACE.replace("test", "app/test"),
        "13\tfunction unused() { return 1; }\n",
    ]
    assert finishes(worker)


def test_what_cannot_be_attached_to_gets_one_line(one_php, standalone, client, tmp_path):
    worker = standalone(one_php)
    first = client(None, "-p", str(worker.pid))
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        pids = "", "x", "-1", 99999999, worker.pid, other.pid
        shown = look(tmp_path, [], *(f"attach {pid}" for pid in pids), "detach")
    wanted = "required", "Illegal", "Illegal", "no such", "tracing it already", "", "not being run"
    for said, words in zip(shown[1:], wanted, strict=True):
        assert words in said and said.count("\n") == 1
    assert re.search("is not PHP|Yama", shown[6])
    assert first("bt") == BACKTRACE


def test_a_process_of_another_user_gets_the_reason(one_php, standalone):
    if os.geteuid():
        pytest.skip("only root can become another user")
    from zdbg.errors import DebuggerError
    from zdbg.targets.native.attached.live import Live

    worker = standalone(one_php)
    os.setegid(65534), os.seteuid(65534)
    try:
        with pytest.raises(DebuggerError, match=r"another user \(uid 0\); run zdbg as root"):
            Live(worker.pid)
    finally:
        os.seteuid(0), os.setegid(0)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (rb"(X-Powered-By: PHP/)\d\.\d", rb"\g<1>5.6", "is PHP 5.6"),
        (rb"(API\d{8}),NTS\0", rb"\1,TS\0\0", "is built with thread safety"),
    ],
)
def test_another_kind_of_php_is_known_by_reading(one_php, standalone, tmp_path, old, new, reason):
    program = tmp_path / "other-php"
    program.write_bytes(re.sub(old, new, Path(one_php.path).read_bytes()))
    program.chmod(0o755)
    worker = standalone(one_php, WORKER, "-n", program=program)
    assert re.fullmatch(f".*other-php, {reason}.*\n", look(tmp_path, ["-p", worker.pid])[0])


@pytest.fixture
def fpm(tmp_path):
    programs = glob.glob("/usr/sbin/php-fpm*") or [shutil.which("php-fpm")]
    if not programs[0]:
        pytest.skip("needs php-fpm")
    pool = Fpm(programs[0], tmp_path)
    with pool.master:
        yield pool
        pool.master.terminate()


def test_a_heap_mark_lasts_while_the_process_goes_on(one_php, standalone, client):
    code = """<?php class Task {} $tasks = [new Task];
    do { $tasks[] = new Task; echo "ready\\n"; } while (fgets(STDIN));"""
    worker = standalone(one_php, code)
    zdbg = client(None, "-p", str(worker.pid))
    assert zdbg("heap mark").startswith("Marked") and "no history" in zdbg("info copies")
    zdbg.send("continue")
    worker.stdin.write(b"1\n2\n3\n")
    worker.stdin.flush()
    assert [worker.stdout.readline() for _ in range(3)] == [b"ready\n"] * 3
    zdbg.interrupt()
    assert re.search(r"\n  Task +3 .* \$tasks\[2\]\n", zdbg("info heap new"))


def test_the_next_request_has_nothing_from_before_a_heap_mark(fpm, client, tmp_path):
    page = """<?php $order = new stdClass; $name = $_SERVER["SCRIPT_FILENAME"];
    file_put_contents("$name.pid", getmypid()); touch("$name.ready");
    while (!file_exists("$name.go")) usleep(5000);"""
    zdbg = None
    for name in "a.php", "b.php":
        (tmp_path / name).write_text(page)
        connection = fpm.request(tmp_path / name)
        eventually((tmp_path / f"{name}.ready").exists)
        if zdbg:
            zdbg.interrupt()
            assert re.search(r"\n  stdClass +1 ", zdbg("info heap new"))
        else:
            zdbg = client(None, "-p", (tmp_path / f"{name}.pid").read_text())
            if "Yama" in zdbg.greeting:
                skip(zdbg.greeting)
            assert "stdClass" not in zdbg("heap mark", "info heap new")
        (tmp_path / f"{name}.go").touch()
        zdbg.send("continue")
        response(connection)
    zdbg.interrupt()


def test_a_php_fpm_worker_idle_and_in_two_requests(fpm, client, tmp_path):
    page = """<?php
    function wait_for($name) { touch("$name.ready"); while (!file_exists($name)) usleep(5000); }
    $order = new ArrayObject([1, 2]);
    wait_for("NAME");
    echo "pid ", getmypid(), ".";"""
    for name in "abc":
        (tmp_path / f"{name}.php").write_text(page.replace("NAME", name))
    (tmp_path / "a").touch()
    pid = int(re.search(rb"pid (\d+)", response(fpm.request(tmp_path / "a.php")))[1])
    eventually(lambda: is_in(pid, "S"))
    zdbg = client(None, "-p", str(pid))
    if "Yama" in zdbg.greeting:
        skip(zdbg.greeting)
    assert "note: it is serving no request" in zdbg.greeting
    assert zdbg("bt").startswith("#0  accept")
    assert "serving no request" in zdbg("info heap")
    assert zdbg("p $order") == "$1 = void\n" or "serving no request" in zdbg("p $order")
    for name in "bc":
        zdbg.send("continue")
        connection = fpm.request(tmp_path / f"{name}.php")
        eventually((tmp_path / f"{name}.ready").exists)
        zdbg.interrupt()
        frames = f'#0  wait_for ($name="{name}") at {name}.php:2\n#1  {{main}} () at {name}.php:4\n'
        assert zdbg("bt") == frames
        zdbg("up")
        assert "$order" in zdbg("holders $order")
        assert "DO_ICALL" in zdbg("disassemble wait_for")
        zdbg(f"gcore {name}.core")
        (tmp_path / name).touch()
        zdbg("detach")
        assert b"pid %d." % pid in response(connection)
        assert zdbg(f"core-file {name}.core", "bt") == frames
        zdbg(f"attach {pid}")
