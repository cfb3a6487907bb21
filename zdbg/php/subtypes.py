"""Two ways to tell whether one class is a subtype of another: Zend's walk, and HotSpot's table."""

from __future__ import annotations

from itertools import zip_longest

from zdbg.php.engine import Engine
from zdbg.php.names import class_name
from zdbg.php.values import Class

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

    def compare(self, depth: int, ce: Class, wanted: Class, where: str = "") -> bool:
        self.comparisons += 1
        verdict = "yes" if ce == wanted else "no"
        self.say(depth, f"{where}{class_name(ce)} == {class_name(wanted)}?  {verdict}")
        return ce == wanted

    @property
    def verdict(self) -> str:
        answer = {None: "given up", True: "true", False: "false"}[self.answer]
        return f"{answer}, after {self.comparisons:,} comparison{'s' * (self.comparisons != 1)}"


def zend_check(engine: Engine, ce: Class, wanted: Class) -> Check:
    check, is_found = Check("Zend: a walk over interfaces and parents"), False
    for depth, subject, function in engine.instanceof_steps(ce, wanted, _MOST_COMPARISONS):
        if function:
            check.say(depth, f"{function} ({class_name(subject)})")
        else:
            is_found = check.compare(depth, subject, wanted)
    check.answer = is_found if check.comparisons <= _MOST_COMPARISONS else None
    return check


def table_check(ce: Class, wanted: Class) -> Check:
    """A JVM makes the table and the list once, as it loads the class."""
    check, name = Check("HotSpot: a table of supertypes by depth"), class_name(ce)
    table = [] if ce.kind == "interface" else _lineage(ce)
    if wanted.kind == "interface":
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


def side_by_side(engine: Engine, ce: Class, wanted: Class) -> str:
    walk, lookup = zend_check(engine, ce, wanted), table_check(ce, wanted)
    rows = [*zip_longest(walk.lines, lookup.lines, fillvalue=""), (walk.verdict, lookup.verdict)]
    width = max(len(left) for left, _ in rows)
    lines = [f"{left:<{width}}  |  {right}".rstrip() for left, right in rows]
    heading = (
        f"{class_name(ce)} is {'' if lookup.answer else 'not '}a subtype of {class_name(wanted)}."
    )
    return "".join(f"{line}\n" for line in [heading, *lines])


def _lineage(ce: Class) -> list[Class]:
    """From the topmost parent, at depth 0, down to the class."""
    lineage = [ce]
    while (parent := lineage[-1].parent) is not None:
        lineage.append(parent)
    return lineage[::-1]


def _interfaces(ce: Class) -> list[Class]:
    """A class entry lists the inherited ones too."""
    return [ce, *ce.interfaces] if ce.kind == "interface" else [*ce.interfaces]


def _names(classes: list[Class]) -> str:
    names = [*map(class_name, classes)]
    return f"[{', '.join(names if len(names) <= 8 else [*names[:6], '...', names[-1]])}]"
