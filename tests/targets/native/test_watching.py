"""Watchpoints on a real PHP miss no change, and change nothing."""

import random
import re

import pytest
from phps import on_each_php, on_one_php, require_extensions, run_plain
from support import debug
from targets.native import tracing
from targets.native.inspecting import inspect

from zdbg.php.names import name_of
from zdbg.php.properties import properties
from zdbg.php.values import IS_ARRAY, IS_OBJECT, IS_STRING, IS_TRUE, plain
from zdbg.targets.native.process import events
from zdbg.targets.native.process.footprint import Footprint
from zdbg.targets.native.watchpoints.image import Image

START = """class C { public $own; private $hidden = 0; static $shared = [1];
    function hide($n) { $this->hidden = $n; } }
function add(&$to, $n) { $to[] = $n; } function numbers(&$to) { for (;;) $to['g'] = yield; }
$a = $copy = [1]; $o = new C; $p = new C; $linked = 0; $k = 0; $g = numbers($a);
file_put_contents('part.php', '<?php $a["in"] = $k++ % 3;');
"""
STEPS = [
    "$a[] = N;",
    "$a[N] = 'v' . N;",
    "$a[1] = 5; $a[1] = N / 3; $a[1] = 5;",
    "$a['k' . $k] = [N, [N]];",
    "unset($a[N]);",
    "array_pop($a);",
    "array_shift($a);",
    "array_splice($a, N, 1, [N]);",
    "ksort($a, 2);",
    "$a = array_values($a);",
    "uksort($a, fn($x, $y) => strcmp($y, $x));",
    "array_walk($a, function (&$v) { if (is_int($v)) $v %= 2; });",
    "foreach ($a as &$v) if ($v === N) $v = true; unset($v);",
    "$copy = $a;",
    "$copy[N] = 0;",
    "$a = $copy;",
    "$a['rows'] = array_map(fn($n) => [\"r$n\"], range(0, 100 * N));",
    "if (isset($a['rows'][99])) $a['rows'][99][0] .= N;",
    "$a['text'] = str_repeat('x', 3000 * N + 1);",
    "if (isset($a['text'])) $a['text'] .= N;",
    "if (isset($a['text'])) $a['text'][0] = 'N';",
    "$a['link'] = &$linked;",
    "$linked = N;",
    "unset($a['link']);",
    "$a['object'] = $o;",
    "unset($a['object']);",
    "$o->own = N;",
    "$o->hide(N);",
    "$o->addedN = $p;",
    "$o = clone $o;",
    "$p->own = $o;",
    "$p->list[N] = N;",
    "unset($o->addedN);",
    "get_object_vars($o);",
    "add($a, N);",
    "$g->send(N);",
    "include 'part.php';",
    "$k = N;",
    "for ($n = 0; $n < 9 * N; $n++) ${'global' . $k . $n} = $n;",
    "gc_collect_cycles();",
]


def whole(z, seen):
    """All of a value. An object is written out where it is first met."""
    z = z and plain(z)
    if z is None or z.type <= IS_TRUE:
        return z.type if z else 0
    if z.type == IS_ARRAY:
        return [(k if isinstance(k, int) else k.val, whole(v, seen)) for k, v in z.value.items()]
    if z.type != IS_OBJECT:
        return z.type, z.value.val if z.type == IS_STRING else z.value
    if (obj := z.value) in seen:
        return obj.address
    seen.add(obj)
    return obj.address, sorted((name_of(it.key), whole(it.zval, seen)) for it in properties(obj))


def follow(engine, keys):
    z = engine.globals.find(b"a")
    for key in keys:
        if z is None or plain(z).type != IS_ARRAY:
            return None
        if key == "$k":
            key = plain(engine.globals.find(b"k")).value
        z = plain(z).value.find(key)
    return z


