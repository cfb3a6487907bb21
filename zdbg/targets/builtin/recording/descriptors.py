"""Passes the run's open files from one process to the next."""

from __future__ import annotations

import _socket  # `socket` takes several milliseconds to import
import struct

from zdbg.system.wire import receive, send
from zdbg.vm.outside import outside

#: Linux takes at most 253 descriptors in one message.
_BATCH = 200


class DescriptorPipe:
    def __init__(self) -> None:
        self._giving, self._taking = _socket.socketpair()

    def give(self) -> None:
        table = outside.descriptors
        send(self._giving.fileno(), (list(table.held), table.kept))
        descriptors = list(table.held.values())
        for start in range(0, len(descriptors), _BATCH):
            batch = descriptors[start : start + _BATCH]
            rights = _socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack(f"{len(batch)}i", *batch)
            self._giving.sendmsg([b"."], [rights])

    def take(self) -> None:
        table = outside.descriptors
        table.release_all()
        keys, table.kept = receive(self._taking.fileno())
        for start in range(0, len(keys), _BATCH):
            _, [(_, _, packed)], _, _ = self._taking.recvmsg(1, _socket.CMSG_SPACE(4 * _BATCH))
            descriptors = memoryview(packed).cast("i")
            table.held.update(zip(keys[start : start + _BATCH], descriptors, strict=True))
