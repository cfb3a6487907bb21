"""Starting a php that counts its oplines and is recorded."""

from __future__ import annotations

import ctypes
import itertools
import os
import re
import struct
from collections.abc import Mapping, Sequence

from zdbg.targets.native.process import ptrace, sharing
from zdbg.targets.native.process.calls import call_leaf
from zdbg.targets.native.process.errors import Unsupported
from zdbg.targets.native.process.layout import Layout
from zdbg.targets.native.process.present import Present
from zdbg.targets.native.process.probe import Php
from zdbg.targets.native.process.program import Program
from zdbg.targets.native.process.recording import DEFAULT_LIMIT
from zdbg.targets.native.process.startup import started
from zdbg.targets.native.process.stubs import Stubs
from zdbg.targets.native.process.symbols import Symbols
from zdbg.targets.native.process.tracee import Tracee

# Xdebug and the JIT would run PHP code without its handlers.
_SETTINGS = "-d", "xdebug.mode=off", "-d", "opcache.jit_buffer_size=0"
_OVERRIDE = re.compile(r"xdebug\.mode|opcache\.jit_buffer_size")
_TAKES_VALUE = re.compile(r"-[BcdEFfRrStz]|--(define|php-ini|file|run|server|docroot)")

_RSEQ, _RSEQ_UNREGISTER = struct.Struct("<QII8x"), 1

_SAMPLED_SLOTS = 8
_NULL_SLOT = 4  # ZEND_ADD with an unused operand. The table also ends with that handler.


def launch(
    php: Php,
    arguments: Sequence[str],
    layout: Layout,
    *,
    environment: Mapping[str, str] | None = None,
    cwd: str | None = None,
    streams: Sequence[int] = (0, 1, 2),
    log_limit: int = DEFAULT_LIMIT,
) -> Present:
    """Runs `php` with these arguments, and stops it before its first request, at count 0.

    Use it from the main thread: only that may control the process, and runs signal handlers.
    """
    variables = {**(os.environ if environment is None else environment), **php.environment}
    if "XDEBUG_MODE" in variables:
        variables["XDEBUG_MODE"] = "off"
    argv = [php.path, *_with_settings([*php.options, *arguments])]
    with started(argv, variables, cwd, streams) as (tracee, family, symbols):
        table, handlers = _handler_table(tracee, symbols, layout)
        errno = call_leaf(tracee, symbols["__errno_location"])
        stubs = Stubs(handlers, tracee.memory.mappings())
        stubs.install(tracee, symbols, table)
        for span in sharing.make_opcache_private(tracee, symbols):
            if family.has_forked:  # to preload scripts as another user
                stubs.adopt(tracee.memory, *span)
        _hide_processor_number(tracee)
        return Present(family, tracee, Program(layout, symbols, stubs, errno), log_limit)


def _hide_processor_number(tracee: Tracee) -> None:
    """The kernel keeps it up to date in glibc's memory. Without that, glibc makes a system call."""
    answer = ctypes.create_string_buffer(_RSEQ.size)
    try:
        ptrace.request(
            ptrace.GET_RSEQ_CONFIGURATION, tracee.pid, len(answer), ctypes.addressof(answer)
        )
    except OSError:  # before Linux 5.13
        return
    address, size, signature = _RSEQ.unpack(answer.raw)
    if address:
        tracee.system_call("rseq", address, size, _RSEQ_UNREGISTER, signature)


def _with_settings(arguments: list[str]) -> list[str]:
    """The last setting wins, so zdbg's come after any of the same name among php's own options."""
    place = index = 0
    while index < len(arguments) and re.match(r"--?\w", arguments[index]):
        option = arguments[index : index + 1 + bool(_TAKES_VALUE.fullmatch(arguments[index]))]
        index += len(option)
        if option[0].lstrip("-").startswith("d") and _OVERRIDE.search(option[-1]):
            place = index
    return [*arguments[:place], *_SETTINGS, *arguments[place:]]


def _handler_table(tracee: Tracee, symbols: Symbols, layout: Layout) -> tuple[int, list[int]]:
    """Its address and content. It has no name, but the engine tells what its first slots hold."""
    deserialize = symbols["zend_deserialize_opcode_handler"]
    sample: list[int] = []
    for slot in range(_SAMPLED_SLOTS):
        opline = bytearray(layout.opline_size)
        struct.pack_into("<Q", opline, layout.opline_handler, slot)
        call_leaf(tracee, deserialize, opline)
        sample += struct.unpack_from("<Q", opline, layout.opline_handler)

    code = next(part for part in symbols.program.segments("x") if deserialize in part)
    for segment in symbols.program.segments("w"):
        data = tracee.memory.read(segment.start, len(segment))
        at = data.find(struct.pack(f"<{len(sample)}Q", *sample))
        if at >= 0:
            words = memoryview(data)[at : at + (len(data) - at) // 8 * 8].cast("Q")
            handlers = list(itertools.takewhile(code.__contains__, words))
            last = len(handlers) - handlers[::-1].index(sample[_NULL_SLOT])
            return segment.start + at, handlers[:last]
    raise Unsupported("zdbg cannot find the handler table of this PHP.")
