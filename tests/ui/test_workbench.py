"""The workbench as a user drives it: the console, the keys, the mouse and the window."""

import pytest
import support
from phps import on_both_engines
from rich.cells import cell_len
from support import SAMPLES

from zdbg.headless import workbench
from zdbg.ui.workbench.layouts import LAYOUTS

VAL = str(SAMPLES / "val.php")
SIZES = [(40, 10), (80, 24), (160, 48)]


async def click(user, widget, x, y):
    await user.click(user.screen.panes.get(widget, widget), x, y)


@pytest.mark.parametrize("size", SIZES)
async def test_the_first_session(size):
    async with workbench(VAL, size=size) as user:
        assert "<?php" in user.sees("src")
        assert "type start" in user.screen.status.text
        await user.enter("b ZEND_ECHO_SPEC_CV_HANDLER")
        await user.press("r", "enter", "n", "enter")
        await user.enter("p z->u1.v.type")
        assert "$1 = 4 '\\004'" in user.sees("cmd")
        assert "5▶ echo $a;" in user.sees("src")
        await user.enter("c", "n", "p *z->value.str.val@11")
        assert '$2 = "Hello World"' in user.sees("cmd")
        if size != (40, 10):
            assert "▶     if z.type == IS_STRING" in user.sees("handler")
            assert "10" in user.sees("output")
        await user.enter("focus variables")
        assert all(word in user.sees("variables") for word in ('"Hello World"', "interned"))
        await user.enter("focus asm")
        assert "▶ ECHO $a" in user.sees("asm")


@on_both_engines
async def test_every_layout_fills_every_window_exactly(debugging):
    async with debugging('<?php\n$a = ["k" => new stdClass];\n$b = &$a;\necho 1;') as user:
        await user.enter("b 4", "display $a", "r")
        for width, height in [*SIZES, (60, 30), (12, 4)]:
            await user.pilot.resize_terminal(width, height)
            for layout in (*LAYOUTS, "split"):
                await user.enter(f"layout {layout}")
                areas = [w.area for w in user.screen.children if getattr(w, "area", None)]
                assert sum(area.area for area in areas) == width * height
            if width >= 60:
                assert {"src", "variables", "cmd"} <= user.model.panes
            for name in ("src", "asm", "handler", "value", "heap", "stack", "displays", "output"):
                await user.enter(f"focus {name}")
                assert user.screen.active == name and name in user.model.panes


async def test_the_console_acts_as_readline():
    async with workbench(VAL, size=(80, 24)) as user:
        editor = user.screen.console.editor
        await user.enter("start", "p 6 * 7", "n", "")
        assert user.model.snapshot.php.line == 6
        await user.press("up", "up")
        assert editor.text == "p 6 * 7"
        await user.press("ctrl+w", "8", "ctrl+a", "ctrl+k", "ctrl+y")
        assert editor.text == "p 6 * 8"
        await user.press("ctrl+c", "ctrl+r", "t", "a", "ctrl+e")
        assert editor.text == "start"
        await user.press("ctrl+u", "l", "a", "y", "tab", "s", "tab")
        assert editor.text == "layout s" and "source  split" in user.sees("cmd")
        await user.press("ctrl+u", "r", "enter")
        assert user.model.prompt.kind == "confirm"
        await user.enter("n", "layout nonsense")
        assert "Unrecognized layout name" in user.sees("cmd")
    async with workbench(VAL, size=(80, 24)) as user:
        await user.press("up", "up")
        assert user.screen.console.editor.text == "r"  # an answer to a question is not kept


async def test_keys_and_clicks():
    async with workbench(VAL) as user:
        await click(user, "src", 1, 6)
        assert "●6" in user.sees("src") and "val.php:6" in user.sees("breakpoints")
        await click(user, "src", 12, 7)
        assert [row for row in user.sees("asm").split("\n") if "┃#" in row][0].count("ECHO") == 1
        assert "def ZEND_ECHO_HANDLER" in user.sees("handler")
        await user.press("f9", "f5")
        assert "●6▶" in user.sees("src") and "●7 " in user.sees("src")
        await click(user, "src", 1, 6)
        await click(user, "breakpoints", 3, 1)
        assert " 6▶" in user.sees("src") and "○7" in user.sees("src")
        await user.press("f8", "f1")
        assert user.model.snapshot.php.line == 7 and "backwards in time" in user.sees("help")
        await user.press("escape", "ctrl+t")
        assert "src" in user.model.panes and user.screen.palette.style("").bgcolor.triplet.red > 200


