"""Printing values and text."""

from __future__ import annotations

import re

from zdbg.cview.examine import Format, examine
from zdbg.cview.expressions.evaluator import evaluate
from zdbg.cview.expressions.operators import php_operand
from zdbg.cview.expressions.parsing import split_arguments
from zdbg.cview.formatting.printf import Template
from zdbg.cview.formatting.values import format_value, print_value
from zdbg.cview.options import PrintOptions
from zdbg.cview.syntax.tokens import to_text, unescape
from zdbg.cview.value import Value
from zdbg.debugger.commands.registry import command
from zdbg.debugger.printing import show_notes
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError

_OPTION = r"-([a-z][-a-z]*)(?:\s+(on|off|\d+|unlimited)(?=\s))?\s+"


def evaluate_and_remark(session: Session, text: str) -> Value:
    """Evaluates an expression, and says what the user should know about anything that it wrote."""
    scope = session.scope
    value = evaluate(text, scope)
    for remark in scope.remarks:
        session.console.note(remark)
    return value


def _own_options(argument: str, options: PrintOptions) -> tuple[PrintOptions, str]:
    """`-pretty --` and its like hold for one command."""
    words, dashes, rest = f"{argument} ".partition(" -- ")
    if not (dashes and argument.startswith("-")):
        return options, argument
    options = options.copy()
    if junk := re.sub(_OPTION, "", f"{words} "):
        raise DebuggerError(f"Unrecognized option at: {junk}--")
    for name, setting in re.findall(_OPTION, f"{words} "):
        attribute = name.replace("-", "_")
        matches = [known for known in vars(options) if known.startswith(attribute)]
        if attribute not in matches and len(matches) != 1:
            raise DebuggerError(f"{'Ambiguous' if matches else 'Unrecognized'} option at: -{name}")
        options.change(attribute if attribute in matches else matches[0], setting)
    return options, rest.strip()


def _print(session: Session, argument: str, show_void: bool) -> None:
    options, argument = _own_options(argument, session.value_history.options)
    format = Format(argument)
    letter = format.for_printing("print")
    if not (format.expression or session.value_history.values):
        raise DebuggerError("The history is empty.")
    value = evaluate_and_remark(session, format.expression or "$")
    if show_void or value.type.kind != "void":
        session.console.out(print_value(value, session.value_history, letter, options) + "\n")
        show_notes(session, value)
    name = format.expression.removeprefix("$")
    if (
        value.type.kind == "void"
        and session.scope.stop
        and name in value.target.facts.glossary.superglobals
    ):
        session.console.note(
            f"PHP makes {format.expression} only when it compiles code that names it"
        )


@command(
    "print",
    "p",
    "inspect",
    usage="print [OPTIONS --] [/FMT] [EXPR]",
    complete="expression",
    repeats=True,
)
def print_command(session: Session, argument: str) -> None:
    """Print the value of a C or PHP expression, and keep it in the history as $1, $2 and so on.

    EXPR may use C's operators and casts, `sizeof`, Zend's macros, `FIRST@COUNT` for an array,
    `$` and `$$N` for earlier values, and `$name` for a convenience variable or else the zval of
    the script's variable. FMT is x (hex), d (signed), u (unsigned), o (octal), t (binary),
    z (padded hex), a (address), c (character), f (float) or s (string). OPTIONS are those of
    `set print`, as in `print -pretty -- *z`.

    Of PHP it may use paths such as `$this->lines["pot"]`, `Bus::$listeners` and `Job#5->next`,
    constants, comparisons, `??`, `instanceof`, `isset` and functions that only look, such as
    `count`. A path gives its zval. Private members can be read, and no PHP code runs.
    """
    _print(session, argument, show_void=True)


@command("call", usage="call EXPR", complete="expression", repeats=True)
def call_command(session: Session, argument: str) -> None:
    """Call a function of the engine, and print its result unless it is void.

    For example: `call php_var_dump(z, 1)`. Breakpoints are off during the call.
    """
    _print(session, argument, show_void=False)


@command("output", usage="output[/FMT] EXPR", complete="expression", repeats=True)
def output_command(session: Session, argument: str) -> None:
    """Print a value as `print` does, but with no newline and outside the history."""
    format = Format(argument)
    letter = format.for_printing("output")
    session.console.out(
        format_value(session.evaluate(format.expression), session.value_history, letter)
    )


@command("printf", usage='printf "FORMAT", EXPR...', complete="expression", repeats=True)
def printf_command(session: Session, argument: str) -> None:
    """Print values as C's printf does.

    A zval, such as the script's `$a`, is printed as the number or the string that it holds.
    """
    if not argument:
        raise DebuggerError("Argument required (format-control string and values to print).")
    template = Template(argument)
    values = (
        [session.evaluate(text) for text in split_arguments(template.rest)] if template.rest else []
    )
    session.console.out(template.fill(values, php_operand))


@command("echo", usage="echo TEXT", repeats=True)
def echo_command(session: Session, argument: str) -> None:
    r"""Print text, with C's escapes. No newline is added: end the text with \n for one."""
    session.console.out(to_text(unescape(argument)))


@command("x", usage="x[/COUNT FMT SIZE] [ADDRESS]", complete="expression", repeats="")
def examine_command(session: Session, argument: str) -> None:
    """Examine memory: `x/4xg z` shows four 8-byte words in hex.

    FMT is as for `print`. SIZE is b (1 byte), h (2), w (4) or g (8). Both stay as they were last
    given. Without an address it goes on where it ended, and a negative count looks backwards.
    """
    format = Format(argument)
    start = session.evaluate(format.expression) if format.expression else None
    for piece in examine(format, start, session.value_history):
        session.console.out(piece)
