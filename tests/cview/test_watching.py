"""Watched expressions follow pointers, derived fields and values that move or die."""

import re

import pytest
from looking import at_echo

SCRIPT = """<?php
$a = [1, 2]; $s = str_repeat("a", 3); $o = new stdClass;
echo $s;
$a[] = 3; $a[0] = 7; $a["k"] = 1; $a[0] = 8;
$s .= "b"; $s .= str_repeat("c", 40);
$t = $o; unset($t); unset($o);
"""


@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ("$a.value.arr->arData[0].val.value.lval", ["7", "8"]),
        ("-l $a.value.arr->nNumUsed", ["3", "4"]),
        ("-l $a.value.arr->u.flags", ["26"]),
        ("$s.value.str->len", ["4", "44"]),
        ("-l $o.value.obj->gc.refcount", ["2", "1", "0"]),
        ("$a.value.arr->nNumOfElements > 3", ["1"]),
    ],
)
def test_each_change_is_reported(tmp_path, expression, values):
    printed = at_echo(tmp_path, SCRIPT, f"watch {expression}", *["c"] * len(values))
    assert re.findall(r"New value = (\S+)", "\n".join(printed)) == values
