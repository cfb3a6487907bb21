"""What `php` meets only in a real PHP: its heap, its extensions, and stops in its own code."""

import random
import re
from pathlib import Path

import pytest
from phps import on_each_php, opcache_options, require_extensions
from support import debug

pytestmark = on_each_php

CHANGE, REFUSAL = "history will start anew", "The past cannot be changed"

SCRIPT = r"""<?php
class Base { protected $shared = 'p'; private $own = 'base'; static $seen = []; }
class Box extends Base {
    const LIMIT = MOST * 2, NAMES = ['a' => self::LIMIT];
    private array $stack = [1];
    private bool $busy = false;
    static $level = self::LIMIT;
    function peek() { $this->busy = true; $all = $this->stack; $this->busy = false; return $all; }
    function quiet() { set_error_handler('strlen'); $old = ini_set('precision', '3');
        ini_set('precision', $old); restore_error_handler(); return @$nothing; }
    static function count() { static $calls = 0; return $calls; }
    static function bump() { static $calls = 0; return ++$calls; }
    function open($key, $n = 1.5) {
        $local = "$key!";
        return $local;
    }
}
define('MOST', 4);
spl_autoload_register(function ($name) { $GLOBALS['asked'][] = $name; @include "$name.php"; });
$asked = []; $box = new Box; $ratio = 1.0; $big = range(1, 200000); $text = str_repeat('ab', 9);
$map = ['a' => [1, 2], 'b' => new stdClass]; $date = new DateTime('2020-01-02 UTC');
$list = new ArrayObject([1, 2]); $cursor = new ArrayIterator([1, 2]); $cursor->rewind();
$set = new SplObjectStorage; $set[$box] = 1; $queue = new SplQueue; $hash = hash_init('md5');
$n = 0; $counter = function () use (&$n) { return ++$n; }; $same = fn ($x) => $box->peek();
$next = function () { static $i = 0; return ++$i; }; is_file(__FILE__); echo @$undefined;
$box->open('k');
echo "end $ratio\n";
"""
MONEY = "<?php class Money { const ZERO = 0; static function of($n) { return $n * 100; } }"
LOOKS = {
    "$box->peek()": "[1]",
    "$box->quiet()": "null",
    "[Box::NAMES, Box::$level, Box::count()]": '[["a" => 8], 8, 0]',
    "Money::of(2) + Money::ZERO": "200",
    "array_sum($big) > count($map, 1)": "true",
    "$date->format('y') . (new DateTime('2001-01-01 Asia/Tokyo'))->format('y')": '"2001"',
    "(clone $date)->modify('+1 day')->format('d')": '"03"',
    "[iterator_to_array($list), $list[1], count($set), $cursor->key()]": "[[1, 2], 2, 1, 0]",
    "$same(1)": "[1]",
    "strlen(serialize([$box, $map, $date, $list])) > 9": "true",
    "(new ReflectionClass($box))->getShortName()": '"Box"',
    "(new class { function f() { return 3; } })->f()": "3",
    "[is_dir('.'), glob('M*'), getmypid() > 0, usleep(5)]": '[true, ["Money.php"], true, null]',
    "file_put_contents('php://stdout', '')": "0",
    "foreach ($map as $key => $_) unset($key, $_); echo $map['a'][] ?? 1;": "Cannot use []",
    "preg_replace('/(a)(?<x>b)/', '$2', $text)": '"bbbbbbbbb"',
    "$ratio = 1.0": "1.0",
    "1 +": "PHP Parse error: syntax error",
}
CHANGES = [
    ("$ratio = 2.0", "$ratio", "2.0"),
    ("$big[150000] += 1 << 32", "$big[150000]", "4295117297"),
    ("$text = str_repeat('cd', 9)", "$text[0]", '"c"'),
    ("$map['b']->x = null", "count((array) $map['b'])", "1"),
    ("$map['a'][1] = 3", "$map['a']", "[1, 3]"),
    ("Box::$level++", "Box::$level", "9"),
    ("Box::$seen[] = 1", "Base::$seen", "[1]"),
    ("Box::bump()", "Box::bump()", "2"),
    ("$date->modify('+1 day')", "$date->format('d')", '"03"'),
    ("$list[0] = 7", "$list[0]", "7"),
    ("$cursor->next()", "$cursor->key()", "1"),
    ("$set[$box] = 2", "$set[$box]", "2"),
    ("$queue[] = 1", "count($queue)", "1"),
    ("hash_update($hash, 'a')", "hash_final(hash_copy($hash)) == md5('a')", "true"),
    ("$counter()", "$n", "1"),
    ("$next()", "$next()", "2"),
    ("$n = Money::of(1)", "$asked", '["Money"]'),
    ("class Late {}", "class_exists('Late', false)", "true"),
    ("error_reporting(5)", "error_reporting()", "5"),
    ("register_shutdown_function('printf', 'bye')", "1", "1"),
]


