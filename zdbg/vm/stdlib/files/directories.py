"""Listing directories, and the working directory."""

from __future__ import annotations

import os

from zdbg.vm.constants import E_WARNING, IS_NULL, IS_RESOURCE
from zdbg.vm.outside import outside
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.request.kept import keepers
from zdbg.vm.runtime.request.working_directory import working_directory
from zdbg.vm.stdlib.builtin import IntConstant, Path, Refusal, builtin
from zdbg.vm.stdlib.files.disk import DiskFile
from zdbg.vm.stdlib.files.status import existing_real_path, stat_cache
from zdbg.vm.stdlib.files.stream import Stream
from zdbg.vm.stdlib.files.wrappers import check_context, local_path
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import assign, new_list
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.string import cstr
from zdbg.vm.values.zval import new_zval

SCANDIR_SORT_ASCENDING: IntConstant = 0
SCANDIR_SORT_DESCENDING: IntConstant = 1
SCANDIR_SORT_NONE: IntConstant = 2

#: The directory opened last, which the functions use when they are given none.
_default = new_zval(IS_NULL)
keepers["last directory opened"] = lambda: [_default]


class DirectoryStream(Stream):
    def __init__(self, path: bytes) -> None:
        super().__init__()
        self._file = DiskFile(path, os.O_RDONLY | os.O_DIRECTORY)
        self.rewind()

    def rewind(self) -> None:
        try:
            self.entries = iter(self._file.names())
        except OSError:
            self.entries = iter([])

    def close(self) -> None:
        self._file.close(may_return=not self.is_brief)


def _open_directory(name: bytes) -> Resource:
    try:
        return Resource(DirectoryStream(local_path(name)), "stream")
    except OSError as error:
        php_error_docref(E_WARNING, f"failed to open dir: {error.strerror}", cstr(name))
        raise


def _directory(given: Resource | None) -> Resource:
    if given is None and _default.type == IS_NULL:
        raise Refusal("")
    resource = given or _default.value
    if not isinstance(resource.ptr, DirectoryStream):
        subject = resource.handle if isinstance(resource.ptr, Stream) else "supplied resource"
        raise Refusal(f"{subject} is not a valid Directory resource")
    return resource


@builtin
def zif_opendir(path: Path, context: Resource | None = None) -> Resource | bool:
    check_context(context)
    if not path:
        return False
    try:
        resource = _open_directory(path)
    except OSError:
        return False
    assign(_default, new_zval(IS_RESOURCE, resource))
    return resource


@builtin
def zif_readdir(dir_handle: Resource | None = None) -> bytes | bool:
    return next(_directory(dir_handle).ptr.entries, False)


@builtin
def zif_rewinddir(dir_handle: Resource | None = None) -> None:
    _directory(dir_handle).ptr.rewind()


@builtin
def zif_closedir(dir_handle: Resource | None = None) -> None:
    resource = _directory(dir_handle)
    resource.close()
    if resource is _default.value:
        assign(_default, None)


@builtin
def zif_scandir(dir: Path, sorting_order: int = 0, context: Resource | None = None) -> ZendArray:
    if not dir:
        raise Refusal("Directory name cannot be empty")
    if context is not None:
        check_context(context)
    try:
        resource = _open_directory(dir)
    except OSError as error:
        raise Refusal(f"(errno {error.errno}): {error.strerror}") from None
    names, resource.ptr.is_brief = list(resource.ptr.entries), True
    resource.destroy()
    if sorting_order != SCANDIR_SORT_NONE:
        names.sort(reverse=sorting_order != SCANDIR_SORT_ASCENDING)
    return new_list(names)


@builtin(failure=False)
def zif_chdir(directory: Path) -> bool:
    try:
        working_directory.path = outside.ask(_enterable, working_directory.locate(directory))
    except OSError as error:
        raise Refusal(f"{error.strerror} (errno {error.errno})") from None
    stat_cache.clear()
    return True


def _enterable(path: bytes) -> bytes:
    return existing_real_path(path and path + b"/.")


@builtin
def zif_getcwd() -> bytes | bool:
    try:
        return outside.ask(existing_real_path, working_directory.path or b".")
    except OSError:
        return False
