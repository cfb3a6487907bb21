"""A sandbox that may read files, as an autoloader does, but not act on the outside."""

from __future__ import annotations

import errno
import fcntl
import os
import stat
import struct
import time
from collections.abc import Callable
from contextlib import suppress

from zdbg.targets.native.evaluation.descriptors import descriptor_state
from zdbg.targets.native.process import events, syscalls, x86
from zdbg.targets.native.process.process import Process
from zdbg.targets.native.process.sandbox import Sandbox
from zdbg.targets.native.process.syscalls import Arguments

_BY_PATH = "stat lstat access readlink statfs getppid getpgrp".split()
_BY_PATH_IN_FOLDER = "newfstatat statx faccessat faccessat2 readlinkat".split()
_BY_DESCRIPTOR = "read pread64 readv lseek fstat fstatfs getdents64 fcntl ioctl close".split()
_SLEEPS = {"nanosleep": 0, "clock_nanosleep": 2}  # which argument says how long
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_HARMLESS_DEVICES = b"/dev/null", b"/dev/zero", b"/dev/urandom", b"/dev/random"
_HERE = -100 & 0xFFFFFFFF  # AT_FDCWD
#: Its own descriptors start here, so that none is taken for one that the script has open.
_FIRST_OWN = 900
_LONGEST_PATH, _NAP_SECONDS = 4096, 0.02


class Reader(Sandbox):
    def __init__(
        self, original: Process, present: Process | None, write: Callable[[bytes, int], None]
    ) -> None:
        """With a run, and so a `present`, it stops at the first call that it must refuse."""
        super().__init__(original)
        self._present, self._is_present, self._write = present, original is present, write
        self._own: set[int] = set()
        #: Standard output and error, and the copies of them that it believes it has made.
        self._streams = {1: 1, 2: 2}

    def _on_system_call(self) -> events.Event | None:
        event = super()._on_system_call()
        if event is None and self.refused and self._present:
            self._pause()
            return events.Interrupted(True)
        return event

    def _answer(self, number: int, arguments: Arguments) -> int:
        name, first = syscalls.name_of(number), arguments[0] & 0xFFFFFFFF
        if name in _BY_PATH or name in _BY_DESCRIPTOR and first in self._own:
            return self.tracee.system_call(name, *arguments)
        if name in _BY_PATH_IN_FOLDER and (first == _HERE or first in self._own):
            return self.tracee.system_call(name, *arguments)
        if name in _SLEEPS:
            return self._sleep(arguments[_SLEEPS[name]])
        if name == "getpid" and self._present:
            return self._present.pid
        answer = None
        if name == "open" or name == "openat" and first == _HERE:
            answer = self._open(*arguments[name == "openat" :][:2])
        elif name in ("fstat", "newfstatat"):
            answer = self._describe(first, arguments[1 + (name == "newfstatat")])
        elif first in self._streams:
            answer = self._use_stream(name, first, arguments)
        elif name == "fcntl" and arguments[1] == fcntl.F_GETFL and self._is_present:
            answer = self._flags(first)
        elif name == "fcntl" and self._is_opcaches_lock(first):
            answer = 0  # its memory is private here
        if answer is None and name == "close":
            self.refused.append(name)
        return super()._answer(number, arguments) if answer is None else answer

    def _open(self, path_at: int, flags: int) -> int | None:
        """Even to open a pipe or a device may be noticed."""
        memory, path = self.tracee.memory, b""
        while b"\0" not in path and len(path) < _LONGEST_PATH:
            path += memory.read(path_at + len(path), 64 - (path_at + len(path)) % 64)
        path = path.partition(b"\0")[0]
        if flags & _WRITING:
            return None
        with suppress(OSError):
            mode = os.stat(os.path.join(b"/proc/%d/cwd" % self.pid, path)).st_mode
            if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode) or path in _HARMLESS_DEVICES):
                return None
        if (opened := self.tracee.system_call("open", path_at, flags)) < 0:
            return opened
        own = self.tracee.system_call("fcntl", opened, fcntl.F_DUPFD, _FIRST_OWN)
        self.tracee.system_call("close", opened)
        self._own.add(own)
        return own

    def _describe(self, descriptor: int, status: int) -> int | None:
        """Only the present has the script's descriptors. In the past they may have been others."""
        if not self._present or not (self._is_present or descriptor in self._streams):
            return None
        path = b"/proc/%d/fd/%d" % (self._present.pid, self._streams.get(descriptor, descriptor))
        return self.tracee.system_call("stat", self._placed(path), status)

    def _flags(self, descriptor: int) -> int | None:
        assert self._present
        found = descriptor_state(self._present.pid, descriptor)
        return found and found.flags

    def _placed(self, text: bytes) -> int:
        address = self.tracee.registers.rsp - x86.RED_ZONE - len(text) - 1
        self.tracee.memory.write(address, text + b"\0")
        return address

    def _use_stream(self, name: str, descriptor: int, arguments: Arguments) -> int | None:
        if name == "write":
            self._write(
                self.tracee.memory.read(arguments[1], arguments[2]), self._streams[descriptor]
            )
            return arguments[2]
        if name == "dup":
            other = min(set(range(_FIRST_OWN // 2, _FIRST_OWN)) - self._streams.keys())
            self._streams[other] = self._streams[descriptor]
            return other
        if name == "close" and descriptor != self._streams[descriptor]:
            del self._streams[descriptor]
            return 0
        return {"lseek": -errno.ESPIPE, "ioctl": -errno.ENOTTY}.get(name)

    def _is_opcaches_lock(self, descriptor: int) -> bool:
        """That is a file without a name."""
        with suppress(OSError):
            if self._present:
                return not os.stat(f"/proc/{self._present.pid}/fd/{descriptor}").st_nlink
        return False

    def _sleep(self, duration: int) -> int:
        seconds, nanoseconds = struct.unpack("<qq", self.tracee.memory.read(duration, 16))
        end = time.monotonic() + seconds + nanoseconds / 1e9
        while not self.interrupt_wanted and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, _NAP_SECONDS))
        return 0
