import random
import re
from pathlib import Path

import phpt
import pytest
from support import debug, write_script, zdbg

from zdbg.debugger.tours import samples

WALK = """\
start
set $steps = 0
while $steps++ < 200 && $_isvoid($_exitcode)
echo \\n@@opline@@\\n
backtrace
holders
info heap all
echo @@end@@\\n
stepi
end
"""
#: In these no built-in or handler calls back while it holds a count, and PHP leaks nothing.
EXACT = ("closures/", "generators/by_reference", "generators/delegation", "list/", "loops/")
SCRIPTS = {sample.name: Path(sample.script).read_bytes() for sample in samples()}
del SCRIPTS["php8"]
SCRIPTS |= {it.name: it.code for it in phpt.collect("language") if it.name[9:].startswith(EXACT)}


def accounts(text):
    """Each refcount that `holders` gives, with the number of holders that it lists."""
    for count, rows in re.findall(r"(?m)^\w.*: refcount (\d+)\n((?:  .*\n)*)", text):
        more = sum(map(int, re.findall(r"\.\.\. and (\d+) more", rows)))
        yield int(count), len(re.findall(r"(?m)^ +\d+  \S", rows)) + more


@pytest.mark.parametrize("name", SCRIPTS)
def test_holders_add_up_at_every_opline(tmp_path, name):
    (tmp_path / "walk.gdb").write_text(WALK)
    done = zdbg(
        "-nx", "-batch", "-x", "walk.gdb", write_script(tmp_path, SCRIPTS[name]), cwd=tmp_path
    )
    text = done.stdout.decode(errors="replace")
    stops = re.findall(r"(?s)@@opline@@(.*?)@@end@@", text)
    assert len(stops) > 3 and "Error in sourced command file" not in text, text
    for stop in stops:
        assert "too low" not in stop
        if "[internal function]" not in stop and "__destruct" not in stop:
            assert all(count == listed for count, listed in accounts(stop)), stop
            assert "do not add up" not in stop, stop


def at_end(folder, code, *commands):
    printed = debug(folder, f"<?php {code}\necho 0;", "b 2", "r", *commands)[2:]
    return [re.sub(r" +", " ", re.sub(r"0x7[0-9a-f]{11}", "@", text)) for text in printed]


def test_each_kind_of_holder_has_its_path(tmp_path):
    code = """class A { public $p; static $s; } $v = str_repeat("k", 2); $o = new A; \
        $o->p = A::$s = $v; $box = ["inner" => [$v], $v => 1]; define("C", $v);"""
    ways = ["$v", "$o->p", "A::$s", "$box['inner'][0]", "$v.value.str", "&$v"]
    first, *others = at_end(tmp_path, code, *(f"holders {way}" for way in ways))
    for path in (
        "$v var",
        "A::$s static",
        "$o->p prop",
        '$box["inner"][0] el',
        'key of $box["kk"]',
    ):
        assert path in first
    assert f"refcount {len(first.splitlines()) - 1}\n" in first
    assert others == [first] * len(others)


def test_a_reference_is_followed_by_its_value(tmp_path):
    [text] = at_end(tmp_path, "$a = [1]; $c = $a; $b = &$a;", "holders $b")
    assert text == (
        "reference to [1] at @: refcount 2\n 1 $a variable\n 2 $b variable\n"
        "array [1] at @: refcount 2\n 1 $c variable\n 2 reference behind $a reference\n"
    )


def test_a_loop_holds_its_array_under_the_name_in_the_listing(tmp_path):
    code = "<?php $a = [1]; foreach ($a as $v)\necho $v;"
    listing, text = debug(tmp_path, code, "b 2", "r", "disassemble", "holders $a")[2:]
    slot = re.search(r"FE_FETCH_R +V(\d+)", listing)[1]
    assert f"temporary {slot} " in text


def test_what_has_no_holders(tmp_path):
    wrong = {
        "$n": "$n is 1, which has no holders.",
        "$none": "There is no $none in this frame.",
        "$a[5]": "There is no $a[5].",
        "$a->b": "There is no $a->b.",
        "B::$c": "There is no B::$c.",
        "1 + 1": "1 + 1 is not a zval or a counted value.",
        "$s": 'string "x" at @: interned, so not counted',
    }
    printed = at_end(tmp_path, '$n = 1; $a = [1]; $s = "x";', *(f"holders {it}" for it in wrong))
    assert [text.splitlines()[0] for text in printed] == list(wrong.values())


def test_a_count_that_was_tampered_with_is_noticed(tmp_path):
    change = "set var $a.value.arr->gc.refcount = 1"
    assert "1 too low" in at_end(tmp_path, "$a = [1]; $b = $a;", change, "holders $a")[1]


def test_large_heaps_give_short_answers(tmp_path):
    code = """$head = $tail = new stdClass; $all = []; \
        for ($i = 0; $i < 20000; $i++) { $tail = $tail->next = new stdClass; $all[] = $head; } \
        $tail->next = $head; $last = [$tail]; unset($tail);"""
    for text in at_end(tmp_path, code, "holders $head", "holders $last[0]", "info heap stdClass"):
        assert "zdbg:" not in text and len(text) < 8000
    assert "[cycle" in text


@pytest.mark.parametrize("seed", range(4))
def test_the_garbage_is_what_the_collector_frees(tmp_path, seed):
    pick = random.Random(seed).randrange
    code = 'class N { public $a, $b; function __destruct() { echo "D"; } }'
    code += "".join(f"$n{i} = new N;" for i in range(12))
    code += "".join(f"$n{pick(12)}->{'ab'[pick(2)]} = $n{pick(12)};" for _ in range(22))
    code += "".join(f"unset($n{i});" for i in range(1, 12))
    heap, collected, after = at_end(
        tmp_path, code, "info heap", "php gc_collect_cycles()", "info heap"
    )
    garbage = re.search(r"collector can free: (\d+) object", heap)
    assert (int(garbage[1]) if garbage else 0) == collected.count("D")
    assert "No garbage." in after


def test_only_members_of_a_cycle_are_marked(tmp_path):
    code = (
        "class N { public $a, $b; } $x = new N; $x->a = $x; $x->b = new N; $y = new N; $y->a = $x;"
    )
    [text] = at_end(tmp_path, code, "info heap")
    assert re.findall(r"@ \d N#(\d).*\[cycle", text) == ["1"]
