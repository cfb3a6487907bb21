"""`watch $a` stops exactly when the value changes."""

import random
import re

import pytest
from phps import on_both_engines
from support import debug

pytestmark = on_both_engines

STEPS = [
    "$a[] = N;",
    "$a[N] = 'v' . N;",
    "$a['k' . N] = [N, [N]];",
    "unset($a[N]);",
    "array_pop($a);",
    "array_shift($a);",
    "array_unshift($a, N);",
    "ksort($a, 2);",
    "$copy = $a;",
    "$copy[N] = 0;",
    "$a = $copy;",
    "$a = array_slice($a, 0, 99, true);",
    "$a['text'] = str_repeat('x', 3000);",
    "if (isset($a['text'])) $a['text'] .= N;",
    "if (isset($a['text'])) $a['text'][2500] = 'N';",
    "$a['link'] = &$linked;",
    "$linked = N;",
    "unset($a['link']);",
    "$a['object'] = $o;",
    "unset($a['object']);",
    "$o->own = N;",
    "$o->addedN = $p;",
    "$p->own = $o;",
    "$p->list[N] = N;",
    "unset($o->addedN);",
    "get_object_vars($o);",
    "count($a);",
]


@pytest.mark.parametrize("seed", range(3))
def test_it_stops_on_the_lines_that_change_the_value(tmp_path, seed):
    choices = random.Random(seed)
    steps = [choices.choice(STEPS).replace("N", str(choices.randrange(4))) for _ in range(250)]
    start = "<?php class C { public $own; } $a = $copy = [1]; $o = new C; $p = new C; $linked = 0;"
    start += "function seen($v) { echo '#', md5(print_r($v, true)), '#'; }"
    code = "\n".join([start, *(f"seen($a); {step}" for step in steps), "seen($a);"])
    printed = "".join(debug(tmp_path, code, "b 2", "run", "watch $a", *["continue"] * 250))
    _, *parts = re.split(r"#(\w{32})#", printed)
    states, stops = parts[::2], parts[1::2]
    assert len(states) == len(steps) + 1
    for step, before, after, stop in zip(steps, states, states[1:], stops, strict=False):
        assert ("Old value" in stop) == (before != after), step


def test_a_change_far_inside_is_seen_and_located(tmp_path):
    code = """<?php
$a = range(0, 29999); $a[25000] = new stdClass; $a[25000]->list = ['k' => 1];
$a[25000]->list['k'] = 2;
$a[29999] = 0;"""
    first, second = debug(tmp_path, code, "b 3", "run", "watch $a", "continue", "continue")[3:]
    assert '=> $a[25000]->list["k"]: 1 -> 2\n' in first
    assert "=> $a[29999]: 29999 -> 0\n" in second


def test_a_change_at_the_end_of_a_long_chain_is_seen(tmp_path):
    code = """<?php
$a = $last = new stdClass; for ($i = 0; $i < 5000; $i++) $last = $last->next = new stdClass;
$last->mark = 1;"""
    assert "Old value" in debug(tmp_path, code, "b 3", "run", "watch $a", "continue")[3]


def test_a_growing_array_is_not_read_again_at_each_change(tmp_path):
    code = '<?php\n$a = range(0, 20000);\nfor ($i = 0; $i < 2000; $i++)\n $a[] = "v$i";'
    shown = debug(tmp_path, code, "tb 3", "run", "watch $a if $i == 1999", "c", "p count($a)")
    assert shown[-1].strip() == "$1 = 22001"


@pytest.mark.parametrize("first", [0, 2])
def test_an_array_that_is_emptied_from_the_front_is_not_read_again(tmp_path, engine, first):
    last = 2999 if engine.php else 19999
    code = f"""<?php
        $a = range(0, {last});
        for ($i = {first}; $i < {last - 1}; $i++) unset($a[$i]);
    """
    stop = debug(tmp_path, code, "tbreak 3", "run", f"watch $a if $i == {last - 2}", "c")[-1]
    kept = "0 => 0, 1 => 1, " if first else ""
    left = [f"{n} => {n}" for n in range(last - 2, last + 1)]
    assert f"Old value = [{kept}{', '.join(left)}]" in stop
    assert f"New value = [{kept}{', '.join(left[1:])}]" in stop


SHOP = """<?php
class Cart { private $lines = ["pot" => ["cents" => 3000, "qty" => 1]]; static $all = [];
    function total() {
        return 0;
    }
    function discount() { $this->lines["pot"]["cents"] = 2700; }
    function add($sku) { $this->lines[$sku] = 1; } }
$cart = new Cart; $box = ["cart" => $cart]; $key = "pot";
$cart->total();
$cart->discount();
$cart->add("pen");
$box = ["cart" => $cart, "more" => 1];
$box["cart"] = new Cart;
Cart::$all["x"] = 1;
$cart = null;
unset($box["cart"]);
echo "end";"""


