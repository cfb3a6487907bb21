"""Runs and times whole processes, and prints what was found."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
ZDBG = str(Path(sys.executable).with_name("zdbg"))
REPEATS = 5

_scratch = tempfile.TemporaryDirectory(prefix="zdbg-benchmarks")


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def script(code: str) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".php", dir=_scratch.name, delete=False) as file:
        file.write(f"<?php\n{code}\n")
    return file.name


def once(command: list[str], **environment: str) -> Run:
    start = time.perf_counter()
    process = subprocess.Popen(
        command,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert process.stdout is not None
    output = process.stdout.read().decode(errors="replace")
    peak = os.wait4(process.pid, 0)[2].ru_maxrss / (
        1 << 20 if sys.platform == "darwin" else 1 << 10
    )
    process.returncode = 0
    return Run(time.perf_counter() - start, peak, output)


def best(command: list[str], expect: str = "", repeats: int = REPEATS) -> Run:
    """The quickest of several runs. A run that did not do its work is an error, not a figure."""
    run = min(once(command) for _ in range(repeats))
    if expect not in run.output:
        raise SystemExit(
            f"{' '.join(command)}\nshould print {expect!r}, but printed:\n{run.output}"
        )
    return run


def batch(debugger: str, commands: list[str], *program: str) -> list[str]:
    words = [word for command in commands for word in ("-ex", command)]
    return [debugger, "-nx", "-q", "-batch", *words, "--args", *program]


def heading(title: str, *columns: str) -> None:
    print(f"\n{title:<46}" + "".join(f"{column:>14}" for column in columns))


def row(name: str, *cells: str) -> None:
    print(f"  {name:<44}" + "".join(f"{cell:>14}" for cell in cells), flush=True)
