"""Decides what each opline runs: its handler, a debugger's trap, or what the fuser has for it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from zdbg.vm.clock import clock
from zdbg.vm.macro import INLINE, build
from zdbg.vm.specialiser.exact import set_exact
from zdbg.vm.structures.frame import VmStack
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Handler, Op

if TYPE_CHECKING:
    from zdbg.vm.specialiser.fusion.fuser import Fuser

#: Up to this many oplines everything runs as in the real engine, and the fuser is not even loaded.
WARM_AFTER = 20_000


class Router:
    def __init__(self) -> None:
        #: Engine functions that fused code has inlined, though a single handler calls them.
        self.inlined: list[Callable[..., Any]] = []
        #: The names of the functions that only the exact build calls wherever C does.
        self.bypassed: set[str] = set()
        self.traps: dict[Op, Handler] = {}
        #: The names of the handlers and engine functions that have a probe.
        self.probed: set[str] = set()
        self.fuser: Fuser | None = None
        #: Every op array that has been compiled.
        self.op_arrays: list[OpArray] = []
        self._oplines: list[Op] = []
        self._allowed = True
        self._followed = False

    def add(self, op_array: OpArray) -> None:
        self.op_arrays.append(op_array)
        self._oplines += op_array.opcodes
        if self.fuser is None:
            clock.at(WARM_AFTER, self.start_fusing)
        else:
            self.fuser.watch(op_array)

    def start_fusing(self, _: object = None) -> None:
        """Starts afresh, if fusion has begun before."""
        from zdbg.vm.specialiser.fusion.fuser import Fuser

        self.fuser = Fuser(self)
        self._choose_build()
        VmStack.reuses_frames = True
        for op_array in self.op_arrays:
            self.fuser.watch(op_array)
        self.leave_fused_code()

    def install(self, oplines: Iterable[Op]) -> None:
        fusing = self._allowed and not build.exact and self.fuser is not None
        for op in oplines:
            heat = getattr(op, "heat", None) if fusing else None
            op.run = self.traps.get(op) or (heat and heat.run) or op.handler

    def leave_fused_code(self) -> None:
        """A fused function that is under way returns at its next look at the clock."""
        clock.due = 0

    def set_trap(self, opline: Op, trap: Handler | None) -> None:
        if trap is None:
            self.traps.pop(opline, None)
        else:
            self.traps[opline] = trap
        if self.fuser is not None and hasattr(opline, "heat"):
            self.fuser.reconsider([opline])
        self.install([opline])

    def set_probed(self, function: Callable[..., Any], probed: bool) -> None:
        if probed != (function.__name__ in self.probed):
            self.probed ^= {function.__name__}
            if self.fuser is not None:
                self.fuser.reconsider(self._oplines)
            if function in INLINE or "_helper_SPEC_" in function.__name__:
                self.bypassed.add(function.__name__)
            self._choose_build()

    def follow_calls(self, followed: bool) -> None:
        self._followed = followed
        self._choose_build()

    def _choose_build(self) -> None:
        """A function that fast code calls too lacks only some of its callers there.

        That is not worth the speed of a long run, so it makes the engine exact only until then.
        """
        functions = {name for name in self.probed if not name.endswith("_HANDLER")}
        exact = self._followed or bool(functions & self.bypassed if self.fuser else functions)
        if exact != build.exact:
            set_exact(exact)
            self._reinstall()

    def allow_fusion(self, allowed: bool) -> None:
        changed, self._allowed = allowed != self._allowed, allowed
        if changed:
            self._reinstall()

    def _reinstall(self) -> None:
        if self.fuser is not None:
            self.install(self._oplines)
            self.leave_fused_code()


router = Router()
