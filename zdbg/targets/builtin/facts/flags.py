"""The names of PHP 7.0's numbers and flag bits, and the members that hold them."""

from __future__ import annotations

from zdbg.cview.facts.table import Decoding, Glossary
from zdbg.vm import constants as c
from zdbg.vm.opcodes import OPCODE_NAMES
from zdbg.vm.runtime.request.auto_globals import SUPERGLOBALS
from zdbg.vm.syntax import kinds


def _names(prefix: str, words: str) -> dict[int, str]:
    return {getattr(c, prefix + word): prefix + word for word in words.split()}


TYPE_NAMES = {c._IS_BOOL: "_IS_BOOL", c.IS_CALLABLE: "IS_CALLABLE"} | c.TYPE_NAMES
TYPE_FLAGS = _names("IS_TYPE_", "CONSTANT IMMUTABLE REFCOUNTED COLLECTABLE COPYABLE SYMBOLTABLE")
OPERAND_KINDS = _names("IS_", "CONST TMP_VAR VAR UNUSED CV") | _names("EXT_TYPE_", "UNUSED")
STRING_FLAGS = _names("IS_STR_", "PERSISTENT INTERNED PERMANENT")
OBJECT_FLAGS = _names("IS_OBJ_", "DESTRUCTOR_CALLED FREE_CALLED USE_GUARDS HAS_GUARDS")
HASH_FLAGS = _names(
    "HASH_FLAG_", "PERSISTENT APPLY_PROTECTION PACKED INITIALIZED STATIC_KEYS HAS_EMPTY_IND"
)
FUNCTION_TYPES = _names("ZEND_", "INTERNAL_FUNCTION USER_FUNCTION OVERLOADED_FUNCTION EVAL_CODE")
CLASS_TYPES = _names("ZEND_", "INTERNAL_CLASS USER_CLASS")
PROPERTY_FLAGS = _names("ZEND_ACC_", "STATIC PUBLIC PROTECTED PRIVATE CHANGED SHADOW")
FUNCTION_FLAGS = _names(
    "ZEND_ACC_",
    "STATIC ABSTRACT FINAL IMPLEMENTED_ABSTRACT PUBLIC PROTECTED PRIVATE CHANGED CTOR DTOR CLONE "
    "ALLOW_STATIC DEPRECATED NO_RT_ARENA CLOSURE CALL_VIA_TRAMPOLINE NEVER_CACHE GENERATOR "
    "VARIADIC RETURN_REFERENCE DONE_PASS_TWO HAS_TYPE_HINTS HAS_FINALLY_BLOCK HAS_RETURN_TYPE "
    "STRICT_TYPES",
)
CLASS_FLAGS = _names("ZEND_HAS_", "STATIC_IN_METHODS") | _names(
    "ZEND_ACC_",
    "FINAL IMPLICIT_ABSTRACT_CLASS EXPLICIT_ABSTRACT_CLASS INTERFACE TRAIT ANON_CLASS ANON_BOUND "
    "IMPLEMENT_INTERFACES CONSTANTS_UPDATED IMPLEMENT_TRAITS USE_GUARDS",
)
CALL_FLAGS = _names(
    "ZEND_CALL_", "CODE TOP FREE_EXTRA_ARGS CTOR CTOR_RESULT_UNUSED CLOSURE RELEASE_THIS ALLOCATED"
)
CONSTANT_FLAGS = _names("CONST_", "CS PERSISTENT CT_SUBST")
GENERATOR_FLAGS = _names("ZEND_GENERATOR_", "CURRENTLY_RUNNING FORCED_CLOSE AT_FIRST_YIELD DO_INIT")
COLOURS = _names("GC_", "BLACK WHITE GREY PURPLE")
AST_KINDS = {
    kind: name
    for name, kind in vars(kinds).items()
    if name.startswith("ZEND_AST_") and not name.endswith("_SHIFT")
}

