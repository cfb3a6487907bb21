"""What kind of file a name stands for."""

from __future__ import annotations

import os
import stat
from typing import Any

from zdbg.vm.outside import outside
from zdbg.vm.runtime.execution.includes import zend_resolve_path
from zdbg.vm.runtime.request.working_directory import working_directory
from zdbg.vm.stdlib.builtin import Path, Refusal, alias, builtin
from zdbg.vm.stdlib.files.wrappers import local_path
from zdbg.vm.values.string import cstr

#: As os.stat gives it.
Status = tuple[Any, ...]

#: PHP remembers the last file that it found, even if that changes.
stat_cache: dict[bytes, Status] = {}


def status_of(name: bytes) -> Status | None:
    path = local_path(name)
    try:
        return outside.ask(lambda: tuple(os.stat(path)))
    except OSError:
        return None


def _cached_status(name: bytes) -> Status | None:
    if name not in stat_cache and (status := status_of(name)) is not None:
        stat_cache.clear()
        stat_cache[name] = status
    return stat_cache.get(name)


def _has_access(name: bytes, mode: int) -> bool:
    return outside.ask(os.access, local_path(name), mode)


@builtin
def zif_clearstatcache(clear_realpath_cache: bool = False, filename: Path = b"") -> None:
    stat_cache.clear()


def _field(filename: bytes, field: int) -> int:
    if (status := _cached_status(filename)) is None:
        raise Refusal(f"stat failed for {cstr(filename)}" if filename else "")
    return status[field]


@builtin
def zif_filesize(filename: Path) -> int:
    return _field(filename, stat.ST_SIZE)


@builtin
def zif_filemtime(filename: Path) -> int:
    return _field(filename, stat.ST_MTIME)


@builtin
def zif_fileatime(filename: Path) -> int:
    return _field(filename, stat.ST_ATIME)


@builtin
def zif_filectime(filename: Path) -> int:
    return _field(filename, stat.ST_CTIME)


@builtin
def zif_fileperms(filename: Path) -> int:
    return _field(filename, stat.ST_MODE)


@builtin
def zif_is_link(filename: Path) -> bool:
    return outside.ask(os.path.islink, local_path(filename))


@builtin
def zif_is_file(filename: Path) -> bool:
    status = _cached_status(filename)
    return status is not None and stat.S_ISREG(status[stat.ST_MODE])


@builtin
def zif_is_dir(filename: Path) -> bool:
    status = _cached_status(filename)
    return status is not None and stat.S_ISDIR(status[stat.ST_MODE])


@builtin
def zif_file_exists(filename: Path) -> bool:
    return _has_access(filename, os.F_OK)


@builtin
def zif_is_readable(filename: Path) -> bool:
    return _has_access(filename, os.R_OK)


@builtin
def zif_is_writable(filename: Path) -> bool:
    return _has_access(filename, os.W_OK)


zif_is_writeable = alias(zif_is_writable)


@builtin
def zif_is_executable(filename: Path) -> bool:
    return _has_access(filename, os.X_OK)


@builtin
def zif_stream_resolve_include_path(filename: bytes) -> bytes | bool:
    return zend_resolve_path(filename or b".") or False


@builtin
def zif_realpath(path: Path) -> bytes | bool:
    try:
        return outside.ask(existing_real_path, working_directory.locate(path or b"."))
    except OSError:
        return False


def existing_real_path(path: bytes) -> bytes:
    os.stat(path)
    return os.path.realpath(path)
