"""The line being typed, with readline's keys for editing, history and search."""

from __future__ import annotations

import re

from zdbg.ui.history import History


class LineEditor:
    def __init__(self) -> None:
        self.history = History()
        self._killed = ""
        self._start_line()

    def take(self) -> str:
        line = self.text
        self._start_line()
        return line

    def _start_line(self) -> None:
        self.text: str = ""
        self.cursor = 0
        #: What Ctrl+R is looking for, and whether the line has it.
        self.search: str | None = None
        self.found = True
        #: The line that was being typed before Up, and how many lines back in history this one is.
        self._draft, self._age = "", 0

    def insert(self, text: str) -> None:
        if self.search is None:
            self.replace(self.cursor, self.cursor, text)
        else:
            self._find(self.search + text, max(self._age, 1))

    def replace(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]
        self.cursor = start + len(text)

    def press(self, key: str) -> None:
        if self.search is not None and self._press_in_search(key, self.search):
            return
        self.search = None
        if (position := self._motions().get(key)) is not None:
            self.cursor = position
        elif (motion := _DELETIONS.get(key)) is not None:
            start, end = sorted((self.cursor, self._motions()[motion]))
            self._killed = self.text[start:end] if end - start > 1 else self._killed
            self.replace(start, end, "")
        elif key in ("up", "ctrl+p", "down", "ctrl+n"):
            self._recall(self._age + (1 if key in ("up", "ctrl+p") else -1))
        elif key == "ctrl+y":
            self.insert(self._killed)
        elif key == "ctrl+r":
            self.search, self.found = "", True

    def _motions(self) -> dict[str, int]:
        text, cursor = self.text, self.cursor
        behind, ahead = text[:cursor][::-1], text[cursor:]
        places = {
            "left ctrl+b": max(cursor - 1, 0),
            "right ctrl+f": min(cursor + 1, len(text)),
            "home ctrl+a": 0,
            "end ctrl+e": len(text),
            "ctrl+left alt+left alt+b": cursor - _span(r"\W*\w*", behind),
            "ctrl+right alt+right alt+f": cursor + _span(r"\W*\w*", ahead),
            "last-space": cursor - _span(r"\s*\S*", behind),
        }
        return {key: place for keys, place in places.items() for key in keys.split()}

    def _press_in_search(self, key: str, search: str) -> bool:
        if key == "ctrl+r":
            self._find(search, self._age + 1)
        elif key == "backspace":
            self._find(search[:-1], 1)
        elif key == "ctrl+g":
            self._recall(0)
            self.search = None
        return key in ("ctrl+r", "backspace", "ctrl+g")

    def _find(self, search: str, first_age: int) -> None:
        lines = self.history.lines
        age = next((n for n in range(first_age, len(lines) + 1) if search in lines[-n]), 0)
        self.search, self.found = search, bool(age)
        if age:
            self._recall(age)
            self.cursor = self.text.index(search)

    def _recall(self, age: int) -> None:
        if 0 <= age <= len(self.history.lines) and (age or self._age):
            self._draft = self._draft if self._age else self.text
            self._age = age
            self.replace(0, len(self.text), self.history.lines[-age] if age else self._draft)


#: Each key deletes from the cursor to where this other key would move it.
_DELETIONS = {
    "backspace": "left",
    "delete": "right",
    "ctrl+d": "right",
    "ctrl+u": "home",
    "ctrl+k": "end",
    "ctrl+w": "last-space",
    "alt+backspace": "alt+b",
    "alt+d": "alt+f",
}


def _span(pattern: str, text: str) -> int:
    found = re.match(pattern, text)
    return found.end() if found else 0
