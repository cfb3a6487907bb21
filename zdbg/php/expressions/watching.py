"""The paths that an expression reads, as data that a watchpoint can follow in any process."""

from __future__ import annotations

from zdbg.cview.syntax.parser import Node
from zdbg.cview.syntax.tokens import to_bytes
from zdbg.errors import DebuggerError
from zdbg.php.expressions.compiler import STEPS, object_title
from zdbg.php.expressions.evaluator import PhpValue
from zdbg.php.expressions.literals import path_text
from zdbg.php.expressions.scope import PhpScope
from zdbg.php.operands import array_key
from zdbg.php.paths import Path, Step, find_class, scope_name

_CONSTANTS = ("number", "string", "character", "literal", "name", "class_constant", "unary")


def path_of(node: Node, scope: PhpScope) -> Path | None:
    """None if it is no PHP path. Constants, `self` and `static` are settled now."""
    if node[0] in STEPS:
        start, step = path_of(node[1], scope), _step(node, scope)
        steps = (*start.steps, step) if start and step else ()
    else:
        steps = tuple(filter(None, [_start(node, scope)]))
    return Path(path_text(node), steps) if steps else None


def paths_in(node: Node, scope: PhpScope) -> list[Path]:
    if node and isinstance(node[0], str) and (path := path_of(node, scope)):
        return [path]
    return [path for child in node if isinstance(child, tuple) for path in paths_in(child, scope)]


def _start(node: Node, scope: PhpScope) -> Step | None:
    if node[0] == "dollar":
        name = node[1][1:]
        is_php = name.isidentifier() and name not in scope.history.variables
        return Step("variable", to_bytes(name)) if is_php else None
    if node[0] == "object":
        title, handle = object_title(node[1])
        return Step("object", handle, title)
    if node[0] == "static_property" and node[1][0] == "class_name":
        owner = to_bytes(node[1][1])
        ce = find_class(scope.php_target.engine, scope.php_frame, owner)
        return Step("static property", to_bytes(node[2][1:]), b"\\" + ce.name.val if ce else owner)
    return None


def _step(node: Node, scope: PhpScope) -> Step | None:
    key: int | bytes | Path | None
    if node[0] in ("index", "named_property"):
        key = path_of(node[2], scope) or _constant_key(node[2], scope)
    else:
        key = None if _is_c_member(node, scope) else to_bytes(node[2])
    if key is None:
        return None
    if node[0] == "index":
        return Step("element", key)
    return Step("property", key, scope_name(scope.php_frame))


def _constant_key(node: Node, scope: PhpScope) -> int | bytes | None:
    if node[0] not in _CONSTANTS or paths_in(node, scope):
        return None
    return array_key(scope.php_evaluator().operand(node))


def _is_c_member(node: Node, scope: PhpScope) -> bool:
    if node[0] != "arrow" or node[2] not in scope.facts.types.named("zval").members:
        return False
    try:
        return not isinstance(scope.php_evaluator().value(node), PhpValue)
    except DebuggerError:
        return False
