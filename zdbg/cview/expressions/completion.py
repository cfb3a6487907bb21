"""What the last word of an expression could become."""

from __future__ import annotations

import re

from zdbg.cview.expressions.evaluator import type_of
from zdbg.cview.expressions.intrinsics import INTRINSICS
from zdbg.cview.scope import Scope
from zdbg.cview.stop import REGISTERS
from zdbg.cview.syntax.tokens import SELECTORS, Token, spelling, tokenize
from zdbg.errors import DebuggerError

_CLOSERS = {")": "(", "]": "["}


def complete_expression(text: str, scope: Scope) -> list[str]:
    """Whole words: members after `.` or `->`, else variables, functions, macros and types."""
    word = re.split(r"[^\w$]", text)[-1]
    before = text[: len(text) - len(word)].rstrip()
    try:
        names = _candidates(before, word, scope)
    except DebuggerError:
        return []
    return sorted({name for name in names if name.startswith(word)})


def _candidates(before: str, word: str, scope: Scope) -> list[str]:
    tokens = tokenize(before)
    last = [token[1] for token in tokens[-2:]]
    if last[-1:] in (["."], ["->"]):
        return _members(spelling(last_operand(tokens[:-1])), scope)
    if (
        last[-1:] == ["("]
        and (accessor := scope.facts.macros.get(last[0]))
        and last[0] in ("EX", "EG", "CG", "GC_G")
    ):
        return _members(
            re.split(r"\.|->", accessor.body.replace("(", "").replace(")", ""))[0], scope
        )
    if last[-1:] in (["struct"], ["union"], ["enum"]):
        return [
            tag for tag, (form, *_) in scope.facts.declarations.tags.items() if form == last[-1]
        ]
    if word.startswith("$"):
        names = [*scope.history.variables, *(scope.stop.php_names() if scope.stop else ())]
        return [*(f"${name}" for name in names), *INTRINSICS, "$_isvoid"]
    local_names = [*scope.frame.names(), *REGISTERS] if scope.frame else []
    functions = [name for name in INTRINSICS if not name.startswith("$")]
    return [*local_names, *functions, *scope.global_names()]


def _members(text: str, scope: Scope) -> list[str]:
    type, _ = type_of(text, scope)
    while type.kind in ("pointer", "array"):
        type = type.target
    return list(type.members) if type.has_members else []


def last_operand(tokens: list[Token]) -> list[Token]:
    """The postfix expression that the tokens end with."""
    start, depth, next_kind = len(tokens), 0, "."
    while start:
        kind = tokens[start - 1][0]
        depth += (kind in _CLOSERS) - (kind in _CLOSERS.values())
        is_word = kind in ("NAME", "DOLLAR", "OBJECT")
        continues = kind in (*SELECTORS, "(", "[") or (
            is_word and next_kind not in ("NAME", "DOLLAR")
        )
        if (
            depth < 0
            or (not depth and not continues)
            or (depth == 1 and kind == ")" and next_kind in ("NAME", "DOLLAR"))
        ):
            break
        start, next_kind = start - 1, kind
    return tokens[start:]
