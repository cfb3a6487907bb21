"""What each opcode does, in a sentence or two.

The built-in engine's handlers say so in their docstrings, which people read in its source. Those
serve every version, so the table has only what later versions have added or changed.
"""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

_HANDLERS = Path(__file__).parent.parent / "vm" / "handlers"
_DESCRIBED = re.compile(r'^def ZEND_(\w+)_HANDLER\(.*\n +"""(?s:(.*?))"""', re.MULTILINE)

_STATIC = "the static property op1 of the class op2"
_NEXT_HAS_VALUE = "with the value in the next opline"
_AS_OPCODE = "which the compiler turns into an opcode"
_FRAMELESS = "Calls a built-in function with {}, and pushes no frame for it."

#: From PHP 7.4 on.
_LATER = {
    "ADD_ARRAY_UNPACK": "`...op1` in an array: adds each element of an array or a Traversable.",
    "ARRAY_KEY_EXISTS": f"`array_key_exists(op1, op2)`, {_AS_OPCODE}.",
    "ASSIGN_DIM_OP": f"`op1[op2] += value` or its like, {_NEXT_HAS_VALUE}.",
    "ASSIGN_OBJ_OP": f"`op1->op2 += value` or its like, {_NEXT_HAS_VALUE}.",
    "ASSIGN_OBJ_REF": "`op1->op2 =& variable`. A typed property goes on checking the reference.",
    "ASSIGN_OP": "`op1 += op2` or its like: `extended_value` is the operator's own opcode.",
    "ASSIGN_STATIC_PROP": f"Assigns to {_STATIC}, {_NEXT_HAS_VALUE}.",
    "ASSIGN_STATIC_PROP_OP": f"`+=` or its like on {_STATIC}, {_NEXT_HAS_VALUE}.",
    "ASSIGN_STATIC_PROP_REF": f"Makes {_STATIC} a reference to the next opline's variable.",
    "BEGIN_SILENCE": "`@`: keeps the level of error reporting in a temporary, and turns it down.",
    "BIND_INIT_STATIC_OR_JMP": "If the static variable op1 has a value, binds it and skips the "
    "code that would give it its first.",
    "BIND_LEXICAL": "`use (op2)`: gives the new closure op1 the variable's value, or a reference.",
    "BIND_STATIC": "Fills op1 from the function's own table: a `static`, or what `use` has kept.",
    "CALLABLE_CONVERT": "`f(...)`: makes a Closure of the call that was begun, without making it.",
    "CASE_STRICT": "One arm of a `match`: as `===`, but op1 is kept for the next arm.",
    "CATCH": "`catch (op1 $result)`. If the class does not fit, the next catch is tried, or the "
    "exception flies on.",
    "CHECK_FUNC_ARG": "Notes whether the function being called wants argument op2 by reference, "
    "for the fetches that follow.",
    "CHECK_UNDEF_ARGS": "Gives the parameters that named arguments have skipped their defaults.",
    "CHECK_VAR": "Reads op1 only to complain if it is undefined, as a statement `$a;` does.",
    "COPY_TMP": "Copies the temporary op1 and keeps it, since `??=` needs it twice.",
    "COUNT": f"`count(op1)`, {_AS_OPCODE}: zif_count is not called.",
    "DECLARE_ANON_CLASS": "Gives the class of `new class`, which is linked the first time.",
    "DECLARE_ATTRIBUTED_CONST": "`const op1 = op2`, with its attributes in the next opline.",
    "DECLARE_CLASS": "Links the class op1 with its parent, interfaces and traits, and enters it in "
    "the class table.",
    "DECLARE_CLASS_DELAYED": "As DECLARE_CLASS, unless opcache did that as it loaded the file.",
    "DECLARE_FUNCTION": "Gives a function that is declared inside a block its name, op1.",
    "DECLARE_LAMBDA_FUNCTION": "Makes a Closure: a copy of the function, with `$this` and scope.",
    "DO_FCALL": "Calls anything: a function, a method or a closure.",
    "FETCH_CLASS_CONSTANT": "Reads `op1::op2`, working it out on first use. An enum's case is one.",
    "FETCH_CLASS_NAME": "`op1::class` or `static::class`, which the compiler cannot know.",
    "FETCH_CONSTANT": "Reads the constant op2, and remembers where it is.",
    "FETCH_GLOBALS": "`$GLOBALS` as a whole: a copy of the table of global variables.",
    "FETCH_LIST_R": "Reads one element for `list()`, and keeps op1 for the next.",
    "FETCH_LIST_W": "Finds or creates one element for a `list()` that takes it by reference.",
    "FETCH_R": "Reads the variable named op1.",
    "FETCH_STATIC_PROP_FUNC_ARG": f"Fetches {_STATIC} as an argument: to write or to read.",
    "FETCH_STATIC_PROP_IS": f"Reads {_STATIC} without complaint, for `isset` or `??`.",
    "FETCH_STATIC_PROP_R": f"Reads {_STATIC}.",
    "FETCH_STATIC_PROP_RW": f"Finds {_STATIC}, for the next opline to read and write.",
    "FETCH_STATIC_PROP_UNSET": f"Finds {_STATIC}, for the next opline to unset a part of.",
    "FETCH_STATIC_PROP_W": f"Finds {_STATIC}, for the next opline to write.",
    "FETCH_THIS": "Puts `$this` in a temporary, which is one more holder of the object.",
    "FRAMELESS_ICALL_0": _FRAMELESS.format("no argument"),
    "FRAMELESS_ICALL_1": _FRAMELESS.format("op1"),
    "FRAMELESS_ICALL_2": _FRAMELESS.format("op1 and op2"),
    "FRAMELESS_ICALL_3": _FRAMELESS.format("op1, op2 and the next opline's operand"),
    "FUNC_GET_ARGS": f"`func_get_args()`, {_AS_OPCODE}. op1 is how many to leave out.",
    "FUNC_NUM_ARGS": f"`func_num_args()`, {_AS_OPCODE}.",
    "GENERATOR_CREATE": "Moves this frame to the heap, and returns a Generator that holds it.",
    "GET_CALLED_CLASS": f"`get_called_class()`, {_AS_OPCODE}.",
    "GET_CLASS": f"`get_class(op1)`, {_AS_OPCODE}.",
    "GET_TYPE": f"`gettype(op1)`, {_AS_OPCODE}.",
    "INIT_PARENT_PROPERTY_HOOK_CALL": "Begins `parent::$op1::get()` or `set()`, inside a hook.",
    "IN_ARRAY": "`in_array(op1, ...)` on a literal array, whose values are the keys of op2.",
    "ISSET_ISEMPTY_CV": "`isset(op1)` or `empty(op1)`.",
    "ISSET_ISEMPTY_STATIC_PROP": f"`isset` or `empty` of {_STATIC}.",
    "ISSET_ISEMPTY_THIS": "`isset($this)` or `empty($this)`.",
    "ISSET_ISEMPTY_VAR": "`isset` or `empty` of the variable named op1.",
    "IS_EQUAL": "`op1 == op2`. Numbers and strings are compared here, anything else by a call.",
    "JMP_FRAMELESS": "Jumps to the frameless call, unless the namespace has its own function op1.",
    "JMP_NULL": "`op1?->...`: if op1 is null, the rest of the chain is skipped.",
    "MAKE_REF": "Makes op1 a reference now, so that what runs before the `=&` cannot move it.",
    "MATCH": "Looks op1 up in the table op2, and jumps to that arm of a `match`.",
    "MATCH_ERROR": "Throws UnhandledMatchError, since no arm fits op1.",
    "NEW": "`new op1`: makes the object, and begins the call of its constructor if it has one.",
    "NOP": "Does nothing.",
    "OP_DATA": "Holds a further operand of the opline before it, and never runs.",
    "POST_DEC_STATIC_PROP": f"`--` on {_STATIC}, which gives the old value.",
    "POST_INC_STATIC_PROP": f"`++` on {_STATIC}, which gives the old value.",
    "PRE_DEC_STATIC_PROP": f"`--` on {_STATIC}, which gives the new value.",
    "PRE_INC_STATIC_PROP": f"`++` on {_STATIC}, which gives the new value.",
    "SEND_FUNC_ARG": "Passes what was just fetched, in the way that CHECK_FUNC_ARG has found.",
    "SEND_VAR_NO_REF": "Passes the result of a call, where the function wants a reference.",
    "SEND_VAR_NO_REF_EX": "Passes the result of a call to a function that may want a reference.",
    "SWITCH_LONG": "If op1 is an integer, looks it up in the table op2 and jumps to that `case`.",
    "SWITCH_STRING": "If op1 is a string, looks it up in the table op2 and jumps to that `case`.",
    "UNSET_CV": "`unset(op1)`. The variable is IS_UNDEF before its value loses a holder.",
    "UNSET_STATIC_PROP": f"`unset` of {_STATIC}, which is an error.",
    "UNSET_VAR": "Unsets the variable named op1.",
    "USER_OPCODE": "Lets an extension take over an opcode.",
    "VERIFY_NEVER_TYPE": "Throws a TypeError: a function declared `never` has come to its end.",
}


def later_meaning(opcode: str) -> str:
    """In PHP 7.4 and later. Empty for a name such as ZEND_NULL that is no opcode."""
    name = opcode.removeprefix("ZEND_")
    return _LATER.get(name) or _described().get(name, "")


@cache
def _described() -> dict[str, str]:
    """Read as text, which is quicker than loading an engine that is not in use."""
    sources = (path.read_text("utf-8") for path in _HANDLERS.rglob("*.py"))
    return {name: " ".join(it.split()) for text in sources for name, it in _DESCRIBED.findall(text)}
