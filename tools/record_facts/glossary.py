"""The names of numbers and flag bits, and the members that hold them, from PHP 7.4 on."""

from __future__ import annotations

import re

from tools.record_facts.compiler import Headers
from zdbg.cview.facts.table import Decoding, Facts, Glossary

_TYPES = "UNDEF|NULL|FALSE|TRUE|LONG|DOUBLE|STRING|ARRAY|OBJECT|RESOURCE|REFERENCE|CONSTANT_AST"
_GC = "GC_(NOT_)?COLLECTABLE|GC_PROTECTED|GC_IMMUTABLE|GC_PERSISTENT(_LOCAL)?"
#: Patterns of names. Of two names for one number, that of the later pattern is taken.
_GROUPS = {
    "type": ["IS_ALIAS_PTR", f"IS_({_TYPES}|INDIRECT|PTR)"],
    "type flags": ["IS_TYPE_.*"],
    "operand": ["IS_(UNUSED|CONST|TMP_VAR|VAR|CV|SMART_BRANCH_.*)"],
    "counted": [_GC],
    "string": [_GC, "IS_STR_.*"],
    "counted array": [_GC, "IS_ARRAY_(IMMUTABLE|PERSISTENT)"],
    "object": [_GC, "IS_OBJ_(?!LAZY).*"],
    "lazy object": ["IS_OBJ_LAZY_.*"],
    "array": ["HASH_FLAG_(?!MASK|CONSISTENCY).*"],
    "function type": ["ZEND_(INTERNAL_FUNCTION|USER_FUNCTION|EVAL_CODE)"],
    "class type": ["ZEND_(INTERNAL|USER)_CLASS"],
    "call": ["ZEND_CALL_(?!HAS_THIS|FRAME_SLOT|FUNCTION|NESTED|TOP_).*"],
    "generator": ["ZEND_GENERATOR_.*"],
    "fiber": ["ZEND_FIBER_FLAG_.*"],
    "colour": ["GC_(BLACK|WHITE|GREY|PURPLE)"],
    "type mask": [
        f"MAY_BE_({_TYPES}|CALLABLE|ITERABLE|VOID|NEVER|STATIC)",
        "_ZEND_(TYPE_(?!NULLABLE)|IS_).*_BIT",
    ],
}
#: zend_compile.h has a column for each, and marks where a flag is used.
_COLUMNS = ("class", "function", "property", "class constant")
#: These share their bits with flags that only a script's functions have.
_INTERNAL_ONLY = ("ZEND_ACC_ARENA_ALLOCATED", "ZEND_ACC_USER_ARG_INFO")
_SUPERGLOBALS = "GLOBALS _COOKIE _ENV _FILES _GET _POST _REQUEST _SERVER _SESSION"


def glossary(headers: Headers, facts: Facts) -> Glossary:
    decodings = {
        tag: found
        for tag, members in _decodings(facts).items()
        if (found := {path: p for path, p in members.items() if _is_number(facts, tag, path)})
    }
    remarks = {
        "_zend_execute_data": {
            "This": "This.value is $this, the called class or NULL; "
            "the rest holds the call's flags and argument count"
        }
    }
    u2 = facts.types.named("zval").members["u2"].type.members
    older = ("var_flags", "access_flags", "property_guard")
    stand_ins = {name: "extra" for name in older if name not in u2}
    groups = {name: dict(sorted(g.items())) for name, g in _groups(headers, facts).items()}
    return Glossary(groups, decodings, remarks, stand_ins, tuple(_SUPERGLOBALS.split()))


