"""Whole values as `print` writes them."""

from __future__ import annotations

from zdbg.cview.formatting.characters import string_text
from zdbg.cview.formatting.scalars import address_text, lettered_text, scalar_text
from zdbg.cview.history import ValueHistory
from zdbg.cview.options import PrintOptions
from zdbg.cview.stop import CFrame
from zdbg.cview.value import UNASSIGNED, Value
from zdbg.errors import DebuggerError


def print_value(
    value: Value, history: ValueHistory, fmt: str | None = None, options: PrintOptions | None = None
) -> str:
    """`$N = ...`. The value enters the history."""
    text = format_value(value, history, fmt, options)
    return f"${history.remember(value)} = {text}"


def format_value(
    value: Value, history: ValueHistory, fmt: str | None = None, options: PrintOptions | None = None
) -> str:
    """A pointer comes with its type, as at the top level of `print`."""
    value, type = history.fetch(value), value.type
    text = _Printer(options or history.options, fmt).value(value, 0)
    if type.kind != "pointer" or fmt not in (None, "s") or value.unknown:
        return text
    is_plain_string = type.form == "pointer" and type.target.base_name in ("char", "const char")
    return text if is_plain_string else f"({type}) {text}"


def variable_text(value: Value | None, history: ValueHistory) -> str:
    """Without a pointer's type, as in a struct, a frame's arguments or `info locals`."""
    if value is None:
        return f"<{UNASSIGNED}>"
    try:
        return _Printer(history.options, None).value(history.fetch(value), 0)
    except DebuggerError as error:
        return f"<error: {error.message}>"


def frame_text(frame: CFrame, history: ValueHistory) -> str:
    arguments = ", ".join(
        f"{name}={variable_text(value, history)}" for name, value in frame.arguments()
    )
    return f"{frame.name} ({arguments})" + f" at {frame.file}:{frame.line}" * bool(frame.file)


class _Printer:
    def __init__(self, options: PrintOptions, letter: str | None) -> None:
        self.options = options
        self.letter = letter

    def value(self, value: Value, depth: int) -> str:
        type = value.type
        if type.kind == "void":
            return "void"
        if type.kind == "function":
            return f"{{{type}}} {address_text(value.target, value.address or 0, self.options)}"
        if value.unknown and (type.is_scalar or value.unknown == (1 << type.size) - 1):
            return f"<{value.absence}>"
        if type.is_scalar:
            if self.letter:
                return lettered_text(value, self.letter, self.options)
            return scalar_text(value, self.options)
        if type.kind == "array" and type.target.is_char and self.letter in (None, "s"):
            return self._characters(value)
        if depth >= self.options.max_depth:
            return "{...}"
        if type.kind == "array":
            return self._array(value, depth)
        return (
            "{...}"
            if type.kind == "union" and depth and not self.options.union
            else self._struct(value, depth)
        )

    def _characters(self, value: Value) -> str:
        data = value.data
        if value.unknown:
            known = (value.unknown & -value.unknown).bit_length() - 1
            return f"{string_text(data[:known], self.options)}, <{value.absence}>"
        if self.options.null_stop:
            return string_text(data.partition(b"\0")[0], self.options)
        return string_text(data.removesuffix(b"\0"), self.options)

    def _struct(self, value: Value, depth: int) -> str:
        if not value.type.fields:
            return "<incomplete type>"
        members = [
            f"{field.name} = " * bool(field.name) + self.value(value.field(field), depth + 1)
            for field in value.type.fields
        ]
        return _braces(members, depth, self.options.pretty)

    def _array(self, value: Value, depth: int) -> str:
        count, words, shown, index = value.type.count, [], 0, 0
        if not count:
            return address_text(value.target, value.address or 0, self.options)
        while index < count and shown < self.options.elements:
            element = value.element(index)
            label = f"[{index}] = " if self.options.array_indexes else ""
            text = label + self.value(element, depth + 1)
            run = _run_length(value, index) if self.options.repeats < count else 1
            if run > self.options.repeats:
                words.append(f"{text} <repeats {run} times>")
                index, shown = index + run, shown + self.options.repeats
            else:
                words.append(text)
                index, shown = index + 1, shown + 1
        words[-1] += "..." * (index < count)
        return _braces(words, depth, self.options.array)


def _run_length(array: Value, index: int) -> int:
    """How many elements from this one on are the same."""
    first, end = array.element(index), index + 1
    while end < array.type.count:
        other = array.element(end)
        if (other.data, other.unknown) != (first.data, first.unknown):
            break
        end += 1
    return end - index


def _braces(words: list[str], depth: int, one_a_line: bool) -> str:
    if not one_a_line:
        return f"{{{', '.join(words)}}}"
    indent = "\n" + "  " * (depth + 1)
    return f"{{{indent}{f',{indent}'.join(words)}{indent[:-2]}}}"
