"""Constants, and the macros and inline functions that an expression can use."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tools.record_facts.compiler import Headers
from tools.record_facts.declarations import COPY, name_of, value
from zdbg.cview.expressions.intrinsics import INTRINSICS
from zdbg.cview.facts.table import Facts
from zdbg.cview.stop import REGISTERS
from zdbg.cview.syntax.macros import Macro, definition, expand
from zdbg.cview.syntax.parser import classify, parse
from zdbg.cview.syntax.tokens import tokenize
from zdbg.errors import DebuggerError

#: The other files describe the machine that PHP was built on, and not the version.
_FILES = re.compile(r"Zend/.*|main/(php|php_globals|php_version|SAPI)\.h")
_WANTED = "ZTS ZEND_DEBUG NULL INT_MAX INT_MIN UINT32_MAX MAX MIN bool true false".split()
#: These come from the binary that is being debugged.
_OF_THE_RELEASE = (
    "PHP_VERSION PHP_VERSION_ID PHP_RELEASE_VERSION PHP_EXTRA_VERSION ZEND_VERSION".split()
)
#: What only a compiler understands, in plain C.
_PLAIN = (
    "offsetof(type,member) ((size_t)&((type *)0)->member)",
    "__builtin_offsetof(type,member) offsetof(type,member)",
    "__builtin_expect(value,likely) (value)",
)
#: What is left of an assertion or a check in a release build.
_ASSERTION = (
    r"do \{ (if [^;{}]*__builtin_unreachable\(\); )?\} while \(0\);|\(\(void\) ?\(?0\)?\) ?;"
)


def _wanted(headers: Headers) -> list[Macro]:
    macros = headers.macros.values()
    wanted = (m for m in macros if _FILES.fullmatch(m.file) or m.name in _WANTED)
    return [macro for macro in wanted if macro.name not in _OF_THE_RELEASE]


def constants(headers: Headers) -> dict[str, int]:
    """Each macro that the compiler takes for an integer, and each `static const` one."""
    names = [macro.name for macro in _wanted(headers) if macro.parameters is None]
    texts = dict(zip(names, headers.expansions(names), strict=True))
    for statement in headers.statements:
        if found := re.fullmatch(r"static const \w+ (\w+) = (\w+);", statement):
            texts[found[1]] = found[2]
    lines = [
        f"enum {{ {COPY}{name} = ({text}) }};"
        for name, text in texts.items()
        if re.search(r"\d|sizeof", text) and not re.search(r'[{};"#]', text)
        if text.count("(") == text.count(")")
    ]
    found = {
        name_of(die).removeprefix(COPY): value(die, "const_value")
        for die in headers.compile(lines).iter_DIEs()
        if die.tag == "DW_TAG_enumerator" and name_of(die).startswith(COPY)
    }
    return dict(sorted(found.items()))


def usable_macros(headers: Headers, facts: Facts) -> dict[str, Macro]:
    """A macro is kept as it is defined if that can be evaluated, or else as what it expands to."""
    wanted = _wanted(headers)
    expanded = headers.expansions([_use(macro) for macro in wanted])
    forms = {name: [macro] for name, macro in headers.macros.items()}
    for macro, text in zip(wanted, expanded, strict=True):
        forms[macro.name].append(macro._replace(body=text))
    inline = {macro.name: [macro] for macro in _inline_functions(headers)}
    forms = inline | forms | {m.name: [m] for m in (definition(text, "") for text in _PLAIN)}
    for name, number in facts.constants.items():
        file = forms[name][0].file if name in forms else ""
        body = str(number) if number < 1 << 31 else hex(number)
        forms.setdefault(name, []).append(Macro(name, None, body, file))
    sieve = _Sieve(facts, forms)
    for name in (*(macro.name for macro in wanted), *inline, *facts.constants, "offsetof"):
        sieve.consider(name)
    return dict(sorted(sieve.kept.items()))


class _Sieve:
    def __init__(self, facts: Facts, forms: dict[str, list[Macro]]) -> None:
        self.kept: dict[str, Macro] = {}
        self._forms = {name: macros for name, macros in forms.items() if name not in INTRINSICS}
        self._typedefs = facts.declarations.typedefs
        self._known = {*facts.variables, *facts.functions, *facts.types.enumerators}
        self._known |= {*INTRINSICS, *REGISTERS}

    def consider(self, name: str) -> None:
        for macro in self._forms.pop(name, ()):
            for mentioned in re.findall(r"\b[A-Za-z_]\w*", macro.body):
                if mentioned not in (macro.parameters or ()):
                    self.consider(mentioned)
            if self._is_expression(macro):
                self.kept[name] = macro._replace(body=_normalised(macro.body))
                return

    def _is_expression(self, macro: Macro) -> bool:
        parameters = macro.parameters or []
        known = self._known.union(parameters)
        try:
            tokens = expand(tokenize(macro.body), self.kept, frozenset(parameters))
            if macro.name.endswith("offsetof") or macro.name == "XtOffsetOf":
                return True  # one parameter is a type
            tokens = classify(tokens, lambda n, _: n in self._typedefs and n not in parameters)
            parse(tokens)
        except DebuggerError:
            return False
        return all(
            kind != "NAME" or word in known or before in (".", "->", "TAG")
            for (before, _, _), (kind, word, _) in zip(
                [("", "", ""), *tokens], tokens, strict=False
            )
        ) and not any(parameter.endswith("...") for parameter in parameters)


def _use(macro: Macro) -> str:
    parameters = macro.parameters
    return macro.name if parameters is None else f"{macro.name}({','.join(parameters)})"


def _normalised(body: str) -> str:
    """Spaces are where the tokens call for them, whatever the header had."""
    text, before = "", "("
    for kind, word, _ in tokenize(body):
        is_tight = before in ("(", "[", ".", "->", "prefix") or kind in (")", "]", ",", ".", "->")
        follows_operand = before in ("NAME", "NUMBER", ")", "]")
        is_tight |= kind in ("(", "[") and follows_operand
        is_tight |= kind == before == "*" or (kind, before) == ("*", "prefix")
        text += word if is_tight and not (word[0] == text[-1:] in "+-&") else f" {word}"
        is_prefix = kind in ("*", "&", "-", "!", "~") and not follows_operand
        before = "prefix" if is_prefix else kind
    return text.strip()


def _inline_functions(headers: Headers) -> Iterator[Macro]:
    """Those that only return an expression, as macros that convert what the function would."""
    shape = r"static (?:__)?inline ([\w *]+?) ?\b(\w+) ?\(([^()]*)\) ?\{ *return\b([^;]*); *\}"
    for statement, file in headers.statements.items():
        if found := re.fullmatch(shape, re.sub(_ASSERTION, "", statement)):
            result, name, declared, body = found.groups()
            parameters = []
            for type, parameter in re.findall(r"([\w *]+[ *])(\w+) ?(?:,|$)", declared):
                is_number = "*" not in type and "zend_type" not in type
                use = f"(({type.strip()})(_{parameter}))" if is_number else f"(_{parameter})"
                # A member may have the parameter's name.
                body = re.sub(rf"(?<![.\w])(?<!->){parameter}\b", use, body)
                parameters.append(f"_{parameter}")
            yield Macro(name, parameters, f"(({result})({body}))", file)
