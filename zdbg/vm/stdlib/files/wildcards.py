"""Shell patterns: fnmatch and glob, with the GNU C library's flags on every system."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator
from functools import lru_cache, partial

from zdbg.vm.outside import outside
from zdbg.vm.runtime.request.working_directory import working_directory
from zdbg.vm.stdlib.builtin import IntConstant, Path, Refusal, builtin
from zdbg.vm.stdlib.ctype import CHARACTER_CLASSES
from zdbg.vm.stdlib.files.listing import list_directory
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import new_list

FNM_PATHNAME: IntConstant = 1
FNM_NOESCAPE: IntConstant = 2
FNM_PERIOD: IntConstant = 4
FNM_CASEFOLD: IntConstant = 16
GLOB_ERR: IntConstant = 1
GLOB_MARK: IntConstant = 2
GLOB_NOSORT: IntConstant = 4
GLOB_NOCHECK: IntConstant = 16
GLOB_NOESCAPE: IntConstant = 64
GLOB_BRACE: IntConstant = 1024
GLOB_ONLYDIR: IntConstant = 8192
GLOB_AVAILABLE_FLAGS: IntConstant = 9303

_MAXPATHLEN = 4096


def _check_length(text: bytes, what: str) -> None:
    if len(text) >= _MAXPATHLEN:
        raise Refusal(f"{what} exceeds the maximum allowed length of {_MAXPATHLEN} characters")


@builtin
def zif_fnmatch(pattern: Path, filename: Path, flags: int = 0) -> bool:
    _check_length(filename, "Filename")
    _check_length(pattern, "Pattern")
    if not flags & FNM_PATHNAME:
        return _matches(pattern, filename, flags)
    patterns, names = pattern.split(b"/"), filename.split(b"/")
    return len(patterns) == len(names) and all(map(partial(_matches, flags=flags), patterns, names))


def _matches(pattern: bytes, name: bytes, flags: int) -> bool:
    if flags & FNM_PERIOD and name.startswith(b".") and not pattern.startswith((b".", b"\\.")):
        return False
    return _compile(pattern, flags).fullmatch(name) is not None


@lru_cache(256)
def _compile(pattern: bytes, flags: int) -> re.Pattern[bytes]:
    """Each star but the last takes as little as it can for good, so matching never explodes."""
    character = rb"." if flags & FNM_NOESCAPE else rb"(?>\\?.)"
    member = rb"\[:\w+:\]|(%b)(?:-(?!\])(%b))?" % (character, character)
    runs = [b""]
    for piece in re.finditer(rb"(?s)\[([!^]?+)((?>%b)+?)\]|%b" % (member, character), pattern):
        if piece[2]:
            members = b"".join([_set_member(m) for m in re.finditer(b"(?s)" + member, piece[2])])
            one_of = b"[%b]" % re.escape(members) if members else b"(?!)"
            runs[-1] += b"(?!%b)." % one_of if piece[1] else one_of
        elif piece[0] == b"*":
            runs.append(b"")
        elif piece[0] == b"\\" and not flags & FNM_NOESCAPE:
            runs[-1] += b"(?!)"
        else:
            runs[-1] += b"." if piece[0] == b"?" else re.escape(piece[0][-1:])
    first, *later = runs
    tail = [b"(?>.*?%b)" % run for run in later[:-1]] + [b".*" + run for run in later[-1:]]
    return re.compile(first + b"".join(tail), re.DOTALL | (re.I if flags & FNM_CASEFOLD else 0))


def _set_member(member: re.Match[bytes]) -> bytes:
    if member[1] is None:
        return CHARACTER_CLASSES.get(member[0][2:-2], b"")
    return bytes(range(member[1][-1], (member[2] or member[1])[-1] + 1))


@builtin
def zif_glob(pattern: Path, flags: int = 0) -> ZendArray:
    _check_length(pattern, "Pattern")
    if flags & ~GLOB_AVAILABLE_FLAGS:
        reason = "is invalid or not supported on this platform"
        raise Refusal(f"At least one of the passed flags {reason}")
    patterns = _expand_braces(pattern) if flags & GLOB_BRACE else [pattern]
    paths = [path for one in patterns for path in _find(one, flags)]
    paths = paths or ([pattern] if flags & GLOB_NOCHECK else [])
    return new_list([path for path in paths if not flags & GLOB_ONLYDIR or _is_directory(path)])


def _expand_braces(pattern: bytes) -> Iterator[bytes]:
    depth, cuts = 0, []
    for mark in re.finditer(rb"\\.|[{},]", pattern):
        depth += mark[0] == b"{"
        if depth == 1 and len(mark[0]) == 1:
            cuts.append(mark.start())
        if mark[0] == b"}" and depth:
            depth -= 1
            if not depth:
                head, tail = pattern[: cuts[0]], pattern[mark.end() :]
                for start, end in itertools.pairwise(cuts):
                    yield from _expand_braces(head + pattern[start + 1 : end] + tail)
                return
    yield pattern


def _find(pattern: bytes, flags: int) -> list[bytes]:
    match_flags = FNM_PERIOD | (FNM_NOESCAPE if flags & GLOB_NOESCAPE else 0)
    paths = [b""]
    for position, part in enumerate(pattern.split(b"/")):
        folders = [path + b"/" for path in paths] if position else paths
        paths = [folder + name for folder in folders for name in _names(folder, part, match_flags)]
    paths = [path for path in paths if outside.ask(os.path.lexists, working_directory.locate(path))]
    if flags & GLOB_MARK:
        paths = [path + b"/" if _is_directory(path) else path for path in paths]
    return paths if flags & GLOB_NOSORT else sorted(paths)


def _names(folder: bytes, part: bytes, flags: int) -> list[bytes]:
    if not re.search(rb"[*?\[\\]", part):
        return [part]
    try:
        entries = outside.ask(list_directory, working_directory.locate(folder or b"."))
    except OSError:
        return []
    return [name for name in entries if _matches(part, name, flags)]


def _is_directory(path: bytes) -> bool:
    return outside.ask(os.path.isdir, working_directory.locate(path))
