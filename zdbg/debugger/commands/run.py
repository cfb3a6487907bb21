"""Running the script."""

from __future__ import annotations

import os
import re
import stat

from zdbg.debugger.arguments import file_argument, open_file
from zdbg.debugger.breakpoints import Breakpoint, ignore_message
from zdbg.debugger.commands.registry import NOT_RUNNING, command
from zdbg.debugger.control.inferior import Motion
from zdbg.debugger.engines import suit_engine_to_script
from zdbg.debugger.events import Quit
from zdbg.debugger.handoff import Order
from zdbg.debugger.locations import Locator
from zdbg.debugger.program import check_script
from zdbg.debugger.routines import PhpSpec
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.debugger.state import State
from zdbg.errors import DebuggerError
from zdbg.php.names import MAIN
from zdbg.system.command_line import CommandLine, UsageError, parse_command_line


@command(
    "run",
    "r",
    "ru",
    usage="run [[-d NAME=VALUE] SCRIPT.php | -r CODE] [ARGUMENTS] [< IN] [> OUT]",
    complete="file",
)
def run_command(session: Session, argument: str) -> None:
    """Start the script from the beginning, reading its file again.

    With a script loaded, the words are its arguments, and `file` switches to another. They are
    php's own command line, such as `-d precision=5 app.php`, if they repeat the loaded script, if
    they are `-r CODE`, or if only `run` has named a script, as under `gdb php`. With no words,
    those of the last run are used again. Breakpoints, the value history and convenience variables
    remain.

    On a real PHP with no script loaded, `run -S 127.0.0.1:8000` serves a site, and breakpoints hold
    across its requests.
    """
    _prepare_run(session, argument)
    _start_run(session)


@command("start", "starti", usage="start [SCRIPT.php] [ARGUMENTS]", complete="file")
def start_command(session: Session, argument: str) -> None:
    """Start the script, and stop at its first line."""
    from zdbg.debugger.commands.breakpoints import add_breakpoint

    _prepare_run(session, argument)
    path = session.program.path or ""
    location = Locator(session).in_php(MAIN, PhpSpec(path), path)
    if location.places or session.inferior or not path:
        add_breakpoint(session, Breakpoint("breakpoint", MAIN, location), temporary=True)
    _start_run(session)


def _prepare_run(session: Session, argument: str) -> None:
    state = session.state
    question = "The program being debugged has been started already.\nStart it from the beginning?"
    if session.inferior and session.console.from_tty and not session.console.confirm(question):
        raise DebuggerError("Program not restarted.")
    words, redirections = _split(argument)
    php = _command_line(session, words) if argument else state.php
    if php.script is not None:
        check_script(php.script)
    elif not php.is_runnable:
        raise DebuggerError(
            'No executable file specified.\nUse the "file" or "exec-file" command.',
            "name the script: `run app.php`",
        )
    if argument:
        state.php, state.redirections = php, redirections
    session.program.forget_main()
    suit_engine_to_script(session)


def _command_line(session: Session, words: list[str]) -> CommandLine:
    """The words are php's if they say what to run, and otherwise the script's arguments."""
    state = session.state
    script = state.loaded or state.php.script
    php = None
    try:
        php = parse_command_line(words)
        serves = php.option("-S") is not None and state.loaded is None
        if php.code is not None or serves or _names_script(state, php.script):
            session.target.check(php)
            return php.with_defaults(session.options.settings)
    except UsageError as error:
        if script is None or php is not None:
            raise DebuggerError(f"{printable_text(str(error))}.") from None
    if php and php.script and php.script.endswith(".php") and os.path.isfile(php.script):
        name = printable_text(php.script)
        session.console.note(
            f"{name} is an argument of the loaded script; `file {name}` switches to it"
        )
    code = None if script else state.php.code
    return state.php._replace(script=script, code=code, arguments=tuple(words))


def _names_script(state: State, word: str | None) -> bool:
    """A loaded script may be a linter, whose arguments must not be executed."""
    script = state.loaded or state.php.script
    if word is None or script is None:
        return word is not None
    is_same = os.path.realpath(word) == os.path.realpath(script)
    return is_same or (state.loaded is None and word.endswith(".php"))


def _split(argument: str) -> tuple[list[str], dict[int, tuple[str, str]]]:
    """The words as a shell would take them, and each redirected descriptor's file and mode."""
    if set(argument).isdisjoint("<>'\"\\~\0"):
        return argument.split(), {}
    import shlex

    lexer = shlex.shlex(re.sub(r"(?<!\S)2>", ">&", argument.replace("\0", "")), None, True, "<>&")
    lexer.whitespace_split, lexer.commenters = True, ""
    words, redirections = [], {}
    operators = {"<": (0, "rb"), ">": (1, "wb"), ">>": (1, "ab"), ">&": (2, "wb"), ">&>": (2, "ab")}
    try:
        for word in lexer:
            if word not in operators:
                words.append(os.path.expanduser(word))
            elif path := next(lexer, ""):
                redirections[operators[word][0]] = os.path.expanduser(path), operators[word][1]
            else:
                raise ValueError(f"No file name after {word}")
    except ValueError as error:
        raise DebuggerError(f"{error}.") from None
    return words, redirections


def _start_run(session: Session) -> None:
    state = session.state
    for path, mode in state.redirections.values():
        is_pipe = os.path.exists(path) and stat.S_ISFIFO(os.stat(path).st_mode)
        if not is_pipe:  # closing that would end it
            open_file(path, mode).close()
    if session.console.from_tty:
        words = ["php", *state.php.words()]
        session.console.out(f"Starting program: {printable_text(' '.join(words))}\n")
    for breakpoint in state.breakpoints:
        breakpoint.hits = 0
    state.ended = False
    session.value_history.unset("_exitcode")
    session.order = Order("run")


