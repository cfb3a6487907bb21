import re

import pytest
from support import debug, write_script, zdbg


def explained(folder, code, handler):
    """What `explain` says at the first opline with this handler, with addresses as `@`."""
    printed = debug(folder, f"<?php\n{code}", f"b ZEND_{handler}_HANDLER", "r", "explain")[-1]
    return re.sub(r"0x7[0-9a-f]{11}", "@", printed)


CASES = {
    "a string and a number": (
        '$str = "6"; $a = $str + 5;',
        "ADD_SPEC_CV_CONST",
        "zend_opcode_handlers[1 * 25 + 4 * 5 + 0 = 45]",
        'add_function (result=T3, op1=$str "6", op2=5)',
        '\n    _is_numeric_string_ex (str="6"',
        "returns IS_LONG; *lval = 6",
        "T3 = 11",
        'Untouched:\n  $str = "6"',
    ),
    "the same number read twice": (
        '$a = "6"; $b = $a + $a;',
        "ADD_SPEC_CV_CV",
        "*lval = 6\n    _is_numeric",
        "*lval = 6\n    returns SUCCESS; *result = 12",
    ),
    "a shared array": (
        "$a = [1]; $b = $a; $b[0] = 2;",
        "ASSIGN_DIM_SPEC_CV_CONST",
        "$b: [1] -> [2]  (separated",
        "array [1] at @: refcount 2 -> 1",
        "array [2] at @: a new copy of @, refcount 1",
        "Untouched:\n  $a = [1]",
    ),
    "sharing is no separation": (
        "$a = [1]; $b = $a;",
        "ASSIGN_SPEC_CV_CV",
        "$b: undefined -> [1]\n",
    ),
    "numeric strings": (
        '$a = "0e10"; $b = $a == "0000";',
        "IS_EQUAL_SPEC_CV_CONST",
        "returns IS_DOUBLE; *dval = 0.0",
        "returns IS_LONG; *lval = 0",
        "T3 = true",
    ),
    "a word and a number": (
        '$a = "abc"; $b = $a == 0;',
        "IS_EQUAL_SPEC_CV_CONST",
        'is_numeric_string_ex (str="abc"',
    ),
    "a reference": (
        "$a = 1; $b = &$a;",
        "ASSIGN_REF_SPEC_CV_CV",
        "$a: 1 -> &1",
        "reference to 1 at @: new, refcount 2",
    ),
    "a call": (
        "function f($x) { return $x; } f(7);",
        "DO_UCALL_SPEC",
        "argument 1 of f() becomes $x in f()",
        "Next:\n  opline 1 of f()",
    ),
    "a return": (
        "function f($x) { return 1; } $r = f([2]);",
        "RETURN_SPEC_CONST",
        "$x is gone; it was [2]",
        " in {main} = 1",
        "array [2] at @: refcount 1 -> 0, freed",
    ),
    "new": (
        "class A { function __construct() {} } $a = new A;",
        "NEW_SPEC_CONST",
        "object A#1 at @: new, refcount 2",
        "pushes a frame for a call of A::__construct()",
    ),
    "a destructor": (
        'class A { function __destruct() { echo "bye"; } } $a = new A; unset($a);',
        "UNSET_VAR_SPEC_CV_UNUSED",
        "zend_objects_store_del (object=A#1)",
        "object A#1 at @: refcount 1 -> 0, freed",
        "runs A::__destruct()",
        'prints "bye"',
    ),
    "a string that grows": (
        '$n = 1; $s = "a$n"; $s .= "b";',
        "ASSIGN_CONCAT_SPEC_CV_CONST",
        '$s: "a1" -> "a1b"  (in place)',
    ),
    "packed to hash": (
        '$a = [1]; $a["k"] = 2;',
        "ASSIGN_DIM_SPEC_CV_CONST",
        "zend_hash_packed_to_hash",
        '$a["k"] = 2  (added)',
    ),
    "far into a large array": (
        "$a = range(0, 50000); $a[49999] = 'x';",
        "ASSIGN_DIM_SPEC_CV_CONST",
        '$a[49999]: 49999 -> "x"',
    ),
    "beyond the zvals that are compared": (
        "$a = range(0, 400000); $a[] = [1]; $a[400001][0] = 2;",
        "ASSIGN_DIM_SPEC_VAR_CONST",
        ")[0]: 1 -> 2",
        "note: only the nearest",
    ),
    "a jump": ("$a = 0; if ($a) echo 1; echo 2;", "JMPZ_SPEC_CV", "a jump to opline"),
    "a comparison that jumps": (
        "$a = 5; if ($a < 3) echo 1; echo 2;",
        "IS_SMALLER_SPEC_CV_CONST",
        "a jump to opline",
        "it jumps by itself: only the JMPZ after it",
    ),
    "a comparison that goes on": (
        "$a = 1; if ($a < 3) echo 1; echo 2;",
        "IS_SMALLER_SPEC_CV_CONST",
        "Next:\n  opline",
        "the JMPZ's own handler never runs",
    ),
    "a notice": (
        "error_reporting(E_ALL); echo $no;",
        "ECHO_SPEC_CV",
        'raises E_NOTICE: "Undefined variable: no"\n',
        'prints "\\nNotice: Undefined variable',
    ),
    "an exception": (
        "$a = 0; try { $b = 1 % $a; } catch (Error $e) {}",
        "MOD_SPEC_CONST_CV",
        "throws DivisionByZeroError: Modulo by zero",
        "HANDLE_EXCEPTION looks for a catch",
    ),
    "exit": ("exit(3);", "EXIT_SPEC_CONST", "the script ends, with exit status 3"),
    "a fatal error": (
        '$s = str_repeat("x", 1 << 40);',
        "DO_ICALL_SPEC",
        'raises E_ERROR: "Allowed memory size',
        "does not return",
        "exit status 255",
    ),
    "an endless loop": (
        "class A { function __get($n) { while (true); } } $a = new A; $a->b;",
        "FETCH_OBJ_R_SPEC_CV_CONST",
        "had not finished after",
    ),
    "endless recursion": (
        'class A { function __toString() { return "$this"; } } $a = new A; echo $a;',
        "ECHO_SPEC_CV",
        "runs A::__toString()",
    ),
    "terminal escapes": ('$a = "\\e[2J"; echo $a;', "ECHO_SPEC_CV", 'prints "\\x1b[2J"'),
}


