"""Compile errors, with a note where the cause is not obvious."""

from __future__ import annotations

from types import ModuleType
from typing import NoReturn

from zdbg.vm.compiler.context import compiling
from zdbg.vm.constants import E_COMPILE_ERROR
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.errors import zend_error_noreturn
from zdbg.vm.syntax.nodes import Ast

_BOM = b"\xef\xbb\xbf"


def compile_error(message: str) -> NoReturn:
    _note(_newer_php().note_for_compile_error(message))
    zend_error_noreturn(E_COMPILE_ERROR, message)


def note_invalid_initializer(ast: Ast) -> None:
    _note(_newer_php().note_for_constant_expression(ast))


def note_reserved_type(name: bytes) -> None:
    _note(_newer_php().note_for_type_name(name.lower()))


def _newer_php() -> ModuleType:
    """Imported late, since only a script with an error needs it."""
    from zdbg.vm.syntax import newer

    return newer


def _note(text: str | None) -> None:
    if text:
        hooks.note(text)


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
