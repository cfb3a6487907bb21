"""The stack of buffers that ob_start() puts between a script and its standard output."""

from __future__ import annotations

from zdbg.vm.constants import E_ERROR, IS_FALSE, IS_TRUE
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.execution.callables import callable_name
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.runtime.request.kept import keepers
from zdbg.vm.runtime.request.output import OG, sapi_cli_ub_write
from zdbg.vm.values.heap import efree_size, emalloc
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.separation import ZVAL_DUP
from zdbg.vm.values.zval import new_zval, zval_ptr_dtor

# Why a callback is called
OP_START, OP_CLEAN, OP_FLUSH, OP_FINAL = 1, 2, 4, 8
# A buffer's flags
USER = 1
CLEANABLE, FLUSHABLE, REMOVABLE = 0x10, 0x20, 0x40
STDFLAGS = CLEANABLE | FLUSHABLE | REMOVABLE
STARTED, DISABLED, PROCESSED = 0x1000, 0x2000, 0x4000


class OutputHandler:
    """One buffer. Making it puts it on top of the stack."""

    def __init__(self, callback: Callback | None, chunk_size: int, flags: int) -> None:
        _refuse_inside_callback()
        self.callback = callback
        self.callable = new_zval()
        ZVAL_DUP(self.callable, EG.uninitialized_zval if callback is None else callback.zval)
        self.name = b"default output handler" if callback is None else callable_name(self.callable)
        #: The callback runs whenever the buffer has this many bytes. Zero is never.
        self.chunk_size = chunk_size
        self.flags = flags & ~0xF | (0 if callback is None else USER)
        self.buffer = bytearray()
        self.capacity = 0
        self._grow(_rounded_up(chunk_size))
        self.below, OG.active = OG.active, self
        self.level: int = 0 if self.below is None else self.below.level + 1

    def write(self, data: bytes) -> None:
        handler: OutputHandler | None = self
        while handler is not None and data:
            if not handler.flags & DISABLED:
                if not handler._append(data):
                    return
                data = handler._process(0)
            handler = handler.below
        sapi_cli_ub_write(data)

    def flush(self) -> None:
        self._pass_down(self._process(OP_FLUSH))

    def clean(self) -> None:
        self._process(OP_CLEAN)

    def end(self, discard: bool) -> None:
        """Takes the buffer off the stack."""
        data = b""
        if not self.flags & DISABLED:
            data = self._process(OP_FINAL | OP_CLEAN if discard else OP_FINAL)
        OG.active = self.below
        if not discard:
            self._pass_down(data)
        efree_size(self.capacity)
        zval_ptr_dtor(self.callable)

    def _pass_down(self, data: bytes) -> None:
        if self.below is None:
            sapi_cli_ub_write(data)
        else:
            self.below.write(data)

    def _append(self, data: bytes) -> bool:
        """Says whether a chunk is ready for the callback."""
        shortfall = len(self.buffer) + len(data) - self.capacity
        if shortfall >= 0:
            self._grow(max(_rounded_up(self.chunk_size), _rounded_up(shortfall)))
        self.buffer += data
        return 0 < self.chunk_size <= len(self.buffer) and OG.running is None

    def _grow(self, size: int) -> None:
        emalloc(size)
        self.capacity += size

    def _process(self, op: int) -> bytes:
        """Empties the buffer, and gives what the callback makes of its content."""
        _refuse_inside_callback()
        data = bytes(self.buffer)
        if self.callback is not None:
            data = self._call(self.callback, data, op if self.flags & STARTED else op | OP_START)
        self.flags |= STARTED if self.flags & DISABLED else STARTED | PROCESSED
        self.buffer.clear()
        return data

    def _call(self, callback: Callback, data: bytes, op: int) -> bytes:
        """A callback that fails, or returns false, is not asked again."""
        content = to_zval(data)
        OG.running = self
        result = callback.call([content, to_zval(op)])
        zval_ptr_dtor(content)
        if result is None or result.type == IS_FALSE:
            self.flags |= DISABLED
            data = bytes(self.buffer)
        else:
            data = b"" if result.type == IS_TRUE else zval_get_bytes(result)
            zval_ptr_dtor(result)
        OG.running = None
        return data


def _rounded_up(size: int) -> int:
    return size + 0x1000 - size % 0x1000 if size > 1 else 0x4000


def _refuse_inside_callback() -> None:
    if OG.running is not None:
        OG.active = OG.running = None
        php_error_docref(
            E_ERROR, "Cannot use output buffering in output buffering display handlers"
        )


def output_handlers() -> list[OutputHandler]:
    """The whole stack, the outermost first."""
    handlers = []
    handler = OG.active
    while handler is not None:
        handlers.append(handler)
        handler = handler.below
    return handlers[::-1]


def php_output_end_all() -> None:
    while OG.active is not None:
        OG.active.end(discard=False)


keepers["output handler"] = lambda: [handler.callable for handler in output_handlers()]
