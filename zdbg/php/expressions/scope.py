"""A scope in which PHP's expressions work as well as C's."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from zdbg.cview.history import ValueHistory
from zdbg.cview.scope import Scope
from zdbg.cview.stop import Stop
from zdbg.cview.syntax.tokens import to_bytes
from zdbg.php.code import Frame

if TYPE_CHECKING:
    from zdbg.php.expressions.evaluator import PhpEvaluator
    from zdbg.php.expressions.target import PhpTarget


class PhpScope(Scope):
    def __init__(
        self,
        target: PhpTarget,
        history: ValueHistory,
        stop: Stop | None = None,
        php_frame: Frame | None = None,
    ) -> None:
        super().__init__(target.c, history, stop)
        self.php_target, self.php_frame = target, php_frame
        #: For an expression that is evaluated later: whether a constant may exist by then.
        self.expects_constant: Callable[[str], bool] = lambda _: False

    def php_evaluator(self, dry: bool = False) -> PhpEvaluator:
        from zdbg.php.expressions.evaluator import PhpEvaluator

        return PhpEvaluator(self, self.php_target, self.php_frame, dry)

    @property
    def php_functions(self) -> Collection[str]:
        from zdbg.php.expressions.compiler import FUNCTION_NAMES

        return {*FUNCTION_NAMES, *(f"\\{name}" for name in FUNCTION_NAMES)}

    def is_php_constant(self, name: str) -> bool:
        from zdbg.php.expressions.lookups import constant

        found = constant(self.php_target.engine, self.php_frame, to_bytes(name))
        return found is not None or self.expects_constant(name)
