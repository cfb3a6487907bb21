"""The frames of a stopped script at both levels, and the selection among them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from zdbg.cview.formatting.values import frame_text, variable_text
from zdbg.cview.stop import CFrame
from zdbg.debugger.context import Context
from zdbg.debugger.sources import printable_text
from zdbg.php.code import Frame, path_of
from zdbg.php.engine import frame_name, innermost_php_frame
from zdbg.php.expressions.scope import PhpScope
from zdbg.php.names import MAIN
from zdbg.php.text import php_text
from zdbg.php.values import Zval
from zdbg.php.variables import arguments_and_locals
from zdbg.targets.process import EngineCode, Process, Site
from zdbg.targets.source import Level, Place

_ARGUMENT_WIDTH, _VARIABLE_WIDTH, _LONGEST_LINE = 40, 400, 1000


class Frames:
    """The frames of one level, innermost first."""

    level: Level

    def __init__(self, context: Context) -> None:
        self._context = context
        self.selected = 0

    @property
    def frames(self) -> Sequence[Any]:
        raise NotImplementedError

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

    def identity(self, index: int) -> Hashable:
        """Tells a frame from others, also in another process."""
        place = self.place(index)
        return self.address(index), place and place.function

    def numbered(self, index: int) -> str:
        return f"#{index:<2} {self.describe(index)}"


class EngineFrames(Frames):
    """Most stops show only the innermost, and unwinding a real stack is slow."""

    level = "engine"

    def __init__(self, context: Context, code: EngineCode, site: Site, returning: bool) -> None:
        super().__init__(context)
        self._code = code
        self._outer = islice(code.frames(site), returning, None)
        self._innermost = list(islice(self._outer, 1))
        self._mid_line = returning

    @cached_property
    def frames(self) -> list[CFrame]:
        return [*self._innermost, *self._outer]

    @property
    def is_empty(self) -> bool:
        return not self._innermost

    def frame(self, index: int) -> CFrame:
        return (self.frames if index else self._innermost)[index]

    def describe(self, index: int) -> str:
        frame = self.frame(index)
        address = f"{frame.pc:#018x} in " if index or self._mid_line else ""
        return address + frame_text(frame, self._context.value_history)

    def address(self, index: int) -> int:
        return self._code.frame_address(self.frame(index), lambda: len(self.frames) - index)

    def place(self, index: int) -> Place:
        return self._code.place(self.frame(index))

    def arguments(self, index: int) -> list[tuple[str, str]]:
        return self._texts(self.frame(index).arguments())

    def locals(self, index: int) -> list[tuple[str, str]]:
        return self._texts(self.frame(index).locals())

    def _texts(self, variables: Iterable[tuple[str, Any]]) -> list[tuple[str, str]]:
        history = self._context.value_history
        return [(name, variable_text(value, history)) for name, value in variables]

    def scan_depth(self) -> int:
        return self._code.scan_depth(self.frames[self.selected :])


class PhpFrames(Frames):
    level = "php"

    def __init__(self, context: Context, first: Frame | None = None) -> None:
        super().__init__(context)
        self._engine = context.target.engine
        self._frames = list(self._engine.call_chain(first or innermost_php_frame(self._engine)))

    @property
    def frames(self) -> list[Frame]:
        return self._frames

    def describe(self, index: int) -> str:
        arguments = self.arguments(index, _ARGUMENT_WIDTH)
        shown = ", ".join(f"{name}={text}" if name else text for name, text in arguments[:16])
        place = self.place(index)
        where = f"at {place.file}:{place.line}" if place else "[internal function]"
        more = ", ..." if len(arguments) > 16 else ""
        return f"{frame_name(self._engine, self.frames[index])} ({shown}{more}) {where}"

    def address(self, index: int) -> int:
        return self.frames[index].address

    def place(self, index: int) -> Place | None:
        frame = self.frames[index]
        if not _has_source(frame):
            return None
        code, opline = frame.op_array, self._engine.current_opline(frame)
        path, address = path_of(code), self._engine.opline_address(code, opline.index)
        shown = self._context.program.shown(path)
        return Place("php", frame_name(self._engine, frame), shown, path, opline.lineno, address)

    def arguments(self, index: int, width: int = _VARIABLE_WIDTH) -> list[tuple[str, str]]:
        """A built-in's arguments, those without a parameter and an included file have no names."""
        frame = self.frames[index]
        if self._is_included(frame):
            return [("", f'"{self._context.program.shown(path_of(frame.op_array))}"')]
        count = _parameter_count(frame)
        named = _named(self._context, frame)[:count] if count else []
        cells = frame.arguments() if _has_source(frame) else frame.slots[: frame.num_args]
        variadic = _has_source(frame) and frame.op_array.is_variadic
        unnamed = [] if variadic else [("", cell) for cell in cells[count:][:32]]
        return _php_texts([*named, *unnamed], width)

    def _is_included(self, frame: Frame) -> bool:
        is_file = frame.runs_php and frame.op_array.function_name is None
        return is_file and frame_name(self._engine, frame) not in (MAIN, "eval")

    def locals(self, index: int) -> list[tuple[str, str]]:
        frame = self.frames[index]
        variables = (
            _named(self._context, frame)[_parameter_count(frame) :] if _has_source(frame) else []
        )
        return _php_texts(variables, _VARIABLE_WIDTH)


