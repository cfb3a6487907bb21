"""The built-in engine at the PHP level."""

from __future__ import annotations

from collections.abc import Iterator, Reversible
from typing import TYPE_CHECKING, Any

from zdbg.php.code import Operand
from zdbg.php.engine import ClassConstant, InstanceofStep, StaticProperty
from zdbg.targets.builtin.php import holders, oplines
from zdbg.vm.compiler.second_pass import OPLINE_SIZE
from zdbg.vm.constants import IS_CONST, IS_CV, IS_STRING, IS_TMP_VAR, IS_VAR, ZEND_ACC_GENERATOR
from zdbg.vm.globals import EG
from zdbg.vm.opcodes import ZEND_JMPZNZ
from zdbg.vm.runtime.core.exceptions import MESSAGE_SLOT
from zdbg.vm.runtime.core.temporaries import live_slots
from zdbg.vm.runtime.core.unwinding import current_opline, pending_arguments
from zdbg.vm.runtime.execution.class_lookup import autoloader, class_key
from zdbg.vm.runtime.execution.generator_state import zend_generator_check_placeholder_frame
from zdbg.vm.runtime.request.auto_globals import SUPERGLOBALS
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.object import ZendObject, objects_store
from zdbg.vm.values.roots import GC_G
from zdbg.vm.values.zval import ZVAL_DEREF, Zval

if TYPE_CHECKING:
    from zdbg.php.scanner import Scanner


class BuiltinEngine:
    """It is given back only what it gave out, so a parameter of a protocol's type is typed Any."""

    #: Loading a built-in class moves later addresses, so only a copy of the engine may do that.
    is_copy = False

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

    def called_class(self, frame: Any) -> ClassEntry | None:
        return frame.this.ce if frame.this is not None else frame.called_scope

    def autoloads(self) -> int:
        return len(autoloader.loading)

    def operand(self, frame: Any, opline: Any, name: str) -> Zval | None:
        kind = getattr(opline, f"{name}_type")
        if kind == IS_CONST:
            return getattr(opline, f"{name}_literal")
        in_frame = kind & (IS_CV | IS_TMP_VAR | IS_VAR)
        return frame.slots[getattr(opline, f"{name}_slot")] if in_frame else None

    def temporaries(self, frame: Any) -> dict[int, Zval]:
        return {slot: frame.slots[slot] for slot in live_slots(frame)}

    def pending_calls(self, frame: Any) -> list[tuple[ExecuteData, int]]:
        return pending_arguments(frame)

    def operands(self, op_array: Any, opline: Any) -> tuple[Operand, Operand, Operand]:
        return oplines.operands(opline)

    def meaning(self, opline: Any) -> str:
        from zdbg.targets.builtin.php.meanings import opline_meaning

        return opline_meaning(opline)

    @property
    def exception_opline(self) -> Op:
        return EG.exception_op

    def opline_address(self, op_array: Any, index: int) -> int:
        return op_array.opcodes_address + OPLINE_SIZE * index

    def handler_name(self, opline: Any) -> str:
        return opline.handler.__name__

    def is_passed_over(self, opline: Any) -> bool:
        return False

    def jumps(self, opline: Any) -> list[Op]:
        if oplines.jump_target(opline) is None:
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

    def find_method(self, ce: Any, key: bytes) -> OpArray | None:
        return next((method for name, method in self.methods(ce) if name == key), None)

    def find_class(self, name: bytes) -> ClassEntry | None:
        return (EG.class_table.find if self.is_copy else EG.class_table.get)(class_key(name))

    def functions(self) -> Iterator[OpArray]:
        return (it for it in EG.function_table.values() if isinstance(it, OpArray))

    def static_properties(self, ce: Any) -> list[StaticProperty]:
        return holders.static_properties(ce) if ce.static_members_table else []

    def class_constants(self, ce: Any) -> dict[bytes, ClassConstant]:
        return {name: ClassConstant(z) for name, z in ce.constants_table.items()}

    def constant(self, name: bytes) -> Zval | None:
        from zdbg.targets.builtin.php.constants import unloaded_constant

        return found.value if (found := EG.zend_constants.get(name)) else unloaded_constant(name)

    def instanceof_steps(self, ce: Any, wanted: Any, most: int) -> list[InstanceofStep]:
        from zdbg.targets.builtin.php.instanceof import instanceof_steps

        return instanceof_steps(ce, wanted, most)

    def has_exception_handler(self) -> bool:
        return bool(EG.user_exception_handler.type)

    def exception_message(self, exception: Any) -> bytes:
        message = ZVAL_DEREF(exception.properties_table[MESSAGE_SLOT])
        return message.value.val if message.type == IS_STRING else b""

    superglobals = SUPERGLOBALS
    class_roots = staticmethod(holders.class_roots)
    held_by_code = staticmethod(holders.held_by_code)
    held_by_call = staticmethod(holders.held_by_call)
    delayed_exceptions = staticmethod(holders.delayed_exceptions)
    internals = staticmethod(holders.internals)
    is_being_separated = staticmethod(holders.is_being_separated)
    roots = staticmethod(holders.engine_roots)

    @property
    def globals(self) -> ZendArray:
        return EG.symbol_table

    def objects(self) -> Iterator[ZendObject]:
        return filter(None, objects_store.object_buckets)

    def find_object(self, handle: int) -> ZendObject | None:
        buckets = objects_store.object_buckets
        return buckets[handle] or None if handle < len(buckets) else None

    def scanner(self) -> Scanner:
        from zdbg.targets.builtin.php.scanner import BuiltinScanner

        return BuiltinScanner()

    def root_buffer(self) -> Reversible[Refcounted]:
        return GC_G.roots.values()
