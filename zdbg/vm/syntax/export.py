"""Writes a tree back as PHP source, as the message of a failed `assert` shows it."""

from __future__ import annotations

import re
from collections.abc import Callable

from zdbg.vm.constants import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_STRING,
    ZEND_ACC_EXPLICIT_ABSTRACT_CLASS,
    ZEND_ACC_FINAL,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_PPP_MASK,
    ZEND_ACC_RETURN_REFERENCE,
    ZEND_ACC_TRAIT,
    ZEND_NAME_FQ,
    ZEND_NAME_RELATIVE,
    ZEND_PARAM_REF,
    ZEND_PARAM_VARIADIC,
)
from zdbg.vm.syntax import kinds
from zdbg.vm.syntax.declarations import MEMBER_FLAGS
from zdbg.vm.syntax.nodes import Ast, AstDecl, AstZval
from zdbg.vm.syntax.operators import INFIX_NODES, PREFIX_NODES
from zdbg.vm.syntax.tokens import TOKEN_NUMBERS

# In a template, <0> is the first child, and <name 0> is that child written by the method `name`.
# What stands between %( and %) is left out if the child in it is missing.
_SIGNATURE = "<modifiers>function <returns_ref><own_name>(<0>)<1>%(: <qualified 3>%)"
_TEMPLATES = {
    kinds.ZEND_AST_ARG_LIST: "<commas>",
    kinds.ZEND_AST_EXPR_LIST: "<commas>",
    kinds.ZEND_AST_PARAM_LIST: "<commas>",
    kinds.ZEND_AST_LIST: "list(<commas>)",
    kinds.ZEND_AST_ARRAY: "[<commas>]",
    kinds.ZEND_AST_ARRAY_ELEM: "%(<element 1> => %)<element 0>",
    kinds.ZEND_AST_ENCAPS_LIST: '"<double_quoted>"',
    kinds.ZEND_AST_SHELL_EXEC: "`<backticked 0>`",
    kinds.ZEND_AST_NAME_LIST: "<names>",
    kinds.ZEND_AST_MAGIC_CONST: "<magic_constant>",
    kinds.ZEND_AST_TYPE: "<builtin_type>",
    kinds.ZEND_AST_VAR: "$<variable 0>",
    kinds.ZEND_AST_CONST: "<qualified 0>",
    kinds.ZEND_AST_UNPACK: "...<0>",
    kinds.ZEND_AST_REF: "&<0>",
    kinds.ZEND_AST_EMPTY: "empty(<0>)",
    kinds.ZEND_AST_ISSET: "isset(<0>)",
    kinds.ZEND_AST_EXIT: "exit%((<0>)%)",
    kinds.ZEND_AST_INCLUDE_OR_EVAL: "<include_word>(<0>)",
    kinds.ZEND_AST_DIM: "<indexed 0>[<1>]",
    kinds.ZEND_AST_PROP: "<0>-><variable 1>",
    kinds.ZEND_AST_STATIC_PROP: "<qualified 0>::$<variable 1>",
    kinds.ZEND_AST_CLASS_CONST: "<qualified 0>::<name 1>",
    kinds.ZEND_AST_CALL: "<qualified 0>(<1>)",
    kinds.ZEND_AST_METHOD_CALL: "<0>-><variable 1>(<2>)",
    kinds.ZEND_AST_STATIC_CALL: "<qualified 0>::<variable 1>(<2>)",
    kinds.ZEND_AST_INSTANCEOF: "<0> instanceof <qualified 1>",
    kinds.ZEND_AST_NEW: "new <instance>",
    kinds.ZEND_AST_CLOSURE: f"{_SIGNATURE} <block 2>",
    kinds.ZEND_AST_CLOSURE_USES: " use(<captures>)",
    kinds.ZEND_AST_PARAM: "%(<qualified 0> %)<passing>$<name 1>%( = <2>%)",
    kinds.ZEND_AST_GLOBAL: "global <0>",
    kinds.ZEND_AST_STATIC: "static $<name 0>%( = <1>%)",
    kinds.ZEND_AST_UNSET: "unset(<0>)",
    kinds.ZEND_AST_ECHO: "echo <0>",
    kinds.ZEND_AST_RETURN: "return%( <0>%)",
    kinds.ZEND_AST_BREAK: "break%( <0>%)",
    kinds.ZEND_AST_CONTINUE: "continue%( <0>%)",
    kinds.ZEND_AST_THROW: "throw <0>",
    kinds.ZEND_AST_GOTO: "goto <name 0>",
    kinds.ZEND_AST_DO_WHILE: "do <block 0> while (<1>)",
    kinds.ZEND_AST_SWITCH_CASE: "<case_label 0>:",
    kinds.ZEND_AST_CATCH: " catch (<qualified 0> $<variable 1>) <block 2>",
    kinds.ZEND_AST_PROP_DECL: "<modifiers><commas>",
    kinds.ZEND_AST_PROP_ELEM: "$<name 0>%( = <1>%)",
    kinds.ZEND_AST_CLASS_CONST_DECL: "const <commas>",
    kinds.ZEND_AST_CONST_ELEM: "<name 0> = <1>",
    kinds.ZEND_AST_TRAIT_PRECEDENCE: "<0> insteadof <1>",
    kinds.ZEND_AST_TRAIT_ALIAS: "<0> as<visibility>%( <name 1>%)",
    kinds.ZEND_AST_METHOD_REFERENCE: "%(<name 0>::%)<name 1>",
}
_FUNCTION = f"{_SIGNATURE}<maybe_block 2>\n"
_CLASS_BODY = "%( extends <qualified 0>%)%( implements <1>%) <block 2>"
#: The statements that take no semicolon.
_COMPOUND_TEMPLATES = {
    kinds.ZEND_AST_LABEL: "<name 0>:",
    kinds.ZEND_AST_IF: "<branches>",
    kinds.ZEND_AST_SWITCH: "switch (<0>) <block 1>",
    kinds.ZEND_AST_WHILE: "while (<0>) <block 1>",
    kinds.ZEND_AST_FOR: "for (<0>;%( <1>%);%( <2>%)) <block 3>",
    kinds.ZEND_AST_FOREACH: "foreach (<0> as %(<2> => %)<1>) <block 3>",
    kinds.ZEND_AST_TRY: "try <block 0><catches 1>%( finally <block 2>%)",
    kinds.ZEND_AST_DECLARE: "declare(<commas 0>)<maybe_block 1>",
    kinds.ZEND_AST_USE_TRAIT: "use <0><maybe_block 1>",
    kinds.ZEND_AST_FUNC_DECL: _FUNCTION,
    kinds.ZEND_AST_METHOD: _FUNCTION,
    kinds.ZEND_AST_CLASS: f"<class_words><own_name>{_CLASS_BODY}\n",
}

