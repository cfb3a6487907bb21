"""Settings, with the defaults of `php -n` on the command line."""

from __future__ import annotations

import re

from zdbg.vm.constants import E_WARNING
from zdbg.vm.globals import CG, EG
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.request.time_limit import time_limit
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.heap import heap
from zdbg.vm.values.roots import GC_G

_DEFAULTS: dict[str, bytes | None] = {
    "allow_url_fopen": b"1",
    "allow_url_include": b"0",
    "arg_separator.input": b"&",
    "arg_separator.output": b"&",
    "assert.active": b"1",
    "assert.bail": b"0",
    "assert.callback": None,
    "assert.exception": b"0",
    "assert.quiet_eval": b"0",
    "assert.warning": b"1",
    "auto_append_file": None,
    "auto_detect_line_endings": b"0",
    "auto_globals_jit": b"1",
    "auto_prepend_file": None,
    "date.timezone": b"",
    "default_charset": b"UTF-8",
    "default_mimetype": b"text/html",
    "default_socket_timeout": b"60",
    "disable_classes": b"",
    "disable_functions": b"",
    "display_errors": b"1",
    "display_startup_errors": b"0",
    "docref_ext": b"",
    "docref_root": b"",
    "error_append_string": None,
    "error_log": None,
    "error_prepend_string": None,
    "error_reporting": None,
    "expose_php": b"1",
    "html_errors": b"0",
    "ignore_repeated_errors": b"0",
    "ignore_repeated_source": b"0",
    "ignore_user_abort": b"0",
    "implicit_flush": b"1",
    "include_path": b".:",
    "input_encoding": None,
    "internal_encoding": None,
    "log_errors": b"0",
    "log_errors_max_len": b"1024",
    "max_execution_time": b"0",
    "max_input_nesting_level": b"64",
    "max_input_time": b"-1",
    "max_input_vars": b"1000",
    "mbstring.func_overload": b"0",
    "mbstring.internal_encoding": None,
    "mbstring.language": b"neutral",
    "mbstring.substitute_character": None,
    "memory_limit": b"128M",
    "open_basedir": None,
    "output_buffering": b"0",
    "output_encoding": None,
    "output_handler": None,
    "pcre.backtrack_limit": b"1000000",
    "pcre.jit": b"1",
    "pcre.recursion_limit": b"100000",
    "post_max_size": b"8M",
    "precision": b"14",
    "register_argc_argv": b"1",
    "report_memleaks": b"1",
    "request_order": None,
    "serialize_precision": b"17",
    "short_open_tag": b"1",
    "sys_temp_dir": None,
    "track_errors": b"0",
    "unserialize_callback_func": None,
    "upload_max_filesize": b"2M",
    "user_agent": None,
    "variables_order": b"EGPCS",
    "zend.assertions": b"1",
    "zend.detect_unicode": b"1",
    "zend.enable_gc": b"1",
    "zend.multibyte": b"0",
    "zend.script_encoding": None,
}

#: What only the command line can set.
_FIXED = """allow_url_fopen allow_url_include arg_separator.input auto_append_file auto_globals_jit
    auto_prepend_file disable_classes disable_functions expose_php max_input_nesting_level
    max_input_time max_input_vars mbstring.func_overload output_buffering output_handler
    post_max_size register_argc_argv request_order short_open_tag sys_temp_dir upload_max_filesize
    variables_order zend.multibyte""".split()

#: What PHP would act on, and this engine does not.
_IGNORED = """allow_url_fopen auto_detect_line_endings auto_globals_jit extension input_encoding
    max_input_nesting_level max_input_vars mbstring.func_overload mbstring.language
    mbstring.substitute_character open_basedir output_encoding zend.multibyte zend.script_encoding
    zend_extension""".split()

_values = dict(_DEFAULTS)
_startup_values = dict(_DEFAULTS)
_STARTUP_ERROR_REPORTING = EG.error_reporting


def ini_string(name: str) -> bytes | None:
    """What a script is told: a setting without a value is empty. None if there is no such one."""
    return _values[name] or b"" if name in _values else None


def ini_get(name: str) -> bytes | None:
    """None if there is no such setting, or if it has no value."""
    return _values.get(name)


def ini_int(name: str) -> int:
    """The number at the start of the value, which may end in K, M or G."""
    value = _values.get(name) or b""
    if value.isdigit() and len(value) < 19:
        return int(value)
    shift = {b"k": 10, b"m": 20, b"g": 30}.get(value[-1:].lower(), 0)
    return _leading_int(value) << shift


def ini_bool(name: str) -> bool:
    value = _values.get(name) or b"0"
    return value != b"0" and (
        value.lower() in (b"1", b"on", b"yes", b"true") or bool(_leading_int(value))
    )


def _leading_int(value: bytes) -> int:
    digits = re.match(rb"\s*[-+]?\d{1,19}", value)
    return int(digits[0]) if digits else 0


def ini_set(name: str, value: bytes) -> bool:
    """Changes a setting as a script would, if it may."""
    if name not in _values or name in _FIXED or not _is_acceptable(name, value):
        return False
    _note_if_ignored(name, value)
    _store(name, value)
    return True


def ini_configure(name: str, value: bytes) -> None:
    """Changes a setting before the script starts, as `-d` does. Unknown names are ignored."""
    _note_if_ignored(name, value)
    if name in _values:
        _startup_values[name] = value
        _store(name, value)


def ini_restore(name: str) -> None:
    if name in _values:
        _store(name, _startup_values[name])


def ini_names(name: str) -> list[bytes]:
    """The items of a setting that is a list."""
    return (_values[name] or b"").replace(b",", b" ").split()


def is_disabled(function: bytes) -> bool:
    return function in ini_names("disable_functions")


def _note_if_ignored(name: str, value: bytes) -> None:
    if name in _IGNORED and (value or b"0") != (_values.get(name) or b"0"):
        hooks.note(f"zdbg's engine ignores the setting {name}, which PHP would act on")


def _is_acceptable(name: str, value: bytes) -> bool:
    if name == "zend.assertions":
        wanted = _leading_int(value)
        if wanted != EG.assertions and min(wanted, EG.assertions) < 0:
            message = "zend.assertions may be completely enabled or disabled only in php.ini"
            upcalls.error(E_WARNING, message)
            return False
    if name in ("include_path", "arg_separator.output"):
        return bool(value)
    return name != "precision" or _leading_int(value) >= 0


def _store(name: str, value: bytes | None) -> None:
    """Some settings have a copy in the engine, where they are quick to read."""
    _values[name] = value
    if name == "error_reporting":
        level = _STARTUP_ERROR_REPORTING if value is None else _leading_int(value)
        EG.error_reporting = (level + 2**31) % 2**32 - 2**31  # a C int
    elif name == "precision":
        EG.precision = ini_int(name)
    elif name == "memory_limit":
        heap.set_limit(ini_int(name))
    elif name == "max_execution_time":
        time_limit.start(ini_int(name))
    elif name == "short_open_tag":
        CG.short_tags = ini_bool(name)
    elif name == "zend.assertions":
        EG.assertions = ini_int(name)
    elif name == "zend.enable_gc":
        GC_G.gc_enabled = ini_bool(name)
