"""next, step, stepi, until and finish through the script."""

from __future__ import annotations

import sys
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.cause import Cause, after_step, at_opline
from zdbg.debugger.control.inferior import Motion
from zdbg.php.code import Frame, Opline
from zdbg.php.engine import Engine, innermost_php_frame, php_caller, php_frames
from zdbg.php.flow import ends_step, exits, returned_value, returns, successors, turns_loop
from zdbg.php.text import php_text
from zdbg.php.values import plain
from zdbg.targets.process import Site

if TYPE_CHECKING:
    from zdbg.debugger.skips import Skipping

_RESULT_WIDTH = 200


class OplineSteps(Motion):
    """stepi: to an opline by its number in the run, in whichever frame it is."""

    def __init__(self, tick: int) -> None:
        self.tick = tick

    def start(self) -> None:
        if self.tick == self.inferior.process.now:
            self.inferior.arrive(at_opline())
        else:
            self.inferior.at(self.tick - 1, lambda _: self.inferior.arrive(at_opline()))

    def carried(self) -> Motion:
        return OplineSteps(self.tick)


class PhpStep(Motion):
    """next: to the next line of a frame, or of its caller if it returns first.

    It looks at each opline of that frame. While other frames run, it waits at full speed for traps
    on the oplines at which the frame can go on.
    """

    #: How many oplines of a frame are looked at one by one.
    patience = 200

    def __init__(
        self, engine: Engine, frame: Frame, again: str = "", skipping: Skipping | None = None
    ) -> None:
        self.engine, self.again, self.skipping = engine, again, skipping
        self.first_frame: Frame | None = frame
        self._follow(frame)
        self._note_return(self.opline)

    def _follow(self, frame: Frame) -> None:
        self.frame, self.opline, self._looks = frame, self.engine.current_opline(frame), 0
        self._has_returned = False
        self._note_callers()

    def _note_return(self, opline: Opline) -> None:
        """A built-in may call the function again at once, in a frame that looks the same."""
        self._has_returned = returns(opline)

    def is_followed(self, running: Frame) -> bool:
        return running == self.frame and not self._has_returned

    def is_alive(self) -> bool:
        return not self._has_returned and self.engine.is_running(self.frame)

    def _note_callers(self) -> None:
        """A frame that has returned no longer says who called it."""
        outward = islice(self.engine.call_chain(self.frame), 1, None)
        self._callers = [frame for frame in outward if frame.runs_php]

    def start(self) -> None:
        self.inferior.at(self.inferior.process.now, self._look)

    def carried(self) -> Motion:
        return _Carried(self)

    def ends_at(self, opline: Opline) -> bool:
        """Whether this opline of the followed frame ends the move."""
        is_new_line = opline.lineno != self.opline.lineno
        return is_new_line and ends_step(self.engine, self.frame.op_array, opline)

    def cause(self, frame: Frame) -> Cause:
        return after_step(self.again, frame == self.first_frame and not self._has_returned)

    def _look(self, running: Frame) -> None:
        if self.sees(running):
            self.inferior.at(self.inferior.process.now + 1, self._look)

    def sees(self, running: Frame) -> bool:
        """Looks at the opline that is about to run. True to look at the next one too."""
        while not self.is_followed(running):
            if self.is_alive() or (not self._has_returned and self.waits_for_generator()):
                self._wait()
                return False
            caller = next(filter(self.engine.is_running, self._callers), None)
            if caller is None:
                return False
            self._return_to(caller)
        if not self.ends_at(running.opline):
            self._note_return(running.opline)
            return self.goes_on()
        self.inferior.arrive(self.cause(running))
        return False

    def goes_on(self) -> bool:
        """A loop is left to run at full speed, with traps on the ways out of it."""
        self._looks += 1
        if self._looks <= self.patience:
            return True
        leaving = exits(self.engine, self.frame.op_array)
        if self.frame.opline in leaving:
            return True
        self.wait_at(leaving | set(filter(self.ends_at, self.frame.op_array.opcodes)), [self.frame])
        return False

    def waits_for_generator(self) -> bool:
        return self.engine.is_suspended(self.frame)

    def _return_to(self, caller: Frame) -> None:
        """What is left of the calling line is part of the move."""
        self._follow(caller)
        if caller == self.engine.current_frame() and caller.opline == self.opline:
            self.opline = caller.op_array.opcodes[max(self.opline.index - 1, 0)]

    def _wait(self) -> None:
        frames = [self.frame, *self._callers[: self.engine.is_running(self.frame)]]
        onward = (successors(self.engine, frame) for frame in frames)
        self.wait_at({self.frame.opline}.union(*onward), frames)

    def wait_at(self, oplines: set[Opline], frames: list[Frame]) -> None:
        inferior = self.inferior

        def trap(running: Frame) -> None:
            if running in frames and inferior.motion is self:
                inferior.traps.replace("motion", {})
                if running == self.frame and php_caller(self.engine, running) not in frames:
                    self._note_callers()  # a generator may have been resumed from elsewhere
                if self.sees(running):
                    inferior.at(inferior.process.now, self._look)

        inferior.traps.replace("motion", dict.fromkeys(oplines, trap))


