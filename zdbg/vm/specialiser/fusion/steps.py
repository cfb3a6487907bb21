"""A handler as a flat list of steps, in text: the form that is profiled and then fused.

Each step is a template for `str.format`, with a field for each local and for each chain of the
opline's attributes. All of it is plain data, so it can be cached.
"""

from __future__ import annotations

from typing import Any, NamedTuple

SET_LOCAL = 0  # local = text
SET_TYPE = 1  # cell.type = text
RUN = 2  # any other statement, a whole loop, or a leaf of a test
PIN = 9  # local = text, which is usually one and the same object
BRANCH = 3
GOTO_OPLINE = 4  # sets the next opline, and returns
RETURN = 5
# The joints of a test. Their links are its parts.
ALL = 6
ANY = 7
NOT = 8


class Step(NamedTuple):
    kind: int
    #: For a branch, the number of the step that is its test.
    text: Any
    #: The local that is set, or the cell whose type is set or tested.
    target: str
    #: The locals that the text itself assigns.
    assigns: tuple[str, ...]
    #: The engine functions that it calls. After one, anything may have changed.
    calls: tuple[str, ...]
    #: The step after it. For a branch: where its two sides meet, where each starts.
    links: tuple[int, ...]


class Recipe:
    """The steps of one specialised handler."""

    def __init__(self, data: tuple[Any, ...]) -> None:
        steps, self.start, self.last_use, self.inlined, self.imports = data
        self.steps = [Step(*step) for step in steps]
