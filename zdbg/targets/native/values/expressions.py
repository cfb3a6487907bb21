"""Constant expressions, which are kept as syntax trees until they are first needed."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.targets.native.values.functions import OpArray
from zdbg.targets.native.values.memory import Record
from zdbg.targets.native.values.zvals import IS_CONSTANT_AST, Counted, Zval

_LIST_BIT, _SPECIAL_BIT, _CHILDREN_SHIFT = 1 << 7, 1 << 6, 8


class Expression(Counted):
    struct = "zend_ast_ref"
    gc_type = IS_CONSTANT_AST
    #: Whether it is opcache's. Up to PHP 8.1 only the zval that points to it says so.
    is_shared = False

    @property
    def is_counted(self) -> bool:
        return not self.is_shared and super().is_counted

    def leaves(self) -> Iterator[Zval | OpArray]:
        """Its literals, the names of its constants, and from 8.5 on its closures."""
        memory, layout = self.memory, self.memory.layout
        kinds = layout.facts.glossary.groups["node"]
        waiting, seen = [self.address + layout[self.struct].size], {0}
        while waiting:
            if (address := waiting.pop()) in seen:
                continue
            seen.add(address)
            node = Record(memory, address, "zend_ast")
            kind = node.get("kind")
            if kinds.get(kind) in ("ZEND_AST_ZVAL", "ZEND_AST_CONSTANT"):
                yield Record(memory, address, "zend_ast_zval").inner("val", Zval)
            elif kinds.get(kind) == "ZEND_AST_OP_ARRAY":
                yield OpArray(memory, Record(memory, address, "zend_ast_op_array").get("op_array"))
            elif kind in kinds and kind & _LIST_BIT:
                node = Record(memory, address, "zend_ast_list")
                waiting += memory.words(node.place("child"), node.get("children"))
            elif kind in kinds and not kind & _SPECIAL_BIT:
                waiting += memory.words(node.place("child"), kind >> _CHILDREN_SHIFT)
