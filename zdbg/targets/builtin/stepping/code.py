"""Breakpoints and steps in the engine's Python. A site is a Python frame."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import pairwise
from types import FrameType
from typing import Any

from zdbg.targets.builtin.c.frames import EngineFrame, c_frames, each_c_frame, return_value
from zdbg.targets.builtin.c.stop import BuiltinStop
from zdbg.targets.builtin.gate import gate
from zdbg.targets.builtin.lines import line_of
from zdbg.targets.builtin.source import function_of_place
from zdbg.targets.builtin.stepping import goals
from zdbg.targets.builtin.stepping.fusion import forbid_fusion
from zdbg.targets.builtin.stepping.moments import mark_of, moment_of_line
from zdbg.targets.builtin.stepping.tracer import Tracer
from zdbg.targets.process import LineStep, Listener
from zdbg.targets.source import Place
from zdbg.targets.timeline import INSIDE, Moment
from zdbg.vm.clock import clock
from zdbg.vm.specialiser.probes import code_lines, set_probes
from zdbg.vm.specialiser.table import calls_helper

#: A call that runs more oplines than this is not one that the user wants to see into.
_LONG_CALL = 1000
_STACK_TOP, _FRAME_SIZE = 0x7FFFFFFFE000, 0x200
_LINE_GOALS = {"next": goals.NextLine, "step": goals.LineInside, "until": goals.LaterLine}


class BuiltinCode:
    listener: Listener

    def __init__(self) -> None:
        self._tracer = Tracer(self._at_traced_line)
        #: By the name of the Python function, the line and the file.
        self._places: dict[tuple[str, int, str], Place] = {}
        self._probed: dict[Any, list[Place]] = {}
        #: The line that tracing has just dealt with, whose probe is about to run.
        self._passed: tuple[FrameType, int] | None = None
        #: The functions with a breakpoint past their first line, by name and file.
        self._inner: dict[tuple[str, str], Any] = {}

    # Breakpoints

    def set_breakpoints(self, places: Collection[Place]) -> None:
        if list(places) != list(self._places.values()):
            self._set_probes(places)
        if frames := list(self._unprobed_frames()):
            self._tracer.follow(frames)

    def _set_probes(self, places: Collection[Place]) -> None:
        self._places, self._inner = {}, {}
        wanted: dict[Any, list[Place]] = {}
        for place in places:
            function = function_of_place(place).function
            name = function.__code__.co_name
            wanted.setdefault(function, []).append(place)
            self._places[name, place.line, place.path] = place
            if place.line not in code_lines(function)[:1]:
                self._inner[name, place.path] = function
        for function in self._probed | wanted:
            if (own := wanted.get(function, [])) != self._probed.get(function):
                set_probes(function, {place.line: partial(self._at_probe, place) for place in own})
        self._probed = wanted

    def _unprobed_frames(self) -> Iterator[FrameType]:
        """The calls under way that began before their breakpoints were set, and need tracing."""
        frame: FrameType | None = sys._getframe()
        while self._inner and frame is not None:
            function = self._inner.get((frame.f_code.co_name, frame.f_code.co_filename))
            if function is not None and function.__code__ is not frame.f_code:
                yield frame
            frame = frame.f_back

    def _at_probe(self, place: Place, frame: FrameType) -> None:
        """It works the gate itself, since a condition may be tested a million times."""
        if gate.closed:
            return
        if self._passed is not None:
            passed, self._passed = self._passed, None
            if passed == (frame, place.line):
                return
        gate.closed = True
        try:
            self.listener.reached(frame, place, False)
        finally:
            gate.closed = False

    def _at_traced_line(self, frame: FrameType, is_goal: bool) -> None:
        code, line = frame.f_code, line_of(frame)
        self._passed = frame, line
        place = self._places.get((code.co_name, line, code.co_filename))
        if place or is_goal:
            gate.deliver(self.listener.reached, frame, place, is_goal)

    # Steps

    def _pursue(self, goal: goals.Goal, frames: list[FrameType]) -> None:
        self._tracer.goal = goal
        self._tracer.follow(frames)

    def run_to_handler(self) -> None:
        self._pursue(goals.NextHandler(), [])

    def run_to_line(self, frame: Any, step: LineStep) -> None:
        goal = _LINE_GOALS[step](frame.python_frame, lambda caller: self._tracer.follow([caller]))
        self._pursue(goal, [frame.python_frame])
        clock.at(clock.now + _LONG_CALL, _fuse_again)

    def run_to_return(self, frame: Any) -> None:
        def returned(site: FrameType, result: object) -> None:
            value = partial(return_value, frame.symbol, result)
            gate.deliver(self.listener.returned, site, value)

        outermost = frame.wrapper or frame.python_frame
        self._pursue(goals.Return(outermost, returned), [outermost])
        clock.at(clock.now + _LONG_CALL, _fuse_again)

    def run_to_mark(self, moment: Moment) -> None:
        self._pursue(goals.Mark(moment), _python_frames())

    def scan_lines(self, depth: int, until: Moment | None, done: Callable[[], None]) -> None:
        frames, mark = _python_frames(), goals.Mark(until) if until else None
        self._pursue(goals.EachLine(frames, depth, mark, partial(gate.deliver, done)), frames)

    def run_freely(self) -> None:
        self._tracer.stop()
        clock.cancel(_fuse_again)

    # Looking

    def here(self) -> FrameType:
        return sys._getframe(1)

    def copied_array(self, site: FrameType) -> Any:
        return site.f_locals.get("source")

    def moment(self, site: FrameType, returning: bool = False) -> Moment:
        if returning:
            return Moment(clock.now, INSIDE, mark_of(site, "return"))
        return moment_of_line(site)

    def frames(self, site: FrameType) -> Iterator[EngineFrame]:
        return each_c_frame(site, show_macro=True)

    def place(self, frame: Any) -> Place:
        return Place("engine", frame.name, frame.file, frame.path, frame.line, frame.pc)

    def frame_address(self, frame: Any, depth: Callable[[], int]) -> int:
        return _STACK_TOP - _FRAME_SIZE * depth()

    def scan_depth(self, frames: Sequence[Any]) -> int:
        """A scan runs the exact build, which calls the helpers that may be inlined now."""
        return len(frames) + sum(
            calls_helper(caller.symbol.function) and "_helper_SPEC_" not in callee.name
            for callee, caller in pairwise(frames)
            if caller.symbol.kind == "handler"
        )

    def site_of(self, frame: Any) -> FrameType:
        return frame.python_frame

    def stop(self, frame: Any, php_frame: Any) -> BuiltinStop:
        return BuiltinStop(frame, php_frame)


def _fuse_again(_: object) -> None:
    forbid_fusion("tracing", False)


def _python_frames() -> list[FrameType]:
    return [frame.python_frame for frame in c_frames(sys._getframe())]
