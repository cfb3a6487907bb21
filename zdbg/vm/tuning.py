"""The engine functions that long scripts spend their time in.

To a debugger they stay ordinary functions: a breakpoint on one makes fused code call it again.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from zdbg.vm.handlers.foreach import next_element
from zdbg.vm.handlers.returning import zend_leave_helper_SPEC
from zdbg.vm.handlers.variables import bind_global, zend_get_target_symbol_table
from zdbg.vm.runtime.core.frames import free_variable, zend_vm_stack_free_extra_args
from zdbg.vm.runtime.core.op_arrays import destroy_op_array
from zdbg.vm.runtime.core.symbol_tables import zend_rebuild_symbol_table
from zdbg.vm.runtime.core.unwinding import cleanup_live_vars, release_this
from zdbg.vm.runtime.execution.calls import zend_call_function
from zdbg.vm.runtime.execution.class_lookup import fetch_relative_class, zend_fetch_class
from zdbg.vm.runtime.execution.closures import zend_create_closure
from zdbg.vm.runtime.execution.generators import zend_generator_close, zend_generator_create_zval
from zdbg.vm.runtime.objects.creation import create_std_object, object_init_ex
from zdbg.vm.runtime.objects.lifetime import zend_object_std_dtor
from zdbg.vm.runtime.operations.arithmetic import (
    add_function,
    div_function,
    mod_function,
    mul_function,
    sub_function,
)
from zdbg.vm.runtime.operations.assignment import (
    zend_assign_to_variable,
    zend_assign_to_variable_reference,
)
from zdbg.vm.runtime.operations.bitwise import (
    bitwise_and_function,
    bitwise_or_function,
    bitwise_xor_function,
    shift_left_function,
    shift_right_function,
)
from zdbg.vm.runtime.operations.comparison import compare_function, zend_compare
from zdbg.vm.runtime.operations.concat import concat_function
from zdbg.vm.runtime.operations.conversions import (
    zend_is_true,
    zval_get_bytes,
    zval_get_double,
    zval_get_long,
    zval_get_string,
)
from zdbg.vm.runtime.operations.dimensions import (
    become_array,
    zend_fetch_dimension_address,
    zend_fetch_dimension_address_inner,
    zend_fetch_dimension_address_read,
)
from zdbg.vm.runtime.operations.numeric import wrap_long
from zdbg.vm.runtime.operations.operands import long_operands
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.specialiser.routing import router
from zdbg.vm.structures.frame import VmStack
from zdbg.vm.values.array import array_init, release_elements, zend_array_destroy, zend_hash_init
from zdbg.vm.values.buckets import zend_hash_real_init, zend_hash_real_init_ex, zend_hash_refill
from zdbg.vm.values.hash import (
    zend_hash_add,
    zend_hash_add_new,
    zend_hash_append,
    zend_hash_del,
    zend_hash_find,
    zend_hash_index_add_new,
    zend_hash_index_del,
    zend_hash_index_find,
    zend_hash_index_update,
    zend_hash_key_find,
    zend_hash_next_index_insert_new,
    zend_hash_str_update,
    zend_hash_update,
)
from zdbg.vm.values.native import array_append, assign, new_list, store, to_element, to_zval
from zdbg.vm.values.object import zend_object_std_init, zend_objects_store_del
from zdbg.vm.values.roots import gc_remove_from_buffer
from zdbg.vm.values.separation import zend_array_dup
from zdbg.vm.values.string import (
    ZendString,
    zend_string_alloc,
    zend_string_extend,
    zend_string_init,
    zend_string_release,
)
from zdbg.vm.values.zval import Reference, zval_ptr_dtor, zval_ptr_dtor_nogc

#: Fused code has these inlined, and keeps only the paths that it takes.
INLINED: list[Callable[..., Any]] = [
    add_function,
    sub_function,
    mul_function,
    div_function,
    mod_function,
    concat_function,
    long_operands,
    wrap_long,
    shift_left_function,
    shift_right_function,
    bitwise_and_function,
    bitwise_or_function,
    bitwise_xor_function,
    zend_is_true,
    zend_compare,
    compare_function,
    zend_hash_real_init,
    zend_hash_real_init_ex,
    become_array,
    zval_get_long,
    zval_get_double,
    zval_get_string,
    zval_get_bytes,
    zend_assign_to_variable,
    zend_fetch_dimension_address,
    zend_fetch_dimension_address_read,
    zend_fetch_dimension_address_inner,
    zend_leave_helper_SPEC,
    release_this,
    zend_get_target_symbol_table,
    zend_fetch_class,
    zend_string_extend,
    create_std_object,
    zend_object_std_init,
    fetch_relative_class,
]

#: These are still called, but their macros are inlined.
CALLED: list[Callable[..., Any]] = [
    ZendString.destroy,
    zend_array_destroy,
    zend_hash_next_index_insert_new,
    zend_hash_str_update,
    Reference.destroy,
    release_elements,
    free_variable,
    VmStack.grow,
    zend_vm_stack_free_extra_args,
    cleanup_live_vars,
    destroy_op_array,
    gc_remove_from_buffer,
    assign,
    to_zval,
    zend_array_dup,
    zend_hash_append,
    zend_hash_add,
    zend_hash_add_new,
    zend_hash_index_add_new,
    zend_hash_update,
    zend_hash_index_update,
    zend_hash_key_find,
    zend_hash_del,
    zend_hash_index_del,
    zend_hash_refill,
    zend_objects_store_del,
    zend_object_std_dtor,
    store,
    to_element,
    array_append,
    new_list,
    zend_call_function,
    zend_create_closure,
    zend_generator_create_zval,
    zend_generator_close,
    zend_assign_to_variable_reference,
    next_element,
    bind_global,
    zend_rebuild_symbol_table,
    # Inline functions, for those of their callers that are not hot themselves.
    zval_ptr_dtor,
    zval_ptr_dtor_nogc,
    zend_string_alloc,
    zend_string_init,
    zend_string_release,
    zend_hash_find,
    zend_hash_index_find,
    zend_hash_init,
    array_init,
    object_init_ex,
]


#: Fast code has shortcuts past these, so a breakpoint on one keeps the engine exact.
BYPASSED = """
    compare_function zend_verify_arg_type instanceof_function call_method zend_string_hash
    zend_std_read_property zend_std_write_property zend_assign_to_variable zend_get_property_offset
    zend_hash_rehash zend_parse_parameters lex_scan zendlex zend_ast_destroy zend_eval_const_expr
    zend_std_get_property_ptr_ptr zend_assign_to_object
"""

for _function in INLINED + CALLED:
    hot(_function)
router.inlined = INLINED
router.bypassed.update(BYPASSED.split())
