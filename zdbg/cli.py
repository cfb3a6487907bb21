"""Turns the arguments into a front end, or into a run without the debugger."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from zdbg.debugger.options import TITLE, USAGE, Options
from zdbg.errors import DebuggerError, describe_fault
from zdbg.system.command_line import UsageError

if TYPE_CHECKING:
    from zdbg.targets.outside import Subject
    from zdbg.targets.target import Target, User


def main() -> NoReturn:
    gc.disable()  # start-up makes no garbage, and the engine keeps its own counts
    try:
        status = _dispatch(Options(sys.argv[1:]))
        sys.stdout.flush()
    except UsageError as error:
        status = _fail(f"{error}\nUse `zdbg --help' for a complete list of options.", 2)
    except DebuggerError as error:
        status = _fail(error.message, 1)
    except BrokenPipeError:
        status = 141
    except KeyboardInterrupt:
        status = 130
    except Exception as fault:
        status = _fail(describe_fault(fault), 70)
    os._exit(status)  # freeing a large heap object by object would take seconds


def _fail(message: str, status: int) -> int:
    with suppress(OSError):
        os.write(2, os.fsencode(f"zdbg: {message}\n"))
    return status


def _dispatch(options: Options) -> int:
    if options.help or options.version:
        print(USAGE if options.help else f"{TITLE}\n", end="")
        return 0
    if not hasattr(os, "fork"):
        return _fail("native Windows is not supported; run zdbg under WSL.", 1)
    if options.dump:
        return _dump(options)
    return _run(options) if options.run else _debug(options)


def _dump(options: Options) -> int:
    if options.engine is not None:
        from zdbg.targets.native import dump as native

        return native.dump(options.engine, options.php, options.json)
    from zdbg.targets.builtin.dump import dump

    return dump(os.fsencode(options.php.script or ""), options.php.settings, options.json)


def _run(options: Options) -> int:
    from zdbg.vm.sapi import cli

    if options.trace is not None:
        from zdbg.vm.sapi.trace import start_trace

        try:
            start_trace(options.trace, options.json)
        except OSError as error:
            return _fail(f"{options.trace}: {error.strerror}.", 1)
    if options.recount:
        from zdbg.targets.builtin.recount import start_recounting

        start_recounting()
    argv = options.php.argv()
    return cli.main(len(argv), argv)


def open_target(user: User, php: str | Subject | None) -> Target:
    if isinstance(php, tuple):
        from zdbg.targets.native.attached.target import AttachedTarget

        return AttachedTarget(user, php)
    if php is not None:
        from zdbg.targets.native.target import NativeTarget

        return NativeTarget(user, php)
    from zdbg.targets.builtin.target import BuiltinTarget

    return BuiltinTarget(user)


def _debug(options: Options) -> int:
    from zdbg.targets.builtin.options import check_options
    from zdbg.ui.connection import Connection

    if options.engine is None:
        check_options(options.php)
    options.terminal = not options.batch and os.isatty(0) and os.isatty(1)
    with Connection(options, open_target) as connection:
        front_end = import_module(f"zdbg.ui.{_front_end(options)}")
        gc.enable()
        return front_end.run(connection, options)


def _front_end(options: Options) -> str:
    if not options.terminal:
        return "batch"
    return "prompt" if options.plain or os.environ.get("TERM") == "dumb" else "workbench.app"
