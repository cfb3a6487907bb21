"""gdb's C expressions."""

from zdbg.cview.expressions.completion import complete_expression
from zdbg.cview.expressions.evaluator import evaluate, type_of
from zdbg.cview.expressions.parsing import check_names, split_arguments

__all__ = [
    "check_names",
    "complete_expression",
    "evaluate",
    "split_arguments",
    "type_of",
]
