"""Whether a script needs a later PHP than 7.0: for its syntax, its types or its functions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from zdbg.vm.runtime.core.missing_names import later_names

if TYPE_CHECKING:
    from zdbg.system.command_line import CommandLine
    from zdbg.vm.structures.function import OpArray

_TYPES = {"void": "7.1", "iterable": "7.1", "object": "7.2", "mixed": "8.0", "never": "8.1"}
_TYPE_NAME = "|".join(_TYPES)

#: The opcodes that cannot do without a function or a class, with the operand that names it.
_USERS = {
    "ZEND_INIT_FCALL_BY_NAME": 1,
    "ZEND_INIT_NS_FCALL_BY_NAME": 1,
    "ZEND_NEW": 0,
    "ZEND_INIT_STATIC_METHOD_CALL": 0,
    "ZEND_FETCH_CLASS": 1,
    "ZEND_ADD_INTERFACE": 1,
}

#: Every later feature looks like one of these. They may match more: compiling has the last word.
_SIGNS = rf"""(?x)
    \?\?= | \?-> | \|> | \#\[ | <<< | \.\.\. | ::\s*\{{ | \$\w+::class | \[-\d | ,\s*\) | \\\{{
  | [(,:]\s*(?: \?\s*[a-z_\\] | \(?[a-z_\\][\w\\]*\s*[|&]\s*[a-z_\\(] | (?:p\w+|readonly)\s+[\w?$\\]
      | (?:{_TYPE_NAME}|null|false|true|static)\s*[{{&$] | (?:{_TYPE_NAME}|static)\s*; )
  | [(,]\s*[a-z_]\w*\s*:[^:] | [?:=(>|&dnr]\s*throw\b | \$\w+\s*\{{\s*[gs]et\b
  | (?<![\w\])}}])\[[^;]{{0,200}}\]\s*=[^=>] | (?:as|=>)\s*\[[^;]{{0,200}}\]\s*\)\s*[^\s;,)]
  | \b(?: (?:fn|match|new|instanceof)\s*&?\( | (?:enum|readonly|namespace)\s | \d[\d.a-fx]*[_o]
      | (?:public|protected|private|var|static|final)\b\s*+
        (?!function|static|public|protected|private|abstract|final|class|[$:])
      | const\s+\S+\s+\w | catch\s*\([^$]*?[|)] | list\s*\([^;)]*(?:&|=>)
      | new\s+[\w\\]+\([^;]*\)\s*(?:->|::|\[) | (?:static|const|function)[^;{{]*=\s*(?:new|static)\s
  )"""


def may_need_later_php(source: bytes) -> bool:
    """A quick look, so that a plain script is not compiled twice."""
    text = source.decode("latin-1").lower()
    names = (name.removesuffix("()") for name in later_names())
    return any(name in text for name in names) or re.search(_SIGNS, text) is not None


def need_of(php: CommandLine, path: str, source: bytes) -> str | None:
    """Such as "enums need PHP 8.1". It compiles the script, and so belongs in a throwaway fork."""
    from zdbg.targets.builtin.compilation import compile_apart
    from zdbg.targets.target import CompileError
    from zdbg.vm.hooks import hooks

    notes: list[str] = []
    hooks.note = notes.append
    shown = php._replace(options=(*php.options, ("-d", "error_reporting=-1")))
    try:
        op_arrays = compile_apart(shown, path, is_started=False)
    except CompileError:
        needs = (re.match(r".* needs? PHP \d\.\d", note) for note in notes)
        return next((need[0] for need in needs if need), None)
    return next(_later_types(op_arrays), None) or next(_later_calls(op_arrays, source), None)


def _later_types(op_arrays: Sequence[OpArray]) -> Iterator[str]:
    """PHP 7.0 takes them for the names of classes."""
    for op_array in op_arrays:
        for info in (*op_array.arg_info, op_array.return_info):
            name = info.class_name.val.decode("latin-1") if info and info.class_name else ""
            if (name := name.rpartition("\\")[2]) in _TYPES:
                yield f"the type {name} needs PHP {_TYPES[name]}"


def _later_calls(op_arrays: Sequence[OpArray], source: bytes) -> Iterator[str]:
    """Not of what the script declares, or names in a string, as `function_exists` has it do."""
    for name in _names_used(op_arrays):
        if found := later_names().get(name.lower()):
            word = re.escape(name.removesuffix("()").encode())
            if not re.search(
                rb"(?i)(?:(?:function|class|interface)[\s&]+|['\"])%b\b" % word, source
            ):
                yield f"{found[0]} needs PHP {found[1]}"


def _names_used(op_arrays: Sequence[OpArray]) -> Iterator[str]:
    """Of the functions and classes that were unknown at compile time."""
    from zdbg.targets.builtin.engine import BuiltinEngine

    engine = BuiltinEngine()
    for op_array in op_arrays:
        for opline in op_array.opcodes:
            if (user := _USERS.get(opline.name)) is None:
                continue
            kind, number = engine.operands(op_array, opline)[user]
            if kind == "CONST" and (value := op_array.literals[number].value):
                name = getattr(value, "val", b"").decode("latin-1")
                yield name.rpartition("\\")[2] + "()" if "FCALL" in opline.name else name
