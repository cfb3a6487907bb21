"""The built-in engine at the PHP level."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from zdbg.vm.compiler.listing import jump_target
from zdbg.vm.compiler.second_pass import OPLINE_SIZE
from zdbg.vm.constants import IS_CONST, IS_CV, IS_STRING, IS_TMP_VAR, IS_VAR, ZEND_ACC_GENERATOR
from zdbg.vm.globals import EG
from zdbg.vm.opcodes import ZEND_JMPZNZ
from zdbg.vm.runtime.core.exceptions import MESSAGE_SLOT
from zdbg.vm.runtime.core.unwinding import current_opline
from zdbg.vm.runtime.execution.generator_state import zend_generator_check_placeholder_frame
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.zval import ZVAL_DEREF, Zval


class BuiltinEngine:
    """It is given back only what it gave out, so a parameter of a protocol's type is typed Any."""

    def call_chain(self, frame: Any) -> Iterator[ExecuteData]:
        while frame is not None:
            frame = zend_generator_check_placeholder_frame(frame)
            if frame.func is not None:
                yield frame
            frame = frame.prev_execute_data

    def current_frame(self) -> ExecuteData | None:
        return EG.current_execute_data

    def current_opline(self, frame: Any) -> Op:
        return current_opline(frame)

    def is_running(self, frame: Any) -> bool:
        for live in self.call_chain(EG.current_execute_data):
            if live is frame or (live.stack is frame.stack and live.base < frame.base):
                return live is frame
        return False

    def is_suspended(self, frame: Any) -> bool:
        return bool(frame.func.fn_flags & ZEND_ACC_GENERATOR and frame.stack.cells)

    def is_global(self, frame: Any) -> bool:
        return frame.symbol_table is EG.symbol_table

    def operand(self, frame: Any, opline: Any, name: str) -> Zval | None:
        kind = getattr(opline, f"{name}_type")
        if kind == IS_CONST:
            return getattr(opline, f"{name}_literal")
        in_frame = kind & (IS_CV | IS_TMP_VAR | IS_VAR)
        return frame.slots[getattr(opline, f"{name}_slot")] if in_frame else None

    @property
    def exception_opline(self) -> Op:
        return EG.exception_op

    def opline_address(self, op_array: Any, index: int) -> int:
        return op_array.opcodes_address + OPLINE_SIZE * index

    def handler_name(self, opline: Any) -> str:
        return opline.handler.__name__

    def jumps(self, opline: Any) -> list[Op]:
        if jump_target(opline) is None:
            return []
        return [opline.target, *([opline.other_target] if opline.opcode == ZEND_JMPZNZ else [])]

    def caught_classes(self, op_array: Any, catch_op: int) -> Iterator[bytes]:
        clause = op_array.opcodes[catch_op]
        yield clause.op1_literal.value.val
        while not clause.result:
            clause = clause.target
            yield clause.op1_literal.value.val

    def classes(self) -> Iterator[ClassEntry]:
        return iter(EG.class_table.values())

    def methods(self, ce: Any) -> Iterator[tuple[bytes, OpArray]]:
        return (entry for entry in ce.function_table.items() if isinstance(entry[1], OpArray))

    def has_exception_handler(self) -> bool:
        return bool(EG.user_exception_handler.type)

    def exception_message(self, exception: Any) -> bytes:
        message = ZVAL_DEREF(exception.properties_table[MESSAGE_SLOT])
        return message.value.val if message.type == IS_STRING else b""
