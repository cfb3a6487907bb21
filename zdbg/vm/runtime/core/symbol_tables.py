"""Variables by name: a table whose IS_INDIRECT cells point at a frame's slots."""

from __future__ import annotations

from zdbg.vm.constants import IS_INDIRECT, IS_UNDEF
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.array import ZendArray, zend_new_array
from zdbg.vm.values.hash import (
    zend_hash_add_new,
    zend_hash_append,
    zend_hash_del,
    zend_hash_find,
    zend_hash_find_bucket,
)
from zdbg.vm.values.zval import ZVAL_COPY_VALUE, new_zval


def zend_attach_symbol_table(execute_data: ExecuteData) -> None:
    """Moves each variable that the code names from the table into its slot."""
    table = execute_data.symbol_table
    assert table is not None
    for name, slot in zip(execute_data.op_array.vars, execute_data.slots, strict=False):
        cell = zend_hash_find(table, name)
        if cell is None:
            slot.type = IS_UNDEF
            zend_hash_add_new(table, name, new_zval(IS_INDIRECT, slot))
        else:
            ZVAL_COPY_VALUE(slot, cell.value if cell.type == IS_INDIRECT else cell)
            cell.type, cell.value = IS_INDIRECT, slot


def zend_detach_symbol_table(execute_data: ExecuteData) -> None:
    """Moves the variables back into the table, before their frame goes."""
    table = execute_data.symbol_table
    assert table is not None
    for name, slot in zip(execute_data.op_array.vars, execute_data.slots, strict=False):
        if slot.type == IS_UNDEF:
            zend_hash_del(table, name)
        elif (cell := zend_hash_find_bucket(table, name)) is None:
            zend_hash_add_new(table, name, slot)
        else:
            ZVAL_COPY_VALUE(cell, slot)
        slot.type = IS_UNDEF


def zend_rebuild_symbol_table(execute_data: ExecuteData) -> ZendArray:
    """The table of an op array's frame. A function gets one only when something needs it."""
    if execute_data.symbol_table is None:
        names = execute_data.op_array.vars
        table = execute_data.symbol_table = zend_new_array(len(names))
        for name, slot in zip(names, execute_data.slots, strict=False):
            zend_hash_append(table, name, new_zval(IS_INDIRECT, slot))
    return execute_data.symbol_table
