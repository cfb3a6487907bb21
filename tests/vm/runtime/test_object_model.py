"""Properties of the cycle collector, of `instanceof` and of the walk over holders."""

import json
import random
import subprocess
import sys

import pytest
from support import run_php, write_script


def reachable(edges, starts):
    seen, pending = set(starts), list(starts)
    while pending:
        fresh = set(edges[pending.pop()]) - seen
        seen |= fresh
        pending += fresh
    return seen


LINKS = [
    "$n[{0}]->p{2} = $n[{1}];",
    "$n[{0}]->p{2} = [[$n[{1}]], 'text'];",
    "$n[{0}]->p{2} = capture($n[{1}]);",
    "$r = $n[{1}]; $n[{0}]->p{2} = &$r; unset($r);",
]


def test_collection_destructs_exactly_the_unreachable_objects(tmp_path):
    rng, expected = random.Random(7), []
    code = """<?php
    class Node { public $id, $p0; function __destruct() { echo $this->id, " "; } }
    function capture($node) { return function () use ($node) {}; }
    """
    for _ in range(25):
        size = rng.randint(2, 9)
        edges = [rng.choices(range(size), k=rng.randint(0, 2)) for _ in range(size)]
        kept = rng.sample(range(size), rng.randint(0, 2))
        code += f"for ($i = 0; $i < {size}; $i++) {{ $n[$i] = new Node; $n[$i]->id = $i; }}"
        for source, targets in enumerate(edges):
            for number, target in enumerate(targets):
                code += rng.choice(LINKS).format(source, target, number)
        code += f"$kept = [{', '.join(f'$n[{node}]' for node in kept)}];"
        code += 'unset($n); gc_collect_cycles(); echo "\n";'
        code += 'unset($kept); gc_collect_cycles(); echo "\n";'
        alive = reachable(edges, kept)
        expected += [sorted(set(range(size)) - alive), sorted(alive)]
    lines = run_php(tmp_path, code, "--recount").splitlines()
    assert [sorted(map(int, line.split())) for line in lines] == expected


def test_instanceof_is_reachability_through_parents_and_interfaces(tmp_path):
    rng, edges, code = random.Random(3), [], "<?php\n"
    for number in range(30):
        is_interface = number < 10
        interfaces = rng.sample(range(min(number, 10)), min(number, rng.randint(0, 1)))
        parents = [] if number <= 10 else rng.sample(range(10, number), rng.randint(0, 1))
        edges.append(interfaces + parents)
        code += f"{'interface' if is_interface else 'class'} T{number}"
        code += "".join(f" extends T{parent}" for parent in parents)
        code += "".join(f" {'extends' if is_interface else 'implements'} T{i}" for i in interfaces)
        code += " {}\n"
    code += """for ($a = 10; $a < 30; $a++) {
        $class = "T$a";
        for ($b = 0; $b < 30; $b++) { $type = "T$b"; if (new $class instanceof $type) echo "$b "; }
        echo "\n";
    }"""
    found = [set(map(int, line.split())) for line in run_php(tmp_path, code).splitlines()]
    assert found == [reachable(edges, [number]) for number in range(10, 30)]


@pytest.mark.parametrize(("closing", "collected"), [("", 0), ("$tail->next = $head;", 50_000)])
def test_a_very_long_chain_is_freed(tmp_path, closing, collected):
    code = f"""<?php
    class Link {{ public $next; }}
    gc_disable();
    $head = $tail = new Link;
    for ($i = 1; $i < 50000; $i++) {{ $link = new Link; $link->next = $head; $head = $link; }}
    {closing}
    $before = memory_get_usage();
    unset($head, $tail, $link);
    echo gc_collect_cycles(), " ", $before - memory_get_usage() > 50000 * 50 ? "freed" : "kept";
    """
    assert run_php(tmp_path, code) == f"{collected} freed"


def test_aggregates_without_end_are_a_fatal_error(tmp_path):
    code = """<?php
    class A implements IteratorAggregate { function getIterator() { return new A; } }
    foreach (new A as $value);"""
    assert "Fatal error: Maximum nesting level of 10000 aggregates" in run_php(tmp_path, code)


def test_an_ancestors_private_static_does_not_corrupt_a_childs_property(tmp_path):
    """PHP 7.0.12 overwrites the table's pointer to the slot here, and may crash."""
    code = """<?php
    class A { private static $p; static function poke($o) { $o->p = "a"; $o->p .= "b"; } }
    class B extends A { public $p; }
    A::poke($b = new B);
    echo $b->p;"""
    assert run_php(tmp_path, code, "--recount") == "ab"


def run_engine(folder, code, at_echo):
    """Runs a script with --recount, and `at_echo` in Python whenever the script prints."""
    program = f"""
import json, sys
from zdbg.vm.globals import EG
from zdbg.system.files import write_all
from zdbg.vm.hooks import hooks
from zdbg.php.holders import Holders
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.targets.builtin.recount import start_recounting
from zdbg.vm.sapi.cli import main
def write(descriptor, data):
    if descriptor == 2:
        return write_all(1, data)
    variables = {{str(name): cell for name, cell in EG.symbol_table.items()}}
    {at_echo}
hooks.write = write
start_recounting()
sys.exit(main(2, [b"php", {bytes(write_script(folder, code))!r}]))
"""
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


def test_holders_have_php_paths_and_add_up(tmp_path):
    code = """<?php
    class Box { static $shared; private $inner; function put($v) { $this->inner = $v; } }
    function keep($v) { static $last; $last = $v; }
    function waiting($held) { yield; }
    $s = str_repeat("k", 2);
    $list = ["inner" => [$s], $s => 1];
    ($box = new Box)->put(Box::$shared = $s);
    keep($s);
    $closure = function () use ($s) {};
    $generator = waiting($s);
    $ring = new stdClass; $ring->self = $ring; $ring->text = $s; unset($ring);
    max($s, print 1);
    """
    report = (
        "s = variables['s'].value; "
        "links = Holders(BuiltinEngine(), True).by_value()[s]; "
        "print(json.dumps([s.refcount, [(h.path, h.path.startswith('object(')) for h in links]]))"
    )
    count, holders = json.loads(run_engine(tmp_path, code, report).stdout)
    assert count == len(holders)
    assert dict(holders) == {
        "$s": False,
        '$list["inner"][0]': False,
        'key of $list["kk"]': False,
        "$box->inner": False,
        "Box::$shared": False,
        "reference behind keep() static $last": False,
        "static $s of $closure": False,
        "$held of $generator": False,
        "object(stdClass)#4->text": True,
        "argument 1 of the coming call of max()": False,
    }


@pytest.mark.parametrize(("change", "stored"), [("+= 1", 3), ("-= 1", 1)])
def test_recount_stops_at_a_wrong_count(tmp_path, change, stored):
    code = "<?php $a = $b = new stdClass; echo 1;\necho 2;"
    done = run_engine(tmp_path, code, f"variables['a'].value.refcount {change}")
    assert (
        f"test.php:2, object(stdClass)#1 has refcount {stored} but 2 holders; $a; $b" in done.stdout
    )
    assert done.returncode == 70
