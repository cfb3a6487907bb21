"""What the last word of an expression could become, in PHP or in C."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice

from zdbg.cview.expressions.completion import complete_expression, last_operand
from zdbg.cview.expressions.parsing import syntax_tree
from zdbg.cview.syntax.tokens import spelling, to_bytes, to_text, tokenize
from zdbg.errors import DebuggerError
from zdbg.php.expressions.compiler import FUNCTION_NAMES
from zdbg.php.expressions.scope import PhpScope
from zdbg.php.names import class_name, unmangled
from zdbg.php.operands import Operand, existing, is_array, is_object
from zdbg.php.paths import find_class
from zdbg.php.properties import properties

_MOST = 5000
_WORDS = ("true", "false", "null", "instanceof")


def complete(text: str, scope: PhpScope) -> tuple[str, list[str]]:
    """The last word, and what could stand in its place."""
    if key := re.search(r"""\[\s*(["'])([^"']*)\Z""", text):
        return key[2], _quietly(_keys(text[: key.start()], key[1], scope))
    word = re.split(r"[^\w$\\]", text)[-1]
    before = text[: len(text) - len(word)].rstrip()
    if before.endswith("::"):
        return word, _quietly(_class_members(before[:-2], scope))
    if re.search(r"\binstanceof\Z", before):
        return word, _quietly(_classes(scope))
    if before.endswith("->") and (found := _quietly(_properties(before[:-2].rstrip("?"), scope))):
        if any(name.startswith(word) for name in found):
            return word, found
    names = complete_expression(text, scope)
    if word.startswith("$"):
        names += ["$this"] * bool(scope.php_frame and scope.php_frame.this)
    elif not before.endswith((".", "->")):
        names += [*FUNCTION_NAMES, *_WORDS, *_quietly(_classes(scope))]
    return word, names


def _quietly(names: Iterable[str]) -> list[str]:
    try:
        return [name for name in islice(names, _MOST) if name.isprintable()]
    except DebuggerError:
        return []


def _last_value(text: str, scope: PhpScope) -> Operand:
    tree = syntax_tree(spelling(last_operand(tokenize(text))), scope.facts)
    return scope.php_evaluator(dry=True).operand(tree)


def _keys(text: str, quote: str, scope: PhpScope) -> Iterable[str]:
    if is_array(array := _last_value(text, scope)) and type(array) is not dict:
        for key, _ in islice(array.items(), _MOST):
            if not isinstance(key, int) and key.length < 200:
                yield re.sub(rf"[\\{quote}]", r"\\\g<0>", to_text(key.val)) + f"{quote}]"


def _properties(text: str, scope: PhpScope) -> Iterable[str]:
    if is_object(obj := _last_value(text, scope)):
        yield from (to_text(unmangled(link.key)) for link in properties(existing(obj)))


def _class_members(text: str, scope: PhpScope) -> Iterable[str]:
    engine, name = scope.php_target.engine, re.split(r"[^\w\\]", text)[-1]
    if ce := find_class(engine, scope.php_frame, to_bytes(name)):
        yield from (
            f"${to_text(it.name)}" for it in engine.static_properties(ce) if it.name != b"?"
        )
        yield from map(to_text, engine.class_constants(ce))


def _classes(scope: PhpScope) -> Iterable[str]:
    for ce in scope.php_target.engine.classes() if scope.stop else ():
        if b"\0" not in ce.name.val:
            yield from (name := class_name(ce), name.rpartition("\\")[2])
