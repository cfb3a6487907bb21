"""`zdbg --dump --php PATH`."""

import json
import os

from phps import opcache_options
from support import text, write_script, zdbg

CODE = """<?php
function f(int $a): int { $x = 3; if (false) echo "never"; return $a * $x; }
file_put_contents("ran", f(2));
"""


def dump(php, folder, code, *options):
    script = write_script(folder, code)
    env = {**os.environ, **php.environment}
    return zdbg("--dump", "--php", php.path, *options, script.name, cwd=folder, env=env)


def test_the_file_comes_first_and_is_not_run(php, tmp_path):
    main, function = text(dump(php, tmp_path, CODE), tmp_path).split("\n\n")
    assert main.startswith("main  test.php:1-") and '"file_put_contents"' in main
    assert function.startswith("f()  test.php:2-2\nvariables: $a $x;") and '"never"' in function
    assert not (tmp_path / "ran").exists()


def test_the_optimiser_s_work_shows(php, tmp_path):
    shown = text(dump(php, tmp_path, CODE, *opcache_options(php)), tmp_path)
    assert "MUL" in shown and '"never"' not in shown


def test_json_has_a_line_for_each_op_array(php, tmp_path):
    main, function = map(json.loads, dump(php, tmp_path, CODE, "--json").stdout.splitlines())
    assert (main["function_name"], function["function_name"]) == (None, "f")
    assert {"type": 6, "value": "never"} in function["literals"]
    assert {"type": 4, "value": 3} in function["literals"]
    assert function["opcodes"][0]["handler"].startswith("ZEND_RECV")


def test_a_parse_error_is_php_s_own(one_php, tmp_path):
    done = dump(one_php, tmp_path, "<?php\necho 1 2;")
    assert done.returncode == 255 and "in test.php on line 2" in text(done, tmp_path)
