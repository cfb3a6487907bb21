"""An instruction has room for one breakpoint. This shares it between those who want one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress

from zdbg.errors import DebuggerError
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process.events import Breakpoint

Handler = Callable[[Breakpoint], None]


class SharedBreakpoints:
    def __init__(self, focus: Focus) -> None:
        self._focus = focus
        #: At one address, they are called in this order.
        self._by_owner: dict[str, Mapping[int, Handler]] = {"mark": {}, "user": {}, "catch": {}}

    def replace(self, owner: str, handlers: Mapping[int, Handler]) -> None:
        old, self._by_owner[owner] = self._by_owner[owner], handlers
        breakpoints = self._focus.process.breakpoints
        for address in old.keys() - handlers.keys():
            if not any(address in others for others in self._by_owner.values()):
                breakpoints.remove(address)
        for address in handlers.keys() - old.keys():
            with suppress(DebuggerError):  # in the past, its library may not be loaded yet
                breakpoints.add(address)

    def hit(self, event: Breakpoint) -> None:
        """A stop may change who wants it. One who comes meanwhile has not been hit."""
        for owner in [owner for owner, wanted in self._by_owner.items() if event.address in wanted]:
            if handler := self._by_owner[owner].get(event.address):
                handler(event)
