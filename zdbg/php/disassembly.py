"""Compiled oplines for people to read, as plain data and as a table."""

from __future__ import annotations

from typing import NamedTuple

from zdbg.php.code import OpArray, Operand, Opline, TryCatch
from zdbg.php.engine import Engine
from zdbg.php.names import function_label, printable
from zdbg.php.text import literal_text
from zdbg.system.cells import cell_len

_WIDEST_COLUMN = 32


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


def list_oplines(engine: Engine, op_array: OpArray) -> list[ListedOpline]:
    return [list_opline(engine, op_array, opline) for opline in op_array.opcodes]


def list_opline(engine: Engine, op_array: OpArray, opline: Opline) -> ListedOpline:
    op1, op2, result = engine.operands(op_array, opline)
    jumps = engine.jumps(opline)
    return ListedOpline(
        opline.index,
        opline.lineno,
        opline.name.removeprefix("ZEND_"),
        operand_text(op_array, op1),
        operand_text(op_array, op2),
        operand_text(op_array, result),
        engine.meaning(opline),
        engine.handler_name(opline),
        jumps[0].index if jumps else None,
    )


def operand_text(op_array: OpArray, operand: Operand) -> str:
    kind, number = operand
    if kind == "UNUSED":
        return ""
    if kind == "CONST":
        return literal_text(op_array.literals[number])
    if kind == "CV":
        return "$" + printable(op_array.vars[number].val)
    return f"{'->' if kind == 'JUMP' else kind[0]}{number}"


def op_array_title(op_array: OpArray) -> str:
    return function_label(op_array, main="main")


def format_op_array(engine: Engine, op_array: OpArray) -> str:
    place = f"{printable(op_array.filename.val)}:{op_array.line_start}-{op_array.line_end}"
    variables = " ".join("$" + printable(name.val) for name in op_array.vars) or "none"
    return "\n".join(
        [
            f"{op_array_title(op_array)}  {place}",
            f"variables: {variables}; temporaries: {op_array.T}",
            *format_oplines(list_oplines(engine, op_array)),
            *map(_try_text, op_array.try_catch_array),
        ]
    )


def format_oplines(oplines: list[ListedOpline]) -> list[str]:
    """A line of headings, and then a line for each opline."""
    rows = [("#", "line", "opcode", "op1", "op2", "result", "")]
    rows += [(str(op.number), str(op.lineno), *op[2:7]) for op in oplines]
    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    widths[0] = max(widths[0], 3)
    return [_format_row(row, widths) for row in rows]


def _format_row(row: tuple[str, ...], widths: list[int]) -> str:
    """The two numbers go to the right of their columns."""
    padding = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
    cells = [padding[n] + cell if n < 2 else cell + padding[n] for n, cell in enumerate(row)]
    return "  ".join(cells).rstrip()


def _try_text(block: TryCatch) -> str:
    catch = f", catch at {block.catch_op}" if block.catch_op else ""
    final = f", finally at {block.finally_op}-{block.finally_end}" if block.finally_op else ""
    return f"try at {block.try_op}{catch}{final}"
