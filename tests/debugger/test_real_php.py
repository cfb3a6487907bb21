"""Stops on a real PHP: its syntax, its optimiser, and its engine without source."""

import re

import pytest
from phps import on_each_php, on_one_php, opcache_options, require_extensions, run_plain
from support import debug, text, write_script, zdbg

MODERN = """<?php
enum Suit {
    case Hearts;
    case Spades;
    function label(): string {
        return match ($this) {
            self::Hearts => 'hearts',
            self::Spades => 'spades',
        };
    }
}
function area(int $w, int $h = 2, int $d = 3): int {
    return $w * $h;
}
$double = fn($x) =>
    $x * 2;
$r = area(
    h: $double(2),
    w: 3,
);
echo Suit::Spades->label();
"""

FIBER = """<?php
function work(int $x) {
    $y = Fiber::suspend($x + 1);
    echo $y;
    return 5;
}
$fiber = new Fiber('work');
$got = $fiber->start(1);
echo $got;
$fiber->resume(7);
echo "end";
"""

HOOKS = """<?php
class Box {
    public int $size = 1 {
        get {
            return $this->size * 2;
        }
        set(int $value) {
            $this->size = $value + 1;
        }
    }
}
$box = new Box;
$box->size = 4;
echo $box->size;
"""

SORTING = """<?php
function order(array $list) {
    $list[] = 0;
    usort($list, function ($a, $b) {
        return $a <=> $b;
    });
    return $list[0];
}
$list = range(3, 1);
$least = order($list);
echo $least;
"""


def stops(*printed):
    return [int(number) for number in re.findall(r"(?m)(?:^|(?<=[a-z]))(\d+)\t", "".join(printed))]


@on_each_php
def test_steps_through_enums_match_arrow_functions_and_named_arguments(client, engine):
    engine.needs(8, 1)
    zdbg = client(MODERN)
    zdbg("tbreak 18", "break area", "break Suit::label", "run")
    assert "($x=2) at test.php:16" in zdbg("step")
    assert zdbg("finish").endswith("Value returned is $1 = 4\n")
    assert "Breakpoint 2, area ($w=3, $h=4, $d=3) at test.php:13" in zdbg("continue")
    assert zdbg("bt").endswith(
        "#1  {main} () at test.php:17\n" if engine.version > (8, 1) else "\n"
    )
    assert "Breakpoint 3, Suit::label () at test.php:6" in zdbg("continue")
    assert zdbg("finish").endswith('Value returned is $2 = "spades"\n')
    assert zdbg("rc", "rc", "info args") == "$w = 3\n$h = 4\n$d = 3\n"


@on_each_php
def test_next_stays_in_a_fiber_and_step_follows_the_switches(client, engine):
    engine.needs(8, 1)
    zdbg = client(FIBER)
    zdbg("tbreak work", "run")
    assert [line.split()[1] for line in zdbg("bt").splitlines()] == [
        "work",
        "Fiber::start",
        "{main}",
    ]
    assert zdbg("next") == "24\t    echo $y;\n"
    assert zdbg("finish").endswith('11\techo "end";\nValue returned is $1 = 5\n')
    zdbg("tbreak 8", "run")
    assert stops(*map(zdbg, ["step", "step", "step", "step"])) == [3, 9, 210, 3]
    assert stops(*map(zdbg, ["reverse-step"] * 3)) == [10, 9, 3]
    zdbg("tbreak 8", "run")
    assert stops(zdbg("next", "next")) == [210]
    assert zdbg("next").startswith('711\techo "end"')


@on_each_php
def test_property_hooks_are_functions(client, engine):
    engine.needs(8, 4)
    zdbg = client(HOOKS)
    zdbg("break 8", "break Box::$size::get")
    assert "Box::$size::set ($value=4) at test.php:8" in zdbg("run")
    assert "Breakpoint 2, Box::$size::get () at test.php:5" in zdbg("continue")
    assert zdbg("finish").endswith("Value returned is $1 = 10\n")


@on_each_php
def test_every_breakpoint_that_is_set_is_hit(tmp_path):
    """Some oplines never begin: a row of `global`, defaults, and the jump after a comparison."""
    code = """<?php
function f($a,
    $b = PHP_EOL,
    $c = M_PI) {
    global $x;
    global $y;
    if ($a <
        2
    ) {
        $x[$a] =
            $b;
    }
    do {
        $a++;
    } while (
        $a < 2
    );
}
f(1);
"""
    *_, listed = debug(
        tmp_path, code, *(f'dprintf {n},""' for n in range(2, 20)), "run", "info breakpoints"
    )
    assert listed.count("already hit") == 18


