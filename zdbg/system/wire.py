"""Messages on a pipe. Nothing is read ahead, so any fork can take the next one."""

from __future__ import annotations

import os
from _pickle import dumps, loads  # `pickle` would add a slow twin in Python to every start
from typing import Any

_HEADER = 8


def send(descriptor: int, message: object) -> None:
    payload = dumps(message, protocol=-1)
    unsent = memoryview(len(payload).to_bytes(_HEADER) + payload)
    while unsent:
        unsent = unsent[os.write(descriptor, unsent) :]


def receive(descriptor: int) -> Any:
    """Raises EOFError once every writer has gone."""
    return loads(_read(descriptor, int.from_bytes(_read(descriptor, _HEADER))))


def _read(descriptor: int, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        chunk = os.read(descriptor, min(size - len(data), 1 << 20))
        if not chunk:
            raise EOFError
        data += chunk
    return data
