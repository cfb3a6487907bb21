"""What happens after the script's last statement, its `exit` or its fatal error."""

from __future__ import annotations

from contextlib import suppress

from zdbg.vm.constants import E_ERROR, IS_OBJECT
from zdbg.vm.globals import CG, EG
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.execution.ticks import php_call_shutdown_functions, tick_functions
from zdbg.vm.runtime.objects.creation import (
    zend_objects_store_call_destructors,
    zend_objects_store_mark_destructed,
)
from zdbg.vm.runtime.objects.late_destructors import release_remaining_values
from zdbg.vm.runtime.reporting.output_buffers import php_output_end_all
from zdbg.vm.upcalls import Bailout
from zdbg.vm.values.hash import (
    zend_hash_reverse_apply,
)
from zdbg.vm.values.resource import regular_list


class zend_try:
    """A block that `exit` or a fatal error ends. The frames that it leaves are not freed."""

    def __enter__(self) -> None:
        self.stack = EG.vm_stack

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        if kind is RecursionError:  # through built-ins alone, which the executor does not count
            with suppress(Bailout):
                zend_error(E_ERROR, "Maximum nesting level of the engine's own calls reached")
        elif kind is not Bailout:
            return False
        CG.unclean_shutdown, CG.in_compilation, CG.active_class_entry = True, False, None
        EG.current_execute_data, EG.vm_stack = None, self.stack
        return True


def php_request_shutdown() -> None:
    """Shutdown functions run first, then destructors, and then the output buffers are flushed."""
    tick_functions.clear()
    with zend_try():
        php_call_shutdown_functions()
    with zend_try():
        zend_call_destructors()
    with zend_try():
        php_output_end_all()
    zend_deactivate()


def zend_call_destructors() -> None:
    shutdown_destructors()


def zend_deactivate() -> None:
    """Ends the engine's part in the request."""
    shutdown_executor()


def shutdown_executor() -> None:
    """Lets go of what a script could still notice. The rest goes with the process."""
    with zend_try():
        release_remaining_values()
    for resource in reversed(list(regular_list.values())):
        with zend_try():
            resource.close()
    EG.active = False


def php_module_shutdown() -> None:
    """The last thing that the process does."""
    EG.active = False


def shutdown_destructors() -> None:
    """Objects that only a global holds go first, the last global first. The rest go by age."""
    try:
        while _unset_sole_holders():
            pass
        zend_objects_store_call_destructors()
    except Bailout:
        zend_objects_store_mark_destructed()
        raise


def _unset_sole_holders() -> bool:
    table = EG.symbol_table
    count = table.count
    zend_hash_reverse_apply(table, lambda cell: cell.type == IS_OBJECT and cell.value.refcount == 1)
    return table.count != count