def stops(shown):
    """The oplines at which a session stopped for a change, if `info record` follows each stop."""
    pairs = zip(shown[::2], shown[1::2], strict=True)
    found = (re.search(r"Current \D*(\d+)", where) for stop, where in pairs if "Old value" in stop)
    return [int(number[1]) for number in found]


PATHS = {"$a": (), "$a[1]": (1,), "$a[$k]": ("$k",), '$a["object"]': (b"object",)}


@on_each_php
@pytest.mark.parametrize("seed, path", list(enumerate(["$a", *PATHS])))
def test_its_stops_are_those_of_looking_after_every_opline(tmp_path, engine, runs, seed, path):
    choices = random.Random(seed)
    steps = [choices.choice(STEPS).replace("N", str(choices.randrange(4))) for _ in range(60)]
    code = "\n".join(["\n#[AllowDynamicProperties]", START.replace("\n", " "), *steps, "echo 0;"])
    looked = inspect(runs, engine.php, code)
    expected, value, begun = [], None, False
    for frame in looked.steps():
        if frame.opline.name == "ZEND_ECHO":
            break
        old, value = value, whole(follow(looked.engine, PATHS[path]), set())
        if begun and value != old:
            expected.append(looked.process.count)
        begun |= frame.opline.lineno == 4
    if whole(follow(looked.engine, PATHS[path]), set()) != value:
        expected.append(looked.process.count)

    moves = len(expected) + 1
    start = "tbreak 4", "run", f"watch {path}", f"break {code.count(chr(10)) + 1}"
    forth, back = ["continue", "info record"] * moves, ["rc", "info record"] * min(moves - 1, 8)
    shown = debug(tmp_path, "<?php " + code, *start, *forth, *back, *forth[: len(back)])[4:]
    last = expected[len(expected) - len(back) // 2 :]
    assert stops(shown[: len(forth)]) == expected
    assert stops(shown[len(forth) :]) == last[::-1] + last


def values(shown):
    return re.findall(r"New value = (.*)", "".join(shown))


IDLE = "function idle() { for ($i = 0; $i < 700000; $i++); }"


@on_each_php
def test_a_change_is_seen_after_its_page_has_been_left_alone(tmp_path):
    code = f"""<?php {IDLE}
        $a = []; for ($n = 0; $n < 2000; $n++) $a["k$n"] = [$n, "s$n"]; $x = 0;
        idle(); $a["k7"][1][0] = "t"; $a["k7"][1][0] = "s";
        idle(); $x = 1; $read = $a["k1999"][1]; idle(); $a["k1999"][1] .= "!";
        idle(); echo "end";"""
    forth = debug(tmp_path, code, "tb 3", "r", "watch $a", "watch $x", *["c"] * 5, "rc", "rc", "rc")
    assert re.findall(r"=> (\$a.*)", "".join(forth)) == [
        '$a["k7"][1]: "s7" -> "t7"',
        '$a["k7"][1]: "t7" -> "s7"',
        '$a["k1999"][1]: "s1999" -> "s1999!"',
        '$a["k1999"][1]: "s1999!" -> "s1999"',
        '$a["k7"][1]: "s7" -> "t7"',
    ]
    assert "New value = 1\n" in forth[6] and "New value = 0\n" in forth[10]


@on_each_php
def test_system_calls_and_children_run_as_ever_in_watched_pages(tmp_path, engine):
    code = f"""<?php {IDLE}
        for ($n = 0; $n < 4000; $n++) $all[] = str_repeat("x", $n % 900 + 1);
        for ($n = 0; $n < 4000; $n += 2) unset($all[$n]); $pipe = popen("seq 3000", "r");
        stream_set_read_buffer($pipe, 0); idle();
        for ($n = 1; $n < 900; $n += 30) {{ echo crc32(stream_get_contents($pipe, $n)), " "; }}
        idle(); echo strlen(random_bytes(500)), shell_exec("echo child"), getcwd() ? "" : "lost";
        idle(); if (function_exists("pcntl_fork")) {{ if (!$pid = pcntl_fork()) die($all[1] = "c");
            pcntl_waitpid($pid, $status); echo $status; }}
        idle(); $all[3999][0] = "y";
        echo "end";"""
    shown = debug(tmp_path, code, "tb 4", "r", "watch $all", "c", "rc", "c")
    plain = run_plain(engine.php, "test.php", cwd=tmp_path).stdout.decode()
    assert shown[3].startswith(plain.removesuffix("end"))
    assert all('=> $all[3999]: "' in stop for stop in shown[3:])


@on_each_php
def test_what_a_system_call_stores_is_seen(tmp_path):
    code = f"""<?php {IDLE}
        $f = fopen(__FILE__, "r"); fread($f, 1); fseek($f, 0, SEEK_END); fread($f, 1); rewind($f);
        idle(); $s = str_repeat("-", 9000);
        unset($s); idle(); $s = random_bytes(9000);
        echo "end";"""
    watch = "watch -l *(long *)($s.value.str->val + 4800)"
    shown = debug(tmp_path, code, "tb 4", "r", watch, "c", "c", "rc")
    assert all("Old value" in stop and "random_bytes" in stop for stop in (shown[3], shown[5]))


@on_each_php
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("$a.value.arr->nNumOfElements > 3", ["1"]),
        ("-l $a.value.arr->nNumUsed", ["3", "4"]),
        ("$s.value.str->len", ["4", "44"]),
        ("-l $o.value.obj->gc.refcount", ["2", "1"]),
        ("executor_globals.precision", ["5"]),
        ("$a[0].value.lval", ["7"]),
        ("$late.value.str->len", ["2"]),
    ],
)
def test_c_expressions(tmp_path, expression, expected):
    code = """<?php
        $a = range(1, 2); $s = str_repeat("a", 3); $o = new stdClass;
        $a[] = 3; $a[0] = 7; $a["k"] = 1; $s .= "b"; $s .= str_repeat("c", 40);
        $t = $o; unset($t); ini_set("precision", 5); $late = "$a[0]!";"""
    shown = debug(tmp_path, code, "tb 3", "r", f"watch {expression}", *["c"] * len(expected), "rc")
    assert values(shown[:-1]) == expected
    assert f"Old value = {expected[-1]}\n" in shown[-1]


