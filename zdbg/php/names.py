"""Names and bytes of the script's, with nothing in them that a terminal would act on."""

from __future__ import annotations

from zdbg.php.code import Function
from zdbg.php.values import Class, Key, String

MAIN = "{main}"
#: A variable or a property can be given any string as its name.
LONGEST_NAME = 80
_CONTROLS = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\0": "\\0"}


def printable(data: bytes | bytearray, limit: int | None = None) -> str:
    text = data[:limit].decode(errors="surrogateescape")
    if not text.isprintable():
        text = "".join(char if char.isprintable() else _escape(char) for char in text)
    return text if limit is None or len(data) <= limit else f"{text}..."


def _escape(char: str) -> str:
    encoded = char.encode(errors="surrogateescape")
    return _CONTROLS.get(char) or "".join(f"\\x{byte:02x}" for byte in encoded)


def quoted(data: bytes | bytearray, limit: int) -> str:
    escaped = data[:limit].replace(b"\\", b"\\\\").replace(b'"', b'\\"')
    return f'"{printable(escaped)}"{"..." * (len(data) > limit)}'


def string_text(string: String, limit: int) -> str:
    return quoted(string.read(0, limit + 1), limit)


def key_text(key: Key, limit: int) -> str:
    return str(key) if isinstance(key, int) else string_text(key, limit)


def name_of(key: Key) -> bytes:
    """As much of a key as tells it from others."""
    return b"%d" % key if isinstance(key, int) else key.read(0, 4096)


def unmangled(key: Key | bytes) -> bytes:
    """A variable's or a property's name, without the class that a private one's key starts with."""
    return key if isinstance(key, bytes) else name_of(key).rpartition(b"\0")[2]


def class_name(ce: Class) -> str:
    """An anonymous class's name goes on after a NUL."""
    return printable(ce.name.val.partition(b"\0")[0])


def function_name(function: Function) -> str:
    """`name`, `Class::name` or `{main}`."""
    if function.function_name is None:
        return MAIN
    scope = f"{class_name(function.scope)}::" if function.scope else ""
    return scope + printable(function.function_name.val)


def function_label(function: Function, main: str = MAIN) -> str:
    """As a sentence has it: `Class::name()`."""
    return main if function.function_name is None else f"{function_name(function)}()"
