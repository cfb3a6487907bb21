"""`set var` reaches the engine, or is refused with a reason."""

from looking import at_echo, check

SCRIPT = """<?php
class Box { public $size = 1; static $made = 3; }
$a = 10; $s = str_repeat("ab", 2); $word = "literal"; $list = [1, $a]; $box = new Box;
echo $a;
echo " ", $a + 1, " $s $word ", implode(",", $list), " ", $box->size, " ", Box::$made;
"""


def output_after(folder, *writes):
    *printed, _, output = at_echo(folder, SCRIPT, "set notes off", *writes, "delete", "c")
    assert not any(printed)
    return output.partition("[Inferior")[0]


def test_values_bytes_elements_and_properties_can_be_written(tmp_path):
    assert "5 6 aXa literal 99,literal 7 8" == output_after(
        tmp_path,
        "set var $a.value.lval = 5",
        "set var $s.value.str->val[1] = 'X'",
        "set var $s.value.str->len = 3",
        "set var $list.value.arr->arData[0].val.value.lval = 99",
        "set var $list.value.arr->arData[1].val = $word",
        "set var $box.value.obj->properties_table[0].value.lval += 6",
        "set var $box.value.obj->ce->static_members_table->value.lval = 8",
    )


def test_a_value_and_its_type_can_be_written_in_either_order(tmp_path):
    value, type = "set var $a.value.dval = 1.5", "set var $a.u1.type_info = IS_DOUBLE"
    assert output_after(tmp_path, value, type).startswith("1.5 2.5 ")
    assert output_after(tmp_path, type, value).startswith("1.5 2.5 ")


def test_literals_operands_and_locals_can_be_written(tmp_path):
    literal = "set var EX_CONSTANT(opline[2].op2)->value.lval = 100"
    assert output_after(tmp_path, literal).startswith("10 110 ")
    assert output_after(tmp_path, "set var opline->op1.var += 16").startswith("abab 11 ")
    printed = at_echo(tmp_path, SCRIPT, "n", "set var z = &$word", "delete", "c")
    assert printed[-1].startswith("literal 11 ")


def test_a_write_that_the_model_cannot_hold_changes_nothing(tmp_path):
    table = """
> set var $s.u1.v.type_flags = 0
Cannot write that: a zval's flags follow from its type and its value.
> set var $a.u1.v.type = 99
Cannot write that: a zval cannot have the type 99.
> set var $s.value.str->val[4] = 'X'
Cannot write that: that is past the end of the string: raise its len first.
> set var $s.value.str->len = 500
Cannot write that: the string's allocation has no room for that length.
> set var $word.value.str->gc.refcount = 5
Cannot write that: an interned string is not counted.
> set var $list.value.arr->nTableSize = 5
Cannot write that: zdbg works this field out from others, and does not store it.
> set var EG(saved_fpu_cw) = 5
Cannot write that: zdbg does not model that memory.
> set var opline->op1.var = 9600
Cannot write that: the opline would point outside its op array or its frame.
> p opline->op1.var
96
> p $a.u1.type_info + $list.value.arr->nTableSize + $s.value.str->len
16
"""
    check(tmp_path, SCRIPT, table)


def test_notes_point_out_half_written_zvals_and_hidden_variables(tmp_path):
    half, hiding, hidden, _, shown = at_echo(
        tmp_path,
        SCRIPT,
        "set var $a.u1.type_info = IS_STRING",
        "set $s = 1",
        "p $s",
        "unset convenience $s",
        "p $s.value.str->len",
    )
    assert "does not match its type" in half
    assert "hides the script's $s" in hiding
    assert (hidden, shown) == ("1", "4")
