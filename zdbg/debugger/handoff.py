"""What the debugger takes along when it goes on in another process."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from zdbg.cview.history import ValueHistory
from zdbg.debugger.context import Context
from zdbg.debugger.state import State
from zdbg.targets.timeline import Checkpoint

if TYPE_CHECKING:
    from zdbg.debugger.control.inferior import Motion
    from zdbg.targets.target import Target


class Order(NamedTuple):
    """What a command wants of the engine. To "rewind" is to resume from a checkpoint."""

    kind: Literal["resume", "rewind", "run", "attach", "kill"]
    motion: Motion | None = None
    checkpoint: Checkpoint | None = None
    #: What to "attach" to.
    target: Target | None = None


class Handoff(NamedTuple):
    state: State
    value_history: ValueHistory
    at_line_start: bool
    order: Order | None


def hand_off(context: Context, order: Order | None) -> Handoff:
    context.console.flush()
    return Handoff(context.state, context.value_history, context.console.at_line_start, order)


def adopt(context: Context, handoff: object) -> Order | None:
    assert isinstance(handoff, Handoff)
    vars(context.state).update(vars(handoff.state))
    context.value_history.adopt(handoff.value_history)
    context.console.at_line_start = handoff.at_line_start
    return handoff.order
