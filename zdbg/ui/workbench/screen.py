"""The screen: it places the panes, and sends each key where it belongs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.geometry import Region
from textual.screen import Screen

from zdbg.ui.workbench.layouts import LAYOUTS, Needs, arrange, is_large
from zdbg.ui.workbench.model import Model
from zdbg.ui.workbench.motion_keys import motion_command
from zdbg.ui.workbench.needs import needs_of
from zdbg.ui.workbench.palette import STYLE_NAMES, Palette
from zdbg.ui.workbench.widgets.breakpoints import BreakpointsPane
from zdbg.ui.workbench.widgets.code_pane import CodePane
from zdbg.ui.workbench.widgets.commentary import CommentaryPane
from zdbg.ui.workbench.widgets.console import ENTER_KEYS, ConsolePane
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

_PANES = (
    *(SourcePane, OplinesPane, HandlerPane, VariablesPane, ValuePane, HeapPane, StackPane),
    *(BreakpointsPane, DisplaysPane, OutputPane, SamplesPane, HelpPane),
)
_NAVIGATION = {"up", "down", "left", "right", "home", "end", "pageup", "pagedown"}
#: Below this height the timeline gives its row to the panes.
_TIMELINE_FROM = 14
#: A key that is held down queues no more commands than this, so that it stops when released.
_MOST_QUEUED_MOTIONS = 4


class WorkbenchScreen(Screen[None], inherit_bindings=False):
    COMPONENT_CLASSES = set(STYLE_NAMES)

    def __init__(self, model: Model) -> None:
        self.palette = palette = Palette(self)
        super().__init__()
        self.model = model
        self.console = ConsolePane(model, palette)
        self.panes: dict[str, Pane] = {kind.NAME: kind(model, palette) for kind in _PANES}
        self.panes["cmd"] = self.console
        self.panes["tour"] = self.commentary = CommentaryPane(model, palette)
        self.status = StatusBar(model, palette)
        self.timeline = Timeline(model, palette)
        self.key_bar = KeyBar(model, palette)
        self.layout_name, self.shows_help = LAYOUTS[0], False
        #: The pane that has the arrow keys.
        self.active = "cmd"
        #: The panes that were brought to the front, latest last. It decides between tabs.
        self._raised: list[str] = []
        self._needs, self._offers_samples, self._has_toured = Needs(), False, False

    def compose(self) -> ComposeResult:
        yield from (self.status, *self.panes.values(), self.timeline, self.key_bar)
        self.rearrange()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self.palette.clear()

    # Placing

    def on_resize(self) -> None:
        self.rearrange()

    def _area(self) -> tuple[Region, Region]:
        """A tour's commentary, which may have no height, and what is left for the layout."""
        width, height = self.app.size
        area = Region(0, 1, width, max(height - 2 - (height >= _TIMELINE_FROM), 0))
        return area.split_horizontal(self.commentary.height_in(*area.size))

    def _slots(self, layout: str, needs: Needs | None = None) -> dict[tuple[str, ...], Region]:
        """Each place in the layout, by the names of the panes that share it as tabs."""
        top, area = self._area()
        places = arrange(layout, area, needs or self._needs)
        return places | ({("tour",): top} if top.height else {})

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
        for name, pane in self.panes.items():
            pane.is_active = name == self.active != "cmd"
        coming = self._slots(layout or self.layout_name, self._needs._replace(has_output=True))
        self.model.has_output_pane = "output" in shown or ("output",) in coming
        wanted = frozenset(shown), self.layout_name == "php", shown["cmd"].width - 2
        if wanted != (self.model.panes, self.model.is_plain, self.model.console_width):
            self.model.panes, self.model.is_plain, self.model.console_width = wanted
            self.model.request_snapshot()
        self.redraw()

    def redraw(self) -> None:
        """A tour's start, the first script or a change in what the panes need may move them."""
        snapshot = self.model.snapshot
        if snapshot.commentary and not self._has_toured:
            self._has_toured = True
            if self.layout_name == LAYOUTS[0] and not is_large(self.app.size):
                self.choose_layout("cmd")
        needs = needs_of(self.model, self._needs)
        if (needs, bool(snapshot.samples)) != (self._needs, self._offers_samples):
            is_new_level = needs.level != self._needs.level
            self._needs, self._offers_samples = needs, bool(snapshot.samples)
            if is_new_level and self.active == "cmd":
                self._follow_level()
            self.rearrange()
            return
        if self._area()[0].height != (self.commentary.area.height if self.commentary.area else 0):
            self.rearrange()
            return
        for widget in (self.status, *self.panes.values(), self.timeline, self.key_bar):
            widget.redraw()

    def _follow_level(self) -> None:
        """The handler comes to the front in the engine, unless it would hide the source."""
        self._raised = [name for name in self._raised if name != "handler"]
        places = self._slots(self.layout_name)
        if self._needs.level == "engine" and ("asm", "handler") in places:
            self._raise("handler")

    def choose_layout(self, name: str) -> None:
        self.layout_name = _pick(name, self.layout_name, LAYOUTS)
        self.shows_help, self._raised = False, []
        self._needs = self._needs._replace(answer=0)
        self._follow_level()
        self.rearrange()

    def show_pane(self, name: str) -> None:
        """Changes to the default layout, which has every pane, if the present one lacks it."""
        if not any(name in names for names in self._slots(self.layout_name)):
            self.layout_name = LAYOUTS[0]
        self._raise(name)
        self.shows_help = False
        self.rearrange()

    def _raise(self, name: str) -> None:
        self._raised = [*(other for other in self._raised if other != name), name]

    def focus_pane(self, name: str) -> None:
        """Shows the pane and gives it the arrow keys. Typed text still goes to the console."""
        layout = "samples" if self._offers_samples else self.layout_name
        order = [pane for names in self._slots(layout) for pane in names]
        self.active = _pick(name, self.active, tuple(order))
        self.show_pane(self.active)

    def toggle_help(self) -> None:
        self.shows_help = not self.shows_help
        self.active = "help" if self.shows_help else "cmd"
        self.rearrange()

    # Keys and clicks

    def on_key(self, event: events.Key) -> None:
        event.stop()
        event.prevent_default()
        self.press(event.key, event.character if event.is_printable else None)

    def on_paste(self, event: events.Paste) -> None:
        self.paste(event.text)

    def on_click(self) -> None:
        """The widget under the pointer has had the click, and may have changed the model."""
        self.redraw()

    def on_pane_tab_clicked(self, message: Pane.TabClicked) -> None:
        self.show_pane(message.name)

    def on_key_bar_clicked(self, message: KeyBar.Clicked) -> None:
        self.press(message.key)

    def paste(self, text: str) -> None:
        if self.shows_help and ("\n" in text or "\r" in text):
            self.toggle_help()
        self.console.paste(text)
        self.redraw()

    def press(self, key: str, character: str | None = None) -> None:
        """Keys are passed on by calls, not messages, so that fast typing keeps its order."""
        if key == "escape" and self.active != "cmd":
            self.focus_pane("cmd")
        elif key in _NAVIGATION and self.active != "cmd":
            self.panes[self.active].navigate(key)
        elif command := motion_command(key, self.key_bar.is_reversed, self.model.prompt):
            self._move(command)
        elif action := self._shortcuts().get(key):
            action()
        else:
            if self.shows_help and key in ENTER_KEYS:
                self.toggle_help()
            self.console.press(key, character)
        self.redraw()

    def _shortcuts(self) -> dict[str, Callable[[], None]]:
        return {
            "f1": self.toggle_help,
            "f2": partial(self.choose_layout, "next"),
            "shift+f2": partial(self.choose_layout, "prev"),
            "f3": partial(self.focus_pane, "next"),
            "shift+f3": partial(self.focus_pane, "prev"),
            "f4": self.key_bar.reverse,
            "f9": self._toggle_breakpoint,
            "ctrl+t": self._switch_theme,
            "ctrl+z": self.app.action_suspend_process,
        }

    def _move(self, command: str) -> None:
        waiting = sum(not entry.typed for entry in self.model.queued)
        if not self.model.is_running and waiting < _MOST_QUEUED_MOTIONS:
            self.model.command(command)

    def _toggle_breakpoint(self) -> None:
        for pane in (self.panes[self.active], self.panes["src"]):
            if isinstance(pane, CodePane | OplinesPane):
                pane.toggle_breakpoint()
                return

    def _switch_theme(self) -> None:
        self.app.theme = "zdbg-light" if self.app.current_theme.dark else "zdbg-dark"


def _pick(name: str, current: str, names: tuple[str, ...]) -> str:
    """Resolves "next" and "prev", which go round from the current name."""
    if name not in ("next", "prev"):
        return name
    position = names.index(current) if current in names else -1
    return names[(position + (1 if name == "next" else -1)) % len(names)]
