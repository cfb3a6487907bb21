"""What stops a script from being parsed."""

from __future__ import annotations


class PhpSyntaxError(Exception):
    """A ParseError, or with `fatal` an E_COMPILE_ERROR. `note` is zdbg's own hint at the cause."""

    def __init__(
        self, message: str, lineno: int, note: str | None = None, fatal: bool = False
    ) -> None:
        super().__init__(message)
        self.message = message
        self.lineno = lineno
        self.note = note
        self.fatal = fatal
