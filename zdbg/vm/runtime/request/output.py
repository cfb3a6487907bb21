"""The script's output, on its way through any buffers to standard output."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from zdbg.vm.hooks import hooks
from zdbg.vm.macro import inline
from zdbg.vm.runtime.request.ini import ini_bool
from zdbg.vm.upcalls import Bailout

if TYPE_CHECKING:
    from zdbg.vm.runtime.reporting.output_buffers import OutputHandler

    class Stream(Protocol):
        def store_unseen(self, data: bytes) -> int: ...


class OutputGlobals:
    __slots__ = ("active", "disabled", "for_debugger", "replaced", "running")

    def __init__(self) -> None:
        #: The innermost buffer, which knows the one below it.
        self.active: OutputHandler | None = None
        #: The buffer whose callback is running.
        self.running: OutputHandler | None = None
        #: Standard output has been closed.
        self.disabled = False
        #: The standard descriptors that the script has closed, and what has taken each since.
        self.replaced: dict[int, Stream | None] = {}
        #: While a debugger runs code of its user's, whose output must not go to those.
        self.for_debugger = False


OG = OutputGlobals()


@inline
def zend_write(data: bytes) -> None:
    """The engine prints through this pointer, behind which PHP has put its output layer."""
    if data:
        php_output_write(data)


def php_printf(data: bytes) -> None:
    """Prints text that a built-in has formatted."""
    php_output_write(data)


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
            _write_rerouted(1, data) if OG.replaced else hooks.write(1, data)
        except OSError:
            if not ini_bool("ignore_user_abort"):
                OG.disabled = True
                raise Bailout from None


def write_to_stderr(data: bytes) -> None:
    try:
        _write_rerouted(2, data)
    except OSError:
        pass  # there is nowhere left to complain


def _write_rerouted(descriptor: int, data: bytes) -> None:
    if descriptor not in OG.replaced or OG.for_debugger:
        hooks.write(descriptor, data)
    elif (stream := OG.replaced[descriptor]) is None or not stream.store_unseen(data):
        raise OSError
