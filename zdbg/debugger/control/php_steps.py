"""next, step, until and finish through the script."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType

from zdbg.cview.history import ValueHistory
from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.motions import SAME_FRAME, Cause, Motion
from zdbg.debugger.php_code import (
    block_ends,
    call_chain,
    exits,
    is_running,
    is_statement,
    is_unfinished_generator,
    php_caller,
    returned_value,
    successors,
)
from zdbg.php.text import php_text
from zdbg.targets.builtin.c.values import loose_zval
from zdbg.vm.clock import clock
from zdbg.vm.constants import IS_NULL
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.runtime.core.unwinding import current_opline
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.zval import Zval, new_zval


class PhpStep(Motion):
    """next: to the next line of a frame, or of its caller if it returns first.

    It looks at each opline of that frame. While other frames run, it waits at full speed for traps
    on the oplines at which the frame can go on.
    """

    frame: ExecuteData
    #: How many oplines of a frame are looked at one by one.
    patience = 200

    def __init__(self, frame: ExecuteData, again: str = "") -> None:
        self.first_frame: ExecuteData | None = frame
        self.again = again
        self._follow(frame)

    def _follow(self, frame: ExecuteData) -> None:
        self.frame, self.opline, self._looks = frame, current_opline(frame), 0

    def start(self) -> None:
        self.inferior.at(clock.now, self._look)

    def carried(self) -> Motion:
        return _Carried(self)

    def ends_at(self, opline: Op) -> bool:
        """Whether this opline of the followed frame ends the move."""
        is_new_line = is_statement(opline) and opline.lineno != self.opline.lineno
        return is_new_line and opline not in block_ends(self.frame.op_array)

    def cause(self, frame: ExecuteData) -> Cause:
        cause = Cause()
        cause.again = self.again
        if frame is self.first_frame:
            cause.brief_in = SAME_FRAME
        return cause

    def _look(self, running: ExecuteData | None) -> None:
        assert running is not None
        if self.sees(running):
            self.inferior.at(clock.now + 1, self._look)

    def sees(self, running: ExecuteData) -> bool:
        """Looks at the opline that is about to run. True to look at the next one too."""
        while running is not self.frame:
            if is_running(self.frame) or self.waits_for_generator():
                self._wait()
                return False
            if not self._lose_frame():
                return False
        if not self.ends_at(running.opline):
            return self.goes_on()
        self.inferior.arrive(self.cause(running))
        return False

    def goes_on(self) -> bool:
        """A loop is left to run at full speed, with traps on the ways out of it."""
        self._looks += 1
        leaving = exits(self.frame.func) if self._looks > self.patience else None
        if leaving is None or self.frame.opline in leaving:
            return True
        self.wait_at(leaving | set(filter(self.ends_at, self.frame.func.opcodes)), [self.frame])
        return False

    def waits_for_generator(self) -> bool:
        return is_unfinished_generator(self.frame)

    def _lose_frame(self) -> bool:
        """Follows the nearest caller that is left."""
        caller = php_caller(self.frame)
        while caller is not None and not is_running(caller):
            caller = php_caller(caller)
        if caller is not None:
            self._return_to(caller)
        return caller is not None

    def _return_to(self, caller: ExecuteData) -> None:
        """What is left of the calling line is part of the move."""
        self._follow(caller)
        if caller is EG.current_execute_data and caller.opline is not EG.exception_op:
            self.opline = caller.func.opcodes[max(caller.opline.index - 1, 0)]

    def _wait(self) -> None:
        frames = [self.frame, *filter(None, [php_caller(self.frame)])]
        oplines = {self.frame.opline}.union(*(successors(frame.opline) for frame in frames))
        self.wait_at(oplines, frames if is_running(self.frame) else frames[:1])

    def wait_at(self, oplines: set[Op], frames: list[ExecuteData]) -> None:
        def trap(running: ExecuteData) -> None:
            if running in frames and not self.inferior.busy and self.inferior.motion is self:
                self.inferior.traps.replace("motion", {})
                if self.sees(running):
                    self.inferior.at(clock.now, self._look)

        self.inferior.traps.replace("motion", dict.fromkeys(oplines, trap))


class PhpStepInto(PhpStep):
    patience = sys.maxsize

    def sees(self, running: ExecuteData) -> bool:
        if running is self.frame:
            return super().sees(running)
        if not is_running(self.frame) and any(running is outer for outer in call_chain(self.frame)):
            self._return_to(running)
            return super().sees(running)
        if is_statement(running.opline) and running.opline not in block_ends(running.op_array):
            self.inferior.arrive(self.cause(running))
            return False
        return True


class PhpUntil(PhpStep):
    """As next, but it does not stop at a jump backwards."""

    def ends_at(self, opline: Op) -> bool:
        onward = self.frame is not self.first_frame or opline.index > self.opline.index
        return onward and super().ends_at(opline)


class PhpNextOpline(PhpStep):
    """nexti."""

    def ends_at(self, opline: Op) -> bool:
        return True

    def cause(self, frame: ExecuteData) -> Cause:
        cause = super().cause(frame)
        cause.shows_opline = True
        return cause


class PhpFinish(PhpStep):
    """To the caller, once the frame has returned or yielded. A goal may come first."""

    patience = 0

    def __init__(
        self, frame: ExecuteData, goal: Breakpoint | None = None, anywhere: bool = True
    ) -> None:
        super().__init__(frame)
        self.goal, self._anywhere = goal, anywhere
        self._result: Callable[[], str | None] | None = None

    def start(self) -> None:
        self._note_result()
        super().start()

    def waits_for_generator(self) -> bool:
        return False

    def accepts_goal(self, frame: FrameType | None) -> bool:
        running = innermost_php_frame()
        return (
            self._anywhere
            or running is self.frame
            or not running
            or running.func is not self.frame.func
        )

    def ends_at(self, opline: Op) -> bool:
        return self.frame is not self.first_frame and opline is not EG.exception_op

    def goes_on(self) -> bool:
        self._note_result()
        return super().goes_on()

    def _note_result(self) -> None:
        if self.goal is None and self.frame is self.first_frame is EG.current_execute_data:
            value, history = returned_value(self.frame), self.inferior.session.value_history
            self._result = None if value is None else remember_result(value, history)

    def cause(self, frame: ExecuteData) -> Cause:
        cause = Cause()
        cause.result = self._result
        return cause


def remember_result(value: Zval, history: ValueHistory) -> Callable[[], str]:
    """The text is taken now, since the caller may let go of the value at once."""
    text, copy = php_text(value, 200), new_zval(value.type or IS_NULL, value.value)
    return lambda: f"${history.remember(loose_zval(history.target, copy))} = {text}"


class _Carried(Motion):
    """A step on its way to another process, where its frame is found again by address."""

    def __init__(self, step: PhpStep) -> None:
        self._kind, self._again, self.goal = type(step), step.again, step.goal
        self._address, self._index = step.frame.address, step.opline.index
        self._in_first_frame = step.frame is step.first_frame

    def start(self) -> None:
        frames = [frame for frame in call_chain(EG.current_execute_data) if frame.runs_php]
        frame = next((found for found in frames if found.address == self._address), None)
        if frame is None or self._index >= len(frame.func.opcodes):
            self.inferior.arrive(Cause())
            return
        step = self._kind(frame)
        step.again, step.goal, step.opline = self._again, self.goal, frame.func.opcodes[self._index]
        step.first_frame = frame if self._in_first_frame else None
        self.inferior.begin(step)
