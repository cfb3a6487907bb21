from __future__ import annotations

import argparse
import platform
import shutil
from pathlib import Path

from benchmarks import debugging, going_back, heap, native, overheads, scaling, scripts, startup

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("--php", help="a debug build (-O0, with symbols) of PHP 7.0")
parser.add_argument(
    "--parsedown", type=Path, default=Path("/usr/share/php/Parsedown/Parsedown.php")
)
parser.add_argument("--native", default="php", help="the PHP 7.4 or 8 for the part named native")
parser.add_argument(
    "parts",
    nargs="*",
    help="debugging, native, going_back, heap, scripts, overheads, startup or scaling",
)
options = parser.parse_args()

php = options.php or shutil.which("php")
print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
if options.php is None:
    print(f"No debug build was given: scripts are compared with {php or 'nothing (no php)'},")
    print("and debugging with nothing.")

for_gdb = options.php if shutil.which("gdb") else None
parts = {
    "debugging": lambda: debugging.report(for_gdb),
    "native": lambda: shutil.which(options.native) and native.report(options.native, for_gdb),
    "going_back": lambda: going_back.report(shutil.which(options.native)),
    "heap": lambda: heap.report(shutil.which(options.native)),
    "scripts": lambda: scripts.report(php, options.parsedown),
    "overheads": overheads.report,
    "startup": startup.report,
    "scaling": scaling.report,
}
if unknown := set(options.parts) - set(parts):
    parser.error(f"there is no part named {', '.join(sorted(unknown))}")
for name in options.parts or parts:
    parts[name]()
