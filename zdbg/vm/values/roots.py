"""The root buffer: arrays and objects that lost a holder but live on, and so may be garbage."""

from __future__ import annotations

from zdbg.vm.constants import GC_COLOR, GC_PURPLE
from zdbg.vm.macro import macro
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.counted import Collectable

GC_ROOT_BUFFER_MAX_ENTRIES = 10001


class GcGlobals:
    def __init__(self) -> None:
        self.gc_enabled = True
        self.gc_active = False
        #: By place in the buffer, oldest first.
        self.roots: dict[int, Collectable] = {}
        #: Places given back; the last is taken first.
        self.unused: list[int] = []
        self.first_unused = 1
        self.gc_runs = 0
        self.collected = 0


GC_G = GcGlobals()


def gc_possible_root(ref: Collectable) -> None:
    """Remembers a value for the next collection, which a full buffer starts."""
    if GC_G.gc_active:
        return
    if GC_G.unused:
        place = GC_G.unused.pop()
    elif GC_G.first_unused < GC_ROOT_BUFFER_MAX_ENTRIES:
        place = GC_G.first_unused
        GC_G.first_unused += 1
    elif GC_G.gc_enabled and _collect_around(ref):
        place = GC_G.unused.pop()
    else:
        return
    ref.gc_info = place | GC_PURPLE
    GC_G.roots[place] = ref


def _collect_around(ref: Collectable) -> bool:
    """Collects without freeing `ref`, and says whether it still needs, and can have, a place."""
    ref.refcount += 1
    upcalls.gc_collect_cycles()
    ref.refcount -= 1
    if not ref.refcount:
        ref.destroy()
        return False
    return not ref.gc_info and bool(GC_G.unused)


def gc_remove_from_buffer(ref: Collectable) -> None:
    """A root that is freed gives its place back."""
    leave_buffer(ref)


@macro
def leave_buffer(ref: Collectable) -> None:
    place = ref.gc_info & ~GC_COLOR
    ref.gc_info = 0
    if GC_G.roots.get(place) is ref:
        del GC_G.roots[place]
        GC_G.unused.append(place)
