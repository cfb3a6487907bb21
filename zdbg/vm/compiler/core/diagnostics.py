"""Compile errors, with a note where the cause is not obvious."""

from __future__ import annotations

from types import ModuleType
from typing import NoReturn

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.constants import E_COMPILE_ERROR
from zdbg.vm.runtime.core.errors import error_notes, zend_error_noreturn

_BOM = b"\xef\xbb\xbf"


def compile_error(message: str, note: str | None = None) -> NoReturn:
    if note := note or newer_php().note_for_compile_error(message):
        error_notes[message] = note
    zend_error_noreturn(E_COMPILE_ERROR, message)


def newer_php() -> ModuleType:
    """What names the features of later versions. Only a script with an error imports it."""
    from zdbg.vm.syntax import newer

    return newer


def leading_output_note() -> str | None:
    """Why a statement is not the first, if what comes before it cannot be seen."""
    source = compiling.file.source[compiling.file.skipped :]
    if source.startswith(_BOM):
        return (
            "the file starts with a UTF-8 byte order mark (BOM), which PHP takes for output;"
            " save it without one"
        )
    if source[:1].isspace() and source.lstrip().startswith(b"<?"):
        return "the file has blank space before `<?php`, which PHP takes for output"
    return None
