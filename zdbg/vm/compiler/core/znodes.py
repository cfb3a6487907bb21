"""znode: where the value of a compiled expression will be."""

from __future__ import annotations

from zdbg.vm.constants import IS_CONST, IS_STRING
from zdbg.vm.globals import CG
from zdbg.vm.runtime.operations.conversions import convert_to_string
from zdbg.vm.syntax.kinds import ZEND_AST_ZNODE
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.values.hash import numeric_key
from zdbg.vm.values.native import Native, assign, to_zval
from zdbg.vm.values.string import intern, zend_string_release
from zdbg.vm.values.zval import Z_RELEASE, Zval, new_zval


class Znode:
    """A constant, which the node owns, or a variable.

    A compiled variable's `var` is its byte offset. A temporary's is its number until pass_two.
    """

    __slots__ = ("constant", "op_type", "var")
    constant: Zval

    def __init__(self, op_type: int, var: int = 0) -> None:
        self.op_type = op_type
        self.var = var

    def holds(self, type: int) -> bool:
        """Whether this is a constant of that type."""
        return self.op_type == IS_CONST and self.constant.type == type


class AstZnode(Ast):
    """An operand that is compiled already, in a tree that the compiler makes for itself."""

    __slots__ = ("node",)

    def __init__(self, node: Znode) -> None:
        super().__init__(ZEND_AST_ZNODE, [], CG.zend_lineno)
        self.node = node


def constant_node(constant: Zval) -> Znode:
    node = Znode(IS_CONST)
    node.constant = constant
    return node


def native_node(value: Native) -> Znode:
    return constant_node(to_zval(value))


def interned_node(name: bytes) -> Znode:
    return constant_node(new_zval(IS_STRING, intern(name)))


def stringify_constant(node: Znode) -> Znode:
    if node.op_type == IS_CONST and node.constant.type != IS_STRING:
        convert_to_string(node.constant)
    return node


def zend_handle_numeric_op(node: Znode) -> Znode:
    """Turns a constant key such as "12" into the integer."""
    if node.holds(IS_STRING) and (index := numeric_key(node.constant.value.val)) is not None:
        assign(node.constant, index)
    return node


def release_constant(node: Znode) -> None:
    if node.op_type == IS_CONST:
        Z_RELEASE(node.constant)


def take_string(node: Znode) -> bytes:
    """The bytes of a constant string, which the node gives up."""
    string = node.constant.value
    zend_string_release(string)
    return string.val
