import os
import select
import signal
import subprocess
import time

import pytest
import support
from support import ZDBG, write_script

PROMPT = b"(zdbg) "


class Client:
    """zdbg on pipes, with a conversation rather than a fixed list of commands."""

    def __init__(self, folder, *arguments):
        self.folder = folder
        self.process = subprocess.Popen(
            [*ZDBG, "-nx", *support.ENGINE, *arguments],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        self.greeting = self.read()

    def __call__(self, *lines):
        """What the last of the commands prints."""
        for line in lines:
            self.send(line)
            printed = self.read()
        return printed

    def send(self, line):
        self.process.stdin.write(os.fsencode(line) + b"\n")

    def read(self, until=PROMPT):
        printed = b""
        while not printed.endswith(until):
            assert select.select([self.process.stdout], [], [], 90)[0], printed
            chunk = os.read(self.process.stdout.fileno(), 1 << 16)
            assert chunk, printed
            printed += chunk
        text = printed.removesuffix(PROMPT).decode(errors="surrogateescape")
        return text.replace(f"{self.folder.resolve()}/", "")

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.read()

    def lines(self, *commands):
        """The number of the source line that each command stops at."""
        shown = (self(command).splitlines() for command in commands)
        return [
            next(int(n) for x in lines[::-1] if (n := x.split("\t")[0]).isdigit())
            for lines in shown
        ]

    def position(self, which="Current"):
        return int(self("info record").split(f"{which} ")[1].split(" is ")[1].split(".")[0])

    def processes(self):
        """The pids of all that is left of this zdbg."""
        listed = subprocess.check_output(["ps", "-A", "-o", "pid=,stat="], text=True)
        found = []
        for pid, state in map(str.split, listed.splitlines()):
            try:
                if os.getsid(int(pid)) == self.process.pid and not state.startswith("Z"):
                    found.append(int(pid))
            except OSError:
                pass
        return found

    def has_gone(self):
        deadline = time.monotonic() + 30
        while self.processes() and time.monotonic() < deadline:
            time.sleep(0.05)
        return not self.processes()


@pytest.fixture
def client(tmp_path):
    """Starts zdbg on a script, which is named test.php."""
    started = []

    def start(code=None, *arguments):
        script = [] if code is None else [write_script(tmp_path, code).name]
        started.append(Client(tmp_path, *arguments, *script))
        return started[-1]

    yield start
    for zdbg in started:
        with zdbg.process:
            zdbg.process.kill()
