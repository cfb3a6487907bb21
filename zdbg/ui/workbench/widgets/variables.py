"""The frame's variables and temporaries, as a tree of zvals."""

from __future__ import annotations

from collections.abc import Hashable

from rich.cells import cell_len

from zdbg.debugger.views.data import PAGE, Row
from zdbg.ui.workbench.highlighting import value_spans
from zdbg.ui.workbench.styled_text import Line, column, fit, restyle, spread, width_of
from zdbg.ui.workbench.widgets.pane import Pane

_FIRST_STEPS = (
    "Type `start` to stop at the first line, then `next` (or `F6`) to step.\n"
    "Or stop in the engine: `break ZEND_ECHO`, then `run`.\n"
    "`F1` explains the screen; `tour` lists guided lessons."
)
_ADDRESS = 15
#: A value is sure of so many columns before its type and refcount, and before its addresses.
_LEAST_VALUE, _AMPLE_VALUE = 16, 72


class VariablesPane(Pane):
    NAME, TITLE = "variables", "Variables"
    #: The place last scrolled to. Until it changes, the user's own scrolling is left alone.
    _followed: Hashable = None
    #: The widths of the columns, which are 0 for one that is left out, and how many addresses fit.
    _names = _types = _counts = _addresses = 0
    _has_numbers = True

    @property
    def _rows(self) -> list[Row]:
        return self.model.snapshot.rows

    def prepare(self) -> None:
        zvals = [row for row in self._rows if row.kind == "zval"]
        self._share_columns(zvals)
        self._has_numbers = all(len(row.type) <= self._types for row in zvals)
        count = "refcount" if self._counts >= len("refcount") else "refs"
        heading = self._columns(
            [("  name", "")], "type", [("value", "")], [], count, "address", "points to"
        )
        self.above = (
            [restyle([(" ", ""), *heading], over="muted")]
            if zvals and self.room > 3 and self._types
            else []
        )
        if self._followed != (self.model.snapshot.place, self.page):
            self._followed = self.model.snapshot.place, self.page
            changed = [n for n, row in enumerate(self._rows) if row.changed]
            used = [n for n, row in enumerate(self._rows) if row.roles]
            for index in (*used[:1], *changed[-1:], *changed[:1]):
                self.reveal(index, centre=False)

    def _share_columns(self, zvals: list[Row]) -> None:
        """Names and values come first, then refcounts and types, and addresses last."""
        names = max((cell_len(row.label) + 2 * len(row.path) for row in zvals), default=0)
        self._names = min(max(names, 6), max(self.columns // 4, 12))
        self._types = self._counts = self._addresses = 0
        if self.model.is_plain or not zvals:
            return
        values = max(cell_len(row.text) + width_of(_tags(row)[0]) for row in zvals)
        spare = self.columns - self._names - 2
        least = min(values, max(_LEAST_VALUE, spare // 2))
        counts = max(len("refs"), *(len(_count(row)) for row in zvals))
        types = max(len(row.type) for row in zvals)
        if spare - least > counts:
            self._counts, spare = counts, spare - counts - 1
        for width in (types, max(len(_bare(row.type)) for row in zvals)):
            if not self._types and spare - least > width:
                self._types, spare = width, spare - width - 1
        if 0 < self._counts < len("refcount") < spare - least:
            self._counts, spare = len("refcount"), spare + counts - len("refcount")
        self._addresses = min(max(spare - min(values, _AMPLE_VALUE), 0) // (_ADDRESS + 1), 2)

    def row_count(self) -> int:
        return len(self._rows)

    def _columns(
        self, name: Line, type: str, value: Line, tags: list[Line], count: str, *addresses: str
    ) -> Line:
        width = self.columns
        left = [*fit(name, self._names), (" ", "")]
        if self._types:
            left += column(type if self._has_numbers else _bare(type), "keyword", self._types)
        style = "marker" if "→" in count else ""
        right = [(f" {count:>{self._counts}}", style)] if self._counts else []
        shown = addresses[: self._addresses]
        right += [(f" {address:>{_ADDRESS}}", "muted") for address in shown]
        room = width - 1 - sum(cell_len(text) for text, _ in left + right)
        spare = max(room // 2, room - width_of(value))
        fitting = next((tag for tag in tags if width_of(tag) <= spare), [])
        return [*left, *spread(value, fitting, room), *right]

    def row(self, index: int) -> Line:
        row = self._rows[index]
        if row.kind == "heading":
            return [(f" in {row.label}", "bold function")]
        if row.kind == "more":
            return [("  " * len(row.path) + f"   … {row.label} (click, or Right)", "muted")]
        twist = {None: "  ", False: "▸ ", True: "▾ "}[row.expanded]
        style = "variable" if row.label.startswith("$") else "note" if len(row.path) == 1 else ""
        name = [("  " * (len(row.path) - 1) + twist, "muted"), (row.label, style)]
        value = restyle(value_spans(row.text), "changed" * row.changed)
        tags = [] if self.model.is_plain else _tags(row)
        own, pointer = f"{row.address:#x}", f"→{row.pointer:#x}" if row.pointer else ""
        addresses = (own, pointer) if self._addresses == 2 else (pointer or own,)
        mark = ("*", "marker") if row.changed else ("›" * self._is_selected(row) or " ", "key")
        return [mark, *self._columns(name, row.type, value, tags, _count(row), *addresses)]

    def _is_selected(self, row: Row) -> bool:
        picture = self.model.snapshot.picture
        return row.kind == "zval" and row.path == (
            self.model.selected or (picture and picture.path)
        )

    def tint(self, index: int) -> str:
        return "selected" * self._is_selected(self._rows[index])

    def row_clicked(self, index: int, x: int) -> None:
        row = self._rows[index]
        if row.kind == "more":
            self.model.show_more(row.path)
        elif row.expanded is not None and x <= self._names:
            self.model.selected = row.path
            self.model.expand(row.path, 0 if row.expanded else PAGE)
        elif row.kind == "zval":
            self.model.select(None if row.path == self.model.selected else row.path)

    def _selection(self) -> int | None:
        return next((n for n, row in enumerate(self._rows) if self._is_selected(row)), None)

    def move(self, rows: int) -> None:
        zvals = [n for n, row in enumerate(self._rows) if row.kind == "zval"]
        if zvals:
            index = self._selection()
            position = (
                0 if index is None else min(max(zvals.index(index) + rows, 0), len(zvals) - 1)
            )
            self.reveal(min(zvals[position] + 1, len(self._rows) - 1), centre=False)
            self.reveal(zvals[position], centre=False)
            self.model.select(self._rows[zvals[position]].path)

    def navigate(self, key: str) -> None:
        index = self._selection()
        if key not in ("left", "right") or index is None:
            super().navigate(key if key not in ("left", "right") else "home")
            return
        row, following = self._rows[index], self._rows[index + 1 : index + 2]
        if row.expanded is (key == "left"):
            self.row_clicked(index, 0)
        elif key == "left" and len(row.path) > 1:
            self.model.select(row.path[:-1])
        elif key == "right" and following and following[0].kind == "more":
            self.row_clicked(index + 1, 0)

    def placeholder(self) -> str:
        status = self.model.snapshot.status
        if status == "idle" and not self.model.mistake:
            return _FIRST_STEPS
        return super().placeholder() or "No variables here."


def _bare(type: str) -> str:
    """Without its number."""
    return type.partition(" ")[0]


def _count(row: Row) -> str:
    return f"{row.old_refcount}→{row.refcount}" if row.old_refcount else row.refcount


def _tags(row: Row) -> list[Line]:
    """Labels for the zval's role in the opline and for who shares its value, longest first."""
    more = f" +{len(row.sharers) - 1}" if len(row.sharers) > 1 else ""
    roles = [f" ◂ {' '.join(row.roles[:count])}" * bool(row.roles) for count in (4, 1)]
    named, bare = (f" ≡ {row.sharers[0]}{more}", " ≡") if row.sharers else ("", "")
    forms = ((roles[0], named), (roles[1], named), (roles[1], bare), ("", bare))
    return [[(role, "marker"), (sharer, "bold function")] for role, sharer in forms]