@pytest.fixture
def shown(tmp_path):
    (tmp_path / "Money.php").write_text(MONEY)
    return lambda *commands, script=SCRIPT: [
        it.removeprefix("\n") for it in debug(tmp_path, script, *commands)
    ]


def looks(codes):
    return [f"php {code}" for code in codes]


def test_looking_works_in_the_past(shown):
    *answers, end = shown("b 27", "run", "reverse-next", *looks(LOOKS), "delete", "continue")[3:]
    for (code, wanted), answer in zip(LOOKS.items(), answers, strict=False):
        assert wanted in answer and REFUSAL not in answer, code
    assert end.startswith("end 1\n")


def test_each_change_is_seen(shown):
    commands = looks(it for code, ask, _ in CHANGES for it in (code, ask))
    *answers, end = shown("tbreak 27", "run", *commands, "continue")[2:]
    assert [it.splitlines()[-1] for it in answers[1::2]] == [wanted for *_, wanted in CHANGES]
    assert end.startswith("end 2\nbye[")


def test_a_change_in_the_past_is_refused(shown, tmp_path):
    codes = "$ratio = 3", "echo 'no'; touch('touched');", "mt_rand()"
    *answers, end = shown("tbreak 27", "run", "reverse-next", *looks(codes), "continue")[3:]
    assert all(it.startswith(REFUSAL) for it in answers) and end.startswith("end 1\n")
    assert not (tmp_path / "touched").exists()


def test_it_has_the_frames_variables_and_scope(shown):
    codes = "[$key, $n, $this->stack, $this->shared, static::class]", "$local = 'mine'"
    inner, _, left, _, outer = shown(
        "b 15", "run", *looks(codes), "p $local", "up", "php [isset($local), $ratio]"
    )[2:]
    assert inner == '["k", 1.5, [1], "p", "Box"]\n' and '"mine"' in left
    assert outer.startswith("[false, 1")


def test_before_the_run_and_after_it(shown, tmp_path):
    codes = "PHP_MAJOR_VERSION > 6", "echo file_get_contents('Money.php')[0];", "@touch('touched')"
    answers = shown(*looks(codes), "run", *looks(codes))
    assert answers[:3] == answers[4:] == ["true\n", "<\n", "false\n"]
    assert not (tmp_path / "touched").exists()


def test_breakpoints_reach_a_file_that_the_code_has_loaded(shown):
    script = "<?php\n$a = 1;\necho Money::of(3);"
    commands = "b Money::of", "b 3", "run", "php require 'Money.php';", "continue"
    assert (
        "Breakpoint 1, Money::of"
        in shown("set breakpoint pending on", *commands, script=script)[-1]
    )


def test_an_open_file_is_where_it_was_after_a_fatal_error(shown):
    script = "<?php\n$f = fopen(__FILE__, 'r');\necho fgets($f);"
    codes = "stream_get_meta_data($f)['mode']", "fgets($f); class Exception {}"
    mode, _, end = shown("b 3", "run", *looks(codes), "continue", script=script)[2:]
    assert mode == '"r"\n' and end.startswith("<?php\n[")


def memory_of(pid):
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            start, end = (int(it, 16) for it in line.split()[0].split("-"))
            if line.split()[1] == "rw-p":
                memory.seek(start)
                yield start, memory.read(end - start)


def test_looking_leaves_every_byte_as_it_was(client, tmp_path):
    (tmp_path / "Money.php").write_text(MONEY)
    chance, zdbg = random.Random(1), client(SCRIPT)
    zdbg("tbreak 26", "run")
    pid = int(zdbg("php getmypid()"))
    codes = [*LOOKS, "$n++; exit;", "$big = 1; throw new Exception;", "$n++; class Box {}"]
    for _ in range(4):
        zdbg(f"stepi {chance.randint(1, 3)}")
        before, history = dict(memory_of(pid)), zdbg("info record")
        for code in chance.sample(codes, 4):
            assert CHANGE not in zdbg(f"php {code}"), code
        zdbg("explain", "call zend_get_executed_lineno()")
        assert dict(memory_of(pid)) == before and zdbg("info record") == history


STOPS = r"""<?php
function deep() { return array_map('deep', [1]); }
$a = range(1, 3); $b = $a; $n = 1;
$b[] = 4;
usort($b, fn ($x, $y) => $y <=> $x);
try { throw new Exception('own'); } catch (Exception $e) { echo $e->getMessage(); }
echo " $n ", implode($b), "\n";
"""


