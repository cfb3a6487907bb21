"""The script's standard input, output and error, and php://output."""

from __future__ import annotations

from functools import partial

from zdbg.vm.hooks import hooks
from zdbg.vm.outside import READS_INPUT, outside
from zdbg.vm.runtime.request.output import OG, php_output_write
from zdbg.vm.stdlib.builtin import LazyConstant
from zdbg.vm.stdlib.files.stream import CHUNK_SIZE, Stream
from zdbg.vm.values.resource import Resource


class StandardStream(Stream):
    """It is taken for a pipe, whatever zdbg's own descriptor is."""

    def __init__(self, descriptor: int) -> None:
        super().__init__()
        self._descriptor = descriptor

    def fetch(self, size: int) -> bytes:
        if self._descriptor:
            return b""
        try:
            data = outside.commit(READS_INPUT, b"", hooks.read, min(size, CHUNK_SIZE))
        except OSError:
            data = b""
        self.fetched_all = not data
        return data

    def store(self, data: bytes) -> int:
        if not self._descriptor:
            return 0
        try:
            hooks.write(self._descriptor, data)
        except OSError:
            return 0
        return len(data)

    def truncate(self, size: int) -> bool:
        return False


class _Original(StandardStream):
    """A constant's stream, which holds the descriptor itself and not a copy."""

    def close(self) -> None:
        OG.replaced[self._descriptor] = None


class _Copy(Stream):
    """Of a descriptor that a stream of the script's has taken."""

    def __init__(self, holder: Stream) -> None:
        super().__init__()
        self._holder, holder.is_shared = holder, True

    def fetch(self, size: int) -> bytes:
        data = self._holder.fetch(size)
        self.fetched_all = not data
        return data

    def store(self, data: bytes) -> int:
        return self._holder.store_unseen(data)


def copy_of(descriptor: int) -> Stream | None:
    """What php://stdout and its kin open. None if the descriptor is closed."""
    if descriptor not in OG.replaced:
        return StandardStream(descriptor)
    holder = OG.replaced[descriptor]
    return _Copy(holder) if isinstance(holder, Stream) else None


def take_descriptor(stream: Stream) -> Stream:
    """A new file gets the lowest free one, which is how a daemon sends its output to a log."""
    if free := [descriptor for descriptor, holder in OG.replaced.items() if holder is None]:
        OG.replaced[min(free)] = stream
    return stream


class OutputStream(Stream):
    """Writes as `echo` does, through the output buffers."""

    def store(self, data: bytes) -> int:
        php_output_write(data)
        return len(data)


def _standard_resource(descriptor: int) -> Resource:
    """Start-up leaves the first three handles free for these."""
    last_handle, Resource.last_handle = Resource.last_handle, descriptor
    resource = Resource(_Original(descriptor), "stream")
    Resource.last_handle = last_handle
    return resource


STDIN: LazyConstant = partial(_standard_resource, 0)
STDOUT: LazyConstant = partial(_standard_resource, 1)
STDERR: LazyConstant = partial(_standard_resource, 2)
