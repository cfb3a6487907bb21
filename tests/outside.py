"""PHPs that run without zdbg, for it to look at."""

import os
import socket
import struct
import subprocess
import time
from pathlib import Path

import pytest
from support import text, write_script, zdbg

WORKER = """<?php
class Job {
    public $tags = ["a", "b"];
    function work($limit, array $options) {
        $kept = $this->tags;
        $kept[] = "c";
        echo "ready\\n";
        $line = fgets(STDIN);
        echo "got $line";
        return 3;
    }
}
function unused() { return 1; }
$job = new Job;
exit($job->work(7, ["k" => 1.5]));
"""
BACKTRACE = """\
#0  Job::work ($limit=7, $options=["k" => 1.5]) at test.php:8
#1  {main} () at test.php:15
"""


def status(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def eventually(holds):
    deadline = time.monotonic() + 30
    while not (result := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def is_in(pid, state):
    return status(pid)["State"].startswith(state)


def is_free(pid):
    return status(pid)["TracerPid"] == "0" and not is_in(pid, "t")


def look(folder, options, *commands):
    """What the start of a batch session prints, and then each command."""
    words = [word for line in commands for word in ("-ex", "echo @@", "-ex", line)]
    return text(zdbg("-nx", "-batch", *options, *words, cwd=folder), folder).split("@@")


def _trace_me_if_asked():
    """PR_SET_PTRACER_ANY: under Yama, only an ancestor could otherwise."""
    import ctypes

    ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1), 0, 0, 0)


@pytest.fixture
def standalone(tmp_path):
    """Starts a script, and waits for it to print a line and, unless it is busy, to sleep."""
    started = []

    def start(php, code=WORKER, *options, busy=False, before=(), program=None):
        command = [program or php.path, *php.options, "-d", "xdebug.mode=off", *options]
        process = subprocess.Popen(
            [*before, *command, write_script(tmp_path, code).name],
            cwd=tmp_path,
            env={**os.environ, **php.environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            preexec_fn=_trace_me_if_asked,
        )
        started.append(process)
        assert process.stdout.readline() == b"ready\n"
        eventually(lambda: busy or is_in(process.pid, ("S", "D")))
        return process

    yield start
    for process in started:
        with process:
            process.kill()


def finishes(worker):
    return (worker.communicate(b"on\n", timeout=30)[0], worker.returncode) == (b"got on\n", 3)


class Fpm:
    """A pool of one worker, on a socket in a folder."""

    def __init__(self, program, folder):
        self.socket = str(folder / "s")
        (folder / "fpm.conf").write_text(
            f"[global]\nerror_log = {folder}/fpm.log\n"
            f"[pool]\nlisten = {self.socket}\npm = static\npm.max_children = 1\n"
        )
        self.master = subprocess.Popen(
            [program, "-F", "-R", "-y", folder / "fpm.conf", "-d", "xdebug.mode=off"]
            + ["-d", "opcache.file_update_protection=0"]
        )

    def request(self, script):
        """Sends one by FastCGI, and gives the connection."""

        def record(kind, content=b""):
            return struct.pack(">BBHH2x", 1, kind, 1, len(content)) + content

        def pair(name, value):
            return struct.pack(">II", len(name) | 1 << 31, len(value) | 1 << 31) + name + value

        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(30)
        eventually(lambda: connection.connect_ex(self.socket) == 0)
        parameters = pair(b"SCRIPT_FILENAME", bytes(script)) + pair(b"REQUEST_METHOD", b"GET")
        begin = record(1, struct.pack(">H6x", 1))
        connection.sendall(begin + record(4, parameters) + record(4) + record(5))
        return connection


def response(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read()
