"""zend_ast and its relatives."""

from __future__ import annotations

from zdbg.targets.builtin.memory.blocks import Block, Model, Record, Source, row_of, writable
from zdbg.targets.builtin.memory.space import Views
from zdbg.targets.builtin.models.zvals import CellWithU2
from zdbg.vm.syntax.kinds import ZEND_AST_IS_LIST_SHIFT
from zdbg.vm.syntax.nodes import Ast, AstDecl, AstZval

_NODE: dict[str, Source] = {"kind": "kind", "attr": writable("attr")}
_CHILDREN: dict[str, Source] = {"child": lambda node: row_of("zend_ast *", node.child)}

AST = Model("zend_ast", _NODE | _CHILDREN | {"lineno": writable("lineno")}, flexible="child")
AST_LIST = Model(
    "zend_ast_list",
    _NODE | _CHILDREN | {"lineno": writable("lineno"), "children": lambda node: len(node.child)},
    flexible="child",
)
AST_ZVAL = Model(
    "zend_ast_zval",
    _NODE | {"val": lambda node: CellWithU2(node.val, writable("lineno"), node)},
)
AST_DECL = Model(
    "zend_ast_decl",
    {
        **_NODE,
        **_CHILDREN,
        **{name: name for name in ("end_lineno", "flags", "doc_comment", "name")},
        "start_lineno": "lineno",
    },
)


def _node_block(node: Ast) -> Block:
    model = AST_LIST if node.kind >> ZEND_AST_IS_LIST_SHIFT & 1 else AST
    return Record(model, node, model.type.members["child"].offset + 8 * len(node.child))


VIEWS: Views = {
    Ast: _node_block,
    AstZval: lambda node: Record(AST_ZVAL, node),
    AstDecl: lambda node: Record(AST_DECL, node),
}
