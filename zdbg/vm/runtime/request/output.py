"""The script's output, on its way through any buffers to standard output."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zdbg.vm.globals import EG
from zdbg.vm.hooks import hooks
from zdbg.vm.upcalls import Bailout

if TYPE_CHECKING:
    from zdbg.vm.runtime.reporting.output_buffers import OutputHandler


class OutputGlobals:
    __slots__ = ("active", "disabled", "running")

    def __init__(self) -> None:
        #: The innermost buffer, which knows the one below it.
        self.active: OutputHandler | None = None
        #: The buffer whose callback is running.
        self.running: OutputHandler | None = None
        #: Standard output has been closed.
        self.disabled = False


OG = OutputGlobals()


def php_output_write(data: bytes) -> None:
    """Prints, into the innermost output buffer if there is one."""
    if OG.active is None:
        sapi_cli_ub_write(data)
    else:
        OG.active.write(data)


def sapi_cli_ub_write(data: bytes) -> None:
    """Writes to standard output. If nobody reads that any more, the script ends quietly."""
    if data and not OG.disabled:
        try:
            hooks.write(1, data)
        except OSError:
            OG.disabled = True
            EG.exit_status = 255
            raise Bailout from None


def write_to_stderr(data: bytes) -> None:
    try:
        hooks.write(2, data)
    except OSError:
        pass  # there is nowhere left to complain
