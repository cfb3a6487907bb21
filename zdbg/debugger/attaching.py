"""While zdbg looks at a PHP from outside: its sources, and the commands that cannot work."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TypeVar

from zdbg.debugger.control.cause import Cause
from zdbg.debugger.control.inferior import Arrival, Motion
from zdbg.debugger.program import Program
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.debugger.stack import PhpFrames
from zdbg.debugger.state import State
from zdbg.errors import DebuggerError
from zdbg.php.code import OpArray
from zdbg.targets.outside import Outside
from zdbg.targets.source import names_file
from zdbg.targets.target import Target
from zdbg.targets.timeline import INSIDE

T = TypeVar("T")

_READ_ONLY = "zdbg never writes to it"
#: By the file that has the commands, or by a command's name.
_WHY_NOT = {
    **dict.fromkeys(("breakpoints", "catch", "watch", "step"), _READ_ONLY),
    **dict.fromkeys(("php", "explain"), "zdbg runs no code in it"),
    **dict.fromkeys(("reverse", "info copies"), "it has no history"),
    **dict.fromkeys(
        ("run", "start", "kill", "file", "tour", "target php", "target builtin"),
        "`detach` lets it go first",
    ),
}
_NEED_LIFE = "continue", "gcore"
_NEED_REQUEST = "holders", "heap", "draw", "path"
#: What the first stop and `backtrace` need, so that the process does not wait while they load.
_WANTED = "stops", "commands.frames"


class AttachedProgram(Program):
    """It has no main script, and no code but what is loaded."""

    def __init__(self, state: State, target: Target, outside: Outside) -> None:
        super().__init__(state, target)
        self._outside = outside

    @property
    def path(self) -> None:
        return None

    @property
    def folder(self) -> str:
        return ""

    def lines(self, path: str) -> list[str]:
        return super().lines(self._outside.root + path) if os.path.isabs(path) else []

    def has_changed(self, path: str) -> bool:
        with suppress(OSError, ValueError):
            return os.stat(self._outside.root + path).st_mtime > self._outside.since
        return False

    def find_file(self, name: str) -> str | None:
        if os.path.isabs(name) and self.lines(name):
            return name
        return next((path for path in self.files() if path == name or names_file(name, path)), None)

    def with_unit(self, path: str, function: Callable[[Sequence[OpArray]], T]) -> T:
        """An included file's own code is freed when it has run, but its functions remain."""
        unit = self._unit(path)
        return function(unit.op_arrays) if unit else super().with_unit(path, function)

    def may_grow(self) -> bool:
        return False


@contextmanager
def looking_at(session: Session, target: Target) -> Iterator[Motion]:
    """Gives the motion to the first stop. Afterwards the session has its own engine again."""
    state, own, outside = session.state, session.target, target.outside
    assert outside
    for name in _WANTED:
        import_module(f"{__package__}.{name}")
    session.switch_to(target)
    session.program, state.listed = AttachedProgram(state, target, outside), None
    lines = outside.heading.split("\n") if outside.heading else []
    cause = Cause("".join(f"{printable_text(line)}\n" for line in lines), level="php")
    cause.phase = INSIDE
    try:
        yield Arrival(cause)
    finally:
        session.switch_to(own)
        state.listed, state.ended = None, False


def add_to_stop(session: Session, outside: Outside) -> None:
    """A process that hangs does so in a built-in, which a backtrace leaves out."""
    console, program, frames = session.console, session.program, session.frames
    assert isinstance(program, AttachedProgram) and frames
    running = session.target.engine.current_frame()
    if running and not running.runs_php and running.func and running.func.function_name:
        call = PhpFrames(session, running).describe(0).removesuffix(" [internal function]")
        console.out(f"=> in {call}\n")
    for note in outside.notes():
        console.note(note)
    if frames.level == "php" and (place := frames.place(0)) and program.has_changed(place.path):
        console.note(f"{place.file} has changed, and may not be the text that PHP has compiled")


def admit(session: Session, outside: Outside, name: str, module: str, line: str) -> bool:
    """False if the command has to wait until the end of the process has been reported."""
    if outside.has_ended:
        session.queue(line)
        session.resume(Motion())
        return False
    title, family = printable_text(outside.title), module.rpartition(".")[2]
    reason = _WHY_NOT.get(name) or (family != "run" and _WHY_NOT.get(family))
    if name in _NEED_LIFE and not outside.is_live:
        reason = "it is not a running process"
    elif not outside.has_request and any(word in _NEED_REQUEST for word in name.split()):
        reason = "it is serving no request, and so has no values"
    elif name == "set variable" and _assigns_to_script(session, line):
        reason = _READ_ONLY
    if reason:
        raise DebuggerError(f'"{name}" does not work on {title}: {reason}.')
    return True


def _assigns_to_script(session: Session, line: str) -> bool:
    """It would otherwise make a convenience variable, and seem to have worked."""
    name = re.search(r"^[\w\s]*\$(\w+)\s*=", line)
    if not name or name[1] in session.value_history.variables:
        return False
    return session.scope.php_variable(name[1]) is not None
