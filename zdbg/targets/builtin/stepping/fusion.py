"""Fused code runs many oplines in one call, so it is off while each must be seen by itself."""

from __future__ import annotations

from typing import Literal

from zdbg.vm.specialiser.probes import allow_fusion, follow_calls

_objections: set[str] = set()


def forbid_fusion(reason: Literal["tracing", "watching"], forbidden: bool) -> None:
    if reason == "tracing":
        follow_calls(forbidden)
    was_allowed = not _objections
    _objections.add(reason) if forbidden else _objections.discard(reason)
    if was_allowed == bool(_objections):
        allow_fusion(not _objections)
