"""The help screen."""

from __future__ import annotations

from zdbg.ui.workbench.styled_text import Line, column, prose
from zdbg.ui.workbench.widgets.pane import Pane

_SECTIONS = {
    "Running": {
        "F5": "continue, or run",
        "F6  F7  F8": "next line, step into a call, one opline",
        "Shift+F5…F8": "the same, backwards in time",
        "F4": "turn F5 to F8 around, for terminals without Shift+F keys",
        "F9  F10": "toggle a breakpoint on the marked line; finish the call",
        "Ctrl+C  Ctrl+D": "interrupt; quit, or end the script's input",
    },
    "Console": {
        "Enter  Tab": "repeat the last step; complete a word",
        "Up Down Ctrl+R": "recall and search history",
        "PgUp  PgDn": "scroll",
        "help  tour": "list the commands; list the guided lessons",
    },
    "Panes": {
        "F2": "next layout: `layout split`, `php` (no engine detail), `source`, `oplines`, "
        "`values`, `heap` or `console`",
        "F3  Esc": "give the arrow keys to the next pane (`focus NAME`); take them back",
        "Left  Right": "close and open a variable, or scroll sideways",
        "Ctrl+T": "light or dark",
    },
    "Mouse": {
        "line number": "set or delete a breakpoint",
        "line, opline": "mark the line's oplines, and read the handler",
        "variable": "its name opens it; its value pins it in the Value pane",
        "timeline": "go to that moment",
        "Shift+drag": "select text, in most terminals",
    },
    "Marks": {
        "▶  »": "runs next; where it may jump",
        "●  ◆  ○": "a breakpoint; with a condition; disabled",
        "*  1→2": "changed since the last stop; so has the refcount",
        "≡ $b": "shares its storage with $b",
        "◂ op1 z": "is this operand of the opline, and this variable of the handler",
        "→0x7fff…": "the address of what the zval points to",
    },
}
_KEY_WIDTH = 15


class HelpPane(Pane):
    NAME, TITLE = "help", "Help"
    FADES = False

    def prepare(self) -> None:
        self.rows = []
        for title, entries in _SECTIONS.items():
            self.rows += [[]] * bool(self.rows) + [[(f" {title}", "bold")]]
            for keys, meaning in entries.items():
                self.rows += self._entry(keys, meaning)

    def _entry(self, keys: str, meaning: str) -> list[Line]:
        rows = prose(meaning, self.columns - _KEY_WIDTH - 3, "")
        return [
            [("  ", ""), *column("" if n else keys, "key", _KEY_WIDTH), *row]
            for n, row in enumerate(rows)
        ]

    def subtitle(self) -> str:
        return "Up and Down scroll; Esc closes"
