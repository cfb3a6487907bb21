"""What stepping and breakpoints need to know about compiled PHP."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile, groupby, takewhile

from zdbg.php.names import class_name, printable
from zdbg.targets.builtin.php.oplines import jump_target
from zdbg.vm import opcodes as o
from zdbg.vm.constants import IS_CONST, IS_INDIRECT, ZEND_ACC_GENERATOR
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import INCLUDE_KEYWORDS
from zdbg.vm.runtime.core.instanceof import instanceof_function
from zdbg.vm.runtime.core.unwinding import current_opline
from zdbg.vm.runtime.execution.generator_state import zend_generator_check_placeholder_frame
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function, OpArray
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import ZVAL_DEREF, Zval

#: Oplines that are no statement of the user's: parameters, and declarations bound early.
_PROLOGUE = {o.ZEND_NOP, o.ZEND_RECV, o.ZEND_RECV_INIT, o.ZEND_RECV_VARIADIC, o.ZEND_OP_DATA}
_RETURNS = {o.ZEND_RETURN, o.ZEND_RETURN_BY_REF, o.ZEND_GENERATOR_RETURN}
_YIELDS = {o.ZEND_YIELD, o.ZEND_YIELD_FROM}
#: What the compiler puts after a block, to leave it or to go round again.
_EPILOGUE = {o.ZEND_JMP, o.ZEND_FE_FREE, o.ZEND_FREE, o.ZEND_FAST_RET, o.ZEND_NOP, o.ZEND_TICKS}

MAIN = "{main}"


def function_name(function: Function) -> str:
    if function.function_name is None:
        return MAIN
    scope = f"{class_name(function.scope)}::" if function.scope else ""
    return scope + printable(function.function_name.val)


def frame_name(frame: ExecuteData) -> str:
    """As in PHP's traces, a file's own code goes by the keyword that loaded it."""
    caller = frame.prev_execute_data
    if frame.func.function_name is None and caller is not None and caller.runs_php:
        opline = current_opline(caller)
        if opline.opcode == o.ZEND_INCLUDE_OR_EVAL:
            return INCLUDE_KEYWORDS[opline.extended_value]
    return function_name(frame.func)


def included_path(frame: ExecuteData) -> str | None:
    """The file, if this is the frame of an `include` or a `require`."""
    is_file = frame.func.function_name is None and frame_name(frame) not in (MAIN, "eval")
    return path_of(frame.op_array) if is_file else None


def path_of(op_array: OpArray) -> str:
    return os.fsdecode(op_array.filename.val)


def is_statement(opline: Op) -> bool:
    """Whether a step may end here."""
    return opline.opcode not in _PROLOGUE and opline.lineno > 0


@lru_cache(maxsize=256)
def block_ends(op_array: OpArray) -> frozenset[Op]:
    """The oplines that can run although the line whose number they bear does not.

    What leaves a block, or goes round again, gets the line of the block's last statement. A jump
    past that statement lands among these, in the middle of its line.
    """
    opcodes = op_array.opcodes
    landings = {to for op in opcodes for to in _jumps(op) if to.lineno != op.lineno}
    found: set[Op] = set()
    for _, line in groupby(opcodes, lambda opline: opline.lineno):
        rest = list(line)[:0:-1]
        end = list(takewhile(lambda op: op is opcodes[-1] or _is_epilogue(op), rest))[::-1]
        found.update(dropwhile(lambda op: op not in landings, end))
    return frozenset(found)


def _is_epilogue(opline: Op) -> bool:
    """`for (;;)` goes round by a test of a literal."""
    is_endless = opline.opcode == o.ZEND_JMPNZ and opline.op1_type == IS_CONST
    return is_endless or opline.opcode in _EPILOGUE


def breakable_lines(op_array: OpArray) -> list[int]:
    """Each opline's line, or 0 if a breakpoint there would be in vain."""
    opcodes = op_array.opcodes
    lines = [opline.lineno if is_statement(opline) else 0 for opline in opcodes]
    if len(opcodes) > 1 and opcodes[-2].opcode in _RETURNS:
        if not any(opcodes[-1] in _jumps(opline) for opline in opcodes):
            lines[-1] = 0  # the return that the compiler adds, after one of the user's
    return lines


