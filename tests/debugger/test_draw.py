import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from phps import on_both_engines
from support import debug

SVG = "{http://www.w3.org/2000/svg}"
ODD = r"""<?php
$a = ["<b>&amp;" => "\\N]]>\e\xff中\u{fffe}", "" => ""];
$b = $a;
echo 1;
"""
SHOWN = ['["<b>&amp;"]', r'"\\N]]>\x1b\xff中']


def texts_in(svg):
    return [text.text or "" for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def has_odd_text(texts):
    return all(any(part in text for text in texts) for part in SHOWN)


@on_both_engines
def test_text_stays_text_in_the_console_and_in_svg(tmp_path):
    *_, drawn, saved = debug(tmp_path, ODD, "b 4", "r", "draw", 'draw $a > "a b.svg"')
    assert SHOWN[0] in drawn and "\x1b" not in drawn and drawn.count("┌ array(2)") == 1
    assert not saved and has_odd_text(texts_in((tmp_path / "a b.svg").read_bytes()))


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_reads_each_kind_of_figure(tmp_path):
    kinds = {"heap": "", "table": "table $a", "frame": "frame", "ast": "ast"}
    debug(tmp_path, ODD, "b 4", "r", *(f"draw {it} > {name}.dot" for name, it in kinds.items()))
    for name in kinds:
        done = subprocess.run(["dot", "-Tsvg", tmp_path / f"{name}.dot"], capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"") and b'class="edge"' in done.stdout
        assert name != "heap" or has_odd_text(texts_in(done.stdout))


@on_both_engines
def test_what_has_changed_or_is_shared_comes_first(tmp_path):
    many = "".join(f"$v{n} = new stdClass;" for n in range(60))
    code = f"<?php {many} $list = range(0, 40); $same = $v50;\n$list[30] = -1; $v55 = 5;\necho 1;"
    *_, before, _, after = debug(tmp_path, code, "b 2", "r", "draw", "n", "draw")
    assert re.findall(r"\$\w+", before)[:2] == ["$v50", "$same"] and "not all of it fits" in before
    assert re.findall(r"\$\w+", after)[:4] == ["$v55", "$list", "$v50", "$same"]
    assert "*$v55" in after and re.search(r"\*\[30\] +-1", after)


@on_both_engines
def test_each_bucket_shown_of_a_table_has_one_arrow_to_it(tmp_path):
    code = (
        "<?php foreach ([5, 40, 3000] as $n) {\n$t = []; while ($n--) $t['k' . $n] = $n;\necho 1;}"
    )
    drawings = debug(tmp_path, code, "b 3", "r", *["draw table $t", "c"] * 3)[2::2]
    for count, drawn in zip((5, 40, 64), drawings, strict=True):
        assert drawn.count("┌ bucket") == drawn.count("●") == count, drawn


@on_both_engines
def test_a_frames_offsets_are_those_of_its_oplines(tmp_path):
    code = "<?php function f($a, $b) {\nreturn $b - $a;\n} f(1, 2, 3);"
    *_, drawn, offset = debug(tmp_path, code, "b 2", "r", "draw frame", "p opline->op1.var")
    assert re.search(rf"\+{offset.split()[2]} \$b +2 ", drawn)
    assert re.search(r"argument 3 +3 ", drawn)


@on_both_engines
def test_a_syntax_tree_or_why_not(tmp_path, engine):
    code = "<?php\nif ($a) {\n  echo -$a;\n}\n$b = " + "$a . " * 2000 + "1;"
    inner, deep, none = debug(tmp_path, code, "draw ast 3", "draw ast 5", "draw ast 4")
    if engine.php:
        assert "`target builtin`" in inner and inner.count("\n") == 1
    else:
        assert inner == 'ECHO\n└─ UNARY_MINUS\n   └─ VAR\n      └─ ZVAL "a"\n'
        assert "… 2 more" in deep and none == "No statement starts on line 4.\n"


def test_mistakes(tmp_path):
    lines = "draw > test.php", "draw > no/a.svg", "draw table 1", "draw $nope", "draw ast x"
    early, _, _, *said = debug(tmp_path, ODD, "draw", "b 4", "r", *lines)
    parts = ".svg or .dot", "No such file", "not a zval", "no $nope", "A line number"
    assert early == "No stack.\n" and (tmp_path / "test.php").read_text() == ODD
    assert all(part in text for part, text in zip(parts, said, strict=True)), said
