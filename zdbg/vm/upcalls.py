"""Calls that go upwards through the layers. Start-up fills the slots, as Zend fills its own."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zdbg.vm.structures.class_entry import ClassEntry
    from zdbg.vm.structures.frame import ExecuteData
    from zdbg.vm.structures.function import OpArray
    from zdbg.vm.values.object import ZendObject
    from zdbg.vm.values.string import ZendString
    from zdbg.vm.values.zval import Zval


class Bailout(BaseException):
    """Zend's longjmp: `exit` and fatal errors unwind to the SAPI with it."""


class Upcalls:
    execute_ex: Callable[[ExecuteData], None]
    #: The path as written and ZEND_INCLUDE or ZEND_REQUIRE. None if it cannot be read or parsed.
    compile_file: Callable[[bytes, int], OpArray | None]
    #: The code and the name to report it under. None if it does not parse.
    compile_string: Callable[[ZendString, bytes], OpArray | None]
    #: Raises an error of some level, with its message.
    error: Callable[[int, str], None]
    #: Throws a new object of a built-in class: its name, the message and the code.
    throw: Callable[[str, str, int], None]
    #: Reports an uncaught exception, at some error level.
    exception_error: Callable[[ZendObject, int], None]
    create_generator: Callable[[ExecuteData, OpArray, Zval], None]
    object_init_ex: Callable[[Zval, ClassEntry], bool]
    #: A plain object, without even its default properties.
    objects_new: Callable[[ClassEntry], ZendObject]
    gc_collect_cycles: Callable[[], int]
    #: Gives the lower-case names of built-in "function"s and "class"es, or those of "constant"s.
    builtin_names: Callable[[str], list[bytes]]
    #: Enters one such name in its table, if there is a built-in of that name.
    load_builtin: Callable[[str, bytes], None]
    #: The content behind a URL for `include`. None, after a warning, if it cannot be opened.
    read_url: Callable[[bytes], bytes | None]
    #: The time now, in the script's zone, as the error log shows it.
    log_time: Callable[[], bytes]


upcalls = Upcalls()
