"""`info heap` on large heaps. Its time is that above the same session without it."""

from __future__ import annotations

from benchmarks.measure import ZDBG, batch, best, heading, row, script

#: Each turn makes three values.
_HEAP = """ini_set('memory_limit', '-1'); class P {{ public $a, $b; }}
for ($i = 0; $i < {}; $i++) {{ $p = new P; $p->a = "n $i"; $p->b = ['id' => $i]; $all[] = $p; }}
echo "done";"""


def report(php: str | None) -> None:
    heading("`info heap`", "time", "peak memory")
    runs = [("the built-in engine", [], 600_000)]
    runs += [(php, ["--php", php], values) for values in (600_000, 10_000_000) if php]
    for name, options, values in runs:
        path = script(_HEAP.format(values // 3))
        without, with_it = (
            best([ZDBG, *options, *batch(ZDBG, ["b 4", "r", *more], path)[1:]], expect, 1)
            for more, expect in (([], "Breakpoint 1,"), (["info heap"], "No garbage"))
        )
        row(
            f"{values:,} values on {name}",
            f"{with_it.seconds - without.seconds:.2f} s",
            f"{with_it.megabytes:.0f} MB",
        )
