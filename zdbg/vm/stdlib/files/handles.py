"""The functions on an open stream."""

from __future__ import annotations

import os
from typing import NoReturn

from zdbg.vm.runtime.operations.conversions import convert_to_string
from zdbg.vm.stdlib.builtin import IntConstant, Path, Refusal, alias, builtin
from zdbg.vm.stdlib.builtin.declarations import SharedRef
from zdbg.vm.stdlib.builtin.parameters import only_counts, refuse_count
from zdbg.vm.stdlib.files.directories import DirectoryStream
from zdbg.vm.stdlib.files.nameless import NamelessFile
from zdbg.vm.stdlib.files.plain import FileStream
from zdbg.vm.stdlib.files.stream import Stream, stream_of
from zdbg.vm.stdlib.files.wrappers import check_context, open_resource
from zdbg.vm.stdlib.strings.common import empty_string, require_string
from zdbg.vm.stdlib.strings.printf import php_sprintf, php_vsprintf
from zdbg.vm.stdlib.strings.scanning import zif_sscanf
from zdbg.vm.values.native import Native
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.zval import Zval

SEEK_SET: IntConstant = 0
SEEK_CUR: IntConstant = 1
SEEK_END: IntConstant = 2

_POSITIVE_LENGTH = "Length parameter must be greater than 0"


@builtin(failure=False)
def zif_fopen(
    filename: Path, mode: bytes, use_include_path: bool = False, context: Resource | None = None
) -> Resource:
    check_context(context)
    return open_resource(filename, mode, use_include_path)


@builtin
def zif_tmpfile() -> Resource:
    return Resource(FileStream(NamelessFile(), os.O_RDWR), "stream")


@builtin(failure=False)
def zif_fclose(fp: Resource) -> bool:
    if isinstance(stream_of(fp), DirectoryStream):
        raise Refusal(f"{fp.handle} is not a valid stream resource")
    fp.close()
    return True


@builtin(failure=False)
def zif_feof(fp: Resource) -> bool:
    return stream_of(fp).at_end


@builtin(failure=False)
def zif_fgetc(fp: Resource) -> bytes | bool:
    return stream_of(fp).read(1) or False


@builtin(failure=False)
def zif_fgets(fp: Resource, length: int | None = None) -> bytes | bool:
    stream = stream_of(fp)
    if length is None:
        return stream.read_line() or False
    if length <= 0:
        raise Refusal(_POSITIVE_LENGTH)
    require_string(1, length)
    return stream.read_line(length - 1) or False


@builtin(failure=False)
def zif_fread(fp: Resource, length: int) -> bytes:
    stream = stream_of(fp)
    if length <= 0:
        raise Refusal(_POSITIVE_LENGTH)
    require_string(1, length)
    return stream.read(length)


@builtin(failure=False)
def zif_stream_get_contents(source: Resource, maxlen: int = -1, offset: int = -1) -> Native:
    stream = stream_of(source)
    if offset >= 0 and offset != stream.position:
        forwards = 0 <= stream.position < offset
        if forwards and not stream.seek(offset - stream.position, SEEK_CUR):
            refuse_position(offset)
        if offset < stream.position and not stream.seek(offset):
            refuse_position(offset)
    return stream.read_rest(maxlen) or empty_string()


def refuse_position(offset: int) -> NoReturn:
    raise Refusal(f"Failed to seek to position {offset} in the stream")


@builtin(failure=False)
def zif_fwrite(fp: Resource, str: bytes, length: int | None = None) -> int:
    data = str if length is None else str[: max(length, 0)]
    return stream_of(fp).write(data) if data else 0


zif_fputs = alias(zif_fwrite)


def _check_stream_and_format(count: int) -> None:
    if count < 2:
        refuse_count()


@builtin(failure=False, check_count=_check_stream_and_format)
def zif_fprintf(stream: Resource, format: Zval, *args: Zval) -> int | bool:
    target = stream_of(stream)
    convert_to_string(format)
    return _write_formatted(target, php_sprintf(format.value.val, args))


@builtin(failure=False, check_count=only_counts(3))
def zif_vfprintf(stream: Resource, format: Zval, args: Zval) -> int | bool:
    return _write_formatted(stream_of(stream), php_vsprintf(format, args))


def _write_formatted(stream: Stream, text: bytes | None) -> int | bool:
    if text is None:
        return False
    stream.write(text)
    return len(text)


@builtin
def zif_fscanf(stream: Resource, format: bytes, *vars: SharedRef) -> Native:
    line = stream_of(stream).read_line()
    return False if line is None else zif_sscanf(line, format, *vars)


@builtin(failure=False)
def zif_fflush(fp: Resource) -> bool:
    stream_of(fp)  # nothing written is held back
    return True


@builtin(failure=False)
def zif_ftruncate(fp: Resource, size: int) -> bool:
    if size < 0:
        return False
    if (done := stream_of(fp).truncate(size)) is None:
        raise Refusal("Can't truncate this stream!")
    return done


@builtin(failure=False)
def zif_ftell(fp: Resource) -> int | bool:
    position = stream_of(fp).position
    return False if position == -1 else position


@builtin(failure=False)
def zif_fseek(fp: Resource, offset: int, whence: int = SEEK_SET) -> int:
    return 0 if stream_of(fp).seek(offset, whence) else -1


@builtin(failure=False)
def zif_rewind(fp: Resource) -> bool:
    return stream_of(fp).seek(0)