@on_both_engines
async def test_going_back_shows_the_past_in_every_pane(engine):
    async with workbench(*support.ENGINE, VAL) as user:
        await user.press("f5")
        assert "10Hello World" in user.sees("output") and "ENDED" in user.screen.status.text
        await click(user, user.screen.timeline, user.screen.timeline.track[0], 0)
        assert user.model.snapshot.position.now == 1 and "PAST" in user.screen.status.text
        assert "Nothing written" in user.sees("output") and "IS_UNDEF" in user.sees("variables")
        await user.press("f6", "f6", "f6", "shift+f6")
        assert "6▶" in user.sees("src") and "IS_LONG (4)" in user.sees("variables")
        assert user.sees("output").split("\n")[1] == " 10"
        await user.press("f4", "f8")
        assert "opline 2 of 5" in user.screen.timeline.text
        await user.enter("set var $a.value.lval = 77", "c")
        assert user.sees("output").split("\n")[1] == f" {10 if engine.php else 77}Hello World"


@on_both_engines
async def test_a_flood_can_be_interrupted_and_typing_waits(debugging):
    async with debugging('<?php\nfor ($i = 0;; $i++) echo "line $i\\n";', (80, 24)) as user:
        user.screen.paste("r\np 40 + 2\n")
        await user.until(lambda: "oplines" in user.screen.status.text)
        assert "(queued) p 40 + 2" in user.sees("cmd")
        user.screen.press("ctrl+c")
        await user.settle()
        assert "$1 = 42" in user.sees("cmd") and "line " in user.sees("output")


@on_both_engines
async def test_the_script_reads_what_is_typed(debugging):
    async with debugging("<?php\nwhile ($l = fgets(STDIN)) echo strtoupper($l);") as user:
        await user.enter("r", "abc")
        assert "stdin>" in user.sees("cmd") and "ABC" in user.sees("output")
        await user.press("f6", "ctrl+d")
        assert user.model.snapshot.status == "exited" and "NEXT" not in user.sees("output")


@on_both_engines
async def test_awkward_text_is_shown_as_text(debugging):
    code = b'<?php\n$a = "[/b]\x1b[31m\xff' + '中文\u202e";\t// 注释\necho $a;\n$b = 1;'.encode()
    async with debugging(code, name="[b]中\x1b.php") as user:
        await click(user, "src", 1, 4)
        await user.enter("r")
        assert "[b]中^[.php:4" in user.screen.status.text
        assert "[/b]^[[31m\\xff中文\\u{202e}" in user.sees("src")
        assert "[/b]^[[31m\\xff中文" in user.sees("output")
        assert '"[/b]\\x1b[31m' in user.sees("variables")
        await user.pilot.pause()  # until the Output pane, which has just come, has its size
        for name in user.model.panes:
            pane = user.screen.panes[name]
            for y in range(pane.area.height):
                text = pane.render_line(y).text
                assert text.isprintable() and cell_len(text) == pane.area.width


async def test_without_a_script_the_samples_are_offered():
    async with workbench(size=(80, 24)) as user:
        assert "tour val" in user.sees("samples")
        await click(user, "samples", 12, 2)
        assert user.model.snapshot.php.name == "val.php" and user.screen.layout_name == "cmd"


@on_both_engines
async def test_a_script_that_does_not_compile(debugging):
    async with debugging("<?php\n$a = ;") as user:
        assert "syntax error" in user.sees("asm") and "$a = ;" in user.sees("src")


async def test_a_new_future_that_would_write_again_asks_first(debugging, tmp_path):
    code = "<?php\n$a = 'old';\nfile_put_contents('log', $a, FILE_APPEND);\n$end = 1;"
    async with debugging(code) as user:
        await user.enter("break 4", "run", "reverse-next", "php $a = 'no'")
        assert "write to log" in user.sees("cmd") and user.model.prompt.kind == "confirm"
        await user.enter("n", "continue")
        assert (tmp_path / "log").read_text() == "old"
        await user.enter("reverse-next", "php $a = 'new'", "y", "continue")
        assert (tmp_path / "log").read_text() == "oldnew"


async def test_tabs_and_the_key_bar_can_be_clicked():
    async with workbench(VAL) as user:
        bar = user.screen.key_bar
        await click(user, bar, bar.text.index("F6"), 0)
        assert user.model.snapshot.status == "stopped"
        await click(user, "value", user.sees("value").index("Heap"), 0)
        assert "heap" in user.model.panes and "value" not in user.model.panes
        await click(user, bar, bar.text.index("F1"), 0)
        assert "help" in user.model.panes
        await user.press("n", "enter")
        assert "help" not in user.model.panes
