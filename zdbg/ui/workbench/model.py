"""All that the widgets draw from, and their only way of talking to the session."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from zdbg.debugger.events import (
    Output,
    OutputCut,
    Progress,
    Prompt,
    Query,
    Quit,
    Reply,
    Request,
    Text,
)
from zdbg.debugger.views.data import (
    PAGE,
    Listing,
    Mistake,
    Opline,
    Path,
    Snapshot,
    SnapshotRequest,
    Stop,
)
from zdbg.ui.connection import Connection
from zdbg.ui.workbench.scrollback import ScriptOutput, Transcript
from zdbg.ui.workbench.source_cache import ListingRows, SourceCache


class Queued(NamedTuple):
    """A line that waits for the session to ask for one."""

    #: None is Ctrl+D.
    line: str | None
    #: False for a command from a key or a click, which must not answer a question or feed stdin.
    typed: bool


class Model:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        #: A callback for each query that has no reply yet, oldest first.
        self._answers: deque[Callable[[Any], None]] = deque()
        self.queued: deque[Queued] = deque()
        #: None while the session is busy.
        self.prompt: Prompt | None = None
        #: How many oplines have run, once the script has been running for long enough to tell.
        self.progress: int | None = None
        self.transcript, self.output, self.sources = Transcript(), ScriptOutput(), SourceCache()
        self.snapshot = Snapshot()
        #: The names of the panes in view.
        self.panes: frozenset[str] = frozenset()
        #: Whether Output is in view, or comes into view with the first byte.
        self.has_output_pane = False
        #: Whether the panes leave out the engine's detail.
        self.is_plain = False
        #: Whether the last command only said something, and left the script where it was.
        self.has_answered = False
        #: The open rows of the Variables pane, each with how many elements it shows.
        self.expanded: dict[Path, int] = {}
        self.selected: Path | None = None
        self.console_width = 0
        #: The line and the opline that the user has pointed at since the last stop.
        self.chosen_line = 0
        self.chosen_opline: Opline | None = None

    @property
    def is_settled(self) -> bool:
        """Whether the session waits for a line, and has answered every query."""
        return self.prompt is not None and not self._answers

    @property
    def is_running(self) -> bool:
        return self.progress is not None or (
            self.prompt is not None and self.prompt.kind == "input"
        )

    @property
    def listing(self) -> ListingRows | None:
        return self.sources.listings.get(self.snapshot.listing)

    @property
    def mistake(self) -> Mistake | None:
        """Why the file in view does not compile."""
        return self.listing.mistake if self.listing else None

    @property
    def has_engine_source(self) -> bool:
        engine = self.snapshot.engine
        return engine is not None and bool(self.sources.documents[engine.version].lines)

    # From the session

    def receive(self) -> list[Request | Quit]:
        """Takes in the session's events, and returns those that the app must carry out."""
        requests: list[Request | Quit] = []
        for event in self._connection.receive():
            if isinstance(event, Text):
                self.transcript.write(event.text, "" if event.kind == "plain" else event.kind)
            elif isinstance(event, Output):
                self._add_output(event.data)
            elif isinstance(event, OutputCut):
                self.output.cut(event.length)
            elif isinstance(event, Progress):
                self.progress = event.oplines
            elif isinstance(event, Prompt):
                self._prompted(event)
            elif isinstance(event, Reply):
                self._replied(event)
            else:
                requests.append(event)
        return requests

    def _add_output(self, data: bytes) -> None:
        self.output.add(data)
        self.has_answered = False
        if not self.has_output_pane:
            self.transcript.write(data.decode(errors="surrogateescape"), "string")

    def _prompted(self, prompt: Prompt) -> None:
        above, newline, text = prompt.text.rpartition("\n")
        self.transcript.write(above + newline)
        self.prompt, self.progress = prompt._replace(text=text), None
        self.request_snapshot()
        self._send_queued()

    def _replied(self, reply: Reply) -> None:
        if reply.error not in (None, "Quit"):
            self.transcript.write(f"{reply.error}\n", "error")
        self._answers.popleft()(reply.value)

    def _show(self, snapshot: Snapshot | None) -> None:
        if snapshot is None:
            return
        has_moved = snapshot.place != self.snapshot.place
        has_run = (snapshot.status, snapshot.position) != (
            self.snapshot.status,
            self.snapshot.position,
        )
        if has_run and self.prompt is not None:  # or a later command is already under way
            self.has_answered = False
        self.snapshot, self.output.limit = snapshot, snapshot.position.output
        self.sources.add_sources(snapshot)
        if has_moved and self.chosen_line:
            self.choose(0)
        if snapshot.php and self.listing is None and self.prompt and self.prompt.allows_looking:
            self.ask(Query.LISTING, self._add_listing, snapshot.php.version)

    def _add_listing(self, listing: Listing | None) -> None:
        if listing is not None:
            self.sources.add_listing(listing)

    # To the session

    def ask(self, query: Query, on_answer: Callable[[Any], None], *arguments: object) -> None:
        self._answers.append(on_answer)
        self._connection.send_query(query, *arguments)

    def request_snapshot(self) -> None:
        """Does nothing while the session is busy: its next prompt brings a snapshot anyway."""
        if self.prompt is not None and self.prompt.allows_looking:
            handler = self.chosen_opline.handler if self.chosen_opline else None
            known, memory = frozenset(self.sources.documents), self.snapshot.memory
            wanted = SnapshotRequest(
                self.panes,
                known,
                dict(self.expanded),
                self.selected,
                handler,
                memory,
                self.is_plain,
            )
            self.ask(Query.SNAPSHOT, self._show, wanted._replace(console_width=self.console_width))

    def submit(self, line: str | None, typed: bool = True) -> None:
        self.queued.append(Queued(line, typed))
        self._send_queued()

    def command(self, line: str) -> None:
        """Runs a command for a key or a click. It is echoed, so that the user learns it."""
        self.submit(line, typed=False)

    def _send_queued(self) -> None:
        if (prompt := self.prompt) is None:
            return
        fitting = (entry for entry in self.queued if entry.typed or prompt.kind == "command")
        if (entry := next(fitting, None)) is not None:
            self.queued.remove(entry)
            at_end = "quit" if prompt.kind == "command" else "^D"
            self.transcript.echo(prompt_text(prompt), at_end if entry.line is None else entry.line)
            self.prompt, self.has_answered = None, True
            self._connection.send(entry.line)

    def interrupt(self) -> None:
        self.queued = deque(entry for entry in self.queued if entry.typed)
        if not self._answers:
            self.prompt = None
        self._connection.interrupt()

    # What the user points at

    def choose(self, line: int, opline: Opline | None = None) -> None:
        code = self.listing
        self.chosen_line = line
        self.chosen_opline = opline or (code.first_of.get(line) if code and line else None)
        self.request_snapshot()

    def select(self, path: Path | None) -> None:
        self.selected = path
        self.request_snapshot()

    def expand(self, path: Path, count: int) -> None:
        self.expanded.pop(path, None)
        if count:
            self.expanded[path] = count
        self.request_snapshot()

    def show_more(self, path: Path) -> None:
        self.expand(path, self.expanded.get(path, PAGE) + PAGE)

    def toggle_breakpoint(self, present: list[Stop], location: str) -> None:
        numbers = " ".join(str(stop.number) for stop in present)
        self.command(f"delete {numbers}" if present else f"break {location}")


def prompt_text(prompt: Prompt) -> str:
    return "stdin> " if prompt.kind == "input" else prompt.text
