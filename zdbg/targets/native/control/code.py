"""Stops in the engine's machine code: before a handler, and where a function starts or returns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from zdbg.errors import DebuggerError
from zdbg.targets.native.c.frames import NativeFrame, c_frames
from zdbg.targets.native.c.handler_table import slots_of
from zdbg.targets.native.c.parameters import return_value
from zdbg.targets.native.c.stop import NativeStop
from zdbg.targets.native.c.symbols import UNKNOWN_FUNCTION
from zdbg.targets.native.control.breakpoints import SharedBreakpoints
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process import events
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.oplines import Opline
from zdbg.targets.process import LineStep, Listener
from zdbg.targets.source import Place
from zdbg.targets.timeline import BEFORE, INSIDE, Moment


class Site(NamedTuple):
    #: The event, if a handler is about to start.
    opline: events.Opline | None = None
    #: The frame that has just returned, or else one that the user has selected.
    frame: NativeFrame | None = None


class Mark(NamedTuple):
    """Tells one call of a function from the others that an opline makes."""

    address: int
    stack_pointer: int
    arguments: tuple[int, int]


class NativeCode:
    listener: Listener

    def __init__(self, focus: Focus, breakpoints: SharedBreakpoints) -> None:
        self._focus, self._c, self._breakpoints = focus, focus.c, breakpoints
        self._places: list[Place] = []
        #: By slot, and then by opcode.
        self._at_slot: dict[int, dict[str, Place]] = {}
        #: The opline that has been counted and whose handler is about to start, if any.
        self.starting: events.Opline | None = None
        #: The goals: the next handler, and the return of a frame.
        self.wants_handler = False
        self._returning: NativeFrame | None = None

    @property
    def now(self) -> int:
        return self._focus.process.count + (self.starting is not None)

    def set_breakpoints(self, places: Collection[Place]) -> None:
        """By name, since a library may lie elsewhere than when the breakpoint was set."""
        if list(places) == self._places:
            return
        self._places, symbols, traps = list(places), self._c.symbols, self._focus.process.traps
        at_slot: dict[int, dict[str, Place]] = {}
        at_address = {}
        for place in places:
            if (symbol := symbols.find(place.function)) and symbol.kind == "handler":
                for slot in slots_of(self._c.facts, place.function):
                    at_slot.setdefault(slot, {})[place.opcode] = place
            elif symbol:
                at_address[symbol.address] = partial(self._at_function, place)
        for slot in self._at_slot.keys() ^ at_slot.keys():
            traps.add_handler(slot) if slot in at_slot else traps.remove_handler(slot)
        self._at_slot = at_slot
        self._breakpoints.replace("user", at_address)

    # Events

    def at_handler(self, event: events.Opline) -> None:
        places = self._at_slot.get(event.slot, {})
        place = places.get("")
        if any(places):
            place = places.get(Opline(self._focus.engine.memory, event.opline).name, place)
        if place or self.wants_handler:
            self.listener.reached(Site(event), place, self.wants_handler)

    def _at_function(self, place: Place, _: events.Breakpoint) -> None:
        self.listener.reached(Site(), place, False)

    def returned(self, event: events.Returned) -> None:
        if (frame := self._returning) is None:
            return
        type = frame.symbol.type if frame.symbol else UNKNOWN_FUNCTION
        value = None if type.target.kind == "void" else return_value(self._c, type.target, event)
        self.listener.returned(Site(frame=frame), lambda: value)

    # Goals

    def run_to_handler(self) -> None:
        self.wants_handler = True

    def run_to_line(self, frame: Any, step: LineStep) -> None:
        raise DebuggerError("No line number information available.")

    def run_to_return(self, frame: Any) -> None:
        process, self._returning = self._focus.process, frame
        callers = (it for it in process.backtrace() if it.stack_pointer > frame.stack_pointer)
        if caller := next(callers, None):
            process.breakpoints.add_return(caller.pc, caller.stack_pointer)

    def run_to_mark(self, moment: Moment) -> None:
        self._await(moment, lambda: self.listener.reached(Site(), None, True))

    def scan_lines(self, depth: int, until: Moment | None, done: Callable[[], None]) -> None:
        if until:
            self._await(until, done)

    def _await(self, moment: Moment, reached: Callable[[], None]) -> None:
        turns_left = moment.turn

        def crossed(_: events.Breakpoint) -> None:
            nonlocal turns_left
            if self.moment(Site())[:3] == moment[:3] and (turns_left := turns_left - 1) < 0:
                reached()

        if isinstance(moment.mark, Mark):
            self._breakpoints.replace("mark", {moment.mark.address: crossed})

    def run_freely(self) -> None:
        self.wants_handler, self._returning = False, None
        self._focus.process.breakpoints.forget_returns()
        self._breakpoints.replace("mark", {})

    # Looking

    def here(self) -> Site:
        return Site(self.starting)

    def copied_array(self, site: Site) -> Array | None:
        return self._focus.locate_copy()

    def moment(self, site: Site, returning: bool = False) -> Moment:
        if site.opline:
            return Moment(self.now, BEFORE)
        registers = self._focus.process.registers
        mark = Mark(registers.rip, registers.rsp, (registers.rdi, registers.rsi))
        return Moment(self.now, INSIDE, mark)

    def frames(self, site: Site) -> Iterator[NativeFrame]:
        return chain(filter(None, [site.frame]), c_frames(self._c, site.opline))

    def place(self, frame: Any) -> Place:
        return Place("engine", frame.name, "", "", 0, frame.pc)

    def frame_address(self, frame: Any, depth: Callable[[], int]) -> int:
        return frame.stack_pointer

    def scan_depth(self, frames: Sequence[Any]) -> int:
        return len(frames)

    def site_of(self, frame: Any) -> Site:
        """A frame's variables are lost once it runs on, so they are not offered."""
        return Site()

    def stop(self, frame: Any, php_frame: Any) -> NativeStop:
        return NativeStop(self._c, frame, php_frame.address if php_frame else 0)
