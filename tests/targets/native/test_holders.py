"""On a real PHP, the holders of each value add up to its refcount."""

import os
import random

import pytest
from phps import opcache_options
from targets.native.inspecting import SCRIPTS, at_echo, inspect, script

from zdbg.php.heap.census import Census
from zdbg.php.heap.report import Heap
from zdbg.php.holders import Holders
from zdbg.php.refcounts import holders_text
from zdbg.php.text import value_title

TWIG = "/usr/share/php/Twig/autoload.php"


@pytest.mark.parametrize("opcache", [False, True], ids=["plain", "opcache"])
@pytest.mark.parametrize("name", SCRIPTS)
def test_all_through_a_script(runs, php, name, opcache):
    it, chance = script(runs, php, name, opcache), random.Random(f"{php.version}{opcache}")
    for _ in it.steps():
        if chance.random() < 0.08:
            assert it.miscounted() == []
    assert runs.out == "done"


STATEMENTS = [
    *["$A = str_repeat('s', @);", "$A = [$B, 'k' . @ => $C];", "$A = $B;", "unset($A);"],
    *["$A = &$B;", "$A = [&$B];", "$A = new Node($B);", "$A = (object) ['p' => $B];"],
    "if (is_array($A)) $A[@] = $B;",
    "if (is_array($A)) unset($A[0]);",
    "if ($A instanceof Node) $A->next = $B;",
    "if ($A instanceof Node) $A->typed = [$B];",
    "if ($A instanceof Node) $B = &$A->next;",
    "if ($A instanceof Node) $B = get_object_vars($A);",
    "if ($A instanceof Node) $B = $A->bind($C);",
    "if ($A instanceof Node) $B = clone $A;",
    "if (is_object($A)) $B = WeakReference::create($A);",
    "if ($A instanceof Generator) $A->next();",
    "if ($A instanceof Closure) $B = $A();",
    *["$A = function () use ($B, &$C) { return $B; };", "$A = keeps($B);", "remember($A);"],
    *["$A = delegates($B, $C); $A->current();", "Node::$last = $A;", "Leaf::$last = [$A];"],
    *["$A = new ArrayObject([$B]);", "$A = new SplStack; $A[] = $B;", "$A = new Error;"],
    "$A = new SplObjectStorage; $A[new Node($B)] = $C;",
    *["$A = ['constant', [@]];", "$A = Node::TABLE;", "gc_collect_cycles();"],
]
STATEMENTS_OF_8_1 = [
    "$A = new Fiber(fn($x) => pair($B, Fiber::suspend())); $A->start($C);",
    "if ($A instanceof Fiber && $A->isSuspended()) $A->resume($B);",
    "if ($B instanceof Node) { $w = new WeakMap; $w[$B] = $C; $A = $w; }",
    "$A = remember(...);",
]
PRELUDE = """#[AllowDynamicProperties]
class Node {
    const TABLE = [[1], "x"]; static $last; public array $typed = [[]]; public $next;
    function __construct($next) { $this->next = $next; }
    function bind($x) { return fn() => [$x, $this]; }
}
class Leaf extends Node {}
function pair($a, $b) { return [$a, $b]; }
function keeps($x) { foreach ([$x, $x] as $k => $v) $x = pair([$v], yield $k => $x); return $x; }
function delegates($x, $y) { yield from keeps($x); yield from [$y]; }
function remember($x = null) { static $seen = []; $seen[] = $x; }
"""


@pytest.mark.parametrize("seed", range(3))
def test_random_heaps(runs, php, seed):
    chance = random.Random(seed)
    statements = STATEMENTS + STATEMENTS_OF_8_1 * (php.version >= (8, 1))
    lines = []
    for number in range(400):
        line = chance.choice(statements).replace("@", str(number))
        for old, new in zip("ABC", chance.sample("abcdefgh", 3), strict=True):
            line = line.replace(f"${old}", f"${new}")
        lines.append(line + " echo 1;" * (number % 20 == 19))
    body = "\n".join(lines)
    code = PRELUDE + (body if seed % 2 else f"function main() {{ {body} }} main();")
    options = opcache_options(php) if seed == 2 else []
    it, stops = inspect(runs, php, code, "-d", "error_reporting=1", *options), 0
    while it.to_echo():
        assert it.miscounted() == []
        stops += 1
    assert stops == 20, runs.out + runs.err


def test_holders_are_named(runs, php):
    it = at_echo(
        runs,
        php,
        """class P { static $s; private $p; function __construct($p) { $this->p = $p; } }
        function g($x) { yield; } function keep($x) { static $kept; $kept = $x; }
        $v = new stdClass; $o = new P([$v]); P::$s = $v; $g = g($v); keep($v);
        $f = function () use ($v) {}; $weak = WeakReference::create($v);
        $queue = new SplQueue; $queue[] = $v; spl_autoload_register($f); echo 1;""",
    )
    assert it.holders("v") == [
        *("$o->p[0]", "$v", "$x of $g", "P::$s", "element 0 of $queue"),
        *("reference behind keep() static $kept", "static $v of $f"),
    ]
    assert it.holders("f") == ["$f", "autoloader"]


def test_what_cannot_be_seen_is_said(runs, php):
    code = """function name() {} $v = new stdClass; $r = new ReflectionObject($v);
        $name = get_defined_functions()["user"][0]; echo 1;"""
    it = at_echo(runs, php, code)
    holders = Holders(it.engine)

    def last_line(name):
        value = it.zval(name).value
        text = holders_text(it.engine, value, holders.by_value()[value], holders.opaque)
        return text.splitlines()[-1].strip()

    assert last_line("v").endswith("objects that hide what they hold: ReflectionObject#2")
    assert "the engine's tables of names" in last_line("name")


def test_garbage_and_the_root_buffer(runs, php):
    code = """gc_collect_cycles(); function f() { $o = new stdClass; $o->o = $o; } f();
        $a = [new stdClass]; $b = $a; unset($b); echo gc_status()["roots"];"""
    it = at_echo(runs, php, code)
    roots = [value_title(value) for value in it.engine.root_buffer()]
    assert roots == ["stdClass#1", "array(1)"]
    assert it.engine.operand(it.frame, it.frame.opline, "op1").value == len(roots)
    text = Heap(Census(it.engine, False)).summary()
    assert "Garbage that only the cycle collector can free: 1 array, 1 object." in text
    assert "Alive: 1 array, 1 object." in text and "add up" not in text


def test_the_names_of_closures_are_not_the_scripts_values(runs, php):
    it = at_echo(runs, php, "$f = function () { static $unheard_of; }; echo 1;")
    assert "string" not in Heap(Census(it.engine, False)).summary().splitlines()[0]


@pytest.mark.skipif(not os.path.exists(TWIG), reason="needs Debian's php-twig")
def test_a_real_library(runs, php):
    if php.version < (8, 1):
        pytest.skip("Debian's Twig needs a later PHP")
    code = f"""require "{TWIG}";
        $templates = ["t" => "{{% for x in xs %}}{{{{ x|upper }}}}{{% endfor %}}"];
        $twig = new Twig\\Environment(new Twig\\Loader\\ArrayLoader($templates));
        $twig->load("t");"""
    it, stops = inspect(runs, php, code), 0
    while it.go(2500 * (stops := stops + 1)):
        assert it.miscounted() == []
    assert stops > 3, runs.out + runs.err
