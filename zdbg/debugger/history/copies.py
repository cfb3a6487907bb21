"""Replays that note where arrays are separated."""

from __future__ import annotations

from dataclasses import dataclass

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.history.replays import Replay
from zdbg.php.code import path_of
from zdbg.php.copies import Separation, Sharing, separation_of, sharing_of
from zdbg.php.engine import innermost_php_frame
from zdbg.system.forks import outcome_of
from zdbg.system.signals import signals
from zdbg.targets.process import Site

#: A file's path, and a line's number.
Line = tuple[str, int]


@dataclass
class Copies:
    times: int = 0
    elements: int = 0
    #: The elements of the largest, and the opline that made it.
    largest: tuple[int, int] = (0, 0)

    def add(self, other: Copies) -> None:
        self.times += other.times
        self.elements += other.elements
        self.largest = max(self.largest, other.largest)


class _CopyReplay(Replay):
    """Hears of each separation in the oplines after `after`, up to and with `last`."""

    searching = True

    def __init__(self, at_copy: Breakpoint, after: int, last: int) -> None:
        self._at_copy, self._after, self._last = at_copy, after, last

    def start(self) -> None:
        if self._after < 0:
            self._begin(None)
        else:
            self.inferior.at(self._after, self._begin)

    def _begin(self, _: object) -> None:
        self.goal = self._at_copy
        self.inferior.insert_breakpoints()
        self.inferior.at(self._last, lambda _: self.end())

    def meet(self, hits: list[Breakpoint], site: Site | None) -> None:
        inferior = self.inferior
        array = inferior.process.code.copied_array(site)
        if array and (separation := separation_of(inferior.engine, array)):
            self.separated(separation)

    def separated(self, separation: Separation) -> None:
        raise NotImplementedError

    def interrupt(self, heading: str, site: Site | None) -> None:
        self.inferior.process.history.report(KeyboardInterrupt())


class CountCopies(_CopyReplay):
    """Reports the copies of each line."""

    def __init__(self, at_copy: Breakpoint, after: int, last: int) -> None:
        super().__init__(at_copy, after, last)
        self._lines: dict[Line, Copies] = {}

    def separated(self, separation: Separation) -> None:
        engine, count = self.inferior.engine, separation.array.count
        if frame := innermost_php_frame(engine):
            line = path_of(frame.op_array), engine.current_opline(frame).lineno
            this = Copies(1, count, (count, self.inferior.process.now))
            self._lines.setdefault(line, Copies()).add(this)

    def end(self) -> None:
        self.inferior.process.history.report(self._lines)


class LookAtCopy(_CopyReplay):
    """Reports who shared the array of so many elements that an opline copied."""

    def __init__(self, at_copy: Breakpoint, count: int, tick: int) -> None:
        super().__init__(at_copy, tick - 1, tick)
        self._count = count

    def separated(self, separation: Separation) -> None:
        if separation.array.count == self._count:
            engine, history = self.inferior.engine, self.inferior.process.history
            history.report(outcome_of(lambda: signals.call(True, sharing_of, engine, separation)))

    def end(self) -> None:
        self.inferior.process.history.report(Sharing("", "?"))
