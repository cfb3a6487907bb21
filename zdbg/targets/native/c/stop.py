"""A real PHP at a stop: its registers, the script's variables, and calls."""

from __future__ import annotations

from zdbg.cview.syntax.tokens import to_bytes, to_text
from zdbg.cview.target import Function
from zdbg.cview.value import Value
from zdbg.errors import DebuggerError
from zdbg.targets.native.c.frames import NativeFrame
from zdbg.targets.native.c.parameters import call_arguments, return_value
from zdbg.targets.native.c.reader import Reader
from zdbg.targets.native.c.symbols import UNKNOWN_FUNCTION, NativeSymbol
from zdbg.targets.native.c.target import NativeCTarget


class NativeStop:
    def __init__(self, target: NativeCTarget, frame: NativeFrame | None, execute_data: int) -> None:
        """`execute_data` is the selected PHP frame, or 0 for the one that goes with `frame`."""
        self.frame = frame
        self._target = target
        self._execute_data = execute_data or (frame.execute_data if frame else 0)

    def register(self, name: str) -> Value:
        if name == "execute_data":
            return self.php_frame()
        frame = self._script_frame()
        opline = self._target.executor.opline(frame.integer()) if frame else 0
        return self._target.pointer("const zend_op", opline)

    def php_frame(self) -> Value:
        address = self._execute_data or self._target.executor.current_frame()
        return self._target.pointer("zend_execute_data", address)

    def php_variable(self, name: str) -> Value | None:
        target, frame = self._target, self._script_frame()
        if frame is None:
            return None
        constants = target.facts.constants
        if name in (names := self._names(frame)):
            first = target.pointer("zval", frame.integer())
            return first.element(constants["ZEND_CALL_FRAME_SLOT"] + names.index(name))
        if name == "this" and frame["This"].zval_type() == "IS_OBJECT":
            return frame["This"]
        if name in target.facts.glossary.superglobals:
            table = target.variable("executor_globals")["symbol_table"].pointer()
        elif frame["This.u1.type_info"].integer() & constants["ZEND_CALL_HAS_SYMBOL_TABLE"]:
            table = frame["symbol_table"]
        else:
            return None
        z = target.pointer("zval", target.executor.find(table.integer(), to_bytes(name)))
        if not z.integer():
            return None
        return (z["value.zv"] if z.zval_type() == "IS_INDIRECT" else z).dereference()

    def php_names(self) -> list[str]:
        frame = self._script_frame()
        return self._names(frame) if frame else []

    def _names(self, frame: Value) -> list[str]:
        assert self._target.inferior
        code, reader = frame["func.op_array"], Reader(self._target.facts, self._target.inferior)
        names = reader.words(code["vars"].integer(), code["last_var"].integer())
        return [to_text(reader.string(name)) for name in names]

    def _script_frame(self) -> Value | None:
        return self._target.executor.script_frame(self.php_frame().integer())

    def callee(self, address: int) -> NativeSymbol:
        position = self._target.symbols.at(address)
        function = self._target.symbols.find(position.name) if position else None
        if function is None or function.kind != "function" or function.address != address:
            raise DebuggerError("zdbg cannot call that function.", "`php EXPR` runs PHP code")
        if function.type is UNKNOWN_FUNCTION:
            raise DebuggerError(
                f"'{function.name}' has unknown return type.",
                "zdbg calls the functions that the engine's headers declare",
            )
        return function

    def call(self, function: Function, arguments: list[Value]) -> Value:
        target = self._target
        returned = target.call_engine(function, call_arguments(target, function.type, arguments))
        return return_value(target, function.type.target, returned)
