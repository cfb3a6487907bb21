"""Tells mypy that the methods of a `builtin_class` are static: the class is only a namespace."""

from collections.abc import Callable

from mypy.nodes import Decorator
from mypy.plugin import ClassDefContext, Plugin


class BuiltinClasses(Plugin):
    def get_class_decorator_hook(self, fullname: str) -> Callable[[ClassDefContext], None] | None:
        return _make_methods_static if fullname.endswith(".builtin_class") else None


def _make_methods_static(context: ClassDefContext) -> None:
    for member in context.cls.defs.body:
        if isinstance(member, Decorator):
            member.func.is_static = member.var.is_staticmethod = True


def plugin(version: str) -> type[Plugin]:
    return BuiltinClasses
