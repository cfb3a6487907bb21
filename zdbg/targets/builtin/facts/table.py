"""PHP 7.0's table: types and accessors from the headers here, and numbers from the engine."""

from __future__ import annotations

import os
from functools import cached_property
from types import ModuleType

from zdbg.cache import cached, fingerprint
from zdbg.cview.datatypes import declarations
from zdbg.cview.datatypes.declarations import Declarations, parse_declarations
from zdbg.cview.facts.table import Facts, Glossary
from zdbg.cview.syntax import parser
from zdbg.cview.syntax.macros import Macro, definition
from zdbg.cview.syntax.parser import Spec
from zdbg.targets.builtin.facts.flags import AST_KINDS, GLOSSARY
from zdbg.vm import constants, opcodes
from zdbg.vm.specialiser.table import handler_name, zend_opcode_handlers
from zdbg.vm.syntax import kinds

_FOLDER = os.path.dirname(__file__)
_HEADERS = [os.path.join(_FOLDER, f"{name}.h") for name in ("scalars", "values", "code", "globals")]
_ENUM_CONSTANTS = ("SUCCESS", "FAILURE")


class BuiltinFacts(Facts):
    version = "7.0"

    def __reduce__(self) -> str:
        return "FACTS"

    @cached_property
    def declarations(self) -> Declarations:
        modules = [module.__file__ or "" for module in (parser, declarations, kinds)]
        version = fingerprint([*_HEADERS, parser.GRAMMAR, *modules, __file__])
        return Declarations(*cached("c-types", version, _read_headers))

    @cached_property
    def constants(self) -> dict[str, int]:
        return _numbers(constants)

    @cached_property
    def macros(self) -> dict[str, Macro]:
        return _number_macros(opcodes) | _number_macros(constants) | _accessors()

    @property
    def opcodes(self) -> dict[str, int]:
        return opcodes.OPCODES

    @cached_property
    def handlers(self) -> list[str]:
        import zdbg.vm.handlers  # noqa: F401

        return [handler_name(slot) for slot in range(len(zend_opcode_handlers))]

    @property
    def glossary(self) -> Glossary:
        return GLOSSARY


def _read(path: str) -> str:
    with open(path, encoding="ascii") as header:
        return header.read()


def _read_headers() -> tuple[dict[str, Spec], dict[str, Spec]]:
    typedefs, tags = parse_declarations(map(_read, _HEADERS))
    enumerators = tuple((name, kind) for kind, name in AST_KINDS.items())
    return dict(typedefs), {"_zend_ast_kind": ("enum", enumerators), **tags}


def _numbers(module: ModuleType) -> dict[str, int]:
    return {name: number for name, number in vars(module).items() if type(number) is int}


def _number_macros(module: ModuleType) -> dict[str, Macro]:
    """C types a decimal above INT_MAX as long, and a hexadecimal one as unsigned."""
    file = module.__name__.replace(".", "/") + ".py"
    return {
        name: Macro(name, None, str(number) if number < 1 << 31 else hex(number), file)
        for name, number in _numbers(module).items()
        if name not in _ENUM_CONSTANTS
    }


def _accessors() -> dict[str, Macro]:
    macros, file = {}, ""
    for line in _read(os.path.join(_FOLDER, "accessors.h")).splitlines():
        if line.startswith("/*"):
            file = line.strip("/* ")
        elif line:
            macro = definition(line.removeprefix("#define "), file)
            macros[name := macro.name] = macro
            if macro.parameters == ["zval"]:
                macros[f"{name}_P"] = Macro(f"{name}_P", ["zval_p"], f"{name}(*(zval_p))", file)
    return macros


FACTS = BuiltinFacts()
named = FACTS.types.named
