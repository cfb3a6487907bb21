"""`--recount`: before each opline, checks every stored count against the holders that exist."""

from __future__ import annotations

import sys
from collections import Counter

from zdbg.php.holders import Holders, garbage_root, held_by_temporaries
from zdbg.php.links import Link
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.vm.clock import clock
from zdbg.vm.constants import ZEND_CALL_TOP
from zdbg.vm.globals import CG
from zdbg.vm.hooks import hooks
from zdbg.vm.opcodes import (
    ZEND_DISCARD_EXCEPTION,
    ZEND_HANDLE_EXCEPTION,
    ZEND_YIELD,
    ZEND_YIELD_FROM,
)
from zdbg.vm.runtime.core.unwinding import current_opline
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.roots import GC_G

#: Once so many links have been counted, checks are spaced out so that time stays linear.
_BUDGET = 100_000
_OPLINES_PER_LINK = 8
_EXIT_STATUS = 70
_MAY_ABANDON = (ZEND_HANDLE_EXCEPTION, ZEND_DISCARD_EXCEPTION, ZEND_YIELD, ZEND_YIELD_FROM)


class Recounter:
    def __init__(self) -> None:
        self.engine = BuiltinEngine()
        #: The values of the last check. One that is alive and has lost all holders has leaked.
        self.known: list[Refcounted] = []
        #: Names, and the temporaries of unfinished expressions, which PHP 7.0 itself leaks.
        self.excused: dict[Refcounted, None] = {}
        self.spent = self.due = 0

    def __call__(self, execute_data: ExecuteData) -> None:
        if CG.unclean_shutdown:
            return
        self._excuse_temporaries(execute_data)
        # While garbage is being freed, one half of it points at the other.
        if clock.now >= self.due and not GC_G.gc_active:
            links = Holders(self.engine, strays=[it for it in self.known if it.refcount]).links
            self._compare(links, execute_data)
            self.spent += len(links)
            if self.spent > _BUDGET:
                self.due = clock.now + len(links) * _OPLINES_PER_LINK
        clock.at(clock.now + 1, self)

    def _excuse_temporaries(self, frame: ExecuteData) -> None:
        if frame.opline.opcode in _MAY_ABANDON:
            for link in held_by_temporaries(self.engine, frame):
                self.excused[link.value] = None

    def _compare(self, links: list[Link], execute_data: ExecuteData) -> None:
        counted = Counter(dict.fromkeys(self.known, 0))
        counted.update(link.value for link in links if link.certain)
        doubtful = {link.value for link in links if not link.certain}
        self.excused.update(
            (it.value, None) for it in links if it.kind == "name" and not it.certain
        )
        exact = _nothing_is_half_done(execute_data)
        self.known = [value for value in counted if value.refcount and value.is_counted]
        for value, count in counted.items():
            if value.refcount == count or not value.is_counted:
                continue
            if value.refcount < count or (
                exact and value not in doubtful and value not in self.excused
            ):
                _fail(value, [it for it in links if it.value is value], execute_data)


def _nothing_is_half_done(frame: ExecuteData) -> bool:
    """A built-in or a handler that has entered the loop again may hold counts of its own."""
    while frame.prev_execute_data is not None:
        if frame.call_info & ZEND_CALL_TOP:
            return False
        frame = frame.prev_execute_data
    return frame.func is not None and frame.func.function_name is None


def _fail(value: Refcounted, links: list[Link], execute_data: ExecuteData) -> None:
    op = current_opline(execute_data)
    message = (
        f"\nrecount: before opline {op.index} at {execute_data.op_array.filename}:{op.lineno}, "
        f"{garbage_root(value).name} has refcount {value.refcount} but {len(links)} holders"
        f"{''.join(f'; {link.path}' for link in links[:10])}\n"
    )
    hooks.write(2, message.encode())
    sys.exit(_EXIT_STATUS)


def start_recounting() -> None:
    """From now on, recounts before each opline, and ends the process at the first mismatch."""
    clock.at(clock.now, Recounter())
