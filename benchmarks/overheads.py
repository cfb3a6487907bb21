"""What the debugger itself costs: recording, idle breakpoints, stepping over and going back."""

from __future__ import annotations

from benchmarks.measure import REPEATS, ZDBG, batch, best, heading, row, script

#: A little over ten million oplines.
_LONG = """function work($turns) {
    for ($i = $sum = 0; $i < $turns; $i++) $sum += strlen("item $i") % 3;
    return $sum;
}
function never() { echo 'never'; }
$sum = work(1300000);
echo $sum;"""
_IDLE = ["b never", "b ZEND_THROW", "b zend_array_dup", "b zif_strrev"]


def report() -> None:
    path = script(_LONG)

    def seconds(*commands: str) -> float:
        return best(batch(ZDBG, list(commands), path), "Breakpoint", 3).seconds

    # The differences are small, so the four take turns and share the machine's moods.
    rivals = [
        ([ZDBG, "--run", path], ""),
        (batch(ZDBG, ["b 8", "r"], path), "Breakpoint 1,"),
        (batch(ZDBG, [*_IDLE, "b 8", "r"], path), "Breakpoint 5,"),
        (batch(ZDBG, ["b 7", "r", "n"], path), "echo $sum"),
    ]
    rounds = [[best(*rival, 1).seconds for rival in rivals] for _ in range(REPEATS)]
    plain, recorded, idle, stepped = map(min, zip(*rounds, strict=True))
    start = best([ZDBG, "--run", script("")]).seconds
    debugger_start = seconds("b 7", "r")

    def extra(time: float, base: float) -> str:
        return f"{100 * (time / base - 1):+.0f}%"

    heading("Ten million oplines", "time", "extra")
    row("zdbg --run", f"{plain - start:.2f} s")
    running = recorded - debugger_start
    row("in the debugger, recording", f"{running:.2f} s", extra(running, plain - start))
    idle -= debugger_start
    row("with four breakpoints that are not hit", f"{idle:.2f} s", extra(idle, running))
    stepped -= debugger_start
    row("as one PHP-level next", f"{stepped:.2f} s", extra(stepped, running))
    first = seconds("b 8", "r", "reverse-stepi")
    row("the first reverse-stepi", f"{max(first - recorded, 0):.2f} s")
    more = seconds("b 8", "r", *["reverse-stepi"] * 21)
    row("each of the next twenty", f"{(more - first) / 20:.2f} s")
