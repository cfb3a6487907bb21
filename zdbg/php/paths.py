"""Finds the zval that `$box["inner"]->next` or the like names. No magic method runs."""

from __future__ import annotations

import os
import re

from zdbg.errors import DebuggerError
from zdbg.php.code import Frame
from zdbg.php.engine import Engine
from zdbg.php.names import printable, unmangled
from zdbg.php.properties import properties
from zdbg.php.values import IS_ARRAY, IS_OBJECT, Pointer, Zval, plain, pointee
from zdbg.php.variables import find_variable

_NAME = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*"
_START = re.compile(rb"(?:(?P<class>[\w\\\x80-\xff]+)::)?\$(?P<name>%b)" % _NAME).match
_STEP = re.compile(
    rb"""\s*(?:->(?P<property>%b)|\[\s*(?P<key>-?\d+|"[^"]*"|'[^']*')\s*\])""" % _NAME
).match
_IS_INDEX = re.compile(rb"0|-?[1-9]\d{0,18}").fullmatch


def follow_path(engine: Engine, frame: Frame | None, text: str) -> Zval | None:
    """None if the text is no such path, or starts with no variable: it may be C then."""
    path = os.fsencode(text)
    steps = [_START(path)]
    while steps[-1] is not None and steps[-1].end() < len(path):
        steps.append(_STEP(path, steps[-1].end()))
    if steps[0] is None or steps[-1] is None:
        return None
    owner, name = steps[0]["class"], steps[0]["name"]
    z = _static_property(engine, owner, name) if owner else _variable(engine, frame, name)
    for step in filter(None, steps[1:]):
        if z is None:
            break
        z = plain(z)
        z = _element(z, step["key"]) if step["key"] else _property(z, step["property"])
        if z is None or not z.type:
            raise DebuggerError(f"There is no {printable(path[: step.end()])}.")
    return z


def _static_property(engine: Engine, owner: bytes, name: bytes) -> Zval:
    ce = engine.find_class(owner)
    for static in engine.static_properties(ce) if ce else ():
        if static.name == name:
            return static.zval
    raise DebuggerError(f"There is no {printable(owner)}::${printable(name)}.")


def _variable(engine: Engine, frame: Frame | None, name: bytes) -> Zval | None:
    if name == b"this" and frame is not None and frame.this is not None:
        return Pointer(frame.this)
    return find_variable(engine, frame, name)


def _element(z: Zval, key: bytes) -> Zval | None:
    if z.type != IS_ARRAY or not (array := pointee(z)):
        return None
    key = key[1:-1] if key[:1] in b"\"'" else key
    found: Zval | None = (array.find(int(key)) if _IS_INDEX(key) else None) or array.find(key)
    return found and (found.indirect or found)


def _property(z: Zval, name: bytes) -> Zval | None:
    links = properties(z.value) if z.type == IS_OBJECT and pointee(z) else ()
    return next((it.zval for it in links if unmangled(it.key) == name and it.zval.type), None)
