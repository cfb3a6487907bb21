"""Whole scripts: under PHP, under `zdbg --run`, and to a breakpoint at their end."""

from __future__ import annotations

from pathlib import Path
from statistics import geometric_mean

from benchmarks.measure import ROOT, ZDBG, batch, best, heading, row

WORKLOADS = ROOT / "benchmarks/workloads"


def to_the_end(workload: Path, library: str, *first: str) -> list[str]:
    """Time travel is on, as it always is."""
    last_line = len(workload.read_text().splitlines())
    return batch(ZDBG, [*first, f"b {last_line}", "r"], str(workload), library)


def report(php: str | None, parsedown: Path) -> None:
    heading("Scripts", "PHP", "zdbg --run", "debugged", "slower by")
    ratios = []
    for workload in sorted(WORKLOADS.glob("*.php")):
        if workload.stem == "parsedown" and not parsedown.exists():
            row(f"{workload.stem}: skipped, give --parsedown")
            continue
        peer = best([php, "-n", str(workload), str(parsedown)]) if php else None
        run = best([ZDBG, "--run", str(workload), str(parsedown)], peer.output if peer else "", 3)
        debugged = best(to_the_end(workload, str(parsedown)), "Breakpoint 1,", 3)
        times = [f"{each.seconds:.2f} s" if each else "" for each in (peer, run, debugged)]
        if peer:
            ratios.append(debugged.seconds / peer.seconds)
        row(workload.stem, *times, f"{ratios[-1]:.1f}x" if peer else "")
    if ratios:
        row("geometric mean", "", "", "", f"{geometric_mean(ratios):.1f}x")