# The exporter ranks operators in its own way, which is not quite the parser's.
_LEFT, _RIGHT, _NEITHER = (0, 1), (1, 0), (1, 1)
_ASSIGNMENT = (90, _RIGHT)
_INFIX_RANKS = {
    sign: (priority, grouping)
    for priority, grouping, signs in (
        (40, _LEFT, "xor"),
        (110, _RIGHT, "??"),
        (120, _LEFT, "||"),
        (130, _LEFT, "&&"),
        (140, _LEFT, "|"),
        (150, _LEFT, "^"),
        (160, _LEFT, "&"),
        (170, _NEITHER, "== != === !=="),
        (180, _NEITHER, "< <= > >= <=>"),
        (190, _LEFT, "<< >>"),
        (200, _LEFT, "+ - ."),
        (210, _LEFT, "* / %"),
        (250, _RIGHT, "**"),
    )
    for sign in signs.split()
}
_WORD_PRIORITIES = {"print": 60, "yield from": 85, "clone": 270}
_YIELD, _ELEMENT, _CONDITIONAL, _UNARY, _INDEXED = 70, 80, 100, 240, 260

_INFIXES = {node: sign for sign, node in INFIX_NODES.items()}
_INFIXES |= {(kinds.ZEND_AST_ASSIGN, 0): "=", (kinds.ZEND_AST_ASSIGN_REF, 0): "=&"}
_PREFIXES = {node: sign for sign, node in PREFIX_NODES.items()}
_PREFIXES |= {(kinds.ZEND_AST_PRE_INC, 0): "++", (kinds.ZEND_AST_PRE_DEC, 0): "--"}
_POSTFIXES = {kinds.ZEND_AST_POST_INC: "++", kinds.ZEND_AST_POST_DEC: "--"}
_CONTROLS = dict(zip("\n\r\t\f\v\x1b", "nrtfve", strict=True))
_NAME_CHARACTER = r"[A-Za-z0-9_\x7f-\xff]"


