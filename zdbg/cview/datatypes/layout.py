"""What `ptype` prints: a type with its members, and with `/o` their offsets and sizes."""

from __future__ import annotations

from zdbg.cview.datatypes.ctype import CType, Member

_MARGIN = " " * 27
_HEADING = "/* offset      |    size */  "


class Layout:
    def __init__(self, offsets: bool = False, hexadecimal: bool = False) -> None:
        self.offsets = offsets
        self.hexadecimal = hexadecimal
        self.margin = _MARGIN if offsets else ""

    def describe(self, type: CType) -> str:
        base, declarator = type.split("", resolve=True)
        heading = _HEADING if self.offsets and type.form in ("struct", "union") else ""
        qualifier = f"{base.form} " if base.form in ("const", "volatile") else ""
        body = self._base(base.real, depth=0, show=1, start=0)
        return f"{heading}type = {qualifier}{body} {declarator}".rstrip()

    def _base(self, type: CType, depth: int, show: int, start: int) -> str:
        """`show` falls by one at each level: a tagged type opens above 0, an anonymous one at 0."""
        if type.form not in ("struct", "union", "enum") or show < (1 if type.tag else 0):
            return type.base_name
        head = f"{type.form} {type.tag} {{" if type.tag else f"{type.form} {{"
        if type.form == "enum":
            return f"{head}{_enumerators(type)}}}"
        closing = " " * (4 * depth or 2 * self.offsets)
        return "\n".join(
            [head, *self._members(type, depth + 1, show, start), f"{self.margin}{closing}}}"]
        )

    def _members(self, type: CType, depth: int, show: int, start: int) -> list[str]:
        indent = "    " * depth
        if not type.fields:
            return [f"{self.margin}{indent}<incomplete type>"]
        lines, end = [], 0
        for field in type.fields:
            base, declarator = field.type.split(field.name or "")
            opened = self.offsets and "*" not in declarator
            text = self._base(base, depth, show if opened else show - 1, start + field.offset)
            first_bit = 8 * field.offset + field.shift
            lines += self._gap(first_bit - end, "hole")
            position = self._position(field, start if type.kind == "struct" else None)
            words = [text, declarator, f": {field.width}" if field.width else ""]
            lines.append(f"{position}{indent}{' '.join(filter(None, words))};")
            end = first_bit + (field.width or 8 * field.type.size)
        if self.offsets:
            lines += self._gap(8 * type.size - end if type.kind == "struct" else 0, "padding")
            lines += ["", f"{self.margin}{indent}/* total size (bytes): {type.size:4} */"]
        return lines

    def _gap(self, bits: int, kind: str) -> list[str]:
        sizes = ((bits % 8, "bit"), (bits // 8, "byte")) if self.offsets and bits > 0 else ()
        return [f"/* XXX {size:2}-{f'{unit} {kind}':<12}   */" for size, unit in sizes if size]

    def _position(self, field: Member, start: int | None) -> str:
        if not self.offsets:
            return ""
        style = "#06x" if self.hexadecimal else "6"
        if start is None:
            place = " " * 13
        elif field.width:
            byte, bit = divmod(8 * (start + field.offset) + field.shift, 8)
            place = f"{byte:{style}}: {bit}   |"
        else:
            place = f"{start + field.offset:{style}}      |"
        return f"/* {place}  {field.type.size:{style}} */"


def _enumerators(type: CType) -> str:
    """A value is shown only where it does not follow from the one before."""
    words, expected = [], 0
    for name, number in type.enumerators.items():
        words.append(name if number == expected else f"{name} = {number}")
        expected = number + 1
    return ", ".join(words)
