"""gdb's C expressions."""

from zdbg.target.expressions.completion import complete_expression
from zdbg.target.expressions.conditions import compile_condition
from zdbg.target.expressions.evaluator import evaluate, type_of
from zdbg.target.expressions.parsing import check_names, split_arguments

__all__ = [
    "check_names",
    "compile_condition",
    "complete_expression",
    "evaluate",
    "split_arguments",
    "type_of",
]
