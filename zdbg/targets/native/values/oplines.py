"""Oplines: their operands, their handlers, and where they may go on."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from zdbg.cview.datatypes.ctype import signed
from zdbg.cview.facts.handlers import Definition, parse_handler
from zdbg.php.code import Operand
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.memory import Memory, View, per_run
from zdbg.targets.native.values.zvals import Zval

Kind = Literal["UNUSED", "CONST", "TMP", "VAR", "CV"]

#: There are so many alike, for a handler that steps on by one or two after something has thrown.
EXCEPTION_OPLINES = 3

_KINDS: dict[int, Kind] = {1: "CONST", 2: "TMP", 4: "VAR", 8: "CV"}
_KIND_MASK = 0xF
_WITH_TABLES = ("ZEND_SWITCH_LONG", "ZEND_SWITCH_STRING", "ZEND_MATCH")
#: One run of the handler does a whole row of these.
_REPEATING = ("ZEND_RECV_INIT", "ZEND_BIND_GLOBAL")
#: In PHP 7 no flag says so: each of these looks for a conditional jump after it.
_PHP_7_BRANCHES = (
    *("ZEND_IS_", "ZEND_ISSET_ISEMPTY_", "ZEND_CASE", "ZEND_DEFINED", "ZEND_INSTANCEOF"),
    *("ZEND_IN_ARRAY", "ZEND_ARRAY_KEY_EXISTS", "ZEND_TYPE_CHECK"),
)
_UNDEFINED = Definition((), (), (), (), ())


class Opline(View):
    __slots__ = ("first", "op_array_address")
    struct = "zend_op"

    def __init__(self, memory: Memory, address: int, first: int = 0, op_array: int = 0) -> None:
        self.memory = memory
        self.address = address
        #: The address of its op array's first.
        self.first = first or address
        self.op_array_address = op_array

    @property
    def name(self) -> str:
        opcode = self.get("opcode")
        return self.memory.layout.opcode_names.get(opcode) or f"ZEND_OPCODE_{opcode}"

    @property
    def index(self) -> int:
        return (self.address - self.first) // self.memory.layout.opline_size

    @property
    def lineno(self) -> int:
        return self.get("lineno")

    @property
    def extended_value(self) -> int:
        return self.get("extended_value")

    @property
    def definition(self) -> Definition:
        known, key = self.memory.for_run, (Definition, self.get("opcode"))
        if key not in known:
            known[key] = self.memory.layout.facts.definitions.get(self.name, _UNDEFINED)
        return known[key]

    def after(self, count: int = 1) -> Opline:
        return self._ahead(count * self.memory.layout.opline_size)

    def backwards(self) -> Iterator[Opline]:
        """Those before it, nearest first."""
        return (self.after(-count) for count in range(1, self.index + 1))

    # Operands, by the names "op1", "op2" and "result"

    def kind(self, name: str) -> Kind:
        return _KINDS.get(self.get(f"{name}_type") & _KIND_MASK, "UNUSED")

    def number(self, name: str) -> int:
        return self.extended_value if name == "extended_value" else self.get(f"{name}.num")

    def slot(self, name: str) -> int:
        layout = self.memory.layout
        return (self.number(name) - layout.first_slot) // layout.zval_size

    def temporary(self, name: str) -> int | None:
        """Its slot, if it is one."""
        return self.slot(name) if self.kind(name) in ("TMP", "VAR") else None

    def literal(self, name: str) -> Zval:
        return Zval(self.memory, self.address + signed(self.number(name), 32))

    def operand(self, name: str, literals: int) -> Operand:
        kind = self.kind(name)
        if kind == "CONST":
            size = self.memory.layout.zval_size
            return Operand(kind, (self.literal(name).address - literals) // size)
        if kind != "UNUSED":
            return Operand(kind, self.slot(name))
        return Operand("JUMP", self.target(name).index) if self.is_jump(name) else Operand(kind)

    # Jumps

    def is_jump(self, name: str) -> bool:
        if name == "result" or "JMP_ADDR" not in getattr(self.definition, name):
            return False
        return self.name != "ZEND_CATCH" or not self.flagged("extended_value", "ZEND_LAST_CATCH")

    def target(self, name: str) -> Opline:
        return self._ahead(signed(self.number(name), 32))

    def _ahead(self, offset: int) -> Opline:
        return Opline(self.memory, self.address + offset, self.first, self.op_array_address)

    @property
    def is_smart_branch(self) -> bool:
        """Whether it does the next opline's conditional jump itself, and stores no result."""
        if self.memory.layout.version >= (8, 0):
            return self.get("result_type") > _KIND_MASK
        name = self.name
        return (
            name.startswith(_PHP_7_BRANCHES)
            and name != "ZEND_ISSET_ISEMPTY_THIS"
            and self.after().name in ("ZEND_JMPZ", "ZEND_JMPNZ")
        )

    def jumps(self) -> list[Opline]:
        name = self.name
        if self.is_smart_branch:
            return [self.after().target("op2"), self.after(2)]
        if name == "ZEND_FAST_RET":
            calls = (it for it in self.backwards() if it.name == "ZEND_FAST_CALL")
            return [it.after() for it in calls if it.slot("result") == self.slot("op1")][::-1]
        found = [self.target(it) for it in ("op1", "op2", "extended_value") if self.is_jump(it)]
        if name in _WITH_TABLES and isinstance(table := self.literal("op2").value, Array):
            found += (self._ahead(z.value) for _, z in table.items() if isinstance(z.value, int))
        return list(dict.fromkeys(found))

    @property
    def is_passed_over(self) -> bool:
        """Whether the opline before it does its work, so that its own handler is not entered."""
        name, before = self.name, self.after(-1)
        if not self.index:
            return False
        if name in ("ZEND_JMPZ", "ZEND_JMPNZ"):
            return before.is_smart_branch
        return name == "ZEND_OP_DATA" or (name in _REPEATING and before.name == name)

    # Handlers

    @property
    def handler_name(self) -> str:
        """The compiler may have merged handlers whose code is the same."""
        names = _handler_names(self.memory).get(self.get("handler"))
        return max(names, key=self._fit) if names else f"a handler of {self.name}"

    def _fit(self, name: str) -> int:
        handler = parse_handler(name)
        definition = handler and self.memory.layout.facts.definitions.get(handler.opcode)
        if not handler or not definition or self.name not in definition.opcodes:
            return -1
        kinds = [self.kind(it) for it in ("op1", "op2") if "ANY" not in getattr(definition, it)]
        pairs = zip(kinds, handler.variant, strict=False)
        fitting = sum(kind in word for kind, word in pairs)
        is_used = self.kind("result") != "UNUSED"
        return 2 * fitting + (f"RETVAL_{'USED' if is_used else 'UNUSED'}" in name)


@per_run
def _handler_names(memory: Memory) -> dict[int, list[str]]:
    source, names = memory.pages.source, dict[int, list[str]]()
    slots = zip(source.handlers if source else (), memory.layout.facts.handlers, strict=False)
    for address, name in dict.fromkeys(slots):
        names.setdefault(address, []).append(name)
    return names
