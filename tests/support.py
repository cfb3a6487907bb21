"""Runs zdbg as its users do."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "samples"
ZDBG = [str(Path(sys.executable).with_name("zdbg"))]
#: The options that choose the engine of a debugging session. The `engine` fixture sets them.
ENGINE = []


def zdbg(*arguments, cwd=None, stdin=b"", env=None, timeout=120):
    """The finished process, with standard output and error in one stream of bytes."""
    return subprocess.run(
        [*ZDBG, *map(str, arguments)],
        cwd=cwd,
        env=env,
        input=stdin,
        timeout=timeout,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )


def write_script(folder, code):
    script = folder / "test.php"
    script.write_bytes(code if isinstance(code, bytes) else code.encode())
    return script


def text(done, folder):
    """What a process printed, with the scratch folder left out of paths."""
    return done.stdout.decode(errors="surrogateescape").replace(f"{folder.resolve()}/", "")


def run_php(folder, code, *options, stdin=b""):
    """What `zdbg --run` prints for a script."""
    script = write_script(folder, code)
    return text(zdbg("--run", *options, script.name, cwd=folder, stdin=stdin), folder)


def debug(folder, code, *commands):
    """What each command prints in one batch session on a script, which is named test.php."""
    mark = "@@next@@"
    words = [word for line in commands for word in ("-ex", f"echo {mark}", "-ex", line)]
    done = zdbg("-nx", "-batch", *ENGINE, *words, write_script(folder, code).name, cwd=folder)
    return text(done, folder).split(mark)[1:]
