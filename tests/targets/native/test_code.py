"""A real PHP's frames, oplines and op arrays."""

from pathlib import Path

import pytest
from phps import opcache_options
from targets.native.inspecting import SCRIPTS, at_echo, inspect, script

from zdbg.php.code import path_of
from zdbg.php.disassembly import list_oplines
from zdbg.php.engine import frame_name
from zdbg.php.names import function_name
from zdbg.php.text import php_text, temporary_text
from zdbg.php.variables import sent_arguments, temporaries
from zdbg.targets.native.process import events
from zdbg.targets.native.values.scripts import Scripts

with_opcache = pytest.mark.parametrize("opcache", [False, True], ids=["plain", "opcache"])


def chain(it):
    engine = it.engine
    return [frame_name(engine, frame) for frame in engine.call_chain(engine.current_frame())]


def units(it):
    """Each script as it is compiled: its file, and the names of its op arrays."""
    it.process.traps.report_compiles = True
    while isinstance(event := it.look(it.process.resume()), events.Compiled):
        code = it.engine.op_array_at(event.op_array)
        names = [function_name(inner) for inner in it.engine.unit_of(code)]
        yield Path(path_of(code)).name, [("{closure}" if "{closure" in n else n) for n in names]


def test_the_chain_runs_through_generators_and_built_ins(runs, php):
    it = at_echo(
        runs,
        php,
        """function c() { yield 1; echo 1; yield 2; }
        function b() { yield from c(); } function a() { yield from b(); }
        function f($x) { $g = a(); $g->next(); echo 2; }
        array_map("f", [1]); echo 3;""",
    )
    assert chain(it) == ["c", "b", "a", "Generator::next", "f", "array_map", "{main}"]
    c, b, *_, f, _, main = it.engine.call_chain(it.frame)
    assert all(map(it.engine.is_running, (c, b, f, main)))
    assert b.prev_execute_data.func.function_name.val == b"a"
    it.to_echo()
    assert not it.engine.is_running(c) and it.engine.is_suspended(c) and it.frame == f
    assert c.prev_execute_data is None
    it.to_echo()
    assert not any(it.engine.is_running(gone) or it.engine.is_suspended(gone) for gone in (c, f))


def test_the_chain_runs_through_fibers(runs, php):
    if php.version < (8, 1):
        pytest.skip("this PHP has no fibers")
    code = """function f() { echo 1; Fiber::suspend(); }
        $f = new Fiber("f"); $f->start(); echo 2; $f->resume(); echo 3;"""
    it = at_echo(runs, php, code)
    assert chain(it) == ["f", "Fiber::start", "{main}"]
    f = it.frame
    it.to_echo()
    assert it.engine.is_suspended(f) and not it.engine.is_running(f)
    it.to_echo()
    assert not it.engine.is_suspended(f)


def test_arguments_temporaries_and_calls_being_prepared(runs, php):
    it = at_echo(
        runs,
        php,
        """function f($a) { $b = 5; echo 1; } function g() {} $x = str_repeat("x", 2);
        foreach ([$x] as $v) g(1, $x, "<$x|{$GLOBALS[f(7, 8, 9)]}>");""",
    )
    assert [php_text(z) for z in it.frame.arguments()] == ["7", "8", "9"]
    engine, main = it.engine, it.frame.prev_execute_data
    assert [php_text(sent.zval) for sent in sent_arguments(engine, main)] == ["1", '"xx"']
    held = sorted(temporary_text(link.zval) for link in temporaries(engine, main))
    assert held[:2] == ['["xx"]', 'rope "<" . "xx" . "|"']


def test_an_exception_shows_the_opline_that_threw(runs, php):
    code = 'try {\nthrow new Error("no");\n} catch (A | B $e) {} catch (Error $e) {}'
    it = inspect(runs, php, code)
    engine = it.engine
    frame = next(frame for frame in it.steps() if frame.opline == engine.exception_opline)
    assert (engine.current_opline(frame).name, engine.current_opline(frame).lineno) == (
        "ZEND_THROW",
        2,
    )
    assert engine.exception_message(engine.exception) == b"no"
    [block] = frame.op_array.try_catch_array
    assert list(engine.caught_classes(frame.op_array, block.catch_op)) == [b"A", b"B", b"Error"]


