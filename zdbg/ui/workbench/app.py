"""The application: it passes on the session's events, and restores the terminal at the end."""

from __future__ import annotations

import asyncio
import gc
import signal
import sys

from textual.app import App
from textual.filter import NoColor

from zdbg.debugger.events import Quit, Request
from zdbg.debugger.options import Options, greeting
from zdbg.ui.connection import Connection
from zdbg.ui.workbench.model import Model
from zdbg.ui.workbench.screen import WorkbenchScreen
from zdbg.ui.workbench.themes import make_theme, terminal_theme

_BUSY_REDRAW_SECONDS, _GRACE_SECONDS = 0.05, 2


class Workbench(App[int], inherit_bindings=False):
    CSS_PATH = "workbench.tcss"
    TITLE = "zdbg"
    ENABLE_COMMAND_PALETTE = ALLOW_SELECT = False

    def __init__(self, connection: Connection, options: Options) -> None:
        super().__init__()
        if self.no_color:
            self.ansi_color = True
            self._filters[:] = [NoColor()]
        for name in ("dark", "light"):
            self.register_theme(make_theme(name))
        self.theme = f"zdbg-{terminal_theme()}"
        self._descriptor = connection.fileno()
        self._share_suspension = connection.share_suspension
        self._redraw_is_due = False
        self.fault: Exception | None = None
        self.model = Model(connection)
        self.main_screen = WorkbenchScreen(self.model)
        if not options.quiet:
            self.model.transcript.write(f"{greeting(options)}\n", "muted")

    def get_default_screen(self) -> WorkbenchScreen:
        return self.main_screen

    def on_ready(self) -> None:
        asyncio.get_running_loop().add_reader(self._descriptor, self._receive)
        if not self.is_headless:
            self.app_resume_signal.subscribe(self, self._resumed)
            self._share_suspension()
            gc.freeze()  # or a full collection would now and then double the time of a step
            for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
                asyncio.get_running_loop().add_signal_handler(number, self._end_on_signal, number)

    def _resumed(self, _: object) -> None:
        self.main_screen.refresh(layout=True)

    def on_unmount(self) -> None:
        asyncio.get_running_loop().remove_reader(self._descriptor)

    def _end_on_signal(self, number: int) -> None:
        signal.alarm(_GRACE_SECONDS)  # restoring a closed terminal can block for ever
        self.exit(128 + number)

    def _receive(self) -> None:
        try:
            for request in self.model.receive():
                self._carry_out(request)
            self._redraw_soon()
        except Exception as fault:
            self.on_unmount()
            self._handle_exception(fault)

    def _carry_out(self, request: Request | Quit) -> None:
        if isinstance(request, Quit):
            self.on_unmount()
            self.exit(request.status)
        elif request.name == "theme":
            self.theme = f"zdbg-{request.argument}"
        elif request.name == "layout":
            self.main_screen.choose_layout(request.argument)
        else:
            self.main_screen.focus_pane(request.argument)

    def _redraw_soon(self) -> None:
        """At once if the session is idle; else on a timer, so that a flood costs few redraws."""
        if self.model.is_settled:
            self.main_screen.redraw()
        elif not self._redraw_is_due:
            self._redraw_is_due = True
            self.set_timer(_BUSY_REDRAW_SECONDS, self._redraw_if_busy)

    def _redraw_if_busy(self) -> None:
        self._redraw_is_due = False
        if not self.model.is_settled:
            self.main_screen.redraw()

    def _fatal_error(self) -> None:
        """Textual would print a traceback. `run` reports the fault once the terminal is back."""
        self.fault = self._exception
        self.panic()


def run(connection: Connection, options: Options) -> int:
    # Textual draws on standard error, which may be redirected.
    sys.__stderr__ = sys.__stdout__  # type: ignore[misc]
    app = Workbench(connection, options)
    status = app.run()
    if app.fault is not None:
        raise app.fault
    return status or app.return_code or 0
