"""The locals of the engine's functions, with the names, types and meanings of PHP 7.0.12."""

import re

import pytest
import support

from zdbg.targets.builtin.c.declared import evaluate
from zdbg.targets.builtin.symbols.functions import find_function, function_names
from zdbg.targets.builtin.symbols.locals import c_locals

SCRIPT = """<?php
class Box { public $n = 1; static $made = 0; }
function twice($x) { $x += $x; return $x; }
$box = new Box;
$box->n += 3;
$box->n++;
Box::$made++;
$list = [[5]];
$alias = &$list;
$list[0][1] = twice($box->n);
$list["k"] = [$box->n];
var_dump($alias["k"], ceil(2.5), substr("abcdef", 2));
foreach ($list as $key => $row) echo "$key:{$box->n};";
"""


def debug(folder, code, *commands):
    return "".join(support.debug(folder, code, *commands))


def values(text):
    return re.findall(r"(?m)^(?:\$\d+|type) = (.*)", text)


def test_every_declaration_has_a_type_and_a_sound_expression():
    for name in function_names():
        for local in c_locals(name).values():
            assert local.type.kind, name
            compile(local.source or "None", name, "eval")
    assert find_function("zif_count").c_locals["array"].type_name == "zval *"
    with pytest.raises(NameError):
        evaluate("call.this", {})


def test_a_handler_has_its_locals_before_they_are_assigned(tmp_path):
    names = "fname func fbc call".split()
    text = debug(tmp_path, SCRIPT, "break ZEND_INIT_FCALL", "run", *(f"whatis {n}" for n in names))
    assert values(text) == ["zval *", "zval *", "zend_function *", "zend_execute_data *"]


def test_a_call_handler_has_its_own_ret(tmp_path):
    commands = "break ZEND_DO_ICALL", "run", "next 8", "whatis ret", "p Z_TYPE_P(ret) == IS_NULL"
    text = debug(tmp_path, SCRIPT, *commands, "p fbc->internal_function.handler == zif_ceil")
    assert values(text) == ["zval *", "1", "1"]


@pytest.mark.parametrize(
    ("place", "lines", "test"),
    [
        ("ZEND_ASSIGN_DIM_SPEC_CV_CONST_HANDLER", 3, "Z_TYPE_P(object_ptr) == IS_ARRAY"),
        ("ZEND_INIT_ARRAY", 2, "Z_TYPE_P(array) == IS_ARRAY && size == 1"),
        ("ZEND_FETCH_DIM_W", 2, "Z_TYPE_P(container) == IS_REFERENCE"),
        ("ZEND_FETCH_OBJ_R", 0, "zobj == Z_OBJ_P(container) && Z_STRLEN_P(offset) == 1"),
        ("ZEND_FE_FETCH_R", 6, "value == &p->val && value_type == value->u1.type_info"),
        ("ZEND_ROPE_END", 1, "rope[1]->val[0] == ':'"),
        ("zend_fetch_var_address_helper", 0, "name->len == 4 && name == Z_STR_P(varname)"),
        ("zend_post_incdec_property_helper", 0, "inc && Z_TYPE_P(object) == IS_OBJECT"),
        ("zend_hash_index_find", 0, "p == ht->arData + h"),
        ("zif_var_dump", 0, "argc == 3 && args[1].value.dval == 3"),
        ("zif_substr", 0, "str->len == 6 && f == 2 && l == 0 && argc == 2"),
        ("zend_compile_params", 0, "list->children == 1"),
    ],
)
def test_a_local_means_what_it_does_in_c(tmp_path, place, lines, test):
    steps = [f"next {lines}"] if lines else []
    assert values(debug(tmp_path, SCRIPT, f"break {place}", "run", *steps, f"p {test}")) == ["1"]


def test_step_goes_into_the_helper_of_a_compound_assignment(tmp_path):
    commands = "break ZEND_ASSIGN_ADD_SPEC_CV_CV_HANDLER", "run", "step 3", "next 2", "bt 2"
    text = debug(tmp_path, SCRIPT, *commands, "p Z_LVAL_P(var_ptr)", "reverse-next", "p var_ptr")
    assert re.search(r"#0 +zend_binary_assign_op_helper_SPEC_CV_CV .*<add_function>", text)
    assert re.search(r"#1 .* ZEND_ASSIGN_ADD_SPEC_CV_CV_HANDLER", text)
    assert values(text)[0] == "5"
    assert "not yet assigned" in text


def test_helpers_are_listed_and_a_breakpoint_does_not_change_explain(tmp_path):
    commands = "break ZEND_ASSIGN_ADD", "run", "explain", "info functions op_helper_SPEC_CV_CV"
    *_, explained, listed = support.debug(tmp_path, SCRIPT, *commands)
    assert "add_function" in explained and "_helper" not in explained
    assert "zend_binary_assign_op_helper_SPEC_CV_CV(binary_op_type" in listed


def test_a_helper_is_hit_in_a_long_run(tmp_path):
    script = "<?php for ($i = $n = 0; $i < 9000; $i++) $n += 2;"
    commands = "break zend_binary_assign_op_helper", "ignore 1 9999", "run", "info breakpoints"
    assert "already hit 9000 times" in debug(tmp_path, script, *commands)


def test_a_stop_under_an_inlined_helper_is_found_again(tmp_path):
    script = "<?php for ($i = $n = 0; $i < 9000; $i++) $n += 2;"
    commands = "break add_function", "ignore 1 8000", "run", "next", "reverse-next", "p $i", "bt 1"
    _, _, hit, _, back, turn, frame = support.debug(tmp_path, script, *commands)
    assert re.findall(r"(?m)^\d+\t", back) == re.findall(r"(?m)^\d+\t", hit)
    assert frame.startswith("#0  add_function")
    assert "IS_LONG 8000" in turn


def test_next_says_when_it_leaves_a_handler(tmp_path):
    commands = "break ZEND_ASSIGN_SPEC_CV_CONST_HANDLER", "run", "next 5", "reverse-step"
    text = debug(tmp_path, "<?php $a = 1;", *commands, "frame")
    assert re.search(r"note: that left ZEND_ASSIGN_SPEC_CV_CONST_HANDLER.*`reverse-next`", text)
    assert "#0  ZEND_ASSIGN_SPEC_CV_CONST_HANDLER" in text


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("break zend_vm_execute.h:28460", "`break ZEND_ECHO_SPEC_CV_HANDLER`"),
        ("list /src/php/Zend/zend_hash.c:560", "is in _zend_hash_add_or_update_i"),
        ("break zend_hash.c:1", "by its name"),
        ("break zend_compile.c:zend_compile_stmt", "Breakpoint 1 at"),
        ("break ZEND_JMP_NULL_SPEC_CV_HANDLER", "ZEND_JMP_NULL needs a later PHP"),
        ("break zif_array_key_first", "needs PHP 7.3"),
        ("p ZEND_MATCH", "needs a later PHP"),
        ("p zend_string_equals", "PHP 7.0.12 has it"),
    ],
)
def test_c_files_and_later_names_are_explained(tmp_path, command, answer):
    assert answer in debug(tmp_path, "<?php echo $argc;", command)
