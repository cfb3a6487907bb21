"""What a frame holds in the middle of an expression: temporaries, and calls being prepared.

A slot keeps its old bytes when its value is used up, so all this is told from the oplines.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain, takewhile
from typing import Any

from zdbg.php.values import IS_UNDEF
from zdbg.targets.native.values.classes import Class, Object
from zdbg.targets.native.values.frames import Frame
from zdbg.targets.native.values.memory import Memory
from zdbg.targets.native.values.oplines import Opline
from zdbg.targets.native.values.zvals import String, Zval


def _opcodes(names: str) -> frozenset[str]:
    return frozenset(f"ZEND_{name}" for name in names.split())


_YIELDS = _opcodes("YIELD YIELD_FROM GENERATOR_CREATE")
_GIVE_CLASSES = _opcodes("FETCH_CLASS DECLARE_ANON_CLASS")
_BUILD_ROPES = _opcodes("ROPE_INIT ROPE_ADD")
_BUILD_ARRAYS = _opcodes("INIT_ARRAY ADD_ARRAY_ELEMENT ADD_ARRAY_UNPACK")
_END_FINALLY = _opcodes("FAST_RET DISCARD_EXCEPTION")
_FREES = _opcodes("FREE FE_FREE")
#: What `return` and `break` do before they leave.
_WAY_OUT = _FREES | _opcodes("FAST_CALL DISCARD_EXCEPTION VERIFY_RETURN_TYPE NOP EXT_STMT")
#: They have let go of their operands by the time that other code runs.
_HAND_OVER = _opcodes("INCLUDE_OR_EVAL YIELD_FROM")
_BEGIN_CALLS = _opcodes(
    "INIT_FCALL INIT_FCALL_BY_NAME INIT_NS_FCALL_BY_NAME INIT_DYNAMIC_CALL INIT_USER_CALL "
    "INIT_METHOD_CALL INIT_STATIC_METHOD_CALL INIT_PARENT_PROPERTY_HOOK_CALL NEW"
)
_END_CALLS = _opcodes("DO_FCALL DO_ICALL DO_UCALL DO_FCALL_BY_NAME CALLABLE_CONVERT")
_SEND_MANY = _opcodes("SEND_ARRAY SEND_UNPACK CHECK_UNDEF_ARGS")
_NO_OPLINE = 0xFFFFFFFF
_MOST_JUMPS = 64


class _Phase(Enum):
    BEFORE = auto()
    DURING = auto()
    THROWN = auto()
    #: The frame runs, and the opline that it has saved may be any earlier one.
    UNKNOWN = auto()


class _NoZval(Zval):
    """A slot that holds a class, the parts of a rope or the state of a finally block."""

    __slots__ = ("_content",)

    def __init__(self, memory: Memory, address: int, content: object) -> None:
        super().__init__(memory, address)
        self._content = content

    @property
    def type(self) -> int:
        return IS_UNDEF

    @property
    def value(self) -> Any:
        return self._content


def _progress(frame: Frame) -> tuple[Opline, _Phase]:
    memory, opline = frame.memory, frame.thrower_or(frame.real_opline)
    if not opline.op_array_address:
        return opline, _Phase.UNKNOWN
    if opline != frame.real_opline:
        return opline, _Phase.THROWN
    if frame.address == memory.frame:
        return opline, _Phase.DURING if memory.has_begun else _Phase.BEFORE
    if frame.address == memory.executor.get("current_execute_data"):
        return opline, _Phase.UNKNOWN
    if generator := frame.generator:
        if memory.layout.version >= (8, 4) and opline.name in _YIELDS:
            return opline.after(), _Phase.BEFORE  # it steps past only when it is resumed
        if not generator.flagged("flags", "ZEND_GENERATOR_CURRENTLY_RUNNING"):
            return opline, _Phase.BEFORE
    return opline, _Phase.DURING


def temporaries(frame: Frame) -> dict[int, Zval]:
    opline, phase = _progress(frame)
    if phase is _Phase.UNKNOWN:
        return {}
    if phase is _Phase.BEFORE:
        opline = _past_jumps(opline)
    index, way_out = (
        opline.index,
        list(takewhile(lambda it: it.name in _WAY_OUT, opline.backwards())),
    )
    # A range holds for the oplines between the one that makes a value and the last that uses it.
    slots = {it.slot for it in frame.op_array.live_ranges if index in it.oplines}
    slots -= {it.slot("op1") for it in way_out if _frees_early(it)}
    if not any(it.name == "ZEND_DISCARD_EXCEPTION" for it in way_out):
        slots.update(_delayed_results(frame, index))
    if phase is _Phase.THROWN:
        slots.update(_result_of_thrower(opline))
    elif phase is _Phase.BEFORE or opline.name not in _HAND_OVER:
        slots.update(_used_by(opline))
    if opline.name == "ZEND_ROPE_INIT":
        slots.discard(opline.slot("result"))
    return {slot: _temporary(frame, opline, slot) for slot in sorted(slots)}


def _past_jumps(opline: Opline) -> Opline:
    """Of the branches that give one result, only the last is within that result's range."""
    for _ in range(_MOST_JUMPS):
        if opline.name != "ZEND_JMP":
            break
        opline = opline.target("op1")
    return opline


