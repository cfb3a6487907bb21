"""The parser's tree of a file, as plain data of a bounded size."""

from __future__ import annotations

from zdbg.errors import DebuggerError
from zdbg.php.names import printable, string_text
from zdbg.php.syntax import Node
from zdbg.php.text import php_text
from zdbg.vm.opcodes import OPCODE_NAMES
from zdbg.vm.syntax import kinds
from zdbg.vm.syntax.errors import PhpSyntaxError
from zdbg.vm.syntax.nodes import Ast, AstDecl, AstZval
from zdbg.vm.syntax.parser import parse

_MOST_NODES, _DEEPEST, _TEXT_WIDTH = 300, 40, 30
_NAMES = {
    number: name.removeprefix("ZEND_AST_")
    for name, number in vars(kinds).items()
    if name.startswith("ZEND_AST_") and not name.endswith("_SHIFT")
}
_OPERATORS = kinds.ZEND_AST_BINARY_OP, kinds.ZEND_AST_ASSIGN_OP, kinds.ZEND_AST_UNARY_OP


def syntax_trees(source: bytes, line: int | None) -> list[Node]:
    try:
        root, _ = parse(source)
    except PhpSyntaxError as error:
        message = error.message.encode(errors="surrogateescape")
        raise DebuggerError(f"Line {error.lineno}: {printable(message)}", error.note) from None
    return list(_Copier().copies([root] if line is None else _statements_on(root, line), 0))


def _statements_on(root: Ast, line: int) -> list[Ast | None]:
    found: list[Ast | None] = []
    waiting = [(root, False)]
    while waiting:
        ast, is_statement = waiting.pop()
        is_list = ast.kind == kinds.ZEND_AST_STMT_LIST
        if is_statement and not is_list and _first_line(ast) == line:
            found.append(ast)
        else:
            waiting += ((child, is_list) for child in reversed(ast.child) if child is not None)
    return found


def _first_line(ast: Ast) -> int:
    """A list's own line is where the parser had got to, which may be its end."""
    line = ast.lineno
    while first := next(filter(None, ast.child), None):
        ast, line = first, min(line, first.lineno)
    return line


class _Copier:
    def __init__(self) -> None:
        self._room = _MOST_NODES

    def copies(self, trees: list[Ast | None], depth: int) -> tuple[Node, ...]:
        nodes: list[Node] = []
        for ast in trees:
            if self._room <= 0 or depth > _DEEPEST:
                return (*nodes, Node("…", f"{len(trees) - len(nodes)} more"))
            self._room -= 1
            if ast is None:
                nodes.append(Node("NULL"))
            else:
                nodes.append(
                    Node(_NAMES[ast.kind], _detail(ast), self.copies(ast.child, depth + 1))
                )
        return tuple(nodes)


def _detail(ast: Ast) -> str:
    if isinstance(ast, AstZval):
        return php_text(ast.val, _TEXT_WIDTH)
    if isinstance(ast, AstDecl):
        return string_text(ast.name, _TEXT_WIDTH) if ast.name else ""
    if ast.kind in _OPERATORS:
        return OPCODE_NAMES[ast.attr]
    return f"attr {ast.attr}" if ast.attr else ""
