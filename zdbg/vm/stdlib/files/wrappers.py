"""Opens what a name stands for: a file, a php:// stream or a data: URL."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from zdbg.vm.constants import E_WARNING
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.execution.includes import zend_resolve_path
from zdbg.vm.runtime.request.working_directory import working_directory
from zdbg.vm.stdlib.builtin.declarations import Refusal
from zdbg.vm.stdlib.files.disk import DiskFile
from zdbg.vm.stdlib.files.memory import MemoryStream
from zdbg.vm.stdlib.files.plain import FileStream, open_flags
from zdbg.vm.stdlib.files.standard import OutputStream, copy_of, take_descriptor
from zdbg.vm.stdlib.files.stream import Stream
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.string import cstr

_STANDARD_NAMES = {
    name: descriptor
    for descriptor, word in enumerate((b"stdin", b"stdout", b"stderr"))
    for name in (b"php://" + word, b"php://fd/%d" % descriptor, b"/dev/" + word)
}
_NETWORK = (b"http", b"https", b"ftp", b"ftps")


class CannotOpen(Exception):
    """Its text is the reason."""


def _spelled_scheme(name: bytes) -> bytes:
    match = re.match(rb"[A-Za-z0-9+.-]{2,}(?=://)|data(?=:)", name)
    return match[0].lower() if match else b"file"


def scheme_of(name: bytes) -> bytes:
    """A name with an unknown scheme is taken for a file's."""
    scheme = _spelled_scheme(name)
    return scheme if scheme in (b"php", b"data", *_NETWORK) else b"file"


def local_path(name: bytes) -> bytes:
    """The path that the system knows a plain file's name by; for a URL, one that leads nowhere."""
    if scheme_of(name) != b"file":
        return b""
    if (scheme := _spelled_scheme(name)) != b"file":
        question = "did you forget to enable it when you configured PHP?"
        php_error_docref(
            E_WARNING, f'Unable to find the wrapper "{cstr(scheme[:31])}" - {question}'
        )
    return working_directory.locate(re.sub(rb"(?i)^file://(?:localhost)?(?=/)", b"", name))


@cache
def _make_default_context() -> None:
    """zdbg has no stream contexts, but PHP's default one takes a handle when first needed."""
    Resource.last_handle += 1


def check_context(context: Resource | None) -> None:
    if context is None:
        _make_default_context()
    else:
        php_error_docref(E_WARNING, "supplied resource is not a valid Stream-Context resource")


def open_resource(name: bytes, mode: bytes, use_include_path: bool = False) -> Resource:
    """Refuses the call with PHP's warning if it cannot."""
    if not name:
        raise Refusal("Filename cannot be empty")
    try:
        stream = _open((use_include_path and zend_resolve_path(name)) or name, mode)
    except (OSError, CannotOpen) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        if isinstance(error, NotADirectoryError):
            reason = os.strerror(errno.ENOENT)  # PHP fails to resolve the path before opening it
        php_error_docref(E_WARNING, f"failed to open stream: {reason}", cstr(name))
        raise Refusal("") from None
    resource = Resource(stream, "stream")
    if isinstance(stream, MemoryStream) and name.lower() != b"php://memory":
        Resource.last_handle += 1  # in PHP it wraps a second stream
    return resource


@contextmanager
def opened(name: bytes, mode: bytes, use_include_path: bool = False) -> Iterator[Stream]:
    resource = open_resource(name, mode, use_include_path)
    resource.ptr.is_brief = True
    try:
        yield resource.ptr
    finally:
        resource.destroy()


def read_for_include(url: bytes) -> bytes | None:
    """None, after PHP's warning, if it cannot be opened."""
    _make_default_context()
    if scheme_of(url) == b"file":
        local_path(url)  # PHP looks for the wrapper twice, and warns each time
    try:
        with opened(url, b"rb") as stream:
            return stream.read_rest()
    except Refusal:
        return None


def _open(name: bytes, mode: bytes) -> Stream:
    scheme = scheme_of(name)
    if (descriptor := _STANDARD_NAMES.get(name.lower())) is not None:
        if (copy := copy_of(descriptor)) is None:
            raise CannotOpen("operation failed" if scheme == b"php" else os.strerror(errno.ENOENT))
        return take_descriptor(copy)
    if scheme == b"php":
        return _open_php(name[len("php://") :].lower(), mode)
    if scheme == b"data":
        return MemoryStream(not mode.startswith(b"r") or b"+" in mode, True, _data_of(name))
    if scheme in _NETWORK:
        hooks.note("zdbg gives scripts no network")
        reason = "is disabled in the server configuration by allow_url_fopen=0"
        php_error_docref(E_WARNING, f"{cstr(scheme)}:// wrapper {reason}")
        raise CannotOpen("no suitable wrapper could be found")
    if (flags := open_flags(mode)) is None:
        raise CannotOpen("Success")  # PHP reports errno, which nothing has set
    return take_descriptor(FileStream(DiskFile(local_path(name), flags), flags))


def _open_php(name: bytes, mode: bytes) -> Stream:
    if name == b"memory" or name.startswith(b"temp"):
        return MemoryStream(re.search(rb"[wa+]", mode) is not None, name != b"memory")
    if name == b"output":
        return OutputStream()
    if name == b"input":
        return Stream()
    if name.startswith((b"filter/", b"fd/")):
        hooks.note(f"zdbg does not provide php://{cstr(name.partition(b'/')[0])}")
    else:
        php_error_docref(E_WARNING, "Invalid php:// URL specified")
    raise CannotOpen("operation failed")


def _data_of(url: bytes) -> bytes:
    from binascii import a2b_base64
    from urllib.parse import unquote_to_bytes

    header, comma, data = url.partition(b",")
    if not comma:
        raise CannotOpen("rfc2397: no comma in URL")
    if not header.endswith(b";base64"):
        return unquote_to_bytes(data.replace(b"+", b" "))
    try:
        return a2b_base64(data + b"==")
    except ValueError:
        raise CannotOpen("rfc2397: unable to decode") from None
