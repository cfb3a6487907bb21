"""The one boundary through which the clock, randomness, the environment and files reach PHP.

A recorded run can be replayed from any point: each crossing then gives its logged answer, and
nothing outside is touched. So what crosses must keep no state that a replay would miss. An open
file is a key and a position, and its descriptor is looked up inside a crossing.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from zdbg.vm.descriptors import Descriptors

P = ParamSpec("P")
T = TypeVar("T")

#: A crossing's result as plain data, its errno, and what it did that cannot be taken back.
Crossing = tuple[Any, int, str]

READS_INPUT = "read from standard input"

#: No answer counts for less, which limits their number too.
_LEAST_WEIGHT = 890
_REPORT_EVERY = 32 << 20


class Outside:
    def __init__(self) -> None:
        #: None while nothing records.
        self.log: list[Crossing] | None = None
        #: The next crossing's place in the log. Below the log's length, the run is a replay.
        self.position = 0
        #: The number of crossings that have been cut from the log's start.
        self.forgotten = 0
        #: The bytes of all the answers so far, forgotten or not.
        self.weight = 0
        #: Called between two crossings, whenever the log has grown by much.
        self.grown: Callable[[], None] = lambda: None
        self._reported = 0
        #: In a look ahead that will be thrown away, changes are not made.
        self.muted = False
        self.descriptors = Descriptors()

    @property
    def crossings(self) -> int:
        return self.forgotten + self.position

    @property
    def pretends(self) -> bool:
        """Whether a change would now be neither made nor found in the log."""
        return self.muted and (self.log is None or self.position >= len(self.log))

    def ask(self, question: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Reads from the outside. The result is plain data that the caller does not change."""
        if self.log is None:
            return question(*args, **kwargs)
        if self.position == len(self.log):
            if self.weight - self._reported > _REPORT_EVERY and not self.muted:
                self._reported = self.weight
                self.grown()
            try:
                self.log.append((question(*args, **kwargs), 0, ""))
            except OSError as error:
                self.log.append((error.strerror, error.errno or -1, ""))
        answer, errno, _ = self.log[self.position]
        self.position += 1
        self.weight += max(_size_of(answer), _LEAST_WEIGHT)
        if errno:
            raise OSError(errno, answer)
        return answer

    def change(self, pretended: T, action: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Acts at most once for each crossing. When muted it gives `pretended`."""
        if self.pretends:
            return pretended
        return self.ask(action, *args, **kwargs)

    def commit(
        self, effect: str, pretended: T, action: Callable[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A change that lasts, and that a new future would make again: "delete a.txt"."""
        is_new = self.log is not None and self.position == len(self.log) and not self.muted
        answer = self.change(pretended, action, *args, **kwargs)
        if is_new and self.log:
            self.log[-1] = answer, 0, effect
        return answer


def _size_of(answer: Any) -> int:
    if isinstance(answer, bytes):
        return len(answer)
    if isinstance(answer, dict):
        answer = list(answer.items())
    return sum(map(_size_of, answer), 48 * len(answer)) if isinstance(answer, (tuple, list)) else 0


outside = Outside()
