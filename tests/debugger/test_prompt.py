"""The -nw prompt in a real pseudo-terminal."""

import os
import re
import select
import subprocess
import sys
import termios
from pathlib import Path

import pytest
import support
from phps import on_both_engines
from support import SAMPLES, ZDBG, write_script

#: Makes the terminal the controlling one, as a shell's is, and then becomes zdbg.
LOGIN = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
ESCAPES = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")
#: prompt_toolkit turns on bracketed paste when it is ready for keys.
READY = b"\x1b[?2004h"


class Terminal:
    def __init__(self, script, **variables):
        self.master, self.slave = os.openpty()
        termios.tcsetwinsize(self.slave, (40, 120))
        self.modes = termios.tcgetattr(self.slave)
        python = Path(ZDBG[0]).with_name("python")
        self.process = subprocess.Popen(
            [python, "-c", LOGIN, *ZDBG, *support.ENGINE, "-nw", script],
            stdin=self.slave,
            env={**os.environ, "TERM": "xterm", **variables},
        )
        self.expect(READY)

    def expect(self, wanted):
        seen = b""
        while wanted not in seen and wanted not in ESCAPES.sub(b"", seen):
            assert select.select([self.master], [], [], 30)[0], seen
            seen += os.read(self.master, 1 << 16)
        return ESCAPES.sub(b"", seen).decode()

    def type(self, keys, until=READY):
        os.write(self.master, keys.encode())
        return self.expect(until)

    def leave(self):
        os.write(self.master, b"\x04")
        assert self.process.wait(60) == 0
        assert termios.tcgetattr(self.slave) == self.modes


@pytest.fixture
def terminal():
    opened = []
    yield lambda *args, **variables: opened.append(Terminal(*args, **variables)) or opened[-1]
    for one in opened:
        one.process.kill()
        one.process.wait()
        os.close(one.master)
        os.close(one.slave)


@on_both_engines
def test_the_first_session_with_completion_and_history(terminal):
    zdbg = terminal(SAMPLES / "val.php")
    zdbg.type("b ZEND_ECHO_SPEC_CV\t", until=b"_HANDLER")
    assert "Breakpoint 1 at" in zdbg.type("\r")
    assert "=> val.php:5  echo $a;" in zdbg.type("r\r")
    zdbg.type("n\r")
    assert "$1 = 10" in zdbg.type("p z->value.lval\r")
    assert "Start it from the beginning? (y or n)" in zdbg.type("r\r").replace(
        "\r", ""
    ) + zdbg.type("n\r")
    zdbg.type("p 6 * 7\r")
    zdbg.leave()
    again = terminal(SAMPLES / "val.php")
    again.type("\x1b[A", until=b"6 * 7")
    assert "$1 = 42" in again.type("\r")


@on_both_engines
def test_input_and_ctrl_c(terminal, tmp_path):
    zdbg = terminal(
        write_script(tmp_path, "<?php echo 'name?'; echo 'hi ' . fgets(STDIN); for (;;);")
    )
    zdbg.type("r\r", until=b"name?")
    zdbg.type("Ada\n", until=b"hi Ada")
    assert "Program received signal SIGINT, Interrupt." in zdbg.type("\x03")
    zdbg.type("kill\r")
    zdbg.type("y\rr\rBob\r", until=b"hi Bob")
    zdbg.type("\x03")
    assert "Quit" in zdbg.type("half a line\x03")
    zdbg.leave()


def test_the_terminal_is_restored_when_zdbg_is_told_to_end(terminal):
    zdbg = terminal(SAMPLES / "val.php")
    zdbg.process.terminate()
    zdbg.process.wait(30)
    assert termios.tcgetattr(zdbg.slave) == zdbg.modes


def test_a_damaged_history_and_a_home_that_cannot_be_written(terminal, tmp_path):
    history = Path(os.environ["XDG_STATE_HOME"], "zdbg", "history")
    history.parent.mkdir(parents=True)
    history.write_bytes(b"p 99\n\0\xff\x1b[2J\n")
    zdbg = terminal(SAMPLES / "val.php")
    zdbg.type("\x1b[A", until=b"p 99")
    nowhere = str(write_script(tmp_path, "") / "below a file")
    homeless = terminal(SAMPLES / "val.php", XDG_STATE_HOME=nowhere, XDG_CONFIG_HOME=nowhere)
    assert "$1 = 1" in homeless.type("p 1\r")
    homeless.leave()


ASKING = (
    "<?php\n$t = fopen('/dev/tty', 'r+'); fwrite($t, 'Name? ');\necho strrev(fgets($t));\n$a = 1;"
)


def test_a_script_reads_the_terminal_and_a_new_future_asks_first(terminal, tmp_path):
    zdbg = terminal(write_script(tmp_path, ASKING))
    zdbg.type("break 4\r")
    zdbg.type("run\r", until=b"Name? ")
    assert "eno" in zdbg.type("one\r")
    zdbg.type("reverse-next\r")
    assert "read from the terminal" in zdbg.type("php $a = 2\r")
    assert "Not confirmed." in zdbg.type("\r")
    zdbg.type("php $a = 2\r")
    assert "a new future starts" in zdbg.type("y\r")
    zdbg.type("continue\r", until=b"Continuing.")
    assert "owt" in zdbg.type("two\r")
    zdbg.leave()


def test_a_script_reads_the_terminal_in_a_batch_with_other_input(tmp_path):
    master, slave = os.openpty()
    login = LOGIN.replace("; os.execv", "; os.dup2(os.open(os.devnull, 0), 0); os.execv")
    command = [*ZDBG, "-batch", "-ex", "run", write_script(tmp_path, ASKING)]
    os.write(master, b"one\n")
    subprocess.run([sys.executable, "-c", login, *command], stdin=slave, timeout=60, check=True)
    assert b"Name? \r\neno" in os.read(master, 1 << 16)
    os.close(master)
    os.close(slave)
