"""A replay that notes the last breakpoint hit and the last wanted line in a stretch of the past."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.cause import Cause
from zdbg.debugger.history.replays import Replay
from zdbg.php.code import Frame, FrameKey, OpArray
from zdbg.php.flow import line_starts
from zdbg.targets.process import Site, Unit
from zdbg.targets.timeline import AFTER, BEFORE, INSIDE, Moment, Turns


class PhpLines(NamedTuple):
    """The starts of lines, or certain oplines: in one frame, or in any."""

    frame: FrameKey | None = None
    oplines: range | None = None


class EngineLines(NamedTuple):
    """The statements of frames no deeper than this."""

    depth: int


class Hit(NamedTuple):
    moment: Moment
    #: What a watchpoint or a catchpoint has to say.
    heading: str
    numbers: list[int]


class Finding(NamedTuple):
    """The last breakpoint hit and the last wanted place, in the oplines after `after`."""

    after: int
    hit: Hit | None
    place: Moment | None


class Search(Replay):
    """Searches from after so many oplines up to a moment, which is not itself included."""

    searching = True

    def __init__(self, after: int, until: Moment, wanted: PhpLines | EngineLines | None) -> None:
        self.after, self.until, self.wanted = after, until, wanted
        self._hit: Hit | None = None
        self._place: Moment | None = None
        self._line: tuple[Frame, int] | None = None
        self._hit_turns, self._line_turns = Turns(), Turns()
        by_line = isinstance(wanted, EngineLines) or until.phase == INSIDE
        self._seeks_mark = by_line and until.mark is not None

    def start(self) -> None:
        self.approach(self.after, self._begin)

    def _begin(self) -> None:
        inferior, until = self.inferior, self.until
        self.heeds_breakpoints = True
        inferior.insert_breakpoints()
        self._trap_lines(inferior.process.oplines.op_arrays())
        if isinstance(self.wanted, EngineLines):
            self._scan_lines()
        if not self._seeks_mark:
            self._finish_at(until.tick - (until.phase <= BEFORE))
        elif (last := max(until.tick - 1, self.after)) < 0:
            self._begin_last_opline()
        else:
            inferior.at(last, lambda _: self._begin_last_opline())

    def _begin_last_opline(self) -> None:
        self._scan_lines()
        self._finish_at(self.until.tick)

    def _scan_lines(self) -> None:
        depth = self.wanted.depth if isinstance(self.wanted, EngineLines) else 0
        until = self.until if self._seeks_mark else None
        self.inferior.process.code.scan_lines(depth, until, self.end)

    def _finish_at(self, position: int) -> None:
        self._finish(None) if position < 0 else self.inferior.at(position, self._finish)

    def _finish(self, running: Frame | None) -> None:
        self.inferior.watchpoints.check(running)
        self.end()

    def interrupt(self, heading: str, site: Site | None) -> None:
        self.inferior.process.history.report(KeyboardInterrupt())

    def end(self) -> None:
        finding = Finding(self.after, self._hit, self._place)
        if unseen := self.inferior.watchpoints.unseen:  # those oplines must be searched again
            hit = self._hit if self._hit and self._hit.moment.tick > unseen[1] else None
            place = self._place if self._place and self._place.tick > unseen[1] else None
            finding = Finding(unseen[1], hit, place)
        self.inferior.process.history.report(finding)

    # Breakpoints

    def meet(self, hits: list[Breakpoint], site: Site | None) -> None:
        process = self.inferior.process
        moment = self._hit_turns.number(process.code.moment(site)) if site else Moment(process.now)
        if moment.phase != BEFORE or moment[:2] < self.until[:2]:
            self._record(moment, "", hits)

    def notice(self, cause: Cause) -> None:
        """Going backwards, the stop is before the opline that made the change or the error."""
        now = self.inferior.process.now
        if cause.hits and now and (cause.phase == AFTER or now < self.until.tick):
            self._record(Moment(now), cause.heading, cause.hits)

    def _record(self, moment: Moment, heading: str, hits: list[Breakpoint]) -> None:
        numbers = [hit.number for hit in hits]
        if self._hit and self._hit.moment[:2] == moment[:2] == (moment.tick, BEFORE):
            heading, numbers = self._hit.heading + heading, self._hit.numbers + numbers
        elif self._hit and self._hit.moment[:2] > moment[:2]:
            return
        self._hit = Hit(moment, heading, numbers)

    # Lines

    def reach(self, site: Site, hits: list[Breakpoint]) -> None:
        self._place = self._line_turns.number(self.inferior.process.code.moment(site))
        if hits:
            self.meet(hits, site)

    def loaded(self, unit: Unit) -> None:
        if self.heeds_breakpoints and isinstance(self.wanted, PhpLines):
            self._trap_lines(unit.op_arrays)

    def _trap_lines(self, op_arrays: Iterable[OpArray]) -> None:
        wanted = self.wanted
        for op_array in op_arrays if isinstance(wanted, PhpLines) else ():
            assert isinstance(wanted, PhpLines)
            if wanted.frame is None or wanted.frame.opcodes_address == op_array.opcodes_address:
                chosen = [op for op in op_array.opcodes if op.index in (wanted.oplines or ())]
                oplines = chosen or line_starts(self.inferior.engine, op_array)
                self.inferior.traps.add("motion", dict.fromkeys(oplines, self._at_opline))

    def _at_opline(self, running: Frame) -> None:
        assert isinstance(self.wanted, PhpLines)
        frame, line = self.wanted.frame, (running, running.opline.lineno)
        now = self.inferior.process.now
        if (frame is None or frame.address == running.address) and (now, BEFORE) < self.until[:2]:
            if line != self._line or self.wanted.oplines:
                self._place = Moment(now)
            self._line = line
