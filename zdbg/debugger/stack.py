"""The frames of a stopped script at both levels, and the selection among them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from types import FrameType
from typing import TYPE_CHECKING, Any

from zdbg.cview.formatting.values import frame_text, variable_text
from zdbg.cview.scope import Scope
from zdbg.debugger.breakpoints import Place
from zdbg.debugger.php_code import call_chain, frame_name, included_path, path_of
from zdbg.debugger.sources import engine_lines, printable_text
from zdbg.php.text import php_text
from zdbg.php.values import Zval
from zdbg.php.variables import arguments_and_locals
from zdbg.targets.builtin.c.frames import EngineFrame, c_frames
from zdbg.targets.builtin.c.stop import scope_at
from zdbg.vm.compiler.second_pass import OPLINE_SIZE
from zdbg.vm.constants import ZEND_ACC_CALL_VIA_TRAMPOLINE, ZEND_ACC_VARIADIC
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.runtime.core.unwinding import current_opline
from zdbg.vm.structures.frame import ExecuteData

if TYPE_CHECKING:
    from zdbg.debugger.session import Session

_C_STACK_TOP, _C_FRAME_SIZE = 0x7FFFFFFFE000, 0x200
_ARGUMENT_WIDTH, _VARIABLE_WIDTH, _LONGEST_LINE = 40, 400, 1000


class Frames:
    """The frames of one level, innermost first."""

    level: str
    frames: list[Any]

    def __init__(self, session: Session) -> None:
        self._session = session
        self.selected = 0

    def describe(self, index: int) -> str:
        raise NotImplementedError

    def place(self, index: int) -> Place | None:
        raise NotImplementedError

    def arguments(self, index: int) -> list[tuple[str, str]]:
        raise NotImplementedError

    def locals(self, index: int) -> list[tuple[str, str]]:
        raise NotImplementedError

    def address(self, index: int) -> int:
        raise NotImplementedError

    def identity(self, index: int) -> object:
        """Tells a frame from others, also in another process."""
        place = self.place(index)
        return self.address(index), place and place.function

    def numbered(self, index: int) -> str:
        return f"#{index:<2} {self.describe(index)}"


class EngineFrames(Frames):
    level = "engine"
    frames: list[EngineFrame]

    def __init__(self, session: Session, frame: FrameType, returning: bool) -> None:
        super().__init__(session)
        self.frames = c_frames(frame, show_macro=True)[returning:]
        self._mid_line = returning

    def describe(self, index: int) -> str:
        frame = self.frames[index]
        address = f"{frame.pc:#018x} in " if index or self._mid_line else ""
        return address + frame_text(frame, self._session.value_history)

    def address(self, index: int) -> int:
        return _C_STACK_TOP - _C_FRAME_SIZE * (len(self.frames) - index)

    def place(self, index: int) -> Place:
        frame = self.frames[index]
        return Place("engine", frame.name, frame.file, frame.path, frame.line, frame.pc)

    def arguments(self, index: int) -> list[tuple[str, str]]:
        return self._texts(self.frames[index].arguments())

    def locals(self, index: int) -> list[tuple[str, str]]:
        return self._texts(self.frames[index].locals())

    def _texts(self, variables: Iterable[tuple[str, Any]]) -> list[tuple[str, str]]:
        history = self._session.value_history
        return [(name, variable_text(value, history)) for name, value in variables]


class PhpFrames(Frames):
    level = "php"
    frames: list[ExecuteData]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.frames = list(call_chain(innermost_php_frame()))

    def describe(self, index: int) -> str:
        arguments = self.arguments(index, _ARGUMENT_WIDTH)
        shown = ", ".join(f"{name}={text}" if name else text for name, text in arguments[:16])
        place = self.place(index)
        where = f"at {place.file}:{place.line}" if place else "[internal function]"
        more = ", ..." if len(arguments) > 16 else ""
        return f"{frame_name(self.frames[index])} ({shown}{more}) {where}"

    def address(self, index: int) -> int:
        return self.frames[index].address

    def place(self, index: int) -> Place | None:
        frame = self.frames[index]
        if not _has_source(frame):
            return None
        code, opline = frame.func, current_opline(frame)
        path, address = path_of(code), code.opcodes_address + OPLINE_SIZE * opline.index
        shown = self._session.program.shown(path)
        return Place("php", frame_name(frame), shown, path, opline.lineno, address)

    def arguments(self, index: int, width: int = _VARIABLE_WIDTH) -> list[tuple[str, str]]:
        """A built-in's arguments, those without a parameter and an included file have no names."""
        frame = self.frames[index]
        if path := included_path(frame):
            return [("", f'"{self._session.program.shown(path)}"')]
        count = _parameter_count(frame)
        named = _named(self._session, frame)[:count] if count else []
        cells = frame.arguments() if _has_source(frame) else frame.slots[: frame.num_args]
        variadic = _has_source(frame) and frame.func.fn_flags & ZEND_ACC_VARIADIC
        unnamed = [] if variadic else [("", cell) for cell in cells[count:][:32]]
        return _php_texts([*named, *unnamed], width)

    def locals(self, index: int) -> list[tuple[str, str]]:
        frame = self.frames[index]
        variables = (
            _named(self._session, frame)[_parameter_count(frame) :] if _has_source(frame) else []
        )
        return _php_texts(variables, _VARIABLE_WIDTH)


