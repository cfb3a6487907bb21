"""Draws a zval's bytes, and the structs that it points to."""

from __future__ import annotations

from itertools import cycle

from rich.cells import cell_len

from zdbg.debugger.views.data import Bucket, Picture, Struct, Table
from zdbg.php.structs import Member
from zdbg.ui.workbench.highlighting import value_spans
from zdbg.ui.workbench.styled_text import Line, clip, column, flow, prose, wrap

_PART_STYLES = ("function", "number", "keyword", "note")
_FULL_WIDTH, _WIDEST_KEY = 60, 16
_ESCAPES = {0: "\\0", 9: "\\t", 10: "\\n", 13: "\\r"}


def draw_value(picture: Picture, width: int) -> list[Line]:
    members = zip(picture.members, cycle(_PART_STYLES))
    rows = _bytes(picture, width >= _FULL_WIDTH)
    legend = flow([_member(member, style) for member, style in members], width)
    rows += [part for row in legend for part in wrap(row, width)]
    for struct in picture.structs:
        rows += _struct(struct, width)
    return rows


def _bytes(picture: Picture, is_roomy: bool) -> list[Line]:
    top: Line = []
    middle: Line = []
    bottom: Line = []
    gap, start = " " * is_roomy, 0
    for (label, size), style in zip(picture.parts, cycle(_PART_STYLES)):
        part = picture.data[start : start + size]
        digits = gap.join("··" if byte is None else f"{byte:02x}" for byte in part)
        digits = f"{gap}{digits}{gap}".center(len(label))
        top += [("┬" if start else "┌", "muted"), (label.center(len(digits), "─"), style)]
        middle += [("│", "muted"), (digits, f"bold {style}")]
        bottom += [("┴" if start else "└", "muted"), ("─" * len(digits), style)]
        start += size
    return [[*top, ("┐", "muted")], [*middle, ("│", "muted")], [*bottom, ("┘", "muted")]]


def _member(member: Member, style: str = "muted") -> Line:
    note = f" {member.note}" if member.note else ""
    return [(f"{member.name} ", style), (member.text, "bold"), (note, "")]


def _struct(struct: Struct, width: int) -> list[Line]:
    room = width - 2
    body = flow([_member(member) for member in struct.members], room)
    if struct.buffer:
        body += _buffer(struct, room)
    if struct.table:
        body += _table(struct.table, room)
    names = min(max((cell_len(cell.name) for cell in struct.cells), default=0), _WIDEST_KEY)
    for cell in struct.cells:
        body.append([*column(cell.name, "variable", names + 1), *_typed(cell.note, cell.text)])
    heading = [
        ("▼ ", "function"),
        (struct.type, "bold function"),
        (f" at {struct.address:#x}", "muted"),
    ]
    rows = [[("│ ", "function"), *clip(row, room)] for row in body]
    holders = flow(_holders(struct), room, " ")
    return [heading, *([("│ ", "function"), *row] for row in holders), *rows]


def _typed(type: str, text: str) -> Line:
    return [*column(type, "muted", max(len(type), 13)), *value_spans(text)]


def _holders(struct: Struct) -> list[Line]:
    items: list[Line] = [[(name, "variable"), (",", "muted")] for name in struct.holders]
    if struct.other_holders:
        items.append([(f"{struct.other_holders} elsewhere (see holders)", "muted")])
    elif items:
        items[-1].pop()
    shared = len(struct.holders) + struct.other_holders > 1
    return items and [[("shared by" if shared else "held by", "muted")], *items]


def _buffer(struct: Struct, width: int) -> list[Line]:
    """Draws a string's bytes, each above its character."""
    rows: list[Line] = []
    count = max((width - 4) // 3, 1)
    for start in range(0, len(struct.buffer), count):
        part = struct.buffer[start : start + count]
        chars = (chr(byte) if 32 <= byte < 127 else _ESCAPES.get(byte, "·") for byte in part)
        rows.append([("    " if start else "val ", "muted"), (part.hex(" "), "muted")])
        rows.append([("    " + " ".join(f"{char:>2}" for char in chars), "bold string")])
    return rows + [[(f"    … {struct.omitted:,} more bytes", "muted")]] * bool(struct.omitted)


def _table(table: Table, width: int) -> list[Line]:
    keys = min(max((cell_len(bucket.key) for bucket in table.buckets), default=0), _WIDEST_KEY)
    keys = max(keys, 3)
    chain = "" if table.packed else "slot next "
    heading = f"bucket {'key':<{keys}} {chain}val" if table.has_buckets else " index zval"
    rows = [*_slots(table, width), [(heading, "muted")]]
    rows += [_bucket(bucket, table, keys) for bucket in table.buckets]
    if table.used > len(table.buckets):
        rows.append([(f"     … {table.used - len(table.buckets):,} more in use", "muted")])
    if table.size > table.used:
        rows.append([(f"     … {table.size - table.used:,} not used yet", "muted")])
    return rows


def _slots(table: Table, width: int) -> list[Line]:
    if not table.has_buckets:
        return prose("Packed: a key is its zval's index, with no buckets and no hashing.", width)
    if table.packed:
        return prose("Packed: a key is its bucket's number, with no hashing.", width)
    if table.chains is None:
        return prose("Too large to trace its chains at each step; `p` reads any of them.", width)
    slots: list[Line] = [
        [
            (f"[{slot}]", "muted"),
            ("".join(f"→{n}" for n in chain) or "·", "bold note" if chain else "muted"),
        ]
        for slot, chain in table.chains
    ]
    more = [[("…", "muted")]] * (table.size > len(slots))
    return flow([[("hash slots", "muted")], *slots, *more], width, " ")


def _bucket(bucket: Bucket, table: Table, key_width: int) -> Line:
    line = [(f"{bucket.position:>6} ", "note")]
    if not bucket.key:
        return [*line, ("░░░ hole (IS_UNDEF)", "muted")]
    if table.has_buckets:
        line += column(bucket.key, "string" if bucket.key[0] == '"' else "number", key_width)
    if not table.packed:
        following = (
            "?" if table.chains is None else "·" if bucket.next is None else f"→{bucket.next}"
        )
        line += [(f"{bucket.slot or '?':>4} ", "muted"), (f"{following:>4} ", "note")]
    return [*line, *_typed(bucket.type, bucket.text)]
