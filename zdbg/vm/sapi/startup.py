"""Getting the engine ready: its layers are tied together, and the settings are applied."""

from __future__ import annotations

import gc
import sys

from zdbg.vm import handlers, tuning  # noqa: F401  (importing them registers them)
from zdbg.vm.compiler.files import compile_file, compile_string
from zdbg.vm.globals import EG
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.core.constants import zend_register_standard_constants
from zdbg.vm.runtime.execution.callables import resolve_callable
from zdbg.vm.runtime.execution.executor import execute_ex
from zdbg.vm.runtime.execution.generators import zend_generator_create_zval
from zdbg.vm.runtime.objects.gc import zend_gc_collect_cycles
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
    if not EG.active:
        _start_engine()
    for setting in settings:
        name, equals, value = setting.partition(b"=")
        ini_configure(cstr(name.strip()), ini_value(value) if equals else b"1")


def php_request_startup(argv: list[bytes], filename: bytes) -> None:
    """Makes the superglobals, and does what the settings ask for before a script."""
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


def _log_time() -> bytes:
    from zdbg.vm.stdlib.dates.formatting import log_time

    return log_time()


def _start_engine() -> None:
    gc.disable()  # Python's collector would walk all of PHP's values, and free none
    sys.setrecursionlimit(_PYTHON_RECURSION_LIMIT)
    upcalls.execute_ex = execute_ex
    upcalls.compile_file = compile_file
    upcalls.compile_string = compile_string
    upcalls.error = zend_error_impl
    upcalls.throw = throw_builtin
    upcalls.exception_error = zend_exception_error
    upcalls.create_generator = zend_generator_create_zval
    upcalls.gc_collect_cycles = zend_gc_collect_cycles
    upcalls.builtin_names = builtin_names
    upcalls.load_builtin = load_builtin
    upcalls.read_url = _read_url
    upcalls.log_time = _log_time
    bind_engine_oplines()
    zend_register_standard_constants()
    Resource.last_handle = _STANDARD_STREAMS
    EG.active = True
