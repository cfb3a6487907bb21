"""Making, moving and removing files and directories."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from zdbg.vm.constants import E_WARNING
from zdbg.vm.outside import outside
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.request.ini import ini_get
from zdbg.vm.runtime.request.working_directory import working_directory
from zdbg.vm.stdlib.builtin import Path, Refusal, builtin
from zdbg.vm.stdlib.files.paths import php_basename
from zdbg.vm.stdlib.files.permissions import script_umask
from zdbg.vm.stdlib.files.status import stat_cache
from zdbg.vm.stdlib.files.wrappers import check_context, local_path, scheme_of
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.string import cstr


def _commit(verb: str, action: Callable[..., None], path: bytes, *arguments: object) -> None:
    outside.commit(f"{verb} {os.fsdecode(path)}", None, action, path, *arguments)


def _refuse(error: OSError, *names: bytes) -> NoReturn:
    php_error_docref(E_WARNING, str(error.strerror), ",".join([cstr(name) for name in names]))
    raise Refusal("")


@builtin(failure=False)
def zif_unlink(filename: Path, context: Resource | None = None) -> bool:
    check_context(context)
    if scheme_of(filename) == b"php":
        raise Refusal("PHP does not allow unlinking")
    try:
        _commit("delete", os.unlink, local_path(filename))
    except OSError as error:
        _refuse(error, filename)
    stat_cache.clear()
    return True


@builtin(failure=False)
def zif_rename(old_name: Path, new_name: Path, context: Resource | None = None) -> bool:
    if scheme_of(old_name) == b"php":
        raise Refusal("PHP wrapper does not support renaming")
    if scheme_of(old_name) != scheme_of(new_name):
        raise Refusal("Cannot rename a file across wrapper types")
    check_context(context)
    old, new = local_path(old_name), local_path(new_name)
    try:
        outside.commit(f"rename {os.fsdecode(old)} to {os.fsdecode(new)}", None, _move, old, new)
    except OSError as error:
        _refuse(error, old_name, new_name)
    stat_cache.clear()
    return True


def _move(old: bytes, new: bytes) -> None:
    try:
        os.rename(old, new)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        from shutil import copyfile, copymode

        copyfile(old, new)
        copymode(old, new)
        os.unlink(old)


@builtin(failure=False)
def zif_mkdir(
    pathname: Path, mode: int = 0o777, recursive: bool = False, context: Resource | None = None
) -> bool:
    check_context(context)
    if recursive and not pathname:
        raise Refusal("Invalid path")
    try:
        _commit(
            "make the directory", _make_directory, local_path(pathname), mode & 0o7777, recursive
        )
    except OSError as error:
        _refuse(error)
    return True


def _make_directory(path: bytes, mode: int, recursive: bool) -> None:
    """Unlike os.makedirs, PHP gives the mode to every directory that it makes."""
    if recursive and path:
        path = os.path.abspath(path)
        if not os.path.exists(parent := os.path.dirname(path)):
            _make_directory(parent, mode, recursive)
    with script_umask():
        os.mkdir(path, mode)


@builtin
def zif_chmod(filename: Path, mode: int) -> bool:
    try:
        _commit("change the mode of", os.chmod, local_path(filename), mode & 0o7777)
    except OSError as error:
        _refuse(error)
    return True


@builtin
def zif_touch(filename: Path, time: int | None = None, atime: int | None = None) -> bool:
    """Makes the file if it is missing. Without times, both are the present."""
    if not filename:
        return False
    path, failure = local_path(filename), f"Unable to create file {cstr(filename)} because"
    times = None if time is None else (time if atime is None else atime, time)
    try:
        outside.change(None, _make_missing_file, path)
        failure = "Utime failed:"
        _commit("touch", os.utime, path, times)
    except OSError as error:
        raise Refusal(f"{failure} {error.strerror}") from None
    return True


def _make_missing_file(path: bytes) -> None:
    if not os.path.exists(path):
        with script_umask():
            os.close(os.open(path, os.O_CREAT, 0o666))


@builtin(failure=False)
def zif_rmdir(dirname: Path, context: Resource | None = None) -> bool:
    check_context(context)
    try:
        _commit("remove the directory", os.rmdir, local_path(dirname))
    except OSError as error:
        _refuse(error, dirname)
    stat_cache.clear()
    return True


@builtin
def zif_sys_get_temp_dir() -> bytes:
    folder = ini_get("sys_temp_dir") or outside.ask(os.environb.get, b"TMPDIR") or b"/tmp"
    return folder.removesuffix(b"/")


@builtin
def zif_tempnam(dir: Path, prefix: Path) -> bytes | bool:
    prefix = php_basename(prefix)
    prefix = prefix[:63] if len(prefix) > 64 else prefix
    for folder in filter(None, (working_directory.locate(dir), zif_sys_get_temp_dir())):
        try:
            effect = f"make a file in {os.fsdecode(folder)}"
            return outside.commit(effect, folder + b"/" + prefix, _make_unique_file, folder, prefix)
        except OSError:
            pass
    return False


def _make_unique_file(folder: bytes, prefix: bytes) -> bytes:
    from base64 import b64encode

    while True:
        path = os.path.join(os.path.realpath(folder), prefix + b64encode(os.urandom(6), b"Aa")[:6])
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
            return path
