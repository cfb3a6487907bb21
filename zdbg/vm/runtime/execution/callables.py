"""What a callable means: a function's name, `Class::method`, a pair, or an invokable object."""

from __future__ import annotations

from collections.abc import Sequence

from zdbg.vm.constants import (
    E_DEPRECATED,
    E_WARNING,
    IS_ARRAY,
    IS_OBJECT,
    IS_STRING,
    ZEND_ACC_ABSTRACT,
    ZEND_ACC_ALLOW_STATIC,
    ZEND_ACC_CALL_VIA_TRAMPOLINE,
    ZEND_ACC_CHANGED,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_PROTECTED,
    ZEND_ACC_STATIC,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_error, zend_throw_error
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.runtime.core.instanceof import instanceof_function
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.runtime.execution.class_lookup import (
    zend_get_called_scope,
    zend_get_this_object,
    zend_lookup_class,
)
from zdbg.vm.runtime.execution.methods import (
    zend_check_private,
    zend_check_protected,
    zend_get_call_trampoline_func,
    zend_std_get_static_method,
)
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.function import Function
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.hash import zend_hash_index_find
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString, cstr, zend_string_init, zend_string_release
from zdbg.vm.values.zval import ZVAL_DEREF, Zval

#: A function or method that does not exist gives no reason.
IS_CALLABLE_CHECK_SILENT = 8


class _NotCallable(Exception):
    """With the reason, or with None where PHP gives none."""


def resolve_callable(z: Zval, flags: int = 0) -> tuple[Callback | None, str | None]:
    """The callback, or why there is none. One that works but is deprecated has both."""
    z = ZVAL_DEREF(z)
    if z.type == IS_OBJECT and (target := z.value.handlers.get_closure(z)):
        function, scope, this = target
        return Callback(function, this, scope, scope, z), None
    if z.type == IS_STRING:
        if function := EG.function_table.find(z.value.val.removeprefix(b"\\").lower()):
            return Callback(function, None, None, None, z), None
    try:
        return _MethodSearch(z, bool(flags & IS_CALLABLE_CHECK_SILENT)).run()
    except _NotCallable as refusal:
        return None, refusal.args[0]


def zend_is_callable(z: Zval) -> bool:
    """Whether a value satisfies the type `callable`. A misused method is reported at once."""
    callback, error = resolve_callable(z, IS_CALLABLE_CHECK_SILENT)
    if error and callback:
        zend_error(E_DEPRECATED, _sentence(error))
    elif error and error.startswith(("non-static", "cannot call abstract")):
        zend_throw_error(_sentence(error))
        return error.startswith("non-static")  # PHP throws, and yet accepts it
    return callback is not None


def looks_callable(z: Zval) -> bool:
    """Whether a value has the form of a callable, whatever it names."""
    z = ZVAL_DEREF(z)
    if z.type == IS_OBJECT:
        return z.value.handlers.get_closure(z) is not None
    return z.type == IS_STRING or (z.type == IS_ARRAY and _pair(z.value) is not None)


def callable_name(z: Zval) -> bytes:
    """How messages name a value that is, or was meant to be, a callable."""
    z = ZVAL_DEREF(z)
    if z.type == IS_ARRAY:
        if (pair := _pair(z.value)) is None:
            return b"Array"
        holder, method = pair
        class_name = holder.value if holder.type == IS_STRING else holder.value.ce.name
        return b"%b::%b" % (class_name.val, method.val)
    if z.type == IS_OBJECT and looks_callable(z):
        return z.value.ce.name.val + b"::__invoke"
    return zval_get_bytes(z)


def callback_for_engine(z: Zval) -> Callback | None:
    """Resolves a callable that was stored unchecked, such as a handler, and warns if it is bad."""
    if EG.exception is not None:
        return None
    callback, error = resolve_callable(z, IS_CALLABLE_CHECK_SILENT)
    if error and callback:
        zend_error(E_DEPRECATED, _sentence(error))
    elif error:
        zend_error(E_WARNING, f"Invalid callback {cstr(callable_name(z))}, {error}")
    return callback


def call_user_function(z: Zval, args: Sequence[Zval]) -> Zval | None:
    """Calls a callable. The caller owns the result; None if the call failed or threw."""
    callback = callback_for_engine(z)
    return None if callback is None else callback.call(args)


def _sentence(error: str) -> str:
    return error[0].upper() + error[1:]


def _pair(array: ZendArray) -> tuple[Zval, ZendString] | None:
    """The object or class name, and the method's name."""
    holder, method = _member(array, 0), _member(array, 1)
    if array.count == 2 and holder.type in (IS_STRING, IS_OBJECT) and method.type == IS_STRING:
        return holder, method.value
    return None


def _member(array: ZendArray, index: int) -> Zval:
    return ZVAL_DEREF(zend_hash_index_find(array, index) or EG.uninitialized_zval)


def _fault_of_pair(array: ZendArray) -> str:
    if array.count != 2:
        return "array must have exactly two members"
    if _member(array, 0).type in (IS_STRING, IS_OBJECT):
        return "second array member is not a valid method"
    return "first array member is not a valid class name or object"


class _MethodSearch:
    """Finds a method from the point of view of the running code."""

    #: The class to look in.
    ce: ClassEntry

    def __init__(self, z: Zval, silent: bool) -> None:
        self.zval = z
        self.silent = silent
        self.object: ZendObject | None = None
        self.called_scope: ClassEntry | None = None
        #: The class was named, so the object's own class has no say.
        self.strict = False

    def run(self) -> tuple[Callback, str | None]:
        given_class, name = self._enter_holder()
        class_name, colons, method_name = name.val.rpartition(b"::")
        if colons and b":" not in method_name:
            self._enter_prefix(class_name, given_class)
            name = zend_string_init(method_name)
        elif given_class is None:
            raise self._missing(f"function '{name}' not found or invalid function name")
        else:
            name.refcount += 1
        try:
            function = self._find(name, self.ce is given_class)
        finally:
            zend_string_release(name)
        if function.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE:
            assert function.function_name is not None
            zend_string_release(function.function_name)  # each call takes a count of its own
            complaint = None
        else:
            complaint = self._check(function, name.val.lower())
        called_scope = self.called_scope if self.object is None else self.object.ce
        return Callback(function, self.object, called_scope, self.ce, self.zval), complaint

    def _missing(self, reason: str) -> _NotCallable:
        return _NotCallable(None if self.silent else reason)

    def _enter_holder(self) -> tuple[ClassEntry | None, ZendString]:
        """Gives the class that the first of a pair stands for, and the name to look for."""
        if self.zval.type == IS_STRING:
            return None, self.zval.value
        if self.zval.type != IS_ARRAY:
            raise _NotCallable("no array or string given")
        if (pair := _pair(self.zval.value)) is None:
            raise _NotCallable(_fault_of_pair(self.zval.value))
        holder, name = pair
        if holder.type == IS_OBJECT:
            self.object, self.ce = holder.value, holder.value.ce
        else:
            self._enter_class(holder.value, EG.scope)
        return self.ce, name

    def _enter_prefix(self, class_name: bytes, given_class: ClassEntry | None) -> None:
        """The `parent` of "parent::method" is relative to the first of a pair, if there is one."""
        if not class_name:
            raise _NotCallable("invalid function name")
        name = zend_string_init(class_name)
        try:
            self._enter_class(name, given_class or EG.scope)
        finally:
            zend_string_release(name)
        if given_class is not None and not instanceof_function(given_class, self.ce):
            raise _NotCallable(f"class '{given_class.name}' is not a subclass of '{self.ce.name}'")

    def _enter_class(self, name: ZendString, scope: ClassEntry | None) -> None:
        keyword = cstr(name.val.lower())
        if keyword in ("self", "parent", "static"):
            self._enter_relative_class(keyword, scope)
            return
        ce = zend_lookup_class(name)
        if ce is None:
            raise _NotCallable(f"class '{name}' not found")
        self.ce = self.called_scope = ce
        self.strict = True
        # From inside a subclass, `Base::method` is a call on $this.
        frame = innermost_php_frame()
        if self.object is None and frame is not None and (caller := frame.common.scope):
            if instanceof_function(caller, ce):
                self._adopt_this(caller)

    def _enter_relative_class(self, keyword: str, scope: ClassEntry | None) -> None:
        self.called_scope = zend_get_called_scope(EG.current_execute_data)
        ce = self.called_scope if keyword == "static" else scope
        if ce is None:
            raise _NotCallable(f"cannot access {keyword}:: when no class scope is active")
        if keyword == "parent" and (ce := ce.parent) is None:
            raise _NotCallable("cannot access parent:: when current class scope has no parent")
        self.ce = ce
        self.strict |= keyword != "self"
        self.object = self.object or zend_get_this_object(EG.current_execute_data)

    def _adopt_this(self, ce: ClassEntry) -> None:
        this = zend_get_this_object(EG.current_execute_data)
        if this is not None and instanceof_function(this.ce, ce):
            self.object = this

    def _find(self, name: ZendString, in_given_class: bool) -> Function:
        lcname = name.val.lower()
        if self.strict and lcname == b"__construct":
            function = self.ce.constructor
        else:
            function = self._declared(lcname) or self._overloaded(name, in_given_class)
        if function is None:
            raise self._missing(f"class '{self.ce.name}' does not have a method '{name}'")
        return function

    def _declared(self, lcname: bytes) -> Function | None:
        """None also for a method out of reach, if a magic method can take its place."""
        function = self.ce.function_table.get(lcname)
        if function is None:
            return None
        if function.fn_flags & ZEND_ACC_CHANGED and not self.strict and EG.scope and function.scope:
            own = EG.scope.function_table.get(lcname)
            if own and own.fn_flags & ZEND_ACC_PRIVATE and own.scope is EG.scope:
                function = own if instanceof_function(function.scope, EG.scope) else function
        magic = self.ce.magic_callstatic if self.object is None else self.ce.magic_call
        return None if magic and not self._may_call(function, lcname) else function

    def _overloaded(self, name: ZendString, in_given_class: bool) -> Function | None:
        if self.object is None or not in_given_class:
            function = zend_std_get_static_method(self.ce, name, None)
            if function and function.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE and not self.object:
                self._adopt_this(self.ce)
            return function
        if not self.strict:
            return self.object.handlers.get_method(self.object, name, None)
        return self.ce.magic_call and zend_get_call_trampoline_func(self.ce, name, False)

    def _may_call(self, function: Function, lcname: bytes) -> bool:
        if function.fn_flags & ZEND_ACC_PRIVATE:
            ce = EG.scope if self.object is None else self.object.ce
            return ce is not None and bool(zend_check_private(function, ce, lcname))
        if function.fn_flags & ZEND_ACC_PROTECTED:
            assert function.scope is not None
            return zend_check_protected(function.scope, EG.scope)
        return True

    def _check(self, function: Function, lcname: bytes) -> str | None:
        """Refuses a method that cannot be called so. Gives the complaint if that is deprecated."""
        flags = function.fn_flags
        method = f"method {self.ce.name}::{function.function_name}()"
        lacks_object = self.object is None and not flags & ZEND_ACC_STATIC
        if flags & ZEND_ACC_ABSTRACT:
            raise _NotCallable(f"cannot call abstract {method}")
        if lacks_object and not flags & ZEND_ACC_ALLOW_STATIC:
            raise _NotCallable(f"non-static {method} cannot be called statically")
        if not self._may_call(function, lcname):
            visibility = "private" if flags & ZEND_ACC_PRIVATE else "protected"
            raise _NotCallable(f"cannot access {visibility} {method}")
        return f"non-static {method} should not be called statically" if lacks_object else None
