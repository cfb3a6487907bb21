"""A front end's side of a session, which lives in a child process."""

from __future__ import annotations

import os
import signal
import time
from collections import deque
from contextlib import suppress
from select import select
from types import FrameType
from typing import TYPE_CHECKING, Any, NoReturn, Self

from zdbg.debugger.events import Event, Prompt, Query, Quit, Reply, Text
from zdbg.debugger.options import Options
from zdbg.errors import DebuggerError, describe_fault
from zdbg.folders import user_folder
from zdbg.system.wire import receive, send

if TYPE_CHECKING:
    from zdbg.targets.target import OpenTarget

_PATIENCE_SECONDS = 1


class Connection:
    """Make it before a UI library is loaded, so that the child is small and has one thread.

    Lines wait here until the session asks for one, so none is dropped. Use it from one thread.
    """

    def __init__(self, options: Options, open_target: OpenTarget) -> None:
        requests, events, lifeline = os.pipe(), os.pipe(), os.pipe()
        self._requests, self._events, self._lifeline = requests[1], events[0], lifeline[1]
        self._pid = os.fork()
        if not self._pid:
            self._become_session(options, open_target, requests[0], events[1], lifeline[0])
        with suppress(OSError):
            os.setpgid(self._pid, self._pid)
        for descriptor in (requests[0], events[1], lifeline[0]):
            os.close(descriptor)
        #: What the session is waiting for. None while it is busy.
        self.prompt: Prompt | None = None
        self._startup = deque(startup_commands(options))
        self._lines: deque[str | bytes | None] = deque()
        self._queries: deque[tuple[Query, tuple[Any, ...]]] = deque()
        self._querying = self._interrupting = False
        self._unread: list[Event] = []

    def _become_session(
        self, options: Options, open_target: OpenTarget, *descriptors: int
    ) -> NoReturn:
        try:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            os.setpgid(0, 0)
            for descriptor in (self._requests, self._events, self._lifeline):
                os.close(descriptor)
            for descriptor in filter(os.isatty, range(2)):
                os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
            from zdbg.debugger.channel import Channel
            from zdbg.debugger.server import Server
            from zdbg.system.forks import lifeline

            lifeline.hold(descriptors[2])
            Server(options, Channel(*descriptors[:2]), open_target).serve_forever()
        except DebuggerError as error:
            send(descriptors[1], [Text(f"zdbg: {error.message}\n", "error"), Quit(1)])
        except BaseException as fault:
            send(descriptors[1], [Text(f"zdbg: {describe_fault(fault)}\n", "error"), Quit(70)])
        finally:
            os._exit(70)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the session, and waits until all its processes have gone."""
        os.close(self._lifeline)
        os.close(self._requests)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        try:
            while select([self._events], [], [], max(deadline - time.monotonic(), 0))[0]:
                if not os.read(self._events, 1 << 16) or time.monotonic() > deadline:
                    break
        finally:
            self._signal(signal.SIGKILL)
            with suppress(OSError):
                os.waitpid(self._pid, 0)
            os.close(self._events)

    def fileno(self) -> int:
        """Readable when `receive` has events."""
        return self._events

    def send(self, line: str | bytes | None) -> None:
        """Queues a line, for whatever the session asks next. None is the end of the input.

        For the script's input, text gets a newline and bytes go as they are.
        """
        self._lines.append(line)
        self._feed()

    def send_query(self, query: Query, *arguments: Any) -> None:
        """It is answered when the session next waits."""
        self._queries.append((query, arguments))
        self._feed()

    def query(self, query: Query, *arguments: Any) -> Any:
        """Waits for the answer. None if it failed, or if the session is busy."""
        if self.prompt is None:
            return None
        self.send_query(query, *arguments)
        events: list[Event] = []
        while self._querying:
            events += self._read()
        replies = [event for event in events if isinstance(event, Reply)]
        self._unread += [event for event in events if not replies or event is not replies[-1]]
        return replies[-1].value if replies else None

    def complete(self, line: str) -> tuple[int, list[str]]:
        """Where the line's last word starts, and what could stand there."""
        return self.query(Query.COMPLETIONS, line) or (len(line), [])

    def interrupt(self) -> None:
        """Ctrl+C. It stops the script or a command, or abandons a block that is being typed."""
        if self.prompt is None or self._querying:
            self._interrupting = self.prompt is None
            self._signal(signal.SIGINT)
        else:
            self._request("interrupt")

    def share_suspension(self) -> None:
        """Has Ctrl+Z stop the session too: the terminal knows only this process's group.

        Call it after any library that takes the signal has done so.
        """
        handler = signal.getsignal(signal.SIGTSTP)

        def suspend(number: int, frame: FrameType | None) -> None:
            self._signal(signal.SIGSTOP)
            try:
                if callable(handler):
                    handler(number, frame)
                else:
                    signal.signal(number, handler)
                    signal.raise_signal(number)
            finally:
                signal.signal(number, suspend)
                self._signal(signal.SIGCONT)

        signal.signal(signal.SIGTSTP, suspend)

    def _signal(self, number: int) -> None:
        with suppress(OSError):
            os.killpg(self._pid, number)

    def receive(self) -> list[Event]:
        """Waits for events. A Prompt is among them only if no queued line has answered it."""
        events, self._unread = self._unread, []
        return events or self._read()

    def _read(self) -> list[Event]:
        try:
            events: list[Event] = receive(self._events)
        except EOFError:
            self.prompt, self._querying = None, False
            return [Text("zdbg: the debugger's process has ended.\n", "error"), Quit(70)]
        if any(isinstance(event, Quit) for event in events):
            return [event for event in events if not isinstance(event, Prompt)]
        if isinstance(events[-1], Reply):
            self._querying = False
        elif isinstance(events[-1], Prompt):
            self.prompt, late, self._interrupting = events[-1], self._interrupting, False
            if late and self.prompt.kind in ("input", "terminal"):  # it came as the wait began
                self.interrupt()
        self._feed()
        return [event for event in events if self.prompt or not isinstance(event, Prompt)]

    def _feed(self) -> None:
        prompt = self.prompt
        if prompt is None or self._querying:
            return
        if self._queries:
            self._querying = True
            self._write(("query", *self._queries.popleft()))
        elif self._startup and prompt.kind in ("command", "more"):
            self._request("line", self._startup.popleft())
        elif self._lines:
            line = self._lines.popleft()
            if prompt.kind == "input" and isinstance(line, str):
                line = os.fsencode(f"{line}\n")
            self._request("line", line)

    def _request(self, *request: object) -> None:
        self.prompt = None
        self._write(request)

    def _write(self, request: object) -> None:
        with suppress(BrokenPipeError):  # `receive` reports it
            send(self._requests, request)


def startup_commands(options: Options) -> list[str]:
    """The first reads the init file, or is a comment: the debugger opens the script after it."""
    folder = None if options.skip_init else user_folder("config")
    init = os.path.join(folder, "init") if folder else ""
    return [f"source {init}" if os.path.isfile(init) else "#", *filter(str.strip, options.commands)]
