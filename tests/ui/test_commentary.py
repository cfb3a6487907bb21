import re
from pathlib import Path

import pytest

from zdbg.debugger.tours import samples
from zdbg.headless import workbench


def words(text):
    return "".join(text.replace("`", "").split())


def comments_by_step(path):
    text = re.sub(r"(?m)^# (engine|script):.*\n", "", Path(path).read_text()).partition("\n")[2]
    return [re.findall(r"(?m)^# (?:predict:)?(.*)", step) for step in text.strip().split("\n\n")]


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.name)
async def test_each_steps_commentary_is_on_screen_at_80x24(sample, request):
    if "# engine: php" in Path(sample.tour).read_text():
        if request.getfixturevalue("one_php").version < (8, 0):
            pytest.skip("the tour needs PHP 8")
    async with workbench(size=(80, 24)) as user:
        for number, comments in enumerate(comments_by_step(sample.tour)):
            await user.enter("" if number else f"tour {sample.name}")
            while user.model.prompt.kind == "prediction":
                assert "Predict:" in user.sees("tour")
                await user.enter("")
            assert f"Step {number + 1} of" in user.sees("tour")
            assert all(words(it) in words(user.sees("tour")) for it in comments)
            assert user.screen.console.area.height >= 7


@pytest.mark.parametrize("size", [(40, 10), (80, 24), (200, 50)])
async def test_it_stays_through_ones_own_commands_until_the_tour_is_closed(tmp_path, size):
    (tmp_path / "own.php").write_text("<?php\n$a = 41;\n$a++;\necho $a;")
    said = "[b]加一[/b]\x1b[2J ` is"
    (tmp_path / "own.gdb").write_text(f"# T\n# {said}\nb 4\nr\n# predict: $a?\np $a\n\n# Bye\nc\n")
    async with workbench(size=size) as user:
        await user.enter("tour own.gdb")
        assert "Predict: $a?" in user.sees("tour") and user.model.snapshot.php.line == 4
        await user.enter("forty-two", "help", "layout heap")
        assert "[b]加一[/b]^[[2J ` is" in user.sees("tour") and "forty-two" in user.sees("tour")
        await user.enter("tour next")
        assert "Bye" in user.sees("tour") and "加一" not in user.sees("tour")
        await user.enter("")
        assert user.screen.commentary.area is None