@on_each_php
def test_a_static_property_of_a_class_to_come(tmp_path):
    code = f"""<?php {IDLE}
        idle(); if (1) {{ class A {{ static $list = [1]; }} class B extends A {{}} }}
        idle(); A::$list[] = 2;
        idle(); B::$list[] = 3;"""
    shown = debug(tmp_path, code, "watch B::$list", "r", "c", "c", "rc")
    assert values(shown) == ["[1]", "[1, 2]", "[1, 2, 3]", "[1, 2]"]


@on_each_php
def test_a_local_variable_through_an_include_and_to_its_end(tmp_path):
    (tmp_path / "part.php").write_text("<?php $v = 2; $v++;")
    code = """<?php function f() { $v = 1;
        include "part.php"; extract(["v" => 4]);
        preg_match("/5/", "5", $v); }
        f(); echo "end";"""
    shown = debug(tmp_path, code, "tb 2", "r", "watch $v", *["c"] * 5)
    assert values(shown) == ["2", "3", "4", '["5"]']
    assert "Watchpoint 2 deleted because the program has left the block" in shown[-1]


@on_each_php
def test_a_handlers_variable_goes_with_it(tmp_path):
    code = "<?php $a = 1; $a = 2; echo $a;"
    start = "tb ZEND_ASSIGN_SPEC_CV_CONST_RETVAL_UNUSED_HANDLER", "r"
    shown = debug(tmp_path, code, *start, "watch variable_ptr->u1.type_info", "c", "c")
    assert values(shown) == ["4"] and "written by ZEND_ASSIGN_SPEC_CV_CONST" in shown[3]
    assert "deleted because the program has left the block" in shown[4]


