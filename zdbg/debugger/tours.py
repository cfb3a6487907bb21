"""The samples that come with zdbg: each is NAME.php with its guided tour, NAME.gdb."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

import zdbg
from zdbg.targets.timeline import Moment

if TYPE_CHECKING:
    from zdbg.debugger.lessons import Lesson

#: An installed package holds the folder. In a checkout it lies beside the package.
FOLDER = os.path.join(zdbg.__path__[0], "samples")
if not os.path.isdir(FOLDER):
    FOLDER = os.path.join(os.path.dirname(zdbg.__path__[0]), "samples")


class Sample(NamedTuple):
    name: str
    title: str
    script: str
    tour: str


def samples() -> list[Sample]:
    """In the order of teaching. A tour's first line is `# NUMBER. TITLE`."""
    numbered = []
    for file in os.listdir(FOLDER):
        name, extension = os.path.splitext(file)
        if extension == ".gdb":
            tour = os.path.join(FOLDER, file)
            with open(tour, encoding="utf-8") as text:
                number, _, title = text.readline().strip("# \r\n").partition(". ")
            script = os.path.join(FOLDER, f"{name}.php")
            numbered.append((int(number), Sample(name, title, script, tour)))
    return [sample for _, sample in sorted(numbered)]


class Tour:
    """A lesson that is being played."""

    def __init__(self, name: str, lesson: Lesson, pauses: bool) -> None:
        #: As `tour` takes it.
        self.name = name
        self.lesson, self.pauses = lesson, pauses
        #: The step, from 1, and how many of its lines have been played. Step 0 is setting up.
        self.step = self.played = 0
        self.is_over = False
        #: The step's commentary so far: each paragraph with its style.
        self.said: list[tuple[str, str]] = []
        self.is_asking = False
        #: The real PHP that it is played on, if any.
        self.php: str | None = None
        #: Between two steps, the run and the moment at which the last one left the script.
        self.left_at: tuple[int, Moment | None] | None = None

    @property
    def progress(self) -> str:
        return f"Step {self.step} of {len(self.lesson.steps)}"
