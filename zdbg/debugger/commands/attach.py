"""Looking at a PHP from outside: a running process, or a core file."""

from __future__ import annotations

import shlex

from zdbg.debugger.arguments import file_argument
from zdbg.debugger.commands.registry import NOT_RUNNING, command
from zdbg.debugger.handoff import Order
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.targets.outside import Subject


@command("attach", usage="attach PID")
def attach_command(session: Session, argument: str) -> None:
    """Stop a running php or php-fpm worker, and look at it. Nothing is ever written to it.

    Frames, variables, the heap and the C view are there. `continue` lets it run, and Ctrl+C stops
    it again. It has no breakpoints, steps or history. It goes on after `detach` or `quit`, and
    also if zdbg is killed.
    """
    if not argument:
        raise DebuggerError("Argument required (process-id to attach).")
    if not (argument.isascii() and argument.isdigit() and len(argument) < 10):
        raise DebuggerError(f"Illegal process-id: {printable_text(argument)}.")
    outside = session.target.outside
    if outside and outside.is_live and session.state.pid == int(argument):
        raise DebuggerError(f"Already attached to {outside.title}.")
    _look_at(session, Subject(int(argument)), f"attach {argument}")


@command("core-file", "core", "target core", usage="core-file [CORE [PHP]]", complete="file")
def core_file_command(session: Session, argument: str) -> None:
    """Look at a core file of php or php-fpm, from the kernel, gdb or `gcore`.

    PHP is the binary, if that is no longer where the core says. With no argument, the core file is
    closed.
    """
    try:
        words = [file_argument(word) for word in shlex.split(argument)]
    except ValueError as error:
        raise DebuggerError(f"{error}.") from None
    outside = session.target.outside
    if words[2:] or "" in words:
        raise DebuggerError("Junk at end of arguments.", "put a name with spaces in quotes")
    if words:
        _look_at(session, Subject(0, *words), f"core-file {argument}")
    elif outside and not outside.is_live:
        detach_command(session, "")
    else:
        session.console.out("No core file now.\n")


def _look_at(session: Session, subject: Subject, line: str) -> None:
    """One that cannot be looked at must not cost the run."""
    try:
        target = session.open_target(session.console, subject)
    except DebuggerError as error:
        raise DebuggerError(printable_text(error.message), error.note) from None
    if session.inferior is None:
        if subject.pid:
            session.console.chat(f"Attaching to process {subject.pid}\n")
        session.order = Order("attach", target=target)
        return
    target.runs.end()
    if session.target.outside:
        detach_command(session, "")
    elif session.console.confirm("A program is being debugged already.  Kill it?"):
        session.order = Order("kill")
    else:
        raise DebuggerError("Program not killed.")
    session.queue(line)


@command("detach", needs=NOT_RUNNING)
def detach_command(session: Session, argument: str) -> None:
    """Let the attached process go on, or close the core file. The earlier engine is back."""
    if (outside := session.target.outside) is None:
        raise DebuggerError("A script that zdbg has started cannot go on alone.", "`kill` ends it")
    detached = f"[Inferior 1 (process {session.state.pid}) detached]\n"
    session.console.out(detached if outside.is_live else "No core file now.\n")
    session.order = Order("kill")


@command(
    "gcore",
    "generate-core-file",
    usage="gcore [FILE]",
    complete="file",
    needs="You can't do that without a process to debug.",
)
def gcore_command(session: Session, argument: str) -> None:
    """Write a core file of a real PHP as it is now, by default to core.PID.

    `core-file` and gdb can open it. A file of that name is replaced once the core is whole.
    """
    path = file_argument(argument) or f"core.{session.state.pid}"
    session.target.write_core(path)
    session.console.out(f"Saved corefile {printable_text(path)}\n")
