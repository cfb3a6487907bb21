"""Finding a class by name, with autoloading, and the classes behind self, parent and static."""

from __future__ import annotations

import re

from zdbg.vm.constants import (
    E_ERROR,
    ZEND_FETCH_CLASS_AUTO,
    ZEND_FETCH_CLASS_DEFAULT,
    ZEND_FETCH_CLASS_EXCEPTION,
    ZEND_FETCH_CLASS_INTERFACE,
    ZEND_FETCH_CLASS_MASK,
    ZEND_FETCH_CLASS_NO_AUTOLOAD,
    ZEND_FETCH_CLASS_PARENT,
    ZEND_FETCH_CLASS_SELF,
    ZEND_FETCH_CLASS_SILENT,
    ZEND_FETCH_CLASS_STATIC,
    ZEND_FETCH_CLASS_TRAIT,
)
from zdbg.vm.globals import CG, EG
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import note_missing, zend_error, zend_throw_error
from zdbg.vm.runtime.core.exceptions import zend_exception_restore, zend_exception_save
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString, zend_string_copy
from zdbg.vm.values.zval import Zval, zval_ptr_dtor

_FETCH_TYPES = {
    b"self": ZEND_FETCH_CLASS_SELF,
    b"parent": ZEND_FETCH_CLASS_PARENT,
    b"static": ZEND_FETCH_CLASS_STATIC,
}
_KINDS = {ZEND_FETCH_CLASS_INTERFACE: "Interface", ZEND_FETCH_CLASS_TRAIT: "Trait"}
_LOADABLE_NAME = rb"[\w\\\x7f-\xff]*"


class Autoloader:
    def __init__(self) -> None:
        #: EG(autoload_func): `__autoload` once it has been needed, or what SPL put here.
        self.func: Function | None = None
        #: EG(in_autoload): the lower-case names that are being loaded.
        self.loading: list[bytes] = []


autoloader = Autoloader()


def builtin_class_entry(name: str) -> ClassEntry:
    ce = EG.class_table.find(name.lower().encode())
    assert ce is not None, name
    return ce


def class_key(name: bytes) -> bytes:
    """A class's key in EG.class_table."""
    return name.removeprefix(b"\\").lower()


def zend_lookup_class(name: ZendString) -> ClassEntry | None:
    """Finds a class, autoloading it if need be."""
    return zend_lookup_class_ex(name, None, True)


def zend_lookup_class_ex(
    name: ZendString, key: Zval | None, use_autoload: bool
) -> ClassEntry | None:
    """Finds a class. `key` is its name in lower case, where the compiler has prepared that."""
    lc_name = class_key(name.val) if key is None else key.value.val
    ce = EG.class_table.find(lc_name)
    if ce is not None or not use_autoload or not name.val:
        return ce
    if CG.in_compilation:  # the compiler cannot be entered twice
        return None
    # Zend holds the key twice meanwhile, and a name in lower case is its own key.
    as_key = 2 if key is None and name.val == lc_name else 0
    name.refcount += as_key
    ce = _autoload(name, lc_name)
    name.refcount -= as_key
    return ce


def _autoload(name: ZendString, lc_name: bytes) -> ClassEntry | None:
    func = autoloader.func = autoloader.func or EG.function_table.get(b"__autoload")
    if func is None or lc_name in autoloader.loading or not re.fullmatch(_LOADABLE_NAME, name.val):
        return None
    class_name = to_zval(name.val[1:] if name.val.startswith(b"\\") else zend_string_copy(name))
    autoloader.loading.append(lc_name)
    zend_exception_save()
    retval = Callback(func).call([class_name])
    ce = EG.class_table.get(lc_name) if EG.exception is None else None
    zend_exception_restore()
    zval_ptr_dtor(class_name)
    autoloader.loading.remove(lc_name)
    if retval is not None:
        zval_ptr_dtor(retval)
    return ce


def zend_get_class_fetch_type(name: bytes) -> int:
    return _FETCH_TYPES.get(name.lower(), ZEND_FETCH_CLASS_DEFAULT)


def zend_fetch_class(class_name: ZendString | None, fetch_type: int) -> ClassEntry | None:
    """Finds a named class, or the one that self, parent or static stands for."""
    kind = fetch_type & ZEND_FETCH_CLASS_MASK
    if kind == ZEND_FETCH_CLASS_AUTO and class_name is not None:
        kind = zend_get_class_fetch_type(class_name.val)
    if ZEND_FETCH_CLASS_SELF <= kind <= ZEND_FETCH_CLASS_STATIC:
        return fetch_relative_class(kind, EG.scope, fetch_type)
    assert class_name is not None
    return _fetch_named_class(class_name, None, fetch_type)


def zend_fetch_class_by_name(
    class_name: ZendString, key: Zval | None, fetch_type: int
) -> ClassEntry | None:
    """Finds a class that the script names. `fetch_type` says what happens if there is none."""
    return _fetch_named_class(class_name, key, fetch_type)


@macro
def _fetch_named_class(name: ZendString, key: Zval | None, fetch_type: int) -> ClassEntry | None:
    ce = zend_lookup_class_ex(name, key, not fetch_type & ZEND_FETCH_CLASS_NO_AUTOLOAD)
    quiet = fetch_type & (ZEND_FETCH_CLASS_NO_AUTOLOAD | ZEND_FETCH_CLASS_SILENT)
    if ce is None and not quiet and EG.exception is None:
        note_missing("class", name.val)
        kind = _KINDS.get(fetch_type & ZEND_FETCH_CLASS_MASK, "Class")
        _throw_or_error(fetch_type, f"{kind} '{name}' not found")
    return ce


def fetch_relative_class(kind: int, scope: ClassEntry | None, fetch_type: int) -> ClassEntry | None:
    """The class that self, parent or static means in `scope`."""
    if kind == ZEND_FETCH_CLASS_STATIC:
        scope = zend_get_called_scope(EG.current_execute_data)
    if scope is None:
        keyword = next(name for name in _FETCH_TYPES if _FETCH_TYPES[name] == kind).decode()
        _throw_or_error(fetch_type, f"Cannot access {keyword}:: when no class scope is active")
        return None
    if kind != ZEND_FETCH_CLASS_PARENT:
        return scope
    if scope.parent is None:
        _throw_or_error(fetch_type, "Cannot access parent:: when current class scope has no parent")
    return scope.parent


def _throw_or_error(fetch_type: int, message: str) -> None:
    if fetch_type & ZEND_FETCH_CLASS_EXCEPTION:
        zend_throw_error(message)
    else:
        zend_error(E_ERROR, message)


def zend_get_called_scope(ex: ExecuteData | None) -> ClassEntry | None:
    """What `static` means in a frame. A built-in function sees its caller's."""
    while ex is not None:
        if ex.called_scope is not None or _has_own_context(ex):
            return ex.called_scope
        ex = ex.prev_execute_data
    return None


def zend_get_this_object(ex: ExecuteData | None) -> ZendObject | None:
    """What `$this` means in a frame. A built-in function sees its caller's."""
    while ex is not None:
        if ex.this is not None or _has_own_context(ex):
            return ex.this
        ex = ex.prev_execute_data
    return None


@macro
def _has_own_context(ex: ExecuteData) -> bool:
    return ex.func is not None and (ex.runs_php or ex.func.scope is not None)
