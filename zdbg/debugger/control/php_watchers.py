"""Watches a PHP expression by the paths that it reads, which is all that a target need follow."""

from __future__ import annotations

from collections.abc import Sequence

from zdbg.debugger.breakpoints import WatchSpec
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame
from zdbg.php.expressions.scope import PhpScope
from zdbg.targets.target import Target
from zdbg.targets.watchers import Change, Watcher

#: How much of a result's text is compared, and how much is shown.
_COMPARED, _SHOWN = 1 << 20, 200


def php_watcher(target: Target, spec: WatchSpec, frame: Frame | None, scope: PhpScope) -> Watcher:
    parts = [target.watchers.path(path, frame) for path in spec.paths]
    if spec.this:  # it outlives the frame
        scope = PhpScope(target, scope.history)
    return parts[0] if spec.is_path else _Computed(spec.with_object(spec.text), scope, parts)


def parts_of(watcher: Watcher) -> list[Watcher]:
    """The target's own watchers."""
    return watcher.parts if isinstance(watcher, _Computed) else [watcher]


class _Computed:
    """Such as `count($a) > 3`. It is worked out again when one of its paths has changed."""

    def __init__(self, text: str, scope: PhpScope, parts: list[Watcher]) -> None:
        self._text, self._scope, self.parts = text, scope, parts
        self._old = self._new = self._evaluate()

    def _evaluate(self) -> str:
        from zdbg.cview.expressions.parsing import syntax_tree
        from zdbg.php.operands import operand_text

        try:
            tree = syntax_tree(self._text, self._scope.facts)
            return operand_text(self._scope.php_evaluator().operand(tree), _COMPARED)
        except DebuggerError:
            return "<unreadable>"

    def look(self) -> bool:
        for part in self.parts:
            part.look()
        if (new := self._evaluate()) == self._new:
            return False
        self._old, self._new = self._new, new
        return True

    def texts(self) -> tuple[str, str]:
        old, new = (it[:_SHOWN] + "..." * (len(it) > _SHOWN) for it in (self._old, self._new))
        return old, new

    def changes(self) -> Sequence[Change]:
        return ()

    def in_scope(self) -> bool:
        return True
