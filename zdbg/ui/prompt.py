"""A plain prompt, like gdb's, with history and completion."""

from __future__ import annotations

import os
import signal
import termios
from collections.abc import Iterable, Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import History as ToolkitHistory
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.shortcuts import CompleteStyle

from zdbg.debugger.events import Event, Output, Prompt, Text
from zdbg.debugger.options import Options, greeting
from zdbg.system.files import write_all
from zdbg.ui.batch import LineFrontEnd
from zdbg.ui.connection import Connection
from zdbg.ui.history import History

_DIM, _PLAIN, _END_BRACKETED_PASTE = b"\x1b[2m", b"\x1b[0m", b"\x1b[?2004l"


class _Completer(Completer):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor
        start, words = self._connection.complete(line)
        for word in words:
            yield Completion(word + " " * (len(words) == 1 and not start), start - len(line))


class _History(ToolkitHistory):
    def __init__(self) -> None:
        super().__init__()
        self._history = History()

    def load_history_strings(self) -> Iterable[str]:
        return self._history.lines[::-1]

    def store_string(self, string: str) -> None:
        self._history.add(string)


class Terminal(LineFrontEnd):
    def __init__(self, connection: Connection, options: Options) -> None:
        super().__init__(connection, options)
        self._commands: PromptSession[str] = PromptSession(
            history=_History(),
            completer=_Completer(connection),
            complete_style=CompleteStyle.READLINE_LIKE,
            enable_suspend=True,
        )
        self._answers: PromptSession[str] = PromptSession()
        self._at_line_start = True
        self._dims_notes = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def show(self, event: Event) -> None:
        dimmed = isinstance(event, Text) and event.kind == "note" and self._dims_notes
        write_all(1, _DIM * dimmed)
        super().show(event)
        write_all(1, _PLAIN * dimmed)
        if isinstance(event, Text | Output):
            self._at_line_start = event[0][-1:] in ("\n", b"\n")

    def read(self, prompt: Prompt) -> str | bytes | None:
        """What is typed while the script runs waits in the terminal, for whoever reads next."""
        if prompt.kind == "input":
            typed = self._typed_ahead() or os.read(0, 1 << 16)
            self._at_line_start |= typed.endswith(b"\n")
            return typed
        if not self._at_line_start:
            write_all(1, b"\n")
        self._at_line_start = True
        above, newline, text = prompt.text.rpartition("\n")
        write_all(1, os.fsencode(above + newline))
        try:
            return (self._commands if prompt.kind in ("command", "more") else self._answers).prompt(
                text
            )
        except EOFError:
            return None
        finally:
            signal.signal(signal.SIGINT, self._interrupt)  # its event loop had taken the signal

    def _typed_ahead(self) -> bytes:
        """The next line of what the prompt read beyond its own, as when several are pasted."""
        keys = get_typeahead(self._commands.input)
        end = next((n for n, key in enumerate(keys, 1) if key.data in "\r\n"), len(keys))
        store_typeahead(self._commands.input, keys[end:])
        typed = os.fsencode("".join(key.data for key in keys[:end]).replace("\r", "\n"))
        write_all(1, typed)
        return typed


def run(connection: Connection, options: Options) -> int:
    # Nothing is drawn below the prompt, so there is no need to wait for the cursor's position.
    os.environ.setdefault("PROMPT_TOOLKIT_NO_CPR", "1")
    if not options.quiet:
        write_all(1, f"{greeting(options)}\n".encode())
    modes = termios.tcgetattr(0)

    def leave(number: int, _frame: object) -> None:
        with suppress(termios.error, OSError):
            termios.tcsetattr(0, termios.TCSANOW, modes)
            write_all(1, _END_BRACKETED_PASTE)
        os._exit(128 + number)

    signal.signal(signal.SIGTERM, leave)
    return Terminal(connection, options).serve()
