"""Finds the mistakes in a condition that can be known when it is set."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from zdbg.cview.expressions.effects import check_only_reads
from zdbg.cview.expressions.parsing import check_names, syntax_tree
from zdbg.cview.syntax.parser import nodes_in
from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError
from zdbg.php.code import OpArray
from zdbg.php.engine import Engine
from zdbg.php.expressions.compiler import function_called
from zdbg.php.expressions.conditions import compile_tree
from zdbg.php.expressions.functions import FUNCTIONS, check_arguments
from zdbg.php.expressions.operators import USE_PHP
from zdbg.php.expressions.trees import variables_in
from zdbg.php.names import MAIN, function_name
from zdbg.php.values import IS_STRING
from zdbg.targets.source import Place

#: What makes variables that the compiler does not know of.
_MAKERS = {b"extract", b"parse_str", b"mb_parse_str", b"GLOBALS"}
_FETCHES = ("ZEND_FETCH_W", "ZEND_FETCH_RW", "ZEND_FETCH_FUNC_ARG")
#: PHP's own variables, and the debugger's that may not be set yet.
_PREDEFINED = {"argc", "argv", "http_response_header", "php_errormsg", "GLOBALS", "bpnum", "pc"}
_MOST_PLACES = 8


def check_condition(session: Session, breakpoint: Breakpoint, condition: str) -> None:
    scope, target = session.scope, session.target
    scope.expects_constant = partial(may_define, session)
    place = breakpoint.places[0] if breakpoint.level == "engine" and breakpoint.places else None
    place = place or breakpoint.set_in
    try:
        check_names(condition, scope, target.source.function_at(place) if place else None)
    except DebuggerError as error:
        if (name := re.match(r'No symbol "(.*)"', error.message)) and f"{name[1]}(" in condition:
            error.note = (
                f"an expression can call only functions that look, such as count; {USE_PHP}"
            )
        raise
    check_only_reads(condition, scope, "A condition", scope.history.variables)
    tree = syntax_tree(condition, scope.facts)
    for node in nodes_in(tree):
        if node[0] == "call" and (called := function_called(node[1])) in FUNCTIONS:
            check_arguments(called, len(node[2]) if node[2:] else 0)
    compile_tree(tree, target)
    if breakpoint.php:
        breakpoint.inapplicable = _check_variables(session, breakpoint.places, variables_in(tree))


def is_in_source(session: Session, pattern: str) -> bool:
    program, search = session.program, re.compile(pattern).search
    return any(search(line) for path in program.files() for line in program.lines(path))


def may_define(session: Session, name: str) -> bool:
    """Whether the script may have a constant of this name by the time that it is needed."""
    program, word = session.program, name.rpartition("\\")[2]
    if is_in_source(session, rf"""\bconst\b.*\b{word}\s*=|\bdefine\s*\(\s*["'][\w\\]*\b{word}\b"""):
        return True
    if not (program.path and word.isupper()):
        return False
    if program.may_grow():
        return True
    # A real PHP's own constants are known only while a process of it runs.
    engine, key = session.target.engine, os.fsencode(name.lstrip("\\"))
    return program.with_unit(program.path, lambda _: engine.constant(key) is not None)


def _check_variables(session: Session, places: list[Place], names: frozenset[str]) -> set[str]:
    """Gives the functions that lack one of them, unless all do: that is a mistake."""
    known = {*_PREDEFINED, *session.value_history.variables}
    wanted = {it for it in names - known if it.isidentifier() and not it.startswith("_")}
    lacking: dict[Place, set[str]] = {}
    for place in places[:_MOST_PLACES] if wanted else ():
        at_place = partial(
            _variables_at, session.target.engine, place, session.program.path, wanted
        )
        with suppress(DebuggerError):  # a file that does not compile
            variables = session.program.with_unit(place.path, at_place)
            if variables is not None:
                lacking[place] = variables
    # A saved breakpoint may name a convenience variable that is set later.
    is_saved = any(block.kind == "file" for block in session.state.blocks)
    for place, variables in lacking.items():
        name = min(wanted - variables)
        where = place.file if place.function == MAIN else f"{place.function}()"
        if len(lacking) == len(set(places)) and not is_saved:
            from difflib import get_close_matches

            near = " or ".join(f"${it}" for it in get_close_matches(name[:100], variables, 3, 0.6))
            hint = f"did you mean {near}?" if near else "a convenience variable must be set first"
            raise DebuggerError(f"There is no ${name} in {where}.", hint)
        session.console.note(f"there is no ${name} in {where}")
    others = {place.function for place in places if place not in lacking}
    return {place.function for place in lacking} - others if others else set()


def _variables_at(
    engine: Engine, place: Place, script: str | None, wanted: set[str], unit: Sequence[OpArray]
) -> set[str] | None:
    """None if the code there has all that are wanted, or may come to have them."""
    named = (code for code in unit if function_name(code) == place.function)
    meant = [
        it for it in named if place.function == MAIN or it.line_start <= place.line <= it.line_end
    ]
    may_be_bound = "{closure" in place.function or "::" in place.function
    names = _names_in(meant) | ({"this"} if may_be_bound else set())
    if not meant or wanted <= names:
        return None
    if place.function == MAIN:  # any function can make a global variable
        binds = (it for it in unit if any(op.name == "ZEND_BIND_GLOBAL" for op in it.opcodes))
        meant, names = [*unit], names | _names_in(binds)
        if place.path != script or wanted <= names:
            return None
    return None if any(_makes_variables(engine, code) for code in meant) else names


def _names_in(op_arrays: Iterable[OpArray]) -> set[str]:
    return {os.fsdecode(name.val) for code in op_arrays for name in code.vars}


def _makes_variables(engine: Engine, code: OpArray) -> bool:
    for opline in code.opcodes:
        if opline.name in _FETCHES:
            name, owner, _ = engine.operands(code, opline)
            is_global = "global" in engine.meaning(opline)  # PHP 8.1's `$GLOBALS["a"]`
            if owner.kind == "UNUSED" and (name.kind != "CONST" or is_global):
                return True
        elif opline.name in ("ZEND_INCLUDE_OR_EVAL", "ZEND_FETCH_GLOBALS"):
            return True
    strings = (z.value for z in code.literals if z.type == IS_STRING and z.value.length < 20)
    return any(string.val in _MAKERS for string in strings)
