"""Reading, writing and copying whole files."""

from __future__ import annotations

import stat

from zdbg.vm.constants import IS_ARRAY, IS_OBJECT, IS_RESOURCE
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.stdlib.builtin import IntConstant, Nullable, Path, Refusal, builtin
from zdbg.vm.stdlib.files.disk import DiskFile
from zdbg.vm.stdlib.files.handles import refuse_position
from zdbg.vm.stdlib.files.plain import FileStream
from zdbg.vm.stdlib.files.standard import OutputStream
from zdbg.vm.stdlib.files.status import status_of
from zdbg.vm.stdlib.files.stream import Stream, stream_of
from zdbg.vm.stdlib.files.wrappers import check_context, opened, scheme_of
from zdbg.vm.stdlib.strings.common import empty_string
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import Native, new_list
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.zval import Zval

LOCK_SH: IntConstant = 1
LOCK_EX: IntConstant = 2
LOCK_UN: IntConstant = 3
LOCK_NB: IntConstant = 4
FILE_TEXT: IntConstant = 0
FILE_BINARY: IntConstant = 0
FILE_USE_INCLUDE_PATH: IntConstant = 1
FILE_IGNORE_NEW_LINES: IntConstant = 2
FILE_SKIP_EMPTY_LINES: IntConstant = 4
FILE_APPEND: IntConstant = 8
FILE_NO_DEFAULT_CONTEXT: IntConstant = 16

_ALL_FILE_FLAGS = 23
_PIECE = 1 << 16


@builtin
def zif_file_get_contents(
    filename: Path,
    use_include_path: bool = False,
    context: Nullable[Resource] = None,
    offset: int = -1,
    maxlen: int | None = None,
) -> Native:
    if maxlen is not None and maxlen < 0:
        raise Refusal("length must be greater than or equal to zero")
    check_context(context)
    with opened(filename, b"rb", use_include_path) as stream:
        if offset > 0 and not stream.seek(offset):
            refuse_position(offset)
        return stream.read_rest(-1 if maxlen is None else maxlen) or empty_string()


@builtin
def zif_file(filename: Path, flags: int = 0, context: Nullable[Resource] = None) -> ZendArray:
    if not 0 <= flags <= _ALL_FILE_FLAGS:
        raise Refusal(f"'{flags}' flag is not supported")
    check_context(context)
    with opened(filename, b"rb", bool(flags & FILE_USE_INCLUDE_PATH)) as stream:
        *lines, last = stream.read_rest().split(b"\n")
    if flags & FILE_IGNORE_NEW_LINES:
        lines = [line.removesuffix(b"\r") for line in lines]
    else:
        lines = [line + b"\n" for line in lines]
    if flags & FILE_SKIP_EMPTY_LINES:
        lines = [line for line in lines if line]
    return new_list([*lines, last] if last else lines)


@builtin(failure=False)
def zif_readfile(
    filename: Path, use_include_path: bool = False, context: Nullable[Resource] = None
) -> int | bool:
    check_context(context)
    with opened(filename, b"rb", use_include_path) as stream:
        return _copy_rest(stream, OutputStream())


@builtin
def zif_file_put_contents(
    filename: Path, data: Zval, flags: int = 0, context: Nullable[Resource] = None
) -> int | bool:
    source = stream_of(data.value) if data.type == IS_RESOURCE else None
    check_context(context)
    if flags & LOCK_EX and not flags & FILE_APPEND and scheme_of(filename) != b"file":
        raise Refusal("Exclusive locks may only be set for regular files")
    mode = b"ab" if flags & FILE_APPEND else b"wb"
    with opened(filename, mode, bool(flags & FILE_USE_INCLUDE_PATH)) as stream:
        if source is not None:
            return _copy_rest(source, stream)
        if data.type == IS_OBJECT and b"__tostring" not in data.value.ce.function_table:
            return False
        pieces = data.value.values() if data.type == IS_ARRAY else [data]
        content = b"".join([zval_get_bytes(piece) for piece in pieces])
        written = stream.write(content)
    if written != len(content):
        reason = "possibly out of free disk space"
        raise Refusal(f"Only {written} of {len(content)} bytes written, {reason}")
    return written


@builtin
def zif_copy(source_file: Path, destination_file: Path, context: Resource | None = None) -> bool:
    check_context(context)
    source, destination = status_of(source_file), status_of(destination_file)
    if source is not None:
        for ordinal, status in (("first", source), ("second", destination)):
            if status is not None and stat.S_ISDIR(status[stat.ST_MODE]):
                raise Refusal(f"The {ordinal} argument to copy() function cannot be a directory")
        if source == destination:
            return False
    with opened(source_file, b"rb") as reader, opened(destination_file, b"wb") as writer:
        original, copy = _seekable_file(reader), _seekable_file(writer)
        if original is None or copy is None:
            return _copy_rest(reader, writer) is not False
        try:
            copy.copy_from(original)
        except OSError:
            return False
        return True


def _seekable_file(stream: Stream) -> DiskFile | None:
    file = stream.file if isinstance(stream, FileStream) else None
    return file if isinstance(file, DiskFile) and file.seekable else None


def _copy_rest(source: Stream, target: Stream) -> int | bool:
    total = 0
    while piece := source.read(_PIECE):
        if target.write(piece) != len(piece):
            return False
        total += len(piece)
    return total
