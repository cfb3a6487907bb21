"""Scripts of commands."""

from __future__ import annotations

import os
import re

from zdbg.debugger.arguments import file_argument, read_commands
from zdbg.debugger.commands.registry import command, words_after
from zdbg.debugger.scripts import Block, Statement, UserCommand, parse_script, script_text
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError


@command("source", usage="source FILE", complete="file")
def source_command(session: Session, argument: str) -> None:
    """Execute the commands in a file. An error ends it.

    At start-up zdbg reads `zdbg/init` in your configuration folder, which is $XDG_CONFIG_HOME or
    ~/.config. It never reads a file from the current folder by itself.
    """
    if not argument:
        raise DebuggerError("source command requires file name of file to source.")
    path = file_argument(re.sub(r"^(-[sv]\s+)+", "", argument))
    content = read_commands(path)
    statements = parse_script(content)
    if os.path.basename(path) == ".gdbinit" and "define printzv" in content:
        session.console.note("php-src's helpers are built in, so its .gdbinit is not needed")
    else:
        session.interpreter.push(Block("file", statements, path))


@command("define", usage="define NAME")
def define_command(session: Session, argument: str) -> None:
    """Define a command from the lines that follow, up to `end`.

    In them, $arg0, $arg1 and so on are its arguments, and $argc is their number. A command named
    hook-stop is executed at each stop.
    """
    if not argument:
        raise DebuggerError("Argument required (name of command to define).")
    if not re.fullmatch(r"[\w.-]+", argument):
        raise DebuggerError(f'Junk in argument list: "{argument}"')
    commands = session.state.user_commands
    if argument in commands and not session.console.confirm(f'Redefine command "{argument}"?'):
        raise DebuggerError(f'Command "{argument}" not redefined.')
    if argument not in commands and argument in words_after(""):
        if not session.console.confirm(f'Really redefine built-in command "{argument}"?'):
            raise DebuggerError(f'Built-in command "{argument}" not redefined.')
    invitation = f'Type commands for definition of "{argument}".'
    body = session.interpreter.read_block("define", invitation).body or []
    commands[argument] = commands.get(argument, UserCommand([]))._replace(body=body)


@command("document", usage="document NAME")
def document_command(session: Session, argument: str) -> None:
    """Give a defined command its help, from the lines that follow, up to `end`."""
    commands = session.state.user_commands
    if argument not in commands:
        raise DebuggerError(f'Undefined command: "{argument}".')
    lines = session.interpreter.read_block("document", f'Type documentation for "{argument}".').body
    text = "\n".join(statement.line for statement in lines or [])
    commands[argument] = commands[argument]._replace(help=text.strip())


@command("alias", usage="alias NAME = COMMAND")
def alias_command(session: Session, argument: str) -> None:
    """Give a command, with any first arguments, another name."""
    parts = re.fullmatch(r"(?:-a\s+)?([\w.-]+)\s*=\s*(.+)", argument)
    if not parts:
        raise DebuggerError("Usage: alias NAME = COMMAND")
    if parts[1] in words_after(""):
        raise DebuggerError(f"Alias already exists: {parts[1]}")
    body = [Statement(f"{parts[2]} $args")]
    session.state.user_commands[parts[1]] = UserCommand(body, f'Alias for "{parts[2]}".')


@command("show user", usage="show user [NAME]")
def show_user(session: Session, argument: str) -> None:
    """Show how one or all of the defined commands are defined."""
    commands = session.state.user_commands
    if argument and argument not in commands:
        known = argument in words_after("")
        raise DebuggerError("Not a user command." if known else f'Undefined command: "{argument}".')
    for name in [argument] if argument else sorted(commands):
        session.console.out(f'User command "{name}":\n{script_text(commands[name].body, "  ")}\n')


@command("if", usage="if CONDITION", complete="expression")
def if_command(session: Session, argument: str) -> None:
    """Execute the lines up to `else` or `end` if an expression is true, or those after `else`."""
    if not argument:
        raise DebuggerError("if command requires an argument.")
    block = session.interpreter.read_block("if")
    branch = block.body if session.is_true(argument) else block.alternative
    session.interpreter.push(Block("if", branch or []))


@command("while", usage="while CONDITION", complete="expression")
def while_command(session: Session, argument: str) -> None:
    """Execute the lines up to `end` for as long as an expression is true. Ctrl+C ends it."""
    if not argument:
        raise DebuggerError("while command requires an argument.")
    loop = Block("while", session.interpreter.read_block("while").body or [], argument)
    loop.done = len(loop.statements)
    session.interpreter.push(loop)


@command("loop_break")
def loop_break(session: Session, argument: str) -> None:
    """Leave the innermost `while`."""
    session.interpreter.leave_loop(for_good=True)


@command("loop_continue")
def loop_continue(session: Session, argument: str) -> None:
    """Go on with the next turn of the innermost `while`."""
    session.interpreter.leave_loop(for_good=False)


@command("end")
def end_command(session: Session, argument: str) -> None:
    """End the lines of `define`, `document`, `commands`, `if` or `while`."""
    raise DebuggerError("This command cannot be used at the top level.")


@command("silent", "dont-repeat")
def silent_command(session: Session, argument: str) -> None:
    """As the first of a breakpoint's commands, keep its stops from being announced."""
    session.state.repeat = ""


@command("shell", usage="shell COMMAND", complete="file")
def shell_command(session: Session, argument: str) -> None:
    """Run a command of the shell, with no input, and show what it prints. `!COMMAND` does too."""
    from subprocess import DEVNULL, PIPE, STDOUT, run

    if not argument or "\0" in argument:
        raise DebuggerError("Argument required (a shell command).")
    done = run(argument, shell=True, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, check=False)
    session.console.out(os.fsdecode(done.stdout))


@command("pwd")
def pwd_command(session: Session, argument: str) -> None:
    """Show the folder in which scripts start."""
    session.console.out(f"Working directory {printable_text(os.getcwd())}.\n")
