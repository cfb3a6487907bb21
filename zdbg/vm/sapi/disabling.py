"""The settings `disable_functions` and `disable_classes`."""

from __future__ import annotations

from zdbg.vm.classes.declare import MAGIC_FIELDS
from zdbg.vm.constants import E_WARNING, ZEND_ACC_HAS_TYPE_HINTS, ZEND_ACC_VARIADIC
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import active_function_name, zend_error
from zdbg.vm.runtime.objects.creation import create_std_object
from zdbg.vm.runtime.request.ini import ini_names
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import InternalFunction
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import Zval

_WARNING = "{}() has been disabled for security reasons"


def php_disable_functions() -> None:
    """Such a function keeps its name, takes anything, and only warns."""
    for function in map(EG.function_table.find, ini_names("disable_functions")):
        if isinstance(function, InternalFunction):
            function.fn_flags &= ~(ZEND_ACC_VARIADIC | ZEND_ACC_HAS_TYPE_HINTS)
            function.num_args, function.arg_info = 0, []
            function.handler = display_disabled_function


def display_disabled_function(execute_data: ExecuteData, return_value: Zval) -> None:
    zend_error(E_WARNING, _WARNING.format(active_function_name()))


def php_disable_classes() -> None:
    """Such a class loses its methods, and warns of each new object. Its built-in heirs do not."""
    for key in EG.class_table.names():
        EG.class_table.find(key)
    for name in ini_names("disable_classes"):
        if ce := EG.class_table.get(name.lower()):
            ce.function_table = {}
            for field in MAGIC_FIELDS.values():
                setattr(ce, field, None)
            ce.constructor = ce.get_iterator = None
            ce.create_object = display_disabled_class


def display_disabled_class(class_type: ClassEntry) -> ZendObject:
    obj = create_std_object(class_type)
    zend_error(E_WARNING, _WARNING.format(class_type.name))
    return obj
