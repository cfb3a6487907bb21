"""The exact build makes more calls than fast code, and must end in the same state."""

import os
import random
import subprocess
import sys

import phpt
import pytest
from support import write_script

#: Runs a script, and sums up the heap and the root buffer before every opline.
DRIVER = """
import os, sys, zlib
from zdbg.vm.clock import clock
from zdbg.vm.sapi.cli import main
from zdbg.vm.specialiser.probes import follow_calls
from zdbg.vm.values.heap import heap
from zdbg.vm.values.roots import GC_G

digest = 0
def look(_):
    global digest
    digest = zlib.crc32(repr((heap.top, heap.used, list(GC_G.roots))).encode(), digest)
    if clock.now < 5000:
        clock.at(clock.now + 1, look)

clock.at(0, look)
follow_calls(sys.argv[1] == "exact")
arguments = [b"php", *map(os.fsencode, sys.argv[2:])]
print(main(len(arguments), arguments), clock.now, heap.top, digest)
"""

CASES = phpt.collect()
if not os.environ.get("ZDBG_THOROUGH"):
    CASES = random.Random(17).sample(CASES, 20)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_both_builds_allocate_alike(case, tmp_path):
    script = write_script(tmp_path, case.code)
    fast, exact = (
        subprocess.run(
            [sys.executable, "-c", DRIVER, build, *case.options, script.name],
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        ).stdout
        for build in ("fast", "exact")
    )
    assert exact == fast
