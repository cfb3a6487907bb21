"""Finds the mistakes in a condition that can be known when it is set."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from difflib import get_close_matches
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
from zdbg.php.expressions.conditions import compile_tree, variables_in
from zdbg.php.expressions.functions import FUNCTIONS, check_arguments
from zdbg.php.expressions.operators import USE_PHP
from zdbg.php.names import MAIN, function_name
from zdbg.php.values import IS_STRING
from zdbg.targets.source import Place

#: What makes variables that the compiler does not know of.
_MAKERS = {b"extract", b"parse_str", b"mb_parse_str", b"GLOBALS"}
_FETCHES = ("ZEND_FETCH_W", "ZEND_FETCH_RW", "ZEND_FETCH_FUNC_ARG")
#: PHP's own variables, and the debugger's that may not be set yet.
_PREDEFINED = {"argc", "argv", "http_response_header", "php_errormsg", "bpnum", "pc", "rip"}


def check_condition(session: Session, breakpoint: Breakpoint, condition: str) -> None:
    scope, target = session.scope, session.target
    scope.expects_constant = partial(may_define, session)
    place = breakpoint.places[0] if breakpoint.level == "engine" and breakpoint.places else None
    place = place or breakpoint.set_in
    try:
        check_names(condition, scope, target.source.function_at(place) if place else None)
    except DebuggerError as error:
        if (name := re.match(r'No symbol "(.*)"', error.message)) and f"{name[1]}(" in condition:
            error.note = f"`help print` lists what an expression can call, and {USE_PHP}"
        raise
    check_only_reads(condition, scope, "A condition", scope.history.variables)
    tree = syntax_tree(condition, scope.facts)
    for node in nodes_in(tree):
        if node[0] == "call" and (called := function_called(node[1])) in FUNCTIONS:
            check_arguments(called, len(node[2]) if node[2:] else 0)
    compile_tree(tree, target)
    if breakpoint.php and breakpoint.places:
        _check_variables(session, breakpoint.places, variables_in(tree))


def may_define(session: Session, name: str) -> bool:
    """Whether the script may have a constant of this name by the time that it is needed."""
    program, word = session.program, re.escape(name.rpartition("\\")[2])
    declares = re.compile(
        rf"""(?:\bconst\b.*\b{word}\s*=|\bdefine\s*\(\s*["'][\w\\]*\b{word}["'])"""
    )
    if any(declares.search(line) for path in program.files() for line in program.lines(path)):
        return True
    return name.rpartition("\\")[2].isupper() and bool(program.path) and program.may_grow()


def _check_variables(session: Session, places: list[Place], names: frozenset[str]) -> None:
    known = {*_PREDEFINED, *session.value_history.variables}
    unknown = {it for it in names - known if it.isidentifier() and not it.startswith("_")}
    for place in places if unknown else ():
        at_place = partial(_variables_at, session.target.engine, place, session.program.path)
        try:
            variables = session.program.with_unit(place.path, at_place)
        except DebuggerError:
            return
        if variables is None or unknown <= variables:
            return
        known |= variables
    if unknown := unknown - known - {"GLOBALS"}:
        name = min(unknown)
        near = " or ".join(f"${it}" for it in get_close_matches(name[:100], known, 3, 0.6))
        where = places[0].file if places[0].function == MAIN else f"{places[0].function}()"
        if any(block.kind == "file" for block in session.state.blocks):
            # A saved breakpoint may name a convenience variable that is set later.
            session.console.note(f"{where} has no variable ${name}")
        else:
            hint = f"did you mean {near}?" if near else "a convenience variable must be set first"
            raise DebuggerError(f"There is no ${name} in {where}.", hint)


def _variables_at(
    engine: Engine, place: Place, script: str | None, unit: Sequence[OpArray]
) -> set[str] | None:
    """None if the code there can have any."""
    if place.function == MAIN:
        if place.path != script or any(_makes_variables(engine, code) for code in unit):
            return None
        binds = (it for it in unit if any(op.name == "ZEND_BIND_GLOBAL" for op in it.opcodes))
        meant = [unit[-1], *binds]
    else:
        named = (code for code in unit if function_name(code) == place.function)
        meant = [code for code in named if code.line_start <= place.line <= code.line_end]
        if not meant or any(_makes_variables(engine, code) for code in meant):
            return None
    names = {os.fsdecode(name.val) for code in meant for name in code.vars}
    may_be_bound = "{closure" in place.function or "::" in place.function
    return names | {"this"} if may_be_bound else names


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
