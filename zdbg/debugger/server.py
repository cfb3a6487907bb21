"""The debugger's main loop: it serves commands, and has the target carry out their orders.

The built-in engine runs a script in a fork of this process, and the debugger goes along. So while
that script is stopped, this loop waits, and commands are served by `_serve_stop` in the fork.
"""

from __future__ import annotations

from functools import partial
from types import FrameType
from typing import TYPE_CHECKING, NoReturn

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.channel import Channel
from zdbg.debugger.commands.registry import dispatch
from zdbg.debugger.engines import suit_engine_to_script
from zdbg.debugger.handoff import Order, adopt, hand_off
from zdbg.debugger.options import Options
from zdbg.debugger.program import check_script
from zdbg.debugger.queries import answer
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError
from zdbg.system.forks import lifeline
from zdbg.system.signals import signals
from zdbg.targets.process import Listener, Process, Site
from zdbg.targets.target import Exit, Launch, OpenTarget, RunLost, Target
from zdbg.targets.timeline import Checkpoint

if TYPE_CHECKING:
    from zdbg.debugger.control.cause import Cause
    from zdbg.debugger.control.inferior import Inferior, Motion


class Server:
    def __init__(self, options: Options, channel: Channel, open_target: OpenTarget) -> None:
        signals.install()
        self._session = session = Session(options, channel, open_target, dispatch)
        self._state, self._console = session.state, session.console
        self._console.status = lambda: session.status
        self._console.answer = lambda query, arguments: answer(session, query, arguments)
        #: The number of lines that had been read when the state was last backed up.
        self._backed_up = -1
        self._is_opened = False
        signals.on_pulse = self._pulse
        lifeline.end_run = lambda: session.target.runs.end()

    def serve_forever(self) -> NoReturn:
        self._session.interpreter.attempt(self._check_script)
        order = None
        while True:
            order = order or self._next_order()
            if order.kind == "run":
                order = self._start_run()
            elif order.target is not None:
                self._session.interpreter.attempt(partial(self._look_at, order.target))
                order = None
            elif order.checkpoint is not None:
                order = self._stand_by(order)
            else:
                self._session.target.runs.end()
                order = None

    def _check_script(self) -> None:
        state = self._state
        try:
            if state.loaded is not None:
                check_script(state.loaded)
        except DebuggerError:
            state.php, state.loaded = state.php._replace(script=None), None
            raise

    def _next_order(self) -> Order:
        """Executes commands until one of them wants something of the engine."""
        session = self._session
        while session.order is None:
            if not self._is_opened and self._console.lines_read and not self._state.blocks:
                self._is_opened = True  # only now, as the init file may choose the engine
                session.interpreter.attempt(lambda: suit_engine_to_script(session))
            session.interpreter.step()
        order, session.order = session.order, None
        session.interpreter.before_resuming()
        return order

    def _pulse(self, frame: FrameType | None) -> None:
        lifeline.check()
        self._session.target.runs.pulse(frame)
        self._console.flush()

    def _start_run(self) -> Order:
        import zdbg.debugger.stops  # noqa: F401  (before the first checkpoint, not in each replay)
        from zdbg.debugger.control.inferior import Motion

        self._session.interpreter.attempt(lambda: suit_engine_to_script(self._session))
        state, runs = self._state, self._session.target.runs
        runs.end()
        self._session.program.starting()
        self._console.cut_output(0)
        self._console.flush()
        try:
            state.pid = runs.start(Launch(state.php, state.environment, state.redirections), self)
        except DebuggerError as error:
            self._console.fail(error)
            return Order("kill")
        return Order("rewind", Motion(), runs.timeline.origin)

    def _look_at(self, target: Target) -> None:
        """Until it has been let go, or has ended."""
        from zdbg.debugger.attaching import looking_at

        with looking_at(self._session, target) as motion:
            self._state.pid = target.runs.start(Launch(self._state.php, {}, {}), self)
            self._stand_by(Order("attach", motion))

    def _stand_by(self, order: Order) -> Order | None:
        """Waits while a script has control. Gives what it asked for as it gave control back."""
        session = self._session
        try:
            handoff = session.target.runs.resume_from(order.checkpoint, hand_off(session, order))
        except RunLost as loss:
            if loss.backup is not None:
                adopt(session, loss.backup)
            self._state.blocks.clear()
            self._state.ended = True
            lost = f"\nProgram {loss.reason}.\nThe program no longer exists."
            self._console.fail(DebuggerError(lost))
            return Order("kill")
        finally:
            session.inferior = session.stack = None
        return None if handoff is None else adopt(session, handoff)

    # What a target asks for

    @property
    def _inferior(self) -> Inferior:
        assert self._session.inferior is not None
        return self._session.inferior

    def attach(self, process: Process) -> Listener:
        from zdbg.debugger.control.inferior import Inferior

        self._session.inferior = Inferior(self._session, process, self._serve_stop, self._print_at)
        return self._session.inferior

    def take_over(self, handoff: object) -> None:
        inferior = self._inferior
        inferior.stand_still()
        inferior.watchpoints.forget()
        order = adopt(self._session, handoff)
        assert order is not None and order.motion is not None
        self._console.muted, self._session.stack = order.motion.searching, None
        inferior.begin(order.motion)

    def move_to(self, checkpoint: Checkpoint) -> None:
        motion = self._inferior.motion
        if not motion.searching:
            self._leave(Order("rewind", motion.carried(), checkpoint))
            self._state.blocks.clear()  # the checkpoint has gone, and with it the way on
            self._state.ended = True
            self._console.out(f"[Inferior 1 (process {self._state.pid}) killed]\n")
            self._leave(Order("kill"))

    def ended(self, how: Exit) -> None:
        inferior, console = self._inferior, self._console
        inferior.motion.end()
        inferior.stand_still()
        inferior.process.history.pause()
        self._session.stack, self._state.ended = None, True
        inferior.watchpoints.drop_local()
        subject = f"[Inferior 1 (process {self._state.pid})"
        if how.fault:
            self._state.blocks.clear()
            lead = "" if console.at_line_start else "\n"
            console.fail(DebuggerError(lead + how.fault.message, how.fault.note))
            console.out(f"{subject} killed]\n")
        elif how.signal:
            console.out(
                f"\nProgram terminated with signal {how.signal}.\nThe program no longer exists.\n"
            )
        else:
            code = f"with code 0{how.status:o}" if how.status else "normally"
            console.out(f"{subject} exited {code}]\n")
            self._session.value_history.set_integer("_exitcode", how.status)
        self._leave(None)

    def _leave(self, order: Order | None) -> None:
        """Returns only if the order's checkpoint has gone."""
        handoff = hand_off(self._session, order)
        self._inferior.process.history.leave(handoff, order.checkpoint if order else None)

    # What the inferior asks for

    def _serve_stop(self, site: Site, cause: Cause) -> Motion:
        from zdbg.debugger.stack import Stack
        from zdbg.debugger.stops import report_stop

        session, process = self._session, self._inferior.process
        levels = (*(hit.level for hit in cause.hits), cause.level, self._state.level)
        self._state.level = next(filter(None, levels))
        session.stack = Stack(session, process, site, returning=cause.returning)
        session.interpreter.attempt(lambda: report_stop(session, cause))
        while (order := self._next_order()).kind != "resume":
            self._leave(order)
        assert order.motion is not None
        if self._backed_up != self._console.lines_read:
            self._backed_up = self._console.lines_read
            process.history.back_up(hand_off(session, None))
        session.stack = None
        return order.motion

    def _print_at(self, dprintf: Breakpoint) -> bool:
        from zdbg.debugger.stack import Stack

        session, process = self._session, self._inferior.process
        session.stack = Stack(session, process, process.code.here(), dprintf.level)
        try:
            for statement in dprintf.commands:
                dispatch(session, statement.line)
        except DebuggerError as error:
            self._console.fail(error)
            return False
        finally:
            session.stack = None
        return True
