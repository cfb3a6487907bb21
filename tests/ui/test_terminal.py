"""The installed command in a real pseudo-terminal."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time

import pytest
import support
from phps import on_both_engines
from support import SAMPLES, ZDBG, write_script


class Terminal:
    def __init__(self, *arguments, stderr=None, **env):
        self.ours, self.theirs = pty.openpty()
        fcntl.ioctl(self.ours, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self.modes, self.written = termios.tcgetattr(self.theirs), b""
        self.process = subprocess.Popen(
            [*ZDBG, "-nx", *support.ENGINE, *(arguments or [SAMPLES / "val.php"])],
            stdin=self.theirs,
            stdout=self.theirs,
            stderr=stderr or self.theirs,
            process_group=0,  # as a shell's job
            env={**os.environ, "TERM": "xterm-256color", **env},
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.ours)
        os.close(self.theirs)

    def expect(self, text):
        while text not in self.written:
            assert select.select([self.ours], [], [], 60)[0], self.written[-2000:]
            self.written += os.read(self.ours, 1 << 16)

    def expect_tidy_exit(self, status):
        self.expect(b"\x1b[?1049l\x1b[?25h")
        assert self.process.wait(60) == status
        assert termios.tcgetattr(self.theirs) == self.modes


def test_the_screen_is_painted_again_after_a_suspension():
    with Terminal() as terminal:
        terminal.expect(b"ASSIGN")
        terminal.process.send_signal(signal.SIGTSTP)
        os.waitpid(terminal.process.pid, os.WUNTRACED)
        terminal.expect(b"\x1b[?1049l")
        terminal.written = b""
        terminal.process.send_signal(signal.SIGCONT)
        terminal.expect(b"ASSIGN")


@pytest.mark.parametrize("front_end", [[], ["-nw"], ["-batch"]])
@on_both_engines
def test_ctrl_z_suspends_the_script_too(tmp_path, front_end):
    ticks = tmp_path / "ticks"
    ticks.touch()
    code = f"<?php for (;; usleep(2000)) file_put_contents('{ticks}', '.', FILE_APPEND);"

    def ticks_within(seconds):
        size, deadline = ticks.stat().st_size, time.monotonic() + seconds
        while ticks.stat().st_size == size and time.monotonic() < deadline:
            if select.select([terminal.ours], [], [], 0.01)[0]:
                os.read(terminal.ours, 1 << 16)
        return ticks.stat().st_size > size

    with Terminal(*front_end, "-ex", "run", write_script(tmp_path, code)) as terminal:
        for _ in range(2):
            assert ticks_within(60)
            if front_end:  # what the terminal does with the key when it is not raw
                terminal.process.send_signal(signal.SIGTSTP)
            else:
                os.write(terminal.ours, b"\x1a")
            while not os.waitpid(terminal.process.pid, os.WUNTRACED | os.WNOHANG)[0]:
                ticks_within(0.01)
            assert not all(ticks_within(0.3) for _ in range(3))  # a write may be under way
            terminal.process.send_signal(signal.SIGCONT)
        assert ticks_within(60)


def test_the_workbench_shows_with_errors_redirected(tmp_path):
    with open(tmp_path / "err.log", "wb") as log, Terminal(stderr=log) as terminal:
        terminal.expect(b"ASSIGN")
        os.write(terminal.ours, b"\x04")
        terminal.expect_tidy_exit(0)
    assert (tmp_path / "err.log").read_bytes() == b""


def test_a_session_from_start_to_quit():
    with Terminal() as terminal:
        terminal.expect(b"Console")
        os.write(terminal.ours, b"b ZEND_ECHO_SPEC_CV_HANDLER\rr\rn\rp z->value.lval * 12345\r")
        terminal.expect(b"123450")
        os.write(terminal.ours, b"\x04")
        terminal.expect_tidy_exit(0)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_restores_the_terminal_and_no_color_is_obeyed(number):
    with Terminal(NO_COLOR="1") as terminal:
        terminal.expect(b"ASSIGN")
        terminal.process.send_signal(number)
        terminal.expect_tidy_exit(128 + number)
        assert not re.search(rb"\x1b\[[\d;]*[34]8;[25];", terminal.written)
