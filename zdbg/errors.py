"""What a command reports when it cannot do as asked, and when zdbg itself is at fault."""

from __future__ import annotations

import os


class DebuggerError(Exception):
    """gdb's message, and perhaps a hint that gdb would not give."""

    def __init__(self, message: str, note: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.note = note


class MemoryFault(DebuggerError):
    """Nothing alive lies at an address."""

    def __init__(self, address: int, note: str | None = None) -> None:
        super().__init__(f"Cannot access memory at address {address:#x}", note)


class WriteRefused(DebuggerError):
    """A write that the engine's model cannot hold."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"Cannot write that: {reason}.")


def describe_fault(fault: BaseException) -> str:
    """One line, or the whole traceback if ZDBG_TRACEBACK is set."""
    if os.environ.get("ZDBG_TRACEBACK"):
        import traceback

        return "".join(traceback.format_exception(fault, limit=-12)).rstrip()
    if isinstance(fault, MemoryError):
        return "out of memory"
    if isinstance(fault, OSError) and fault.strerror:
        return fault.strerror
    place = fault.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    where = f" in {place.tb_frame.f_code.co_name}" if place else ""
    return f"internal fault{where}: {str(fault) or type(fault).__name__}"
