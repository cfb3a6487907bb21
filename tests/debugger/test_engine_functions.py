"""The engine's functions as gdb shows them. Counts and callers are those of PHP 7.0.12."""

import re

import pytest
from support import debug

from zdbg.targets.builtin.symbols.functions import find_function
from zdbg.targets.builtin.symbols.prototypes import prototypes
from zdbg.targets.builtin.symbols.signatures import variable_names

SCRIPT = """<?php
// a comment
class Oops extends Exception {}
function half(int $n) { return $n / 2; }
$list = [3, 1, 2];
sort($list);
$list["key"] = half(4);
try { throw new Oops("no"); } catch (Oops $e) { echo $e->getMessage(); }
$f = function () {};
unset($f);
"""
HITS = {
    "compile_file": 1,
    "zendlex": 82,
    "lex_scan": 126,
    "zend_ast_create": 24,
    "zend_ast_create_list": 16,
    "get_next_op": 30,
    "zend_emit_op": 21,
    "zend_compile_var": 6,
    "lookup_cv": 9,
    "zend_eval_const_expr": 6,
    "zend_do_inheritance": 1,
    "zend_objects_new": 1,
    "_object_init_ex": 2,
    "zend_std_write_property": 4,
    "instanceof_function": 5,
    "compare_function": 3,
    "zend_verify_arg_type": 1,
    "i_init_func_execute_data": 1,
    "zend_hash_packed_to_hash": 1,
    "zend_objects_store_del": 1,
}
CYCLE = """<?php
$a = new stdClass; $b = new stdClass; $a->b = $b; $b->a = $a;
unset($a, $b);
echo gc_collect_cycles();
"""
GREY, WHITE = 0x4000, 0x8000


def callers(backtrace):
    return re.findall(r"(?m)^#\d+ +(?:0x\w+ in )?(\w+) \(", backtrace)


def test_each_prototype_fits_its_function():
    for name, prototype in prototypes().items():
        function = find_function(name)
        assert function is not None and function.type.target is not None, name
        own = variable_names(function.function.__code__)
        for parameter in prototype.parameters.values():
            source = parameter.source
            assert not source.isidentifier() or source in [*own, "None"], (name, source)


def test_events_are_hit_as_often_as_in_php(tmp_path):
    setup = [line for name in HITS for line in (f"break {name}", "ignore $bpnum 100000")]
    asked = [f"info breakpoints {number}" for number in range(1, len(HITS) + 1)]
    answers = debug(tmp_path, SCRIPT, *setup, "tbreak php_request_shutdown", "run", *asked)
    hits = [re.findall(r"already hit (\d+)", answer) for answer in answers[-len(HITS) :]]
    assert {name: int(*hit) for name, hit in zip(HITS, hits, strict=True)} == HITS


@pytest.mark.parametrize(
    "frames",
    [
        "lex_scan zendlex zendparse compile_file zend_execute_scripts",
        "zend_compile_params zend_compile_func_decl zend_compile_stmt zend_compile_top_stmt",
        "zend_hash_packed_to_hash _zend_hash_add_or_update_i _zend_hash_add_new"
        " zend_fetch_dimension_address_inner ZEND_ASSIGN_DIM_SPEC_CV_CONST_HANDLER",
        "zend_objects_store_put zend_object_std_init zend_objects_new zend_default_exception_new_ex"
        " zend_default_exception_new _object_and_properties_init _object_init_ex",
        "zend_objects_store_del _zval_dtor_func_for_ptr ZEND_UNSET_VAR_SPEC_CV_UNUSED_HANDLER",
        "shutdown_executor zend_deactivate php_request_shutdown do_cli main",
    ],
    ids=lambda frames: frames.split()[0],
)
def test_the_callers_are_the_real_ones(tmp_path, frames):
    wanted = frames.split()
    backtrace = debug(tmp_path, SCRIPT, f"break {wanted[0]}", "run", "bt")[-1]
    assert callers(backtrace)[: len(wanted)] == wanted


def test_parameters_have_the_names_and_types_of_c(tmp_path):
    *_, arguments, name, type, operand = (
        debug(
            tmp_path,
            "<?php\n$first = 42;",
            *("tbreak lookup_cv", "run", "info args", "p (char *)name->val", "whatis op_array"),
        )
        + debug(tmp_path, "<?php\necho 42;", "b zend_emit_op", "r", "p op1->u.constant.value.lval")[
            2:
        ]
    )
    assert re.findall(r"(?m)^(\w+) =", arguments) == ["op_array", "name"]
    assert '"first"' in name and type == "type = zend_op_array *\n" and "= 42" in operand


