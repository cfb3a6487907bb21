"""A real PHP at the PHP level."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from zdbg.cview.facts.table import Facts
from zdbg.php.code import Operand
from zdbg.php.engine import ClassConstant, InstanceofStep, StaticProperty
from zdbg.php.links import Link
from zdbg.php.names import unmangled
from zdbg.php.values import IS_STRING, plain, pointee
from zdbg.targets.native.values import (
    classes,
    collector,
    declarations,
    frames,
    functions,
    internals,
    roots,
    scripts,
    temporaries,
    words,
)
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Class, Object
from zdbg.targets.native.values.frames import Frame
from zdbg.targets.native.values.functions import OpArray
from zdbg.targets.native.values.instanceof import instanceof_steps
from zdbg.targets.native.values.layout import layout_of
from zdbg.targets.native.values.meanings import NativeMeanings
from zdbg.targets.native.values.memory import Memory, Position, Record, Source
from zdbg.targets.native.values.oplines import Opline
from zdbg.targets.native.values.structs import NativeStructs
from zdbg.targets.native.values.zvals import Counted, Zval

if TYPE_CHECKING:
    from zdbg.php.scanner import Scanner


class NativeEngine:
    """It is given back only what it gave out, so a parameter of a protocol's type is typed Any."""

    def __init__(self, facts: Facts) -> None:
        self.memory = Memory(layout_of(facts))
        self.meanings = NativeMeanings(self.memory)
        self.structs = NativeStructs(self.memory)
        self.superglobals = frozenset(name.encode() for name in facts.glossary.superglobals)
        #: At a stop within zend_array_dup, the address of the array that is being copied.
        self.separating = 0

    def look_at(self, source: Source | None, within: Position | None = None) -> None:
        """To be called whenever the process has run, been written to or been swapped.

        At a stop in the middle of an opline, `within` says which, if that is known. Otherwise the
        running frame is shown at the opline that it last saved, and has no temporaries.
        """
        self.memory.look_at(source, within)
        self.separating = 0

    @property
    def shown_at(self) -> tuple[int, int] | None:
        """The addresses of a frame and of an opline to show it at, though it has moved on."""
        return self.memory.shown_at

    @shown_at.setter
    def shown_at(self, place: tuple[int, int] | None) -> None:
        self.memory.shown_at = place

    # From the addresses that a process reports

    def frame_at(self, address: int) -> Frame:
        return Frame(self.memory, address)

    def op_array_at(self, address: int) -> OpArray:
        return OpArray(self.memory, address)

    def object_at(self, address: int) -> Object | None:
        return Object.at(self.memory, address)

    def zval_at(self, address: int) -> Zval:
        return Zval(self.memory, address)

    def slot_offset(self, slot: int) -> int:
        return self.memory.layout.first_slot + slot * self.memory.layout.zval_size

    def unit_of(self, script: Any) -> list[OpArray]:
        """By line, all that is declared in a script that has just been compiled; then itself."""
        return scripts.op_arrays_of(script)

    # Frames

    def call_chain(self, frame: Any) -> Iterator[Frame]:
        return frames.call_chain(frame)

    def is_running(self, frame: Any) -> bool:
        return frames.is_running(frame)

    def is_suspended(self, frame: Any) -> bool:
        return frames.is_suspended(frame)

    def operand(self, frame: Any, opline: Any, name: str) -> Zval | None:
        return temporaries.operand(frame, opline, name)

    def temporaries(self, frame: Any) -> dict[int, Zval]:
        return temporaries.temporaries(frame)

    def pending_calls(self, frame: Any) -> list[tuple[Frame, int]]:
        return temporaries.pending_calls(frame)

    def delayed_exceptions(self, frame: Any) -> list[Object]:
        return temporaries.delayed_exceptions(frame)

    def current_frame(self) -> Frame | None:
        return frames.current_frame(self.memory)

    def current_opline(self, frame: Any) -> Opline:
        return frame.thrower_or(frame.opline)

    def is_global(self, frame: Any) -> bool:
        return frame.symbol_table == self.globals

    # Oplines

    def operands(self, op_array: Any, opline: Any) -> tuple[Operand, Operand, Operand]:
        literals = op_array.get("literals")
        op1, op2, result = (opline.operand(name, literals) for name in ("op1", "op2", "result"))
        return op1, op2, result

    def meaning(self, opline: Any) -> str:
        return words.opline_meaning(opline)

    @property
    def exception_opline(self) -> Opline:
        return self.memory.executor.inner("exception_op", Opline)

    def opline_address(self, op_array: Any, index: int) -> int:
        return op_array.opcodes_address + self.memory.layout.opline_size * index

    def handler_name(self, opline: Any) -> str:
        return opline.handler_name

    def jumps(self, opline: Any) -> list[Opline]:
        return opline.jumps()

    def is_passed_over(self, opline: Any) -> bool:
        return opline.is_passed_over

    def caught_classes(self, op_array: Any, catch_op: int) -> Iterator[bytes]:
        clause = op_array.opcodes[catch_op]
        while clause.name == "ZEND_CATCH" and (name := pointee(clause.literal("op1"))):
            yield name.val
            if not clause.is_jump("op2") or clause.target("op2").index <= clause.index:
                return
            clause = clause.target("op2")

    # Classes and functions

    def classes(self) -> Iterator[Class]:
        return classes.all_classes(self.memory)

    def methods(self, ce: Any) -> Iterator[tuple[bytes, OpArray]]:
        return functions.methods(ce)

    def find_method(self, ce: Any, key: bytes) -> OpArray | None:
        z = None if ce.is_internal else ce.inner("function_table", Array).find(key)
        method = z and functions.function_at(self.memory, z.pointer)
        return method if isinstance(method, OpArray) else None

    def find_class(self, name: bytes) -> Class | None:
        return classes.find_class(self.memory, name)

    def functions(self) -> Iterator[OpArray]:
        return functions.user_functions(self.memory)

    def static_properties(self, ce: Any) -> list[StaticProperty]:
        return ce.static_properties()

    def class_constants(self, ce: Any) -> Mapping[bytes, ClassConstant]:
        return classes.Constants(ce)

    def constant(self, name: bytes) -> Zval | None:
        entry = Array(self.memory, self.memory.executor.get("zend_constants")).find(name)
        return entry and Record(self.memory, entry.pointer, "zend_constant").inner("value", Zval)

    def called_class(self, frame: Any) -> Class | None:
        return frame.called_class

    def find_object(self, handle: int) -> Object | None:
        return classes.find_object(self.memory, handle)

    def autoloads(self) -> int:
        loading = self.memory.executor.follow("in_autoload", Array)
        return loading.count if loading else 0

    def instanceof_steps(self, ce: Any, wanted: Any, most: int) -> Iterable[InstanceofStep]:
        return instanceof_steps(ce, wanted, most)

    # Exceptions

    @property
    def exception(self) -> Object | None:
        """The one being thrown. From 8.0 on `exit` unwinds with one too, which is no Throwable."""
        return self.memory.executor.follow("exception", Object)

    def has_exception_handler(self) -> bool:
        return bool(self.memory.executor.inner("user_exception_handler", Zval).type)

    def exception_message(self, exception: Any) -> bytes:
        slots = zip(exception.ce.slot_properties, exception.properties_table, strict=False)
        for declaration, z in slots:
            if declaration and unmangled(declaration.name) == b"message":
                string = pointee(plain(z))
                return string.val if string and string.gc_type == IS_STRING else b""
        return b""

    # Holders

    @property
    def globals(self) -> Array:
        return self.memory.executor.inner("symbol_table", Array)

    def roots(self) -> Iterator[Link]:
        return roots.engine_roots(self.memory)

    def class_roots(self, ce: Any) -> Iterator[Link]:
        return declarations.class_roots(ce)

    def held_by_code(self, op_array: Any) -> Iterator[Link]:
        return declarations.held_by_code(op_array)

    def held_by_call(self, frame: Any) -> Iterator[tuple[str, Counted]]:
        return frame.held()

    def internals(self, value: Any) -> Iterator[Link]:
        return internals.internals(value)

    def objects(self) -> Iterator[Object]:
        return classes.all_objects(self.memory)

    def scanner(self) -> Scanner:
        from zdbg.targets.native.values.scanner import NativeScanner

        return NativeScanner(self.memory)

    def root_buffer(self) -> list[Counted]:
        return collector.root_buffer(self.memory)

    def is_being_separated(self, value: Any) -> bool:
        """From 8.1 on, the count is lowered only after the copy."""
        return value.address == self.separating and self.memory.layout.version < (8, 1)
