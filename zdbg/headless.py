"""Drives the workbench without a terminal, for tests, screenshots and benchmarks."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from textual.pilot import Pilot
from textual.widget import Widget

from zdbg.cli import open_target
from zdbg.debugger.options import Options
from zdbg.ui.connection import Connection
from zdbg.ui.workbench.app import Workbench

_PATIENCE_SECONDS, _POLL_SECONDS = 30, 0.002


class User:
    def __init__(self, app: Workbench, pilot: Pilot[int]) -> None:
        self.app, self.pilot, self.screen, self.model = app, pilot, app.main_screen, app.model

    async def until(self, condition: Callable[[], object]) -> None:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            while not condition():
                if self.app.fault is not None:
                    raise self.app.fault
                await asyncio.sleep(_POLL_SECONDS)

    async def settle(self) -> None:
        await self.until(lambda: self.model.is_settled)

    async def enter(self, *lines: str) -> None:
        for line in lines:
            self.screen.paste(f"{line}\n")
            await self.settle()

    async def press(self, *keys: str) -> None:
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def click(self, widget: Widget, x: int, y: int) -> None:
        await self.pilot.pause()
        await self.pilot.click(widget, offset=(x, y))
        await self.settle()

    def sees(self, pane: str) -> str:
        return self.screen.panes[pane].text


@asynccontextmanager
async def workbench(*arguments: str, size: tuple[int, int] = (160, 48)) -> AsyncIterator[User]:
    options = Options(["-nx", *arguments])
    options.terminal = True
    with Connection(options, open_target) as connection:
        app = Workbench(connection, options)
        async with app.run_test(size=size) as pilot:
            user = User(app, pilot)
            await user.settle()
            yield user
