"""Watchpoints and long ways back, on the built-in engine and on a real PHP."""

from __future__ import annotations

from benchmarks.measure import ZDBG, batch, best, heading, row, script

_RUN = """$flag = 1; $settings = ["sizes" => [1, 2, "x$flag"], "owner" => new stdClass];
$flag = 2; $settings["more"] = 1;
for ($busy = 0; $busy < N; $busy++) $twice = $busy * 2;
function work($n, $s) { for ($i = $sum = 0; $i < $n; $i++) $sum += strlen("a$i") + $s["sizes"][1]; }
work(2 * N, $settings);
echo "done\\n";"""
_WATCHED = {
    "a number, set at the start": "$flag",
    "an array that is read all along": "$settings",
    "a counter, busy for the first sixth": "$busy",
}
_OBJECTS = """class P { public $x, $name; function __construct($x) { $this->name = "n$x"; } }
for ($i = 0; $i < 500000; $i++) $all[] = new P($i);
for ($k = 0; $k < 3; $k++) foreach ($all as $p) $p->x = $k;
$last = 1;
echo "done\\n";"""
_GROWING = '$a = [];\nfor ($i = 0; $i < 1000000; $i++) $a[] = "v$i";'


def _seconds(engine: list[str], path: str, commands: list[str], expect: str) -> float:
    return best([ZDBG, *engine, *batch(ZDBG, commands, path)[1:]], expect, 3).seconds


def _watching(title: str, engine: list[str], turns: int) -> None:
    path = script(_RUN.replace("N", str(turns)))
    start_up = _seconds(engine, path, ["b 2", "r"], "Breakpoint 1,")
    run = _seconds(engine, path, ["b 7", "r"], "Breakpoint 1,")
    heading(f"`watch` and `rc` over a run, {title}", "the run", "going back", "ratio")
    for name, watched in _WATCHED.items():
        back = _seconds(engine, path, ["b 7", "r", f"watch {watched}", "rc"], "New value") - run
        row(name, f"{run - start_up:.2f} s", f"{back:.2f} s", f"{back / (run - start_up):.1f}x")


def _growing(engine: list[str]) -> None:
    path, before = script(_GROWING), 0.0
    for last in 100, 10_100, 20_100:
        took = _seconds(engine, path, ["tb 3", "r", f"watch $a if $i == {last}", "c"], "New value")
        if before:
            row(
                f"a conditional watch on an array of {last - 100:,}",
                f"{1e4 / (took - before):,.0f}/s",
            )
        before = took


def report(php: str | None) -> None:
    _watching("built-in", [], 700_000)
    _growing([])
    path, there = script(_OBJECTS), ["b 6", "r"]
    run = _seconds([], path, there, "Breakpoint 1,")
    back = _seconds([], path, [*there, "reverse-next"], "$last = 1") - run
    row("reverse-next with 500,000 objects", f"{run:.2f} s", f"{max(back, 0):.2f} s")
    if php:
        _watching(php, ["--php", php], 20_000_000)
        _growing(["--php", php])
