"""Compiled oplines for people to read, as plain data and as a table."""

from __future__ import annotations

from typing import NamedTuple
from unicodedata import east_asian_width

from zdbg.vm.compiler.meanings import opline_meaning
from zdbg.vm.compiler.second_pass import ZVAL_SIZE
from zdbg.vm.constants import (
    IS_ARRAY,
    IS_CONST,
    IS_CONSTANT,
    IS_CV,
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_NULL,
    IS_STRING,
    IS_TMP_VAR,
    IS_TRUE,
    IS_UNDEF,
    IS_VAR,
)
from zdbg.vm.opcodes import OPCODE_NAMES, ZEND_CATCH
from zdbg.vm.specialiser.jumps import JUMP_FIELDS
from zdbg.vm.structures.function import OpArray, TryCatch
from zdbg.vm.structures.opline import EX_VAR_TO_NUM, Op
from zdbg.vm.values.zval import Zval

#: Longer strings are cut, so that a table keeps its shape.
_LONGEST_STRING = 40
_WIDEST_COLUMN = 32
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r", "\0": "\\0"}
_WORDS = {IS_UNDEF: "(deleted)", IS_NULL: "null", IS_FALSE: "false", IS_TRUE: "true"}
_TEMPORARY_PREFIXES = {IS_TMP_VAR: "T", IS_VAR: "V"}


class ListedOpline(NamedTuple):
    """Each text is printable, and empty where there is nothing to say."""

    number: int
    lineno: int
    #: Without its prefix: ASSIGN.
    opcode: str
    #: `$a`, a literal, `T1` or `V2` by the number of its slot, or `->7` for a jump.
    op1: str
    op2: str
    result: str
    #: What extended_value and the plain numbers in the operands mean.
    meaning: str
    handler: str
    #: The number of the opline that it may jump to.
    target: int | None

    def __str__(self) -> str:
        """One line: `T1 = ADD $a, 1`."""
        operands = ", ".join(filter(None, (self.op1, self.op2)))
        words = (self.result and f"{self.result} =", self.opcode, operands)
        return " ".join(filter(None, (*words, self.meaning and f"({self.meaning})")))


def list_oplines(op_array: OpArray) -> list[ListedOpline]:
    return [list_opline(op_array, opline) for opline in op_array.opcodes]


def list_opline(op_array: OpArray, opline: Op) -> ListedOpline:
    target = jump_target(opline)
    op1 = operand_text(op_array, opline.op1_type, opline.op1)
    op2 = operand_text(op_array, opline.op2_type, opline.op2)
    if target is not None and JUMP_FIELDS.get(opline.opcode) == "op1":
        op1 = f"->{target}"
    elif target is not None and JUMP_FIELDS.get(opline.opcode) == "op2":
        op2 = f"->{target}"
    return ListedOpline(
        opline.index,
        opline.lineno,
        OPCODE_NAMES[opline.opcode].removeprefix("ZEND_"),
        op1,
        op2,
        operand_text(op_array, opline.result_type, opline.result),
        opline_meaning(opline),
        opline.handler.__name__,
        target,
    )


def jump_target(opline: Op) -> int | None:
    if opline.opcode in JUMP_FIELDS or (opline.opcode == ZEND_CATCH and not opline.result):
        return opline.target.index
    return None


def operand_text(op_array: OpArray, op_type: int, offset: int) -> str:
    if op_type == IS_CONST:
        return literal_text(op_array.literals[offset // ZVAL_SIZE])
    if op_type == IS_CV:
        return "$" + printable(op_array.vars[EX_VAR_TO_NUM(offset)].val)
    prefix = _TEMPORARY_PREFIXES.get(op_type)
    return f"{prefix}{EX_VAR_TO_NUM(offset)}" if prefix else ""


def literal_text(literal: Zval) -> str:
    if literal.type == IS_STRING:
        val = literal.value.val
        text = val[: 4 * _LONGEST_STRING + 4].decode(errors="surrogateescape")
        return f'"{_escape(text[:_LONGEST_STRING])}"{"..." * (len(text) > _LONGEST_STRING)}'
    if literal.type in (IS_LONG, IS_DOUBLE):
        return repr(literal.value)
    if literal.type == IS_ARRAY:
        return f"array({literal.value.count})"
    if literal.type == IS_CONSTANT:
        return printable(literal.value.val)
    return _WORDS.get(literal.type, "(constant expression)")


def printable(name: bytes) -> str:
    """A name or a path, up to any NUL, with nothing in it that a terminal would act on."""
    text = name.partition(b"\0")[0].decode(errors="surrogateescape")
    return "".join(char if char.isprintable() else _escape(char) for char in text)


def _escape(text: str) -> str:
    return "".join(
        _ESCAPES.get(char) or (char if char.isprintable() else _hex(char)) for char in text
    )


def _hex(char: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in char.encode(errors="surrogateescape"))


def op_array_title(op_array: OpArray) -> str:
    """`main`, `name()` or `Class::name()`."""
    if op_array.function_name is None:
        return "main"
    scope = f"{printable(op_array.scope.name.val)}::" if op_array.scope else ""
    return f"{scope}{printable(op_array.function_name.val)}()"


def format_op_array(op_array: OpArray) -> str:
    place = f"{printable(op_array.filename.val)}:{op_array.line_start}-{op_array.line_end}"
    variables = " ".join("$" + printable(name.val) for name in op_array.vars) or "none"
    return "\n".join(
        [
            f"{op_array_title(op_array)}  {place}",
            f"variables: {variables}; temporaries: {op_array.T}",
            *format_oplines(list_oplines(op_array)),
            *map(_try_text, op_array.try_catch_array),
        ]
    )


def format_oplines(oplines: list[ListedOpline]) -> list[str]:
    """A line of headings, and then a line for each opline."""
    rows = [("#", "line", "opcode", "op1", "op2", "result", "")]
    rows += [(str(op.number), str(op.lineno), *op[2:7]) for op in oplines]
    widths = [min(max(map(_width, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    widths[0] = max(widths[0], 3)
    return [_format_row(row, widths) for row in rows]


def _format_row(row: tuple[str, ...], widths: list[int]) -> str:
    """The two numbers go to the right of their columns."""
    padding = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
    cells = [padding[n] + cell if n < 2 else cell + padding[n] for n, cell in enumerate(row)]
    return "  ".join(cells).rstrip()


def _width(text: str) -> int:
    """In a terminal's cells, of which a Chinese character takes two."""
    return len(text) + sum(east_asian_width(char) in "WF" for char in text if not char.isascii())


def _try_text(block: TryCatch) -> str:
    catch = f", catch at {block.catch_op}" if block.catch_op else ""
    final = f", finally at {block.finally_op}-{block.finally_end}" if block.finally_op else ""
    return f"try at {block.try_op}{catch}{final}"
