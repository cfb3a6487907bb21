"""Real PHPs for tests: `php` on the PATH, and the paths in ZDBG_TEST_PHPS, separated by colons.

The fixture `php` runs a test on each of them, and `one_php` on the first only. Either skips if
there is none, or fails if ZDBG_REQUIRE_PHP is set. The marks `on_each_engine`, `on_both_engines`,
`on_each_php` and `on_one_php` choose the engine of a test's sessions.
"""

import os
import shutil
import subprocess
from functools import cache
from typing import NamedTuple

import pytest
import support

from zdbg.targets.native.process.errors import Unsupported
from zdbg.targets.native.process.probe import Php, probe

NAMED = [path for path in os.environ.get("ZDBG_TEST_PHPS", "").split(":") if path]
PATHS = list(dict.fromkeys(filter(None, [shutil.which("php"), *NAMED])))


def skip(reason):
    (pytest.fail if os.environ.get("ZDBG_REQUIRE_PHP") else pytest.skip)(reason)


@cache
def found(path):
    """A PHP that was named must be usable; the one on the PATH may be of any kind."""
    if path is None:
        skip("needs a PHP: put `php` on the PATH, or paths in ZDBG_TEST_PHPS")
    try:
        return probe(path)
    except Unsupported as error:
        if path in NAMED:
            raise
        skip(f"needs a PHP: {error}")


@pytest.fixture(scope="session", params=PATHS or [None], ids=lambda path: path or "none")
def php(request):
    return found(request.param)


@pytest.fixture(scope="session")
def one_php():
    return found(PATHS[0] if PATHS else None)


BUILT_IN = "builtin"


class Engine(NamedTuple):
    #: None for the built-in engine.
    php: Php | None
    version: tuple[int, int]

    def needs(self, *version):
        if self.version < version:
            pytest.skip(f"the script needs PHP {version[0]}.{version[1]}")


@pytest.fixture(autouse=True)
def engine(request, monkeypatch):
    """Sessions run on this engine: those of `client`, `debug` and the workbench."""
    if getattr(request, "param", BUILT_IN) == BUILT_IN:
        return Engine(None, (7, 0))
    php = found(request.param)
    monkeypatch.setattr(support, "ENGINE", ["--php", request.param])
    return Engine(php, tuple(map(int, php.release.split(".")[:2])))


def _on(*engines):
    return pytest.mark.parametrize("engine", engines, indirect=True, ids=str)


on_each_php, on_one_php = _on(*PATHS or [None]), _on(*PATHS[:1] or [None])
on_each_engine, on_both_engines = (
    _on(BUILT_IN, *PATHS or [None]),
    _on(BUILT_IN, *PATHS[:1] or [None]),
)


def run_plain(php, *arguments, **options):
    """Runs it without zdbg, and without Xdebug, which changes what some functions print."""
    return subprocess.run(
        [php.path, *php.options, "-d", "xdebug.mode=off", *arguments],
        env={**os.environ, **php.environment},
        capture_output=True,
        timeout=60,
        **options,
    )


def require_extensions(php, *names):
    for name in names:
        if run_plain(php, "-r", f"echo (int) extension_loaded('{name}');").stdout != b"1":
            pytest.skip(f"this PHP lacks the {name} extension")


def opcache_options(php):
    """The options that turn opcache and its optimiser on, for files that were just written."""
    options = ["-d", "opcache.enable_cli=1", "-d", "opcache.file_update_protection=0"]
    for loading in [], ["-d", "zend_extension=opcache"]:
        check = "echo (int) extension_loaded('Zend OPcache');"
        if run_plain(php, *loading, "-r", check).stdout == b"1":
            return loading + options
    pytest.skip("this PHP lacks opcache")
