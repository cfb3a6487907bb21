"""The `php` command: from its arguments to a script that runs, and on to the exit status."""

from __future__ import annotations

import os

from zdbg.system.command_line import COMMAND_LINE_CODE, CommandLine, parse_command_line
from zdbg.system.files import why_not_text
from zdbg.vm.compiler.files import compile_file, compile_string, compiled_filename
from zdbg.vm.constants import E_ERROR, ZEND_REQUIRE
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.exceptions import zend_exception_restore
from zdbg.vm.runtime.core.op_arrays import destroy_op_array
from zdbg.vm.runtime.execution.executor import zend_execute
from zdbg.vm.runtime.execution.includes import FileHandle, read_script
from zdbg.vm.runtime.reporting.throwables import zend_exception_error, zend_try_exception_handler
from zdbg.vm.runtime.request.ini import ini_get
from zdbg.vm.runtime.request.output import php_output_write
from zdbg.vm.sapi.shutdown import php_module_shutdown, php_request_shutdown, zend_try
from zdbg.vm.sapi.startup import php_module_startup, php_request_startup
from zdbg.vm.values.string import zend_string_copy, zend_string_init, zend_string_release
from zdbg.vm.values.zval import Zval

#: The scripts of the running zend_execute_scripts, which C passes as its variable arguments.
_files: list[FileHandle | None] = []


def main(argc: int, argv: list[bytes]) -> int:
    """Starts the engine, runs the script, and gives the exit status."""
    php_cli_startup(_command_line(argv).settings)
    status = do_cli(argc, argv)
    php_module_shutdown()
    return status


def php_cli_startup(settings: list[bytes]) -> None:
    php_module_startup(settings)


def do_cli(argc: int, argv: list[bytes]) -> int:
    """Serves the one request of a command line."""
    command = _command_line(argv)
    script_argv = [os.fsencode(word) for word in (command.script or "-", *command.arguments)]
    if command.code is not None:
        php_request_startup(script_argv, b"")
        with zend_try():
            zend_eval_string_ex(os.fsencode(command.code), None, COMMAND_LINE_CODE.encode())
    elif primary_file := open_primary_script(script_argv[0]):
        php_request_startup(script_argv, script_argv[0])
        php_execute_script(primary_file)
    else:
        return 1
    php_request_shutdown()
    return EG.exit_status & 0xFF


def php_execute_script(primary_file: FileHandle) -> None:
    """Runs the script. `exit` and fatal errors come back to here."""
    assert primary_file.script is not None
    opened_path = compiled_filename(primary_file.script[0])
    EG.included_files[opened_path.val] = zend_string_copy(opened_path)
    before, after = (ini_get(f"auto_{where}_file") for where in ("prepend", "append"))
    _files[:] = (
        FileHandle(before) if before else None,
        primary_file,
        FileHandle(after) if after else None,
    )
    with zend_try():
        zend_execute_scripts(ZEND_REQUIRE, None, len(_files))
    if EG.exception is not None:
        with zend_try():
            zend_exception_error(EG.exception, E_ERROR)


def zend_execute_scripts(type: int, retval: Zval | None, file_count: int) -> None:
    """Compiles and runs the script, between any that the settings put before and after it."""
    for file_handle in filter(None, _files[:file_count]):
        op_array = compile_file(file_handle, type)
        if op_array is not None:
            zend_execute(op_array, retval)
            zend_exception_restore()
            zend_try_exception_handler()
        if EG.exception is not None:
            zend_exception_error(EG.exception, E_ERROR)
        if op_array is None:
            return
        destroy_op_array(op_array)


def zend_eval_string_ex(str: bytes, retval_ptr: Zval | None, string_name: bytes) -> None:
    """Runs the code of `php -r`, for which no exception handler is called."""
    source = zend_string_init(str)
    op_array = compile_string(source, string_name)
    zend_string_release(source)
    if op_array is not None:
        zend_execute(op_array, retval_ptr)
    if EG.exception is not None:
        zend_exception_error(EG.exception, E_ERROR)
    if op_array is None:
        EG.exit_status = 254


def open_primary_script(filename: bytes) -> FileHandle | None:
    """None, after one line that says why, if the script cannot be read or is no text."""
    try:
        script = read_script(filename)
        if (mistake := why_not_text(script[1])) is None:
            return FileHandle(filename, script)
        reason = f" (not a PHP script: {mistake})"
    except OSError as error:
        reason = "" if isinstance(error, FileNotFoundError) else f" ({error.strerror})"
    with zend_try():
        php_output_write(b"Could not open input file: %b%b\n" % (filename, os.fsencode(reason)))
    return None


def _command_line(argv: list[bytes]) -> CommandLine:
    return parse_command_line(map(os.fsdecode, argv[1:]))
