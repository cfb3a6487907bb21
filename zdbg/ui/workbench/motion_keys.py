"""The function keys that move the script, and the command that each stands for."""

from __future__ import annotations

from zdbg.debugger.events import Prompt

_MOTIONS = {"f5": "continue", "f6": "next", "f7": "step", "f8": "stepi", "f10": "finish"}
#: What some terminals send for Shift and a function key.
_SHIFTED = {"f17": "shift+f5", "f18": "shift+f6", "f19": "shift+f7", "f20": "shift+f8"}


def motion_command(key: str, is_reversed: bool, prompt: Prompt | None) -> str | None:
    """None for any other key. Shift goes the opposite way; before a run, the keys start one."""
    key = _SHIFTED.get(key, key)
    if (motion := _MOTIONS.get(key.removeprefix("shift+"))) is None:
        return None
    if key.startswith("shift+") != is_reversed:
        return f"reverse-{motion}"
    status = prompt and prompt.status
    if motion == "continue" and status in ("idle", "exited"):
        return "run"
    return "start" if status == "idle" and motion != "finish" else motion
