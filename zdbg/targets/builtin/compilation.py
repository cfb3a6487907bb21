"""Compiles a file that the run has not loaded. It belongs in a fork that is thrown away."""

from __future__ import annotations

import os
from contextlib import suppress

from zdbg.system.command_line import CommandLine
from zdbg.system.files import content_of
from zdbg.targets.builtin.oplines import BuiltinOplines
from zdbg.targets.target import CompileError
from zdbg.vm.compiler.files import compile_source, compile_string
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.reporting.error_display import ErrorRecord
from zdbg.vm.sapi.cli import main
from zdbg.vm.structures.function import OpArray
from zdbg.vm.syntax.parser import php_parser
from zdbg.vm.upcalls import Bailout
from zdbg.vm.values.string import zend_string_init

php_parser()  # once for every fork to come


class _Compiled(BaseException):
    pass


def compile_apart(php: CommandLine, path: str, is_started: bool) -> list[OpArray]:
    loaded, errors = BuiltinOplines(), [""]

    def compiled(op_array: OpArray) -> None:
        if loaded.compiled(op_array):
            raise _Compiled

    hooks.compiled = compiled
    hooks.error = lambda level, message: errors.append(message)
    hooks.thrown = lambda exception: None
    with suppress(_Compiled, Bailout):
        if not is_started:  # the real way, so that addresses are those of a run
            argv = php._replace(options=(*php.options, ("-d", "auto_prepend_file="))).argv()
            main(len(argv), argv)
        elif php.code is not None:
            compile_string(zend_string_init(os.fsencode(php.code)), os.fsencode(path))
        else:
            compile_source(content_of(path), os.fsencode(path), True)
    if (unit := loaded.unit(path)) is None:
        last = ErrorRecord.last
        raise CompileError(errors[-1], last.lineno if errors[-1] and last else 0)
    return unit.op_arrays
