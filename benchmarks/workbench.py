"""Times the workbench in a real pseudo-terminal: `python benchmarks/workbench.py [--php PHP]`."""

import argparse
import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

ZDBG = [sys.executable, "-m", "zdbg", "-nx"]
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("Console")
Empty().run()
"""
F6 = b"\x1b[17~"
STARTS, STEPS, QUIET_SECONDS, PATIENCE_SECONDS = 7, 20, 0.12, 120

#: Each has a name, what comes before the lines to step through, and one of those lines.
CASES = (
    ("small", "$a = 1;", "$a = $a + 1;"),
    ("10 MB string", '$a = str_repeat("x", 10 << 20);', '$a .= "y";'),
    ("500,000-element array", "$a = range(1, 500000);", "$a[] = 1;"),
    ("1,000,000-element array", "$a = range(1, 1000000);", "$a[] = 1;"),
    ("500,000-element hash", "$a = array_flip(range(500000, 1));", "$a[] = 1;"),
    ("10,000-line file", "".join(f"$v{n} = {n};\n" for n in range(10000)), "$v9 = $v9 + 1;"),
)


@contextmanager
def terminal(command: list[str], folder: str) -> Iterator[int]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 48, 160, 0, 0))
    env = {**os.environ, "TERM": "xterm-256color", "XDG_STATE_HOME": folder}
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
    try:
        yield ours
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def wait_for(descriptor: int, text: bytes) -> None:
    seen = b""
    while text not in seen:
        if not select.select([descriptor], [], [], PATIENCE_SECONDS)[0]:
            raise TimeoutError(f"the screen never showed {text!r}")
        seen += os.read(descriptor, 1 << 16)


def last_paint(descriptor: int) -> float:
    """The time of the last write before the screen goes quiet."""
    latest = time.perf_counter()
    while select.select([descriptor], [], [], QUIET_SECONDS)[0]:
        os.read(descriptor, 1 << 16)
        latest = time.perf_counter()
    return latest


def first_paint(command: list[str], folder: str) -> float:
    start = time.perf_counter()
    with terminal(command, folder) as screen:
        wait_for(screen, b"Console")
        return time.perf_counter() - start


def step_repaint(zdbg: list[str], folder: str, setup: str, line: str) -> float:
    """From the key for `next` to the last byte of the new picture."""
    script, first = Path(folder, "steps.php"), setup.count("\n") + 3
    script.write_text(f"<?php\n{setup}\n" + f"{line}\n" * (STEPS + 1))
    times = []
    with terminal([*zdbg, "-ex", f"break {first}", "-ex", "run", str(script)], folder) as screen:
        wait_for(screen, b"STOPPED")
        last_paint(screen)
        for number in range(first + 1, first + 1 + STEPS):
            start = time.perf_counter()
            os.write(screen, F6)
            wait_for(screen, b":%d" % number)
            times.append(last_paint(screen) - start)
    return median(times)


def measure(php: str | None = None) -> dict[str, float]:
    """In seconds, on the built-in engine unless a PHP is named."""
    zdbg = [*ZDBG, "--php", php] if php else ZDBG
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "start.php")
        script.write_text("<?php\necho 1;\n")
        commands = [*zdbg, str(script)], [sys.executable, "-c", EMPTY_APP]
        starts = [[first_paint(command, folder) for command in commands] for _ in range(STARTS)]
        ours, empty = map(median, zip(*starts, strict=True))
        steps = {f"step, {name}": step_repaint(zdbg, folder, *code) for name, *code in CASES}
    return {"first paint": ours, "first paint, empty app": empty, **steps}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--php", help="a real PHP to step")
    for name, seconds in measure(parser.parse_args().php).items():
        print(f"{name:<32}{seconds * 1000:7.1f} ms")
