"""Room on Python's C stack, for callbacks that nest deeply.

A callback that is reached through C, as from a `map` or a constructor, uses that stack. From 3.12
on Python limits it apart from `sys.setrecursionlimit`, and only its C API moves that limit.
"""

from __future__ import annotations

import ctypes
import resource
from contextlib import suppress

#: Linux keeps at least 128 MB free for the stack to grow into.
_STACK_BYTES = 120 << 20
_C_CALLS_PER_LEVEL = 12


def make_room(levels: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    if 0 <= soft < _STACK_BYTES:
        size = min(_STACK_BYTES, hard) if hard >= 0 else _STACK_BYTES
        with suppress(ValueError, OSError):  # macOS fixes the size when a program starts
            resource.setrlimit(resource.RLIMIT_STACK, (size, hard))
    python = ctypes.pythonapi
    if hasattr(python, "_Py_InitializeRecursionLimits"):  # 3.14 and later measure the stack
        python.PyThreadState_Get.restype = ctypes.c_void_p
        python._Py_InitializeRecursionLimits(ctypes.c_void_p(python.PyThreadState_Get()))
    else:  # earlier ones count calls, and each one that is left allows one more
        for _ in range(levels * _C_CALLS_PER_LEVEL):
            python.Py_LeaveRecursiveCall()
