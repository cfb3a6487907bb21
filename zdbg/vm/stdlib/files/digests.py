"""The hashes of files."""

from __future__ import annotations

from zdbg.vm.stdlib.builtin.declarations import Path, builtin
from zdbg.vm.stdlib.encodings.digests import algorithm, show_digest
from zdbg.vm.stdlib.files.wrappers import opened


def _digest(algo: bytes, filename: bytes, raw: bool) -> bytes:
    digest = algorithm(algo)
    with opened(filename, b"rb") as stream:
        return show_digest(stream.summarise(digest), raw)


@builtin
def zif_md5_file(filename: Path, raw_output: bool = False) -> bytes:
    return _digest(b"md5", filename, raw_output)


@builtin
def zif_sha1_file(filename: Path, raw_output: bool = False) -> bytes:
    return _digest(b"sha1", filename, raw_output)


@builtin
def zif_hash_file(algo: bytes, filename: Path, raw_output: bool = False) -> bytes:
    return _digest(algo, filename, raw_output)