def test_a_call_from_the_engine_shows_its_info(tmp_path):
    code = "<?php\nfunction f($x) {}\narray_map('f', [1]);"
    *_, count, name = debug(
        tmp_path,
        code,
        *("break zend_call_function", "run", "p fci->param_count"),
        "p (char *)fci_cache->function_handler->common.function_name->val",
    )
    assert "= 1" in count and '"f"' in name


def test_plumbing_stops_for_the_scripts_values_only(tmp_path):
    code = '<?php\n$a = [];\n$k = "k";\n$a[$k] = 1;\necho $a[$k];'
    said, stopped = debug(tmp_path, code, "break zend_hash_str_find", "run")
    assert "note: " in said and "also uses it for itself" in said
    assert "exited normally" in stopped
    *_, backtrace = debug(tmp_path, code, "break 5", "run", "break zend_hash_find", "c", "bt")
    assert callers(backtrace)[1] == "zend_fetch_dimension_address_inner"


def test_an_inlined_function_is_hit_in_the_handler_that_is_under_way(tmp_path):
    commands = "break ZEND_DO_UCALL", "run", "break i_init_func_execute_data", "continue", "bt"
    backtrace = debug(tmp_path, "<?php\nfunction f() {}\nf();", *commands)[-1]
    assert callers(backtrace)[:2] == ["i_init_func_execute_data", "ZEND_DO_UCALL_SPEC_HANDLER"]


def test_an_inlined_function_is_hit_in_hot_code(tmp_path):
    code = (
        "<?php\nfunction f() {}\nfor ($i = 0; $i < 9000; $i++) f();\nfor (; $i < 9100; $i++) f();"
    )
    *_, table = debug(
        tmp_path,
        code,
        *("tbreak f if $GLOBALS['i'] == 8000", "run"),
        *("break i_init_func_execute_data", "ignore 2 9999", "continue", "info breakpoints"),
    )
    assert "already hit 1099 times" in table


def test_a_stop_in_an_inlined_function_can_be_gone_back_to(tmp_path):
    code = '<?php\n$n = 7;\n$s = "a$n";\necho $s;'
    commands = "break zend_long_to_str", "run", "tbreak 4", "continue", "reverse-continue", "p num"
    assert "= 7" in debug(tmp_path, code, *commands)[-1]


def test_a_macros_name_finds_its_function(tmp_path):
    (said,) = debug(tmp_path, "<?php", "break zend_hash_update")
    assert said.startswith("Breakpoint 1 at") and "_zend_hash_update" in said


def test_what_the_engine_lacks_is_refused(tmp_path):
    real, helper = debug(tmp_path, "<?php", "break zend_mm_alloc_pages", "break zend_hash_refill")
    assert "not defined" in real and "--php" in real
    assert "not defined" in helper


def test_the_collector_works_on_the_real_counts_and_colours(tmp_path):
    look = "p ref->gc.refcount", "p ref->gc.u.v.gc_info & 0xc000"
    answers = debug(
        tmp_path,
        CYCLE,
        *("tbreak gc_scan", "run", *look),
        *("tbreak gc_collect_white", "continue", *look),
        "continue",
    )
    numbers = [int(answers[at].split()[2]) for at in (2, 3, 6, 7)]
    assert numbers == [0, GREY, 1, WHITE]
    assert answers[-1].startswith("2[Inferior")


def test_explain_shows_the_collectors_phases(tmp_path):
    explained = debug(tmp_path, CYCLE, "break 4", "run", "stepi", "explain")[-1]
    phases = (
        "gc_mark_grey",
        "grey, with a refcount of 0",
        "gc_scan_roots",
        "white",
        "gc_collect_white",
    )
    assert re.search(".*".join(phases), explained, re.DOTALL)


def test_an_extra_argument_that_lives_on_becomes_a_root(tmp_path):
    code = "<?php\nfunction f() {}\n$o = new stdClass;\nf($o);"
    backtrace = debug(tmp_path, code, "break 4", "run", "break gc_possible_root", "c", "bt")[-1]
    assert callers(backtrace)[2] == "zend_vm_stack_free_extra_args_ex"
