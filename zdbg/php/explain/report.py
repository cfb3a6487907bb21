"""What an opline is about to do, in words."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from textwrap import wrap
from typing import NamedTuple

from zdbg.php.code import Frame, Opline
from zdbg.php.disassembly import list_opline, operand_text
from zdbg.php.engine import Engine
from zdbg.php.explain.changes import Changes, Comparison, worded, zval_text
from zdbg.php.explain.operands import ENGINES_OWN, data_opline, operands_of
from zdbg.php.explain.state import MOST_ZVALS, State
from zdbg.php.explain.tracing import MOST_OUTPUT, Call, HandlerTracer, Trace
from zdbg.php.names import function_label, quoted
from zdbg.php.values import Zval

_COLUMNS, _MOST_EVENTS = 96, 8


class Explanation(NamedTuple):
    #: As `identity_of` gives it.
    opline: tuple[str, int]
    text: str
    cautions: list[str]


class Outcome(NamedTuple):
    """Plain data, since it comes from another process."""

    handler: Call
    #: None if the handler did not come to its end.
    changes: Changes | None
    effects: list[str]
    sequel: list[str]
    cautions: list[str]


def identity_of(engine: Engine, opline: Opline) -> tuple[str, int]:
    """Tells an opline from its neighbours, also in a replay."""
    return engine.handler_name(opline), -1 if opline.name in ENGINES_OWN else opline.index


def explain(engine: Engine, tracer: HandlerTracer, frame: Frame) -> Explanation:
    """The frame's handler has done nothing yet."""
    opline = frame.opline
    before = State(engine, frame)
    operands = list(operands_of(engine, frame))
    outcome = tracer.in_a_copy(lambda: _try(tracer, frame, before, [it.zval for it in operands]))
    changes = outcome.changes
    nothing = "none" if before.is_complete else "none among those compared"
    sections = {
        "Handler": tracer.choice(opline),
        "Operands": [it.line(lambda z: zval_text(z, before)) for it in operands],
        "Calls": list(_call_lines(outcome.handler, set()))
        or ["none: the handler and its macros do it all"],
        "Zvals that change": (worded(changes.zvals, before) or [nothing]) if changes else [],
        "Refcounts that change": (worded(changes.values, before) or [nothing]) if changes else [],
        "Untouched": changes.untouched if changes else [],
        "Effects": outcome.effects,
        "Next": outcome.sequel,
    }
    purpose = wrap(tracer.purpose(opline), _COLUMNS, initial_indent="  ", subsequent_indent="  ")
    lines = [_title(engine, frame), *purpose]
    for title, body in sections.items():
        if body:
            lines += [f"{title}:", *(f"  {line}" for line in body)]
    cautions = outcome.cautions
    if not before.is_complete:
        cautions.append(f"only the nearest {MOST_ZVALS:,} zvals were compared")
    text = "".join(f"{line}\n" for line in lines)
    return Explanation(identity_of(engine, opline), text, cautions)


def _try(tracer: HandlerTracer, frame: Frame, before: State, operands: list[Zval]) -> Outcome:
    engine, code, opline = before.engine, frame.op_array, frame.opline
    names = {root.zval: root.name for root in reversed(before.roots.values())}
    result = None if opline.name in ENGINES_OWN else engine.operand(frame, opline, "result")
    if result is not None and (operand := engine.operands(code, opline)[2]).kind != "CV":
        names[result] = operand_text(code, operand)
    else:
        result = None
    trace, changes = tracer.trace(frame, names, result), None
    why: list[str] = []
    if trace.exit_status is not None:
        sequel = f"the script ends, with exit status {trace.exit_status}"
    elif trace.given_up_after:
        sequel = f"not known: the handler had not finished after {trace.given_up_after}"
    else:
        if jump := _absorbed_jump(engine, frame, opline, trace):
            trace.passed_over = 1
            why = [
                f"it jumps by itself: only the {jump} after it wants the result, so it does that",
                f"opline's work too, stores no result, and the {jump}'s own handler never runs",
            ]
        sequel = _sequel(engine, frame, opline, trace)
        after = State(engine, frame)
        changes = Comparison(before, after, trace.copies, tracer.is_new).changes(operands)
    return Outcome(trace.handler, changes, list(_effects(trace)), [sequel, *why], trace.cautions)


