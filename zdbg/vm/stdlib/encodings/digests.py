"""Checksums and hashes."""

from __future__ import annotations

import hashlib
import re
import zlib
from collections.abc import Callable, Iterable
from functools import partial, reduce
from itertools import chain

from zdbg.vm.constants import IS_STRING
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.operations.conversions import zend_zval_type_name
from zdbg.vm.stdlib.builtin import (
    Refusal,
    builtin,
)
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import new_list
from zdbg.vm.values.string import cstr
from zdbg.vm.values.zval import Zval

_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_WORD = 0xFFFFFFFF


def _running(checksum: Callable[[bytes, int], int], start: int, pieces: Iterable[bytes]) -> bytes:
    return reduce(lambda value, piece: checksum(piece, value), pieces, start).to_bytes(4)


def _crc32_bzip2(pieces: Iterable[bytes]) -> bytes:
    """What PHP calls "crc32": the usual one with every byte mirrored."""
    mirrored = (piece.translate(_REVERSED_BITS) for piece in pieces)
    return _running(zlib.crc32, 0, mirrored).translate(_REVERSED_BITS)


def _fnv(size: int, xor_first: bool, pieces: Iterable[bytes]) -> bytes:
    value, prime = (0x811C9DC5, 0x1000193) if size == 4 else (0xCBF29CE484222325, 0x100000001B3)
    mask = (1 << 8 * size) - 1
    for byte in chain.from_iterable(pieces):
        value = ((value ^ byte) * prime if xor_first else value * prime ^ byte) & mask
    return value.to_bytes(size)


def _one_at_a_time(pieces: Iterable[bytes]) -> bytes:
    """PHP 7.0 mixes the result after every piece, so it matters how the data is divided."""
    value = 0
    for piece in pieces:
        for byte in piece:
            value = (value + byte) * 1025 & _WORD
            value ^= value >> 6
        value = value * 9 & _WORD
        value = (value ^ value >> 11) * 32769 & _WORD
    return value.to_bytes(4)


_CHECKSUMS: dict[str, Callable[[Iterable[bytes]], bytes]] = {
    "adler32": partial(_running, zlib.adler32, 1),
    "crc32": _crc32_bzip2,
    "crc32b": partial(_running, zlib.crc32, 0),
    "fnv132": partial(_fnv, 4, False),
    "fnv1a32": partial(_fnv, 4, True),
    "fnv164": partial(_fnv, 8, False),
    "fnv1a64": partial(_fnv, 8, True),
    "joaat": _one_at_a_time,
}
_HASHES = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512"]
_HASHES += hashlib.algorithms_available & {"ripemd160"}
_LEFT_OUT = (
    r"md[24]|ripemd(128|160|256|320)|whirlpool|snefru(256)?|gost(-crypto)?"
    r"|tiger(128|160|192),[34]|haval(128|160|192|224|256),[345]"
)


def show_digest(digest: bytes, raw: bool) -> bytes:
    return digest if raw else digest.hex().encode()


@builtin
def zif_crc32(str: bytes) -> int:
    return zlib.crc32(str)


@builtin
def zif_md5(str: bytes, raw_output: bool = False) -> bytes:
    return show_digest(hashlib.md5(str, usedforsecurity=False).digest(), raw_output)


@builtin
def zif_sha1(str: bytes, raw_output: bool = False) -> bytes:
    return show_digest(hashlib.sha1(str, usedforsecurity=False).digest(), raw_output)


def algorithm(algo: bytes) -> Callable[[Iterable[bytes]], bytes]:
    name = algo.lower().decode("latin-1")
    if name in _CHECKSUMS:
        return _CHECKSUMS[name]
    if name not in _HASHES:
        if re.fullmatch(_LEFT_OUT, name):
            hooks.note(f"PHP has the hashing algorithm {name}, but zdbg does not provide it")
        raise Refusal(f"Unknown hashing algorithm: {cstr(algo)}")
    return partial(_hash, name)


def _hash(name: str, pieces: Iterable[bytes]) -> bytes:
    state = hashlib.new(name, usedforsecurity=False)
    for piece in pieces:
        state.update(piece)
    return state.digest()


@builtin
def zif_hash(algo: bytes, data: bytes, raw_output: bool = False) -> bytes:
    return show_digest(algorithm(algo)([data]), raw_output)


@builtin
def zif_hash_algos(*_: Zval) -> ZendArray:
    return new_list(name.encode() for name in [*_HASHES, *_CHECKSUMS])


@builtin
def zif_hash_hmac(algo: bytes, data: bytes, key: bytes, raw_output: bool = False) -> bytes:
    digest = algorithm(algo)
    block = 4 if algo.lower().decode() in _CHECKSUMS else 128 if len(digest([])) > 32 else 64
    key = (digest([key])[:block] if len(key) > block else key).ljust(block, b"\0")
    inner, outer = (bytes(byte ^ pad for byte in key) for pad in (0x36, 0x5C))
    return show_digest(digest([outer, digest([inner, data])]), raw_output)


@builtin
def zif_hash_equals(known_string: Zval, user_string: Zval) -> bool:
    for name, arg in ("known_string", known_string), ("user_string", user_string):
        if arg.type != IS_STRING:
            raise Refusal(f"Expected {name} to be a string, {zend_zval_type_name(arg)} given")
    return known_string.value.val == user_string.value.val
