"""The parts of a path, as text."""

from __future__ import annotations

import re

from zdbg.vm.stdlib.builtin import IntConstant, Refusal, builtin
from zdbg.vm.stdlib.strings.common import empty_string, until_nul
from zdbg.vm.values.native import Native, new_map

PATHINFO_DIRNAME: IntConstant = 1
PATHINFO_BASENAME: IntConstant = 2
PATHINFO_EXTENSION: IntConstant = 4
PATHINFO_FILENAME: IntConstant = 8

_PATHINFO_ALL = 15


def php_basename(path: bytes) -> bytes:
    """As in a UTF-8 locale, where a name cannot start with a byte that is no character."""
    names = re.findall("[^/\udc80-\udcff][^/]*", path.decode(errors="surrogateescape"))
    return names[-1].encode(errors="surrogateescape") if names else b""


def zend_dirname(path: bytes) -> bytes:
    if not (trimmed := path.rstrip(b"/")):
        return path[:1]
    folder, slash, _ = trimmed.rpartition(b"/")
    return folder.rstrip(b"/") or slash or b"."


@builtin
def zif_basename(path: bytes, suffix: bytes = b"") -> bytes:
    name = php_basename(path)
    return name.removesuffix(suffix) or name


@builtin
def zif_dirname(path: bytes, levels: int = 1) -> bytes:
    if levels < 1:
        raise Refusal("Invalid argument, levels must be >= 1", None)
    for _ in range(min(levels, path.count(b"/") + 1)):
        path = zend_dirname(path)
    return path


@builtin
def zif_pathinfo(path: bytes, options: int = _PATHINFO_ALL) -> Native:
    name = php_basename(path)
    stem, dot, extension = name.rpartition(b".")
    known = (
        (PATHINFO_DIRNAME, b"dirname", until_nul(zend_dirname(path)) or None),
        (PATHINFO_BASENAME, b"basename", name),
        (PATHINFO_EXTENSION, b"extension", extension if dot else None),
        (PATHINFO_FILENAME, b"filename", stem if dot else name),
    )
    parts = {key: part for flag, key, part in known if options & flag and part is not None}
    if options == _PATHINFO_ALL:
        return new_map(parts)
    return next(iter(parts.values())) if parts else empty_string()