def _absorbed_jump(engine: Engine, frame: Frame, opline: Opline, trace: Trace) -> str:
    """The JMPZ or JMPNZ whose work a comparison has done, which php-src calls a smart branch."""
    if trace.next_frame != frame or opline.name in ENGINES_OWN or frame.opline.name in ENGINES_OWN:
        return ""
    for jump in frame.op_array.opcodes[opline.index + 1 : opline.index + 2]:
        is_skipped = frame.opline.index != jump.index and not engine.jumps(opline)
        if jump.name in ("ZEND_JMPZ", "ZEND_JMPNZ") and (engine.is_passed_over(jump) or is_skipped):
            return jump.name.removeprefix("ZEND_")
    return ""


def _sequel(engine: Engine, start: Frame, opline: Opline, trace: Trace) -> str:
    if (frame := trace.next_frame) is None:
        return f"execute_ex returns, and {function_label(start.op_array)} gives up control"
    code, following = frame.op_array, frame.opline
    if following.name == "ZEND_HANDLE_EXCEPTION":
        return f"HANDLE_EXCEPTION looks for a catch or a finally in {function_label(code)}"
    if following.name == "ZEND_CALL_TRAMPOLINE":
        return "CALL_TRAMPOLINE hands the call to the magic method"
    place = "" if frame == start else f" of {function_label(code)}"
    listed = list_opline(engine, code, following)
    text = f"opline {following.index}{place}, line {following.lineno}:  {listed}"
    has_jumped = frame == start and _has_jumped(frame, opline, trace.passed_over)
    return f"a jump to {text}" if has_jumped else text


def _has_jumped(frame: Frame, start: Opline, passed_over: int) -> bool:
    if start.name in ENGINES_OWN:
        return start.name == "ZEND_HANDLE_EXCEPTION"
    return frame.opline.index != start.index + passed_over + (2 if data_opline(frame, start) else 1)


def _effects(trace: Trace) -> Iterator[str]:
    yield from trace.events[:_MOST_EVENTS]
    if len(trace.events) > _MOST_EVENTS:
        yield "... and more"
    for name, count in islice(trace.callbacks.items(), _MOST_EVENTS):
        yield f"runs {name}{f' {count} times' * (count > 1)}, before this opline ends"
    for descriptor, data in trace.output.items():
        yield f"prints {quoted(data, MOST_OUTPUT)}{' on standard error' * (descriptor == 2)}"


def _title(engine: Engine, frame: Frame) -> str:
    opline, place = frame.opline, function_label(frame.op_array)
    if opline.name in ENGINES_OWN:
        return f"The engine's own opline, in {place}:  {opline.name.removeprefix('ZEND_')}"
    listed = list_opline(engine, frame.op_array, opline)
    return f"Opline {opline.index} of {place}, line {opline.lineno}:  {listed}"


def _call_lines(outer: Call, described: set[str]) -> Iterator[str]:
    """A function's purpose is given the first time that it is met."""
    for call in outer.inner:
        if [inner.name for inner in call.inner] == [f"_{call.name}"]:  # a mere wrapper
            call = call.inner[0]
        yield f"{call.name} ({call.arguments})"
        body = [f"// {call.purpose}"] if call.purpose and call.name not in described else []
        described.add(call.name)
        body += _call_lines(call, described)
        if call.results != []:
            body.append("; ".join(call.results or ["does not return"]))
        yield from (f"  {line}" for line in body)
    if outer.left_out:
        yield f"... and {outer.left_out} more call{'s' * (outer.left_out > 1)}"
