"""A built-in's parameters, read from the annotations of its body."""

from __future__ import annotations

import os
from functools import cache
from typing import Any

from zdbg.vm.constants import (
    IS_ARRAY,
    IS_OBJECT,
    ZEND_ACC_HAS_TYPE_HINTS,
    ZEND_ACC_PPP_MASK,
    ZEND_ACC_PUBLIC,
    ZEND_ACC_VARIADIC,
    ZEND_SEND_BY_REF,
    ZEND_SEND_BY_VAL,
    ZEND_SEND_PREFER_REF,
)
from zdbg.vm.stdlib.builtin.declarations import declared
from zdbg.vm.structures.function import ArgInfo, Function
from zdbg.vm.values.string import intern

_CO_VARARGS = 4
_SEND_MODES = {
    "Ref": ZEND_SEND_BY_REF,
    "SharedRef": ZEND_SEND_BY_REF,
    "SharedArrayRef": ZEND_SEND_BY_REF,
    "PreferArrayRef": ZEND_SEND_PREFER_REF,
    "ArrayRef": ZEND_SEND_BY_REF,
    "ArrayOrObjectRef": ZEND_SEND_BY_REF,
    "PreferRef": ZEND_SEND_PREFER_REF,
}


class Parameter:
    """`Annotated[ZendObject, "Name"]` takes an instance of that built-in class."""

    def __init__(self, name: str, annotation: str) -> None:
        self.name = name.removesuffix("_")
        kind = annotation.removesuffix(" | None")
        self.nullable = kind.startswith("Nullable[")
        if self.nullable:
            kind = kind[len("Nullable[") : -1]
        self.class_name = None
        if kind.startswith("Annotated["):
            kind, self.class_name = "ZendObject", kind.split("'")[1]
        self.kind = kind
        self.separates = kind in ("Ref", "ArrayRef", "ArrayOrObjectRef")
        self.send_mode = _SEND_MODES.get(kind, ZEND_SEND_BY_VAL)


class Signature:
    def __init__(self, body: Any) -> None:
        code, annotations = body.__code__, body.__annotations__
        names = code.co_varnames[: code.co_argcount]
        end = code.co_argcount + code.co_kwonlyargcount
        self.body = body
        self.options = declared[body]
        self.takes_this = names[:1] == ("this",)
        self.parameters = [Parameter(name, annotations[name]) for name in names[self.takes_this :]]
        self.defaults = body.__defaults__ or ()
        self.required = len(self.parameters) - len(self.defaults)
        #: Those of `execute_data` and `return_value` that the body asks for.
        self.keywords = code.co_varnames[code.co_argcount : end]
        self.result: str = annotations["return"]
        #: One named `_` only lets extra arguments pass: PHP does not see it.
        self.variadic = None
        if code.co_flags & _CO_VARARGS:
            self.variadic = Parameter(code.co_varnames[end], annotations[code.co_varnames[end]])

    def describe(self, function: Function, key: str) -> None:
        """Fills in what the compiler and inheritance know of it. `key` is as in arginfo.txt."""
        function.fn_flags = self.options.flags
        if not function.fn_flags & ZEND_ACC_PPP_MASK:
            function.fn_flags |= ZEND_ACC_PUBLIC
        if self.options.hints:
            function.fn_flags |= ZEND_ACC_HAS_TYPE_HINTS
        function.num_args = len(self.parameters)
        function.required_num_args = self.required
        function.arg_info = [self._arg_info(parameter) for parameter in self.parameters]
        if self.variadic is not None and self.variadic.name:
            function.fn_flags |= ZEND_ACC_VARIADIC
            function.arg_info.append(self._arg_info(self.variadic))
            function.arg_info[-1].is_variadic = True
        if announced := _announced().get(key):
            _announce(function, *announced.split())

    def _arg_info(self, parameter: Parameter) -> ArgInfo:
        info = ArgInfo(intern(parameter.name.encode()), parameter.send_mode)
        if hint := self.options.hints.get(parameter.name):
            info.allow_null = hint.startswith("?")
            hint = hint.removeprefix("?")
            info.type_hint = IS_ARRAY if hint == "array" else IS_OBJECT
            info.class_name = None if hint == "array" else intern(hint.encode())
        return info


@cache
def _announced() -> dict[str, str]:
    """Where PHP tells of other parameters than it parses: how many it requires, and their names."""
    with open(os.path.join(os.path.dirname(__file__), "arginfo.txt"), encoding="ascii") as file:
        return dict(line.split(" ", 1) for line in file)


def _announce(function: Function, required: str, *names: str) -> None:
    """How an argument is passed, and its type, go by its position."""
    infos = []
    for number, name in enumerate(names):
        info = ArgInfo(None, function.send_mode(number + 1))
        if number < len(function.arg_info):
            vars(info).update(vars(function.arg_info[number]))
        info.name, info.is_variadic = intern(name.lstrip(".").encode()), name.startswith("...")
        infos.append(info)
    is_variadic = any(info.is_variadic for info in infos)
    function.fn_flags = function.fn_flags & ~ZEND_ACC_VARIADIC | ZEND_ACC_VARIADIC * is_variadic
    function.arg_info, function.num_args = infos, len(infos) - is_variadic
    function.required_num_args = int(required)
