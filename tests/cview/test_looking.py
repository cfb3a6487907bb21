"""What zdbg adds to gdb's view, and what it promises: nothing invented, and no side effects."""

import re

from looking import STOP, at_echo, check
from support import debug

SCRIPT = """<?php
class Point { public $x = 1.5; private $tag = "p"; function __get($name) { echo "magic"; } }
$n = 10; $text = str_repeat("ab", 2); $list = [1, $text]; $point = new Point;
$loop = [1]; $loop[] = &$loop;
echo $n;
unset($text, $list[1]); $list["key"] = 2;
echo $n;
"""


def test_notes_decode_raw_values(tmp_path):
    table = """
> p $n.u1.v.type
4 '\\004'
note: IS_LONG
> p $list.u1.type_info
7175
note: IS_ARRAY, IS_TYPE_REFCOUNTED | IS_TYPE_COLLECTABLE | IS_TYPE_COPYABLE
> p &$point
(zval *) @
note: IS_OBJECT Point#1 {x: 1.5, tag: "p"}, refcount 1
> p &$loop
(zval *) @
note: IS_REFERENCE &[1, &*RECURSION*], refcount 2
> p $text.value.str->val
"a"
note: val is declared as char[1]; the whole string is "abab"
> p $n.value.str
(zend_string *) 0xa
note: str is not the member in use: the zval is IS_LONG 10
> p $n.u2.property_guard
0
note: u2.property_guard came with PHP 7.1; in 7.0 these four bytes are u2.next and its like
> p $n.type
There is no member named type.
note: did you mean u1.v.type?
> p text
No symbol "text" in current context.
note: the script's variable is $text
> p Z_REFCOUNT($n)
Z_REFCOUNT needs a counted value.
note: IS_LONG 10 has no count, and a debug build of PHP aborts here
> p z->value
z is not yet assigned.
note: `next` runs the line that assigns it
"""
    check(tmp_path, SCRIPT, table, notes=True)


def test_a_zval_stands_for_its_php_value(tmp_path):
    table = """
> p $n + 1
11
> p $text == "abab" && $n > 9 && !$nothing.u1.v.type
Attempt to extract a component of a value that is not a structure.
> p $text == "abab" && $n > 9 && $list
1
> printf "%d %s %s\\n", $n, $text, $list
10 abab [1, "abab"]
> p $list + 1
Argument to arithmetic operation not a number or boolean.
"""
    check(tmp_path, SCRIPT, table)


def test_what_is_not_modelled_or_is_freed_says_so(tmp_path):
    unmodelled, arithmetic, unloaded, _, _, _, string, buckets = at_echo(
        tmp_path,
        SCRIPT,
        "p EG(saved_fpu_cw)",
        "p EG(saved_fpu_cw) + 1",
        "p zend_ce_generator->ce_flags",
        "set $old = $text.value.str",
        "set $data = $list.value.arr->arData",
        "c",
        "p *$old",
        "p $data[0]",
    )
    assert (unmodelled, arithmetic) == ("<not modelled>", "saved_fpu_cw is not modelled.")
    assert unloaded.startswith("<not modelled>\nnote: zdbg fills in a built-in when")
    assert string.endswith("at address @\nnote: the string that was there has been freed")
    assert "note: these buckets have been freed" in buckets


def test_looking_moves_no_address_and_changes_no_count(tmp_path):
    looks = [
        "p executor_globals",
        "p compiler_globals",
        "p *zend_ce_closure",
        "print_ft EG(function_table)",
        "print_const_table EG(zend_constants)",
        "print_cvs",
        "p *$point.value.obj->ce",
        "p zend_hash_find($list.value.arr, $text.value.str)",
        "info functions ^zif_preg",
    ]
    probes = ["p *$text.value.str", "p *$point.value.obj", "c", "p *$list.value.arr"]

    def probed(*commands):
        printed = debug(tmp_path, SCRIPT, *STOP, *commands, *probes)
        assert not any("internal fault" in text for text in printed)
        return [re.sub(r"^\$\d+", "", text) for text in printed[-len(probes) :]]

    assert probed(*looks) == probed()


def test_addresses_hold_after_going_back_in_time(tmp_path):
    *_, name, offset, element = at_echo(
        tmp_path,
        SCRIPT,
        "set $data = $list.value.arr->arData",
        "c",
        "set $names = EX(func)->op_array.vars",
        "set $infos = $point.value.obj->ce->properties_info.arData",
        "set $info = (zend_property_info *)Z_PTR($infos[1].val)",
        "reverse-continue",
        'printf "%s", $names[1]->val',
        "output $info->offset",
        "printzv &$data[1].val",
    )
    assert (name, offset, element) == ("text", "56", "[@] (refcount=2) string: abab")