def zend_ast_export(
    prefix: bytes, ast: Ast, suffix: bytes, format_float: Callable[[float], bytes]
) -> bytes:
    return prefix + _Writer(format_float).write(ast).encode("latin-1") + suffix


def _string(ast: Ast) -> str | None:
    if isinstance(ast, AstZval) and ast.val.type == IS_STRING:
        return ast.val.value.val.decode("latin-1")
    return None


def _escape(match: re.Match[str]) -> str:
    character = match[0]
    return "\\" + (
        _CONTROLS.get(character, f"{ord(character):03o}") if character < " " else character
    )


class _Writer:
    def __init__(self, format_float: Callable[[float], bytes]) -> None:
        self._format_float = format_float
        self._indent = ""

    def write(self, ast: Ast | None, priority: int = 0) -> str:
        """In brackets if it binds less tightly than `priority`."""
        if ast is None:
            return ""
        if isinstance(ast, AstZval):
            return self._literal(ast)
        if template := _TEMPLATES.get(ast.kind) or _COMPOUND_TEMPLATES.get(ast.kind):
            return self._fill(template, ast)
        text, own_priority = self._operation(ast)
        return f"({text})" if priority > own_priority else text

    def _fill(self, template: str, ast: Ast) -> str:
        text = ""
        for optional, method, index, plain in re.findall(
            r"%\((.*?)%\)|<([a-z_]*) ?(\d?)>|([^<%]+)", template
        ):
            if plain:
                text += plain
            elif not optional:
                text += getattr(self, method or "write")(ast.child[int(index)] if index else ast)
            elif ast.child[int(re.findall(r"\d", optional)[0])] is not None:
                text += self._fill(optional, ast)
        return text

    def _literal(self, ast: AstZval) -> str:
        if (text := _string(ast)) is not None:
            return "'" + re.sub(r"['\\]", _escape, text) + "'"
        number = ast.val.value
        return self._format_float(number).decode() if ast.val.type == IS_DOUBLE else str(number)

    def _operation(self, ast: Ast) -> tuple[str, int]:
        write, first = self.write, ast.child[0]
        if sign := _INFIXES.get((ast.kind, ast.attr)):
            rank, (left, right) = _INFIX_RANKS.get(sign, _ASSIGNMENT)
            return f"{write(first, rank + left)} {sign} {write(ast.child[1], rank + right)}", rank
        if sign := _PREFIXES.get((ast.kind, ast.attr)):
            rank = _WORD_PRIORITIES.get(sign, _UNARY)
            return sign + " " * (sign in _WORD_PRIORITIES) + write(first, rank + 1), rank
        if sign := _POSTFIXES.get(ast.kind):
            return write(first, _UNARY + 1) + sign, _UNARY
        if ast.kind == kinds.ZEND_AST_YIELD:
            key = f"{write(ast.child[1], _YIELD)} => " if ast.child[1] else ""
            return f"yield {key}{write(first, _YIELD)}", _YIELD
        then, otherwise = (
            write(ast.child[1], _CONDITIONAL + 1),
            write(ast.child[2], _CONDITIONAL + 1),
        )
        middle = f"? {then} :" if then else "?:"
        return f"{write(first, _CONDITIONAL)} {middle} {otherwise}", _CONDITIONAL

    # Expressions

    def commas(self, ast: Ast) -> str:
        return ", ".join([self.write(child) for child in ast.child])

    def element(self, ast: Ast) -> str:
        return self.write(ast, _ELEMENT)

    def indexed(self, ast: Ast) -> str:
        return self.write(ast, _INDEXED)

    def name(self, ast: Ast) -> str:
        text = _string(ast)
        return self.write(ast) if text is None else text

    def names(self, ast: Ast) -> str:
        return ", ".join([self.name(child) for child in ast.child])

    def qualified(self, ast: Ast) -> str:
        qualifiers = {ZEND_NAME_FQ: "\\", ZEND_NAME_RELATIVE: "namespace\\"}
        return ("" if _string(ast) is None else qualifiers.get(ast.attr, "")) + self.name(ast)

    def variable(self, ast: Ast) -> str:
        is_plain = re.fullmatch(rf"(?![0-9]){_NAME_CHARACTER}+", _string(ast) or "")
        return (
            self.name(ast)
            if is_plain or ast.kind == kinds.ZEND_AST_VAR
            else f"{{{self.name(ast)}}}"
        )

    def double_quoted(self, ast: Ast, quote: str = '"') -> str:
        parts = ast.child or [ast]
        text = ""
        for part, following in zip(parts, [*parts[1:], None], strict=True):
            if (literal := _string(part)) is not None:
                text += re.sub(rf"[\0-\x1f$\\{quote}]", _escape, literal)
                continue
            is_simple = part.kind == kinds.ZEND_AST_VAR and isinstance(part.child[0], AstZval)
            runs_on = following and re.match(_NAME_CHARACTER, _string(following) or "")
            text += self.write(part) if is_simple and not runs_on else f"{{{self.write(part)}}}"
        return text

    def backticked(self, ast: Ast) -> str:
        return self.double_quoted(ast, "`")

    def magic_constant(self, ast: Ast) -> str:
        return next(token for token, number in TOKEN_NUMBERS.items() if number == ast.attr)

    def include_word(self, ast: Ast) -> str:
        return _PREFIXES.get((ast.kind, ast.attr), "eval")

    def instance(self, ast: Ast) -> str:
        if ast.child[0].kind != kinds.ZEND_AST_CLASS:
            return self._fill("<qualified 0>(<1>)", ast)
        head = self._fill("class(<1>)", ast) if ast.child[1].child else "class"
        return head + self._fill(_CLASS_BODY, ast.child[0])

    # Statements

    def _statements(self, ast: Ast | None) -> str:
        if ast is None:
            return ""
        if ast.kind in (kinds.ZEND_AST_STMT_LIST, kinds.ZEND_AST_TRAIT_ADAPTATIONS):
            return "".join([self._statements(child) for child in ast.child])
        if ast.kind == kinds.ZEND_AST_SWITCH_LIST:
            cases = [
                f"{self._indent}{self.write(c)}\n{self._indented(c.child[1])}" for c in ast.child
            ]
            return "".join(cases)
        return f"{self._indent}{self.write(ast)}{'' if ast.kind in _COMPOUND_TEMPLATES else ';'}\n"

    def _indented(self, ast: Ast | None) -> str:
        outer, self._indent = self._indent, self._indent + "    "
        text = self._statements(ast)
        self._indent = outer
        return text

    def block(self, ast: Ast | None) -> str:
        return f"{{\n{self._indented(ast)}{self._indent}}}"

    def maybe_block(self, ast: Ast | None) -> str:
        return f" {self.block(ast)}" if ast else ";"

    def branches(self, ast: Ast) -> str:
        texts = []
        for branch in ast.child:
            condition, body = branch.child
            if condition:
                texts.append(self._fill("if (<0>) <block 1>", branch))
            else:
                is_if = body and body.kind == kinds.ZEND_AST_IF
                texts.append(f" {self.branches(body) if is_if else self.block(body)}")
        return " else".join(texts)

    def case_label(self, ast: Ast | None) -> str:
        return f"case {self.write(ast)}" if ast else "default"

    def catches(self, ast: Ast) -> str:
        return "".join([self.write(child) for child in ast.child])

    # Declarations

    def own_name(self, decl: AstDecl) -> str:
        return "" if decl.kind == kinds.ZEND_AST_CLOSURE else str(decl.name)

    def modifiers(self, ast: Ast) -> str:
        flags = ast.flags if isinstance(ast, AstDecl) else ast.attr
        return "".join([f"{word} " for word, flag in MEMBER_FLAGS.items() if flags & flag])

    def visibility(self, ast: Ast) -> str:
        return f" {self.modifiers(ast).rstrip()}" if ast.attr & ZEND_ACC_PPP_MASK else ""

    def class_words(self, decl: AstDecl) -> str:
        words = {
            ZEND_ACC_INTERFACE: "interface ",
            ZEND_ACC_TRAIT: "trait ",
            ZEND_ACC_EXPLICIT_ABSTRACT_CLASS: "abstract class ",
            ZEND_ACC_FINAL: "final class ",
        }
        return words.get(decl.flags, "class ")

    def returns_ref(self, decl: AstDecl) -> str:
        return "&" if decl.flags & ZEND_ACC_RETURN_REFERENCE else ""

    def passing(self, ast: Ast) -> str:
        return "&" * (ast.attr & ZEND_PARAM_REF) + "..." * bool(ast.attr & ZEND_PARAM_VARIADIC)

    def builtin_type(self, ast: Ast) -> str:
        return "array" if ast.attr == IS_ARRAY else "callable"

    def captures(self, ast: Ast) -> str:
        return ", ".join([f"{'&' * child.attr}${self.name(child)}" for child in ast.child])