@command("kill", "k", needs=NOT_RUNNING)
def kill_command(session: Session, argument: str) -> None:
    """End the script where it is, and forget its execution history."""
    if not session.console.confirm("Kill the program being debugged?"):
        raise DebuggerError("Not confirmed.")
    session.console.out(f"[Inferior 1 (process {session.state.pid}) killed]\n")
    session.order = Order("kill")


@command("continue", "c", "cont", "fg", usage="continue [N]", needs=NOT_RUNNING, repeats=True)
def continue_command(session: Session, argument: str) -> None:
    """Go on to the next breakpoint, or to the end.

    With N, the breakpoint that the script is stopped at is passed N - 1 times.
    """
    assert session.inferior
    if argument:
        count = session.evaluate(argument).integer()
        hits = [hit for hit in session.inferior.hits if hit.number]
        for hit in hits:
            hit.ignore_count = max(count - 1, 0)
            session.console.chat(f"{ignore_message(hit)}  ")
        if not hits:
            session.console.chat("Not stopped at any breakpoint; argument ignored.\n")
    session.console.chat("Continuing.\n")
    session.resume(Motion())


@command("file", "exec-file", usage="file SCRIPT", complete="file")
def file_command(session: Session, argument: str) -> None:
    """Choose the script that `run` starts."""
    path = file_argument(argument) if argument else None
    if path is not None:
        check_script(path)
    session.state.php = session.state.php.for_script(path)
    session.state.loaded = path
    session.state.listed = None
    session.console.chat(
        f"Reading symbols from {printable_text(path)}...\n" if path else "No executable file now.\n"
    )
    suit_engine_to_script(session)


@command("set args", usage="set args [ARGUMENTS]", complete="file")
def set_args(session: Session, argument: str) -> None:
    """Set the arguments of the next run. They are read as `run` reads them."""
    words, redirections = _split(argument)
    session.state.php, session.state.redirections = _command_line(session, words), redirections


@command("show args")
def show_args(session: Session, argument: str) -> None:
    """Show the arguments of the next run."""
    words = printable_text(" ".join(session.state.php.arguments))
    session.console.out(
        f'Argument list to give program being debugged when it is started is "{words}".\n'
    )


@command("set environment", "set env", usage="set environment NAME=VALUE")
def set_environment(session: Session, argument: str) -> None:
    """Set an environment variable for the next runs."""
    if not (parts := re.fullmatch(r"([^=\s\0]+)\s*=?\s*([^\0]*)", argument)):
        raise DebuggerError("Argument required (environment variable and value).")
    session.state.environment[parts[1]] = parts[2]


@command("unset environment", usage="unset environment [NAME]")
def unset_environment(session: Session, argument: str) -> None:
    """Remove one or all of the environment variables, for the next runs."""
    if argument:
        session.state.environment.pop(argument, None)
    elif not session.console.from_tty or session.console.confirm(
        "Delete all environment variables?"
    ):
        session.state.environment.clear()


@command("show environment", usage="show environment [NAME]")
def show_environment(session: Session, argument: str) -> None:
    """Show one or all of the environment variables of the next run."""
    variables = session.state.environment
    if not argument:
        session.console.out(
            "".join(f"{printable_text('='.join(pair))}\n" for pair in variables.items())
        )
    elif argument in variables:
        session.console.out(f"{argument} = {printable_text(variables[argument])}\n")
    else:
        session.console.out(f'Environment variable "{argument}" not defined.\n')


@command("info proc", needs="No current process: you must name one.")
def info_proc(session: Session, argument: str) -> None:
    """Show which process is stopped here. In the past, that is a replay of the script's own."""
    assert session.inferior
    session.console.out(f"process {session.inferior.process.pid}\n")


@command("info program")
def info_program(session: Session, argument: str) -> None:
    """Say where the script is stopped, and why."""
    if session.inferior is None or session.stack is None:
        session.console.out("The program being debugged is not being run.\n")
        return
    place = session.stack.current.place(0)
    outside = session.target.outside
    image = f"attached {outside.title}" if outside else f"child process {session.state.pid}"
    session.console.out(f"\tUsing the running image of {printable_text(image)}.\n")
    session.console.out(f"Program stopped at {place.address if place else 0:#x}.\n")
    for hit in session.inferior.hits:
        kept = hit.number in session.state.breakpoints.by_number
        which = f"breakpoint {hit.number}" if kept else "a breakpoint that has since been deleted"
        session.console.out(f"It stopped at {which}.\n")
    if not (session.inferior.hits or outside):
        session.console.out("It stopped after being stepped.\n")


@command(
    "jump",
    "return",
    "signal",
    "thread",
    "info threads",
    "info registers",
    "info r",
    usage="jump | return | signal | thread | info threads | info registers",
)
def machine_command(session: Session, argument: str) -> None:
    """Not available: the engine has no machine code, registers or threads."""
    raise DebuggerError(
        "Target does not support this command.",
        "`p opline` is the program counter, and `record goto N` moves it",
    )


@command("quit", "q", "exit", usage="quit [STATUS]")
def quit_command(session: Session, argument: str) -> None:
    """Leave zdbg."""
    status = session.evaluate(argument).integer() & 0xFF if argument else 0
    session.state.blocks.clear()
    session.console.post(Quit(status))
