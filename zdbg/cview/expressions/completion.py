"""What the last word of an expression could become."""

from __future__ import annotations

import re

from zdbg.cview.datatypes.declarations import declarations
from zdbg.cview.expressions.evaluator import type_of
from zdbg.cview.expressions.intrinsics import INTRINSICS
from zdbg.cview.scope import Scope, global_names
from zdbg.cview.syntax.macros import find_macro
from zdbg.cview.syntax.tokens import Token, spelling, to_text, tokenize
from zdbg.errors import DebuggerError
from zdbg.vm.structures.frame import ExecuteData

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
        return _members(spelling(_operand(tokens[:-1])), scope)
    if (
        last[-1:] == ["("]
        and (accessor := find_macro(last[0]))
        and last[0] in ("EX", "EG", "CG", "GC_G")
    ):
        return _members(
            re.split(r"\.|->", accessor.body.replace("(", "").replace(")", ""))[0], scope
        )
    if last[-1:] in (["struct"], ["union"], ["enum"]):
        return [tag for tag, (form, _) in declarations().tags.items() if form == last[-1]]
    if word.startswith("$"):
        names = [*scope.workspace.variables, *_php_names(scope.execute_data)]
        return [*(f"${name}" for name in names), *INTRINSICS, "$_isvoid"]
    local_names = [*scope.frame.names(), "execute_data", "opline"] if scope.frame else []
    functions = [name for name in INTRINSICS if not name.startswith("$")]
    return [*local_names, *functions, *declarations().typedefs, *global_names()]


def _php_names(frame: ExecuteData | None) -> list[str]:
    return [to_text(name.val) for name in frame.func.vars] if frame and frame.runs_php else []


def _members(text: str, scope: Scope) -> list[str]:
    type, _ = type_of(text, scope)
    while type.kind in ("pointer", "array"):
        type = type.target
    return list(type.members) if type.has_members else []


def _operand(tokens: list[Token]) -> list[Token]:
    """The postfix expression that the tokens end with."""
    start, depth, next_kind = len(tokens), 0, "."
    while start:
        kind = tokens[start - 1][0]
        depth += (kind in _CLOSERS) - (kind in _CLOSERS.values())
        is_word = kind in ("NAME", "DOLLAR")
        continues = kind in (".", "->", "(", "[") or (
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
