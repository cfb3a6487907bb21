"""PHP's operators: how tightly each binds, and the kind and attr of the node it makes."""

from __future__ import annotations

from zdbg.vm import constants, opcodes
from zdbg.vm.syntax import kinds

_ARITHMETIC = {
    "+": "ADD",
    "-": "SUB",
    "*": "MUL",
    "/": "DIV",
    "%": "MOD",
    "**": "POW",
    ".": "CONCAT",
    "<<": "SL",
    ">>": "SR",
    "|": "BW_OR",
    "&": "BW_AND",
    "^": "BW_XOR",
}
_TESTS = {
    "xor": "BOOL_XOR",
    "==": "IS_EQUAL",
    "!=": "IS_NOT_EQUAL",
    "===": "IS_IDENTICAL",
    "!==": "IS_NOT_IDENTICAL",
    "<": "IS_SMALLER",
    "<=": "IS_SMALLER_OR_EQUAL",
    "<=>": "SPACESHIP",
}
_CASTS = {
    "(int)": constants.IS_LONG,
    "(double)": constants.IS_DOUBLE,
    "(string)": constants.IS_STRING,
    "(array)": constants.IS_ARRAY,
    "(object)": constants.IS_OBJECT,
    "(bool)": constants._IS_BOOL,
    "(unset)": constants.IS_NULL,
}
_INCLUDES = {
    "include": constants.ZEND_INCLUDE,
    "include_once": constants.ZEND_INCLUDE_ONCE,
    "require": constants.ZEND_REQUIRE,
    "require_once": constants.ZEND_REQUIRE_ONCE,
}

INFIX_NODES: dict[str, tuple[int, int]] = {
    "or": (kinds.ZEND_AST_OR, 0),
    "||": (kinds.ZEND_AST_OR, 0),
    "and": (kinds.ZEND_AST_AND, 0),
    "&&": (kinds.ZEND_AST_AND, 0),
    "??": (kinds.ZEND_AST_COALESCE, 0),
    ">": (kinds.ZEND_AST_GREATER, 0),
    ">=": (kinds.ZEND_AST_GREATER_EQUAL, 0),
    **{
        sign: (kinds.ZEND_AST_BINARY_OP, getattr(opcodes, f"ZEND_{name}"))
        for sign, name in (_ARITHMETIC | _TESTS).items()
    },
    **{
        f"{sign}=": (kinds.ZEND_AST_ASSIGN_OP, getattr(opcodes, f"ZEND_ASSIGN_{name}"))
        for sign, name in _ARITHMETIC.items()
    },
}

PREFIX_NODES: dict[str, tuple[int, int]] = {
    "+": (kinds.ZEND_AST_UNARY_PLUS, 0),
    "-": (kinds.ZEND_AST_UNARY_MINUS, 0),
    "!": (kinds.ZEND_AST_UNARY_OP, opcodes.ZEND_BOOL_NOT),
    "~": (kinds.ZEND_AST_UNARY_OP, opcodes.ZEND_BW_NOT),
    "@": (kinds.ZEND_AST_SILENCE, 0),
    "clone": (kinds.ZEND_AST_CLONE, 0),
    "print": (kinds.ZEND_AST_PRINT, 0),
    "yield from": (kinds.ZEND_AST_YIELD_FROM, 0),
    **{cast: (kinds.ZEND_AST_CAST, type) for cast, type in _CASTS.items()},
    **{word: (kinds.ZEND_AST_INCLUDE_OR_EVAL, type) for word, type in _INCLUDES.items()},
}

#: From the loosest to the tightest. "->sign" stands for the rules with that alias.
PRECEDENCE = (
    ("left", *_INCLUDES),
    ("left", "or"),
    ("left", "xor"),
    ("left", "and"),
    ("right", "print"),
    ("right", "yield"),
    ("right", "=>"),
    ("right", "yield from"),
    ("left", "=", *[f"{sign}=" for sign in _ARITHMETIC]),
    ("left", "?", ":"),
    ("right", "??"),
    ("left", "||"),
    ("left", "&&"),
    ("left", "|"),
    ("left", "^"),
    ("left", "&"),
    ("nonassoc", "==", "!=", "===", "!==", "<=>"),
    ("nonassoc", "<", "<=", ">", ">="),
    ("left", "<<", ">>"),
    ("left", "+", "-", "."),
    ("left", "*", "/", "%"),
    ("right", "!"),
    ("nonassoc", "instanceof"),
    ("right", "~", "@", "->sign", *_CASTS),
    ("right", "**"),
    ("nonassoc", "clone"),
)
