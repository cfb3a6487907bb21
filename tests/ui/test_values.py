"""What the panes say about zvals, frames and the heap."""

import random
import re

from phps import on_both_engines, on_each_engine
from support import SAMPLES

from zdbg.debugger.pictures.layout import fitted
from zdbg.debugger.pictures.terminal import as_text
from zdbg.debugger.views.data import Box, Field
from zdbg.headless import workbench
from zdbg.ui.workbench.styled_text import plain, width_of, wrap

SHARING = """<?php
$a = [8 => "x", 0 => "y", 3 => 1, 16 => 2];
unset($a[3]);
$b = $a;
$r = &$s;
$o = new stdClass; $o->self = $o;
$b[1] = 5;
unset($o);
echo 1;
"""


def row(user, label):
    return next(row for row in user.model.snapshot.rows if row.label == label)


def line_with(text, word):
    return next(line for line in text.split("\n") if word in line)


@on_each_engine
async def test_sharing_and_separation(debugging, engine):
    async with debugging(SHARING) as user:
        await user.enter("b 4", "r", "n")
        assert (row(user, "$a").changed, row(user, "$b").changed) == (False, True)
        assert re.search(r"≡ \$b +1→2 .*→0x", line_with(user.sees("variables"), "▸ $a"))
        picture = user.sees("value")
        assert "shared by $a, $b" in picture and "2 ░░░ hole" in picture
        assert ("[-16]→3→1 " if engine.php else "[-8]→3→1→0") in picture
        assert f"│ 07 │ {'03' if engine.php else '1c'} 00 00 │" in picture
        await user.enter("p/x $b.value.lval")
        assert f"= {row(user, '$b').pointer:#x}" in user.sees("cmd")
        await user.enter("n")
        assert "zend_reference" in user.sees("value") and "shared by" in user.sees("value")
        await user.enter("n")
        assert re.search(r"ce 0x\w+ stdClass", user.sees("value"))
        await user.enter("n")
        assert row(user, "$a").pointer != row(user, "$b").pointer and not row(user, "$a").sharers
        await user.enter("n", "layout heap")
        assert all(word in user.sees("heap") for word in ("GC buffer", "stdClass#1 rc 1", "◀"))


async def test_an_element_of_a_copy_lies_in_its_bucket(debugging):
    code = '<?php\n$a = ["k" => 1, 7 => 2];\n$b = $a;\n$b[3] = 3;\necho 1;'
    async with debugging(code) as user:
        await user.enter("b 5", "r")
        user.model.expanded[row(user, "$b").path] = 10
        await user.enter("p $b.value.arr->arData + 1")
        assert f"{row(user, '[7]').address:#x}" in user.sees("cmd")


@on_both_engines
async def test_statics_are_roots(debugging):
    code = """<?php
class Registry { public static $items = []; }
function keep($it) { static $kept; $kept = $it; }
$o = new stdClass; Registry::$items[] = $o;
$o = new Registry; keep($o);
unset($o);
echo 1;"""
    async with debugging(code) as user:
        await user.enter("b 7", "r", "layout heap")
        heap = user.sees("heap")
        assert "statics" in heap and "stdClass#1" in heap and "GC buffer" not in heap


@on_both_engines
async def test_the_stack_names_a_required_file(debugging, tmp_path):
    (tmp_path / "lib.php").write_text("<?php\necho 1;")
    async with debugging('<?php\nrequire "lib.php";') as user:
        await user.enter("b lib.php:2", "r")
        assert 'require("lib.php")' in user.sees("stack")


@on_both_engines
async def test_large_values_open_a_page_at_a_time(debugging):
    code = '<?php\n$a = range(1, 5000);\n$s = str_repeat("x", 1 << 20);\necho 1;'
    async with debugging(code) as user:
        await user.enter("b 4", "r", "focus variables")
        await user.press("home", "right")
        assert len(user.model.snapshot.rows) == 103 and row(user, "4,900 more")
        await user.press("end")
        assert "len 1048576" in user.sees("value")
        await user.press("up", "right")
        assert row(user, "[199]").text == "200"
        await user.press("left", "left")
        assert [row.label for row in user.model.snapshot.rows] == ["$a", "$s"]


