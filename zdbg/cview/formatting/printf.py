"""gdb's `printf`."""

from __future__ import annotations

import re
from collections.abc import Callable

from zdbg.cview.datatypes.ctype import ULONG, signed
from zdbg.cview.syntax.tokens import to_text, unescape
from zdbg.cview.value import Value
from zdbg.errors import DebuggerError

_CONVERSION = r"%([-+ #0']*)(\*|\d*)((?:\.(?:\*|\d*))?)(hh|h|ll|l|L|z|j|t|)(.?)"
_WIDEST = 1 << 16
_INTEGER_SIZES = {"": 32, "hh": 8, "h": 16}


class Template:
    """A format string, checked. `rest` is what follows its closing quote."""

    def __init__(self, argument: str) -> None:
        found = re.match(r'(?s)\s*"((?:\\.|[^"\\])*)"\s*', argument)
        if found is None:
            problem = "non-terminated '\"'" if argument.lstrip().startswith('"') else "missing '\"'"
            raise DebuggerError(f"Bad format string, {problem}.")
        self.rest = argument[found.end() :]
        if self.rest and not self.rest.startswith(","):
            raise DebuggerError("Invalid argument syntax")
        self.rest = self.rest[1:].strip()
        #: Text, then the five parts of a conversion, then text again, and so on.
        self._pieces = re.split(f"(?s){_CONVERSION}", unescape(found[1]).decode("latin-1"))
        letters = self._pieces[5::6]
        for start in range(1, len(self._pieces), 6):
            _check(*self._pieces[start : start + 5])
        self.argument_count = len(letters) - letters.count("%")

    def fill(self, values: list[Value], operand: Callable[[Value], Value]) -> str:
        """`operand` turns a zval into a C value."""
        if len(values) != self.argument_count:
            raise DebuggerError("Wrong number of arguments for specified format-string")
        remaining, text = iter(values), self._pieces[0]
        for start in range(1, len(self._pieces), 6):
            flags, width, precision, length, letter, literal = self._pieces[start : start + 6]
            if letter == "%":
                text += "%" + literal
                continue
            value = next(remaining).as_text() if letter == "s" else operand(next(remaining))
            text += (
                _convert(flags.replace("'", ""), width, precision, length, letter, value) + literal
            )
        return to_text(text.encode("latin-1"))


def _check(flags: str, width: str, precision: str, length: str, letter: str) -> None:
    if "*" in width + precision:
        raise DebuggerError("`*' not supported for precision or width in printf")
    if not letter:
        raise DebuggerError("Incomplete format specifier at end of format string")
    if letter == "n":
        raise DebuggerError("Format specifier `n' not supported in printf")
    if letter not in "diuoxXcspfFeEgG%":
        raise DebuggerError(f"Unrecognized format specifier '{letter}' in printf")
    if any(len(digits) > 6 or int(digits or 0) > _WIDEST for digits in (width, precision[1:])):
        raise DebuggerError(f"A width or a precision in printf cannot be more than {_WIDEST}.")


def _convert(flags: str, width: str, precision: str, length: str, letter: str, value: Value) -> str:
    if letter in "fFeEgG":
        return f"%{flags}{width}{precision}{letter}" % value.number()
    if letter == "s":
        is_null = value.type.kind != "array" and not value.integer()
        text = "(null)" if is_null else value.c_string().decode("latin-1")
        return f"%{flags}{width}{precision}s" % text
    bits = value.integer()
    if letter in "cp":
        text = chr(bits & 0xFF) if letter == "c" else f"{ULONG.wrap(bits):#x}" if bits else "(nil)"
        return f"%{flags}{width}s" % text
    size = _INTEGER_SIZES.get(length, 64)
    bits &= (1 << size) - 1
    if letter in "di":
        return f"%{flags}{width}{precision}d" % signed(bits, size)
    flags = re.sub("[+ ]" if bits else "[+ #]", "", flags)
    return (f"%{flags}{width}{precision}{letter}" % bits).replace("0o", "0")