def _has_source(frame: ExecuteData) -> bool:
    """A built-in has none, and nor has the trampoline that leads to `__call`."""
    return frame.runs_php and not frame.func.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE


def _parameter_count(frame: ExecuteData) -> int:
    return len(frame.func.arg_info) if _has_source(frame) else 0


def _named(session: Session, frame: ExecuteData) -> list[tuple[str, Zval]]:
    return [(link.name, link.zval) for link in arguments_and_locals(session.engine, frame)]


def _php_texts(variables: list[tuple[str, Zval]], width: int) -> list[tuple[str, str]]:
    return [(name, php_text(cell, width)) for name, cell in variables]


class Stack:
    def __init__(
        self, session: Session, frame: FrameType, level: str | None = None, returning: bool = False
    ) -> None:
        self._session, self._frame, self._level, self._returning = session, frame, level, returning

    @cached_property
    def engine(self) -> EngineFrames:
        return EngineFrames(self._session, self._frame, self._returning)

    @cached_property
    def php(self) -> PhpFrames:
        return PhpFrames(self._session)

    @property
    def current(self) -> Frames:
        """The frames of the level in use. While no PHP runs, there is only the engine's."""
        at_php = (self._level or self._session.state.level) == "php"
        return self.php if at_php and self.php.frames else self.engine

    @property
    def engine_frame(self) -> EngineFrame:
        return self.engine.frames[self.engine.selected]

    @property
    def php_frame(self) -> ExecuteData | None:
        """The selected frame, or if that is a built-in's, the PHP code that called it."""
        if "php" not in vars(self):
            return innermost_php_frame()
        frames = self.php.frames[self.php.selected :]
        return next((frame for frame in frames if frame.runs_php), None)

    def select(self, index: int) -> None:
        """An engine frame brings with it the PHP frame that it is working for."""
        frames = self.current
        frames.selected = index
        if frames is self.engine:
            outward = (frame.python_frame.f_locals for frame in self.engine.frames[index:])
            owners = (names.get("execute_data") for names in outward if index)
            owner = next((found for found in owners if found in self.php.frames), None)
            self.php.selected = self.php.frames.index(owner) if owner else 0

    def scope(self) -> Scope:
        return scope_at(self._session.value_history, self.engine_frame, self.php_frame)


def source_lines(session: Session, place: Place) -> list[str]:
    return (
        engine_lines(place.path) if place.level == "engine" else session.program.lines(place.path)
    )


def source_line(session: Session, place: Place) -> str:
    lines = source_lines(session, place)
    if not 0 < place.line <= len(lines):
        return "" if lines else f"in {place.file}"
    text = lines[place.line - 1]
    return printable_text(text[:_LONGEST_LINE]) + "..." * (len(text) > _LONGEST_LINE)
