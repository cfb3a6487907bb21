"""Puts a fault in zdbg itself into words."""

from __future__ import annotations

import os


def describe_fault(fault: BaseException) -> str:
    """One line, or the whole traceback if ZDBG_TRACEBACK is set."""
    if os.environ.get("ZDBG_TRACEBACK"):
        import traceback

        return "".join(traceback.format_exception(fault, limit=-12)).rstrip()
    if isinstance(fault, MemoryError):
        return "out of memory"
    if isinstance(fault, OSError) and fault.strerror:
        return fault.strerror
    place = fault.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    where = f" in {place.tb_frame.f_code.co_name}" if place else ""
    return f"internal fault{where}: {str(fault) or type(fault).__name__}"
