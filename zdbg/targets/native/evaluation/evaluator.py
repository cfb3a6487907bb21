"""Decides where the user's code runs: only in a sandbox, or then in the script itself too."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from zdbg.cview.stop import READ_ONLY
from zdbg.cview.target import Function
from zdbg.errors import DebuggerError
from zdbg.system.command_line import CommandLine
from zdbg.targets.evaluation import NOTHING_REMAINS
from zdbg.targets.native.control.runs import NativeRuns
from zdbg.targets.native.evaluation.guest import Abandoned, Guest, Place
from zdbg.targets.native.evaluation.hazards import check_stop, check_values
from zdbg.targets.native.evaluation.performance import Performance
from zdbg.targets.native.evaluation.php import evaluate
from zdbg.targets.native.evaluation.rehearsal import FirstUses, ReachesOutside, Rehearsal, rehearsal
from zdbg.targets.native.evaluation.transcript import Transcript
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process import events
from zdbg.targets.native.process.calls import Argument
from zdbg.targets.native.process.process import Process
from zdbg.targets.target import User

#: A class that is loaded may have constants to work out, and those may load another.
_MOST_REHEARSALS = 4


class Verdict(NamedTuple):
    changes: bool
    result: Any = None


class Evaluator:
    """For one command."""

    def __init__(
        self, user: User, focus: Focus, runs: NativeRuns, before_write: Callable[[], None]
    ) -> None:
        self._user, self._focus, self._runs, self._before_write = user, focus, runs, before_write
        self._output = Transcript(user)

    def php(self, code: bytes, frame: Any) -> str | None:
        place, function = self._place(frame), partial(evaluate, code=code)
        uses = FirstUses.named_in(code, self._focus.engine.superglobals)
        verdict = self._rehearsed(lambda: self._judge_php(function, place, uses))
        if not verdict.changes:
            return verdict.result
        if self._focus.process is self._runs.present:
            check_stop(self._focus)
        return self._perform(function, place)

    def php_apart(
        self, launch: Callable[[CommandLine], Process], php: CommandLine, code: bytes
    ) -> str | None:
        """With no script running, in a PHP that has the same settings and is then ended."""
        options = *php.for_script(None).options, ("-d", "opcache.preload=")
        with launch(CommandLine(code=";", options=options)) as blank:
            blank.stop_at = 0
            while isinstance(event := blank.resume(), events.Signal):
                blank.signal = 0
            if not isinstance(event, events.Opline):
                raise DebuggerError("PHP has ended before it could run the code.")
            place = Place(event.execute_data, event.execute_data, event.opline)
            try:
                with rehearsal(blank, None, self._focus.c.facts, place, self._output, None) as it:
                    return it.run(partial(evaluate, code=code))
            finally:
                self._output.show()

    def call(self, function: Function, arguments: Sequence[Argument]) -> events.Returned:
        def call(guest: Guest) -> events.Returned:
            returned = guest.call(function.address, *arguments)
            guest.raise_pending()
            return returned

        def judge() -> Verdict:
            with self._rehearsal(place, None) as it:
                returned = it.run(call)
                is_read_only = function.name in READ_ONLY
                changes = not is_read_only and self._changes_c(it, function, arguments, returned)
                return Verdict(changes, returned)

        place = self._place(self._focus.engine.current_frame())
        verdict = self._rehearsed(judge)
        return self._perform(call, place) if verdict.changes else verdict.result

    def _place(self, selected: Any) -> Place:
        running = self._focus.engine.current_frame()
        address = selected.address if selected else 0
        if not running or not running.runs_php:
            return Place(address)
        return Place(address, running.address, self._focus.c.executor.opline(running.address))

    @contextmanager
    def _rehearsal(self, place: Place, uses: FirstUses | None) -> Iterator[Rehearsal]:
        process, facts = self._focus.process, self._focus.c.facts
        with rehearsal(process, self._runs.present, facts, place, self._output, uses) as it:
            yield it

    def _rehearsed(self, judge: Callable[[], Verdict]) -> Verdict:
        """Shows what the code printed and raises what ended it, unless it is to run for real."""
        try:
            verdict = judge()
        except ReachesOutside:
            return Verdict(True)
        except BaseException as error:
            self._output.show()
            self._user.end_line()
            if isinstance(error, Abandoned):
                error.note = NOTHING_REMAINS
            raise
        if not verdict.changes:
            self._output.show()
        return verdict

    def _judge_php(
        self, function: Callable[[Guest], str | None], place: Place, uses: FirstUses
    ) -> Verdict:
        for _ in range(_MOST_REHEARSALS):
            with self._rehearsal(place, uses) as it:
                try:
                    result = it.run(function)
                except DebuggerError as error:
                    if not isinstance(error, Abandoned) and it.has_changed_values():
                        error.note = NOTHING_REMAINS
                    raise
                if not it.has_changed_values():
                    return Verdict(it.has_changed_settings(), result)
                if self._focus.process is self._runs.present:
                    check_values(self._focus, it)
                if not it.learn(uses):
                    break
        return Verdict(True)

    def _changes_c(
        self,
        it: Rehearsal,
        function: Function,
        arguments: Sequence[Argument],
        returned: events.Returned,
    ) -> bool:
        """In C, counts matter too. So does any byte, to a call that has nothing else to show."""
        kind, writes = function.type.target.kind, it.writes
        if it.has_changed_values() or it.changes.touch_counts():
            return True
        if any(map(it.has_written_outside_heap, arguments)):
            return True
        if not self._output.length and kind in ("void", "pointer"):
            allocates = writes.heap.bytes_in_use != writes.later_heap.bytes_in_use
            if kind == "void" or allocates or it.changes.touch_anything():
                return True
            if any(map(it.has_written_outside_heap, (returned.value - 8, returned.value))):
                return True
        return it.has_changed_settings()

    def _perform(self, function: Callable[[Guest], Any], place: Place) -> Any:
        self._before_write()
        assert self._runs.process
        try:
            return Performance(self._runs.process, self._focus, place, self._output).run(function)
        except BaseException:
            self._user.end_line()
            raise
