"""The panes draw what they are sent, also by an engine that lacks what the built-in one has."""

import pytest
from phps import on_one_php

from zdbg.debugger.views.data import Bucket, Picture, Source, Struct, Table
from zdbg.php.structs import Member
from zdbg.ui.workbench.layouts import LAYOUTS
from zdbg.ui.workbench.styled_text import plain
from zdbg.ui.workbench.value_drawing import draw_value

SCRIPT = "<?php\n$a = [1, 2];\necho $a[0];"
NO_LINES = Source(("", 0), "", "", [], function="zif_count")


def alter_snapshots(user, change):
    show = user.model._show
    user.model._show = lambda snapshot: show(change(snapshot))


@pytest.mark.parametrize("engine", [None, NO_LINES])
@pytest.mark.parametrize("variables", [[], [Member(f"local{n}", "0x7f00") for n in range(9)]])
async def test_an_engine_without_source(debugging, engine, variables):
    def change(snapshot):
        frames = [f._replace(where="") if f.level == "engine" else f for f in snapshot.frames]
        return snapshot._replace(engine=engine, locals=variables, frames=frames)

    async with debugging(SCRIPT) as user:
        alter_snapshots(user, change)
        await user.enter("b ZEND_ECHO", "r", "focus handler")
        assert "There is no source" in user.sees("handler")
        assert all(variable.name in user.sees("handler") for variable in variables)
        assert ("zif_count" in user.screen.status.text) == (engine is not None)
        assert "ZEND_ECHO_SPEC" in user.sees("stack")
        said = user.sees("cmd")
        for key in ("down", "end", "right", "f9"):
            user.screen.press(key)
        await user.click(user.screen.panes["handler"], 1, 1)
        assert user.sees("cmd") == said
        for size in ((40, 10), (80, 24)):
            await user.pilot.resize_terminal(*size)
            await user.enter(*(f"layout {name}" for name in LAYOUTS), "focus handler")
            assert "There is no source" in user.sees("handler")


@on_one_php
@pytest.mark.parametrize("has_headers", [True, False])
async def test_a_real_handler_is_told_in_words(debugging, has_headers):
    def without_source(snapshot):
        engine = snapshot.engine and snapshot.engine._replace(version=("", 0), lines=[])
        return snapshot._replace(engine=engine)

    async with debugging(SCRIPT) as user:
        if not has_headers:
            alter_snapshots(user, without_source)
        await user.enter("b ZEND_FETCH_DIM_R", "r", "focus handler")
        assert "Reads op1[op2]" in user.sees("handler")
        assert "op1 is $a, a variable: IS_ARRAY [1, 2]" in user.sees("handler")


async def test_an_opline_whose_handler_has_no_name(debugging):
    def change(snapshot):
        (stop,), opline = snapshot.stops, snapshot.opline._replace(handler="")
        stop = stop._replace(spots=[spot._replace(function="") for spot in stop.spots])
        return snapshot._replace(engine=None, opline=opline, stops=[stop])

    async with debugging(SCRIPT) as user:
        await user.enter("b 2", "r")
        alter_snapshots(user, change)
        await user.enter("n", "stepi")
        assert user.screen.status.text.count("›") == 1
        assert user.sees("asm").count("●") == 1


def test_a_packed_array_of_bare_zvals_has_no_buckets():
    elements = [Bucket(0, "0", "IS_LONG (4)", "7"), Bucket(1, "")]
    array = Struct("zend_array", 0x10, [], table=Table(True, 2, 8, elements, None, False))
    picture = Picture((), "$a", 0x20, [0] * 16, [], [array])
    text = "\n".join(map(plain, draw_value(picture, 80)))
    assert "index zval\n│      0 IS_LONG (4)   7\n│      1 ░░░ hole" in text
    assert "bucket " not in text and "bucket's" not in text


def test_a_zval_is_divided_as_the_engine_says():
    picture = Picture((), "$a", 0x20, [1, 2, None], [], [], (("low", 2), ("hi", 1)))
    assert plain(draw_value(picture, 40)[1]) == "│0102│··│"
