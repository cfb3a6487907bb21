"""How time and memory grow when a job is ten times as large."""

from __future__ import annotations

from benchmarks.measure import ZDBG, batch, best, heading, row, script

#: Each with the smaller of its two sizes, which stands for N.
_JOBS = {
    ".= in a loop": (100_000, "$s = ''; for ($i = 0; $i < N; $i++) $s .= 'abcdefghij';"),
    "$a[] =": (100_000, "for ($i = 0; $i < N; $i++) $a[] = $i;"),
    "array_pop": (50_000, "$a = range(1, N); while ($a) array_pop($a);"),
    "unset in a hash": (
        30_000,
        'for ($i = 0; $i < N; $i++) $a["k$i"] = $i; for ($i = 0; $i < N; $i++) unset($a["k$i"]);',
    ),
    "deep recursion": (30_000, "function f($n) { return $n ? f($n - 1) + 1 : 0; } f(N);"),
    "many objects": (20_000, "class P { public $x; } for ($i = 0; $i < N; $i++) $a[] = new P;"),
}


def _compare(name: str, empty: list[str], small: list[str], large: list[str]) -> None:
    base, *runs = (best(command, repeats=3) for command in (empty, small, large))
    times = [f"{run.seconds - base.seconds:.2f} s" for run in runs]
    row(name, *times, *(f"{run.megabytes - base.megabytes:.0f} MB" for run in runs))


def report() -> None:
    heading("Growth, above an empty script", "time at N", "at 10 N", "memory at N", "at 10 N")
    empty = [ZDBG, "--run", script("")]
    for name, (size, code) in _JOBS.items():
        paths = [script(code.replace("N", str(n))) for n in (size, 10 * size)]
        _compare(f"{name}, N = {size:,}", empty, *([ZDBG, "--run", path] for path in paths))
    files = [
        script("\n".join(f"$v{n} = {n} + strlen('x');" for n in range(size)))
        for size in (3_000, 30_000)
    ]
    _compare("a long file, N = 3,000 lines", empty, *([ZDBG, "--run", path] for path in files))
    arrays = [script(f"$a = range(1, {size});\necho 1;") for size in (1, 100_000, 1_000_000)]
    commands = ["b 3", "r", "p $a", "p *$a.value.arr", "p $a.value.arr->arData[0]", "info locals"]
    _compare(
        "making and printing an array, N = 100,000",
        *(batch(ZDBG, commands, path) for path in arrays),
    )
