"""The few facts of a PHP version that this level needs."""

from typing import NamedTuple


class Layout(NamedTuple):
    opline_size: int  # sizeof(zend_op)
    opline_handler: int  # offsetof(zend_op, handler)
    frame_function: int  # offsetof(zend_execute_data, func)
    op_array_filename: int  # offsetof(zend_op_array, filename)
    string_length: int  # offsetof(zend_string, len)
    string_text: int  # offsetof(zend_string, val)
    zval_type: int  # offsetof(zval, u1.v.type)
    reference_value: int  # offsetof(zend_reference, val)
    is_long: int
    is_reference: int
    is_indirect: int
