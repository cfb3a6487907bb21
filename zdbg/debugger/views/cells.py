"""A zval as the panes show it: with a label, and a key that finds it again at the next stop."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from zdbg.php.children import children
from zdbg.php.engine import Engine
from zdbg.php.links import Link
from zdbg.php.values import Zval

TEXT_WIDTH = 100
_KEY_BYTES = 256
#: A reference and IS_INDIRECT add nothing to a path, so their zvals go by the names of C members.
_MEMBERS = {"reference": "val", "indirect": "zv"}


class Cell(NamedTuple):
    key: Hashable
    #: `$a`, `[1]` or `->next`.
    label: str
    link: Link

    @property
    def zval(self) -> Zval:
        return self.link.zval

    @property
    def short_label(self) -> str:
        """Inside a box, a property needs no arrow."""
        return self.link.bare_name if self.link.kind == "property" else self.label


def cell_of(link: Link) -> Cell:
    if link.kind in ("element", "property") and not isinstance(key := link.key, bytes):
        return Cell(key if isinstance(key, int) else key.read(0, _KEY_BYTES), link.name, link)
    label = link.key if link.kind == "yielded" else _MEMBERS.get(link.kind, link.place + link.name)
    return Cell(label, label, link)


def cells_in(engine: Engine, z: Zval) -> Iterator[Cell]:
    return map(cell_of, children(engine, z))


def type_text(z: Zval) -> str:
    return f"{z.type_name} ({z.type})"
