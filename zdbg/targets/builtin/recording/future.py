"""The part of a run that a change in the past makes zdbg forget."""

from __future__ import annotations

import os
from collections import Counter

from zdbg.errors import DebuggerError
from zdbg.php.names import printable
from zdbg.targets.builtin.recording.streams import Streams
from zdbg.targets.builtin.recording.timeline import Recording
from zdbg.targets.target import User
from zdbg.vm.descriptors import Closed
from zdbg.vm.outside import READS_INPUT, outside

_MOST_LISTED = 8


class Future:
    """What followed so many crossings, and so many bytes of output on each descriptor."""

    def __init__(
        self,
        user: User,
        timeline: Recording,
        streams: Streams,
        crossings: int,
        written: Counter[int],
    ) -> None:
        self._user, self._timeline, self._streams = user, timeline, streams
        self._crossings, self._written = crossings, written
        self._log = self._timeline.log[crossings - outside.forgotten :]

    def confirm(self, question: str) -> None:
        """Raises unless it did nothing that lasts, or the user accepts that it is done again."""
        self._check_files()
        if not (effects := self._effects()):
            return
        lines = [f"  {printable(os.fsencode(effect))}\n" for effect in effects[:_MOST_LISTED]]
        if len(effects) > _MOST_LISTED:
            lines.append(f"  and {len(effects) - _MOST_LISTED} more\n")
        lead = "What the script did after this point cannot be undone, and it may do it again:\n"
        self._user.out(lead + "".join(lines))
        if not self._user.confirm(question, default=False):
            hint = "with `set confirm off` the answer is no"
            raise DebuggerError("Not confirmed.", None if self._user.is_asked else hint)

    def forget(self) -> None:
        """The script's open files, and its redirected input and output, are again as they were."""
        self._check_files()
        descriptors, timeline = outside.descriptors, self._timeline
        for file in self._closed_files():
            try:
                descriptors.reopen(file)
            except OSError:
                raise _lost(file) from None
        for key in [key for key in descriptors.held if key >= self._crossings]:
            descriptors.release(key)
        if self._streams.goes_back(0):
            read = (answer for answer, _, effect in self._log if effect == READS_INPUT)
            timeline.input_read -= sum(map(len, read))
        del timeline.log[self._crossings - outside.forgotten :]
        self._streams.cut_output(self._written)
        if (length := timeline.shown(self._written)) < timeline.output_length:
            self._user.cut_output(length)
        timeline.written = self._written.copy()

    def _effects(self) -> list[str]:
        effects = dict.fromkeys(
            effect for answer, _, effect in self._log if effect and answer != b""
        )
        if self._streams.goes_back(0):
            effects.pop(READS_INPUT, None)
        shared = self._streams.shared_outputs(self._written)
        return [*effects, *(f"write to {path}" for path in shared)]

    def _closed_files(self) -> list[Closed]:
        """Those that were open as it began."""
        closed = (answer for answer, _, _ in self._log if isinstance(answer, Closed))
        return [file for file in closed if file.key < self._crossings]

    def _check_files(self) -> None:
        for file in self._closed_files():
            if not outside.descriptors.can_reopen(file):
                raise _lost(file)


def _lost(file: Closed) -> DebuggerError:
    name = printable(file.path) or "a temporary file"
    return DebuggerError(
        f"Cannot change the run here: the script has {name} open, and that file is no longer "
        "as it was.",
        "make the change before the file is opened, or after it is closed",
    )
