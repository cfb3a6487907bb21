"""Finds the hot oplines, has them profiled, and makes and drops their regions.

The first opline of each basic block counts how often it is dispatched. A warm block is profiled
now and then, and a hot one becomes the entry of a region.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from zdbg.vm import opcodes as o
from zdbg.vm.clock import clock
from zdbg.vm.specialiser.fusion.emitter import Emitter
from zdbg.vm.specialiser.fusion.exits import Exits
from zdbg.vm.specialiser.fusion.profile import Profile
from zdbg.vm.specialiser.fusion.region import Region
from zdbg.vm.specialiser.fusion.steps import Recipe
from zdbg.vm.specialiser.jumps import JUMPS
from zdbg.vm.specialiser.store import derived, link
from zdbg.vm.specialiser.table import specialisations
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Handler, Op

if TYPE_CHECKING:
    from zdbg.vm.specialiser.routing import Router

#: A block is profiled so many times, and then fused.
PROFILE_RUNS = 8
#: The dispatches between two of those runs. A block that comes round seldom is part of a large
#: program, where fusing costs more and saves less, so it waits longer.
SHORTEST_WAIT, LONGEST_WAIT = 60, 1000
_WAIT_PER_OPLINE_BETWEEN = 3
#: Making a region costs about as much, for each of its oplines, as this many dispatches.
COST_OF_FUSING = 2000
#: It begins with an exception pending, which fused code assumes cannot be.
_NEVER_FUSED = o.ZEND_CATCH
_ENDS_BLOCK = JUMPS | {
    o.ZEND_DO_UCALL,
    o.ZEND_DO_FCALL,
    o.ZEND_DO_FCALL_BY_NAME,
    o.ZEND_YIELD,
    o.ZEND_YIELD_FROM,
    o.ZEND_RECV,
    o.ZEND_RECV_INIT,
    o.ZEND_RETURN,
    o.ZEND_INCLUDE_OR_EVAL,
}


class Heat:
    __slots__ = (
        "code",
        "count",
        "fuser",
        "leads",
        "profile",
        "regions",
        "run",
        "seen_at",
        "stage",
        "threshold",
    )

    def __init__(self, fuser: Fuser, code: OpArray, leads: bool) -> None:
        self.code = code
        self.fuser = fuser
        #: Whether a basic block starts here.
        self.leads = leads
        #: The dispatches since the clock stood at `seen_at`, and how many end the present stage.
        self.count = self.seen_at = 0
        self.threshold = SHORTEST_WAIT
        self.stage = -2  # two stages only measure how often it comes round
        self.profile: Profile | None = None
        self.regions: tuple[Region, ...] = ()
        #: What the opline runs in place of its handler.
        self.run: Handler | None = counting if leads else None


def counting(execute_data: ExecuteData) -> int:
    op = execute_data.opline
    heat = op.heat
    heat.count += 1
    if heat.count < heat.threshold or clock.due <= clock.now:
        run = op.handler
    else:
        run = heat.fuser.next_stage(op)
    return run(execute_data)


def profiling(execute_data: ExecuteData) -> int:
    """Runs an opline one step at a time, once."""
    op = execute_data.opline
    profile = op.heat.fuser.take_profile(op)
    if profile is None or clock.due <= clock.now:
        return op.handler(execute_data)
    return profile.run(execute_data, profile.recipe.start, {})


for _stub in (counting, profiling):  # a debugger shows no frame from such a file
    _stub.__code__ = _stub.__code__.replace(co_filename=f"<{_stub.__name__}>")


class Fuser:
    def __init__(self, router: Router) -> None:
        self._router = router
        self.regions: dict[Op, Region] = {}
        self._recipes: dict[Handler, tuple[Recipe, dict[str, Any]] | None] = {}

    def watch(self, code: OpArray) -> None:
        oplines = code.opcodes
        leaders = {op.next for op in oplines if op.opcode in _ENDS_BLOCK}
        leaders |= {op.target for op in oplines if op.opcode in JUMPS}
        leaders |= {op.other_target for op in oplines if op.opcode == o.ZEND_JMPZNZ}
        for op in oplines:
            op.heat = Heat(self, code, op.index == 0 or op in leaders)
        self._router.install(oplines)

    def _set_run(self, op: Op, run: Handler | None) -> None:
        op.heat.run = run
        self._router.install([op])

    def next_stage(self, leader: Op) -> Handler:
        """What a block runs now that it has reached its threshold."""
        heat = leader.heat
        between = (clock.now - heat.seen_at) // heat.count if heat.seen_at else 0
        wait = min(max(between * _WAIT_PER_OPLINE_BETWEEN, SHORTEST_WAIT), LONGEST_WAIT)
        heat.count, heat.seen_at, heat.threshold = (
            0,
            clock.now,
            wait | 1,
        )  # odd, so that runs differ
        heat.stage += 1
        if heat.stage <= 0:
            return leader.handler
        if heat.stage <= PROFILE_RUNS:
            op = leader
            while op.next is not op and not (op := op.next).heat.leads:
                self._set_run(op, profiling)
            return profiling
        if self._profile_to_fuse(leader) is None:
            if leader.next is not leader and not leader.next.heat.leads:
                self._make_leader(leader.next)  # the rest of the block may still be fused
            self._set_run(leader, None)
            return leader.handler
        region = self.regions[leader] = Region(leader, self._profile_to_fuse)
        for op in region.profiles:
            op.heat.regions += (region,)
            op.heat.stage = min(
                op.heat.stage, PROFILE_RUNS - 2
            )  # alarms still dispatch it at times
        exits = Exits(COST_OF_FUSING * len(region.profiles), partial(self._make_again, region))
        fused = Emitter(region, exits).function()
        self._set_run(leader, fused)
        return fused

    def _make_leader(self, op: Op) -> None:
        op.heat.leads = True
        self._set_run(op, counting)

    def take_profile(self, op: Op) -> Profile | None:
        heat = op.heat
        if not heat.leads:
            self._set_run(op, None)
        if (
            heat.profile is None
            and op.opcode != _NEVER_FUSED
            and op.handler.__name__ not in self._router.probed
        ):
            recipe = self._recipe(op.handler)
            heat.profile = recipe and Profile(op, *recipe)
        return heat.profile if heat.profile and not self._gives_way(heat.profile) else None

    def _recipe(self, handler: Handler) -> tuple[Recipe, dict[str, Any]] | None:
        """A handler's steps, and the globals that they use."""
        if handler not in self._recipes:
            self._recipes[handler] = None
            spec, inlined = specialisations.get(handler), self._router.inlined
            if spec and (
                data := derived(f"{spec.name}-steps", "fusion.recipes.build", spec, inlined)
            ):
                recipe, namespace = Recipe(data), dict[str, Any]()
                link(recipe.imports, namespace)
                self._recipes[handler] = recipe, namespace
        return self._recipes[handler]

    def _profile_to_fuse(self, op: Op) -> Profile | None:
        profile = op.heat.profile
        return profile if profile and profile.seen and not self._gives_way(profile) else None

    def _gives_way(self, profile: Profile) -> bool:
        """Whether the debugger looks at this opline, its handler or a function that it uses."""
        op, probed = profile.opline, self._router.probed
        if op in self._router.traps or op.handler.__name__ in probed:
            return True
        return bool(probed) and not probed.isdisjoint(profile.calls() | profile.recipe.inlined)

    def _make_again(self, region: Region, went_cold: bool) -> None:
        """A region that is often left early is made again, with what has been learnt since."""
        if (went_cold or region.could_grow(self._profile_to_fuse)) and self._drop(region):
            region.entry.heat.stage, region.entry.heat.threshold = PROFILE_RUNS, 1

    def reconsider(self, oplines: list[Op]) -> None:
        """The debugger has begun, or ceased, to look at some of these."""
        for op in oplines:
            heat = op.heat
            if heat.regions and heat.profile and self._gives_way(heat.profile):
                for region in heat.regions:
                    self._drop(region)
            elif heat.leads and heat.run is None:
                heat.stage = 0
                self._set_run(op, counting)

    def _drop(self, region: Region) -> bool:
        if self.regions.get(region.entry) is not region:
            return False
        del self.regions[region.entry]
        for op in region.profiles:
            op.heat.regions = tuple(other for other in op.heat.regions if other is not region)
        self._set_run(region.entry, counting)
        self._router.leave_fused_code()
        return True
