"""Variables that are static in PHP's C files, and so have no name in a stripped program.

Each is found among the addresses that a short exported function mentions, by what lies there.
"""

from __future__ import annotations

from collections.abc import Callable

from zdbg.targets.native.values.memory import Memory

_CODE_BYTES = 160
#: A variable lies in the program's own data.
_REACH = 1 << 28


def mentioned(memory: Memory, function: int, fits: Callable[[int], bool]) -> int:
    """The first address that fits, or 0. Instructions are not decoded: any four bytes may be one.

    On x86-64 they count from the instruction's end, where a byte may follow, or else from zero.
    """
    code = memory.read(function, _CODE_BYTES)
    for end in range(4, len(code) + 1):
        number = int.from_bytes(code[end - 4 : end], "little", signed=True)
        for address in function + end + number, function + end + number + 1, number:
            is_near = 0 < address - function < _REACH and not address & 7
            if is_near and memory.can_read(address) and fits(address):
                return address
    return 0
