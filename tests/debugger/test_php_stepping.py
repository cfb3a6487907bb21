"""Breakpoints and stepping at the PHP level."""

from phps import on_both_engines, on_each_engine

RECURSION = """<?php
function fact($n) {
    if ($n <= 1) {
        return 1;
    }
    $below = fact($n - 1);
    return $n * $below;
}
$a = fact(4);
echo $a;
"""

EXCEPTIONS = """<?php
function risky($fail) {
    if ($fail) throw new LogicException("no");
    return 1;
}
function middle() {
    try {
        risky(true);
        echo "not here";
    } finally {
        echo "finally\\n";
    }
}
try {
    middle();
} catch (Exception $e) {
    echo "caught\\n";
}
risky(true);
"""

GENERATORS = """<?php
function inner() {
    yield 1;
    yield 2;
}
function outer() {
    yield from inner();
    yield 3;
}
foreach (outer() as $value) {
    echo $value, "\\n";
}
"""

CALLBACKS = """<?php
class Noisy {
    function __toString() {
        return "x";
    }
    function __destruct() {
        $gone = true;
    }
}
function double($n) {
    $twice = $n * 2;
    return $twice;
}
$list = array_map('double', [1, 2]);
if (new Noisy == "y") {
    echo "equal";
}
echo "end";
"""


@on_each_engine
def test_start_stops_at_the_first_statement_and_next_passes_over_calls(client):
    zdbg = client(RECURSION)
    assert zdbg("start").endswith("{main} () at test.php:9\n9\t$a = fact(4);\n")
    assert zdbg("next") == "10\techo $a;\n"
    assert zdbg("info locals") == "$a = 24\n"


@on_each_engine
def test_next_and_finish_keep_to_their_frame_under_recursion(client):
    zdbg = client(RECURSION)
    assert "fact ($n=3) at test.php:6" in zdbg("tbreak 6 if $n == 3", "run")
    assert zdbg("next") == "7\t    return $n * $below;\n"
    assert zdbg("info args") + zdbg("info locals") == "$n = 3\n$below = 2\n"
    assert zdbg("finish").endswith(
        "fact ($n=4) at test.php:6\n6\t    $below = fact($n - 1);\nValue returned is $1 = 6\n"
    )


@on_both_engines
def test_frames_can_be_selected_and_finished(client):
    zdbg = client(RECURSION)
    zdbg("break 4", "run")
    assert zdbg("bt -2") == "#3  fact ($n=4) at test.php:6\n#4  {main} () at test.php:9\n"
    assert zdbg("up 2", "php $n") == "3\n"
    assert "Value returned is $1 = 6" in zdbg("finish")
    assert zdbg("up", "finish") == '"finish" not meaningful in the outermost frame.\n'


@on_each_engine
def test_step_enters_calls_and_an_empty_line_repeats(client):
    zdbg = client(RECURSION)
    assert zdbg.lines("start", "step", "", "", "step 4", "step", "") == [9, 3, 6, 3, 3, 4, 7]


@on_each_engine
def test_next_follows_an_exception_through_finally_to_its_catch(client):
    zdbg = client(EXCEPTIONS)
    zdbg("break 8", "run")
    lines = zdbg.lines(*["next"] * 5)
    assert 9 not in lines
    assert [line for line in lines if line in (11, 16, 17)] == [11, 16, 17]


@on_each_engine
def test_an_uncaught_exception_stops_with_its_frames(client):
    zdbg = client(EXCEPTIONS)
    assert "caught\n\nUncaught LogicException: no\nrisky ($fail=true) at" in zdbg("run")
    assert zdbg("bt").endswith("#1  {main} () at test.php:19\n")
    assert "exited with code 0377" in zdbg("continue")
    assert zdbg("p $_exitcode") == "$1 = 255\n"


@on_both_engines
def test_an_exception_that_finally_discards_is_no_stop(client):
    zdbg = client("<?php function f() { try { throw new Error; } finally { return 5; } } echo f();")
    assert "5[Inferior 1" in zdbg("run")


@on_each_engine
def test_a_fatal_error_stops_with_its_frames(client):
    zdbg = client(
        "<?php\nfunction f($x) {\n str_repeat('x', 1 << 40);\n}\nf(7);", "-dmemory_limit=9M"
    )
    assert "Program stopped at a fatal error.\nf ($x=7) at test.php:" in zdbg("run")
    assert "exited with code 0377" in zdbg("continue")


@on_each_engine
def test_catchpoints(client, engine):
    zdbg = client(EXCEPTIONS.replace("try {\n    middle", "echo $nothing; try {\n    middle"))
    zdbg("catch throw RuntimeException", "tcatch throw Exception", "catch error")
    raised = "E_NOTICE: Undefined variable: nothing"
    if engine.version >= (8, 0):
        raised = "E_WARNING: Undefined variable $nothing"
    assert f"note: {raised}" in zdbg("run")
    assert "Temporary catchpoint 2 (exception thrown), risky" in zdbg("continue")
    assert "Uncaught" in zdbg("continue")