@pytest.mark.parametrize("name", CASES)
def test_explains(tmp_path, name):
    code, handler, *wanted = CASES[name]
    text = explained(tmp_path, code, handler)
    assert [part for part in wanted if part not in text] == [], text


def test_many_callbacks_are_counted_and_not_listed(tmp_path):
    code = "function f($n) { return $n; } $a = array_map('f', [%s]);" % ("1, " * 500)
    text = explained(tmp_path, code, "DO_ICALL_SPEC")
    assert "runs f() 500 times" in text
    assert len(text.splitlines()) < 80


def test_it_leaves_no_effect(tmp_path):
    code = """<?php
        $line = fgets(STDIN);
        file_put_contents("log", $line, FILE_APPEND);
        mt_srand(1);
        echo mt_rand(), " ", new Exception instanceof Error ? "" : "done";
    """
    script = write_script(tmp_path, code)
    (tmp_path / "input").write_text("first\nsecond\n")
    (tmp_path / "walk.gdb").write_text(
        "start < input\nwhile $_isvoid($_exitcode)\nexplain\nstepi\nend\n"
    )
    text = zdbg("-nx", "-batch", "-x", "walk.gdb", script, cwd=tmp_path).stdout.decode()
    assert "note: it reads standard input" in text
    assert "that was only pretended" in text
    assert (tmp_path / "log").read_text() == "first\n"
    printed = zdbg("--run", script, cwd=tmp_path).stdout.decode().split()[0]
    assert len(re.findall(f"(?m)^{printed}", text)) == 1
    assert "done" in text and "exited normally" in text


def test_an_opline_that_has_begun_is_explained_from_its_start(tmp_path):
    code = '<?php $s = "6"; $a = $s + 5;'
    early, *_, late = debug(
        tmp_path,
        code,
        "b ZEND_ADD_SPEC_CV_CONST_HANDLER",
        "r",
        "explain",
        "b add_function",
        "c",
        "explain",
    )[2:]
    assert late == f"{early}note: the opline has begun; this is all of it, from its start\n"


def test_after_a_watchpoint_it_explains_the_write(tmp_path):
    text = debug(
        tmp_path, "<?php\n$a = 1;\n$a = 2;\necho 3;", "b 3", "r", "watch $a", "c", "explain"
    )[-1]
    assert "$a: 1 -> 2" in text


def test_it_sees_a_change_made_before_the_opline(tmp_path):
    code = "<?php\n$a = 1;\necho $a;"
    text = debug(tmp_path, code, "b 3", "r", "set var $a.value.lval = 8", "explain")[-1]
    assert 'prints "8"' in text


def test_it_never_explains_another_opline(tmp_path):
    code = "<?php function f($n) { return $n; } array_map('f', [1, 2]);"
    text = debug(tmp_path, code, "b zend_call_function", "r", "c", "explain")[-1]
    assert text.startswith("This opline has run others since it began.")


def test_without_an_opline(tmp_path):
    before, _, _, starting = debug(tmp_path, "<?php 1;", "explain", "b do_cli", "r", "explain")
    assert before == "The program is not being run.\n"
    assert starting.startswith("No opline is running.")
