"""Recognises the syntax of later PHP versions, for a note beside the error that 7.0 gives."""

from __future__ import annotations

import re
from collections import deque
from itertools import accumulate

from zdbg.vm.syntax import kinds
from zdbg.vm.syntax.errors import PhpSyntaxError
from zdbg.vm.syntax.lexer import Lexer
from zdbg.vm.syntax.nodes import Ast, AstZval
from zdbg.vm.values.zval import zval_ptr_dtor_nogc

_TOKENS_AROUND = 100
_PLACEHOLDERS = {
    "T_VARIABLE": "$v",
    "T_CONSTANT_ENCAPSED_STRING": "'s'",
    "T_ENCAPSED_AND_WHITESPACE": "'s'",
    "T_INLINE_HTML": "'s'",
    "T_LNUMBER": "0",
    "T_DNUMBER": "0",
}

# These match tokens in lower case with a space after each, and the placeholders above.
_NAME = r"(?:\\ )?(?!(?:function|public|protected|private|static) )[^\W\d]\w* (?:\\ \w+ )*"
_TYPE = rf"(?:\? )?{_NAME}(?:[|&] {_NAME})*"
_VISIBILITY = "(?:public|protected|private) "
_MODIFIERS = rf"(?:{_VISIBILITY}|static |var |final |abstract )+"
_INSIDE = r"(?:[^();]|\((?:[^();]|\([^();]*\))*\))*"
_PATTERN = r"\[ (?:[^\[\];]|\[(?:[^\[\];]|\[[^\[\];]*\])*\])*\] "
_LIST = r"list \( (?:[^();]|\( )*?"

#: The first whose match holds the unexpected token is the one.
_FEATURES = (
    ("arrow functions", "7.4", rf"fn (?:& )?\({_INSIDE}\) (?:: {_TYPE})?=> "),
    ("match expressions", "8.0", rf"match \({_INSIDE}\) \{{ (?:[^;]*?=> |\}} )"),
    ("enums", "8.1", r"enum \w+ (?:[:{]|implements) "),
    ("readonly classes", "8.2", r"readonly (?:final |abstract )?class "),
    ("readonly properties", "8.1", rf"readonly (?:{_MODIFIERS})?{_TYPE}\$v "),
    ("properties with asymmetric visibility", "8.4", rf"{_VISIBILITY}\( set \) "),
    ("promoted constructor parameters", "8.0", rf"[(,] {_VISIBILITY}[^;(){{}}]*?\$v "),
    ("property hooks", "8.4", rf"{_MODIFIERS}(?:{_TYPE})?\$v \{{ [gs]et "),
    ("typed class constants", "8.3", rf"(?:{_MODIFIERS})?const {_TYPE}\w+ = "),
    ("final class constants", "8.1", rf"final (?:{_VISIBILITY})?const "),
    ("class constants with a visibility", "7.1", rf"{_VISIBILITY}const \w+ = "),
    ("typed properties", "7.4", rf"(?:{_VISIBILITY}|var |static ){_TYPE}\$v [;,=] "),
    ("catch blocks for several classes", "7.1", rf"catch \( {_NAME}\| "),
    ("catch blocks without a variable", "8.0", rf"catch \( {_NAME}\) "),
    ("static return types", "8.0", r"\) : (?:\? )?static [{;|] "),
    ("intersections inside union types", "8.2", rf"[(,:|] \( {_NAME}(?:& {_NAME})+\) "),
    ("union types", "8.0", rf"[(,:] {_NAME}\| [\w\\(]"),
    ("intersection types", "8.1", rf"[(,:] {_NAME}& {_NAME}"),
    ("nullable types", "7.1", rf"(?:[(,]|\) :) \? {_NAME}"),
    ("??= assignments", "7.4", r"\?\? = "),
    ("nullsafe ?-> operators", "8.0", r"\? -> "),
    ("pipe operators", "8.5", r"\| > "),
    ("named arguments", "8.0", r"[(,] [^\W\d]\w* : "),
    ("first-class callables", "8.1", r"\( \.\.\. \) "),
    ("references in list()", "7.3", rf"{_LIST}(?<=[(,>] )& "),
    ("keys in list()", "7.1", rf"{_LIST}=> "),
    ("[] destructuring assignments", "7.1", rf"{_PATTERN}= |as (?:\$v => )?{_PATTERN}\) "),
    ("spread operators in arrays", "7.4", r"(?:\[|array \() [^;]*?(?<=[\[(,] )\.\.\. "),
    ("underscores in numbers", "7.4", r"0 _[0-9a-f]\w* "),
    ("octal numbers with 0o", "8.1", r"0 o[0-7]\w* "),
    (
        "trailing commas in parameters",
        "8.0",
        rf"(?:function (?:& )?(?:\w+ )?|use )\({_INSIDE}, \) ",
    ),
    ("trailing commas in calls", "7.3", r"(?<=[^(,] ), \) "),
    ("trailing commas in grouped use", "7.2", r"\\ \{ [^;{}]*, \} "),
    ("throw expressions", "8.0", r"(?:\?\?|[?:=(]|=>|\|\||&&|or|and|return) throw "),
    ("negative offsets in strings", "7.1", r"\$v \[ - \d+ \] "),
    ("calls on new without brackets", "8.4", rf"new {_NAME}\({_INSIDE}\) (?:->|::|\[) "),
    ("expressions after new or instanceof", "8.0", r"(?:new|instanceof) \( [^)]"),
    ("dynamic class constant names", "8.3", r":: \{ [^;{}]*\} [^(]"),
    (
        "keywords in namespace names",
        "8.0",
        r"(?:(?<=namespace )|(?<=use ))(?:\\ )?\w+ (?:\\ \w+ )+(?=; |as )",
    ),
)

