"""Which of php's own options the built-in engine has."""

from __future__ import annotations

from zdbg.system.command_line import CommandLine, UsageError

#: Besides `-f` and `-r`. All but `-d` change nothing in an engine that reads no php.ini.
_OPTIONS = ("-d", "-n", "-q", "-C", "-H")


def check_options(php: CommandLine) -> None:
    for name, *_ in php.options:
        if name not in _OPTIONS:
            raise UsageError(f"the built-in engine does not have php's option '{name}'")
