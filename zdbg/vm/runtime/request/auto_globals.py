"""The superglobals, and `$argv`. Some are made only when the compiler first sees their name."""

from __future__ import annotations

import os
import time

from zdbg.vm.globals import EG
from zdbg.vm.outside import outside
from zdbg.vm.runtime.request.ini import ini_bool, ini_get
from zdbg.vm.runtime.request.kept import keepers
from zdbg.vm.values.array import ZendArray, zend_new_array
from zdbg.vm.values.hash import zend_hash_update
from zdbg.vm.values.native import Native, array_set, new_list, new_map, to_zval
from zdbg.vm.values.roots import gc_possible_root
from zdbg.vm.values.string import intern
from zdbg.vm.values.zval import ZVAL_MAKE_REF, Zval

#: PG(http_globals): PHP keeps a count of its own of most superglobals.
http_globals: dict[bytes, Zval] = {}
keepers["PG(http_globals)"] = http_globals.values

_EAGER = (b"_GET", b"_POST", b"_COOKIE", b"_FILES")
_unmade = {b"_ENV", b"_REQUEST", b"GLOBALS"}
SUPERGLOBALS = frozenset((*_EAGER, b"_SERVER", *_unmade))


def zend_is_auto_global(name: bytes) -> bool:
    """Whether a variable is a superglobal. If so, it exists afterwards."""
    if name in _unmade:
        _unmade.remove(name)
        if name == b"GLOBALS":
            ZVAL_MAKE_REF(_define(name, EG.symbol_table))
        elif name == b"_ENV":
            _define_kept(name, _environment("E"))
        else:
            _define(name, zend_new_array())
    return name in SUPERGLOBALS


def php_hash_environment(argv: list[bytes], filename: bytes) -> None:
    """Makes the variables that a script finds when it starts."""
    for name in _EAGER:
        _define_kept(name, zend_new_array())
    arguments: dict[bytes, Native] = {}
    if ini_bool("register_argc_argv"):  # these keys are not interned
        words = array_set(EG.symbol_table, b"argv", new_list(argv))
        arguments = {b"argv": words, b"argc": array_set(EG.symbol_table, b"argc", len(argv))}
        gc_possible_root(words.value)  # PHP has dropped a count of it by now
    server = _environment("S")
    if _is_wanted("S"):
        for name, value in (_describe_request(argv[0], filename) | arguments).items():
            array_set(server, name, value)
    _define_kept(b"_SERVER", server)


def _describe_request(script: bytes, filename: bytes) -> dict[bytes, Native]:
    now = outside.ask(time.time)
    return {
        b"PHP_SELF": script,
        b"SCRIPT_NAME": script,
        b"SCRIPT_FILENAME": filename,
        b"PATH_TRANSLATED": filename,
        b"DOCUMENT_ROOT": b"",
        b"REQUEST_TIME_FLOAT": now,
        b"REQUEST_TIME": int(now),
    }


def _is_wanted(letter: str) -> bool:
    return letter.encode() in (ini_get("variables_order") or b"").upper()


def _environment(letter: str) -> ZendArray:
    return new_map(outside.ask(dict, os.environb) if _is_wanted(letter) else {})


def _define(name: bytes, value: Native) -> Zval:
    return zend_hash_update(EG.symbol_table, intern(name), to_zval(value))


def _define_kept(name: bytes, array: ZendArray) -> None:
    http_globals[name] = to_zval(_define(name, array))
