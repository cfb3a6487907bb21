"""Finds the zval that `$box["inner"]->next` or the like names. No magic method runs."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from zdbg.debugger.insight.census import zval_for
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.php.names import printable
from zdbg.php.properties import properties
from zdbg.php.values import Zval, plain, pointee
from zdbg.php.variables import find_variable
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.targets.builtin.memory.access import thing_at
from zdbg.targets.builtin.models.zvals import zval_from_bytes
from zdbg.vm.constants import IS_OBJECT, ZEND_ACC_STATIC
from zdbg.vm.globals import EG
from zdbg.vm.runtime.execution.class_lookup import class_key
from zdbg.vm.runtime.objects.property_lookup import default_value
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import new_zval

if TYPE_CHECKING:
    from zdbg.debugger.session import Session

_NAME = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*"
_START = re.compile(rb"(?:(?P<class>[\w\\\x80-\xff]+)::)?\$(?P<name>%b)" % _NAME).match
_STEP = re.compile(
    rb"""\s*(?:->(?P<property>%b)|\[\s*(?P<key>-?\d+|"[^"]*"|'[^']*')\s*\])""" % _NAME
).match


def zval_named(session: Session, text: str) -> Zval:
    """By a PHP path, or by a C expression for a zval, a counted value or a pointer to either."""
    if (z := _follow(session.php_frame, text)) is not None:
        return z
    value = session.evaluate(text)
    if value.type.kind == "void":
        raise DebuggerError(f"There is no {printable_text(text)} in this frame.")
    if value.type.kind == "pointer" and value.type.target.has_members:
        value = value.dereference()
        value.data  # noqa: B018  (reading it says so if it has been freed)
    if value.is_zval:
        return zval_from_bytes(value.zval_bytes())
    address = value.integer() if value.type.is_scalar else value.address
    if counted := thing_at(address or 0, Refcounted):
        return zval_for(counted)
    raise DebuggerError(f"{printable_text(text)} is not a zval or a counted value.")


def _follow(frame: ExecuteData | None, text: str) -> Zval | None:
    """None if the text is no such path, or starts with no variable: it may be C then."""
    path = os.fsencode(text)
    steps = [_START(path)]
    while steps[-1] is not None and steps[-1].end() < len(path):
        steps.append(_STEP(path, steps[-1].end()))
    if steps[0] is None or steps[-1] is None:
        return None
    z = _variable(frame, steps[0]["class"], steps[0]["name"])
    for step in filter(None, steps[1:]):
        if z is None:
            break
        z = _element(z, step["key"]) if step["key"] else _property(z, step["property"])
        if z is None:
            raise DebuggerError(f"There is no {printable(path[: step.end()])}.")
    return z


def _variable(frame: ExecuteData | None, owner: bytes | None, name: bytes) -> Zval | None:
    if owner is not None:
        ce = EG.class_table.get(class_key(owner))
        info = ce.properties_info.get(name) if ce else None
        if ce is None or info is None or not info.flags & ZEND_ACC_STATIC:
            raise DebuggerError(f"There is no {printable(owner)}::${printable(name)}.")
        return default_value(ce, info)
    if name == b"this" and frame is not None and frame.this is not None:
        return new_zval(IS_OBJECT, frame.this)
    return find_variable(BuiltinEngine(), frame, name)


def _element(z: Zval, key: bytes) -> Zval | None:
    array = pointee(plain(z))
    if not isinstance(array, ZendArray):
        return None
    wanted = key[1:-1] if key[:1] in b"\"'" else key
    spelt = ((b"%d" % it if isinstance(it, int) else it.val, cell) for it, cell in array.items())
    return next((cell for spelling, cell in spelt if spelling == wanted), None)


def _property(z: Zval, name: bytes) -> Zval | None:
    obj = pointee(plain(z))
    if not isinstance(obj, ZendObject):
        return None
    return next(
        (it.zval for it in properties(obj) if it.bare_name == printable(name) and it.zval.type),
        None,
    )
