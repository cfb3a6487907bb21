"""The hashes of files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from zdbg.vm.stdlib.builtin.declarations import Path, builtin
from zdbg.vm.stdlib.encodings.digests import algorithm, show_digest
from zdbg.vm.stdlib.files.wrappers import opened

#: How much PHP hashes at a time, which shows in the result of joaat.
_PIECE = 1024


def _divided(pieces: Iterable[bytes]) -> Iterator[bytes]:
    return (data[at : at + _PIECE] for data in pieces for at in range(0, len(data), _PIECE))


def _digest(algo: bytes, filename: bytes, raw: bool) -> bytes:
    digest = algorithm(algo)
    with opened(filename, b"rb") as stream:
        return show_digest(stream.summarise(lambda pieces: digest(_divided(pieces))), raw)


@builtin
def zif_md5_file(filename: Path, raw_output: bool = False) -> bytes:
    return _digest(b"md5", filename, raw_output)


@builtin
def zif_sha1_file(filename: Path, raw_output: bool = False) -> bytes:
    return _digest(b"sha1", filename, raw_output)


@builtin
def zif_hash_file(algo: bytes, filename: Path, raw_output: bool = False) -> bytes:
    return _digest(algo, filename, raw_output)
