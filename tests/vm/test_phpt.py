"""Each `.phpt` file prints what PHP prints, and every count is right before every opline."""

import phpt
import pytest
from support import run_php


@pytest.mark.parametrize("case", phpt.collect(), ids=lambda case: case.name)
def test_phpt(case, tmp_path):
    assert run_php(tmp_path, case.code, "--recount", *case.options).strip() == case.expected
