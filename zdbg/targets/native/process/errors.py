"""What can go wrong at this level. Each message is one line that can be shown as it is."""

from zdbg.errors import DebuggerError, MemoryFault


class ProcessError(DebuggerError):
    pass


class Unsupported(ProcessError):
    """This PHP, or this system, cannot be debugged natively."""


class Killed(ProcessError, ProcessLookupError):
    def __init__(self) -> None:
        super().__init__("The process has been killed.")


class Unreadable(MemoryFault, ProcessError):
    pass
