"""The Breakpoints pane."""

from __future__ import annotations

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.views.data import Spot, Stop


def breakpoint_view(found: Breakpoint) -> Stop:
    spots = [Spot(place.path, place.line, place.address, place.function) for place in found.places]
    what = found.what
    if found.php and found.places and not found.php.function:
        what = f"{found.places[0].file}:{found.places[0].line}"
    kind = "temporary" if found.disposition == "del" else found.kind
    return Stop(found.number, kind, what, found.enabled, found.condition, found.hits, spots)
