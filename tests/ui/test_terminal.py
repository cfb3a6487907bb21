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

import pytest
from support import SAMPLES, ZDBG


class Terminal:
    def __init__(self, **env):
        self.ours, self.theirs = pty.openpty()
        fcntl.ioctl(self.ours, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self.modes, self.written = termios.tcgetattr(self.theirs), b""
        self.process = subprocess.Popen(
            [*ZDBG, "-nx", SAMPLES / "val.php"],
            **dict.fromkeys(("stdin", "stdout", "stderr"), self.theirs),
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


def test_a_session_from_start_to_quit():
    with Terminal() as terminal:
        terminal.expect(b"Console")
        os.write(terminal.ours, b"b ZEND_ECHO_SPEC_CV_HANDLER\rr\rn\rp z->value.lval\r")
        terminal.expect(b"$1 = 10")
        os.write(terminal.ours, b"\x04")
        terminal.expect_tidy_exit(0)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_restores_the_terminal_and_no_color_is_obeyed(number):
    with Terminal(NO_COLOR="1") as terminal:
        terminal.expect(b"ASSIGN")
        terminal.process.send_signal(number)
        terminal.expect_tidy_exit(128 + number)
        assert not re.search(rb"\x1b\[[\d;]*[34]8;[25];", terminal.written)
