"""Finding the binary behind a `php`, and whether zdbg can debug it."""

from __future__ import annotations

import os
import re
import shutil
import sys
from typing import NamedTuple

from zdbg.cache import cached, fingerprint
from zdbg.targets.native.process import elf, x86
from zdbg.targets.native.process.errors import Unsupported

VERSIONS = (7, 4), (8, 0), (8, 1), (8, 2), (8, 3), (8, 4), (8, 5)

_SUPPORTED = "zdbg debugs PHP 7.4 and 8.0 to 8.5, without thread safety, on x86-64 Linux"
_VM_KINDS = {1: "CALL", 2: "SWITCH", 3: "GOTO", 4: "HYBRID", 5: "TAILCALL"}
_SHELLS_OWN = "_", "SHLVL", "PWD", "OLDPWD"
_SECONDS_TO_ANSWER = 20

_DESCRIBE_BINARY = 'echo "\\0", PHP_VERSION, "\\0", PHP_ZTS, "\\0", PHP_DEBUG;'
_DESCRIBE_PROCESS = (
    'foreach (["exe", "ns/mnt"] as $f) echo "\\0", bin2hex(readlink("/proc/self/$f"));'
    'foreach (["cmdline", "environ"] as $f)'
    ' echo "\\0", bin2hex(file_get_contents("/proc/self/$f"));'
)


class Php(NamedTuple):
    path: str  # of the binary
    version: tuple[int, int]
    release: str  # such as "8.2.7"
    debug: bool  # whether it is a debug build, in which some structs have more members
    options: tuple[str, ...]  # what a script in front of the binary adds to its command line
    environment: dict[str, str]  # and to its environment


def check_system() -> None:
    if sys.platform != "linux" or os.uname().machine != "x86_64":
        raise Unsupported(f"This is not x86-64 Linux: {_SUPPORTED}.")


def probe(name: str) -> Php:
    """The PHP of a name on the PATH, or of a path. Raises Unsupported, with one line of why."""
    check_system()
    path = shutil.which(name)
    if path is None:
        where = "is not a program" if os.sep in name else "is not on the PATH"
        raise Unsupported(f"{name} {where}.")
    path = os.path.abspath(path)
    options: tuple[str, ...] = ()
    environment: dict[str, str] = {}
    if not _is_php(path):
        path, options, environment = _follow(path)
    release, debug, objection = cached(
        elf.cache_name("php", path), fingerprint([path, __file__]), lambda: _examine(path)
    )
    if objection:
        raise refusal(name, objection)
    return Php(path, _version(release), release, debug, options, environment)


def identify(path: str, name: str) -> Php:
    """By reading a binary, of any SAPI, and never running it. `name` is for messages."""
    if not _is_php(path):
        raise Unsupported(f"{name} is not PHP, or does not export the engine's symbols.")
    release, build = cached(
        elf.cache_name("build", path), elf.stamp(path, __file__), lambda: _read_build(path)
    )
    if not release:
        raise refusal(name, "does not say which PHP it is")
    if objection := _objection(release, ",TS" in build):
        raise refusal(name, objection)
    return Php(path, _version(release), release, ",debug" in build, (), {})


def _read_build(path: str) -> tuple[str, str]:
    """The release in the header that PHP sends, and the build id that extensions must match."""
    with open(path, "rb") as file:
        content = file.read()
    release = re.search(rb"X-Powered-By: PHP/(\d+\.\d+[!-~]*)\0", content)
    build = re.search(rb"API\d{8},N?TS[!-~]*\0", content)
    return (release[1].decode(), build[0].decode()) if release and build else ("", "")


def refusal(name: str, objection: str) -> Unsupported:
    return Unsupported(f"{name} {objection}: {_SUPPORTED}.")


def _objection(release: str, is_thread_safe: bool) -> str | None:
    if _version(release) not in VERSIONS:
        return f"is PHP {release}"
    return "is built with thread safety (ZTS)" if is_thread_safe else None


def _is_php(path: str) -> bool:
    image = elf.image(path)
    if image and image.machine != x86.ELF_MACHINE:
        raise Unsupported(f"{path} is for another processor: {_SUPPORTED}.")
    return image is not None and "php_request_startup" in image.symbols


def _follow(shim: str) -> tuple[str, tuple[str, ...], dict[str, str]]:
    """Only a version manager knows what it will run, and that may depend on the folder."""
    fields = [os.fsdecode(bytes.fromhex(field)) for field in _ask(shim, _DESCRIBE_PROCESS, 4)]
    path, namespace, command, variables = fields
    if namespace != os.readlink("/proc/self/ns/mnt"):
        raise Unsupported(f"{shim} runs PHP in a container: run zdbg in there too.")
    if not _is_php(path):
        raise Unsupported(f"{shim} does not export the engine's symbols, which zdbg needs.")
    arguments = command.split("\0")
    options = arguments[1 : arguments.index(_DESCRIBE_PROCESS) - 2]
    pairs = (variable.partition("=") for variable in variables.split("\0") if variable)
    changed = {k: v for k, _, v in pairs if os.environ.get(k) != v and k not in _SHELLS_OWN}
    return path, tuple(options), changed


def _examine(path: str) -> tuple[str, bool, str | None]:
    """The release, whether it is a debug build, and what speaks against it."""
    from zdbg.targets.native.process.calls import call_leaf
    from zdbg.targets.native.process.startup import started

    release, thread_safe, debug = _ask(path, _DESCRIBE_BINARY, 3)
    objection = _objection(release, thread_safe == "1")
    if objection is None:
        with open(os.devnull, "r+b") as null:
            argv, streams = [path, "-n", "-r", ""], [null.fileno()] * 3
            with started(argv, os.environ, None, streams) as (tracee, family, symbols):
                kind = _VM_KINDS.get(call_leaf(tracee, symbols["zend_vm_kind"]) & 0xFF, "unknown")
                family.kill_all()
        if kind != "HYBRID":
            objection = f"has the {kind} kind of VM, not the HYBRID one that GCC builds"
    return release, debug == "1", objection


def _ask(path: str, code: str, fields: int) -> list[str]:
    import subprocess

    try:
        output = subprocess.run(
            [path, "-n", "-r", code],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS_TO_ANSWER,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        output = b""
    answer = output.decode(errors="replace").split("\0")[1:]
    if len(answer) != fields:
        raise Unsupported(f"{path} is not PHP's command-line program.")
    return answer


def _version(release: str) -> tuple[int, int]:
    major, minor = re.findall(r"\d+", release)[:2]
    return int(major), int(minor)