def entry_of(op_array: OpArray) -> Op:
    return next(filter(is_statement, op_array.opcodes), op_array.opcodes[-1])


def line_starts(op_array: OpArray) -> set[Op]:
    """The oplines at which the code can come to a line from another."""
    starts, line = set(), None
    for opline in filter(is_statement, op_array.opcodes):
        if opline.lineno != line:
            starts.add(opline)
        line = opline.lineno
        starts |= {to for to in _jumps(opline) if to.lineno != line and is_statement(to)}
    ends = block_ends(op_array)
    starts |= {to for opline in ends for to in _jumps(opline) if is_statement(to)}
    return starts - ends


def successors(opline: Op) -> set[Op]:
    """Where a frame can go on after this opline. A test may take the jump that follows it."""
    following = opline.next
    return {following, following.next, *_jumps(opline), *_jumps(following), EG.exception_op}


def _jumps(opline: Op) -> list[Op]:
    if jump_target(opline) is None:
        return []
    return [opline.target, *([opline.other_target] if opline.opcode == o.ZEND_JMPZNZ else [])]


def exits(op_array: OpArray) -> set[Op]:
    """The oplines by which a frame can give up control for good, or until it is resumed."""
    leaving = _RETURNS | _YIELDS
    return {EG.exception_op, *(op for op in op_array.opcodes if op.opcode in leaving)}


def returned_value(frame: ExecuteData) -> Zval | None:
    """What a frame that is about to return will give."""
    opline = frame.opline
    if opline.opcode not in _RETURNS:
        return None
    cell = opline.op1_literal if opline.op1_type == IS_CONST else frame.slots[opline.op1_slot]
    return ZVAL_DEREF(cell.value if cell.type == IS_INDIRECT else cell)


def call_chain(frame: ExecuteData | None) -> Iterator[ExecuteData]:
    """A frame and those that wait for it, with built-ins but without the engine's own."""
    while frame is not None:
        frame = zend_generator_check_placeholder_frame(frame)
        if frame.func is not None:
            yield frame
        frame = frame.prev_execute_data


def php_caller(frame: ExecuteData) -> ExecuteData | None:
    return next((outer for outer in call_chain(frame.prev_execute_data) if outer.runs_php), None)


def is_running(frame: ExecuteData) -> bool:
    for live in call_chain(EG.current_execute_data):
        if live is frame or (live.stack is frame.stack and live.base < frame.base):
            return live is frame
    return False


def is_unfinished_generator(frame: ExecuteData) -> bool:
    return bool(frame.func.fn_flags & ZEND_ACC_GENERATOR and frame.stack.cells)


def will_be_caught(exception: ZendObject) -> bool:
    """Whether the script has a catch block or a handler waiting for what is being thrown."""
    if EG.user_exception_handler.type:
        return True
    frames = (frame for frame in call_chain(EG.current_execute_data) if frame.runs_php)
    return any(_catches(frame, exception) for frame in frames)


def _catches(frame: ExecuteData, exception: ZendObject) -> bool:
    for block in frame.func.try_catch_array:
        if block.try_op <= current_opline(frame).index < block.catch_op:
            clause = frame.func.opcodes[block.catch_op]
            while not _matches(clause, exception) and not clause.result:
                clause = clause.target
            if _matches(clause, exception):
                return True
    return False


def _matches(clause: Op, exception: ZendObject) -> bool:
    named = EG.class_table.get(clause.op1_literal.value.val.lower())
    return named is not None and instanceof_function(exception.ce, named)


def loads_files(op_array: OpArray) -> bool:
    return any(op.opcode == o.ZEND_INCLUDE_OR_EVAL for op in op_array.opcodes)
