"""strip_tags."""

from __future__ import annotations

import re

from zdbg.vm.runtime.operations.conversions import convert_to_string
from zdbg.vm.stdlib.builtin.declarations import builtin
from zdbg.vm.stdlib.strings.common import until_nul
from zdbg.vm.values.zval import Zval

_MARKUP_START = re.compile(rb"<(?!\s)").search
_TAG_NAME = re.compile(rb"[\s<]*[^\s>]*")

_TAG, _CODE, _DECLARATION, _COMMENT, _CLOSED = range(5)


@builtin
def zif_strip_tags(str: bytes, allowable_tags: Zval | None = None) -> bytes:
    """Removes HTML, comments and PHP code. The allowed tags are written as "<a><b>"."""
    allowed = b""
    if allowable_tags is not None:
        convert_to_string(allowable_tags)
        allowed = until_nul(allowable_tags.value.val).lower()
    kept: list[bytes] = []
    at = 0
    while start := _MARKUP_START(str, at):
        markup = _Markup(str, start.end())
        kept += str[at : start.start()], markup.tag if _is_listed(markup.tag, allowed) else b""
        at = markup.end
    return b"".join([*kept, str[at:]]).replace(b"\0", b"")


def _is_listed(tag: bytes, allowed: bytes) -> bool:
    name = _TAG_NAME.match(tag) if tag else None
    return name is not None and re.sub(rb"[\s/]", b"", name[0]).lower() + b">" in allowed


class _Markup:
    """Reads on from after a `<` to what closes it, or to the end of the text."""

    def __init__(self, text: bytes, start: int) -> None:
        self._text, self._kind, self._so_far = text, _TAG, bytearray(b"<")
        self._depth = self._parentheses = 0
        self._quote = self._code_quote = b""
        self._is_xml = False
        #: Empty unless it is a tag, and closed.
        self.tag = b""
        self.end = start
        while self._kind != _CLOSED and self.end < len(text):
            self._read(text[self.end : self.end + 1])
            self.end += 1

    def _follows(self, letters: bytes) -> bool:
        return self._text[max(self.end - len(letters), 0) : self.end].lower() == letters

    def _read(self, char: bytes) -> None:
        if char == b">":
            self._try_to_close()
        elif char == b"<" and (
            self._quote or not self._text[self.end + 1 : self.end + 2].isspace()
        ):
            self._depth += self._kind == _TAG and not self._quote
        elif (kind := self._kind_after(char)) != self._kind:
            self._is_xml |= self._kind == _CODE
            self._kind, self._parentheses = kind, 0
        else:
            if self._kind == _TAG and char != b"\0":
                self._so_far += char
            if char in b"\"'" and self._kind != _COMMENT:
                self._read_quote(char)
            elif char in b"()" and self._kind == _CODE and not self._code_quote:
                self._parentheses += 1 if char == b"(" else -1

    def _kind_after(self, char: bytes) -> int:
        """A doctype and an XML declaration count as tags. PHP is loose about their last letter."""
        if self._kind == _TAG and char in b"!?" and self._follows(b"<"):
            return _DECLARATION if char == b"!" else _CODE
        if self._kind == _DECLARATION and char == b"-" and self._follows(b"!-"):
            return _COMMENT
        if self._kind == _DECLARATION and char in b"?eE" and self._follows(b"doctyp"):
            return _TAG
        if self._kind == _CODE and char in b"?eElL" and self.end > 4 and self._follows(b"<?xm"):
            return _TAG
        return self._kind

    def _read_quote(self, char: bytes) -> None:
        if self._kind != _TAG and self._follows(b"\\"):
            return
        if self._kind == _CODE:
            self._code_quote = b"" if self._code_quote == char else char
        if self._quote in (b"", char):
            self._quote = b"" if self._quote else char

    def _try_to_close(self) -> None:
        if self._depth:
            self._depth -= 1
        elif not self._quote and self._may_close():
            self.tag = bytes(self._so_far + b">") if self._kind == _TAG else b""
            self._kind = _CLOSED

    def _may_close(self) -> bool:
        if self._kind == _TAG:
            return not (self._is_xml and self._follows(b"-"))
        if self._kind == _CODE:
            return not self._parentheses and self._code_quote != b'"' and self._follows(b"?")
        return self._kind == _DECLARATION or self._follows(b"--")
