"""The function keys: what they do, and the footer that shows them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from zdbg.ui.workbench.styled_text import Line, fit, restyle
from zdbg.ui.workbench.widgets.code_pane import CodePane
from zdbg.ui.workbench.widgets.oplines import OplinesPane
from zdbg.ui.workbench.widgets.text_widget import TextWidget

_MOTIONS = {"f5": "continue", "f6": "next", "f7": "step", "f8": "stepi", "f10": "finish"}
#: What some terminals send for Shift and a function key.
_SHIFTED = {"f17": "shift+f5", "f18": "shift+f6", "f19": "shift+f7", "f20": "shift+f8"}
#: In a narrow window the last of these are left out.
_BY_IMPORTANCE = ("f1", "f5", "f6", "f7", "f8", "f9", "f4", "f2", "f3", "f10", "ctrl+t")


class KeyBar(TextWidget):
    is_reversed = False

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
        }
        for key in reversed(_BY_IMPORTANCE):
            if len("".join(name + text for name, text in labels.values())) > width:
                del labels[key]
        spare = width - len("".join(name + text for name, text in labels.values()))
        gap = " " * min(spare // max(len(labels), 1), 2)
        row: Line = []
        for key, (name, text) in labels.items():
            label = [(name, "key"), (text, "marker" if text[0] == "◀" else ""), (gap, "")]
            self.add_button(row, label, partial(self.press, key))
        return [restyle(fit(row, width), "bar")]

    def press(self, key: str) -> bool:
        """False if the key is none of these."""
        key, desk = _SHIFTED.get(key, key), self.desk
        actions: dict[str, Callable[[], object]] = {
            "f1": desk.toggle_help,
            "f2": partial(desk.choose_layout, "next"),
            "shift+f2": partial(desk.choose_layout, "prev"),
            "f3": partial(desk.give_keys, "next"),
            "shift+f3": partial(desk.give_keys, "prev"),
            "f4": self._turn_around,
            "f9": self._toggle_breakpoint,
            "ctrl+t": self._switch_theme,
            "ctrl+z": self.app.action_suspend_process,
        }
        if motion := _MOTIONS.get(key.removeprefix("shift+")):
            self._move(motion, key.startswith("shift+") != self.is_reversed)
        elif key in actions:
            actions[key]()
        return bool(motion) or key in actions

    def _move(self, motion: str, backwards: bool) -> None:
        """A key that is held down must not run far ahead of the screen."""
        prompt = self.model.prompt
        if self.model.is_running or sum(not entry.typed for entry in self.model.queued) > 3:
            return
        if backwards:
            motion = f"reverse-{motion}"
        elif prompt and prompt.status == "idle" and motion != "finish":
            motion = "run" if motion == "continue" else "start"
        elif prompt and prompt.status == "exited" and motion == "continue":
            motion = "run"
        self.model.command(motion)

    def _turn_around(self) -> None:
        self.is_reversed = not self.is_reversed

    def _toggle_breakpoint(self) -> None:
        for pane in (self.desk.panes[self.desk.active], self.desk.panes["src"]):
            if isinstance(pane, CodePane | OplinesPane):
                pane.toggle_breakpoint()
                return

    def _switch_theme(self) -> None:
        self.app.theme = "zdbg-light" if self.app.current_theme.dark else "zdbg-dark"
