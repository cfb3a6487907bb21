"""PHP's tokens, and how a syntax error speaks of them.

A token with a fixed spelling is known by that spelling, and any other by Zend's name.
"""

from __future__ import annotations

from zdbg.vm.values.string import cstr

# The numbers that appear in the tree
T_FUNCTION = 336
T_CONST = 337
T_CLASS = 357
T_LINE = 367
T_FILE = 368
T_DIR = 369
T_CLASS_C = 370
T_TRAIT_C = 371
T_METHOD_C = 372
T_FUNC_C = 373
T_NS_C = 386

TOKEN_NUMBERS = {
    "function": T_FUNCTION,
    "const": T_CONST,
    "__LINE__": T_LINE,
    "__FILE__": T_FILE,
    "__DIR__": T_DIR,
    "__CLASS__": T_CLASS_C,
    "__TRAIT__": T_TRAIT_C,
    "__METHOD__": T_METHOD_C,
    "__FUNCTION__": T_FUNC_C,
    "__NAMESPACE__": T_NS_C,
}


def _characters(characters: str) -> dict[str, str | None]:
    return dict.fromkeys(characters)


def _words(words: str) -> dict[str, str | None]:
    return {word: "T_" + word.upper().strip("_") for word in words.split()}


_DESCRIPTIONS = {
    "T_LNUMBER": "integer number",
    "T_DNUMBER": "floating-point number",
    "T_STRING": "identifier",
    "T_VARIABLE": "variable",
    "T_ENCAPSED_AND_WHITESPACE": "quoted-string and whitespace",
    "T_CONSTANT_ENCAPSED_STRING": "quoted-string",
    "T_STRING_VARNAME": "variable name",
    "T_NUM_STRING": "number",
}

#: Each token with the name that errors give it, in the order in which they list expected ones.
TOKEN_NAMES: dict[str, str | None] = {
    "END": None,
    **_characters(",=?:|^&<>+-.*/%!~@["),
    **{token: token for token in _DESCRIPTIONS},
    "T_INLINE_HTML": None,
    **_words("include include_once eval require require_once"),
    "or": "T_LOGICAL_OR",
    "xor": "T_LOGICAL_XOR",
    "and": "T_LOGICAL_AND",
    **_words("print yield"),
    "yield from": "T_YIELD_FROM",
    "+=": "T_PLUS_EQUAL",
    "-=": "T_MINUS_EQUAL",
    "*=": "T_MUL_EQUAL",
    "/=": "T_DIV_EQUAL",
    ".=": "T_CONCAT_EQUAL",
    "%=": "T_MOD_EQUAL",
    "&=": "T_AND_EQUAL",
    "|=": "T_OR_EQUAL",
    "^=": "T_XOR_EQUAL",
    "<<=": "T_SL_EQUAL",
    ">>=": "T_SR_EQUAL",
    "||": "T_BOOLEAN_OR",
    "&&": "T_BOOLEAN_AND",
    "==": "T_IS_EQUAL",
    "!=": "T_IS_NOT_EQUAL",
    "===": "T_IS_IDENTICAL",
    "!==": "T_IS_NOT_IDENTICAL",
    "<=": "T_IS_SMALLER_OR_EQUAL",
    ">=": "T_IS_GREATER_OR_EQUAL",
    "<=>": "T_SPACESHIP",
    "<<": "T_SL",
    ">>": "T_SR",
    "instanceof": "T_INSTANCEOF",
    "++": "T_INC",
    "--": "T_DEC",
    **{
        f"({type})": f"T_{type.upper()}_CAST"
        for type in ("int", "double", "string", "array", "object", "bool", "unset")
    },
    **_words(
        "new clone exit if elseif else endif echo do while endwhile for endfor foreach endforeach "
        "declare enddeclare as switch endswitch case default break continue goto function const "
        "return try catch finally throw use insteadof global static abstract final private "
        "protected public var unset isset empty __halt_compiler class trait interface extends "
        "implements"
    ),
    "->": "T_OBJECT_OPERATOR",
    "=>": "T_DOUBLE_ARROW",
    **_words("list array callable __LINE__ __FILE__ __DIR__"),
    "__CLASS__": "T_CLASS_C",
    "__TRAIT__": "T_TRAIT_C",
    "__METHOD__": "T_METHOD_C",
    "__FUNCTION__": "T_FUNC_C",
    "<<<": "T_START_HEREDOC",
    "heredoc end": "T_END_HEREDOC",
    "${": "T_DOLLAR_OPEN_CURLY_BRACES",
    "{$": "T_CURLY_OPEN",
    "::": "T_PAAMAYIM_NEKUDOTAYIM",
    "namespace": "T_NAMESPACE",
    "__NAMESPACE__": "T_NS_C",
    "\\": "T_NS_SEPARATOR",
    "...": "T_ELLIPSIS",
    "??": "T_COALESCE",
    "**": "T_POW",
    "**=": "T_POW_EQUAL",
    **_characters('();{}`]"$'),
}

_EXPECTED_AS = {**_DESCRIPTIONS, "\\": "\\\\", "<<<": "heredoc start"}
_MOST_EXPECTED = 4
_MOST_QUOTED = 30


def syntax_error_message(token: str, text: bytes, expected: list[str], repeated: bool) -> str:
    """Bison's words for finding `token`, spelled `text`, where only `expected` could stand.

    After a ParseError that was caught, PHP names the token that it found and no longer quotes it.
    """
    found = _expected(token) if repeated else _unexpected(token, text)
    message = f"syntax error, unexpected {found}"
    if not 0 < len(expected) <= _MOST_EXPECTED:
        return message
    in_order = [_expected(token) for token in TOKEN_NAMES if token in expected]
    return f"{message}, expecting {' or '.join(in_order)}"


def _unexpected(token: str, text: bytes) -> str:
    if token == "END":
        return "end of file"
    quoted = cstr(text.partition(b"\n")[0][:_MOST_QUOTED])
    name = TOKEN_NAMES[token]
    if name is None:
        return f"'{quoted}'"
    # PHP takes the name to start at the first bracket, which in a cast is the cast's own.
    return f"'{quoted}' {token} ({name})" if token[0] == "(" else f"'{quoted}' ({name})"


def _expected(token: str) -> str:
    if token == "END":
        return "end of file"
    name = TOKEN_NAMES[token]
    return f"{_EXPECTED_AS.get(token, token)} ({name})" if name else f"'{token}'"
