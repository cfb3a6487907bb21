"""The value at a PHP path: through a reference, and into arrays and objects."""

from __future__ import annotations

import struct
from itertools import islice
from typing import Any

from zdbg.php.paths import Path, follow, step_text
from zdbg.php.text import php_text
from zdbg.php.values import IS_LONG, IS_OBJECT, IS_REFERENCE, IS_UNDEF, Pointer, plain
from zdbg.targets.native.engine import NativeEngine
from zdbg.targets.native.process.footprint import Footprint
from zdbg.targets.native.values.frames import Frame
from zdbg.targets.native.values.memory import Memory
from zdbg.targets.native.values.zvals import CopiedZval
from zdbg.targets.native.watchpoints.differences import MISSING
from zdbg.targets.native.watchpoints.image import Image, Images
from zdbg.targets.native.watchpoints.mirror import Mirror
from zdbg.targets.native.watchpoints.routes import cell_spans, route_spans
from zdbg.targets.native.watchpoints.shapes import Cell
from zdbg.targets.watchers import CHANGE_WIDTH, MOST_CHANGES, TEXT_WIDTH, Change

_ZVAL = struct.Struct("<QB7x")


class PathWatcher:
    is_polled = False

    def __init__(
        self,
        engine: NativeEngine,
        images: Images,
        path: Path,
        frame: Frame | None,
        mirror: Mirror | None = None,
    ) -> None:
        """`mirror` may have been left by a watcher in another process of this run."""
        self._engine, self._images, self.path, self._frame = engine, images, path, frame
        self.mirror = mirror or Mirror(engine.memory.layout)
        #: The way to the cell, and the cell itself.
        self._route, self._end = Footprint(), Footprint()
        self.footprints = self._route, self._end, self.mirror.footprint
        self._address: int | None = None
        self.restart()

    def restart(self) -> None:
        if image := self._images():
            self.mirror.start_from(image, self._follow(image))

    def look(self) -> bool:
        if (image := self._images()) is None:
            return False
        cell, is_moved = self.mirror.cell, bool(self._route.differences(image.page))
        if self._end.differences(image.page) and self._address is not None and not is_moved:
            cell = self._read_end(image, self._address)
            is_moved = not IS_UNDEF < cell[0] < IS_REFERENCE
        if is_moved:
            cell = self._follow(image)
        return self.mirror.update(image, cell)

    def _follow(self, image: Image) -> Cell:
        engine = self._engine
        trail = follow(engine, self._frame, self.path)
        self._route.set_spans(route_spans(engine, self._frame, self.path, trail), image.page)
        z: Any = trail.zval
        self._address = None if z is None or isinstance(z, Pointer) else z.address
        spans = [] if self._address is None else cell_spans(engine.memory, self._address)
        self._end.set_spans(spans, image.page)
        if self._address is None:
            return MISSING if z is None else (IS_OBJECT, z.value.address)
        return self._read_end(image, self._address)

    def _read_end(self, image: Image, address: int) -> Cell:
        self._end.copy_again(image.page)
        data = image.bytes_at(address, _ZVAL.size)
        value, type = _ZVAL.unpack(data) if len(data) == _ZVAL.size else MISSING
        return type, value if type >= IS_LONG else 0

    def texts(self) -> tuple[str, str]:
        mirror = self.mirror
        old, new = (mirror.old, mirror.old_cell), (mirror.new, mirror.cell)
        return _text(*old, TEXT_WIDTH), _text(*new, TEXT_WIDTH)

    def changes(self) -> list[Change]:
        mirror = self.mirror
        return [
            Change(
                self.path.text + "".join(step_text(key, kind == "property") for kind, key in steps),
                _text(mirror.old, old, CHANGE_WIDTH),
                _text(mirror.new, new, CHANGE_WIDTH),
            )
            for steps, old, new, _ in islice(mirror.differences(), MOST_CHANGES + 1)
            if steps
        ]

    def in_scope(self) -> bool:
        return True


def _text(memory: Memory, cell: Cell, width: int) -> str:
    z: Any = CopiedZval(memory, _ZVAL.pack(cell[1], cell[0]))
    return php_text(plain(z), width)