@on_one_php
def test_many_watchpoints_go_on_from_the_past_into_the_present(tmp_path):
    names = [f"$v{n}" for n in range(12)]
    code = "<?php " + " ".join(f"{name} = 0;" for name in names) + IDLE
    code += "".join(f"\n{name} = {n + 1}; idle();" for n, name in enumerate(names))
    watches = [f"watch {name}" for name in names]
    shown = debug(tmp_path, code, "tb 8", "r", *watches, *["rc"] * 3, *["c"] * 9)
    assert values(shown) == ["0"] * 3 + [str(n) for n in range(4, 13)]


@on_one_php
def test_what_the_user_changes_is_no_news(tmp_path):
    code = "<?php $a = range(1, 9000); $x = 1;\n$y = 1;\n$y = 2;\n$a[5] = 0; $x++;"
    changes = "set var $a[5].value.lval = 77", "set var $x.value.lval = 8"
    shown = debug(
        tmp_path, code, "b 2", "b 3", "r", "watch $a", "watch $x", "c", *changes, "c", "c"
    )
    assert "=> $a[5]: 77 -> 0\n" in shown[-2] and "Old value = 8\nNew value = 9\n" in shown[-1]


@on_each_php
def test_a_signal_handler_and_a_fiber_may_write(tmp_path, engine):
    engine.needs(8, 1)
    require_extensions(engine.php, "pcntl", "posix")
    code = f"""<?php {IDLE} $a = range(0, 2000);
        pcntl_async_signals(true); pcntl_signal(SIGUSR1, function () {{ $GLOBALS["a"][9] = 0; }});
        idle(); posix_kill(getmypid(), SIGUSR1);
        idle(); (new Fiber(function () use (&$a) {{ $a[1999] = 0; }}))->start();"""
    shown = debug(tmp_path, code, "tb 2", "r", "watch $a", "c", "c", "c")
    assert "=> $a[9]: 9 -> 0" in shown[3] and "=> $a[1999]: 1999 -> 0" in shown[4]
    assert "exited normally" in shown[5]


@on_one_php
@pytest.mark.parametrize("watched", ["$a", "count($a)"])
@pytest.mark.parametrize("moves", [[], ["continue"]])
def test_what_php_code_of_the_user_changes_is_no_news(tmp_path, watched, moves):
    code = "<?php $a = [1];\n$y = 1;\n$y = 2;\n$a[] = 3;"
    start = "tb 2", "r", *["tb 3"] * len(moves), f"watch {watched}", *moves
    shown = debug(tmp_path, code, *start, "php $a[] = 2", "c")
    assert values(shown) == ["[1, 2, 3]" if watched == "$a" else "3"]


@on_one_php
def test_it_goes_on_after_a_search_that_led_nowhere(tmp_path):
    code = "<?php $a = range(0, 999); $a[1] = 'x';\n$y = 1;\n$a[999] = 0;"
    commands = "tb 2", "r", "watch $a", "stepi", "explain", "reverse-stepi", "c"
    assert "=> $a[999]: 999 -> 0\n" in debug(tmp_path, code, *commands)[-1]


def test_an_interrupt_may_come_in_the_middle_of_the_comparison(php, runs):
    code = "$s = str_repeat('x', 900); echo ''; for ($i = $n = 0; $i < 300000; $i++) $n += $i % 7;"
    looked = inspect(runs, php, code + "echo $n;")
    looked.go(20)
    process, footprint = looked.process, Footprint()
    footprint.set_spans([(looked.zval("s").value.place("val"), 900)], Image(process).page)
    process.barrier.follow([footprint])
    process.stop_at, interrupts = None, 0
    with tracing.every(0.001, process.interrupt):
        while not isinstance(event := process.resume(), events.Exiting):
            interrupts += getattr(event, "interrupted", False)
            if footprint.differences(Image(process).page):
                process.barrier.follow([])
    assert interrupts and runs.out == str(sum(i % 7 for i in range(300000)))
