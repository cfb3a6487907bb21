"""parse_url, which guesses more than it validates."""

from __future__ import annotations

import re
from typing import NoReturn, TypeAlias

from zdbg.vm.runtime.operations.numeric import strtol
from zdbg.vm.stdlib.builtin import (
    IntConstant,
    Refusal,
    builtin,
)
from zdbg.vm.stdlib.strings.common import until_nul
from zdbg.vm.values.native import Native, new_map

PHP_URL_SCHEME: IntConstant = 0
PHP_URL_HOST: IntConstant = 1
PHP_URL_PORT: IntConstant = 2
PHP_URL_USER: IntConstant = 3
PHP_URL_PASS: IntConstant = 4
PHP_URL_PATH: IntConstant = 5
PHP_URL_QUERY: IntConstant = 6
PHP_URL_FRAGMENT: IntConstant = 7

_COMPONENTS = b"scheme host port user pass path query fragment".split()
_MASK_CONTROLS = bytes.maketrans(bytes([*range(32), 127]), b"_" * 33)

_Parts: TypeAlias = dict[bytes, bytes | int]


@builtin
def zif_parse_url(url: bytes, component: int = -1) -> Native:
    parts: _Parts = {}
    rest = _take_scheme_and_host(url, parts)
    if rest is not None:
        _take_path(rest, parts)
    if component >= len(_COMPONENTS):
        raise Refusal(f"Invalid URL component identifier {component}")
    found = {name: _printable(parts[name]) for name in _COMPONENTS if name in parts}
    return new_map(found) if component < 0 else found.get(_COMPONENTS[component])


def _printable(part: bytes | int) -> bytes | int:
    return part if isinstance(part, int) else part.translate(_MASK_CONTROLS)


def _malformed() -> NoReturn:
    raise Refusal("")


def _take_scheme_and_host(url: bytes, parts: _Parts) -> bytes | None:
    """Gives what follows them, if anything does. The first colon ends a scheme or starts a port."""
    scheme, colon, rest = url.partition(b":")
    if not colon:
        return _take_host(url[2:], parts) if url.startswith(b"//") else url
    if not re.fullmatch(rb"[A-Za-z0-9+.-]+", scheme):
        in_path = scheme and (not rest or re.search(rb"[?#\0]", scheme))
        return url if in_path else _take_host_with_port(url, rest, parts)
    if re.match(rb"\d{1,5}(?![^/\0])", rest):
        return _take_host_with_port(url, rest, parts)
    parts[b"scheme"] = scheme
    if not until_nul(rest):
        return None
    if scheme.lower() == b"file" and rest.startswith(b"///"):
        return rest[3:] if rest[4:5] == b":" else rest[2:]  # file:///c:/ names a drive
    return _take_host(rest[2:], parts) if rest.startswith(b"//") else rest


def _take_host_with_port(url: bytes, after_colon: bytes, parts: _Parts) -> bytes | None:
    if port := re.match(rb"\d{1,5}(?![^/\0])", after_colon):
        parts[b"port"] = _port(port[0])
    elif not until_nul(after_colon):
        _malformed()
    elif not url.startswith(b"//"):
        return url
    return _take_host(url.removeprefix(b"//"), parts)


def _port(text: bytes) -> int:
    if len(text) > 5 or not 0 < strtol(text) <= 65535:
        _malformed()
    return strtol(text)


def _take_host(text: bytes, parts: _Parts) -> bytes | None:
    authority = re.split(rb"/" if b"/" in text else rb"[?#]", text, maxsplit=1)[0]
    login, at, host = authority.rpartition(b"@")
    if at:
        parts[b"user"], colon, password = login.partition(b":")
        if colon:
            parts[b"pass"] = password
    if b":" in host and not (host.startswith(b"[") and host.endswith(b"]")):
        host, _, port = host.rpartition(b":")
        if port and b"port" not in parts:
            parts[b"port"] = _port(port)
    if not host:
        _malformed()
    parts[b"host"] = host
    return text[len(authority) :] or None


def _take_path(text: bytes, parts: _Parts) -> None:
    """Empty parts are left out, except a path that is all there is."""
    rest, _, fragment = text.partition(b"#")
    path, _, query = rest.partition(b"?")
    for name, part in (b"path", path), (b"query", query), (b"fragment", fragment):
        if part or (name == b"path" and not text):
            parts[name] = part
