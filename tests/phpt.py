"""Reads the `.phpt` files under tests/vm/phpt, whose expectations are what PHP 7.0.12 prints."""

import re
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "vm" / "phpt"


class Phpt(NamedTuple):
    name: str
    code: bytes
    options: list[str]
    expected: str


def read(path):
    parts = re.split(rb"(?m)^--([A-Z]+)--\n", path.read_bytes())
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    settings = ["error_reporting=32767", *sections.get(b"INI", b"").decode().splitlines()]
    return Phpt(
        str(path.relative_to(FOLDER).with_suffix("")),
        sections[b"FILE"],
        [word for setting in settings for word in ("-d", setting)],
        sections[b"EXPECT"].decode(errors="surrogateescape").strip(),
    )


def collect(folder=""):
    return [read(path) for path in sorted((FOLDER / folder).rglob("*.phpt"))]