def _groups(headers: Headers, facts: Facts) -> dict[str, dict[int, str]]:
    constants = {name: n for name, n in facts.constants.items() if name not in facts.opcodes}
    constants |= {name: enum.enumerators[name] for name, enum in facts.types.enumerators.items()}
    groups = {
        group: {n: name for p in patterns for name, n in constants.items() if re.fullmatch(p, name)}
        for group, patterns in _GROUPS.items()
    }
    internal = {}
    row = r"#define (ZEND_\w+) +\(1U? << +\d+\) +/\*([ X|]+)\*/"
    for name, marks in re.findall(row, headers.text("Zend/zend_compile.h")):
        if name in _INTERNAL_ONLY:
            internal[constants[name]] = name
            continue
        for group, mark in zip(_COLUMNS, marks.split("|"), strict=True):
            if "X" in mark:
                groups.setdefault(group, {})[constants[name]] = name
    kinds = facts.types.named("enum _zend_ast_kind").enumerators
    return groups | {
        "internal function": groups["function"] | internal,
        "call, high half": {bit >> 16: name for bit, name in groups["call"].items()},
        "opcode": facts.opcode_names,
        "node": {number: name for name, number in kinds.items()},
        "hash of a string": {0: "not computed yet"},
        "position": {constants["HT_INVALID_IDX"]: "HT_INVALID_IDX"},
    }


def _decodings(facts: Facts) -> dict[str, dict[str, tuple[Decoding, ...]]]:
    c = facts.constants

    def name(group: str) -> tuple[Decoding, ...]:
        return (Decoding("name", group),)

    def flags(group: str) -> tuple[Decoding, ...]:
        return (Decoding("flags", group),)

    def header(group: str) -> dict[str, tuple[Decoding, ...]]:
        return {
            "gc.u.type_info": (
                Decoding("name", "type", 0, c["GC_TYPE_MASK"]),
                Decoding("flags", group, c["GC_FLAGS_SHIFT"], c["GC_FLAGS_MASK"]),
                *[Decoding("root", "colour", c["GC_INFO_SHIFT"])] * (group != "string"),
            )
        }

    function = {"type": name("function type"), "fn_flags": flags("function")}
    return {
        "_zval_struct": {
            "u1.v.type": name("type"),
            "u1.v.type_flags": flags("type flags"),
            "u1.v.u.extra": flags("call, high half"),
            "u1.type_info": (
                Decoding("name", "type", 0, 0xFF),
                Decoding("flags", "type flags", 8, 0xFF),
                Decoding("flags", "call, high half", 16),
            ),
            "u2.next": name("position"),
        },
        **{f"_zend_{kind}": header("counted") for kind in ("refcounted", "reference", "resource")},
        "_zend_string": header("string") | {"h": name("hash of a string")},
        "_zend_object": header("object") | {"extra_flags": flags("lazy object")},
        "_zend_array": header("counted array")
        | dict.fromkeys(("u.flags", "u.v.flags"), (Decoding("flags", "array", 0, 0xFF),))
        | {"nTableMask": (Decoding("signed"),)},
        "_zend_op": {"opcode": name("opcode")}
        | dict.fromkeys(("op1_type", "op2_type", "result_type"), flags("operand")),
        "_zend_op_array": function,
        "_zend_internal_function": function | {"fn_flags": flags("internal function")},
        "_zend_function": function | {f"common.{path}": p for path, p in function.items()},
        "_zend_class_entry": {"type": name("class type"), "ce_flags": flags("class")},
        "_zend_property_info": {"flags": flags("property"), "type.type_mask": flags("type mask")},
        "_zend_class_constant": {"type.type_mask": flags("type mask")},
        "_zend_arg_info": {"type.type_mask": flags("type mask")},
        "_zend_generator": {"flags": flags("generator")},
        "_zend_fiber": {"flags": flags("fiber")},
        **{f"_zend_ast{kind}": {"kind": name("node")} for kind in ("", "_list", "_zval", "_decl")},
    }


def _is_number(facts: Facts, tag: str, path: str) -> bool:
    """Whether this version has such a member."""
    if tag not in facts.declarations.tags:
        return False
    type = facts.types.of((facts.declarations.tags[tag][0], tag))
    for name in path.split("."):
        if not type.has_members or name not in type.members:
            return False
        type = type.members[name].type
    return type.is_integer
