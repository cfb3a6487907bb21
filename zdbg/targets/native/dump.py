"""`zdbg --dump --php PATH`: prints a script's op arrays as that PHP compiles them."""

from __future__ import annotations

import os

from zdbg.php.dump import dump_text, json_text
from zdbg.system.command_line import CommandLine
from zdbg.system.files import write_all
from zdbg.targets.native.c.fitting import facts_of, layout_of
from zdbg.targets.native.c.target import NativeCTarget
from zdbg.targets.native.compilation import compiled
from zdbg.targets.native.engine import NativeEngine
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process.launch import launch
from zdbg.targets.native.process.present import Present
from zdbg.targets.native.process.probe import probe
from zdbg.targets.native.values.functions import OpArray
from zdbg.targets.native.values.memory import View
from zdbg.targets.native.values.oplines import Opline
from zdbg.targets.native.values.zvals import String, Zval
from zdbg.targets.target import CompileError


def dump(name: str, command: CommandLine, as_json: bool) -> int:
    """Gives the exit status: 1 if the script cannot be read, and 255 if it does not compile."""
    php = probe(name)
    facts = facts_of(php)
    if not os.access(command.script or "", os.R_OK):
        write_all(1, os.fsencode(f"Could not open input file: {command.script}\n"))
        return 1

    def start(command: CommandLine, streams: list[int]) -> Present:
        return launch(php, command.words(), layout_of(facts), streams=[*streams[:2], 2])

    engine = NativeEngine(facts)
    focus = Focus(NativeCTarget(facts, lambda: start(command, [0, 1])), engine)
    try:
        with compiled(focus, start, command) as op_arrays:
            text = dump_text(engine, op_arrays, as_json, _own_fields)
    except CompileError:  # which PHP has shown
        return 255
    write_all(1, text)
    return 0


def _own_fields(op_array: OpArray) -> dict[str, object]:
    return {
        "cache_size": op_array.get("cache_size"),
        "literals": [_literal_fields(literal) for literal in op_array.literals],
        "opcodes": [_opline_fields(opline) for opline in op_array.opcodes],
        "try_catch_array": [element._asdict() for element in op_array.try_catch_array],
    }


def _opline_fields(opline: Opline) -> dict[str, object]:
    return {
        "handler": opline.handler_name,
        **_fields(opline, "opcode op1_type op2_type result_type extended_value lineno"),
        **{name: opline.number(name) for name in ("op1", "op2", "result")},
    }


def _literal_fields(literal: Zval) -> dict[str, object]:
    fields: dict[str, object] = {"type": literal.type}
    if literal.type_name == "IS_LONG":
        fields["value"] = literal.value
    elif isinstance(literal.value, String):
        fields["value"] = json_text(literal.value)
    return fields


def _fields(struct: View, names: str) -> dict[str, object]:
    return {name: struct.get(name) for name in names.split()}