def test_large_values_are_capped_before_they_are_formatted(tmp_path):
    script = '<?php $n = 1; $s = str_repeat("ab", 5000000); $list = range(1, 50000); echo $n;'
    whole, pointer, note, table, _, allowed = at_echo(
        tmp_path,
        script,
        "p *$s.value.str->val@$s.value.str->len",
        "p (char *)$s.value.str->val",
        "p &$list",
        "print_ht $list",
        "set max-value-size unlimited",
        "p *$s.value.str->val@100000",
    )
    assert whole == "value requires 10000000 bytes, which is more than max-value-size"
    assert pointer == "@ " + allowed == '@ "' + "ab" * 100 + '"...'
    assert note.endswith(", ...], refcount 1") and len(note) < 300
    assert "note: 48000 more buckets" in table


def test_the_helpers_that_rotted_in_php_src_work(tmp_path):
    table = """
> printzops
op1 => [@] IS_CV: [@] long: 10
op2 => [@] IS_UNUSED
result => [@] IS_UNUSED
> printzn &opline->op1
[@] IS_CV: [@] long: 10
> print_pi $point.value.obj->ce->properties_info.arData[1].val.value.ptr
[@] {
    offset = 0x38
    ce = [@] Point
    flags = 0x400 (ZEND_ACC_PRIVATE)
    name  = "\\0Point\\0tag"
    default value: [@] (refcount=2) string: p
}
> print_ht $n
The zval is not an array: it is IS_LONG 10.
"""
    check(tmp_path, SCRIPT, table)
    [variables] = at_echo(tmp_path, SCRIPT, "print_cvs")
    assert variables.startswith(
        "Compiled variables count: 5\n\n[0] 'n'\n[@] long: 10\n\n[1] 'text'"
    )


def test_expressions_complete(tmp_path):
    wanted = {
        "p execute_data->opl": "opline",
        "p 1 + Z_STR($text)->gc.re": "refcount",
        "p (int)$list.value.arr->arData[0].val.u1.v.type_f": "type_flags",
        "p ((zend_closure *)0)->this": "this_ptr",
        "p EG(current_e": "current_execute_data",
        "p $poi": "$point",
        "ptype struct _zval": "_zval_struct",
        "p ZEND_CALL_NUM": "ZEND_CALL_NUM_ARGS",
    }
    printed = at_echo(tmp_path, SCRIPT, *(f"complete {text}" for text in wanted))
    assert [re.split(r"[^\w$]", text)[-1] for text in printed] == list(wanted.values())


def test_types_and_macros_work_before_run(tmp_path):
    printed = debug(tmp_path, SCRIPT, "p EX_VAR_TO_NUM(112)", "info macro Z_LVAL", "p execute_data")
    assert printed[0] == "$1 = 1\n"
    assert printed[1].endswith("#define Z_LVAL(zval) (zval).value.lval\n")
    assert printed[2].startswith('No symbol "execute_data" in current context.')


def test_a_syntax_tree_can_be_walked(tmp_path):
    *_, kind, name, line = debug(
        tmp_path,
        "<?php\n\nfunction area($side) {}",
        "set notes off",
        "tbreak zend_compile_top_stmt",
        "r",
        "set $function = (zend_ast_decl *)zend_ast_get_list(ast)->child[0]",
        "set $side = zend_ast_get_list($function->child[0])->child[0]->child[1]",
        "output (enum _zend_ast_kind)$function->kind",
        'printf "%s(%s)", $function->name->val, zend_ast_get_str($side)->val',
        "output zend_ast_get_lineno($side)",
    )
    assert (kind, name, line) == ("ZEND_AST_FUNC_DECL", "area(side)", "3")


def test_calls_that_the_engine_makes_have_their_frames(tmp_path):
    script = """<?php
class Magic { function __get($name) { echo $name; } function __call($name, $arguments) {} }
$magic = new Magic; $magic->colour; $magic->paint();
"""
    backtrace, _, _, function = at_echo(
        tmp_path, script, "zbacktrace", "b ZEND_CALL_TRAMPOLINE", "c", "output EX(func)"
    )
    assert backtrace == '[@] Magic->__get("colour") test.php:2 \n[@] ??? \n[@] (main) test.php:3 '
    assert function == "(zend_function *) @ <executor_globals+1272>"


def test_a_frame_frees_extra_arguments_only_if_one_is_counted(tmp_path):
    code = "<?php function f() { echo 1; }\nf(1, 'literal');\nf(1, new stdClass);"
    flags = "p/x execute_data->This.u1.v.reserved"
    _, _, plain, _, counted = debug(tmp_path, code, "b ZEND_ECHO", "r", flags, "c", flags)
    assert plain.startswith("$1 = 0x0\n")
    assert counted.startswith("$2 = 0x4\n")
