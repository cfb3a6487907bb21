"""The one boundary through which the clock, randomness, the environment and files reach PHP.

A recorded run can be replayed from any point: each crossing then gives its logged answer, and
nothing outside is touched. So what crosses must keep no state that a replay would miss. An open
file is a path and a position, and its descriptor is opened inside a crossing by whichever process
first needs it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Outside:
    def __init__(self) -> None:
        #: Each crossing's result and errno, as plain data. None while nothing records.
        self.log: list[tuple[Any, int]] | None = None
        #: The number of crossings so far. Below the log's length, the run is a replay.
        self.position = 0
        #: In a look ahead that will be thrown away, changes are not made.
        self.muted = False

    def ask(self, question: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Reads from the outside. The result is plain data that the caller does not change."""
        if self.log is None:
            return question(*args, **kwargs)
        if self.position == len(self.log):
            try:
                self.log.append((question(*args, **kwargs), 0))
            except OSError as error:
                self.log.append((error.strerror, error.errno or -1))
        answer, errno = self.log[self.position]
        self.position += 1
        if errno:
            raise OSError(errno, answer)
        return answer

    def change(self, pretended: T, action: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Writes, sleeps or consumes input, at most once. When muted it gives `pretended`."""
        if self.muted and self.position >= len(self.log or ()):
            return pretended
        return self.ask(action, *args, **kwargs)


outside = Outside()