class PhpStepInto(PhpStep):
    patience = sys.maxsize

    def sees(self, running: Frame) -> bool:
        if self.is_followed(running):
            return super().sees(running)
        if running in self._callers and not self.is_alive():
            self._return_to(running)
            return super().sees(running)
        if self.skipping and self.skipping.passes_over(self.engine, running):
            if caller := php_caller(self.engine, running):
                self.wait_at({caller.opline, *successors(self.engine, caller)}, [caller])
            return caller is None
        if ends_step(self.engine, running.op_array, running.opline):
            self.inferior.arrive(self.cause(running))
            return False
        return True


class PhpUntil(PhpStep):
    """As next, but it does not stop at a jump backwards."""

    def ends_at(self, opline: Opline) -> bool:
        return super().ends_at(opline) and (
            self.frame != self.first_frame
            or (opline.index > self.opline.index and not turns_loop(self.engine, opline))
        )


class PhpNextOpline(PhpStep):
    """nexti."""

    def ends_at(self, opline: Opline) -> bool:
        return True

    def cause(self, frame: Frame) -> Cause:
        cause = super().cause(frame)
        cause.shows_opline = True
        return cause


class PhpFinish(PhpStep):
    """To the caller, once the frame has returned or yielded. A goal may come first."""

    patience = 0

    def __init__(
        self, engine: Engine, frame: Frame, goal: Breakpoint | None = None, anywhere: bool = True
    ) -> None:
        super().__init__(engine, frame)
        self.goal, self._anywhere = goal, anywhere
        self._result: Callable[[], str | None] | None = None

    def start(self) -> None:
        self._note_result()
        super().start()

    def waits_for_generator(self) -> bool:
        return False

    def accepts_goal(self, site: Site | None) -> bool:
        running = innermost_php_frame(self.engine)
        if self._anywhere or running is None or running == self.frame:
            return True
        return running.op_array != self.frame.op_array

    def ends_at(self, opline: Opline) -> bool:
        return self.frame != self.first_frame and opline != self.engine.exception_opline

    def goes_on(self) -> bool:
        self._note_result()
        return super().goes_on()

    def _note_result(self) -> None:
        """The text is taken now, since the caller may let go of the value at once."""
        if self.goal is None and self.frame == self.first_frame == self.engine.current_frame():
            self._result, context = None, self.inferior.context
            if (z := returned_value(self.engine, self.frame)) is not None:
                z = plain(z)
                text, copy = php_text(z, _RESULT_WIDTH), context.target.zval_value(z)
                self._result = lambda: f"${context.value_history.remember(copy)} = {text}"

    def cause(self, frame: Frame) -> Cause:
        cause = Cause()
        cause.result = self._result
        return cause


class _Carried(Motion):
    """A step on its way to another process, where its frame is found again by address."""

    def __init__(self, step: PhpStep) -> None:
        self._kind, self._again, self.goal = type(step), step.again, step.goal
        self._address, self._index = step.frame.address, step.opline.index
        self._skipping = step.skipping
        self._in_first_frame = step.frame == step.first_frame

    def start(self) -> None:
        engine = self.inferior.engine
        frame = next((it for it in php_frames(engine) if it.address == self._address), None)
        if frame is None or self._index >= len(frame.op_array.opcodes):
            self.inferior.arrive(Cause())
            return
        step = self._kind(engine, frame)
        step.again, step.goal, step.skipping = self._again, self.goal, self._skipping
        step.opline = frame.op_array.opcodes[self._index]
        step.first_frame = frame if self._in_first_frame else None
        self.inferior.begin(step)
