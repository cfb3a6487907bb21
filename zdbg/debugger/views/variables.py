"""The Variables pane: variables, temporaries, and the insides of those that are open."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import islice

from zdbg.debugger.views.cells import TEXT_WIDTH, Cell, cells_in, type_text
from zdbg.debugger.views.data import Path, Row
from zdbg.debugger.views.frames import Scene
from zdbg.php.children import children
from zdbg.php.links import link_to
from zdbg.php.text import php_text, refcount_text, temporary_text
from zdbg.php.values import IS_ARRAY, IS_STRING, IS_UNDEF, Zval, pointee


class Variables:
    def __init__(
        self, scene: Scene, expanded: dict[Path, int], function: str, is_plain: bool
    ) -> None:
        """`function` is the engine's, whose own zvals come last."""
        self._scene, self._expanded = scene, expanded
        self.rows: list[Row] = []
        #: Each row's zval, with its whole PHP path as the label.
        self.cells: dict[Path, Cell] = {}
        frame, is_later = scene.selected, bool(scene.changes.before)
        for cell in frame.variables:
            self._add(cell, (), "", is_later and not frame.is_cut)
        if frame.is_cut:
            self.rows.append(Row("more", (), "more variables"))
        if not is_plain:
            for cell in frame.temporaries:
                self._add(cell, (), "", is_later, is_temporary=True)
            self._add_locals(function)
        for other in scene.others:  # so that `finish` and `up` can show what changed there
            for cell in (*other.variables, *other.temporaries):
                self._compare(other.identity, (cell.key,), cell, False)

    def _add_locals(self, function: str) -> None:
        shown = {cell.zval for cell in self.cells.values()}
        unshown = [(name, z) for name, z in self._scene.locals.items() if z not in shown]
        if unshown:
            self.rows.append(Row("heading", (), function))
        for name, z in unshown:
            self._add(Cell(name, f"*{name}", link_to("engine", name, z)), (), "", False)

    def _add(
        self, cell: Cell, parent: Path, prefix: str, may_be_new: bool, is_temporary: bool = False
    ) -> None:
        scene, z, path = self._scene, cell.zval, (*parent, cell.key)
        changed, old_refcount = self._compare(scene.selected.identity, path, cell, may_be_new)
        value = pointee(z)
        has_inside = (
            value.count
            if value and z.type == IS_ARRAY
            else z.type > IS_STRING and any(children(scene.engine, z))
        )
        name = prefix + cell.link.step if parent else cell.label
        self.cells[path] = cell._replace(label=name)
        row = Row(
            "zval",
            path,
            cell.label,
            type_text(z),
            temporary_text(z, TEXT_WIDTH) if is_temporary else php_text(z, TEXT_WIDTH),
            refcount_text(z),
            scene.structs.address_of(cell.link),
            value.address if value is not None else 0,
            path in self._expanded if has_inside else None,
            changed,
            old_refcount,
            scene.sharing.others(z),
            tuple(role for role in scene.roles.get(z, ()) if (role,) != path),
        )
        self.rows.append(row)
        if row.expanded:
            self._add_inside(cell, path, name, changed)

    def _add_inside(self, cell: Cell, path: Path, name: str, changed: bool) -> None:
        count, z = self._expanded[path], cell.zval
        was_open = self._scene.changes.swap((self._scene.selected.identity, path, "open"), count)
        cells = list(islice(cells_in(self._scene.engine, z), count + 1))
        for inner in cells[:count]:
            self._add(inner, path, name, changed and was_open == count)
        if len(cells) > count:
            more = f"{z.value.count - count:,} more" if z.type == IS_ARRAY else "more"
            self.rows.append(Row("more", path, more))

    def _compare(
        self, frame: Hashable, path: Path, cell: Cell, may_be_new: bool
    ) -> tuple[bool, str]:
        """Whether the value has changed, and the refcount that it had if that is another now."""
        z, value = cell.zval, pointee(cell.zval)
        state = self._scene.digest(z), value and value.address, refcount_text(z)
        old = self._scene.changes.swap((frame, path), state)
        if old is None:
            return may_be_new and z.type != IS_UNDEF, ""
        return old[0] != state[0], old[2] if old[1] == state[1] and old[2] != state[2] else ""

    def names(self) -> dict[Zval, str]:
        """The PHP path of each zval that has one."""
        cells = self.cells.items()
        return {
            cell.zval: cell.label
            for path, cell in cells
            if self.cells[path[:1]].link.kind != "engine"
        }

    def most_telling(self) -> Path | None:
        """What changed, or else what the opline works on, or else what was pictured before."""
        rows = [row for row in self.rows if row.kind == "zval" and len(row.path) == 1]
        zvals = {row.path: self.cells[row.path].zval for row in rows}
        rows = [row for row in rows if zvals[row.path].type_name not in ("IS_UNDEF", "IS_INDIRECT")]
        last = self._scene.changes.pictured

        def rank(row: Row) -> tuple[bool, ...]:
            is_variable = self.cells[row.path].link.kind == "variable"
            return row.changed and is_variable, row.changed, bool(row.roles), row.path == last

        return max(rows, key=rank).path if rows else next(iter(self.cells), None)
