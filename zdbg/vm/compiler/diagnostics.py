"""Compile errors, with a note where the cause is not obvious."""

from __future__ import annotations

from typing import NoReturn

from zdbg.vm.compiler.context import compiling
from zdbg.vm.constants import E_COMPILE_ERROR
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.errors import zend_error_noreturn

_BOM = b"\xef\xbb\xbf"


def compile_error(message: str) -> NoReturn:
    zend_error_noreturn(E_COMPILE_ERROR, message)


def note_newer_php(features: str, version: str) -> None:
    hooks.note(f"{features} need PHP {version}; zdbg runs the PHP 7.0 engine")


def note_leading_output() -> None:
    """Explains why a statement is not the first, if what comes before it cannot be seen."""
    source = compiling.file.source[compiling.file.skipped :]
    if source.startswith(_BOM):
        hooks.note(
            "the file starts with a UTF-8 byte order mark (BOM), which PHP takes for output;"
            " save it without one"
        )
    elif source[:1].isspace() and source.lstrip().startswith(b"<?"):
        hooks.note("the file has blank space before `<?php`, which PHP takes for output")
