"""The one walk of the heap: breadth first, so that what is nearest to the roots comes first."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain, islice
from typing import Generic, TypeVar

Step = TypeVar("Step")


class Walk(Generic[Step]):
    """A step is whatever leads to a value, such as a link or a zval.

    `leads_to` gives that value, or None if there is nothing to look into. `inside` is called for
    the first step to each value, and gives the steps from there. At most `budget` of those follow
    the roots.
    """

    def __init__(
        self,
        leads_to: Callable[[Step], Hashable | None],
        inside: Callable[[Step], Iterable[Step]],
        budget: int | None = None,
    ) -> None:
        self._leads_to, self._inside, self._budget = leads_to, inside, budget
        self.entered: set[Hashable] = set()

    def finish(self, roots: Iterable[Step]) -> None:
        """For a walk whose work is done by `inside`."""
        deque(self.steps(roots), maxlen=0)

    def steps(self, roots: Iterable[Step]) -> Iterator[Step]:
        """The roots, and every step after them. Further roots may follow in another call."""
        leads_to, inside, entered = self._leads_to, self._inside, self.entered
        waiting: list[Iterable[Step]] = []
        for step in chain(roots, islice(chain.from_iterable(waiting), self._budget)):
            yield step
            if (value := leads_to(step)) is not None and value not in entered:
                entered.add(value)
                waiting.append(inside(step))
