"""Hexadecimal and base64."""

from __future__ import annotations

import binascii
import itertools
import re

from zdbg.vm.stdlib.builtin import (
    Refusal,
    builtin,
)
from zdbg.vm.stdlib.strings.common import until_nul


@builtin
def zif_bin2hex(data: bytes) -> bytes:
    return binascii.hexlify(data)


@builtin
def zif_hex2bin(data: bytes) -> bytes:
    if len(data) % 2:
        raise Refusal("Hexadecimal input string must have an even length")
    try:
        return binascii.unhexlify(data)
    except binascii.Error:
        raise Refusal("Input string must be hexadecimal string") from None


@builtin
def zif_base64_encode(str: bytes) -> bytes:
    return binascii.b2a_base64(str, newline=False)


@builtin
def zif_base64_decode(str: bytes, strict: bool = False) -> bytes | bool:
    """Skips foreign bytes, or if strict only white space. Padding may be missing or too long."""
    if strict:
        text = str.translate(None, b" \t\r\n")
        if not re.fullmatch(rb"[A-Za-z0-9+/]*=*", text):
            return False
    else:
        text = re.sub(rb"[^A-Za-z0-9+/=]+", b"", until_nul(str))
    padded_runs = text.split(b"=")[:-1]
    if any(length % 4 == 1 for length in itertools.accumulate(map(len, padded_runs))):
        return False
    digits = text.replace(b"=", b"")
    return binascii.a2b_base64((digits[:-1] if len(digits) % 4 == 1 else digits) + b"==")
