"""Enters a built-in in the engine's tables when its name is first looked up."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from zdbg.vm.classes.declare import set_magic_method, zend_declare_property_ex
from zdbg.vm.classes.inheritance import zend_do_implement_interface, zend_do_inheritance
from zdbg.vm.constants import (
    CONST_CS,
    CONST_PERSISTENT,
    IS_DOUBLE,
    ZEND_ACC_ABSTRACT,
    ZEND_ACC_CLONE,
    ZEND_ACC_CTOR,
    ZEND_ACC_DTOR,
    ZEND_ACC_IMPLICIT_ABSTRACT_CLASS,
    ZEND_ACC_INTERFACE,
    ZEND_INTERNAL_CLASS,
)
from zdbg.vm.globals import CG, EG
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.core.extensions import registered
from zdbg.vm.runtime.execution.class_lookup import builtin_class_entry
from zdbg.vm.stdlib.builtin.declarations import builtin_class, declared_classes
from zdbg.vm.stdlib.builtin.index import builtin_index
from zdbg.vm.stdlib.builtin.signature import Signature
from zdbg.vm.stdlib.builtin.wrappers import new_handler
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.constant import Constant
from zdbg.vm.structures.function import InternalFunction
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.string import intern

_XDEBUG = b"xdebug_"
_ROLES = {b"__construct": ZEND_ACC_CTOR, b"__destruct": ZEND_ACC_DTOR, b"__clone": ZEND_ACC_CLONE}


def builtin_names(kind: str) -> list[bytes]:
    """In the order in which PHP registers them."""
    keys = {key: None for key in builtin_index()[kind] if not key.startswith(_XDEBUG)}
    return list(dict.fromkeys([key for key in registered(kind) if key in keys] + list(keys)))


def load_builtin(kind: str, key: bytes) -> None:
    """Does nothing if there is no such function, class or constant."""
    if (place := builtin_index()[kind].get(key)) and (
        not key.startswith(_XDEBUG) or _is_debugged_call()
    ):
        hooks.unseen(lambda: _load(kind, key, place))


def _is_debugged_call() -> bool:
    """Xdebug's helpers exist only for a call that would fail without them, under the debugger."""
    frame = EG.current_execute_data
    if hooks.pause is None or CG.in_compilation or frame is None or not frame.runs_php:
        return False
    return frame.opline.name.endswith("FCALL_BY_NAME") and "INIT" in frame.opline.name


def _load(kind: str, key: bytes, place: tuple[str, str]) -> None:
    members, name = _members(place[0]), place[1]
    if kind == "function":
        body = members[name]
        EG.function_table[key] = new_function(name.removeprefix("zif_"), body.__name__, body)
    elif kind == "class":
        _register_class(declared_classes[name])
    else:
        value = to_zval(members[name]() if callable(members[name]) else members[name])
        EG.zend_constants[key] = Constant(intern(key), value, CONST_CS | CONST_PERSISTENT)


def builtin_constant(key: bytes) -> object:
    """The value that it would be loaded with. None if that is worked out only then."""
    place = builtin_index()["constant"].get(key)
    value = place and _members(place[0])[place[1]]
    return None if callable(value) else value


def builtin_c_names() -> list[str]:
    """Every `zif_` and `zim_` name that can be broken on."""
    index = builtin_index()
    return [name for _, name in index["function"].values()] + [*map(bytes.decode, index["method"])]


def builtin_body(c_name: str) -> Callable[..., Any] | None:
    """The typed function behind such a name."""
    index, key = builtin_index(), c_name.encode(errors="replace")
    if key.startswith(b"zif_") and (place := index["function"].get(key[4:])):
        return _members(place[0])[place[1]]
    if place := index["method"].get(key):
        _members(place[0])
        class_name, _, name = place[1].partition("::")
        return declared_classes[class_name].methods.get(name)
    return None


def _members(module: str) -> dict[str, Any]:
    __import__(module)
    return vars(sys.modules[module])


def new_function(
    name: str, c_name: str, body: Callable[..., Any], scope: str = ""
) -> InternalFunction:
    """The zend_function for a body marked with `builtin` or `method`."""
    signature = Signature(body)
    function = InternalFunction(intern(name.encode()), new_handler(c_name, signature))
    signature.describe(function, f"{scope}{name}".lower())
    return function


def _register_class(declaration: builtin_class) -> None:
    parent = builtin_class_entry(declaration.extends) if declaration.extends else None
    if declaration.name.lower().encode() in EG.class_table:  # it has come with its parent
        return
    ce = ClassEntry(intern(declaration.name.encode()), ZEND_INTERNAL_CLASS)
    ce.ce_flags |= declaration.flags
    for name, body in declaration.methods.items():
        _register_method(ce, name, body)
    if parent is not None:
        zend_do_inheritance(ce, parent)
    EG.class_table[ce.name.val.lower()] = ce
    for key, value in declaration.constants.items():
        ce.constants_table[key] = to_zval(value)
    for key, flags, default in declaration.properties:
        zend_declare_property_ex(ce, intern(key), to_zval(default), flags, None)
    if declaration.setup:
        declaration.setup(ce)
    for interface in declaration.implements:
        zend_do_implement_interface(ce, builtin_class_entry(interface))
    if any(default.type > IS_DOUBLE for default in ce.default_properties_table):
        # Each heir holds a count of such a default, and PHP has them all from the start.
        for heir in [it for it in declared_classes.values() if it.extends == declaration.name]:
            _register_class(heir)


def _register_method(ce: ClassEntry, name: str, body: Callable[..., Any]) -> None:
    function = new_function(name, f"zim_{ce.name}_{name}", body, f"{ce.name}::")
    function.scope = ce
    if ce.ce_flags & ZEND_ACC_INTERFACE:
        function.fn_flags |= ZEND_ACC_ABSTRACT
        ce.ce_flags |= ZEND_ACC_IMPLICIT_ABSTRACT_CLASS
    lcname = name.lower().encode()
    function.fn_flags |= _ROLES.get(lcname, 0)
    ce.function_table[lcname] = function
    set_magic_method(ce, lcname, function)
