"""Decides what each opline runs: its handler, a debugger's trap, its profile or fused code.

Nothing happens until the script has run for a while. From then on the first opline of each basic
block counts how often it is dispatched. A warm block is profiled for a few runs, and a hot one
becomes the entry of a region.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from zdbg.vm.clock import clock
from zdbg.vm.opcodes import (
    ZEND_CATCH,
    ZEND_DO_FCALL,
    ZEND_DO_FCALL_BY_NAME,
    ZEND_DO_UCALL,
    ZEND_INCLUDE_OR_EVAL,
    ZEND_JMPZNZ,
    ZEND_RECV,
    ZEND_RECV_INIT,
    ZEND_RETURN,
    ZEND_YIELD,
    ZEND_YIELD_FROM,
)
from zdbg.vm.specialiser.fusion.emitter import Emitter
from zdbg.vm.specialiser.fusion.profile import Profile
from zdbg.vm.specialiser.fusion.region import Region
from zdbg.vm.specialiser.fusion.steps import Recipe
from zdbg.vm.specialiser.jumps import JUMPS
from zdbg.vm.specialiser.store import derived, link
from zdbg.vm.specialiser.table import specialisations
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.opline import Handler, Op

#: Up to this many oplines, everything runs as in the real engine, call by call.
WARM_AFTER = 20_000
#: An opline is profiled early, so that a region finds most of its branches ready.
PROFILE_FROM, PROFILE_RUNS = 400, 5
#: After so many dispatches, running unfused has lost about as much time as fusing takes.
HOT = 2000
#: Making a region costs about as much, for each of its oplines, as this many dispatches.
COST_OF_FUSING = 2000
#: These may begin with an exception pending, which fused code assumes cannot be.
_NEVER_FUSED = {ZEND_CATCH}
_NEVER = 1 << 29
_ENDS_BLOCK = JUMPS | {
    ZEND_DO_UCALL,
    ZEND_DO_FCALL,
    ZEND_DO_FCALL_BY_NAME,
    ZEND_YIELD,
    ZEND_YIELD_FROM,
    ZEND_RECV,
    ZEND_RECV_INIT,
    ZEND_RETURN,
    ZEND_INCLUDE_OR_EVAL,
}


class Heat:
    __slots__ = ("count", "fused", "profile", "regions", "threshold", "leads")

    def __init__(self, leads: bool) -> None:
        #: Whether a basic block starts here. Other oplines count only while they are profiled.
        self.leads = leads
        self.count = 0
        self.threshold = PROFILE_FROM if leads else _NEVER
        self.profile: Profile | None = None
        #: The function that starts at this opline, and all the regions that it is part of.
        self.fused: Handler | None = None
        self.regions: list[Region] = []


def warming(execute_data: ExecuteData) -> int:
    """What an opline runs while nothing has been decided about it."""
    op = execute_data.opline
    heat = op.heat
    heat.count += 1
    if heat.count < heat.threshold or clock.due <= clock.now:
        return op.handler(execute_data)
    return fuser.hot(execute_data, op)


warming.__code__ = warming.__code__.replace(co_filename="<warming>")


class Fuser:
    def __init__(self) -> None:
        #: Engine functions that fused code has inlined, though a single handler calls them.
        self.inlined: list[Callable[..., Any]] = []
        self._oplines: list[Op] = []
        self._warm, self._allowed = False, True
        self._traps: dict[Op, Handler] = {}
        self._probed: set[str] = set()
        self._regions: dict[Op, Region] = {}

    def add(self, oplines: list[Op]) -> None:
        self._oplines += oplines
        if self._warm:
            self._begin_counting(oplines)
        else:
            clock.at(WARM_AFTER, self._warm_up)

    def _warm_up(self, _: ExecuteData) -> None:
        self._warm = True
        self._begin_counting(self._oplines)

    def _begin_counting(self, oplines: list[Op]) -> None:
        leaders = {op.next for op in oplines if op.opcode in _ENDS_BLOCK}
        leaders |= {op.target for op in oplines if op.opcode in JUMPS}
        leaders |= {op.other_target for op in oplines if op.opcode == ZEND_JMPZNZ}
        for op in oplines:
            op.heat = Heat(op.index == 0 or op in leaders)
        self._install(oplines)

    def _install(self, oplines: Iterable[Op]) -> None:
        active = self._warm and self._allowed
        for op in oplines:
            if op in self._traps:
                op.run = self._traps[op]
            elif active and hasattr(op, "heat") and op.heat.threshold != _NEVER:
                op.run = op.heat.fused or warming
            else:
                op.run = op.handler

    # Getting hot

    def hot(self, execute_data: ExecuteData, op: Op) -> int:
        heat = op.heat
        if heat.profile is None and op.opcode not in _NEVER_FUSED:
            recipe = self._recipe(op.handler)
            heat.profile = recipe and Profile(op, *recipe)
        if heat.leads and heat.threshold < HOT:
            self._profile_block(op)
        profile = heat.profile
        if profile is None or self._gives_way(profile):
            op.run = op.handler
            return op.handler(execute_data)
        if heat.threshold < HOT:
            if profile.runs + 1 >= PROFILE_RUNS:
                heat.threshold = HOT if heat.leads else _NEVER
                self._install([op])
            return profile.run(execute_data, profile.recipe.start, {})
        region = self._regions[op] = Region(op, self._profile_to_fuse, self._missed)
        for covered in region.profiles:
            covered.heat.regions.append(region)
            covered.heat.count = 0
        op.run = heat.fused = Emitter(region, len(execute_data.func.vars)).function()
        return op.run(execute_data)

    def _profile_block(self, op: Op) -> None:
        while op.next is not op and not (op := op.next).heat.leads:
            if op.heat.profile is None:
                op.heat.threshold = 0
                self._install([op])

    @cache  # noqa: B019
    def _recipe(self, handler: Handler) -> tuple[Recipe, dict[str, Any]] | None:
        spec = specialisations.get(handler)
        data = spec and derived(f"{spec.name}-steps", "fusion.recipes.build", spec, self.inlined)
        if not data:
            return None
        recipe, namespace = Recipe(data), dict[str, Any]()
        link(recipe.imports, namespace)
        return recipe, namespace

    def _profile_to_fuse(self, op: Op) -> Profile | None:
        profile = op.heat.profile
        return profile if profile and profile.runs and not self._gives_way(profile) else None

    def _gives_way(self, profile: Profile) -> bool:
        """Whether the debugger looks at this opline, its handler or a function that it uses."""
        op = profile.opline
        if op in self._traps or op.handler.__name__ in self._probed:
            return True
        return bool(self._probed) and not self._probed.isdisjoint(
            profile.calls() | profile.recipe.inlined
        )

    def _missed(self, region: Region, loss: int) -> None:
        """A region that is often left early is made again, with what has been learnt since."""
        region.loss += loss
        if region.loss > COST_OF_FUSING * len(region.profiles):
            region.loss = 0
            if region.is_outdated(self._profile_to_fuse):
                self._drop(region)
                region.entry.heat.count = HOT

    def _drop(self, region: Region) -> None:
        if self._regions.get(region.entry) is region:
            del self._regions[region.entry]
            for op in region.profiles:
                op.heat.regions.remove(region)
            region.entry.heat.fused = None
            self._install([region.entry])
            clock.due = 0  # if it is running, it leaves at its next look at the clock

    # Giving way

    def set_trap(self, opline: Op, trap: Handler | None) -> None:
        if trap is None:
            self._traps.pop(opline, None)
        else:
            self._traps[opline] = trap
            for region in list(opline.heat.regions) if hasattr(opline, "heat") else ():
                self._drop(region)
        self._install([opline])

    def set_probed(self, function: Callable[..., Any], probed: bool) -> None:
        if probed:
            self._probed.add(function.__name__)
            for region in list(self._regions.values()):
                if any(map(self._gives_way, region.profiles.values())):
                    self._drop(region)
        elif function.__name__ in self._probed:
            self._probed.remove(function.__name__)
            self.allow(self._allowed)

    def allow(self, allowed: bool) -> None:
        self._allowed = allowed
        if self._warm:
            self._install(self._oplines)
            clock.due = 0

    def forget(self) -> None:
        """Starts afresh, since fused code has the literals and the oplines built in."""
        if self._warm:
            self._regions = {}
            self._begin_counting(self._oplines)
            clock.due = 0


fuser = Fuser()
