"""Runs a script with fusion `eager` or `off`, and prints its state at every 397th opline too."""

import os
import sys

from zdbg.vm.clock import clock
from zdbg.vm.runtime.request.output import php_output_write
from zdbg.vm.sapi import cli
from zdbg.vm.specialiser import routing
from zdbg.vm.specialiser.fusion import fuser
from zdbg.vm.values.heap import heap
from zdbg.vm.values.typeinfo import is_refcounted, type_info


def report(frame):
    variables = frame.slots[: len(frame.func.vars)]
    counts = [(type_info(z), is_refcounted(z) and z.value.refcount) for z in variables]
    php_output_write(f"<{clock.now} {frame.opline.index} {heap.top:x} {counts}>\n".encode())
    clock.at(clock.now + 397, report)


if __name__ == "__main__":
    mode, script = sys.argv[1:]
    routing.WARM_AFTER = 0 if mode == "eager" else 1 << 60
    fuser.SHORTEST_WAIT, fuser.LONGEST_WAIT, fuser.PROFILE_RUNS = 1, 1, 2
    fuser.COST_OF_FUSING = 50
    clock.at(397, report)
    cli.main(2, [b"php", os.fsencode(script)])
    print(clock.now, "oplines")
    print("fused:", bool(routing.router.fuser and routing.router.fuser.regions))
