"""Fields that scripts cannot see, with the values that gdb shows on PHP 7.0.12."""

from support import debug, run_php

STOP = "break ZEND_ECHO_SPEC_CONST_HANDLER", "run"


def values(tmp_path, code, *expressions):
    shown = debug(tmp_path, f"<?php {code} echo 1;", *STOP, *(f"output {it}" for it in expressions))
    return [text.partition("\n")[0] for text in shown[len(STOP) :]]


def test_each_key_of_a_trace_is_a_counted_string(tmp_path):
    code = "function f() { return new Exception; } $e = f();"
    call = "$e.value.obj->properties_table[5].value.arr->arData[0].val.value.arr"
    fields = "u.flags", "arData[2].key->gc.refcount", "arData[2].key->gc.u.type_info"
    assert values(tmp_path, code, *(f"{call}->{field}" for field in fields)) == ["10", "1", "6"]


def test_built_ins_announce_php_s_parameters(tmp_path):
    code = "class E extends Exception {} $e = new E; $f = 'array_merge'; $f([]);"
    made = "$e.value.obj->ce->function_table.arData[1].val.value.func->common"
    assert values(tmp_path, code, f"{made}.num_args", f"{made}.fn_flags") == ["3", "536879360"]


def test_an_op_array_is_counted_by_its_table_and_its_closures(tmp_path):
    code = "function f() { return function () {}; } $a = f(); $b = f();"
    count = "*((zend_closure *)$a.value.obj)->func.op_array.refcount"
    assert values(tmp_path, code, count) == ["3"]


def test_appending_leaves_the_internal_pointer_unset(tmp_path):
    code = "class A { public $p; function m() {} } class B extends A {} $b = new B; $b->q = 1;"
    tables = "$b.value.obj->ce->function_table", "$c.value.obj->properties[0]"
    pointers = (f"{table}.nInternalPointer" for table in tables)
    assert values(tmp_path, code + "$c = clone $b;", *pointers) == ["4294967295"] * 2


def test_yield_from_does_not_make_its_source_a_root(tmp_path):
    code = "function a() { yield 1; } function b() { yield from a(); } $g = b(); $g->current();"
    source = "executor_globals.objects_store.object_buckets[2]->gc.u.v.gc_info"
    assert values(tmp_path, code, source, "$g.value.obj->ce->create_object != 0") == ["0", "1"]


def test_the_object_store_keeps_its_memory(tmp_path):
    code = """<?php $before = memory_get_usage();
    for ($i = 0; $i < 5000; $i++) $all[] = new stdClass;
    unset($all);
    echo intdiv(memory_get_usage() - $before, 8192);"""
    assert run_php(tmp_path, code) == "7"


XDEBUG = """<?php $n = [4, 'k' => true]; $same = &$n; var_dump(function_exists('xdebug_break'));
xdebug_debug_zval('n', 'none');
xdebug_break();
echo "after";"""


def test_xdebug_s_helpers_work_under_the_debugger_alone(tmp_path):
    (shown,) = debug(tmp_path, XDEBUG, "run")
    assert shown.splitlines()[:3] == [
        "bool(false)",
        "n: (refcount=2, is_ref=1)=array "
        "(0 => (refcount=0, is_ref=0)=4, 'k' => (refcount=0, is_ref=0)=TRUE)",
        "none: no such symbol",
    ]
    assert shown.endswith('4\techo "after";\n')
    assert "Call to undefined function xdebug_debug_zval()" in run_php(tmp_path, XDEBUG)


def test_substr_makes_its_result_with_zend_string_init(tmp_path):
    code = '<?php $w = "lantern"; echo substr($w, 2, 4);'
    commands = "break zend_execute", "run", "break zend_string_init if len == 4", "continue"
    assert debug(tmp_path, code, *commands, "p *str@4")[-1] == '$1 = "nter"\n'
