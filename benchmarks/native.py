"""Debugging on a real PHP, beside that PHP alone, Xdebug, and gdb on a debug build."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from benchmarks import attaching, debugging, xdebug
from benchmarks.measure import ZDBG, batch, best, heading, row, script

_PARSER = "/usr/share/php/PhpParser"
_LIBRARY = f"""require '{_PARSER}/autoload.php';
$parser = (new PhpParser\\ParserFactory)->create(PhpParser\\ParserFactory::PREFER_PHP7);
$printer = new PhpParser\\PrettyPrinter\\Standard;
for ($i = 0; $i < 5; $i++) foreach (glob('{_PARSER}/{{,*/}}*.php', GLOB_BRACE) as $file)
    $printer->prettyPrintFile($parser->parse(file_get_contents($file)));
echo "done\\n";"""
_CALL = """function work($n) {
    for ($i = 0; $i < $n; $i++) $sum = ($sum ?? 0) + strlen("a$i") % 7;
}
function unused() { return 1; }
$n = 30000000;
work($n);
echo "done\\n";"""
_LOOP = "for ($i = 0; $i < 1000000000; $i++) {\n    $sum = $i + 3;\n}"
_SYSTEM_CALLS = "$file = fopen('/dev/zero', 'r'); stream_set_read_buffer($file, 0);\n"


class Debugger:
    """`php -n` keeps the machine's extensions, Xdebug among them, out of the figures."""

    def __init__(self, php: str) -> None:
        self.zdbg = [ZDBG, "--php", php]
        self.plain = [php, "-n", "-d", "extension=tokenizer", "-d", "display_startup_errors=0"]

    def command(self, commands: list[str], path: str) -> list[str]:
        return [*self.zdbg, *batch(ZDBG, commands, "php", *self.plain[1:], path)[1:]]

    def seconds(self, commands: list[str], path: str, expect: str) -> float:
        return best(self.command(commands, path), expect, 3).seconds

    def alone(self, path: str) -> float:
        return best([*self.plain, path], "done", 3).seconds


def report(php: str, debug_build: str | None) -> None:
    ours = Debugger(php)
    loading = xdebug.options(php)

    def with_xdebug(path: str, line: int, condition: str = "") -> float:
        command = [*ours.plain, *(loading or ())]
        return min(xdebug.seconds_to_break(command, path, line, condition) for _ in range(3))

    heading(f"On {php}", "zdbg", "php", "slower by", "Xdebug", "zdbg's lead")
    call = script(_CALL)
    runs = [
        ("a computing loop, breakpoints not hit", call, 8, ["b unused", "b ZEND_POW", "b 8", "r"]),
        ("`next` over that loop's call", call, 8, ["b 7", "r", "next"]),
    ]
    if os.path.isdir(_PARSER):
        runs.insert(0, ("PHP-Parser, to a far breakpoint", script(_LIBRARY), 7, ["b 7", "r"]))
    for name, path, line, commands in runs:
        debugged, alone = ours.seconds(commands, path, f"{line}\techo"), ours.alone(path)
        theirs = loading and with_xdebug(path, line)
        peer = [f"{theirs:.2f} s", f"{theirs / debugged:.1f}x"] if theirs else []
        row(name, f"{debugged:.2f} s", f"{alone:.2f} s", f"{debugged / alone:.2f}x", *peer)
    _conditions(ours, with_xdebug if loading else None, debug_build)
    _history(ours)
    attaching.report(ours.plain)


def _rate(seconds: Callable[[int], float], turns: int) -> float:
    """From a short run and a long one, so that start-up cancels."""
    return turns / (seconds(100 + turns) - seconds(100))


def _conditions(
    ours: Debugger, with_xdebug: Callable[[str, int, str], float] | None, debug_build: str | None
) -> None:
    loop = script(_LOOP)

    def rate(condition: str, turns: int) -> float:
        def seconds(last: int) -> float:
            commands = [f"b 3 if {condition.format(last)}", "r", "p $i"]
            return ours.seconds(commands, loop, f"= {last}")

        return _rate(seconds, turns)

    def show(name: str, mine: float, theirs: float | None) -> None:
        row(
            name,
            f"{mine:,.0f}/s",
            *([f"{theirs:,.0f}/s", f"{mine / theirs:.1f}x"] if theirs else []),
        )

    heading("Conditions and start-up", "zdbg", "peer", "zdbg's lead")
    theirs = with_xdebug and _rate(lambda last: with_xdebug(loop, 3, f"$i == {last}"), 1_000_000)
    show("`if $i == N`, against Xdebug", rate("$i == {}", 100_000_000), theirs)
    gdb = debug_build and debugging.under_gdb(debug_build)
    theirs = gdb and debugging.rate(gdb, debugging.conditional_breakpoint, 5_000)
    show("`if $i + 1 > N`, against gdb", rate("$i + 1 > {}", 30_000), theirs or None)
    mine = debugging.rate(ours.command, debugging.conditional_breakpoint, 30_000)
    show("a C condition on a handler, against gdb", mine, theirs or None)
    mine, slower = debugging.session(ours.command), gdb and debugging.session(gdb)
    peer = [f"{slower:.3f} s", f"{slower / mine:.1f}x"] if slower else []
    row("the val.php session, against gdb", f"{mine:.3f} s", *peer)


def _history(ours: Debugger) -> None:
    heading("Time travel", "figure")

    def reads(count: int) -> float:
        code = f"{_SYSTEM_CALLS}for ($i = 0; $i < {count}; $i++) fread($file, 16);\necho 'done';"
        return ours.seconds(["r"], script(code), "done")

    row("recording system calls", f"{_rate(reads, 50_000):,.0f}/s")
    clock, back = "shell date +@%s.%N", "reverse-stepi"
    commands = ["b 3 if $i == 75000000", "r", clock, back, clock, *[back] * 40, clock, "p $i"]
    printed = best(ours.command(commands, script(_LOOP)), "= 7499", 3).output
    there, first, last = map(float, re.findall(r"@([\d.]+)", printed))
    row("a step back, 300 million oplines in", f"{first - there:.3f} s")
    row("each of the next forty", f"{(last - first) / 40:.3f} s")
