"""Declaring a compiled function or class under its real name.

Until then it waits in its table under a key that starts with NUL.
"""

from __future__ import annotations

from typing import NoReturn

from zdbg.vm.classes.inheritance import verify_unless_incomplete, zend_do_inheritance
from zdbg.vm.classes.overriding import refuse_class
from zdbg.vm.constants import E_COMPILE_ERROR, E_ERROR
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_error_noreturn
from zdbg.vm.runtime.objects.creation import zend_get_object_type
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.function import OpArray


def do_bind_function(key: bytes, lcname: bytes, compile_time: bool) -> bool:
    """Declares a function. The bound copy takes over the static variables."""
    function = EG.function_table[key]
    old = EG.function_table.find(lcname)
    if old is not None:
        message = f"Cannot redeclare {function.function_name}()"
        if isinstance(old, OpArray):
            message += f" (previously declared in {old.filename}:{old.opcodes[0].lineno})"
        zend_error_noreturn(E_COMPILE_ERROR if compile_time else E_ERROR, message)
    EG.function_table[lcname] = function.copy()
    assert isinstance(function, OpArray)
    function.static_variables = None
    return True


def do_bind_class(key: bytes, lcname: bytes, compile_time: bool) -> ClassEntry | None:
    """Declares a class. While compiling, a taken name is no error: the opline may never run."""
    ce = EG.class_table[key]
    if EG.class_table.find(lcname) is not None:
        if compile_time:
            return None
        _refuse_taken_name(ce)
    ce.refcount += 1
    EG.class_table[lcname] = ce
    verify_unless_incomplete(ce)
    return ce


def do_bind_inherited_class(
    key: bytes, lcname: bytes, parent_ce: ClassEntry, compile_time: bool
) -> ClassEntry | None:
    """Makes a class inherit from its parent, and declares it."""
    ce = EG.class_table[key]
    if EG.class_table.find(lcname) is not None:
        _refuse_taken_name(ce)
    zend_do_inheritance(ce, parent_ce)
    if EG.class_table.setdefault(lcname, ce) is not ce:  # an autoloader was quicker
        _refuse_taken_name(ce)
    ce.refcount += 1
    return ce


def _refuse_taken_name(ce: ClassEntry) -> NoReturn:
    kind = zend_get_object_type(ce)
    refuse_class(f"Cannot declare {kind} {ce.name}, because the name is already in use")
