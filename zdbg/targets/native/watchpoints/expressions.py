"""A watched C expression. It is evaluated again when any byte that it read has changed."""

from __future__ import annotations

from copy import copy
from typing import Any

from zdbg.cview.datatypes.ctype import INT
from zdbg.cview.expressions.effects import check_only_reads
from zdbg.cview.expressions.evaluator import evaluate
from zdbg.cview.expressions.parsing import syntax_tree
from zdbg.cview.formatting.values import format_value
from zdbg.cview.scope import Scope
from zdbg.cview.value import Value, absent
from zdbg.errors import DebuggerError, MemoryFault
from zdbg.php.expressions.watching import paths_in
from zdbg.targets.native.c.frames import c_frames
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process.footprint import Footprint
from zdbg.targets.native.watchpoints.image import Images
from zdbg.targets.native.watchpoints.paths import PathWatcher
from zdbg.targets.watchers import Change, pinned_text


class _Noting:
    """Stands for the inferior, and notes what is asked of it."""

    def __init__(self, inferior: Any) -> None:
        self._inferior = inferior
        self.spans: list[tuple[int, int]] = []
        self.used_registers = False

    def read(self, address: int, size: int) -> bytes:
        self.spans.append((address, size))
        return self._inferior.read(address, size)

    def __getattr__(self, name: str) -> Any:
        self.used_registers |= name in ("registers", "backtrace", "doubles")
        return getattr(self._inferior, name)


class ExpressionWatcher:
    def __init__(self, focus: Focus, images: Images, text: str, scope: Scope, location: bool):
        check_only_reads(text, scope, "A watched expression")
        self._focus, self._images, self._scope = focus, images, copy(scope)
        self._text = self.pinned_text = pinned_text(evaluate(text, scope)) if location else text
        self._footprint = Footprint()
        self._scope.used_frame = self._scope.used_php = self.is_polled = self._reads = False
        #: The engine's frame whose variables it uses, and the count while that was running.
        self._frame: Any = None
        try:
            self._old = self._new = self._evaluate()
        except MemoryFault:
            if location:
                raise
            self._old = self._new = self._unreadable()
        if self._scope.used_frame:
            self._frame, self._since = scope.frame, self._now()
            self.is_polled = scope.used_frame = True
        self._paths = self._php_paths() if self._scope.used_php else []
        self.footprints = (self._footprint, *(it for path in self._paths for it in path.footprints))
        self.is_constant = not (self.is_polled or self._reads or self._paths)

    def _php_paths(self) -> list[PathWatcher]:
        """PHP's steps are not taken by reading the inferior."""
        scope: Any = self._scope
        engine, frame = self._focus.engine, scope.php_frame
        frame = None if frame is None or engine.is_global(frame) else frame
        paths = paths_in(syntax_tree(self._text, scope.facts), scope)
        return [PathWatcher(engine, self._images, path, frame) for path in paths]

    def _now(self) -> int:
        process = self._focus.process
        return process.count + (process.opline is not None)

    def _evaluate(self) -> Value:
        c, image = self._focus.c, self._images()
        inferior, noting = c.inferior, _Noting(c.inferior)
        c.inferior, self._reads = inferior and noting, True
        try:
            value = evaluate(self._text, self._scope)
            self._scope.history.fetch(value)
            self._reads = bool(noting.spans)
            return value
        finally:
            c.inferior = inferior
            self.is_polled = noting.used_registers or self._frame is not None
            if image:
                self._footprint.set_spans(noting.spans, image.page)

    def _unreadable(self) -> Value:
        return absent(self._focus.c, INT, "", "unreadable")

    def look(self) -> bool:
        if (image := self._images()) is None:
            return False
        is_written = self._footprint.differences(image.page) or not self._footprint.masks
        for path in self._paths:
            path.look()
        if not (is_written or self.is_polled or self._paths):
            return False
        try:
            value = self._evaluate()
        except DebuggerError:
            value = self._unreadable()
        if (value.data, value.unknown) == (self._new.data, self._new.unknown):
            return False
        self._old, self._new = self._new, value
        return True

    def restart(self) -> None:
        self._footprint.suspects.update(self._footprint.masks)
        for path in self._paths:
            path.restart()
        self.look()

    def texts(self) -> tuple[str, str]:
        history = self._scope.history
        return format_value(self._old, history), format_value(self._new, history)

    def changes(self) -> list[Change]:
        return []

    def in_scope(self) -> bool:
        if self._frame is None:
            return True
        process = self._focus.process
        if process.ending:
            return False
        frames = list(c_frames(self._focus.c, process.opline))
        is_new_handler = process.opline is not None and self._now() != self._since
        return self._frame in frames[is_new_handler:]
