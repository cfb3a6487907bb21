"""Watches the engine's own instanceof_function."""

from __future__ import annotations

import sys
from contextlib import suppress
from types import FrameType

from zdbg.php.engine import InstanceofStep
from zdbg.vm.runtime.core.instanceof import (
    instanceof_class,
    instanceof_function,
    instanceof_interface,
)
from zdbg.vm.structures.class_entry import ClassEntry


class _TooLong(Exception):
    pass


def instanceof_steps(ce: ClassEntry, wanted: ClassEntry, most: int) -> list[InstanceofStep]:
    watched = [f.__code__ for f in (instanceof_function, instanceof_interface, instanceof_class)]
    steps: list[InstanceofStep] = []
    depth = comparisons = 0

    def watch(frame: FrameType, event: str, _: object) -> None:
        nonlocal depth, comparisons
        if frame.f_code not in watched or event not in ("call", "return"):
            return
        depth += 1 if event == "call" else -1
        if event == "call":
            subject = frame.f_locals["instance_ce"]
            steps.append(InstanceofStep(depth, subject, frame.f_code.co_name))
            while subject is not None and frame.f_code is instanceof_class.__code__:
                steps.append(InstanceofStep(depth + 1, subject))
                comparisons += 1
                subject = None if subject is wanted else subject.parent
            if comparisons > most:
                raise _TooLong

    sys.setprofile(watch)
    with suppress(_TooLong):
        instanceof_function(ce, wanted)
    sys.setprofile(None)
    return steps
