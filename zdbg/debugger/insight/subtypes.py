"""Two ways to tell whether one class is a subtype of another: Zend's walk, and HotSpot's table."""

from __future__ import annotations

import sys
from contextlib import suppress
from itertools import zip_longest
from types import FrameType

from zdbg.php.names import class_name
from zdbg.vm.constants import ZEND_ACC_INTERFACE
from zdbg.vm.runtime.core.instanceof import (
    instanceof_class,
    instanceof_function,
    instanceof_interface,
)
from zdbg.vm.structures.class_entry import ClassEntry

_MOST_LINES = 40
#: Zend's walk doubles with each interface that extends another.
_MOST_COMPARISONS = 50_000


class Check:
    def __init__(self, title: str) -> None:
        self.lines = [title]
        self.comparisons = 0
        #: None if the check was given up.
        self.answer: bool | None = None

    def say(self, depth: int, text: str) -> None:
        if len(self.lines) <= _MOST_LINES:
            self.lines.append("  " * depth + (text if len(self.lines) < _MOST_LINES else "..."))

    def compare(self, depth: int, ce: ClassEntry, wanted: ClassEntry, where: str = "") -> bool:
        self.comparisons += 1
        verdict = "yes" if ce is wanted else "no"
        self.say(depth, f"{where}{class_name(ce)} == {class_name(wanted)}?  {verdict}")
        return ce is wanted

    @property
    def verdict(self) -> str:
        answer = {None: "given up", True: "true", False: "false"}[self.answer]
        return f"{answer}, after {self.comparisons:,} comparison{'s' * (self.comparisons != 1)}"


class _TooLong(Exception):
    pass


def zend_check(ce: ClassEntry, wanted: ClassEntry) -> Check:
    """Watches the engine's own instanceof_function. For a process that will be thrown away."""
    check, depth = Check("Zend: a walk over interfaces and parents"), 0
    watched = [f.__code__ for f in (instanceof_function, instanceof_interface, instanceof_class)]

    def watch(frame: FrameType, event: str, _: object) -> None:
        nonlocal depth
        if frame.f_code not in watched or event not in ("call", "return"):
            return
        depth += 1 if event == "call" else -1
        if event == "call":
            subject = frame.f_locals["instance_ce"]
            check.say(depth, f"{frame.f_code.co_name} ({class_name(subject)})")
            if frame.f_code is instanceof_class.__code__:
                any(check.compare(depth + 1, it, wanted) for it in reversed(_lineage(subject)))
            if check.comparisons > _MOST_COMPARISONS:
                raise _TooLong

    sys.setprofile(watch)
    with suppress(_TooLong):
        check.answer = instanceof_function(ce, wanted)
    sys.setprofile(None)
    return check


def table_check(ce: ClassEntry, wanted: ClassEntry) -> Check:
    """A JVM makes the table and the list once, as it loads the class."""
    check, name = Check("HotSpot: a table of supertypes by depth"), class_name(ce)
    table = [] if _is_interface(ce) else _lineage(ce)
    if _is_interface(wanted):
        interfaces = _interfaces(ce)
        check.say(1, "an interface has no one depth, so")
        check.say(1, "a flat list is searched instead")
        check.say(1, f"list of {name}: {_names(interfaces)}")
        check.answer = any(check.compare(1, it, wanted) for it in interfaces)
        return check
    depth = len(_lineage(wanted)) - 1
    check.say(1, f"table of {name}: {_names(table)}")
    check.say(1, f"{class_name(wanted)} has depth {depth}")
    if depth < len(table):
        check.answer = check.compare(1, table[depth], wanted, f"table[{depth}]: ")
    else:
        check.say(1, f"table[{depth}] is empty:  no")
        check.answer, check.comparisons = False, 1
    return check


def side_by_side(ce: ClassEntry, wanted: ClassEntry) -> str:
    walk, lookup = zend_check(ce, wanted), table_check(ce, wanted)
    rows = [*zip_longest(walk.lines, lookup.lines, fillvalue=""), (walk.verdict, lookup.verdict)]
    width = max(len(left) for left, _ in rows)
    lines = [f"{left:<{width}}  |  {right}".rstrip() for left, right in rows]
    heading = (
        f"{class_name(ce)} is {'' if lookup.answer else 'not '}a subtype of {class_name(wanted)}."
    )
    return "".join(f"{line}\n" for line in [heading, *lines])


def _is_interface(ce: ClassEntry) -> bool:
    return bool(ce.ce_flags & ZEND_ACC_INTERFACE)


def _lineage(ce: ClassEntry) -> list[ClassEntry]:
    """From the topmost parent, at depth 0, down to the class."""
    lineage = [ce]
    while (parent := lineage[-1].parent) is not None:
        lineage.append(parent)
    return lineage[::-1]


def _interfaces(ce: ClassEntry) -> list[ClassEntry]:
    """A class entry lists the inherited ones too."""
    return [ce, *ce.interfaces] if _is_interface(ce) else ce.interfaces


def _names(classes: list[ClassEntry]) -> str:
    names = [*map(class_name, classes)]
    return f"[{', '.join(names if len(names) <= 8 else [*names[:6], '...', names[-1]])}]"
