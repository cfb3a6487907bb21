"""Names that the compiler hands out without a copy: `__FILE__`, `__NAMESPACE__`, `A::class`.

Such a string is counted until some literal needs it, and is then interned in place. The zvals that
got it before, in constant arrays and default values, keep their flags and go on counting.
"""

from __future__ import annotations

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.tree import descendants
from zdbg.vm.constants import IS_STRING
from zdbg.vm.globals import CG
from zdbg.vm.syntax.nodes import AstZval
from zdbg.vm.values.string import ZendString, zend_new_interned_string
from zdbg.vm.values.typeinfo import StillCounted
from zdbg.vm.values.zval import Zval, new_zval


def share_name(name: ZendString) -> Zval:
    name.refcount += 1
    if not name.interned:
        compiling.file.shared_names.setdefault(name, [])
    return new_zval(IS_STRING, name)


def note_lasting(cell: Zval) -> Zval:
    """Says that this cell outlives the syntax tree."""
    if cell.type == IS_STRING and cell.value in compiling.file.shared_names:
        compiling.file.shared_names[cell.value].append(cell)
    return cell


def intern_literal(string: ZendString) -> ZendString:
    """Takes over `string`, as zend_new_interned_string does."""
    interned = zend_new_interned_string(string)
    if interned is string and (cells := compiling.file.shared_names.pop(string, None)):
        assert CG.ast is not None
        counted = StillCounted(string)
        leaves = [node.val for node in descendants(CG.ast) if isinstance(node, AstZval)]
        for cell in cells + leaves:
            if cell.value is string:
                cell.value = counted
    return interned
