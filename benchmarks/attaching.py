"""`zdbg -p PID -batch -ex bt`: how long it takes, and for how long the process stands still."""

from __future__ import annotations

import subprocess

from benchmarks.measure import REPEATS, ZDBG, best, heading, row, script

#: For each line that it is sent, it prints the longest time that one turn has taken since the last.
_WORKER = """function turn($n) { %s }
stream_set_blocking(STDIN, false);
for ($longest = 0; !feof(STDIN); ) {
    $start = hrtime(true);
    turn(20000);
    if (fgets(STDIN)) { echo $longest / 1e9, "\\n"; $longest = 0; }
    else $longest = max($longest, hrtime(true) - $start);
}"""
_TURNS = {
    "a process that waits": "usleep(500);",
    "a process that computes": 'for ($i = 0; $i < $n; $i++) $text = "a$i";',
}


def report(php: list[str]) -> None:
    heading("Attaching for a backtrace", "in all", "stopped")
    for name, turn in _TURNS.items():
        command, pipe = [*php, script(_WORKER % turn)], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0) as worker:
            totals, stops = zip(*(_attach(worker) for _ in range(REPEATS)), strict=True)
        row(name, f"{min(totals):.3f} s", f"{min(stops) * 1000:.0f} ms")


def _attach(worker: subprocess.Popen[bytes]) -> tuple[float, float]:
    def longest_turn() -> float:
        assert worker.stdin and worker.stdout
        worker.stdin.write(b"\n")
        return float(worker.stdout.readline())

    longest_turn()
    run = best([ZDBG, "-nx", "-p", str(worker.pid), "-batch", "-ex", "bt"], "{main}", 1)
    return run.seconds, longest_turn()
