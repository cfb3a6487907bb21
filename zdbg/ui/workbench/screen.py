"""The screen: it places the panes, and sends each key where it belongs."""

from __future__ import annotations

from rich.style import Style
from textual import events
from textual.app import ComposeResult
from textual.geometry import Region
from textual.screen import Screen

from zdbg.ui.workbench.layouts import LAYOUTS, arrange, is_large
from zdbg.ui.workbench.model import Model
from zdbg.ui.workbench.widgets.breakpoints import BreakpointsPane
from zdbg.ui.workbench.widgets.console import ConsolePane
from zdbg.ui.workbench.widgets.displays import DisplaysPane
from zdbg.ui.workbench.widgets.handler import HandlerPane
from zdbg.ui.workbench.widgets.heap import HeapPane
from zdbg.ui.workbench.widgets.help import HelpPane
from zdbg.ui.workbench.widgets.key_bar import KeyBar
from zdbg.ui.workbench.widgets.oplines import OplinesPane
from zdbg.ui.workbench.widgets.output import OutputPane
from zdbg.ui.workbench.widgets.pane import Pane
from zdbg.ui.workbench.widgets.samples import SamplesPane
from zdbg.ui.workbench.widgets.source import SourcePane
from zdbg.ui.workbench.widgets.stack import StackPane
from zdbg.ui.workbench.widgets.status_bar import StatusBar
from zdbg.ui.workbench.widgets.timeline import Timeline
from zdbg.ui.workbench.widgets.value import ValuePane
from zdbg.ui.workbench.widgets.variables import VariablesPane

_STYLES = (
    "text muted rule bold bar tab badge alert key prompt cursor note error keyword variable "
    "function string number comment current related selected changed marker"
)
_PANES = (
    *(SourcePane, OplinesPane, HandlerPane, VariablesPane, ValuePane, HeapPane, StackPane),
    *(BreakpointsPane, DisplaysPane, OutputPane, SamplesPane, HelpPane),
)
_NAVIGATION = {"up", "down", "left", "right", "home", "end", "pageup", "pagedown"}
#: Below this height the timeline gives its row to the panes.
_TIMELINE_FROM = 14


class WorkbenchScreen(Screen[None], inherit_bindings=False):
    COMPONENT_CLASSES = set(_STYLES.split())

    def __init__(self, model: Model) -> None:
        self._palette: dict[str, Style] = {}
        super().__init__()
        self.model, model.on_change = model, self.redraw
        self.console = ConsolePane(self)
        self.panes: dict[str, Pane] = {kind.NAME: kind(self) for kind in _PANES}
        self.panes["cmd"] = self.console
        self.status, self.timeline, self.key_bar = StatusBar(self), Timeline(self), KeyBar(self)
        self.layout_name, self.shows_help = LAYOUTS[0], False
        #: The pane that has the arrow keys.
        self.active = "cmd"
        #: Of panes that share a place, the one that is last here is in view.
        self._raised: list[str] = []
        self._level, self._offers_samples, self._has_toured = "php", False, False

    def compose(self) -> ComposeResult:
        yield from (self.status, *self.panes.values(), self.timeline, self.key_bar)
        self.rearrange()

    def style_named(self, names: str) -> Style:
        if names not in self._palette:
            parts = ("text", *names.split())
            styles = (self.get_component_styles(name).partial_rich_style for name in parts)
            self._palette[names] = Style.combine(styles)
        return self._palette[names]

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._palette.clear()

    # Placing

    def on_resize(self) -> None:
        self.rearrange()

    def _slots(self, layout: str) -> dict[tuple[str, ...], Region]:
        width, height = self.app.size
        area = Region(0, 1, width, max(height - 2 - (height >= _TIMELINE_FROM), 0))
        return arrange(layout, area)

    def rearrange(self) -> None:
        width, height = self.app.size
        layout = "help" if self.shows_help else "samples" if self._offers_samples else ""
        shown = {}
        for names, region in self._slots(layout or self.layout_name).items():
            name = next((name for name in reversed(self._raised) if name in names), names[0])
            shown[name] = region
            self.panes[name].tabs = [self.panes[other] for other in names]
        for name, pane in self.panes.items():
            pane.place(shown.get(name))
        self.status.place(Region(0, 0, width, 1))
        self.timeline.place(Region(0, height - 2, width, 1) if height >= _TIMELINE_FROM else None)
        self.key_bar.place(Region(0, height - 1, width, 1))
        self.active = self.active if self.active in shown else "cmd"
        if frozenset(shown) != self.model.panes:
            self.model.panes = frozenset(shown)
            self.model.look()
        self.redraw()

    def redraw(self) -> None:
        snapshot = self.model.snapshot
        if snapshot.is_touring and not self._has_toured:
            self._has_toured = True
            if self.layout_name == LAYOUTS[0] and not is_large(self.app.size):
                self.choose_layout("cmd")
        if (snapshot.level, bool(snapshot.samples)) != (self._level, self._offers_samples):
            self._level, self._offers_samples = snapshot.level, bool(snapshot.samples)
            if {"asm", "handler"} & self.model.panes and self.active == "cmd":
                self._raise("handler" if snapshot.level == "engine" else "asm")
            self.rearrange()
            return
        for widget in (self.status, *self.panes.values(), self.timeline, self.key_bar):
            widget.redraw()

    def choose_layout(self, name: str) -> None:
        self.layout_name = _pick(name, self.layout_name, LAYOUTS)
        self.shows_help, self._raised = False, []
        if self.layout_name == "split" and self._level == "engine" and self.app.size.width >= 70:
            self._raise("handler")
        self.rearrange()

    def bring_up(self, name: str) -> None:
        """If this layout has no place for the pane, the first one has."""
        if not any(name in names for names in self._slots(self.layout_name)):
            self.layout_name = LAYOUTS[0]
        self._raise(name)
        self.shows_help = False
        self.rearrange()

    def _raise(self, name: str) -> None:
        self._raised = [*(other for other in self._raised if other != name), name]

    def give_keys(self, name: str) -> None:
        layout = "samples" if self._offers_samples else self.layout_name
        order = [pane for names in self._slots(layout) for pane in names]
        self.active = _pick(name, self.active, tuple(order))
        self.bring_up(self.active)

    def toggle_help(self) -> None:
        self.shows_help = not self.shows_help
        self.active = "help" if self.shows_help else "cmd"
        self.rearrange()

    # Keys

    def on_key(self, event: events.Key) -> None:
        event.stop()
        event.prevent_default()
        self.press(event.key, event.character if event.is_printable else None)

    def on_paste(self, event: events.Paste) -> None:
        self.console.paste(event.text)

    def press(self, key: str, character: str | None = None) -> None:
        if key == "escape" and self.active != "cmd":
            self.give_keys("cmd")
        elif key in _NAVIGATION and self.active != "cmd":
            self.panes[self.active].navigate(key)
        elif not self.key_bar.press(key):
            self.console.press(key, character)
        self.redraw()


def _pick(name: str, current: str, names: tuple[str, ...]) -> str:
    if name not in ("next", "prev"):
        return name
    position = names.index(current) if current in names else -1
    return names[(position + (1 if name == "next" else -1)) % len(names)]
