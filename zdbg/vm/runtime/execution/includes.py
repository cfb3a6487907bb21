"""Finding and reading the files that a script includes."""

from __future__ import annotations

import errno
import os
import re

from zdbg.vm.constants import E_COMPILE_ERROR, E_WARNING, ZEND_REQUIRE, ZEND_REQUIRE_ONCE
from zdbg.vm.outside import outside
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.runtime.request.ini import ini_bool, ini_get
from zdbg.vm.runtime.request.working_directory import working_directory
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.heap import heap
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.string import cstr


class FileHandle:
    """zend_file_handle: a script to compile. The one that PHP is started with is read already."""

    def __init__(self, filename: bytes, script: tuple[bytes, bytes] | None = None) -> None:
        self.filename = filename
        #: Its real path and its content.
        self.script = script
        self.address = 0x7FFFFFFFDF70 if script else 0x7FFFFFFFA9D0


def zend_resolve_path(path: bytes) -> bytes | None:
    """The real path of a file: along `include_path`, and then beside the running script."""
    path = _without_file_scheme(path)
    if not path or b"\0" in path or _is_url(path):
        return None
    folders = [b""]
    if not path.startswith((b"/", b"./", b"../")):
        folders = (ini_get("include_path") or b"").split(b":")
        if frame := innermost_php_frame():
            folders.append(os.path.dirname(frame.op_array.filename.val))
    candidates = [working_directory.locate(os.path.join(folder, path)) for folder in folders]
    return outside.ask(_first_existing, candidates)


def _without_file_scheme(path: bytes) -> bytes:
    return re.sub(rb"(?i)^file://(?:localhost)?(?=/)", b"", path) if b"://" in path else path


def _is_url(path: bytes) -> bool:
    return b":" in path and re.match(rb"[A-Za-z0-9+.-]{2,}://|data:", path) is not None


def _first_existing(paths: list[bytes]) -> bytes | None:
    return next((os.path.realpath(path) for path in paths if os.path.exists(path)), None)


def read_script(path: bytes) -> tuple[bytes, bytes]:
    """A file's real path and its content."""
    return outside.ask(_read, working_directory.locate(path), heap.limit)


def _read(path: bytes, limit: int) -> tuple[bytes, bytes]:
    """The limit matters for a device that never ends."""
    chunks = []
    with open(path, "rb") as file:
        while chunk := file.read(1 << 20):
            chunks.append(chunk)
            if len(chunks) << 20 > limit:
                raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
    return os.path.realpath(path), b"".join(chunks)


def open_script(path: bytes, type: int) -> tuple[bytes, bytes] | None:
    """Reads a file for `include`, which warns if it cannot, or for `require`, which is fatal."""
    if not path:
        php_error_docref(E_WARNING, "Filename cannot be empty")
    elif b"\0" not in path:
        try:
            if script := _open_stream(_without_file_scheme(path)):
                return script
        except OSError as error:
            php_error_docref(E_WARNING, f"failed to open stream: {error.strerror}", cstr(path))
    search = f"(include_path='{cstr(ini_get('include_path') or b'')}')"
    if type & (ZEND_REQUIRE | ZEND_REQUIRE_ONCE):
        php_error_docref(E_COMPILE_ERROR, f"Failed opening required '{cstr(path)}' {search}")
    php_error_docref(E_WARNING, f"Failed opening '{cstr(path)}' for inclusion {search}")
    return None


def _open_stream(path: bytes) -> tuple[bytes, bytes] | None:
    if _is_url(path):
        _check_url_include(path)
        content = upcalls.read_url(path)
        return None if content is None else (path, content)
    script = read_script(zend_resolve_path(path) or path)
    Resource.last_handle += 1  # PHP reads it through a stream, which takes a handle
    return script


def _check_url_include(url: bytes) -> None:
    """Code that comes from outside the file system needs a setting."""
    if ini_bool("allow_url_include"):
        return
    if url.lower().startswith((b"php://stdin", b"php://input", b"php://fd/")):
        raise OSError(errno.EPERM, "operation failed")
    if url.startswith((b"data:", b"http://", b"ftp://")):
        wrapper = f"{cstr(url).partition(':')[0]}:// wrapper"
        reason = "in the server configuration by allow_url_include=0"
        php_error_docref(E_WARNING, f"{wrapper} is disabled {reason}")
        raise OSError(errno.ENOENT, "no suitable wrapper could be found")
