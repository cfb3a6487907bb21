"""The tables in recorded/ hold what gdb 13 printed on a debug build of PHP 7.0.12."""

import re
from pathlib import Path

import pytest
from looking import check
from support import debug

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", ["expressions", "structures"])
def test_commands_print_what_gdb_does(tmp_path, name):
    recording = HERE / "recorded" / name
    script = recording.with_suffix(".php").read_text()
    check(tmp_path, script, recording.with_suffix(".txt").read_text(encoding="utf-8"))


def test_every_struct_has_its_real_sizes_and_offsets(tmp_path):
    recording = (HERE / "recorded" / "layouts.txt").read_text()
    cases = [case.partition("\n") for case in re.split(r"(?m)^\(gdb\) ", recording)[1:]]
    printed = debug(tmp_path, "<?php", *(command for command, _, _ in cases))
    assert len(cases) == 34
    assert [text.strip() for text in printed] == [text.strip() for _, _, text in cases]
