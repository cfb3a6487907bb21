"""A replay that notes the last breakpoint hit and the last wanted line in a stretch of the past."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.cause import Cause
from zdbg.debugger.history.replays import Replay
from zdbg.php.code import Frame, FrameKey, OpArray, Opline
from zdbg.php.flow import line_starts
from zdbg.targets.process import Site, Unit
from zdbg.targets.timeline import AFTER, BEFORE, INSIDE, Moment, Turns

if TYPE_CHECKING:
    from zdbg.debugger.skips import Skipping

#: In so few oplines, looking at each is quicker than trapping every line of the program.
_SHORT_STRETCH = 300
#: Only the last hit counts, so a search gives up after so many, unless it is this near its end.
_MOST_HITS, NEAR = 12, 64


class PhpLines(NamedTuple):
    """The starts of lines, or certain oplines: in one frame, or in any."""

    frame: FrameKey | None = None
    oplines: range | None = None
    skipping: Skipping | None = None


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
    #: Whether a watched value was written shortly before `after`, in code that was hurried through.
    is_blurred: bool = False
    #: The opline at which the search gave up, if it did. It has then found nothing.
    busy_at: int = 0


class Search(Replay):
    """Searches from after so many oplines up to a moment, which is not itself included."""

    searching = True

    def __init__(
        self, after: int, until: Moment, wanted: PhpLines | EngineLines | None, hurries: bool
    ) -> None:
        self.after, self.until, self.wanted, self.hurries = after, until, wanted, hurries
        self._hits = 0
        self._hit: Hit | None = None
        self._place: Moment | None = None
        self._line: tuple[Frame, int] | None = None
        self._hit_turns, self._line_turns = Turns(), Turns()
        by_line = isinstance(wanted, EngineLines) or until.phase == INSIDE
        is_any_line = isinstance(wanted, PhpLines) and not (wanted.frame or wanted.oplines)
        self._looks_at_each = is_any_line and until.tick - after <= _SHORT_STRETCH
        self._starts: dict[int, set[Opline]] = {}
        self._seeks_mark = by_line and until.mark is not None

    def start(self) -> None:
        self.approach(self.after, self._begin)

    def _begin(self) -> None:
        inferior, until = self.inferior, self.until
        self.heeds_breakpoints = True
        inferior.watchpoints.hurry(self.hurries)
        inferior.insert_breakpoints()
        if self._looks_at_each:
            inferior.process.oplines.set_alarm(max(self.after, 0), self._look)
        elif isinstance(wanted := self.wanted, PhpLines):
            address = wanted.frame.opcodes_address if wanted.frame else None
            self._trap_lines(wanted, inferior.process.oplines.op_arrays(address))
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
        finding, watchpoints = (
            Finding(self.after, self._hit, self._place),
            self.inferior.watchpoints,
        )
        if unseen := watchpoints.unseen:  # the oplines up to there must be searched again
            hit = self._hit if self._hit and self._hit.moment.tick > unseen else None
            place = self._place if self._place and self._place.tick > unseen else None
            finding = Finding(unseen, hit, place, watchpoints.is_blurred)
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
        elif self.inferior.watchpoints.is_blurred:
            self._count_hit()

    def _count_hit(self) -> None:
        process, self._hits = self.inferior.process, self._hits + 1
        if self._hits > _MOST_HITS and self.until.tick - process.now > NEAR:
            is_blurred = self.inferior.watchpoints.is_blurred
            process.history.report(Finding(self.after, None, None, is_blurred, process.now))

    def _record(self, moment: Moment, heading: str, hits: list[Breakpoint]) -> None:
        self._count_hit()
        numbers = [hit.number for hit in hits]
        if self._hit and self._hit.moment[:2] == moment[:2] == (moment.tick, BEFORE):
            if {*numbers} <= {*self._hit.numbers}:  # one opline may raise several errors
                return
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
        self._starts.clear()
        if self.heeds_breakpoints and isinstance(self.wanted, PhpLines) and not self._looks_at_each:
            self._trap_lines(self.wanted, unit.op_arrays)

    def _trap_lines(self, wanted: PhpLines, op_arrays: Iterable[OpArray]) -> None:
        for op_array in op_arrays:
            if wanted.frame is None or wanted.frame.opcodes_address == op_array.opcodes_address:
                opcodes = op_array.opcodes
                chosen = [opcodes[n] for n in wanted.oplines or () if n < len(opcodes)]
                oplines = chosen or line_starts(self.inferior.engine, op_array)
                self.inferior.traps.add("motion", dict.fromkeys(oplines, self._at_trap))

    def _look(self, running: Frame) -> None:
        process, op_array = self.inferior.process, running.op_array
        if (starts := self._starts.get(op_array.opcodes_address)) is None:
            starts = line_starts(self.inferior.engine, op_array)
            self._starts[op_array.opcodes_address] = starts
        if running.opline in starts:
            self._note_line(running, process.now + 1)
        process.oplines.set_alarm(process.now + 1, self._look)

    def _at_trap(self, running: Frame) -> None:
        self._note_line(running, self.inferior.process.now)

    def _note_line(self, running: Frame, tick: int) -> None:
        assert isinstance(self.wanted, PhpLines)
        if self.wanted.skipping and self.wanted.skipping.passes_over(self.inferior.engine, running):
            return
        frame, line = self.wanted.frame, (running, running.opline.lineno)
        if (frame is None or frame.address == running.address) and (tick, BEFORE) < self.until[:2]:
            if line != self._line or self.wanted.oplines:
                self._place = Moment(tick)
            self._line = line
