"""What comes first on the screen, and how room is shared."""

import random

import pytest
from phps import on_both_engines, on_one_php
from textual.geometry import Region

from zdbg.ui.workbench.highlighting import PHP, Document, answer_spans
from zdbg.ui.workbench.layouts import LAYOUTS, Needs, arrange
from zdbg.ui.workbench.styled_text import plain

LONG = "$total = " + " + ".join(f"strlen('word{n}')" for n in range(12)) + "; // the end"


def test_every_pane_has_one_place_whatever_is_needed():
    chance = random.Random(1)
    for _ in range(500):
        area = Region(0, 1, chance.randint(40, 250), chance.randint(8, 70))
        sizes = (chance.randint(0, most) for most in (300, 100, 100))
        needs = Needs(chance.choice(["php", "engine"]), *sizes, chance.random() < 0.5)
        for layout in LAYOUTS:
            places = arrange(layout, area, needs)
            names = [name for tabs in places for name in tabs]
            assert sum(place.area for place in places.values()) == area.area
            assert len(names) == len(set(names)) and {"src", "variables", "cmd"} <= set(names)
            assert layout != "split" or len(names) == 11


@on_both_engines
async def test_source_and_values_come_first(debugging):
    code = f"<?php\n$name = 'fig';\n{LONG}\necho $total;\n$end = 1;"
    async with debugging(code, (80, 24)) as user:
        panes = user.screen.panes
        await user.enter("b 3", "r")
        assert panes["src"].area.width == panes["cmd"].area.width == 80
        assert LONG in " ".join(user.sees("src").replace("┃", "").split())
        assert "interned" in user.sees("variables") and "output" not in user.model.panes
        await user.click(panes["src"], 1, 4)  # the second row of line 3
        assert "(zdbg) delete 1" in user.sees("cmd")
        await user.enter("n", "n")
        assert "62" in user.sees("output") and "62" not in user.sees("cmd")
        await user.enter("layout php", "focus stack")
        assert "{main}" in user.sees("stack") and "ZEND" not in user.sees("stack")
        await user.enter("focus variables")
        everything = user.sees("variables") + user.screen.status.text + user.screen.timeline.text
        assert '"fig"' in everything
        assert not any(word in everything for word in ("IS_", "0x", "ASSIGN", "interned", "opline"))
        for typed, layout in (("regs", "values"), ("oplines", "asm"), ("p", "src"), ("c", "cmd")):
            await user.enter(f"layout {typed}")
            assert user.screen.layout_name == layout


async def test_a_long_answer_opens_at_its_start(debugging):
    async with debugging("<?php\n$a = [1];\n$b = $a;\n$b[] = 2;\necho 1;", (80, 24)) as user:
        await user.enter("b 4\nr\nexplain")  # typed ahead
        rows = user.sees("cmd").split("\n")
        assert "PgDn" in rows[0] and "(zdbg) explain" in rows[1] and "(zdbg)" in rows[-1]
        await user.press("n")
        assert "(zdbg) explain" in user.sees("cmd") and "(zdbg) n" in user.sees("cmd")
        for _ in range(9):
            user.screen.press("pagedown")
        assert "Next:" in user.sees("cmd") and "PgDn" not in user.sees("cmd")
        await user.press("enter")
        assert "echo 1;" in user.sees("cmd") and "PgDn" not in user.sees("cmd")


@on_both_engines
async def test_a_parse_error_is_shown_on_its_line(debugging, tmp_path):
    async with debugging("<?php\n" + "$a = 1;\n" * 40 + "$b = $a +;\n", (80, 24)) as user:
        for command in ("echo", "run"):
            await user.enter(command)
            assert "42✗ $b = $a +;" in user.sees("src") and "↑ syntax error" in user.sees("src")
            assert "ERROR  test.php:42" in user.screen.status.text
            assert "Line 42 does not compile" in user.sees("variables")
        (tmp_path / "test.php").write_text("<?php\necho 1;")
        await user.enter("start")
        assert "STOPPED" in user.screen.status.text and "✗" not in user.sees("src")


@on_one_php
async def test_every_pane_on_a_real_php(debugging, engine, tmp_path):
    engine.needs(8, 2)
    (tmp_path / "lib.php").write_text(
        "<?php\nfunction sum(array $list) {\n    $copy = $list;\n    $copy[] = 9;\n    return 1;\n}"
    )
    async with debugging("<?php\nrequire 'lib.php';\necho sum(range(1, 3));", (200, 50)) as user:
        await user.enter("b sum", "r", "n", "n")
        assert "index zval" in user.sees("value") and "bucket " not in user.sees("value")
        assert "sum($list=[1, 2, 3])" in user.sees("stack") and "▶ RETURN 1" in user.sees("asm")
        assert "execute_ex" not in user.sees("stack")
        await user.enter("reverse-next")
        assert "4▶" in user.sees("src") and "≡ $list" in user.sees("variables")
        await user.enter("level engine")
        assert "execute_ex" in user.sees("stack")
        await user.enter("layout heap")
        assert "rc 2" in user.sees("heap")


@pytest.mark.parametrize(
    ("code", "span"),
    [
        ("$a = match ($b) {};", ("match", "keyword")),
        ("enum Suit {}", ("enum", "keyword")),
        ("#[Pure] function f() {}", ("function", "keyword")),
        ("#[Pure] function f() {}", ("#[Pure]", "note")),
        ("# a comment", ("# a comment", "comment")),
        ("$a?->match;", ("?->", "keyword")),
        ("1_000;", ("1_000", "number")),
        ("$a = <<<E\n  text\n  E;\nreturn;", ("return", "keyword")),
    ],
)
def test_php_8_is_coloured(code, span):
    lines = ["<?php", *code.split("\n")]
    assert span in Document(lines, PHP).line(len(lines) - 1)


def test_answers_are_coloured_and_stay_text():
    text = '#1  Cart::add ($name="[b]$x", $n=2) at cart.php:7'
    spans = answer_spans(text)
    assert plain(spans) == text
    assert {("Cart::add", "function"), ('"[b]$x"', "string"), ("2", "number")} <= set(spans)
