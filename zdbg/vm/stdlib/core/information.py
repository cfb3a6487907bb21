"""What a script can learn about the PHP that runs it, and the settings that it can change."""

from __future__ import annotations

from zdbg.vm.globals import EG
from zdbg.vm.runtime.request.ini import ini_restore, ini_set, ini_string
from zdbg.vm.stdlib.builtin import (
    IntConstant,
    Path,
    alias,
    builtin,
)
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.heap import heap
from zdbg.vm.values.native import new_list
from zdbg.vm.values.string import cstr
from zdbg.vm.values.zval import Zval

INI_USER: IntConstant = 1
INI_PERDIR: IntConstant = 2
INI_SYSTEM: IntConstant = 4
INI_ALL: IntConstant = 7

_PHP_VERSION = b"7.0.12"
_EXTENSIONS = b"Core date pcre ctype hash json mbstring SPL standard".split()
#: PHP takes memory from the system in chunks of this size.
_CHUNK = 2 << 20


@builtin
def zif_zend_version(*_: Zval) -> bytes:
    return b"3.0.0"


@builtin
def zif_phpversion(extension: bytes = b"Core") -> bytes | bool:
    if extension.lower() in (b"json", b"hash"):
        return b"1.4.0" if extension.lower() == b"json" else b"1.0"
    return zif_extension_loaded(extension) and _PHP_VERSION


@builtin
def zif_php_sapi_name() -> bytes:
    return b"cli"


@builtin
def zif_get_loaded_extensions(zend_extensions: bool = False) -> ZendArray:
    return new_list(() if zend_extensions else _EXTENSIONS)


@builtin
def zif_extension_loaded(extension_name: bytes) -> bool:
    return extension_name.lower() in map(bytes.lower, _EXTENSIONS)


@builtin
def zif_get_included_files() -> ZendArray:
    return new_list(list(EG.included_files))


zif_get_required_files = alias(zif_get_included_files)


@builtin(failure=False)
def zif_memory_get_usage(real_usage: bool = False) -> int:
    return _in_chunks(heap.used) if real_usage else heap.used


@builtin(failure=False)
def zif_memory_get_peak_usage(real_usage: bool = False) -> int:
    return _in_chunks(heap.peak) if real_usage else heap.peak


def _in_chunks(size: int) -> int:
    return -(-size // _CHUNK) * _CHUNK


@builtin
def zif_ini_get(varname: bytes) -> bytes | bool:
    value = ini_string(cstr(varname))
    return False if value is None else value


@builtin
def zif_ini_set(varname: bytes, newvalue: bytes) -> bytes | bool:
    old_value = zif_ini_get(varname)
    return ini_set(cstr(varname), newvalue) and old_value


@builtin
def zif_ini_restore(varname: bytes) -> None:
    ini_restore(cstr(varname))


@builtin
def zif_get_include_path() -> bytes | bool:
    return zif_ini_get(b"include_path")


@builtin
def zif_set_include_path(new_include_path: Path) -> bytes | bool:
    return zif_ini_set(b"include_path", new_include_path)


@builtin
def zif_restore_include_path() -> None:
    ini_restore("include_path")


@builtin
def zif_set_time_limit(seconds: int) -> bool:
    return ini_set("max_execution_time", b"%d" % seconds)