@on_each_engine
async def test_the_panes_follow_the_frame(debugging, tmp_path):
    (tmp_path / "lib.php").write_text("<?php\nfunction f($x) {\n    return $x + 1;\n}")
    async with debugging('<?php\nrequire "lib.php";\n$y = 2;\necho $y * 3 + f($y);') as user:
        await user.enter("b f", "r")
        assert "3▶     return $x + 1;" in user.sees("src") and "ADD $x, 1" in user.sees("asm")
        assert "f($x=2)" in user.sees("stack") and "ZEND_ADD_SPEC" in user.sees("stack")
        await user.click(user.screen.panes["stack"], 5, 3)
        assert "4▶ echo" in user.sees("src") and "▶ V" in line_with(user.sees("asm"), "DO_FCALL")
        assert [(r.label[0], r.text) for r in user.model.snapshot.rows] == [("$", "2"), ("T", "6")]


@on_both_engines
async def test_a_display_is_shown_without_running_it_again(debugging):
    async with debugging("<?php\n$a = 1;\n$a = 2;\n$a = 3;") as user:
        await user.enter("start", "set $n = 0", "display $n++", "display $a", "focus displays", "n")
        assert "*2: $a = IS_LONG 1" in user.sees("displays")
        await user.enter("p $n")
        assert "$1 = 2" in user.sees("cmd")


async def test_every_opline_of_the_samples_can_be_shown():
    async with workbench() as user:
        errors, write = [], user.model.transcript.write
        user.model.transcript.write = lambda text, style="": (
            errors.append(text) if style == "error" else write(text, style)
        )
        await user.enter("set confirm off")
        for name in ("closures", "generators", "foreach", "cycles"):
            await user.enter(f"start {SAMPLES / name}.php")
            user.model.panes |= {"heap", "displays"}
            while user.model.snapshot.status == "stopped":
                user.model.expanded |= {
                    r.path: 5 for r in user.model.snapshot.rows if r.path and len(r.path) < 3
                }
                await user.enter("stepi")
        assert not errors


def follow(rows, y, x):
    """The arrowheads that a line leads to."""
    ways = dict(zip("│─╯╮┤╰╭├┴┬┼", "ud lr ul dl udl ur dr udr ulr dlr udlr".split(), strict=True))
    moves = {"u": (-1, 0), "d": (1, 0), "l": (0, -1), "r": (0, 1)}
    back, heads, work = dict(zip("udlr", "durl", strict=True)), set(), [(y, x, "r")]
    while work:
        y, x, way = work.pop()
        y, x = y + moves[way][0], x + moves[way][1]
        char = rows[y][x]
        if char in "▶◀":
            heads.add((y, x))
        elif char == "│" and way in "lr":
            work.append((y, x, way))
        elif char != "●":
            work += [(y, x, onward) for onward in ways[char] if onward != back[way]]
    return heads


def test_every_arrow_reaches_its_own_box():
    for seed in range(150):
        chance = random.Random(seed)
        count = chance.randint(1, 9)
        targets = [
            [chance.randint(1, count) for _ in range(chance.randint(0, 3))]
            for _ in range(count + 1)
        ]
        for address in range(1, count + 1):
            targets[chance.randrange(address)].append(address)
        boxes = [
            Box(n, f"B{n}", "", [Field(f"t{t}", "", t) for t in own])
            for n, own in enumerate(targets)
        ]
        rows = [
            row.ljust(200)
            for row in as_text(fitted(boxes, chance.choice((40, 80, 160)))).splitlines()
        ]
        for y, text in enumerate(rows):
            for found in re.finditer(r"t(\d) +●", text):
                ((head_y, x),) = follow(rows, y, found.end() - 1)
                line = rows[head_y]
                title = line[x:].split("┐")[0] if line[x] == "▶" else line[:x].split("┌")[-1]
                assert f" B{found[1]} " in title, "\n".join(rows)


def test_wrapping_keeps_the_text_and_the_width():
    chance = random.Random(1)
    for _ in range(300):
        line = [
            ("".join(chance.choices("ab 中e\u0301", k=chance.randint(0, 30))), "") for _ in range(3)
        ]
        rows = wrap(line, width := chance.randint(2, 20))
        assert "".join(map(plain, rows)) == plain(line) and max(map(width_of, rows)) <= width