@on_each_php
@pytest.mark.parametrize("statement", ["$a = $text . 1;", "$a[0] .= $text;"])
def test_next_sees_an_exception_from_a_callback_in_mid_opline(tmp_path, statement):
    code = f"""<?php
class Text {{ function __toString() {{ throw new Error; }} }}
$text = new Text; $a = [''];
try {{
    {statement}
    echo 'not here';
}} catch (Error $e) {{
    echo 'caught';
}}
"""
    assert stops(*debug(tmp_path, code, "break 5", "run", "next", "next")) == [5, 7, 8]


@on_each_php
def test_an_opcode_is_told_from_those_that_share_its_handlers(tmp_path):
    code = "<?php\nclass A { static $n = 0; }\n++A::$n;\n--A::$n;\n++A::$n;\n"
    commands = "break ZEND_PRE_DEC_STATIC_PROP", "break ZEND_PRE_INC_STATIC_PROP_SPEC_HANDLER"
    *_, both, _, down, end = debug(
        tmp_path, code, *commands, "run", "continue", "info breakpoints", "delete 2", "run", "c"
    )
    assert re.findall(r"hit (\d)", both) == ["1", "2"]
    assert "=> test.php:4" in down and "exited normally" in end


@on_each_php
def test_the_recipe_of_the_articles(tmp_path):
    code = "<?php\n$a = 10;\necho $a;\n"
    commands = "b ZEND_ECHO_SPEC_CV_HANDLER", "r", "n", "p z->u1.v.type", "ni", "reverse-finish"
    _, stop, stayed, shown, after, back = debug(tmp_path, code, *commands)
    assert "Breakpoint 1, ZEND_ECHO_SPEC_CV_HANDLER (" in stop and "`ni` runs the opline" in stayed
    assert shown.startswith("$1 = 4 '\\004'") and "ZEND_RETURN_SPEC_CONST_HANDLER" in after
    assert "ZEND_ECHO_SPEC_CV_HANDLER" in back


@on_each_php
def test_breakpoints_in_an_engine_function_and_a_built_in(client):
    zdbg = client(SORTING)
    zdbg("tbreak order", "run", "break zend_array_dup", "break usort")
    assert "=> test.php:3" in zdbg("continue")
    assert zdbg("p source->nNumOfElements") == "$1 = 3\n"
    assert re.search(r"Value returned is \$2 = \(\w+ \*\) 0x", zdbg("finish"))
    assert zdbg("p $2->nNumOfElements") == "$3 = 3\n"
    assert "Breakpoint 2, zend_array_dup (" in zdbg("rc")
    assert "ZEND_ASSIGN_DIM_SPEC" in zdbg("reverse-finish")
    assert "Breakpoint 3, zif_usort (" in zdbg("delete 2", "continue")
    assert zdbg("level php", "bt").startswith("#0  order (")
    assert zdbg.lines("next", "until") == [7, 11]
    assert "Breakpoint 3, zif_usort (" in zdbg("rc")
    assert "=> test.php:5" in zdbg("advance 5") + zdbg("level engine")


@on_each_php
def test_stops_in_optimised_code(client, engine):
    code = """<?php
function total(int $count) {
    $unused = 6 * 7;
    $sum = 0;
    for ($i = 0; $i < $count; $i++) {
        $sum += $i;
    }
    return $sum;
}
echo total($argc + 3);
"""
    zdbg = client(code, *opcache_options(engine.php))
    assert "line 3 has no code" in zdbg("break 3")
    assert "total ($count=4) at test.php:4" in zdbg("run")
    assert zdbg("break 6 if $i == 2", "continue", "info locals") == "$sum = 1\n$i = 2\n"
    assert "_LONG" in zdbg("tbreak ZEND_PRE_INC", "continue")
    assert zdbg("level php", "finish").endswith("Value returned is $1 = 6\n")
    assert zdbg("rc", "info locals") == "$sum = 1\n$i = 2\n"
    zdbg("delete")
    assert zdbg.lines("reverse-next", "reverse-next", "until", "until") == [5, 6, 5, 8]


