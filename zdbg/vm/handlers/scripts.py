"""Running other code, ending the script, and the opcodes that only mark a place."""

from __future__ import annotations

from zdbg.vm.constants import (
    IS_LONG,
    IS_UNUSED,
    ZEND_CALL_CODE,
    ZEND_EVAL,
    ZEND_INCLUDE,
    ZEND_INCLUDE_ONCE,
    ZEND_REQUIRE,
    ZEND_REQUIRE_ONCE,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.calling import ZEND_VM_ENTER
from zdbg.vm.handlers.operands import (
    EX_VAR,
    FREE,
    GET,
    GET_DEREF,
    HANDLE_EXCEPTION,
    NEXT_OPCODE,
    OP1,
    RESULT,
    opline,
)
from zdbg.vm.runtime.core.errors import zend_get_executed_filename, zend_get_executed_lineno
from zdbg.vm.runtime.core.frames import init_code_execute_data, zend_vm_stack_push_call_frame
from zdbg.vm.runtime.core.symbol_tables import zend_rebuild_symbol_table
from zdbg.vm.runtime.core.unwinding import end_silence
from zdbg.vm.runtime.execution.includes import zend_resolve_path
from zdbg.vm.runtime.execution.ticks import run_ticks
from zdbg.vm.runtime.operations.conversions import zval_get_bytes, zval_get_string
from zdbg.vm.runtime.request.output import php_output_write
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.specialiser.table import ZEND_NULL_HANDLER
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray
from zdbg.vm.upcalls import Bailout, upcalls
from zdbg.vm.values.string import ZendString, zend_string_release
from zdbg.vm.values.zval import ZVAL_BOOL, ZVAL_LONG


@handler("CONST|TMPVAR|CV")
def ZEND_INCLUDE_OR_EVAL_HANDLER(execute_data: ExecuteData) -> int:
    """`include`, `require` or `eval`: compiles code and enters it with this frame's variables."""
    name = zval_get_string(GET(OP1))
    new_op_array = _compile(name, opline.extended_value)
    zend_string_release(name)
    FREE(OP1)
    if EG.exception is not None:
        return HANDLE_EXCEPTION()
    if isinstance(new_op_array, bool):
        ZVAL_BOOL(RESULT(), new_op_array)
        return NEXT_OPCODE()
    new_op_array.scope = EG.scope
    call = zend_vm_stack_push_call_frame(
        ZEND_CALL_CODE, new_op_array, 0, execute_data.called_scope, execute_data.this
    )
    call.symbol_table = zend_rebuild_symbol_table(execute_data)
    call.prev_execute_data = execute_data
    init_code_execute_data(call, new_op_array, RESULT() if opline.result_used else None)
    return ZEND_VM_ENTER


def _compile(operand: ZendString, type: int) -> OpArray | bool:
    """True for a file that is included already, and false for one that cannot be."""
    if type == ZEND_EVAL:
        place = zend_get_executed_filename().val, zend_get_executed_lineno()
        return upcalls.compile_string(operand, b"%b(%d) : eval()'d code" % place) or False
    path = operand.val
    if type in (ZEND_INCLUDE_ONCE, ZEND_REQUIRE_ONCE) and b"\0" not in path:
        if (zend_resolve_path(path) or path) in EG.included_files:
            return True
    required = type in (ZEND_REQUIRE, ZEND_REQUIRE_ONCE)
    return upcalls.compile_file(path, ZEND_REQUIRE if required else ZEND_INCLUDE) or False


@handler("CONST|TMPVAR|UNUSED|CV")
def ZEND_EXIT_HANDLER(execute_data: ExecuteData) -> int:
    """`exit(op1)`. An integer is the exit status; anything else is printed."""
    if OP1.kind != IS_UNUSED:
        ptr = GET_DEREF(OP1)
        if ptr.type == IS_LONG:
            EG.exit_status = ptr.value
        else:
            php_output_write(zval_get_bytes(ptr))
        FREE(OP1)
    raise Bailout


@handler()
def ZEND_BEGIN_SILENCE_HANDLER(execute_data: ExecuteData) -> int:
    """`@`: keeps the level of error reporting in a temporary, and sets it to 0."""
    ZVAL_LONG(RESULT(), EG.error_reporting)
    EG.error_reporting = 0
    return NEXT_OPCODE()


@handler("TMP")
def ZEND_END_SILENCE_HANDLER(execute_data: ExecuteData) -> int:
    """Ends `@`, and gives error reporting its level back."""
    end_silence(EX_VAR(OP1))
    return NEXT_OPCODE()


@handler()
def ZEND_TICKS_HANDLER(execute_data: ExecuteData) -> int:
    """Follows each statement under `declare(ticks=N)`. Every Nth calls the tick functions."""
    EG.ticks_count += 1
    if EG.ticks_count >= opline.extended_value:
        EG.ticks_count = 0
        run_ticks()
    return NEXT_OPCODE()


@handler()
def ZEND_USER_OPCODE_HANDLER(execute_data: ExecuteData) -> int:
    """Lets an extension take over an opcode. With no extensions, nothing leads here."""
    return ZEND_NULL_HANDLER(execute_data)


@handler()
def ZEND_NOP_HANDLER(execute_data: ExecuteData) -> int:
    """Does nothing. It is left where the compiler has bound a declaration early."""
    return NEXT_OPCODE()


@handler()
def ZEND_EXT_NOP_HANDLER(execute_data: ExecuteData) -> int:
    """Marks the start of a function for extensions, if one asks for such marks."""
    return NEXT_OPCODE()


@handler()
def ZEND_EXT_STMT_HANDLER(execute_data: ExecuteData) -> int:
    """Marks a statement for extensions, if one asks for such marks."""
    return NEXT_OPCODE()


@handler()
def ZEND_EXT_FCALL_BEGIN_HANDLER(execute_data: ExecuteData) -> int:
    """Marks the start of a call for extensions, if one asks for such marks."""
    return NEXT_OPCODE()


@handler()
def ZEND_EXT_FCALL_END_HANDLER(execute_data: ExecuteData) -> int:
    """Marks the end of a call for extensions, if one asks for such marks."""
    return NEXT_OPCODE()
