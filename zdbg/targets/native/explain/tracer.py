"""What `explain` needs of a real PHP."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from zdbg.php.values import Counted
from zdbg.system.signals import signals
from zdbg.targets.native.c.handler_table import slot_sum
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.values.oplines import Opline

if TYPE_CHECKING:
    from zdbg.php.explain.tracing import Trace
    from zdbg.targets.native.explain.trial import Trial

T = TypeVar("T")


class NativeHandlerTracer:
    _trial: Trial

    def __init__(self, focus: Focus) -> None:
        self._focus = focus

    def purpose(self, opline: Any) -> str:
        from zdbg.php.opcodes import later_meaning

        return later_meaning(opline.name)

    def choice(self, opline: Any) -> list[str]:
        facts, slot = self._focus.c.facts, self._focus.process.traps.slot_at(opline.address)
        kinds = " and ".join(f"{name} {opline.kind(name)}" for name in ("op1", "op2"))
        return [
            f"{facts.handlers[slot]}, for {kinds}",
            f"slot {slot_sum(facts, opline.name, slot) or f'{slot}, the only one of this opcode'}",
        ]

    def in_a_copy(self, function: Callable[[], T]) -> T:
        from zdbg.targets.native.explain.trial import Trial

        self._trial = signals.call(False, Trial, self._focus)
        with self._focus.on(self._trial.sandbox):
            return function()

    def trace(self, frame: Any, names: dict[Any, str], result: Any) -> Trace:
        return self._trial.run(frame, names, result)

    def opline_of(self, handler: Any) -> Opline | None:
        frame = handler.execute_data
        return self._focus.engine.frame_at(frame).opline if frame else None

    def is_new(self, value: Counted) -> bool:
        return self._trial.has_made(value.address)