@on_both_engines
def test_going_back_to_an_opline_that_raised_two_errors(client):
    zdbg = client("<?php\n$sum = $a + $b;")
    assert zdbg("run", "catch error", "rc").count("Catchpoint 1") == 1


@on_each_engine
def test_next_stays_in_a_generator_and_step_follows_the_values(client):
    zdbg = client(GENERATORS)
    zdbg("tbreak inner", "run")
    assert [line.split()[1] for line in zdbg("bt").splitlines()] == ["inner", "outer", "{main}"]
    assert zdbg("next") == "1\n4\t    yield 2;\n"
    assert zdbg.lines("step", "step") == [11, 10]


@on_each_engine
def test_next_passes_over_generators_and_finish_leaves_one_at_its_yield(client):
    zdbg = client(GENERATORS)
    assert zdbg.lines("start", *["next"] * 4) == [10, 11, 10, 11, 10]
    zdbg("tbreak 8")
    assert zdbg.lines("continue", "finish") == [8, 11]


@on_each_engine
def test_callbacks_and_magic_methods(client):
    zdbg = client(CALLBACKS)
    zdbg("break 14")
    assert zdbg.lines("run", "next", "next") == [14, 15, 18]
    assert zdbg.lines("run", "step", "next") == [14, 11, 12]
    assert zdbg("bt").splitlines()[1].startswith('#1  array_map ("double", [1, 2]) [internal')
    assert zdbg.lines("next", "step", "step", "step", "step") == [15, 4, 7, 8, 18]


@on_each_engine
def test_steps_tell_one_call_of_a_callback_from_the_next(client):
    zdbg = client("<?php\narray_map(function ($n) {\n return $n * 2; }, [1, 2, 3]);\necho 1;")
    zdbg("break 3 if $n == 1", "run")
    assert zdbg("finish").endswith("Value returned is $1 = 2\n")
    assert "($n=2) at test.php:3" in zdbg("run", "step")


@on_each_engine
def test_until_and_advance(client):
    zdbg = client("<?php\n$s = 0;\nforeach ([1, 2, 3] as $i) {\n $s += $i;\n}\n$s++;\necho $s;\n")
    zdbg("tbreak 4")
    assert zdbg.lines("run", "until", "advance 7") == [4, 6, 7]
    assert zdbg("php $s") == "7\n"


@on_each_engine
def test_opline_steps(client, engine):
    zdbg = client(RECURSION)
    zdbg("start")
    assert "DO_" in zdbg("stepi 2")
    index = 3 if engine.php else 4
    assert zdbg("nexti").startswith(f"9\t$a = fact(4);\n=> opline {index}  ASSIGN $a")
    assert "ZEND_ASSIGN_SPEC_CV_VAR_" in zdbg("level engine")


@on_both_engines
def test_a_line_without_code_moves_on_and_says_so(client):
    zdbg = client(RECURSION)
    assert zdbg("break test.php:2").endswith(
        "file test.php, line 3.\nnote: line 2 has no code; the next that has is 3\n"
    )
    assert zdbg("break 99").startswith('No line 99 in file "test.php".')


@on_each_engine
def test_breakpoints_in_a_file_that_is_not_yet_included(client, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/cart.php").write_text(
        "<?php\nnamespace Shop;\nclass Base {\n function add($x) {\n  echo $x;\n"
        "  return 1;\n }\n}\nclass Cart extends Base {}\n"
    )
    zdbg = client("<?php\nrequire 'lib/cart.php';\n(new Shop\\Cart)->add(5);")
    assert zdbg("break Cart::add").endswith("Breakpoint 1 (Cart::add) pending.\n")
    assert "pending" in zdbg("break cart.php:6")
    assert "Breakpoint 1, Shop\\Base::add ($x=5) at lib/cart.php:5" in zdbg("run")
    assert "Breakpoint 2, " in zdbg("continue")


@on_each_engine
def test_a_breakpoint_waits_for_a_method_that_an_autoloaded_class_inherits(client, tmp_path):
    classes = {
        "User": "class User extends Model { use Named; }",
        "Model": "class Model { function save() {\n return 1; } }",
        "Named": "trait Named { function name() {\n return 2; } }",
    }
    for name, code in classes.items():
        (tmp_path / f"{name}.php").write_text(f"<?php {code}")
    zdbg = client(
        '<?php spl_autoload_register(function ($name) { require "$name.php"; });\n'
        "$user = new User; $user->save(); $user->name();"
    )
    assert "at Model.php:2" in zdbg("break User::save", "break User::name", "run")
    assert "at Named.php:2" in zdbg("continue")
    assert "at Model.php:2" in zdbg("rc")


@on_both_engines
def test_a_line_without_code_in_a_file_that_has_run(client, tmp_path):
    (tmp_path / "lib.php").write_text("<?php\nfunction f() {\n // one\n return 1;\n}\n")
    zdbg = client("<?php\nrequire 'lib.php';\nf();\nf();\n")
    assert "the next that has is 4" in zdbg("break 3", "run", "break lib.php:3")
    assert "Breakpoint 2, f () at lib.php:4" in zdbg("continue")


