"""The hashes of files."""

from __future__ import annotations

from zdbg.vm.stdlib.builtin.declarations import Path, builtin
from zdbg.vm.stdlib.encodings.digests import zif_hash, zif_md5, zif_sha1
from zdbg.vm.stdlib.files.wrappers import opened


def _content(filename: bytes) -> bytes:
    with opened(filename, b"rb") as stream:
        return stream.read_rest()


@builtin
def zif_md5_file(filename: Path, raw_output: bool = False) -> bytes:
    return zif_md5(_content(filename), raw_output)


@builtin
def zif_sha1_file(filename: Path, raw_output: bool = False) -> bytes:
    return zif_sha1(_content(filename), raw_output)


@builtin
def zif_hash_file(algo: bytes, filename: Path, raw_output: bool = False) -> bytes:
    return zif_hash(algo, _content(filename), raw_output)
