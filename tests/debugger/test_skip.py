"""What `step` and `reverse-step` pass over."""

import pytest
from phps import on_both_engines, on_each_engine
from support import debug

SHOP = """<?php
spl_autoload_register(function ($class) {
    require __DIR__ . "/vendor/acme/src/$class.php";
});
function twice($n) {
    return add($n, $n);
}
function add($a, $b) {
    return $a + $b;
}
$log = new Log();
$x = add(twice(1), $log->size());
$y = array_map('twice', [1, 2]);
echo "done\\n";
"""
LOG = """<?php class Log {
    function __construct() {
        $this->lines = [];
    }
    function size() {
        return 0;
    }
    public $lines;
}"""


@pytest.fixture
def shop(client, tmp_path):
    (tmp_path / "vendor/acme/src").mkdir(parents=True)
    (tmp_path / "vendor/acme/src/Log.php").write_text(LOG)
    return client(SHOP)


def walk(zdbg, command, last):
    """The text of each line that is stopped at, up to one that holds `last`."""
    seen = []
    while not seen or last not in seen[-1]:
        assert len(seen) < 40, seen
        seen.append(zdbg(command).splitlines()[-1].partition("\t")[2].strip())
    return seen


@on_each_engine
def test_autoloaders_are_passed_over_both_ways_unless_that_is_turned_off(shop):
    shop("tbreak 11", "run")
    forwards = walk(shop, "step", "$x =")
    assert forwards[0] == "$this->lines = [];"
    assert not any("require" in line for line in forwards + walk(shop, "rs", "spl_auto"))
    shop("set skip-autoloaders off")
    assert any("require" in line for line in walk(shop, "step", "$x ="))
    assert any("require" in line for line in walk(shop, "rs", "spl_auto"))


@on_both_engines
def test_a_breakpoint_in_an_autoloader_stops_and_steps_go_on_there(shop):
    shop("tbreak 11", "run", "break 3")
    assert "require" in shop("step")
    assert shop.lines("step") == [4]


@on_both_engines
@pytest.mark.parametrize(
    ("skip", "hidden"),
    [
        ("twice", {"return add($n, $n);"}),
        ("-rfu ^(twice|add)$", {"return add($n, $n);", "return $a + $b;"}),
        ("function Log->size", {"return 0;"}),
        ("class log", {"return 0;", "$this->lines = [];"}),
        ("file Log.php", {"return 0;", "$this->lines = [];"}),
        ("-gfi vendor/*", {"return 0;", "$this->lines = [];"}),
        ("-gfi src/*.php -fu size", {"return 0;"}),
        ("-gfi vendor/*.php", set()),
    ],
)
def test_what_is_skipped_is_passed_over_both_ways(shop, skip, hidden):
    inner = {"return add($n, $n);", "return $a + $b;", "return 0;", "$this->lines = [];"}
    assert shop("tbreak 11", "run", f"skip {skip}").endswith(" will be skipped when stepping.\n")
    assert inner - set(walk(shop, "step", "done")) == hidden
    assert inner - set(walk(shop, "reverse-step", "spl_auto")) == hidden


@on_both_engines
def test_what_a_skipped_function_calls_is_passed_over_with_it(shop):
    shop("tbreak 13", "run", "skip twice")
    assert shop.lines("step", "reverse-step") == [14, 13]
    shop("skip disable 1")
    assert shop.lines("step", "step") == [6, 9]


def test_a_function_of_the_engine_is_skipped(client):
    zdbg = client("<?php\n$a = '1';\necho $a + 2;")
    zdbg("break ZEND_ADD", "run")
    steps = [zdbg("step") for _ in range(14)]
    assert any(step.startswith("add_function (") for step in steps)
    zdbg("skip add_function", "run")
    steps = [zdbg("step") for _ in range(14)]
    assert not any(step.startswith("add_function (") or "exited" in step for step in steps[:8])


def test_the_list_is_kept_as_in_gdb(tmp_path):
    said = debug(
        tmp_path,
        "<?php function f() {\n echo 1; }\nf();",
        *("skip", "skip -fi", "skip -x 1", "skip -rfu (", "skip -fu a -rfu b", "skip delete 7"),
        *("b f", "run", "skip", "skip file", "skip -gfi v/* -rfu ^A", "skip disable 2-3"),
        *("skip enable 3", "set notes off", "info skip", "skip delete", "info skip"),
    )
    assert [line.split(":")[0].strip() for line in said[:6]] == [
        "No default function now.",
        "Missing value for -fi option.",
        "Invalid skip option",
        "Invalid regexp",
        "Cannot specify both -function and -rfunction.",
        "No skiplist entries found with number 7.",
    ]
    assert said[10] == "Function(s) ^A in file(s) v/* will be skipped when stepping.\n"
    assert said[-3] == (
        "Num   Enb Glob File                 RE Function\n"
        "1     y      n <none>                n f\n"
        "2     n      n test.php              n <none>\n"
        "3     y      y v/*                   y ^A\n"
    )
    assert said[-1] == "Not skipping any files or functions.\n"
