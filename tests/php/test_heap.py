"""What holds the memory: `info heap`, `heap mark` and `path`."""

import random
import re

import pytest
from phps import on_both_engines, on_each_engine, on_each_php
from support import debug

from zdbg.php.heap.graph import Graph, spread

UNITS = {"B": 1, "KB": 1 << 10, "MB": 1 << 20}
AMOUNT = r"[\d.]+ [KM]?B"


def size(text):
    number, unit = text.split()
    return float(number) * UNITS[unit]


def at_end(tmp_path, code, *commands):
    return debug(tmp_path, f"<?php\n{code}\necho 1;", "break 3", "run", *commands)[2:]


def row(text, name):
    line = next(line for line in text.splitlines() if line.startswith(f"  {name} "))
    return re.split(r"  +", line.strip())[1:]


@pytest.mark.parametrize("seed", range(40))
def test_a_dominator_is_a_node_without_which_another_is_lost(seed):
    pick, graph = random.Random(seed), Graph()
    nodes = range(pick.randrange(2, 40))
    graph.parents.extend(pick.randrange(max(node - 3, 0), node) for node in nodes[1:])
    for _ in range(pick.randrange(len(nodes))):
        graph.sources.append(pick.choice(nodes))
        graph.targets.append(pick.choice(nodes[1:]))
    edges = {node: [] for node in nodes}
    for pair in (
        *((graph.parents[n], n) for n in nodes[1:]),
        *zip(graph.sources, graph.targets, strict=True),
    ):
        edges[pair[0]].append(pair[1])
    for node in nodes[1:]:
        needed = [it for it in nodes if it != node and node not in spread([0], edges, {it})]
        assert graph.dominators[node] == max(needed)
        assert (node in graph.cyclic) == (node in spread(edges[node], edges, set()))


@on_each_engine
def test_a_leak_through_a_closure_comes_first(tmp_path):
    code = """class Hub { static $hooks = []; } class Task { public $data; \
        function hook() { Hub::$hooks[] = function () {}; } } \
        $table = []; for ($i = 0; $i < 90; $i++) { $table["k$i"] = [$i]; } \
        for ($i = 0; $i < 50; $i++) { $t = new Task; $t->data = str_repeat("x", 9000); \
        $t->hook(); } unset($t);"""
    heap, tasks, path = at_end(tmp_path, code, "info heap", "info heap Task", "path Task#3")
    first = "\n".join(heap.splitlines()[:10])
    number, _, retained, largest = row(first, "Task")
    assert (number, largest) == ("50", "$this of Hub::$hooks[0]")
    assert size(retained) == pytest.approx(50 * (12288 + 56), rel=0.001)
    assert "Hub::$hooks" in heap.split("Kept alive by:")[1].splitlines()[2]
    assert "STDIN" not in heap and "add up" not in heap
    assert tasks.startswith("Task: 50, of 2.7 KB.") and "... and 10 more" in tasks
    assert path.startswith("$this of Hub::$hooks[1]\n") and "Task#3 retains 12.1 KB." in path


@on_both_engines
def test_what_is_shared_is_retained_by_neither_holder(tmp_path):
    code = '$a = [str_repeat("x", 8000)]; $b = [$a[0]]; $c = [str_repeat("y", 4000)]; $c[] = $c[0];'
    [heap] = at_end(tmp_path, code, "info heap")
    reaches, retained, _ = row(heap, "$a")
    assert size(reaches) > 8192 > 500 > size(retained)
    assert size(row(heap, "$c")[1]) > 4096


@on_both_engines
def test_a_list_of_one_class_counts_once_and_has_a_short_path(tmp_path):
    code = """class N { public $next; } $head = null; \
        for ($i = 0; $i < 2000; $i++) { $n = new N; $n->next = $head; $head = $n; } unset($n);"""
    heap, path = at_end(tmp_path, code, "info heap", "path N#1")
    assert row(heap, "N") == ["2,000", "109.4 KB", "109.4 KB", "$head"]
    assert "(1,975 steps)" in path and len(path.splitlines()) < 40


@on_both_engines
def test_paths_go_through_generators_and_statics(tmp_path):
    code = """class A {} class B {} class C { public $me; } \
        function g() { $mine = ["k" => new A]; yield 1; } function f() { static $s; $s = new B; } \
        f(); $g = g(); $g->current(); $c = new C; $c->me = $c; unset($c); $n = 5;"""
    looks = "path A#3", "path B#1", "path C#4", "path $n", "path", "info heap Nope"
    in_generator, static, lost, number, nothing, unknown = at_end(tmp_path, code, *looks)
    assert in_generator.startswith('($mine of $g)["k"]\n')
    assert static.startswith("f() static $s\n")
    assert "it is garbage" in lost and "no refcount" in number
    assert "Argument required" in nothing and 'No class "Nope"' in unknown


@on_both_engines
def test_only_what_came_after_the_mark_is_new(tmp_path):
    code = """<?php
class Old {} class Young {}
$kept = new Old; $gone = new Old; $text = str_repeat("a", 100); $grows = range(1, 8);
unset($gone, $text); $young = new Young; $text = str_repeat("b", 100);
for ($i = 0; $i < 1000; $i++) { $grows[] = $i; }
echo 1;"""
    commands = "break 4", "break 6", "run", "info heap new", "heap mark", "info heap new"
    later = "continue", "info heap new", "run", "info heap new"
    *_, early, _, same, _, new, _, again = debug(tmp_path, code, *commands, *later)
    assert "has no mark" in early and "has no mark" in again
    assert same.startswith("New: nothing.")
    assert new.startswith("New: 1 object, 1 string.") and "Old" not in new
    assert "$grows" in new.split("Kept alive by:")[1].splitlines()[2]
    assert "Freed since the mark: 2," in new


HEAPS = {
    "strings": '$a[] = sprintf("%d-%s", $i, str_repeat("x", $i % 300));',
    "rows": '$a["k$i"] = ["id" => $i, "name" => "n$i", "tags" => [$i, "t$i"]];',
    "objects": "$o = new P; $o->x = new stdClass; $o->x->v = $i; $a[] = $o;",
    "closures": "if ($i % 6 == 0) $a[] = [function () use ($i) {}, g($i), range(0, 200)];",
    "containers": "if ($i % 6 == 0) { $a[] = new SplFixedArray(300); $q[] = $i; }",
}


@on_each_php
@pytest.mark.parametrize("kind", HEAPS)
def test_the_totals_agree_with_memory_get_usage(tmp_path, kind):
    code = f"""class P {{ public $x, $y; }} function g($i) {{ yield $i; }} $q = new SplQueue; \
        for ($i = 0; $i < 30000; $i++) {{ {HEAPS[kind]} }} $used = memory_get_usage();"""
    heap, used = at_end(tmp_path, code, "info heap", "p $used")
    total = size(re.search(f"They take ({AMOUNT})", heap)[1])
    assert total == pytest.approx(int(re.findall(r"\d{7,}", used)[0]), rel=0.1)
    assert "add up" not in heap
