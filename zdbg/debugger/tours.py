"""The samples that come with zdbg: each is NAME.php with its guided tour, NAME.gdb."""

from __future__ import annotations

import os
from typing import NamedTuple

import zdbg
from zdbg.targets.timeline import Moment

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
    """Blank lines divide the file into steps. Its comments are the commentary."""

    def __init__(self, sample: Sample, pauses: bool) -> None:
        with open(sample.tour, encoding="utf-8") as file:
            _, *self.lines = file.read().strip().splitlines()
        self.name = sample.name
        self.pauses = pauses
        self.step, self.steps = 1, self.lines.count("") + 1
        #: Between two steps, the run and the moment at which the last one left the script.
        self.left_at: tuple[int, Moment | None] | None = None
