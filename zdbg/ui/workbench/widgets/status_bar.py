"""The top line: whether the script runs, and its PHP line, opline and handler."""

from __future__ import annotations

from zdbg.ui.workbench.styled_text import Line, restyle, spread, visible
from zdbg.ui.workbench.widgets.oplines import opline_spans
from zdbg.ui.workbench.widgets.source import short_path
from zdbg.ui.workbench.widgets.text_widget import TextWidget

_STATES = {"idle": "READY", "stopped": "STOPPED", "exited": "ENDED"}
#: On a narrower screen, the place matters more than the engine's name.
_WIDE_ENOUGH = 60
_BETWEEN = ("  ›  ", "muted")


class StatusBar(TextWidget):
    def draw(self, width: int, height: int) -> list[Line]:
        engine = [(f" {visible(self.model.snapshot.target)} ", "muted")] * (width >= _WIDE_ENOUGH)
        return [restyle(spread(self._line(), engine, width), "bar")]

    def _line(self) -> Line:
        model, snapshot = self.model, self.model.snapshot
        if model.progress is not None:
            count = f" {visible(snapshot.outside) or f'{model.progress:,} oplines'}"
            return [(" RUNNING ", "alert"), (count, "bold"), ("  Ctrl+C interrupts", "muted")]
        if model.is_running:
            return [
                (" INPUT ", "alert"),
                (" The script waits for a line. Ctrl+D ends its input.", ""),
            ]
        php, opline = snapshot.php, snapshot.opline
        name = f" {visible(short_path(php.name))}" if php else " zdbg"
        if model.mistake and snapshot.status != "stopped":
            place = f"{name}:{model.mistake.line}"
            return [(" ERROR ", "alert"), (place, "bold"), (" does not compile", "")]
        is_past = snapshot.position.now < snapshot.position.end
        line = [(" PAST ", "alert") if is_past else (f" {_STATES[snapshot.status]} ", "badge")]
        line.append((name, "bold"))
        if php and php.line and model.is_plain:
            return [*line, (f":{php.line}", "bold"), _BETWEEN, (visible(php.function), "function")]
        if php and php.line and opline:
            line += [(f":{php.line}", "bold"), _BETWEEN, *opline_spans(opline._replace(meaning=""))]
            line += [_BETWEEN, (opline.handler, "function")] * bool(opline.handler)
        if (function := self._engine_function()) and not (opline and function == opline.handler):
            line += [_BETWEEN, (function, "bold function")]
        if snapshot.status == "idle" and php:
            line += [("  type ", "muted"), ("start", "key"), (" to begin", "muted")]
        return line

    def _engine_function(self) -> str:
        """The function that the engine is stopped in, and not one that the user is only reading."""
        model, engine = self.model, self.model.snapshot.engine
        if engine is None:
            return ""
        if model.has_engine_source:
            return engine.function if engine.line else ""
        is_reading = model.snapshot.level != "engine" or model.chosen_opline is not None
        return "" if is_reading else engine.function