@on_one_php
def test_breakpoints_go_from_one_engine_to_the_other(client, engine):
    zdbg = client(SORTING)
    zdbg("break order", "break ZEND_ECHO", "catch throw", "run", "p 41")
    for target, name in ("builtin", "7.0"), (f"php {engine.php.path}", engine.php.release):
        zdbg(f"target {target}")
        assert name in zdbg("info target") and len(zdbg.processes()) == 2
        assert "Breakpoint 1, order ($list=[3, 2, 1]) at test.php:3" in zdbg("run")
        assert "Breakpoint 2, ZEND_ECHO_SPEC_CV_HANDLER" in zdbg("continue")
        assert "Breakpoint 1, order" in zdbg("rc")
    assert "is not on the PATH" in zdbg("target php no-such-php")
    assert zdbg("p $1 + 1") == "$2 = 42\n" and zdbg.lines("next") == [4]


def test_the_init_file_may_choose_the_engine(tmp_path, monkeypatch, one_php):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "zdbg").mkdir()
    (tmp_path / "zdbg/init").write_text(f"target php {one_php.path}\n")
    script = write_script(tmp_path, "<?php echo PHP_VERSION;")
    assert text(zdbg("-batch", "-ex", "run", script), tmp_path).startswith(one_php.release)


@on_each_php
def test_code_from_the_command_line_and_from_eval(client):
    zdbg = client(None)
    zdbg("break twice")
    code = """eval("function twice(\\$n) {\\n return 2 * \\$n; }"); echo twice(4);"""
    assert "twice ($n=4) at Command line code(1) : eval()'d code:2" in zdbg(f"run -r '{code}'")
    assert "Value returned is $1 = 8" in zdbg("finish")
    assert "Breakpoint 1, twice" in zdbg("continue", "rc")


@on_one_php
def test_a_file_in_a_phar_has_its_source(client, engine, tmp_path):
    require_extensions(engine.php, "phar")
    (tmp_path / "lib.php").write_text("<?php\nfunction f($x) {\n $y = $x;\n echo $y;\n}\n")
    packing = "(new Phar('lib.phar'))->addFile('lib.php', 'src/inner.php');"
    run_plain(engine.php, "-d", "phar.readonly=0", "-r", packing, cwd=tmp_path)
    zdbg = client("<?php\nrequire 'phar://' . __DIR__ . '/lib.phar/src/inner.php';\nf(3);")
    assert zdbg("break f", "run").endswith("lib.phar/src/inner.php:3\n3\t $y = $x;\n")
    assert zdbg("break inner.php:4", "continue").endswith("4\t echo $y;\n")


@on_each_php
def test_breakpoints_among_many_files(client, tmp_path):
    """A trait's method may be renamed elsewhere, and a closure outlives its file."""
    files = {
        "counts": "trait Counts { function count() {\n return 1; } }",
        "base": "class Base { function size() {\n return 2; } }",
        "cart": "class Cart extends Base { use Counts { count as tally; } }",
        "closure": "return function () {\n return 3;\n};",
    }
    files |= {f"other{n}": f"class Other{n} {{ function size() {{}} }}" for n in range(30)}
    for name, code in files.items():
        (tmp_path / f"{name}.php").write_text(f"<?php {code}")
    loading = "".join(f"${name} = require '{name}.php';" for name in files)
    zdbg = client(f"<?php {loading}\n$cart = new Cart;\n$cart->tally(); $cart->size(); $closure();")
    zdbg("break 2", "run", "break Cart::tally", "break Cart::size", "break closure.php:2")
    places = ["counts.php:2", "base.php:2", "closure.php:2"]
    assert all(f"at {place}\n" in zdbg("continue") for place in places)
    assert "exited normally" in zdbg("continue")
    assert all(f"at {place}\n" in zdbg("rc") for place in reversed(places))


@on_each_php
def test_a_breakpoint_does_not_pass_to_the_code_that_takes_its_memory(client, tmp_path):
    for name in "abcd":
        (tmp_path / f"{name}.php").write_text("<?php\nf();\n$x = 1;\n$x = 2;\n")
    zdbg = client("<?php function f() {}\nforeach (['a', 'b', 'c', 'd'] as $n) require \"$n.php\";")
    zdbg("break a.php:3", *(f"break {name}.php:2" for name in "bcd"), "run")
    for name in "bcd":
        assert f"at {name}.php:2" in zdbg("continue")
        assert zdbg("next") == "3\t$x = 1;\n"
