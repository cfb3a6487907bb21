"""Where compiled PHP can go, and where a step or a breakpoint belongs."""

from __future__ import annotations

from functools import lru_cache, partial
from itertools import dropwhile, groupby, pairwise, takewhile

from zdbg.php.code import Frame, OpArray, Opline, TryCatch
from zdbg.php.engine import Engine, php_frames
from zdbg.php.values import Object, Zval, is_a

#: No statement of the user's: parameters, and declarations bound early.
_PROLOGUE = {
    "ZEND_NOP",
    "ZEND_RECV",
    "ZEND_RECV_INIT",
    "ZEND_RECV_VARIADIC",
    "ZEND_OP_DATA",
    "ZEND_GENERATOR_CREATE",
}
#: What the compiler puts after a block, to leave it or to go round again.
_EPILOGUE = {"ZEND_JMP", "ZEND_FE_FREE", "ZEND_FREE", "ZEND_FAST_RET", "ZEND_NOP", "ZEND_TICKS"}
_RETURNS = {"ZEND_RETURN", "ZEND_RETURN_BY_REF", "ZEND_GENERATOR_RETURN"}
_DECLARATIONS = {
    "ZEND_DECLARE_CLASS",
    "ZEND_DECLARE_CLASS_DELAYED",
    "ZEND_DECLARE_INHERITED_CLASS",
    "ZEND_BIND_TRAITS",
}
_YIELDS = {"ZEND_YIELD", "ZEND_YIELD_FROM"}


def is_statement(opline: Opline) -> bool:
    return opline.name not in _PROLOGUE and opline.lineno > 0


def ends_step(engine: Engine, op_array: OpArray, opline: Opline) -> bool:
    """Whether a step may end at this opline."""
    may_end_block = (
        opline.name in _EPILOGUE or opline.name in _RETURNS or opline.name == "ZEND_JMPNZ"
    )
    return is_statement(opline) and not (may_end_block and opline in block_ends(engine, op_array))


def _stops(engine: Engine, opline: Opline) -> bool:
    """Whether a trap on it marks a statement."""
    return is_statement(opline) and not engine.is_passed_over(opline)


def turns_loop(engine: Engine, opline: Opline) -> bool:
    """Whether it only goes round again, or clears up after a loop."""
    goes_back = opline.name == "ZEND_JMP" and engine.jumps(opline)[0].index <= opline.index
    return goes_back or opline.name == "ZEND_FE_FREE"


@lru_cache(maxsize=256)
def block_ends(engine: Engine, op_array: OpArray) -> frozenset[Opline]:
    """The oplines that can run although the line whose number they bear does not.

    What leaves a block, or goes round again, gets the line of the block's last statement. A jump
    past that statement lands among these, in the middle of its line. After PHP 7.0, the return
    that is added to a file bears the number of the line on which the file ends.
    """
    opcodes = op_array.opcodes
    landings = {to for op in opcodes for to in engine.jumps(op) if to.lineno != op.lineno}

    def is_epilogue(opline: Opline) -> bool:
        if opline.name == "ZEND_JMPNZ":  # `for (;;)` goes round by a test of a literal
            return engine.operands(op_array, opline)[0].kind == "CONST"
        return opline.name in _EPILOGUE or opline == opcodes[-1]

    found: set[Opline] = set()
    for _, line in groupby(opcodes, lambda opline: opline.lineno):
        end = list(takewhile(is_epilogue, list(line)[:0:-1]))[::-1]
        found.update(dropwhile(lambda op: op not in landings, end))
    if op_array.function_name is None and len(opcodes) > 1:
        if opcodes[-2].lineno < opcodes[-1].lineno == op_array.line_end:
            found.add(opcodes[-1])
    return frozenset(found)


def breakable_lines(engine: Engine, op_array: OpArray) -> list[int]:
    """Each opline's line, or 0 if a breakpoint there would be in vain."""
    opcodes = op_array.opcodes
    lines = [opline.lineno if _stops(engine, opline) else 0 for opline in opcodes]
    if len(opcodes) > 1 and opcodes[-2].name in _RETURNS:
        if not any(opcodes[-1] in engine.jumps(opline) for opline in opcodes):
            lines[-1] = 0  # the return that the compiler adds, after one of the user's
    return lines


def entry_of(op_array: OpArray) -> Opline:
    return next(filter(is_statement, op_array.opcodes), op_array.opcodes[-1])


def line_starts(engine: Engine, op_array: OpArray) -> set[Opline]:
    """The oplines at which the code can come to a line from another."""
    starts, line = set(), None
    for opline in filter(partial(_stops, engine), op_array.opcodes):
        if opline.lineno != line:
            starts.add(opline)
        line = opline.lineno
        starts |= {to for to in engine.jumps(opline) if to.lineno != line and is_statement(to)}
    ends = block_ends(engine, op_array)
    starts |= {to for opline in ends for to in engine.jumps(opline) if is_statement(to)}
    return starts - ends


def successors(engine: Engine, frame: Frame) -> set[Opline]:
    """Where a frame can go on after its opline. A test may take the jump that follows it."""
    opline, opcodes = engine.current_opline(frame), frame.op_array.opcodes
    after = opline.index + 1
    while after < len(opcodes) and engine.is_passed_over(opcodes[after]):
        after += 1
    following = opcodes[after : after + 2]
    jumps = (to for source in (opline, *following[:1]) for to in engine.jumps(source))
    return {*following, *jumps, engine.exception_opline}


def returns(opline: Opline) -> bool:
    return opline.name in _RETURNS


def exits(engine: Engine, op_array: OpArray) -> set[Opline]:
    """The oplines by which a frame can give up control for good, or until it is resumed."""
    leaving = _RETURNS | _YIELDS
    return {engine.exception_opline, *(op for op in op_array.opcodes if op.name in leaving)}


def returned_value(engine: Engine, frame: Frame) -> Zval | None:
    """What a frame that is about to return will give."""
    opline = frame.opline
    return engine.operand(frame, opline, "op1") if returns(opline) else None


def will_be_caught(engine: Engine, exception: Object) -> bool:
    """Whether a catch block, a handler or a finally block that returns waits for it."""
    return engine.has_exception_handler() or any(
        _catches(engine, frame, block, exception) or _discards(engine, frame, block)
        for frame in php_frames(engine)
        for block in frame.op_array.try_catch_array
    )


def _catches(engine: Engine, frame: Frame, block: TryCatch, exception: Object) -> bool:
    """A name may be an alias."""
    return block.try_op <= engine.current_opline(frame).index < block.catch_op and any(
        is_a(exception.ce, ce.name.val if (ce := engine.find_class(name)) else name)
        for name in engine.caught_classes(frame.op_array, block.catch_op)
    )


def _discards(engine: Engine, frame: Frame, block: TryCatch) -> bool:
    return block.try_op <= engine.current_opline(frame).index < block.finally_op and any(
        opline.name == "ZEND_DISCARD_EXCEPTION"
        for opline in frame.op_array.opcodes[block.finally_op : block.finally_end]
    )


def after_declarations(op_array: OpArray) -> list[Opline]:
    """Where a class that is put together at run time has just become whole."""
    return [
        following
        for opline, following in pairwise(op_array.opcodes)
        if opline.name in _DECLARATIONS
    ]


def loads_files(op_array: OpArray) -> bool:
    return any(op.name == "ZEND_INCLUDE_OR_EVAL" for op in op_array.opcodes)
