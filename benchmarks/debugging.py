"""The same commands under zdbg, and under gdb on a debug build of PHP."""

from __future__ import annotations

from collections.abc import Callable

from benchmarks.measure import ROOT, ZDBG, batch, best, heading, row, script

Command = Callable[[list[str], str], list[str]]

_SESSION = [
    "b ZEND_ECHO_SPEC_CV_HANDLER",
    "r",
    "n",
    "p z->u1.v.type",
    "p z->value.lval",
    "c",
    "n",
    "p *z->value.str.val@11",
]
_COUNTER = "((zval *)((char *)execute_data + 96))->value.lval"


def session(debugger: Command) -> float:
    return best(debugger(_SESSION, str(ROOT / "samples/val.php")), '"Hello World"').seconds


def rate(debugger: Command, commands: Callable[[int], list[str]], turns: int) -> float:
    """Turns of a loop each second, from a short run and a long one, so that start-up cancels."""
    loop = script("for ($i = 0; $i < 100000000; $i++) {\n    $sum = $i + 3;\n}")
    short, long = (
        best(debugger(commands(last), loop), f"$1 = {last}", 3).seconds
        for last in (100, 100 + turns)
    )
    return turns / (long - short)


def conditional_breakpoint(last: int) -> list[str]:
    return [f"b ZEND_ADD_SPEC_CV_CONST_HANDLER if {_COUNTER} == {last}", "r", f"p {_COUNTER}"]


def conditional_watchpoint(last: int) -> list[str]:
    start = ["tbreak ZEND_ADD_SPEC_CV_CONST_HANDLER", "r", f"set $count = &{_COUNTER}"]
    return [*start, f"watch -l *$count if *$count == {last}", "c", "p *$count"]


def under_gdb(php: str) -> Command:
    return lambda commands, path: batch("gdb", commands, php, "-n", path)


def report(php: str | None) -> None:
    def zdbg(commands: list[str], path: str) -> list[str]:
        return batch(ZDBG, commands, path)

    gdb = under_gdb(str(php))
    heading("Debugging", "zdbg", "gdb", "zdbg's lead")
    ours, theirs = session(zdbg), php and session(gdb)
    peer = [f"{theirs:.3f} s", f"{theirs / ours:.1f}x"] if theirs else []
    row("the val.php session, whole process", f"{ours:.3f} s", *peer)
    for name, commands in [
        ("breakpoint, hits", conditional_breakpoint),
        ("watchpoint, changes", conditional_watchpoint),
    ]:
        ours, theirs = rate(zdbg, commands, 200_000), php and rate(gdb, commands, 5_000)
        peer = [f"{theirs:,.0f}/s", f"{ours / theirs:.0f}x"] if theirs else []
        row(f"a conditional {name}", f"{ours:,.0f}/s", *peer)
