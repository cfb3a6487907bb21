"""What a command works with: the context, and the script's frames if it is stopped."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from zdbg.cview.value import Value
from zdbg.debugger.channel import Channel
from zdbg.debugger.console import Console
from zdbg.debugger.context import Context
from zdbg.debugger.handoff import Order
from zdbg.debugger.interpreter import Interpreter
from zdbg.debugger.options import Options
from zdbg.debugger.scripts import Block, parse_script
from zdbg.debugger.state import Settings, State
from zdbg.php.code import Frame
from zdbg.php.expressions.scope import PhpScope
from zdbg.targets.target import OpenTarget

if TYPE_CHECKING:
    from zdbg.debugger.control.inferior import Inferior, Motion
    from zdbg.debugger.skips import Skipping
    from zdbg.debugger.stack import Frames, Stack


class Session(Context):
    def __init__(
        self,
        options: Options,
        channel: Channel,
        open_target: OpenTarget,
        dispatch: Callable[[Session, str], None],
    ) -> None:
        """`dispatch` executes one command."""
        state = State(options)
        console = Console(channel, options, state)
        super().__init__(state, console, open_target(console, options.engine))
        self.open_target = open_target
        self.options = options
        self.interpreter = Interpreter(state, console, partial(dispatch, self), self.is_true)
        #: While a script runs or is stopped.
        self.inferior: Inferior | None = None
        #: While it is stopped.
        self.stack: Stack | None = None
        #: It is carried out when the command under way has returned.
        self.order: Order | None = None

    def resume(self, motion: Motion) -> None:
        self.order = Order("resume", motion)

    def queue(self, *lines: str) -> None:
        """Has commands executed after the one under way, and after any stop that it runs to."""
        self.interpreter.push(Block("queued", parse_script("\n".join(lines))))

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @property
    def status(self) -> str:
        return "stopped" if self.inferior else "exited" if self.state.ended else "idle"

    @property
    def scope(self) -> PhpScope:
        return self.stack.scope() if self.stack else PhpScope(self.target, self.value_history)

    @property
    def frames(self) -> Frames | None:
        """The frames of the level in use."""
        return self.stack.current if self.stack else None

    @property
    def php_frame(self) -> Frame | None:
        """The selected frame of PHP code."""
        return self.stack.php_frame if self.stack else None

    @property
    def skipping(self) -> Skipping:
        """For a step from here."""
        from zdbg.debugger.skips import skipping

        engine, autoloaders = self.target.engine, self.settings.skip_autoloaders
        return skipping(engine, self.state.skips.values(), autoloaders, self.stack is not None)

    def evaluate(self, text: str) -> Value:
        from zdbg.cview.expressions.evaluator import evaluate

        return evaluate(text, self.scope)

    def is_true(self, text: str) -> bool:
        from zdbg.cview.expressions.evaluator import is_true

        return is_true(text, self.scope)
