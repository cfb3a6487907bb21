"""Calls out of the engine, for a debugger. What is not probed costs nothing."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from types import CodeType, FrameType
from typing import Any, TypeAlias

from zdbg.vm.specialiser.exact import unprobed_code
from zdbg.vm.specialiser.hot import source_code
from zdbg.vm.specialiser.routing import router
from zdbg.vm.specialiser.store import derived
from zdbg.vm.specialiser.table import handler_code, specialisations
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.opline import Op

Probe: TypeAlias = Callable[[FrameType], None]

_callbacks: dict[CodeType, Mapping[int, Probe]] = {}


def _probe(line: int) -> None:
    frame = sys._getframe(1)
    if callback := _callbacks[frame.f_code].get(line):
        callback(frame)


def set_probes(function: Callable[..., Any], probes: Mapping[int, Probe]) -> None:
    """From its next call on, `function` calls back before each of these lines."""
    if function.__code__ in _callbacks:
        _callbacks[function.__code__] = {}  # a frame may still be running it
    if function not in specialisations:
        source_code.setdefault(function, function.__code__)
    if probes:
        function.__globals__["_probe"] = _probe
        function.__code__ = _probed_code(function, sorted(probes))
        _callbacks[function.__code__] = dict(probes)
    else:
        function.__code__ = unprobed_code(function)
    router.set_probed(function, bool(probes))


def _probed_code(function: Callable[..., Any], lines: list[int]) -> CodeType:
    if spec := specialisations.get(function):
        return handler_code(spec, True, tuple(lines))
    entry = "-".join([function.__module__, function.__name__, *map(str, lines)])
    source = function.__globals__["__file__"]
    return derived(entry, "derive.probed_code", function, lines, source=source)[0]


def code_lines(function: Callable[..., Any]) -> list[int]:
    """The lines that can be probed, the entry first. A handler has those for its operand kinds."""
    spec = specialisations.get(function)
    code = handler_code(spec, True) if spec else source_code.get(function, function.__code__)
    lines = dict.fromkeys(line for _, _, line in code.co_lines())
    found = [line for line in lines if line and line != code.co_firstlineno]
    return found if spec else sorted(found)


def set_trap(opline: Op, callback: Callable[[ExecuteData], None] | None) -> None:
    """Calls back before the handler of one opline, each time that it runs."""

    def trap(execute_data: ExecuteData) -> int:
        assert callback is not None
        callback(execute_data)
        return opline.handler(execute_data)

    trap.__code__ = trap.__code__.replace(co_filename="<trap>")
    router.set_trap(opline, trap if callback else None)


def allow_fusion(allowed: bool) -> None:
    """While it is off, every opline runs as a call of its own handler."""
    router.allow_fusion(allowed)


def forget_fused_code() -> None:
    """Call this after changing a literal or an opline."""
    if router.fuser is not None:
        router.start_fusing()


def follow_calls(followed: bool) -> None:
    """While it is on, the engine is exact: for a debugger that steps through its functions."""
    router.follow_calls(followed)