_GROUPS = {
    "type": TYPE_NAMES,
    "type hint": TYPE_NAMES | {0: "no type"},
    "type flags": TYPE_FLAGS,
    "operand": OPERAND_KINDS,
    "opcode": OPCODE_NAMES,
    "string": STRING_FLAGS,
    "hash of a string": {0: "not computed yet"},
    "object": OBJECT_FLAGS,
    "array": HASH_FLAGS,
    "position": {c.HT_INVALID_IDX: "HT_INVALID_IDX"},
    "function type": FUNCTION_TYPES,
    "function": FUNCTION_FLAGS,
    "class type": CLASS_TYPES,
    "class": CLASS_FLAGS,
    "property": PROPERTY_FLAGS,
    "call": CALL_FLAGS,
    "constant": CONSTANT_FLAGS,
    "generator": GENERATOR_FLAGS,
    "colour": COLOURS,
    "node": AST_KINDS,
}


def _name(group: str) -> tuple[Decoding, ...]:
    return (Decoding("name", group),)


def _flags(group: str) -> tuple[Decoding, ...]:
    return (Decoding("flags", group),)


_FUNCTION = {"type": _name("function type"), "fn_flags": _flags("function")}
_HEADER = {"gc.u.v.type": _name("type"), "gc.u.v.gc_info": (Decoding("root", "colour"),)}
_DECODINGS: dict[str, dict[str, tuple[Decoding, ...]]] = {
    "_zval_struct": {
        "u1.v.type": _name("type"),
        "u1.v.type_flags": _flags("type flags"),
        "u1.v.reserved": _flags("call"),
        "u1.type_info": (
            Decoding("name", "type", 0, 0xFF),
            Decoding("flags", "type flags", 8, 0xFF),
            Decoding("flags", "call", 24),
        ),
        "u2.next": _name("position"),
    },
    "_zend_refcounted": _HEADER,
    "_zend_string": _HEADER | {"gc.u.v.flags": _flags("string"), "h": _name("hash of a string")},
    "_zend_object": _HEADER | {"gc.u.v.flags": _flags("object")},
    "_zend_array": _HEADER
    | dict.fromkeys(("u.flags", "u.v.flags"), _flags("array"))
    | {"nTableMask": (Decoding("signed"),), "nInternalPointer": _name("position")},
    "_zend_op": {"opcode": _name("opcode")}
    | dict.fromkeys(("op1_type", "op2_type", "result_type"), _flags("operand")),
    "_zend_op_array": _FUNCTION,
    "_zend_internal_function": _FUNCTION,
    "_zend_function": _FUNCTION | {f"common.{path}": parts for path, parts in _FUNCTION.items()},
    "_zend_class_entry": {"type": _name("class type"), "ce_flags": _flags("class")},
    "_zend_property_info": {"flags": _flags("property")},
    "_zend_arg_info": {"type_hint": _name("type hint")},
    "_zend_constant": {"flags": _flags("constant")},
    "_zend_generator": {"flags": _flags("generator")},
    **{f"_zend_ast{kind}": {"kind": _name("node")} for kind in ("", "_list", "_zval", "_decl")},
}

#: Members of u2 that PHP 7.1 added, and that its tutorials print.
_LATER_U2 = dict.fromkeys(("access_flags", "property_guard", "extra"), "next")
_REMARKS = {
    "_zval_struct": {
        f"u2.{name}": (
            f"u2.{name} came with PHP 7.1; in 7.0 these four bytes are u2.next and its like"
        )
        for name in _LATER_U2
    },
    "_zend_execute_data": {
        "This": "This.value.obj is $this or NULL; "
        "the rest holds the call's flags and argument count"
    },
}

GLOSSARY = Glossary(
    _GROUPS, _DECODINGS, _REMARKS, _LATER_U2, tuple(sorted(map(bytes.decode, SUPERGLOBALS)))
)