def test_a_path_is_followed_as_its_parts_are_replaced_in_both_directions(tmp_path):
    path = '$box["cart"]->lines[$key]["cents"]'
    shown = debug(tmp_path, SHOP, "tb 9", "run", f"watch {path}", *["c"] * 3, *["rc"] * 3)[3:]
    changes = [re.search(r"Old value = (.*)\nNew value = (.*)", it).groups() for it in shown]
    forwards = [("3000", "2700"), ("2700", "3000"), ("3000", "undefined")]
    assert changes == forwards + [it[::-1] for it in reversed(forwards)]


def test_a_path_from_this_keeps_to_the_object_until_it_is_freed(tmp_path):
    commands = "tb 4", "run", "watch $this->lines", "c", "c", "rc", "rc", "c", "c", "c"
    _, _, made, cheaper, added, _, back, _, _, freed = debug(tmp_path, SHOP, *commands)
    assert "it keeps to Cart#1" in made
    assert '=> $this->lines["pot"]["cents"]: 3000 -> 2700\n' in cheaper
    assert '=> $this->lines["pen"]: undefined -> 1\n' in added
    assert '=> $this->lines["pot"]["cents"]: 2700 -> 3000\n' in back
    assert "Watchpoint 2 deleted because Cart#1 has been freed." in freed


def test_its_condition_keeps_to_the_object_too(tmp_path):
    shown = debug(
        tmp_path, SHOP, "tb 4", "run", "watch $this->lines if count($this->lines) > 1", "c"
    )
    assert '["pen"]: undefined -> 1' in shown[-1]


def test_a_static_property_is_watched_from_before_its_class_exists(tmp_path):
    code = "<?php\nif ($argc) { class Late { static $n = 1; } }\nLate::$n = 2;"
    shown = debug(tmp_path, code, "watch Late::$n if Late::$n === 2", "run")
    assert "Old value = 1\nNew value = 2\n" in shown[-1]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("count($cart->lines)", "1", "2"),
        ("isset(Cart::$all['x'])", "false", "true"),
        ("Cart#1->lines['pot']['cents']", "3000", "2700"),
        ("$box['cart'].value.obj->handle", "1", "2"),
    ],
)
def test_an_expression_with_a_path_in_it_is_watched(tmp_path, text, old, new):
    shown = debug(tmp_path, SHOP, "tb 9", "run", f"watch {text}", "c")[-1]
    assert f"Old value = {old}\nNew value = {new}\n" in shown


def test_a_misspelled_member_is_not_watched(tmp_path):
    typos = "watch $cart->linse", "watch Cart::$al", "watch Crat::$all"
    for said in debug(tmp_path, SHOP, "tb 9", "run", *typos)[2:]:
        assert said.startswith("There is no ")


def test_a_watch_on_this_lets_a_search_backwards_end(tmp_path):
    code = "<?php\nclass N { public $v; function f() {\n$this->v = 1;\n$this->v = 2;\necho 1; } }\n"
    commands = ["break 5", "run", "watch $this", "reverse-continue"]
    assert "Old value = N#1 {v: 2}" in debug(tmp_path, code + "(new N)->f();", *commands)[-1]


def test_going_back_finds_the_last_of_very_many_changes(tmp_path, engine):
    turns = 3_000_000 if engine.php else 40_000
    code = f"""<?php $a = [0];
        for ($i = 0; $i < {turns}; $i++) $a[0] = $i;
        for ($k = 0; $k < {turns}; $k++) $same = $k;
        echo "end";"""
    last, before = debug(tmp_path, code, "b 4", "run", "watch $a", "rc", "rc")[3:]
    assert f"Old value = [{turns - 1}]\nNew value = [{turns - 2}]\n" in last
    assert f"Old value = [{turns - 2}]\nNew value = [{turns - 3}]\n" in before


@pytest.mark.parametrize("rewrites", ["", "$x = 0;"])
def test_going_back_finds_a_change_that_a_hot_loop_has_undone(tmp_path, rewrites):
    code = f"""<?php $x = 0;
        for ($i = 0; $i < 30000; $i++) {{ {rewrites}
            $n = $i % 9000 == 8999 ? $i : 0; if ($n) {{ $x = $n; $x = 0; }} }}
        echo "end";"""
    shown = debug(tmp_path, code, "b 4", "run", "watch $x", *["rc"] * 7)
    found = re.findall(r"New value = (.*)", "".join(shown))
    assert found == ["26999", "0", "17999", "0", "8999", "0", "undefined"]
