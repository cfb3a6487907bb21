"""An array's buckets, and the chains that lead to them from its hash slots."""

from __future__ import annotations

from zdbg.debugger.views.data import Box, Bucket, Field, Table


def table_boxes(title: str, table: Table) -> list[Box]:
    """A bucket's box goes by its position, from 1."""
    shown = table.buckets
    sizes = [Field("nTableSize", str(table.size)), Field("nNumUsed", str(table.used))]
    more = [Field("…", f"{table.used - len(shown)} more")] * (table.used > len(shown))
    if table.packed:
        cells = [Field(f"[{it.position}]", it.text or "(hole)") for it in shown]
        name = "buckets" if table.has_buckets else "zvals"
        start = Field("arData" if table.has_buckets else "arPacked", "", 1)
        return [Box(0, title, "packed", [start, *sizes]), Box(1, name, "", cells + more)]
    holes = " ".join(str(it.position) for it in shown if not it.key)
    head = Box(0, title, "hashed", sizes + [Field("holes", holes)] * bool(holes) + more)
    live = {it.position: it for it in shown if it.key}
    firsts = {slot: chain[0] if chain else None for slot, chain in table.chains or ()}
    if -1 in firsts:
        slots = [_link(str(slot), first, live, "empty") for slot, first in firsts.items()]
    else:  # too many to list; where buckets are left out, some may come earlier in a chain
        followed = {it.next for it in live.values()}
        heads = sorted((it.slot or 0, n) for n, it in live.items() if n not in followed)
        slots = [Field(f"{slot or '?'}{' …' * bool(more)}", "", n + 1) for slot, n in heads]
        slots.append(Field("…", ""))
    boxes = [_bucket(it, live) for it in reversed(live.values())]  # as chains run
    return [Box(0, "hash slots", "", slots), head, *boxes]


def _link(label: str, position: int | None, live: dict[int, Bucket], nowhere: str) -> Field:
    if position in live:
        return Field(label, "", live[position].position + 1)
    return Field(label, nowhere if position is None else f"bucket {position}")


def _bucket(bucket: Bucket, live: dict[int, Bucket]) -> Box:
    onward = _link("next", bucket.next, live, "?" if bucket.slot is None else "end")
    fields = [onward, Field(bucket.key, bucket.text)]
    return Box(bucket.position + 1, f"bucket {bucket.position}", "", fields)
