"""The character sets that htmlspecialchars knows, and how each divides bytes into characters."""

from __future__ import annotations

from zdbg.vm.constants import E_WARNING
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.request.ini import ini_get
from zdbg.vm.stdlib.strings.common import until_nul
from zdbg.vm.values.string import cstr

_NO_START = rb"[\x80-\xc1\xf5-\xff]"
_BIG5 = rb"[\x81-\xfe][\x40-\x7e\xa1-\xfe]|[^\x81-\xfe]"
_EUC = rb"[\xa1-\xfe]{2}|[\0-\x8d\x90-\x9f]"
_SJIS_START = rb"[\x81-\x9f\xe0-\xfc]"


class Charset:
    """`invalid` is how much is dropped after a fault: never a byte that may start a character."""

    def __init__(self, codec: str | None, valid: bytes = b".", invalid: bytes = b".") -> None:
        #: Python's name for it; None where PHP knows the code points of ASCII alone.
        self.codec = codec
        #: The control characters that PHP's table for it lacks.
        self.unmapped = bytes([*range(0x20), 0x7F]) if codec == "mac-roman" else b""
        self.pattern = b"(?P<valid>%b)|%b|." % (valid, invalid)


UTF_8 = Charset(
    "utf-8",
    rb"[\0-\x7f]|(?:[\xc2-\xdf]|\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf]"
    rb"|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf]",
    rb"[\xc2-\xdf]%b?|[\xe0-\xef]%b{0,2}|[\xf0-\xf4]%b{0,3}" % ((_NO_START,) * 3),
)

_BY_NAMES = {
    b"utf-8": UTF_8,
    b"iso-8859-1 iso8859-1": Charset("latin-1"),
    b"iso-8859-15 iso8859-15": Charset("iso8859-15"),
    b"iso-8859-5 iso8859-5": Charset("iso8859-5"),
    b"cp1252 windows-1252 1252": Charset("cp1252"),
    b"cp1251 windows-1251 win-1251": Charset("cp1251"),
    b"cp866 866 ibm866": Charset("cp866"),
    b"koi8-r koi8-ru koi8r": Charset("koi8-r"),
    b"macroman": Charset("mac-roman"),
    b"big5 950": Charset(None, _BIG5),
    b"big5-hkscs": Charset(None, _BIG5, rb".[\x80\xff]"),
    b"gb2312 936": Charset(None, _EUC, rb"[\xa1-\xfe][\x8e\x8f\xa0\xff]"),
    b"shift_jis sjis 932 sjis-win cp932": Charset(
        None,
        _SJIS_START + rb"[\x40-\x7e\x80-\xfc]|[\0-\x7f\xa1-\xdf]",
        _SJIS_START + rb"[\xfd-\xff]",
    ),
    b"eucjp euc-jp eucjp-win": Charset(
        None,
        _EUC + rb"|\x8e[\xa1-\xdf]|\x8f[\xa1-\xfe]{2}",
        rb"[\xa1-\xfe\x8e][\xa0\xff]|\x8f[\xa0\xff]{1,2}",
    ),
}
_CHARSETS = {name: charset for names, charset in _BY_NAMES.items() for name in names.split()}


def determine_charset(hint: bytes | None) -> Charset:
    """Without a name, the settings decide."""
    if hint is None:
        hint = ini_get("internal_encoding")
    name = until_nul(hint or b"") or ini_get("default_charset") or b"utf-8"
    if name.lower() not in _CHARSETS:
        php_error_docref(E_WARNING, f"charset `{cstr(name)}' not supported, assuming utf-8")
    return _CHARSETS.get(name.lower(), UTF_8)
