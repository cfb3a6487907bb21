"""The script that is being debugged, and the motions that take it from one stop to the next."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.cview.value import Value
from zdbg.debugger.breakpoints import Breakpoint, BreakpointTable
from zdbg.debugger.context import Context
from zdbg.debugger.control.catchpoints import Catchpoints
from zdbg.debugger.control.cause import Cause, signal_heading
from zdbg.debugger.control.conditions import Conditions
from zdbg.debugger.control.insertion import Insertion
from zdbg.debugger.control.traps import Traps
from zdbg.debugger.control.watchpoints import Watchpoints
from zdbg.php.code import Frame
from zdbg.php.values import Object
from zdbg.targets.process import Process, Site, Trap, Unit
from zdbg.targets.source import Place
from zdbg.targets.timeline import INSIDE, Moment, Turns


class Motion:
    """Runs to a breakpoint. Until it has started, any motion is plain data."""

    #: In a replay that only searches the past, and reports to the process that asked.
    searching = False
    heeds_breakpoints = True
    #: A breakpoint of the motion's own, which has no number.
    goal: Breakpoint | None = None
    inferior: Inferior

    def start(self) -> None:
        """Sets the alarm, the traps and the goal in the engine that the motion needs."""

    def carried(self) -> Motion:
        """What goes on with the motion in another process, between two oplines."""
        return Motion() if type(self) is Motion else Arrival(Cause())

    def meet(self, hits: list[Breakpoint], site: Site | None) -> None:
        """Breakpoints want a stop: at a site in the engine, or else before an opline."""
        if self.goal in hits and not self.accepts_goal(site):
            hits = [hit for hit in hits if hit is not self.goal]
        if hits:
            cause = Cause(hits=hits)
            self.inferior.halt(site, cause) if site else self.inferior.arrive(cause)

    def accepts_goal(self, site: Site | None) -> bool:
        return True

    def reach(self, site: Site, hits: list[Breakpoint]) -> None:
        """The engine is where the motion had it run to, and these breakpoints want a stop."""

    def returned(self, site: Site, result: Callable[[], Value | None]) -> None:
        pass

    def notice(self, cause: Cause) -> None:
        """A watchpoint, a catchpoint or an error wants a stop, here and now."""
        self.inferior.halt(self.inferior.process.code.here(), cause)

    def interrupt(self, heading: str, site: Site | None) -> None:
        cause = Cause(heading)
        if site is None:
            self.inferior.arrive(cause)
        else:
            cause.phase = INSIDE
            self.inferior.halt(site, cause)

    def loaded(self, unit: Unit) -> None:
        pass

    def end(self) -> None:
        """The script is over."""


class Arrival(Motion):
    """Goes from between two oplines to the start of the next one's handler.

    Every stop before an opline is made there, whatever its level. So the handler is there to be
    looked at and stepped through, and several reasons to stop make one stop.
    """

    def __init__(self, cause: Cause) -> None:
        self.cause = cause

    def start(self) -> None:
        self.inferior.process.code.run_to_handler()

    def carried(self) -> Motion:
        self.cause.result = None
        return Arrival(self.cause)

    def meet(self, hits: list[Breakpoint], site: Site | None) -> None:
        self.cause.hits += [hit for hit in hits if hit not in self.cause.hits]

    def interrupt(self, heading: str, site: Site | None) -> None:
        self.cause.heading = heading

    def reach(self, site: Site, hits: list[Breakpoint]) -> None:
        self.meet(hits, site)
        self.inferior.halt(site, self.cause)


class Inferior:
    """Listens to a process, and has the motion decide what each event means."""

    def __init__(
        self,
        context: Context,
        process: Process,
        serve: Callable[[Site, Cause], Motion],
        print_at: Callable[[Breakpoint], bool],
    ) -> None:
        """`serve` executes commands at a stop, until one of them gives a motion."""
        self.context, self.process, self._serve = context, process, serve
        self.engine = context.target.engine
        self.motion = Motion()
        #: Where the script is stopped, and the breakpoints that stopped it.
        self.moment = Moment(0)
        self.hits: list[Breakpoint] = []
        self.traps = Traps(process.oplines)
        self._conditions = Conditions(context, print_at)
        self._insertion = Insertion(process, context, self.traps, self._crossed)
        self._catchpoints = Catchpoints(
            self.engine, context.target.source, process.events, self._conditions
        )
        self.watchpoints = Watchpoints(context, process, self.traps, self._conditions, self._notice)
        self._alarm: Trap | None = None
        self._turns = Turns()

    # Going on

    def begin(self, motion: Motion) -> None:
        self._cancel_motion()
        self.motion, motion.inferior = motion, self
        self._conditions.searching = motion.searching
        self.insert_breakpoints()
        motion.start()

    def insert_breakpoints(self) -> None:
        """All that are enabled, if the motion heeds them."""
        motion, state = self.motion, self.context.state
        heeds = motion.heeds_breakpoints and not self.context.target.outside
        table = state.breakpoints if heeds else BreakpointTable()
        self.watchpoints.insert(table.enabled("watchpoint"))
        stops_on_error = state.settings.stop_on_error and motion.heeds_breakpoints
        self._catchpoints.insert(
            table.enabled("catchpoint"), stops_on_error and not motion.searching
        )
        hidden = filter(
            None, [motion.goal, self._catchpoints.in_engine(), self.watchpoints.last_look()]
        )
        self._insertion.insert([*table.enabled("breakpoint", "dprintf"), *hidden])

    def at(self, position: int, alarm: Trap) -> None:
        """The motion's one alarm, for when so many oplines have run."""
        if self._alarm:
            self.process.oplines.cancel_alarm(self._alarm)
        self._alarm = alarm
        self.process.oplines.set_alarm(position, alarm)

    def arrive(self, cause: Cause) -> None:
        """Stops at the opline that is about to run."""
        if isinstance(self.motion, Arrival):
            self.motion.meet(cause.hits, None)
        else:
            self._cancel_motion()
            self.motion = Arrival(cause)
            self.motion.inferior = self
            self.motion.start()

    def _cancel_motion(self) -> None:
        self.process.code.run_freely()
        self.traps.replace("motion", {})
        if self._alarm:
            self.process.oplines.cancel_alarm(self._alarm)

    def stand_still(self) -> None:
        self._cancel_motion()
        self.motion = Motion()

    def halt(self, site: Site, cause: Cause) -> None:
        """Returns when a command has moved the script on in this process."""
        process = self.process
        self.stand_still()
        process.history.pause()
        if cause.phase is None:
            moment = process.code.moment(site, cause.returning)
        else:
            moment = Moment(process.now, cause.phase)
        self.moment, self.hits = self._turns.number(moment, cause.turn), cause.hits
        motion = self._serve(site, cause)
        self.watchpoints.refresh()
        process.history.resume()
        self.begin(motion)

    # What the process tells

    def source_read(self, path: str, source: bytes) -> None:
        self.context.program.source_read(path, source)

    def loaded(self, unit: Unit) -> None:
        self._conditions.code_loaded()
        self._insertion.loaded(unit)
        self.motion.loaded(unit)

    def _crossed(self, breakpoints: list[Breakpoint], frame: Frame) -> None:
        if hits := self._conditions.test(breakpoints, None, frame):
            self.motion.meet(hits, None)

    def reached(self, site: Site, place: Place | None, is_goal: bool) -> None:
        hits = self._conditions.test(self._insertion.in_engine[place], site) if place else []
        if hits and hits[-1].kind == "last look":
            hits.pop()
            self.watchpoints.check(None)
        if hits and hits[-1].kind == "copy":
            hits.pop()
            array = self.process.code.copied_array(site)
            if array and (cause := self._catchpoints.copying(array)):
                cause.hits += [hit for hit in hits if hit.number]
                self._notice(cause)
                return
        if is_goal:
            self.motion.reach(site, hits)
        elif hits:
            self.motion.meet(hits, site)

    def returned(self, site: Site, result: Callable[[], Value | None]) -> None:
        self.motion.returned(site, result)

    def thrown(self, exception: Object) -> None:
        if cause := self._catchpoints.thrown(exception):
            self._notice(cause)

    def error(self, level: str, message: bytes, is_fatal: bool) -> None:
        if cause := self._catchpoints.error(level, message, is_fatal):
            self._notice(cause)

    def _notice(self, cause: Cause) -> None:
        self.motion.notice(cause)

    def signalled(self, signal: str, site: Site | None) -> None:
        self.context.state.blocks.clear()
        self.motion.interrupt(signal_heading(signal), site)
