"""Starting real PHPs under zdbg's machine level, and finding one's way in them."""

import os
import signal
import struct
from contextlib import ExitStack, contextmanager

import pytest

from zdbg.targets.native.c.fitting import facts_of, layout_of
from zdbg.targets.native.process import events
from zdbg.targets.native.process.launch import launch

HANDLE_EXCEPTION, CALL_TRAMPOLINE = 149, 158
CHUNK = 2 << 20  # of Zend's allocator


def layout(php):
    return layout_of(facts_of(php))


class Runs:
    """Starts processes in a folder of their own, and kills them after the test."""

    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack

    def code(self, php, code, *options, **more):
        (self.folder / "main.php").write_text("<?php " + code)
        return self.command(php, [*options, "main.php"], **more)

    def command(self, php, arguments, stdin=b"", **more):
        (self.folder / "in").write_bytes(stdin)
        with ExitStack() as files:
            streams = [
                files.enter_context(open(self.folder / name, mode)).fileno()
                for name, mode in [("in", "rb"), ("out", "wb"), ("err", "wb")]
            ]
            more.setdefault("streams", streams)
            return self.keep(launch(php, arguments, layout(php), cwd=str(self.folder), **more))

    def keep(self, process):
        return self._stack.enter_context(process)

    @property
    def out(self):
        return (self.folder / "out").read_text()

    @property
    def err(self):
        return (self.folder / "err").read_text()


@pytest.fixture
def runs(tmp_path):
    with ExitStack() as stack:
        yield Runs(tmp_path, stack)


def line(process, opline):
    return struct.unpack("<I", process.read(opline + 24, 4))[0]


def opcode(process, opline):
    return process.read(opline + 28, 1)[0]


def word(process, address):
    return struct.unpack("<q", process.read(address, 8))[0]


def op_array(process, stop):
    return word(process, stop.execute_data + 24)


def variable(index):
    """The offset of a compiled variable in its frame."""
    return 80 + 16 * index


def go(process, count):
    process.stop_at = count
    stop = process.resume()
    assert isinstance(stop, events.Opline) and stop.reached and process.count == count
    return stop


def step(process):
    process.stop_at = process.count + (process.opline is not None)
    return process.resume()


def step_to_line(process, number):
    while line(process, (stop := step(process)).opline) != number:
        pass
    return stop


def until_exit(process):
    """The events before `Exiting`."""
    seen = []
    while not isinstance(event := process.resume(), events.Exiting):
        assert not isinstance(event, events.Exited)
        seen.append(event)
    return seen


def finish(process):
    assert until_exit(process) == []
    return process.resume()


@contextmanager
def every(seconds, action):
    """Calls `action` from a signal handler."""
    before = signal.signal(signal.SIGALRM, lambda *_: action())
    signal.setitimer(signal.ITIMER_REAL, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as file:
            return file.read().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def own_children():
    with open(f"/proc/self/task/{os.getpid()}/children") as file:
        return set(map(int, file.read().split()))