def _has_source(frame: Frame) -> bool:
    """A built-in has none, and nor has the trampoline that leads to `__call`."""
    return frame.runs_php and not frame.op_array.is_trampoline


def _parameter_count(frame: Frame) -> int:
    return frame.op_array.num_args + frame.op_array.is_variadic if _has_source(frame) else 0


def _named(context: Context, frame: Frame) -> list[tuple[str, Zval]]:
    return [(link.name, link.zval) for link in arguments_and_locals(context.target.engine, frame)]


def _php_texts(variables: list[tuple[str, Zval]], width: int) -> list[tuple[str, str]]:
    return [(name, php_text(cell, width)) for name, cell in variables]


class Stack:
    def __init__(
        self,
        context: Context,
        process: Process,
        site: Site,
        level: Level | None = None,
        returning: bool = False,
    ) -> None:
        self._context, self._code, self._site = context, process.code, site
        self._level, self._returning = level, returning

    @cached_property
    def engine(self) -> EngineFrames:
        return EngineFrames(self._context, self._code, self._site, self._returning)

    @cached_property
    def php(self) -> PhpFrames:
        return PhpFrames(self._context)

    @property
    def current(self) -> Frames:
        """The frames of the level in use. While no PHP runs, there is only the engine's."""
        at_php = (self._level or self._context.state.level) == "php"
        return self.php if at_php and self.php.frames else self.engine

    @property
    def engine_frame(self) -> CFrame:
        return self.engine.frame(self.engine.selected)

    @property
    def php_frame(self) -> Frame | None:
        """The selected frame, or if that is a built-in's, the PHP code that called it."""
        if "php" not in vars(self):
            return innermost_php_frame(self._context.target.engine)
        frames = self.php.frames[self.php.selected :]
        return next((frame for frame in frames if frame.runs_php), None)

    def select(self, index: int) -> None:
        """An engine frame brings with it the PHP frame that it is working for."""
        frames = self.current
        frames.selected = index
        if frames is self.engine:
            outward = (frame.variable("execute_data") for frame in self.engine.frames[index:])
            owners = (found.integer() for found in outward if index and found and not found.unknown)
            numbers = {frame.address: number for number, frame in enumerate(self.php.frames)}
            self.php.selected = next((numbers[it] for it in owners if it in numbers), 0)

    def scope(self) -> PhpScope:
        stop = self._code.stop(self.engine_frame, self.php_frame)
        return PhpScope(self._context.target, self._context.value_history, stop, self.php_frame)


def source_lines(context: Context, place: Place) -> list[str]:
    source = context.target.source if place.level == "engine" else context.program
    return source.lines(place.path)


def source_line(context: Context, place: Place) -> str:
    lines = source_lines(context, place)
    if not 0 < place.line <= len(lines):
        return "" if lines else f"in {place.file}"
    text = lines[place.line - 1]
    return printable_text(text[:_LONGEST_LINE]) + "..." * (len(text) > _LONGEST_LINE)
