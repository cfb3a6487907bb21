"""What the panes need room for. A need seldom shrinks, so that the panes keep still."""

from __future__ import annotations

from zdbg.ui.workbench.layouts import Needs
from zdbg.ui.workbench.model import Model

#: A source line's marks and number, and the pane's edge.
_MARGIN = 8
#: Variables get their rows so many at a time.
_ROWS = 3


def needs_of(model: Model, before: Needs) -> Needs:
    snapshot = model.snapshot
    if snapshot.status == "idle":
        before = Needs(answer=before.answer)
    php = snapshot.php
    width = model.sources.documents[php.version].usual_width + _MARGIN if php else 0
    rows = -(-(len(snapshot.rows) + 1) // _ROWS) * _ROWS
    answer = before.answer
    if model.is_settled:
        answer = max(answer, model.transcript.answer_length) if model.has_answered else 0
    return Needs(
        snapshot.level,
        max(before.source_width, width),
        max(before.variables, rows),
        answer,
        model.output.written > 0,
    )
