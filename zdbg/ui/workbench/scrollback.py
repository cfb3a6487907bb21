"""What has been said in the console, and what the script has written. Both are bounded."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache

from zdbg.ui.workbench.highlighting import answer_spans
from zdbg.ui.workbench.styled_text import Line, Span, visible

_KEPT_LINES, _LONGEST_LINE, _KEPT_BYTES = 5000, 1 << 13, 1 << 24
_TOUR_STYLES = {"# ": "note", "(tour) ": "prompt", "[Step ": "muted"}


class Transcript:
    def __init__(self) -> None:
        self._lines: deque[Line] = deque([[]], _KEPT_LINES)
        #: How many commands have been echoed, and the lines since the last, with its own.
        self.echoes = self.answer_length = 0

    def write(self, text: str, style: str = "") -> None:
        first, *others = text.split("\n")
        if first and sum(len(piece) for piece, _ in self._lines[-1]) < _LONGEST_LINE:
            self._lines[-1].append((first, style))
        self._lines.extend([(line, style)] if line else [] for line in others[-_KEPT_LINES:])
        self.answer_length += len(others)

    def echo(self, prompt: str, line: str) -> None:
        self.write("\n" * bool(self._lines[-1]) + prompt, "prompt")
        self.write(f"{line}\n", "bold")
        self.echoes, self.answer_length = self.echoes + 1, 1

    def clear(self) -> None:
        self._lines = deque([[]], _KEPT_LINES)

    def newest_first(self) -> Iterator[Line]:
        for age, line in enumerate(reversed(self._lines)):
            if line or age:
                yield _coloured(tuple(line))


@lru_cache(maxsize=256)
def _coloured(line: tuple[Span, ...]) -> Line:
    """An answer's line may have come in pieces, and is coloured as a whole."""
    if any(style for _, style in line):
        return [(_shown(text), style or _style(text)) for text, style in line]
    text = "".join(text for text, _ in line)
    return [(_shown(text), style)] if (style := _style(text)) else answer_spans(_shown(text))


def _style(text: str) -> str:
    return next((style for start, style in _TOUR_STYLES.items() if text.startswith(start)), "")


def _shown(text: str) -> str:
    text = re.sub(r"^(\d+)\t", lambda found: f"{found[1]:<4} ", text[: _LONGEST_LINE + 1])
    return visible(text[:_LONGEST_LINE], 8) + "…" * (len(text) > _LONGEST_LINE)


class ScriptOutput:
    def __init__(self) -> None:
        self._data = bytearray()
        self._dropped = 0
        #: How many bytes had been written at the moment in view. None while more may come.
        self.limit: int | None = None

    @property
    def written(self) -> int:
        return self._dropped + len(self._data)

    @property
    def length(self) -> int:
        return self.written if self.limit is None else min(self.limit, self.written)

    def add(self, data: bytes) -> None:
        self._data += data
        self.limit = None
        if (excess := len(self._data) - _KEPT_BYTES) > 0:
            del self._data[:excess]
            self._dropped += excess

    def cut(self, length: int) -> None:
        self._dropped = min(self._dropped, length)
        del self._data[length - self._dropped :]

    def newest_first(self) -> Iterator[Line]:
        data, end = self._data, self.length - self._dropped
        end -= end > 0 and data[end - 1] == ord("\n")
        while end >= 0 and self.length > self._dropped:
            start = data.rfind(b"\n", 0, end) + 1
            piece = data[max(start, end - _LONGEST_LINE) : end]
            text = piece.decode(errors="surrogateescape").removesuffix("\r")
            yield [("…" * (len(piece) < end - start), "muted"), (visible(text, 8), "")]
            end = start - 1
        if self._dropped and self.length:
            yield [("(earlier output is not kept)", "muted")]