def _frees_early(opline: Opline) -> bool:
    on_return = opline.memory.layout.constants["ZEND_FREE_ON_RETURN"]
    return opline.name in _FREES and opline.extended_value == on_return


def _used_by(opline: Opline) -> Iterator[int]:
    name, data = opline.name, opline.after()
    slots = [
        None if name in _END_FINALLY else opline.temporary("op1"),
        None if name.startswith("ZEND_FE_FETCH") else opline.temporary("op2"),
        data.temporary("op1") if _has_data(opline) else None,
    ]
    return (slot for slot in slots if slot is not None)


def _has_data(opline: Opline) -> bool:
    may_have = opline.name.startswith(("ZEND_ASSIGN", "ZEND_FRAMELESS", "ZEND_DECLARE"))
    return may_have and opline.after().name == "ZEND_OP_DATA"


def _result_of_thrower(opline: Opline) -> list[int]:
    slot = opline.temporary("result")
    is_unset = opline.name in _GIVE_CLASSES | _BUILD_ROPES | _BUILD_ARRAYS or opline.is_smart_branch
    return [] if slot is None or is_unset or opline.name == "ZEND_FAST_CALL" else [slot]


def _finally_states(frame: Frame, index: int) -> Iterator[Zval]:
    """Each holds the exception that waits, and the number of the opline that led into the block."""
    code = frame.op_array
    for block in code.try_catch_array:
        if block.finally_op and block.finally_op <= index <= block.finally_end:
            yield frame.slot(code.opcodes[block.finally_end].slot("op1"))


def _delayed_results(frame: Frame, index: int) -> Iterator[int]:
    for state in _finally_states(frame, index):
        if (caller := state.get("u2.opline_num")) != _NO_OPLINE:
            if (slot := frame.op_array.opcodes[caller].temporary("op2")) is not None:
                yield slot


def delayed_exceptions(frame: Frame) -> list[Object]:
    opline, phase = _progress(frame)
    states = () if phase is _Phase.UNKNOWN else _finally_states(frame, opline.index)
    return [it for state in states if (it := Object.at(frame.memory, state.pointer))]


def _temporary(frame: Frame, opline: Opline, slot: int) -> Zval:
    memory, z = frame.memory, frame.slot(slot)
    for maker in opline.backwards():
        if maker.temporary("result") == slot:
            if maker.name in _GIVE_CLASSES:
                return _NoZval(memory, z.address, Class(memory, z.pointer))
            if maker.name in _BUILD_ROPES:
                count = 1 if maker.name == "ZEND_ROPE_INIT" else maker.extended_value + 1
                parts = [String.at(memory, it) for it in memory.words(z.address, count)]
                return _NoZval(memory, z.address, parts)
            return _NoZval(memory, z.address, 0) if maker.name == "ZEND_FAST_CALL" else z
        if maker.temporary("op2") == slot and maker.name.startswith("ZEND_FE_FETCH"):
            break
    return z


def operand(frame: Frame, opline: Opline, name: str) -> Zval | None:
    kind = opline.kind(name)
    if kind in ("UNUSED", "CONST"):
        return opline.literal(name) if kind == "CONST" else None
    if kind == "CV" or opline.is_smart_branch and name == "result":
        return frame.slot(opline.slot(name)) if kind == "CV" else None
    return _temporary(frame, opline.after() if name == "result" else opline, opline.slot(name))


def pending_calls(frame: Frame) -> list[tuple[Frame, int]]:
    """A call's own count is of all its arguments, so the last SEND tells how many are there."""
    if not (calls := _prepared(frame)):
        return []
    opline, phase = _progress(frame)
    name, earlier = opline.name, opline.backwards()
    is_half_done = phase is _Phase.DURING and frame.address == frame.memory.frame
    if phase is _Phase.UNKNOWN or (is_half_done and name in _BEGIN_CALLS | _END_CALLS):
        return [(call, 0) for call in calls]  # which opline began which call cannot be told
    has_run = phase is _Phase.THROWN or (phase is _Phase.DURING and name in _END_CALLS | _SEND_MANY)
    if has_run and name not in _BEGIN_CALLS:
        earlier = chain([opline], earlier)
    return [(call, _sent(call, earlier)) for call in calls]


def _prepared(frame: Frame) -> list[Frame]:
    """A suspended generator keeps its own in a list that starts with the outermost."""
    generator = frame.generator
    frozen = generator.get("frozen_call_stack") if generator else 0
    calls: dict[int, Frame] = {}
    address = frozen or frame.get("call")
    while address not in calls and (call := Frame.at(frame.memory, address)) and call.func:
        calls[address], address = call, call.get("prev_execute_data")
    return [*calls.values()][:: -1 if frozen else 1]


def _sent(call: Frame, earlier: Iterator[Opline]) -> int:
    """Takes oplines up to the one that began the call."""
    depth, sent = 0, None
    for opline in earlier:
        name = opline.name
        if name in _BEGIN_CALLS and not depth:
            break
        depth += (name in _END_CALLS) - (name in _BEGIN_CALLS)
        if not depth and sent is None:
            if name in _SEND_MANY or (
                name.startswith("ZEND_SEND_") and opline.kind("op2") == "CONST"
            ):
                sent = call.num_args
            elif name.startswith("ZEND_SEND_"):
                sent = opline.number("op2")
    return sent or 0