@pytest.mark.parametrize("stop", ["b zend_array_dup", "b usort", "catch throw", "b ZEND_ECHO"])
def test_it_works_inside_the_engine(shown, stop):
    commands = "php $a", "php 1 % 0", "php $n = 7", "php touch('x'); class Exception {}"
    look, failure, _, fatal, _, end = shown(
        "tbreak 4", "run", stop, "continue", *commands, "delete", "continue", script=STOPS
    )[4:]
    assert look == "[1, 2, 3]\n" and "Uncaught DivisionByZeroError" in failure
    assert "values are as they were" in fatal and end.startswith("own 7 4321\n[")


def test_it_will_not_pull_an_operand_from_under_a_handler(shown):
    commands = "b zend_array_dup", "continue", "php $a = $b = null", "delete", "continue"
    refusal, _, end = shown("tbreak 4", "run", *commands, script=STOPS)[4:]
    assert "a value that the engine is using" in refusal and end.startswith("own 1 4321\n[")


def test_a_crash_of_the_code_and_of_the_script(shown, engine):
    if engine.version >= (8, 3):
        pytest.skip("PHP checks its stack")
    codes = "deep()", "touch('x'); $n = 5; deep();", "$n"
    commands = "tbreak 4", "run", *looks(codes), "continue", "php $GLOBALS['n'] + 1"
    first, second, value, end, after = shown(*commands, script=STOPS + "deep();")[2:]
    assert "signal SIGSEGV" in first and "signal SIGSEGV" in second and value == "1\n"
    assert end.startswith("own 1 4321\n") and "SIGSEGV" in end and after == "2\n"


def test_it_works_in_a_system_call_and_ctrl_c_ends_one(client):
    zdbg = client("<?php\n$n = 1; echo 'asleep';\nwhile ($n == 1) sleep(1);\necho \"woke $n\";")
    zdbg.send("run")
    zdbg.read(until=b"asleep")
    zdbg.interrupt()
    assert zdbg("php $n + 1") == "2\n"
    for first in "", "touch('touched');":
        zdbg.send(f"php {first} $n = 3; echo 'going'; sleep(500);")
        zdbg.read(until=b"going")
        assert zdbg.interrupt().endswith("Quit\n")
    assert "woke 5" in zdbg("php $n = 5", "continue")


def test_fibers_and_enums(shown, engine):
    engine.needs(8, 1)
    script = """<?php
enum Suit: string { case Hearts = 'h'; case Spades = 's'; }
$fiber = new Fiber(function ($n) {
    echo Fiber::suspend($n);
});
$fiber->resume($fiber->start(1) + 1);"""
    own = "(new Fiber(fn () => Fiber::suspend(4)))->start()"
    codes = "Suit::from('s')->name . count(Suit::cases())", own, "Fiber::suspend()"
    *answers, refusal, end = shown("tbreak 4", "run", *looks(codes), "continue", script=script)[2:]
    assert answers == ['"Spades2"\n', "4\n"] and "cannot suspend" in refusal
    assert end.startswith("2[")


@pytest.mark.parametrize(
    ("extension", "making", "look", "change"),
    [
        (
            "dom",
            "new DOMDocument; $o->loadXML('<a>1</a>')",
            "$o->textContent",
            "$o->firstChild->nodeValue = 2",
        ),
        (
            "pdo_sqlite",
            "new PDO('sqlite::memory:'); $o->exec('create table t (a)')",
            "$o->query('select count(*) + 1 from t')->fetchColumn()",
            "$o->exec('insert into t values (1)')",
        ),
    ],
)
def test_a_change_inside_a_library_is_seen(shown, engine, extension, making, look, change):
    require_extensions(engine.php, extension)
    commands = "b 3", "run", *looks([change, look])
    changed, seen = shown(*commands, script=f"<?php\n$o = {making};\necho 1;")[2:]
    assert CHANGE in changed and re.search(r'2"?\n$', seen)


def test_with_opcache(client, engine, tmp_path):
    (tmp_path / "Money.php").write_text(MONEY)
    options = opcache_options(engine.php)
    zdbg = client(SCRIPT, *options)
    zdbg("tbreak 27", "run", "reverse-next")
    for code in list(LOOKS)[:4]:
        assert zdbg(f"php {code}").strip() == LOOKS[code]
    zdbg("record goto end")
    assert zdbg("php Box::$level++", "php Box::bump()", "php Box::$level") == "9\n"