@with_opcache
@pytest.mark.parametrize("name", SCRIPTS)
def test_each_step_goes_where_the_oplines_say(runs, php, name, opcache):
    """And has the handler that the process reports, in an op array that is known."""
    it = script(runs, php, name, opcache)
    engine, last, known = it.engine, {}, set()
    slots = engine.memory.layout.facts.handlers
    for frame in it.steps():
        opline, before = frame.opline, last.get(frame)
        last[frame] = opline
        slot = it.process.opline.slot
        if it.process.handlers.count(it.process.handlers[slot]) == 1 or not opcache:
            assert engine.handler_name(opline) == slots[slot]
        if not opline.op_array_address or frame.func.is_trampoline:
            continue
        if opline.first not in known:
            known = {
                code.opcodes_address
                for code in Scripts(engine.memory).op_arrays(path_of(frame.op_array), True)
            }
            assert opline.first in known and list_oplines(engine, frame.op_array)
        assert not opline.is_passed_over
        if before and before.op_array_address and "RETURN" not in before.name:
            following = before.after()
            while following.is_passed_over:
                following = following.after()
            skipped = [before.after(2)] * (before.name == "ZEND_NEW")
            is_new_call = all("RECV" in earlier.name for earlier in opline.backwards())
            is_new_call |= opline.after(-1).name == "ZEND_GENERATOR_CREATE"
            assert is_new_call or opline in [following, *skipped, *engine.jumps(before)]


def test_the_listing_says_what_oplines_mean(runs, php):
    it = at_echo(
        runs,
        php,
        """echo 1; $a .= (int) $b; if (is_bool($a)) include $a;
        switch ($a) { case 1: case 2: case 3: case 4: case 5: isset($$a); }
        foreach ($a as $v) static::f($v);""",
    )
    listed = [str(opline) for opline in list_oplines(it.engine, it.frame.op_array)]
    for expected in [
        "CAST $b (int)",
        "(.=)",
        "TYPE_CHECK $a (bool, if false ->6)",
        "INCLUDE_OR_EVAL $a (include)",
        "SWITCH_LONG $a, array(5) (1 ->18, 2 ->18, 3 ->18, 4 ->18, 5 ->18, else ->20)",
        "ISSET_ISEMPTY_VAR $a (isset, local)",
        'INIT_STATIC_METHOD_CALL "f" (static, 1 argument)',
        "SEND_VAR_EX $v (argument 1)",
    ]:
        assert any(expected in line for line in listed), listed


@with_opcache
def test_a_script_comes_with_its_own_op_arrays(runs, php, opcache):
    (runs.folder / "base.php").write_text("<?php class Base { function inherited() {} }")
    (runs.folder / "handler.php").write_text("<?php function loaded_meanwhile() {}")
    (runs.folder / "lib.php").write_text(
        """<?php function top() {
        return function () {
        return fn() => 1; }; }
        class Early extends Base { function early() {} }
        function warns($x) { switch ($x) { case 1: continue; } }
        if (time()) { function maybe() {}
        class Later { function later() {} } }
        trait Mixin { function mixed() {} }
        function anonymous() {
        return new class { function inner() {} }; }"""
    )
    code = """require "base.php"; set_error_handler(fn() => require_once "handler.php");
        require "lib.php";
        foreach (["a", "b"] as $n) eval("class $n { function m() {} }");"""
    it = inspect(runs, php, code, *(opcache_options(php) if opcache else []))
    found = list(units(it))
    assert dict(found)["lib.php"] == [
        *("top", "{closure}", "{closure}", "Early::early", "warns", "maybe", "Later::later"),
        *("Mixin::mixed", "anonymous", "class@anonymous::inner", "{main}"),
    ]
    assert [names for _, names in found[-2:]] == [["a::m", "{main}"], ["b::m", "{main}"]]


def test_hooks_and_closures_in_constants_are_found(runs, php):
    if php.version < (8, 4):
        pytest.skip("this PHP has no hooks")
    constant = "const F = static function () {};" * (php.version >= (8, 5))
    it = inspect(runs, php, f"class A {{ public $p {{ get => 1; }}\n{constant} }}")
    assert next(units(it))[1] == ["A::$p::get", *["{closure}"] * bool(constant), "{main}"]


def test_finding_a_unit_reads_no_more_as_classes_pile_up(runs, php):
    code = 'for ($n = 0; $n < 1500; $n++) eval("class C$n { function m() {} } function f$n() {}");'
    it = inspect(runs, php, code)
    pages = [len(it.engine.memory.pages) for _, names in units(it) if len(names) == 3]
    assert len(pages) == 1500 and max(pages[10:]) < 25


def test_code_compiled_into_the_same_memory_differs(runs, php):
    it = at_echo(runs, php, 'foreach ([1, 2] as $n) eval("echo $n;");')
    first = it.frame.op_array
    assert first == it.frame.op_array and not first.is_gone
    it.to_echo()
    assert first != it.frame.op_array and first.is_gone
