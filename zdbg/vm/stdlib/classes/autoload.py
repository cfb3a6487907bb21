"""SPL's stack of autoloaders, which takes the place of `__autoload`."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.vm.constants import IS_ARRAY, IS_OBJECT, IS_STRING, ZEND_ACC_STATIC, ZEND_REQUIRE
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_throw_exception
from zdbg.vm.runtime.core.exceptions import zend_exception_restore, zend_exception_save
from zdbg.vm.runtime.execution.callables import callable_name, looks_callable, resolve_callable
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.runtime.execution.class_lookup import autoloader
from zdbg.vm.runtime.execution.executor import zend_execute
from zdbg.vm.runtime.execution.includes import zend_resolve_path
from zdbg.vm.runtime.objects.accessors import discard
from zdbg.vm.runtime.request.kept import keepers
from zdbg.vm.stdlib.builtin import builtin
from zdbg.vm.structures.function import Function
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.hash import zend_hash_index_find
from zdbg.vm.values.native import Native, new_list
from zdbg.vm.values.zval import Z_TRY_ADDREF, ZVAL_DEREF, Zval, new_zval, zval_ptr_dtor


class _Loader:
    """A registered callback. It holds the closure, or the object of a method."""

    def __init__(self, callback: Callback, name: bytes) -> None:
        self.callback = callback
        self.name = name
        given = callback.zval
        self.closure = given.value if given.type == IS_OBJECT else None
        self.object = None if callback.function.fn_flags & ZEND_ACC_STATIC else callback.object
        callback.zval = EG.uninitialized_zval

    def cells(self) -> list[Zval]:
        return [new_zval(IS_OBJECT, obj) for obj in (self.object, self.closure) if obj is not None]

    def is_same(self, other: _Loader) -> bool:
        return (self.name, self.closure, self.object) == (other.name, other.closure, other.object)

    def as_callable(self) -> Native:
        if self.closure is not None:
            return new_zval(IS_OBJECT, self.closure)
        function, ce = self.callback.function, self.callback.calling_scope
        assert function.function_name is not None
        name = function.function_name.val
        if function.scope is None or ce is None:
            return self.name if name == b"__lambda_func" else name
        return new_list([new_zval(IS_OBJECT, self.object) if self.object else ce.name.val, name])


class _Stack:
    def __init__(self) -> None:
        #: None until a callback is registered, and again once all are unregistered at once.
        self.loaders: list[_Loader] | None = None
        self.running = 0
        self.extensions = b".inc,.php"

    def cells(self) -> Iterator[Zval]:
        for loader in self.loaders or ():
            yield from loader.cells()


_stack = _Stack()
keepers["autoloader"] = _stack.cells


def _spl_function(name: bytes) -> Function:
    function = EG.function_table.find(name)
    assert function is not None
    return function


@builtin
def zif_spl_autoload_call(class_name: Zval) -> None:
    if class_name.type != IS_STRING:
        return
    if _stack.loaders is None:
        Callback(_spl_function(b"spl_autoload")).call([class_name])
        return
    _stack.running += 1
    for loader in _stack.loaders:
        discard(loader.callback.call([class_name]))
        zend_exception_save()
        if class_name.value.val.lower() in EG.class_table:
            break
    zend_exception_restore()
    _stack.running -= 1


@builtin
def zif_spl_autoload_register(
    autoload_function: Zval | None = None, throw: bool = True, prepend: bool = False
) -> bool:
    if autoload_function is not None:
        callback, error = resolve_callable(autoload_function)
        if callback is None or error or callback.function is _spl_function(b"spl_autoload_call"):
            if throw:
                zend_throw_exception("LogicException", _complaint(autoload_function, error))
            return False
        _register(_Loader(callback, callable_name(autoload_function).lower()), prepend)
    name = b"spl_autoload" if _stack.loaders is None else b"spl_autoload_call"
    autoloader.func = _spl_function(name)
    return True


def _register(loader: _Loader, prepend: bool) -> None:
    if _stack.loaders is None:
        _stack.loaders = []
        if autoloader.func is (default := _spl_function(b"spl_autoload")):
            _stack.loaders.append(_Loader(Callback(default), b"spl_autoload"))
    if not any(loader.is_same(other) for other in _stack.loaders):
        for cell in loader.cells():
            Z_TRY_ADDREF(cell)
        _stack.loaders.insert(0 if prepend else len(_stack.loaders), loader)


def _complaint(given: Zval, error: str | None) -> str:
    if error is None:
        return "Function spl_autoload_call() cannot be registered"
    exists = error.startswith(("non-static", "cannot access p", "cannot call"))
    if given.type == IS_STRING:
        return f"Function '{given.value}' not {'callable' if exists else 'found'} ({error})"
    if given.type != IS_ARRAY:
        return f"Illegal value passed ({error})"
    if error.startswith("non-static"):
        return f"Passed array specifies a non static method but no object ({error})"
    holder = zend_hash_index_find(given.value, 0)
    static = "" if holder is not None and ZVAL_DEREF(holder).type == IS_OBJECT else "static "
    wanted = "a callable" if exists else "an existing"
    return f"Passed array does not specify {wanted} {static}method ({error})"


@builtin
def zif_spl_autoload_unregister(autoload_function: Zval) -> bool:
    if not looks_callable(autoload_function):
        _, error = resolve_callable(autoload_function)
        zend_throw_exception("LogicException", f"Unable to unregister invalid function ({error})")
        return False
    name = callable_name(autoload_function).lower()
    if _stack.loaders is None:
        if name != b"spl_autoload" or autoloader.func is not _spl_function(name):
            return False
        autoloader.func = None
        return True
    everything = name == b"spl_autoload_call"
    leaving = [it for it in _stack.loaders if everything or _is_meant(it, name, autoload_function)]
    for loader in leaving:
        _stack.loaders.remove(loader)
        for cell in loader.cells():
            zval_ptr_dtor(cell)
    if everything and not _stack.running:
        _stack.loaders = autoloader.func = None
    return everything or bool(leaving)


def _is_meant(loader: _Loader, name: bytes, given: Zval) -> bool:
    if loader.name != name:
        return False
    if given.type == IS_OBJECT:
        return loader.closure is given.value
    holder = zend_hash_index_find(given.value, 0) if given.type == IS_ARRAY else None
    return loader.object is None or (
        holder is not None and ZVAL_DEREF(holder).value is loader.object
    )


@builtin
def zif_spl_autoload_functions() -> ZendArray | bool:
    if _stack.loaders is not None:
        return new_list(loader.as_callable() for loader in _stack.loaders)
    function = autoloader.func or EG.function_table.get(b"__autoload")
    return function is not None and new_list([new_zval(IS_STRING, function.function_name)])


@builtin
def zif_spl_autoload_extensions(file_extensions: bytes | None = None) -> bytes:
    if file_extensions is not None:
        _stack.extensions = file_extensions
    return _stack.extensions


@builtin(failure=False)
def zif_spl_autoload(class_name: bytes, file_extensions: bytes | None = None) -> None:
    """Includes the file that is named after the class, in lower case."""
    key = class_name.lower()
    extensions = _stack.extensions if file_extensions is None else file_extensions
    for extension in extensions.removesuffix(b",").split(b",") if extensions else ():
        path = zend_resolve_path(key.replace(b"\\", b"/") + extension)
        if path is not None and path not in EG.included_files:
            if (op_array := upcalls.compile_file(path, ZEND_REQUIRE)) is not None:
                result = new_zval()
                zend_execute(op_array, result)
                zval_ptr_dtor(result)
        if EG.exception is not None or key in EG.class_table:
            break
