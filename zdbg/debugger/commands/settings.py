"""Settings of the debugger."""

from __future__ import annotations

import os

from zdbg.debugger.arguments import count_argument, file_argument, open_file, switch_argument
from zdbg.debugger.commands.registry import command, dispatch
from zdbg.debugger.options import TITLE
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError

_UNLIMITED = 1 << 30


@command("set", usage="set SETTING VALUE | set EXPRESSION", complete="expression")
def set_command(session: Session, argument: str) -> None:
    """Change a setting. Anything else is an assignment, as for `set variable`."""
    dispatch(session, f"set variable {argument}")


def _switch(name: str, attribute: str, summary: str, subject: str) -> None:
    """Registers the `set` and the `show` of a setting that is on or off."""

    def change(session: Session, argument: str) -> None:
        setattr(session.settings, attribute, switch_argument(argument))

    def show(session: Session, argument: str) -> None:
        session.console.out(
            f"{subject} is {'on' if getattr(session.settings, attribute) else 'off'}.\n"
        )

    change.__doc__, show.__doc__ = f"Set {summary}.", f"Show {summary}."
    command(f"set {name}", usage=f"set {name} on|off", complete="on|off")(change)
    command(f"show {name}")(show)


_switch("notes", "notes", "whether hints and decoded values are added", "Adding notes")
_switch(
    "confirm",
    "confirm",
    "whether to ask before losing a run or all breakpoints",
    "Whether to confirm potentially dangerous operations",
)
_switch(
    "stop-on-error",
    "stop_on_error",
    "whether a fatal error or an uncaught exception stops the script; off under -batch",
    "Stopping at fatal errors and uncaught exceptions",
)
_switch(
    "skip-autoloaders",
    "skip_autoloaders",
    "whether `step` and `reverse-step` pass over autoloaders",
    "Skipping autoloaders when stepping",
)
_switch(
    "trace-commands",
    "trace_commands",
    "whether each command is printed before it is executed",
    "State of command tracing",
)
_switch(
    "logging overwrite",
    "logging_overwrite",
    "whether logging empties its file first",
    "Whether logging overwrites the log file",
)
_switch(
    "logging redirect",
    "logging_redirect",
    "whether output goes only to the log",
    "Whether output goes only to the log file",
)


@command(
    "set logging", "set logging enabled", usage="set logging [enabled] on|off", complete="on|off"
)
def set_logging(session: Session, argument: str) -> None:
    """Start or stop copying what the debugger prints to a file."""
    settings, wanted = session.settings, switch_argument(argument)
    if wanted == bool(settings.logging):
        return
    if wanted:
        open_file(settings.logging_file, "wb" if settings.logging_overwrite else "ab").close()
        verb = "Redirecting" if settings.logging_redirect else "Copying"
        session.console.chat(f"{verb} output to {settings.logging_file}.\n")
        session.console.chat(f"Copying debug output to {settings.logging_file}.\n")
        settings.logging = os.path.abspath(settings.logging_file)
    else:
        settings.logging = ""
        session.console.chat(f"Done logging to {settings.logging_file}.\n")


@command("set logging file", usage="set logging file FILE", complete="file")
def set_logging_file(session: Session, argument: str) -> None:
    """Set the file that logging writes to. It is gdb.txt at first."""
    if not argument:
        raise DebuggerError("Argument required (filename to set it to.).")
    session.settings.logging_file = file_argument(argument)


@command("show logging file")
def show_logging_file(session: Session, argument: str) -> None:
    """Show the file that logging writes to."""
    session.console.out(f'The current logfile is "{session.settings.logging_file}".\n')


@command("show logging", "show logging enabled")
def show_logging(session: Session, argument: str) -> None:
    """Show whether logging is on."""
    session.console.out(f"Logging is {'enabled' if session.settings.logging else 'disabled'}.\n")


@command(
    "set breakpoint pending", usage="set breakpoint pending on|off|auto", complete="on|off|auto"
)
def set_pending(session: Session, argument: str) -> None:
    """Set whether a breakpoint on something unknown waits for the script to load it.

    With auto it waits if the script includes files, and otherwise zdbg asks.
    """
    session.settings.pending = (
        "auto" if argument == "auto" else "on" if switch_argument(argument) else "off"
    )


@command("show breakpoint pending")
def show_pending(session: Session, argument: str) -> None:
    """Show whether a breakpoint on something unknown waits for the script to load it."""
    session.console.out(
        f"Debugger's behavior regarding pending breakpoints is {session.settings.pending}.\n"
    )


@command("set listsize", usage="set listsize N | unlimited")
def set_listsize(session: Session, argument: str) -> None:
    """Set how many lines `list` shows."""
    if not argument:
        raise DebuggerError('Argument required (integer to set it to, or "unlimited").')
    size = 0 if argument == "unlimited" else count_argument(session, argument)
    if size < 0:
        raise DebuggerError(f"integer {size} out of range")
    session.settings.list_size = size or _UNLIMITED


@command("show listsize")
def show_listsize(session: Session, argument: str) -> None:
    """Show how many lines `list` shows."""
    size = "unlimited" if session.settings.list_size == _UNLIMITED else session.settings.list_size
    session.console.out(f"Number of source lines zdbg will list by default is {size}.\n")


@command("set prompt", usage="set prompt TEXT")
def set_prompt(session: Session, argument: str) -> None:
    """Set the prompt."""
    session.settings.prompt = f"{printable_text(argument)} "


@command(
    "set pagination",
    "set height",
    "set width",
    "set style",
    "set verbose",
    "set history",
    "set editing",
    "set debuginfod",
    "set disassembly-flavor",
    "set auto-load",
    "set startup-with-shell",
    usage="set pagination|height|width|style|... VALUE",
)
def set_nothing(session: Session, argument: str) -> None:
    """Accepted for the sake of gdb's scripts, and ignored: zdbg never pages or wraps."""


@command("show version")
def show_version(session: Session, argument: str) -> None:
    """Show which zdbg this is."""
    session.console.out(f"{TITLE}\n")
