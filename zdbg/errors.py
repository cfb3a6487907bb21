"""What a command reports when it cannot do as asked."""

from __future__ import annotations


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
