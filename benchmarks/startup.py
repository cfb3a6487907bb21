"""Starting without a cache, compiling, and the workbench's first paint and steps."""

from __future__ import annotations

import tempfile

from benchmarks import workbench
from benchmarks.measure import ROOT, ZDBG, batch, best, heading, once, row, script
from benchmarks.scripts import WORKLOADS


def _long_file() -> tuple[str, int]:
    """The workloads over and over, each in a namespace and a branch that is never taken."""
    bodies = [path.read_text().removeprefix("<?php") for path in sorted(WORKLOADS.glob("*.php"))]
    code = "\n".join(
        f"namespace N{n} {{ if (false) {{ {body} }} }}" for n, body in enumerate(bodies * 80)
    )
    return script(code), code.count("\n")


def report() -> None:
    heading("Starting")
    session = batch(
        ZDBG, ["b ZEND_ECHO_SPEC_CV_HANDLER", "r", "n", "p *z"], str(ROOT / "samples/val.php")
    )
    with tempfile.TemporaryDirectory() as empty:
        row(
            "a first session, with no cache", f"{once(session, XDG_CACHE_HOME=empty).seconds:.2f} s"
        )
    path, lines = _long_file()
    seconds = (
        best([ZDBG, "--run", path], repeats=3).seconds - best([ZDBG, "--run", script("")]).seconds
    )
    row(f"compiling {lines:,} dense lines", f"{lines / seconds:,.0f}/s")
    for name, value in workbench.measure().items():
        row(name, f"{value:.3f} s")
