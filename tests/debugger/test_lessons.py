import os

import pytest
import support
from phps import on_both_engines, on_one_php
from support import zdbg

CODE = "<?php\n$a = 41;\n$a++;\necho $a, $argv[1] ?? '', \"\\n\";\n"


@pytest.fixture
def typed(tmp_path):
    (tmp_path / "own.php").write_text(CODE)

    def session(*lines, arguments=(), env=None):
        stdin = "".join(f"{line}\n" for line in lines).encode()
        done = zdbg("-nx", "-q", *support.ENGINE, *arguments, cwd=tmp_path, stdin=stdin, env=env)
        return done.stdout.decode().split("(zdbg) ")[1:]

    return session


def test_a_lesson_as_windows_saves_it_with_a_block_and_a_question(tmp_path, typed):
    lesson = (
        "\ufeff# Mine\ndefine twice\n\np $arg0 * 2\nend\nb 4\nr\n\n\n# predict: And?\ntwice $a\n"
    )
    (tmp_path / "own.gdb").write_bytes(lesson.replace("\n", "\r\n").encode())
    first, second, *_ = typed("tour own.gdb", "", "84")
    assert first.startswith("Tour own.gdb: Mine\n") and "[Step 1 of 2." in first
    assert "And?\nYour prediction, or just Enter: (tour) twice $a\n$1 = 84\n[End" in second


def test_a_step_goes_on_after_an_error(tmp_path, typed):
    (tmp_path / "own.gdb").write_text("nonsense\np 7\n")
    first, second, *_ = typed("tour own.gdb", "")
    assert "Undefined command" in first and "$1 = 7\n[End" in second


def test_lessons_that_cannot_be_played_leave_the_run_alone(tmp_path, typed):
    files = {"a": "p 1", "b": "# T\n", "c": "# T\n# engine: hhvm", "d": "tour d.gdb"}
    files["e"] = "# T\n# engine: php 99.0\n# script: own.php\np 1"
    for name, text in files.items():
        (tmp_path / f"{name}.gdb").write_text(text)
    tours = [f"tour {name}.gdb" for name in "abcdef"]
    _, *said, last, _ = typed("start", *tours, "next", arguments=["own.php"])
    starts = "a.php: No such", "no steps", "c.gdb:2", "d.gdb:1", "needs PHP 99.0", "f.gdb: No such"
    assert all(part in text for part, text in zip(starts, said, strict=True)), said
    assert "$a++" in last


@on_both_engines
def test_what_was_typed_plays_again(tmp_path, typed, engine):
    (tmp_path / "talk").mkdir()
    lines = ["# Stop.", "oops", "start own.php x", "# Go.", "n", ""]
    *_, listed, _, _ = typed(*lines, "c", "show commands", "save tour talk/one.gdb")
    assert listed.endswith("    5  n\n    6  n\n    7  c\n    8  show commands\n")
    head = f"# A tour of own.php\n# engine: {'php' if engine.php else 'builtin'}\n"
    steps = "\n# Stop.\nstart x\n\n# Go.\nn\nn\nc\n"
    saved = (tmp_path / "talk/one.gdb").read_text()
    assert saved == f"{head}# script: ../own.php\n{steps}"
    assert "42x\n" in typed("tour talk/one.gdb all")[0]


def test_a_block_is_saved_whole(tmp_path, typed):
    typed("b 2", "commands", "p 5", "end", "r", "save tour own.gdb", arguments=["own.php"])
    assert (tmp_path / "own.gdb").read_text().endswith("\nb 2\n\ncommands\n  p 5\nend\n\nr\n")


def test_saving_loses_no_file(tmp_path, typed):
    (tmp_path / "old.gdb").write_text("precious")
    saves = [f"save tour {name}" for name in ("old.gdb", "own.php", "no/such.gdb")]
    _, exists, script, folder, _ = typed("p 1", *saves, arguments=["own.php"])
    assert "left as it is" in exists and "is the script" in script and "No such file" in folder
    assert (tmp_path / "old.gdb").read_text() == "precious"
    assert sorted(os.listdir(tmp_path)) == ["old.gdb", "own.php"]


@on_one_php
def test_a_tour_chooses_its_engine(typed):
    _, tour, *_ = typed("start", "tour add all", arguments=["own.php"])
    assert "this tour runs on built-in PHP 7.0" in tour and "[End of the tour." in tour
