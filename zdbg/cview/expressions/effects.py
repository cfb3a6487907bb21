"""Refuses to write in an expression that zdbg evaluates by itself, such as a condition.

No replay would repeat such a write, so the past would differ from what happened.
"""

from __future__ import annotations

from collections.abc import Container

from zdbg.cview.expressions.intrinsics import INTRINSICS
from zdbg.cview.expressions.parsing import syntax_tree
from zdbg.cview.scope import Scope
from zdbg.cview.stop import READ_ONLY
from zdbg.cview.syntax.parser import Node, nodes_in
from zdbg.errors import DebuggerError

#: The nodes that write, and which of their children is written.
_WRITES = {"assign": 1, "modify": 1, "step_after": 1, "step_before": 2}
_INSTEAD = "to change the run at a stop, use a breakpoint's `commands`"


def check_only_reads(text: str, scope: Scope, role: str, counters: Container[str] = ()) -> None:
    """`counters` are convenience variables, which are no part of the run and may be updated."""
    tree = syntax_tree(text, scope.facts)
    for node in nodes_in(tree):
        if node[0] in _WRITES:
            target = node[_WRITES[node[0]]]
            is_counter = target[0] == "dollar" and target[1][1:] in counters
            if not is_counter or (node is tree and node[0] == "assign"):
                hint = "`=` assigns: did you mean `==`?" if node[0] == "assign" else _INSTEAD
                raise DebuggerError(f"{role} must not change anything.", hint)
        elif node[0] == "call" and not _only_reads(node[1], scope):
            callee = node[1][1] if node[1][0] in ("name", "dollar") else "that function"
            raise DebuggerError(
                f"{role} must not call {callee}, which may change the run.", _INSTEAD
            )


def _only_reads(callee: Node, scope: Scope) -> bool:
    if callee[0] not in ("name", "dollar"):
        return False
    return callee[1] in (*INTRINSICS, *READ_ONLY, "$_isvoid") or callee[1] in scope.php_functions
