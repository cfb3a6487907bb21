"""Every function and class that zdbg promises exists, and takes references where PHP does."""

import json
import re
from pathlib import Path

from support import ROOT, run_php, write_script, zdbg

DATA = Path(__file__).parent / "data"
FUNCTIONS = dict(
    line.partition("\t")[::2] for line in (DATA / "functions.tsv").read_text().splitlines()
)
CLASSES = (DATA / "classes.txt").read_text().split()


def test_every_function_and_class_exists(tmp_path):
    script = f"""<?php
    foreach ({list(FUNCTIONS)} as $name) if (!function_exists($name)) echo "$name ";
    foreach ({CLASSES} as $name)
        if (!class_exists($name) && !interface_exists($name)) echo "$name ";
    echo "checked";
    """
    assert run_php(tmp_path, script) == "checked"


def test_arguments_are_passed_by_reference_where_php_does(tmp_path):
    """The list gives positions, and `...` after the last for all the rest."""
    names = [name for name in FUNCTIONS if name != "assert"]
    calls = "\n".join(f"{name}($a, $a, $a, $a, $a, $a);" for name in names)
    done = zdbg("--dump", "--json", write_script(tmp_path, f"<?php {calls}"))
    found = {name: [] for name in names}
    for opline in json.loads(done.stdout)["opcodes"]:
        if opline["handler"].startswith("ZEND_SEND_REF"):
            found[names[opline["lineno"] - 1]].append(opline["op2"])
    assert found == {name: positions(FUNCTIONS[name]) for name in names}


def positions(listed):
    numbers = [int(number) for number in re.findall(r"\d", listed)]
    return numbers + list(range(numbers[-1] + 1, 7)) if "..." in listed else numbers


def test_a_hashing_algorithm_that_is_left_out_gets_a_note(tmp_path):
    output = run_php(tmp_path, "<?php hash('whirlpool', ''); hash('made-up', '');")
    assert output.count("Unknown hashing algorithm") == 2
    assert re.findall("note: .*", output) == [
        "note: PHP has the hashing algorithm whirlpool, but zdbg does not provide it"
    ]


def test_no_function_that_exists_is_listed_as_missing(tmp_path):
    listed = re.findall(r"(\w+)\(\)", (ROOT / "zdbg/vm/runtime/core/missing_names.txt").read_text())
    script = f"<?php echo json_encode(array_filter({listed}, 'function_exists'));"
    assert run_php(tmp_path, script) == "[]"


def test_utf8_functions_convert_latin_1(tmp_path):
    """The recorded PHP has no xml extension, so these cannot be .phpt tests."""
    script = (
        r"""<?php echo bin2hex(utf8_encode("a\xe9") . utf8_decode("a\xc3\xa9\xe2\x82\xac\xff"));"""
    )
    assert run_php(tmp_path, script) == "61c3a961e93f3f"


def test_resource_usage_tells_the_time_used(tmp_path):
    script = """<?php $usage = getrusage();
    var_dump($usage['ru_utime.tv_sec'] + $usage['ru_utime.tv_usec'] > 0, count($usage));"""
    assert run_php(tmp_path, script) == "bool(true)\nint(17)\n"