_WRONG_CLASS = r"must be an instance of (?:\S*\\)?"
_MESSAGES = (
    ("::class fetches on objects", "8.0", "Dynamic class names are not allowed in compile-time ::"),
    ("void return types", "7.1", _WRONG_CLASS + "void,"),
    ("iterable types", "7.1", _WRONG_CLASS + "iterable,"),
    ("iterable types", "7.1", r"(?i)Traversable, (?:.*\\)?iterable is not permitted"),
    ("object types", "7.2", _WRONG_CLASS + "object,"),
    ("mixed types", "8.0", _WRONG_CLASS + "mixed,"),
    ("never return types", "8.1", _WRONG_CLASS + "never,"),
    ("unpacked string keys", "8.0", "Cannot unpack array with string keys"),
)


def _note(feature: str, version: str) -> str:
    return f"{feature} need PHP {version}; zdbg runs the PHP 7.0 engine"


def note_for_syntax_error(lexer: Lexer, offset: int) -> str | None:
    """`lexer` is a fresh one, and `offset` is where the unexpected token starts."""
    before, after = _tokens_around(lexer, offset)
    text = "".join(before + after)
    starts = list(accumulate(map(len, before), initial=0))
    for feature, version, pattern in _FEATURES:
        match_at = re.compile(pattern).match
        for start in starts:
            if (match := match_at(text, start)) and match.end() > starts[-1]:
                return _note(feature, version)
    return _note_for_hidden_code(lexer.source[:offset])


def _tokens_around(lexer: Lexer, offset: int) -> tuple[list[str], list[str]]:
    before: deque[str] = deque(maxlen=_TOKENS_AROUND)
    after: list[str] = []
    try:
        for token, value in lexer.tokens():
            if isinstance(value, AstZval):
                zval_ptr_dtor_nogc(value.val)
            if token == "END" or len(after) == _TOKENS_AROUND:
                break
            word = _PLACEHOLDERS.get(token) or lexer.text.decode("latin-1").lower()
            (before if lexer.span[0] < offset else after).append(f"{word} ")
    except PhpSyntaxError:
        pass
    return [*before], after


def _note_for_hidden_code(source: bytes) -> str | None:
    """What 7.0 takes for a comment or for the inside of a string, before the error."""
    for heredoc in re.finditer(rb"<<<[ \t]*['\"]?(\w+)['\"]?[\r\n]", source):
        closing = re.compile(rb"[\r\n]([ \t]*)%b\b(;?[\r\n])?" % heredoc[1])
        if (end := closing.search(source, heredoc.end() - 1)) is None:
            break
        if end[1] or not end[2]:
            return _note("indented or inline heredoc endings", "7.3")
    if re.search(rb"#\[[\w\\]", b"".join(source.rsplit(b"\n", 3)[-3:])):
        return _note("attributes", "8.0")
    return None


def note_for_compile_error(message: str) -> str | None:
    """For code that parses but then fails with `message`, when compiled or when run."""
    for feature, version, pattern in _MESSAGES:
        if re.search(pattern, message):
            return _note(feature, version)
    return None


def note_for_constant_expression(ast: Ast) -> str | None:
    """For a node that 7.0 does not allow in a constant expression."""
    if ast.kind == kinds.ZEND_AST_NEW:
        return _note("objects in initial values", "8.1")
    if ast.kind == kinds.ZEND_AST_CLOSURE:
        return _note("closures in initial values", "8.5")
    return None


def note_for_type_name(lcname: bytes) -> str | None:
    """For a reserved name that stands as the type of a parameter or of a result."""
    is_newer = lcname in (b"null", b"false", b"true")
    return _note("null, false and true as types", "8.2") if is_newer else None
