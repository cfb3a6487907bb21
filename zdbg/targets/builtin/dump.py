"""`zdbg --dump`: compiles a script and prints its op arrays, without running it."""

from __future__ import annotations

from zdbg.php.dump import dump_text, json_text
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.vm.compiler.files import compile_file
from zdbg.vm.constants import E_ERROR, IS_CONSTANT, IS_LONG, IS_STRING, ZEND_REQUIRE
from zdbg.vm.globals import EG
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.reporting.throwables import zend_exception_error
from zdbg.vm.sapi.cli import open_primary_script
from zdbg.vm.sapi.shutdown import zend_try
from zdbg.vm.sapi.startup import php_module_startup
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.zval import Zval


def dump(script: bytes, settings: list[bytes], as_json: bool) -> int:
    """Gives the exit status: 1 if the script cannot be read, and 255 if it does not compile."""
    php_module_startup(settings)
    file = open_primary_script(script)
    if file is None:
        return 1
    op_arrays: list[OpArray] = []
    hooks.compiled = op_arrays.append
    with zend_try():
        if compile_file(file, ZEND_REQUIRE):
            hooks.write(1, dump_text(BuiltinEngine(), op_arrays, as_json, _own_fields))
        elif EG.exception is not None:
            zend_exception_error(EG.exception, E_ERROR)
    return EG.exit_status


def _own_fields(op_array: OpArray) -> dict[str, object]:
    return {
        "cache_size": op_array.cache_size,
        "literals": [_literal_fields(literal) for literal in op_array.literals],
        "opcodes": [_opline_fields(opline) for opline in op_array.opcodes],
        "brk_cont_array": [vars(element) for element in op_array.brk_cont_array],
        "try_catch_array": [vars(element) for element in op_array.try_catch_array],
    }


def _opline_fields(opline: Op) -> dict[str, object]:
    names = "opcode op1_type op1 op2_type op2 result_type result extended_value lineno"
    return {"handler": opline.handler.__name__, **_fields(opline, names)}


def _literal_fields(literal: Zval) -> dict[str, object]:
    fields: dict[str, object] = {"type": literal.type, "cache_slot": literal.u2}
    if literal.type == IS_LONG:
        fields["value"] = literal.value
    elif literal.type in (IS_STRING, IS_CONSTANT):
        fields["value"] = json_text(literal.value)
    return fields


def _fields(struct: object, names: str) -> dict[str, object]:
    return {name: getattr(struct, name) for name in names.split()}
