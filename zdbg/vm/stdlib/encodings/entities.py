"""htmlentities and html_entity_decode. The names come from Python's tables."""

from __future__ import annotations

import re
from functools import cache
from html.entities import codepoint2name, html5, name2codepoint

from zdbg.vm.constants import E_STRICT
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.stdlib.builtin.declarations import Nullable, builtin
from zdbg.vm.stdlib.encodings.charsets import determine_charset
from zdbg.vm.stdlib.encodings.html import (
    DOCTYPE_MASK,
    ENT_COMPAT,
    ENT_HTML5,
    ENT_XHTML,
    ENT_XML1,
    ENTITY,
    MAX_CODE_POINT,
    SINGLE_QUOTE,
    code_point,
    is_entity_name,
    may_occur,
    php_escape_html,
)
from zdbg.vm.values.string import ZendString

_XHTML_NAMES = name2codepoint | {"apos": ord("'")}
#: Of a character's several names in HTML5, PHP writes the one that is here, or else the first.
_PREFERRED = (
    "Bscr Cfr DoubleContourIntegral DoubleDot Downarrow Implies Rfr Supset Updownarrow "
    "ZeroWidthSpace af aleph amp angle approx awconint bbrk bcong bigcap bigcup bsim bump coloneq "
    "compfn complexes copy curlyeqprec curvearrowleft cwconint darr dashv dharl diamond divide "
    "divonx dot doublebarwedge downdownarrows drbkarow eqcolon esdot esim expectation "
    "exponentiale fallingdotseq forall gammad ge geqq ges gg gl gneqq grave gt gtrdot gtreqless "
    "hArr hairsp half harr hyphen ic imagline inodot iprod isinv lAarr lE lagran langle larr "
    "larrhk lceil leftharpoondown leftharpoonup leftrightharpoons leq les lesseqgtr lesseqqgtr "
    "lessgtr ll llarr llcorner lneqq longleftarrow lowbar lozenge lozf lrarr lt lthree maltese "
    "map mid minusd mumap nLtv nabla napprox naturals nbsp nbump nbumpe ncong nesim nexist ngeq "
    "nges ngsim ngtr nhArr nleftarrow nleftrightarrow nles nlsim nltri nltrie notin notniva "
    "nparallel npr nrArr nshortmid nsime nsupset nsupseteqq ntlg ntriangleright nwarrow oS oast "
    "ocir odash olarr oline ominus orarr orderof part perp pitchfork planck plusdo plusmn prec "
    "precapprox preceq precsim primes prod prop quot rAarr rarrhk rationals rcub rdquo realine "
    "reg rhard rharu rightleftarrows rightleftharpoons risingdotseq rrarr rsh rsqb rsquo rthree "
    "sbquo sdotb searhk shortparallel sigmav sim simeq spadesuit sqcap sqcup sqsub sqsupset "
    "squarf srarr ssetmn starf straightepsilon straightphi subsetneq subsetneqq succ succapprox "
    "succcurlyeq succnapprox sum sup supe supseteqq supsetneq swarhk swarr there4 timesb tint "
    "toea trade triangledown twoheadrightarrow uarr udarr udhar uharl ulcorner upsih urcorner "
    "varkappa vartriangleleft vdash vert vnsub vrtri vsubnE vsubne vsupne wp wr xhArr xlArr xmap "
    "xodot xvee xwedge "
)


@builtin
def zif_htmlentities(
    string: bytes,
    flags: int = ENT_COMPAT,
    encoding: Nullable[bytes] = None,
    double_encode: bool = True,
) -> bytes | ZendString:
    """As htmlspecialchars, and also each other character that has a name."""
    charset, doctype = determine_charset(encoding), flags & DOCTYPE_MASK
    codec = charset.codec
    if codec is None:
        substitution = "Only basic entities substitution is supported"
        php_error_docref(E_STRICT, f"{substitution} for multi-byte encodings other than UTF-8")
    by_number = codec is not None and doctype == ENT_XHTML and flags & SINGLE_QUOTE
    escaped = php_escape_html(
        string, flags ^ by_number, charset, double_encode, doctype != ENT_XML1
    )
    if codec is None or doctype == ENT_XML1 or not isinstance(escaped, bytes):
        return escaped
    if by_number:  # PHP writes XHTML with the table of HTML 4.01, which has no &apos;
        escaped = escaped.replace(b"'", b"&#039;")
    names, pattern = _names(codec, charset.unmapped, doctype == ENT_HTML5)
    return pattern.sub(lambda found: names.get(found[0], found[0]), escaped)


@cache
def _names(
    codec: str, unmapped: bytes, is_html5: bool
) -> tuple[dict[bytes, bytes], re.Pattern[bytes]]:
    """For text that htmlspecialchars has escaped. HTML5 also names some pairs of characters."""
    names = {chr(code): name for code, name in codepoint2name.items()}
    if is_html5:
        every = sorted((name[:-1] for name in html5 if name.endswith(";")), reverse=True)
        names = {html5[f"{name};"]: name for name in [*every, *_PREFERRED.split()]}
    table = {
        encoded.replace(b"<", b"&lt;").replace(b">", b"&gt;"): b"&%b;" % name.encode()
        for text, name in names.items()
        if text not in "&<>'\"" + unmapped.decode()
        and (encoded := text.encode(codec, "ignore")).decode(codec) == text
    }
    pairs = [re.escape(text) for text in table if len(text.decode(codec)) > 1]
    others = rb"[\x80-\xff][\x80-\xbf]*" if codec == "utf-8" else rb"[\x80-\xff]"
    return table, re.compile(b"|".join([*pairs, ENTITY, others, rb"[\t\n!-/:-@\[-`{-}]"]))


@builtin
def zif_html_entity_decode(
    string: bytes, quote_style: int = ENT_COMPAT, encoding: Nullable[bytes] = None
) -> bytes:
    """An entity stays as it is if the character set or the kind of document lacks it."""
    codec = determine_charset(encoding).codec or "ascii"
    kept = {"", "" if quote_style & ENT_COMPAT else '"', "" if quote_style & SINGLE_QUOTE else "'"}

    def decode(entity: re.Match[bytes]) -> bytes:
        text = _meaning(entity, quote_style & DOCTYPE_MASK)
        is_usable = text not in kept and (len(text) == 1 or codec == "utf-8")
        return (is_usable and text.encode(codec, "ignore")) or entity[0]

    return re.sub(ENTITY, decode, string)


def _meaning(entity: re.Match[bytes], doctype: int) -> str:
    if not (name := entity["name"]):
        code = code_point(entity)
        is_allowed = code <= MAX_CODE_POINT and may_occur(code, doctype)
        return chr(code) if is_allowed and (doctype, code) != (ENT_HTML5, 0x0D) else ""
    if not is_entity_name(name, doctype):
        return ""
    return html5[f"{name.decode()};"] if doctype == ENT_HTML5 else chr(_XHTML_NAMES[name.decode()])
