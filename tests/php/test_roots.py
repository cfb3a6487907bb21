"""What keeps a value alive, at moments when that is not plain."""

import pytest
from support import debug


def test_statics_are_not_garbage(tmp_path):
    code = """<?php
class Registry { public static $items = []; }
function keep($it) { static $kept; $kept = $it; }
$o = new stdClass; Registry::$items[] = $o;
$o = new Registry; keep($o);
unset($o);
echo 1;"""
    heap = debug(tmp_path, code, "break 7", "run", "info heap")[-1]
    assert "Registry::$items[0]" in heap and "$kept" in heap and heap.endswith("No garbage.\n")


@pytest.mark.parametrize(
    ("value", "copier"),
    [("range(1, 3)", "zend_array_dup"), ("str_repeat('a', 3)", "zend_string_init")],
)
def test_a_separation_under_way_is_no_wrong_count(tmp_path, value, copier):
    code = f"<?php\n$a = {value};\n$b = $a;\n$b[1] = 'b';"
    commands = "break 4", "run", f"break {copier}", "continue", "holders $b", "info heap"
    *_, holders, heap = debug(tmp_path, code, *commands)
    assert "refcount 1" in holders and "a separation is under way" in holders
    assert "do not add up" not in heap
