from __future__ import annotations

import argparse
import platform
import shutil
from pathlib import Path

from benchmarks import debugging, overheads, scaling, scripts, startup

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("--php", help="a debug build (-O0, with symbols) of PHP 7.0")
parser.add_argument(
    "--parsedown", type=Path, default=Path("/usr/share/php/Parsedown/Parsedown.php")
)
parser.add_argument("parts", nargs="*", help="debugging, scripts, overheads, startup or scaling")
options = parser.parse_args()

php = options.php or shutil.which("php")
print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
if options.php is None:
    print(f"No debug build was given: scripts are compared with {php or 'nothing (no php)'},")
    print("and debugging with nothing.")

parts = {
    "debugging": lambda: debugging.report(options.php if shutil.which("gdb") else None),
    "scripts": lambda: scripts.report(php, options.parsedown),
    "overheads": overheads.report,
    "startup": startup.report,
    "scaling": scaling.report,
}
if unknown := set(options.parts) - set(parts):
    parser.error(f"there is no part named {', '.join(sorted(unknown))}")
for name in options.parts or parts:
    parts[name]()
