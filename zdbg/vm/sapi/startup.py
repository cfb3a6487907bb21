"""Getting the engine ready: its layers are tied together, and the settings are applied."""

from __future__ import annotations

import gc
import sys

from zdbg.vm import handlers, tuning  # noqa: F401  (importing them registers them)
from zdbg.vm.compiler.files import compile_filename, compile_string
from zdbg.vm.globals import CG, EG
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.core.constants import zend_register_standard_constants
from zdbg.vm.runtime.execution.callables import resolve_callable
from zdbg.vm.runtime.execution.executor import execute_ex
from zdbg.vm.runtime.execution.generators import zend_generator_create_zval
from zdbg.vm.runtime.objects.creation import object_init_ex
from zdbg.vm.runtime.objects.handlers import zend_objects_new
from zdbg.vm.runtime.reporting.error_handling import zend_error_impl
from zdbg.vm.runtime.reporting.output_buffers import STDFLAGS, OutputHandler
from zdbg.vm.runtime.reporting.throwables import throw_builtin, zend_exception_error
from zdbg.vm.runtime.request.auto_globals import php_hash_environment
from zdbg.vm.runtime.request.ini import ini_configure, ini_get, ini_int
from zdbg.vm.sapi.disabling import php_disable_classes, php_disable_functions
from zdbg.vm.sapi.settings import ini_value
from zdbg.vm.specialiser.binding import bind_engine_oplines
from zdbg.vm.stdlib.builtin import builtin_names, load_builtin
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.string import cstr
from zdbg.vm.values.zval import Zval, zval_ptr_dtor

#: The engine limits its own depth, well below this.
_PYTHON_RECURSION_LIMIT = 1_000_000
#: STDIN, STDOUT and STDERR.
_STANDARD_STREAMS = 3


def php_module_startup(settings: list[bytes]) -> None:
    """Each setting is `name=value`, as `-d` gives it. Calling this again does no harm."""
    zend_startup()
    for setting in settings:
        name, equals, value = setting.partition(b"=")
        ini_configure(cstr(name.strip()), ini_value(value) if equals else b"1")


def php_request_startup(argv: list[bytes], filename: bytes) -> None:
    """Makes the superglobals, and does what the settings ask for before a script."""
    zend_activate()
    if ini_get("disable_functions"):
        php_disable_functions()
    if ini_get("disable_classes"):
        php_disable_classes()
    php_hash_environment(argv, filename)
    if handler := ini_get("output_handler"):
        _start_output_handler(to_zval(handler))
    elif size := ini_int("output_buffering"):
        OutputHandler(None, size if size > 1 else 0, STDFLAGS)


def _start_output_handler(name: Zval) -> None:
    if callback := resolve_callable(name)[0]:
        OutputHandler(callback, 0, STDFLAGS)
    else:
        hooks.note(f"output_handler names {name.value}(), which zdbg's engine does not have")
    zval_ptr_dtor(name)


def _read_url(url: bytes) -> bytes | None:
    from zdbg.vm.stdlib.files.wrappers import read_for_include  # few scripts need it

    return read_for_include(url)


def _collect_cycles() -> int:
    from zdbg.vm.runtime.objects.gc import zend_gc_collect_cycles

    return zend_gc_collect_cycles()


def _log_time() -> bytes:
    from zdbg.vm.stdlib.dates.formatting import log_time

    return log_time()


def zend_startup() -> None:
    """Ties the engine's layers together, and defines its own constants."""
    _fill_upcalls()
    zend_init_opcodes_handlers()
    if not EG.active:
        zend_register_standard_constants()
        Resource.last_handle = _STANDARD_STREAMS
        EG.active = True


def zend_init_opcodes_handlers() -> None:
    """The table fills itself as it is read. Two oplines belong to no op array, and need theirs."""
    bind_engine_oplines()


def zend_activate() -> None:
    """Gets the compiler and the executor ready for a request."""
    init_compiler()
    init_executor()


def init_compiler() -> None:
    CG.active_op_array = CG.active_class_entry = None
    CG.in_compilation = CG.unclean_shutdown = False


def init_executor() -> None:
    EG.current_execute_data = EG.scope = None
    EG.exception = EG.prev_exception = None
    EG.ticks_count = 0


def _fill_upcalls() -> None:
    gc.disable()  # Python's collector would walk all of PHP's values, and free none
    sys.setrecursionlimit(_PYTHON_RECURSION_LIMIT)
    upcalls.execute_ex = execute_ex
    upcalls.compile_file = compile_filename
    upcalls.compile_string = compile_string
    upcalls.error = zend_error_impl
    upcalls.throw = throw_builtin
    upcalls.exception_error = zend_exception_error
    upcalls.create_generator = zend_generator_create_zval
    upcalls.gc_collect_cycles = _collect_cycles
    upcalls.builtin_names = builtin_names
    upcalls.load_builtin = load_builtin
    upcalls.read_url = _read_url
    upcalls.log_time = _log_time
    upcalls.object_init_ex = object_init_ex
    upcalls.objects_new = zend_objects_new
