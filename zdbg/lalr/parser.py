"""Runs the LALR(1) tables of a lark grammar. They are cached, so lark is rarely imported.

The grammar's first rule is `start: something END`. A token is known by its spelling in the grammar,
or by its name if it is %declared. As in bison, a state with only one thing to do does it without
reading a token.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from zdbg.cache import cached, fingerprint

if TYPE_CHECKING:
    from zdbg.lalr.tables import Precedence

#: Is given the context and a rule's children. Spelled tokens count only in a `!rule`.
Action = Callable[..., Any]

#: Bison's limit on the symbols that wait for their rule to end.
MAX_DEPTH = 10000


class UnexpectedToken(Exception):
    def __init__(self, token: str, expected: list[str]) -> None:
        self.token = token
        self.expected = expected


class TooDeep(Exception):
    """More than MAX_DEPTH symbols are waiting."""


class Parser:
    def __init__(
        self, grammar_path: str, precedence: Precedence, find_action: Callable[[str], Action]
    ) -> None:
        """`find_action` is given each alias. A rule without one passes on its first child."""
        self._rows, self._defaults, gotos, rules = _load_tables(grammar_path, precedence)
        actions = {alias: find_action(alias) for alias in {rule[2] for rule in rules} if alias}
        self._rules = [
            (gotos[name], length, *_bind(actions.get(alias), length, kept))
            for name, length, alias, kept in rules
        ]

    def parse(self, tokens: Iterator[tuple[str, Any]], context: object) -> Any:
        """Reads pairs of a token and its value, the last of which is END."""
        rows, defaults, rules = self._rows, self._defaults, self._rules
        states: list[int] = []
        values: list[Any] = []
        state = 0
        token = ""
        while True:
            move = defaults[state]
            if row := rows[state]:
                if not token:
                    token, value = next(tokens)
                move = row.get(token, move)
                if move > 0:
                    if token == "END":
                        return values[0]
                    states.append(state)
                    values.append(value)
                    if len(states) >= MAX_DEPTH - 1:
                        raise TooDeep
                    state, token = move, ""
                    continue
                if not move:
                    raise UnexpectedToken(token, [token for token in row if row[token]])
            gotos, length, action, pick = rules[move]
            if length == 1:
                if action:
                    values[-1] = action(context, *pick(values))
            elif length:
                result = action(context, *pick(values)) if action else pick(values)
                del states[1 - length :], values[1 - length :]
                values[-1] = result
            else:
                states.append(state)
                values.append(action(context))
            state = gotos[states[-1]]


def _load_tables(grammar_path: str, precedence: Precedence) -> Any:
    def build() -> Any:
        from zdbg.lalr.tables import Automaton

        return Automaton(grammar_path, precedence).tables()

    builder_path = os.path.join(os.path.dirname(__file__), "tables.py")
    version = fingerprint([grammar_path, builder_path]) + repr(precedence)
    return cached(os.path.basename(grammar_path), version, build)


def _bind(action: Action | None, length: int, kept: list[int]) -> tuple[Any, Any]:
    """The action, and what picks its children from the stack, or with no action the result."""
    if not kept:
        return action or _nothing, itemgetter(slice(0))
    first = kept[0] - length
    if action is None:
        return None, itemgetter(first)
    if len(kept) == 1:
        return action, itemgetter(slice(first, first + 1 or None))
    return action, itemgetter(*[position - length for position in kept])


def _nothing(context: object) -> None:
    return None
