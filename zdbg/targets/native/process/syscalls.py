"""Linux's system calls on x86-64, and which of the caller's memory each one fills in.

That is all that a replay needs: it skips the call, and supplies the result and those bytes. To log
too much is harmless, since a replay holds the same bytes there. A call that is not listed, or whose
request is not, cannot be replayed.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from zdbg.targets.native.process.memory import PAGE, Memory

Arguments = Sequence[int]
Spans = Iterator[tuple[int, int]]  # address and size; a null address stands for nothing
Output = Callable[[Arguments, int, Memory], Spans]  # asked after a call that has succeeded

# The results with which the kernel tells itself to make a call again after a signal.
RESTART, RESTART_UNLESS_HANDLED = range(-516, -511), -514


class Unreplayable(Exception):
    """Its text completes "The history starts here because the script ..."."""


class Call(NamedTuple):
    name: str
    outputs: tuple[Output, ...]


def _fixed(pointer: int, size: int) -> Output:
    return lambda arguments, result, memory: iter([(arguments[pointer], size)])


def _counted(pointer: int, count: int, size: int = 1) -> Output:
    """As many items as another argument says."""
    return lambda arguments, result, memory: iter(
        [(arguments[pointer], (arguments[count] & 0xFFFFFFFF) * size)]
    )


def _filled(pointer: int, limit: int, size: int = 1, header: int = 0) -> Output:
    """As many items as the result says, which may be more than there was room for."""
    return lambda arguments, result, memory: iter(
        [(arguments[pointer], header + min(result, arguments[limit]) * size)]
    )


def _with_length(pointer: int) -> Output:
    """A buffer, whose length the call stores where the next argument points."""

    def spans(arguments: Arguments, result: int, memory: Memory) -> Spans:
        if length := arguments[pointer + 1]:
            yield length, 4
            yield arguments[pointer], int.from_bytes(memory.read(length, 4), "little")

    return spans


def scattered(vectors: int, count: int, total: int, memory: Memory) -> Spans:
    """The first `total` bytes of an array of `struct iovec`."""
    for address, size in struct.iter_unpack("<QQ", memory.read(vectors, 16 * count)):
        yield address, min(size, total)
        total -= min(size, total)


def _vectors(arguments: Arguments, result: int, memory: Memory) -> Spans:
    return scattered(arguments[1], arguments[2], result, memory)


def _message(arguments: Arguments, result: int, memory: Memory) -> Spans:
    header = memory.read(arguments[1], 56)
    name, name_size, vectors, count, control, control_size = struct.unpack("<QI4x4Q8x", header)
    yield from [(arguments[1], 56), (name, name_size), (control, control_size)]
    yield from scattered(vectors, count, result, memory)


def _descriptor_sets(arguments: Arguments, result: int, memory: Memory) -> Spans:
    for pointer in arguments[1:4]:
        yield pointer, ((arguments[0] & 0xFFFFFFFF) + 63) // 64 * 8


def _by_request(name: str, request: int, pointer: int, sizes: dict[int, int]) -> Output:
    def spans(arguments: Arguments, result: int, memory: Memory) -> Spans:
        number = arguments[request] & 0xFFFFFFFF
        if number not in sizes:
            raise Unreplayable(f"called {name} with request {number:#x}")
        yield arguments[pointer], sizes[number]

    return spans


def _none(*requests: int) -> dict[int, int]:
    return dict.fromkeys(requests, 0)


_IOCTL = {
    0x5401: 36,  # TCGETS
    0x802C542A: 44,  # TCGETS2
    0x5413: 8,  # TIOCGWINSZ
    **dict.fromkeys([0x540F, 0x5411, 0x541B, 0x8905, 0x80045430], 4),  # FIONREAD and its like
    **dict.fromkeys([0x8910, 0x8913, 0x8915, 0x8921, 0x8927, 0x8933], 40),  # an interface's data
    **_none(0x5402, 0x5403, 0x5404, 0x402C542B, 0x402C542C, 0x402C542D),  # TCSETS and its like
    **_none(0x5409, 0x540A, 0x540B, 0x540E, 0x5410, 0x5414, 0x40045431),  # other terminal settings
    **_none(0x5421, 0x5450, 0x5451, 0x5452, 0x40049409),  # FIONBIO and its like, FICLONE
}
_FCNTL = {5: 32, 36: 32, 16: 8, **_none(*range(5), *range(6, 12), 15, 37, 38, *range(1024, 1035))}
_PRCTL = {2: 4, 16: 16, **_none(1, 3, 4, 7, 8, 15, 21, 23, 27, 38, 39, 0x53564D41, 0x59616D61)}
_FUTEX = _none(*(operation | flags for operation in (0, 1, 9, 10) for flags in (0, 128, 256, 384)))
_STAT, _STATFS, _RUSAGE, _SIGINFO, _TIME = 144, 120, 144, 128, 16

_WITH_OUTPUT: dict[int, tuple[str, *tuple[Output, ...]]] = {
    0: ("read", _filled(1, 2)),
    4: ("stat", _fixed(1, _STAT)),
    5: ("fstat", _fixed(1, _STAT)),
    6: ("lstat", _fixed(1, _STAT)),
    7: ("poll", _counted(0, 1, 8)),
    13: ("rt_sigaction", _fixed(2, 32)),
    14: ("rt_sigprocmask", _fixed(2, 8)),
    16: ("ioctl", _by_request("ioctl", 1, 2, _IOCTL)),
    17: ("pread64", _filled(1, 2)),
    19: ("readv", _vectors),
    22: ("pipe", _fixed(0, 8)),
    23: ("select", _descriptor_sets, _fixed(4, _TIME)),
    27: ("mincore", lambda arguments, *_: iter([(arguments[2], -(-arguments[1] // PAGE))])),
    31: ("shmctl", _by_request("shmctl", 1, 2, {2: 112, **_none(0, 1)})),
    35: ("nanosleep", _fixed(1, _TIME)),
    36: ("getitimer", _fixed(1, 2 * _TIME)),
    38: ("setitimer", _fixed(2, 2 * _TIME)),
    40: ("sendfile", _fixed(2, 8)),
    43: ("accept", _with_length(1)),
    45: ("recvfrom", _filled(1, 2), _with_length(4)),
    47: ("recvmsg", _message),
    51: ("getsockname", _with_length(1)),
    52: ("getpeername", _with_length(1)),
    53: ("socketpair", _fixed(3, 8)),
    55: ("getsockopt", _with_length(3)),
    61: ("wait4", _fixed(1, 4), _fixed(3, _RUSAGE)),
    63: ("uname", _fixed(0, 390)),
    66: ("semctl", _by_request("semctl", 2, 3, {2: 104, **_none(0, 1, 11, 12, 14, 15, 16, 17)})),
    70: ("msgrcv", _filled(1, 2, header=8)),
    71: ("msgctl", _by_request("msgctl", 1, 2, {2: 120, **_none(0, 1)})),
    72: ("fcntl", _by_request("fcntl", 1, 2, _FCNTL)),
    78: ("getdents", _filled(1, 2)),
    79: ("getcwd", _filled(0, 1)),
    89: ("readlink", _filled(1, 2)),
    96: ("gettimeofday", _fixed(0, _TIME), _fixed(1, 8)),
    97: ("getrlimit", _fixed(1, 16)),
    98: ("getrusage", _fixed(1, _RUSAGE)),
    99: ("sysinfo", _fixed(0, 112)),
    100: ("times", _fixed(0, 32)),
    115: ("getgroups", _filled(1, 0, 4)),
    118: ("getresuid", _fixed(0, 4), _fixed(1, 4), _fixed(2, 4)),
    120: ("getresgid", _fixed(0, 4), _fixed(1, 4), _fixed(2, 4)),
    127: ("rt_sigpending", _fixed(0, 8)),
    128: ("rt_sigtimedwait", _fixed(1, _SIGINFO)),
    131: ("sigaltstack", _fixed(1, 24)),
    137: ("statfs", _fixed(1, _STATFS)),
    138: ("fstatfs", _fixed(1, _STATFS)),
    157: ("prctl", _by_request("prctl", 0, 1, _PRCTL)),
    191: ("getxattr", _filled(2, 3)),
    192: ("lgetxattr", _filled(2, 3)),
    193: ("fgetxattr", _filled(2, 3)),
    201: ("time", _fixed(0, 8)),
    202: ("futex", _by_request("futex", 1, 0, _FUTEX)),
    204: ("sched_getaffinity", _filled(2, 1)),
    217: ("getdents64", _filled(1, 2)),
    222: ("timer_create", _fixed(2, 4)),
    223: ("timer_settime", _fixed(3, 2 * _TIME)),
    224: ("timer_gettime", _fixed(1, 2 * _TIME)),
    228: ("clock_gettime", _fixed(1, _TIME)),
    229: ("clock_getres", _fixed(1, _TIME)),
    230: ("clock_nanosleep", _fixed(3, _TIME)),
    232: ("epoll_wait", _filled(1, 2, 12)),
    247: ("waitid", _fixed(2, _SIGINFO), _fixed(4, _RUSAGE)),
    262: ("newfstatat", _fixed(2, _STAT)),
    267: ("readlinkat", _filled(2, 3)),
    270: ("pselect6", _descriptor_sets, _fixed(4, _TIME)),
    271: ("ppoll", _counted(0, 1, 8), _fixed(2, _TIME)),
    275: ("splice", _fixed(1, 8), _fixed(3, 8)),
    281: ("epoll_pwait", _filled(1, 2, 12)),
    286: ("timerfd_settime", _fixed(3, 2 * _TIME)),
    288: ("accept4", _with_length(1)),
    293: ("pipe2", _fixed(0, 8)),
    295: ("preadv", _vectors),
    302: ("prlimit64", _fixed(3, 16)),
    307: ("sendmmsg", _filled(1, 2, 64)),
    309: ("getcpu", _fixed(0, 4), _fixed(1, 4)),
    318: ("getrandom", _filled(0, 1)),
    326: ("copy_file_range", _fixed(1, 8), _fixed(3, 8)),
    332: ("statx", _fixed(4, 256)),
    441: ("epoll_pwait2", _filled(1, 2, 12)),
}

_WITHOUT_OUTPUT = """
    1 write  2 open  3 close  8 lseek  9 mmap  10 mprotect  11 munmap  12 brk  18 pwrite64
    20 writev  21 access  24 sched_yield  25 mremap  26 msync  28 madvise  29 shmget  30 shmat
    32 dup  33 dup2  34 pause  37 alarm  39 getpid  41 socket  42 connect  44 sendto  46 sendmsg
    48 shutdown  49 bind  50 listen  54 setsockopt  56 clone  57 fork  58 vfork  59 execve  60 exit
    62 kill  64 semget  65 semop  67 shmdt  68 msgget  69 msgsnd  73 flock  74 fsync  75 fdatasync
    76 truncate  77 ftruncate  80 chdir  81 fchdir  82 rename  83 mkdir  84 rmdir  85 creat  86 link
    87 unlink  88 symlink  90 chmod  91 fchmod  92 chown  93 fchown  94 lchown  95 umask  102 getuid
    104 getgid  105 setuid  106 setgid  107 geteuid  108 getegid  109 setpgid  110 getppid
    111 getpgrp  112 setsid  113 setreuid  114 setregid  116 setgroups  117 setresuid  119 setresgid
    121 getpgid  124 getsid  132 utime  133 mknod  135 personality  140 getpriority  141 setpriority
    149 mlock  150 munlock  160 setrlimit  161 chroot  162 sync  186 gettid  200 tkill
    203 sched_setaffinity  213 epoll_create  219 restart_syscall  220 semtimedop  221 fadvise64
    226 timer_delete  231 exit_group  233 epoll_ctl  234 tgkill  235 utimes  253 inotify_init
    254 inotify_add_watch  255 inotify_rm_watch  257 openat  258 mkdirat  259 mknodat  260 fchownat
    263 unlinkat  264 renameat  265 linkat  266 symlinkat  268 fchmodat  269 faccessat  272 unshare
    280 utimensat  283 timerfd_create  284 eventfd  285 fallocate  289 signalfd4  290 eventfd2
    291 epoll_create1  292 dup3  294 inotify_init1  296 pwritev  316 renameat2  319 memfd_create
    322 execveat  334 rseq  434 pidfd_open  435 clone3  436 close_range  437 openat2  439 faccessat2
    452 fchmodat2
""".split()

CALLS = {number: Call(name, tuple(outputs)) for number, (name, *outputs) in _WITH_OUTPUT.items()}
CALLS |= {
    int(number): Call(name, ())
    for number, name in zip(_WITHOUT_OUTPUT[::2], _WITHOUT_OUTPUT[1::2], strict=True)
}
NUMBERS = {call.name: number for number, call in CALLS.items()}
SIGRETURN = 15


def numbers(names: str) -> frozenset[int]:
    return frozenset(NUMBERS[name] for name in names.split())


def name_of(number: int) -> str:
    return CALLS[number].name if number in CALLS else f"system call {number}"


SHAPE_MEMORY = numbers("mmap mprotect munmap brk mremap madvise")
EXIT = numbers("exit exit_group")
FREE_DESCRIPTORS = numbers("close close_range dup2 dup3")
WRITE_BUFFER = numbers("write pwrite64 sendto")  # descriptor, bytes, length

# The calls whose result is a number of bytes written, and which argument is the descriptor.
WRITE_TO = {
    **dict.fromkeys(WRITE_BUFFER | numbers("writev pwritev sendmsg sendfile"), 0),
    **dict.fromkeys(numbers("splice copy_file_range"), 2),
}
