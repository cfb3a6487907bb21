"""The bottom line, which lists the function keys. A click stands for the key."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from textual.message import Message

from zdbg.ui.workbench.styled_text import Line, fit, restyle
from zdbg.ui.workbench.widgets.text_widget import TextWidget

#: In a narrow window the last of these are left out.
_BY_IMPORTANCE = ("f1", "f5", "f6", "f7", "f8", "f9", "f4", "f2", "f3", "f10", "ctrl+t")


class KeyBar(TextWidget):
    #: Whether F4 has turned the stepping keys backwards.
    is_reversed = False

    @dataclass
    class Clicked(Message):
        key: str

    def _labels(self, width: int) -> dict[str, str]:
        back = "◀" * self.is_reversed
        onward = "Continue" if width > 90 else "Cont"
        is_stopped = self.model.snapshot.status == "stopped"
        return {
            "f1": "Help",
            "f2": "Layout",
            "f3": "Pane",
            "f4": "Ahead" if back else "Back",
            "f5": f"{back}Cont" if back else onward if is_stopped else "Run",
            "f6": f"{back}Next",
            "f7": f"{back}Step",
            "f8": f"{back}Opline",
            "f9": "Break",
            "f10": f"{back}Finish",
            "ctrl+t": "Theme",
        }

    def draw(self, width: int, height: int) -> list[Line]:
        labels = {
            key: (f" {key.upper().replace('CTRL+', '^')} ", text)
            for key, text in self._labels(width).items()
            if key != "f8" or not self.model.is_plain
        }
        for key in reversed(_BY_IMPORTANCE):
            if len("".join(name + text for name, text in labels.values())) > width:
                labels.pop(key, None)
        spare = width - len("".join(name + text for name, text in labels.values()))
        gap = " " * min(spare // max(len(labels), 1), 2)
        row: Line = []
        for key, (name, text) in labels.items():
            label = [(name, "key"), (text, "marker" if text[0] == "◀" else ""), (gap, "")]
            self.add_button(row, label, partial(self._key_clicked, key))
        return [restyle(fit(row, width), "bar")]

    def _key_clicked(self, key: str) -> None:
        self.post_message(self.Clicked(key))

    def reverse(self) -> None:
        self.is_reversed = not self.is_reversed
