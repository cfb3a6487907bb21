"""Changing the engine's memory, and the user's own variables."""

from __future__ import annotations

from zdbg.cview.formatting.values import format_value
from zdbg.cview.value import Value
from zdbg.debugger.commands.print import evaluate_and_remark
from zdbg.debugger.commands.registry import command
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError

_VALUES_SHOWN = 10


@command("set variable", "set var", usage="set variable EXPR", complete="expression")
def set_variable(session: Session, argument: str) -> None:
    """Evaluate an assignment without printing it: `set var z->value.lval = 5`.

    The write reaches the engine: values, types, counts, a string's bytes, literals and oplines.
    As in C, nothing else is adjusted. `set var $name = EXPR` makes a convenience variable, and
    `set var $a.value.lval = 5` changes the script's $a.
    """
    value = evaluate_and_remark(session, argument)
    while value.parent is not None and not value.is_zval:
        value = value.parent
    if (
        value.is_zval
        and value.address is not None
        and not value.target.meanings.is_consistent(value.zval_bytes())
    ):
        session.console.note(
            "the zval's value does not match its type: set the other too before going on"
        )


@command("init-if-undefined", usage="init-if-undefined $NAME = EXPR", complete="expression")
def init_if_undefined(session: Session, argument: str) -> None:
    """Set a convenience variable, unless it is set already."""
    name, equals, _ = argument.partition("=")
    if not (equals and name.startswith("$")):
        raise DebuggerError("Init-if-undefined requires an assignment expression.")
    if name[1:].strip() not in session.value_history.variables:
        set_variable(session, argument)


def _variable_names(session: Session, _: str) -> list[str]:
    return [f"${name}" for name in session.value_history.variables]


@command("unset convenience", usage="unset convenience $NAME...", complete=_variable_names)
def unset_convenience(session: Session, argument: str) -> None:
    """Remove convenience variables, so that $NAME is the script's variable again."""
    if not argument:
        raise DebuggerError("Argument required (name of a convenience variable).")
    for name in argument.split():
        if not session.value_history.unset(name.removeprefix("$")):
            raise DebuggerError(f'No convenience variable named "{name}".')


def _shown(session: Session, value: Value) -> str:
    return format_value(value, session.value_history)


@command("show convenience", "show conv")
def show_convenience(session: Session, argument: str) -> None:
    """List the convenience variables, the newest first."""
    if not session.value_history.variables:
        session.console.out("No debugger convenience variables now defined.\n")
    for name, value in reversed(session.value_history.variables.items()):
        session.console.out(f"${name} = {_shown(session, value)}\n")


@command("show values", usage="show values [NUMBER]")
def show_values(session: Session, argument: str) -> None:
    """List the last ten values of the history, or the ten around one."""
    history = session.value_history.values
    first = session.evaluate(argument).integer() - 5 if argument else len(history) - 9
    for number, value in list(enumerate(history, 1))[max(first, 1) - 1 :][:_VALUES_SHOWN]:
        session.console.out(f"${number} = {_shown(session, value)}\n")
