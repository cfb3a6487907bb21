"""The console. It gets whatever is typed, whichever pane has the arrow keys."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from textual.geometry import Offset

from zdbg.debugger.events import Query
from zdbg.ui.workbench.line_editor import LineEditor
from zdbg.ui.workbench.model import Model, prompt_text
from zdbg.ui.workbench.palette import Palette
from zdbg.ui.workbench.styled_text import Line, flow, indent_of, plain, visible, width_of, wrap
from zdbg.ui.workbench.widgets.log_pane import LogPane

ENTER_KEYS = ("enter", "ctrl+j")
_DRAWING = re.compile(r"[ ─▶◀]*[│┌┐└┘├┤╭╮╰╯]")
_MOST_COMPLETIONS, _MOST_QUEUED, _HANGING = 60, 3, 2


class ConsolePane(LogPane):
    NAME, TITLE = "cmd", "Console"

    def __init__(self, model: Model, palette: Palette) -> None:
        super().__init__(model, palette)
        self.editor = LineEditor()
        #: Keys pressed while a Tab waits for its completions. They are replayed afterwards.
        self._held: list[tuple[str, str | None]] | None = None
        #: The number of the last command that was echoed.
        self._echoed = 0
        #: The answer that was opened, and the pane's size then.
        self._opened = 0, 0, 0

    def newest_first(self) -> Iterator[Line]:
        if not self.below:
            yield self._input_line()
        for entry in list(self.model.queued)[: -_MOST_QUEUED - 1 : -1]:
            yield [(f"(queued) {'^D' if entry.line is None else visible(entry.line)}", "muted")]
        yield from self.model.transcript.newest_first()

    def _input_line(self) -> Line:
        editor, prompt = self.editor, self.model.prompt
        lead = prompt_text(prompt) if prompt else ""
        if editor.search is not None:
            lead = f"({'' if editor.found else 'failed '}reverse-i-search)`{editor.search}': "
        text, at = editor.text, editor.cursor
        return [
            (visible(lead), "prompt"),
            (visible(text[:at]), "bold"),
            (visible(text[at : at + 1]) or " ", "cursor"),
            (visible(text[at + 1 :]), "bold"),
        ]

    def wrapped(self, line: Line) -> list[Line]:
        """A drawing would fall apart if it were wrapped, so it is cut at the edge."""
        if _DRAWING.match(plain(line)):
            return [line]
        return wrap(line, self.columns - 1, indent_of(line) + _HANGING)

    def prepare(self) -> None:
        """The prompt stays in view while the rest is scrolled."""
        model, typed = self.model, self.wrapped(self._input_line())
        if self._echoed != model.transcript.echoes:
            self._echoed, self.back = model.transcript.echoes, 0
        if model.is_settled and self._opened != (self._echoed, self.columns, self.room):
            self._opened, self.back = (self._echoed, self.columns, self.room), 0
            self._open_answer(self.room - len(typed))
        is_pinned = self.back and len(typed) < self.room
        self.below = [[(" ", ""), *row] for row in typed] if is_pinned else []
        super().prepare()
        self._place_cursor()

    def _open_answer(self, room: int) -> None:
        """Scrolls to the start of a long answer. After a run, the end says where it stopped."""
        model = self.model
        if model.has_answered and model.prompt and model.prompt.kind == "command" and room > 1:
            lines = islice(model.transcript.newest_first(), model.transcript.answer_length)
            self.scroll_rows(min(room - sum(len(self.wrapped(line)) for line in lines), 0))

    def _place_cursor(self) -> None:
        """The terminal's own, where an input method shows its candidates."""
        for y, row in enumerate([*self.rows[max(self.top, 0) :][: self.page], *self.below], 1):
            styles = [style for _, style in row]
            if "cursor" in styles and self.area:
                x = width_of(row[: styles.index("cursor")])
                self.app.cursor_position = self.area.offset + Offset(x, y)

    def subtitle(self) -> str:
        return "PgDn shows the rest" * bool(self.back)

    def press(self, key: str, character: str | None) -> None:
        if key in ("pageup", "pagedown"):
            self.navigate(key)
            return
        if key == "ctrl+c":
            self._interrupt()
        elif self._held is not None:
            self._held.append((key, character))
        elif character is not None:
            self.editor.insert(character)
        elif key in ENTER_KEYS:
            self._enter()
        elif key == "tab":
            self._complete()
        elif key == "ctrl+d" and not self.editor.text:
            self.model.submit(None)
        elif key == "ctrl+l":
            self.model.transcript.clear()
            self.screen.refresh(layout=True)
        else:
            self.editor.press("ctrl+g" if key == "escape" and not self.editor.found else key)

    def paste(self, text: str) -> None:
        *lines, rest = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        for line in lines:
            self.editor.insert(line)
            self._enter()
        self.editor.insert(rest)

    def _enter(self) -> None:
        line, prompt = self.editor.take(), self.model.prompt
        if prompt is None or prompt.kind in ("command", "more"):
            self.editor.history.add(line)
        self.back = 0
        self.model.submit(line)

    def _interrupt(self) -> None:
        if self.model.prompt is not None:
            self.model.transcript.echo(prompt_text(self.model.prompt), f"{self.editor.take()}^C")
        self.model.interrupt()

    def _complete(self) -> None:
        prompt, editor = self.model.prompt, self.editor
        if prompt is not None and prompt.kind == "input":
            editor.insert("\t")
        elif prompt is not None:
            self._held, editor.search = [], None
            self.model.ask(Query.COMPLETIONS, self._completed, editor.text[: editor.cursor])

    def _completed(self, answer: tuple[int, list[str]] | None) -> None:
        (start, words), editor = answer or (0, []), self.editor
        common = _common_prefix(words)
        if (
            len(words) == 1
            and not common.endswith(("/", ":"))
            and editor.text[start - 1 : start] in ("", " ")
        ):
            common += " " * (not common.startswith("$"))
        if len(common) > editor.cursor - start and words:
            editor.replace(start, editor.cursor, common)
        elif len(words) > 1:
            self._list(words)
        held, self._held = self._held or [], None
        for key, character in held:
            self.press(key, character)

    def _list(self, words: list[str]) -> None:
        width = max(map(len, words[:_MOST_COMPLETIONS]))
        rows = flow(
            [[(word.ljust(width), "")] for word in words[:_MOST_COMPLETIONS]], self.columns - 1
        )
        self.model.has_answered = False
        self.model.transcript.echo(self._input_line()[0][0], self.editor.text)
        self.model.transcript.write("".join(f"{plain(row).rstrip()}\n" for row in rows))
        if len(words) > _MOST_COMPLETIONS:
            self.model.transcript.write("… and more: type another letter\n", "muted")


def _common_prefix(words: list[str]) -> str:
    agreeing = takewhile(lambda letters: len(set(letters)) == 1, zip(*words, strict=False))
    return "".join(letters[0] for letters in agreeing)
