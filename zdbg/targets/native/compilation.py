"""Has PHP compile a file, and ends it before the file runs."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryFile

from zdbg.php.code import OpArray
from zdbg.system.command_line import CommandLine
from zdbg.targets.native.control.units import NewUnit
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process import events
from zdbg.targets.native.process.present import Present
from zdbg.targets.target import CompileError

#: Nothing of the user's may run, and an error must come in one known form.
_SETTINGS = (
    "auto_prepend_file=",
    "opcache.preload=",
    "display_errors=stderr",
    "html_errors=0",
    "log_errors=0",
    "error_reporting=-1",
)
_ERROR = re.compile(r"(?:Parse|Fatal) error: +(.*) in .* on line (\d+)")


@contextmanager
def compiled(
    focus: Focus, launch: Callable[[CommandLine, list[int]], Present], php: CommandLine
) -> Iterator[Sequence[OpArray]]:
    php = php.for_script(php.script) if php.script else php
    options = *php.options, *(("-d", it) for it in _SETTINGS)
    with open(os.devnull, "r+b") as null, TemporaryFile() as errors:
        process = launch(php._replace(options=options), [null.fileno()] * 2 + [errors.fileno()])
        with focus.on(process):
            process.traps.report_compiles, process.stop_at = True, 0
            while isinstance(event := process.resume(), events.Signal):
                process.signal = 0
            if not isinstance(event, events.Compiled):
                errors.seek(0)
                said = _ERROR.search(os.fsdecode(errors.read()))
                raise CompileError(said[1], int(said[2])) if said else CompileError("")
            focus.moved()
            yield NewUnit(focus.engine, event.op_array).op_arrays