@on_both_engines
def test_a_second_run_reads_the_file_again(client, tmp_path):
    zdbg = client("<?php\necho 'old';\n")
    zdbg("break 2", "run")
    (tmp_path / "test.php").write_text("<?php\necho 'newer';\n")
    assert "echo 'old'" in zdbg("list")
    assert "echo 'newer'" in zdbg("run")
    zdbg("continue")
    (tmp_path / "test.php").write_text("<?php\n\n$a = 1;\necho 'newest';\n")
    assert "echo 'newest'" in zdbg("list 1")
    assert zdbg("break 4").endswith("line 4.\n") and zdbg.lines("run", "continue") == [3, 4]


@on_both_engines
def test_php_evaluates_in_the_frame_and_survives_mistakes(client):
    zdbg = client(RECURSION)
    assert zdbg("php strtoupper('a') . 1") == '"A1"\n'
    zdbg("tbreak 7", "run")
    assert zdbg("php [$n, $below]") == "[2, 1]\n"
    assert zdbg("php 1 +").startswith("PHP Parse error: syntax error")
    assert zdbg("php nothing()").startswith("Uncaught Error: Call to undefined function")
    assert zdbg("php $below = fact(3) + 4").splitlines()[-1] == "10"
    assert "240[Inferior" in zdbg("continue")


@on_both_engines
def test_watching_a_variable(client):
    zdbg = client(
        "<?php\nfunction f() {\n $a = [1];\n $b = &$a;\n $b[] = str_repeat('x', 2);\n"
        " $a[1] .= 'y';\n $a[0] = 1;\n}\nf();\n"
    )
    zdbg("break f", "run", "watch $a")
    assert "Old value = undefined\nNew value = [1]\nf () at test.php:3" in zdbg("continue")
    assert 'New value = [1, "xx"]\nf () at test.php:5' in zdbg("continue")
    assert 'New value = [1, "xxy"]\nf () at test.php:6' in zdbg("continue")
    assert "Watchpoint 2 deleted because the program has left the block" in zdbg("continue")


@on_both_engines
def test_watching_a_global_from_before_the_run_and_through_an_include(client, tmp_path):
    (tmp_path / "other.php").write_text("<?php\n$o->count++;\n")
    zdbg = client("<?php\n$o = new stdClass;\n$o->count = 1;\ninclude 'other.php';\n$o = 0;\n")
    zdbg("watch $o")
    assert zdbg.lines("run", "continue") == [2, 3]
    assert '{count: 2}\ninclude ("other.php") at other.php:2' in zdbg("continue")
    assert "New value = 0" in zdbg("continue")


def test_stops_are_exact_in_hot_code(client):
    zdbg = client(
        "<?php\nfunction step($i) {\n return $i + 1;\n}\nfor ($i = 0; $i < 9000;) {\n"
        " $i = step($i);\n if ($i == 8000)\n  $x = $i . 'a' + 1;\n}\n"
    )
    zdbg("break concat_function", "run")
    assert "=> test.php:8" in zdbg("up")
    assert "Value returned" in zdbg("down", "finish")
    assert zdbg("delete", "tbreak step", "continue", "info args") == "$i = 8000\n"
    assert "New value = 8500" in zdbg("up", "watch $i if $i == 8500", "continue")


@on_each_engine
def test_next_and_until_over_long_loops(client):
    zdbg = client(
        "<?php\nfunction f($i) { return $i; }\nfor ($i = 0; $i < 20000; $i++) f($i);\n"
        "while ($i) {\n $i--;\n}\ntry { for (;;) if (++$i > 999) throw new Error;\n"
        "} catch (Error $e) {}\n"
    )
    assert zdbg.lines("start", "next", "next", "until", "until", "next") == [3, 4, 5, 4, 7, 8]


@on_each_engine
def test_the_trampoline_to_a_magic_method_has_no_line(client):
    zdbg = client("<?php\nclass P { function __call($n, $a) {\n echo $n;\n} }\n(new P)->foo(1, 2);")
    zdbg("tbreak ZEND_CALL_TRAMPOLINE", "run", "level php")
    assert zdbg("bt 1").startswith("#0  P::foo (1, 2) [internal function]")
    assert zdbg.lines("step") == [3]


@on_both_engines
def test_watching_a_large_array_sees_a_string_changed_in_place(client):
    zdbg = client(
        "<?php\n$a = array_map('strval', range(1000, 1999));\nfor ($i = 0; $i < 500; $i++);\n"
        "$a[900] .= 'x';\n$a[5] = NAN;\n$a[5] = NAN;\nunset($a[7]);\n"
    )
    zdbg("tbreak 3", "run", "watch $a")
    assert zdbg.lines("continue", "continue", "continue") == [4, 5, 7]
