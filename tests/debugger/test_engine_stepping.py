"""Breakpoints and stepping in the engine's own source."""

import re

from support import debug

ADD = '<?php\n$str = "6";\n$a = $str + 5;\necho $a;\n$a = $a + 1;\n'
LOOP = "<?php\nfor ($i = 0; $i < 5; $i++) {\n echo $i;\n}\n"


def functions_entered(zdbg, last):
    names = []
    while last not in names:
        names += re.findall(r"(?m)^(\w+) \(.*\) at ", zdbg("step"))
        assert len(names) < 30
    return names


def test_step_walks_from_a_handler_into_the_functions_it_calls(client):
    zdbg = client(ADD)
    zdbg("tbreak ZEND_ADD_SPEC_CV_CONST_HANDLER", "run")
    assert functions_entered(zdbg, "_is_numeric_string_ex")[0] == "add_function"
    assert "=> test.php:3  $a = $str + 5;" in zdbg("frame function add_function")
    assert "Value returned is $1 = 0" in zdbg("finish")


def test_step_walks_through_instanceof(client):
    zdbg = client("<?php\nclass A {}\nclass B extends A {}\n$b = new B;\n$b instanceof A;")
    zdbg("tbreak ZEND_INSTANCEOF", "run")
    assert "instanceof_function" in functions_entered(zdbg, "instanceof_class")


def test_next_leaves_a_handler_for_the_loop_and_step_enters_the_next(client):
    zdbg = client(ADD)
    zdbg("tbreak ZEND_ECHO", "run")
    while "execute_ex" not in zdbg("next"):
        pass
    assert functions_entered(zdbg, "ZEND_ADD_SPEC_CV_CONST_HANDLER") == [
        "ZEND_ADD_SPEC_CV_CONST_HANDLER"
    ]


def test_next_passes_over_callbacks_that_run_the_same_handler(client):
    zdbg = client(
        "<?php\nclass A { function __toString() { $s = '<inner>'; echo $s; return 'A'; } }"
        "\n$a = new A;\necho $a;"
    )
    zdbg("tbreak ZEND_ECHO_SPEC_CV_HANDLER", "run")
    printed = ""
    while "execute_ex" not in printed:
        assert "test.php:2" not in printed
        printed += zdbg("next")
    assert "<inner>" in printed


def test_a_breakpoint_later_in_the_running_function_is_hit_once(client):
    zdbg = client(ADD)
    zdbg("tbreak add_function")
    first, _, third = zdbg.lines("run", "next", "next")
    zdbg("tbreak add_function", "run", f"break {third}")
    assert zdbg.lines("continue") == [third] and third > first
    assert "exited normally" in zdbg("continue")


def test_a_step_onto_a_breakpoint_reports_it_once(client):
    zdbg = client(ADD)
    zdbg("break 4", "break ZEND_ECHO_SPEC_CV_HANDLER", "start")
    assert "Breakpoint 1, " in zdbg("next 2")
    assert "exited normally" in zdbg("continue")
    assert zdbg("info breakpoints").count("already hit 1 time\n") == 2


def test_ignore_condition_and_enable_once(client):
    zdbg = client(LOOP)
    zdbg("break ZEND_ECHO")
    assert zdbg("ignore 1 1") == "Will ignore next crossing of breakpoint 1.\n"
    assert zdbg("run", "php $i") == "1\n"
    assert zdbg("continue 2", "php $i") == "3\n"
    assert zdbg("condition 1 nothing") == 'No symbol "nothing" in current context.\n'
    assert zdbg("enable once 1", "condition 1 $i.value.lval == 2", "run", "php $i") == "2\n"
    assert " dis  n " in zdbg("info breakpoints 1")


def test_a_condition_that_fails_stops_the_script(client):
    zdbg = client(LOOP)
    zdbg("break ZEND_ECHO if execute_data->prev_execute_data->func")
    assert "Error in testing condition for breakpoint 1:\nCannot access memory" in zdbg("run")


def test_names_are_resolved_and_explained(tmp_path):
    later, unreached, typo, opcode, builtin = debug(
        tmp_path,
        ADD,
        "break ZEND_ASSIGN_SPEC_CV_CONST_RETVAL_UNUSED_HANDLER",
        "break ZEND_ECHO_SPEC_CONST_HANDLER",
        "break add_fuction",
        "break ZEND_ECHO",
        "break zif_strlen",
    )
    assert "in 7.0 the handler is ZEND_ASSIGN_SPEC_CV_CONST_HANDLER" in later
    assert "for ZEND_ECHO it uses ZEND_ECHO_SPEC_CV_HANDLER" in unreached
    assert "note: did you mean add_function" in typo
    assert opcode.endswith(": ZEND_ECHO. (3 locations)\n")
    assert "break ZEND_STRLEN" in builtin


def test_saved_breakpoints_come_back_the_same(client):
    zdbg = client(LOOP)
    zdbg("break 3 if $i > 2", "tbreak add_function", "catch throw", "watch $i", "disable 2")
    zdbg('dprintf ZEND_ECHO,"%d\\n", opline->lineno', "ignore 1 4", "rbreak ^instanceof_c")
    for line in ("commands 1", "if 1", "echo a", "else", "echo b", "end"):
        zdbg.send(line)
    listed = zdbg("end", "info breakpoints")
    zdbg("save breakpoints saved")
    assert client(LOOP)("source saved", "info breakpoints") == listed


def test_clear_and_single_locations(client):
    zdbg = client(LOOP)
    zdbg("break ZEND_ECHO", "break 3", "disable 1.3")
    assert zdbg("clear 3") == "Deleted breakpoint 2 \n"
    assert "01234[Inferior" in zdbg("run")
    assert zdbg("clear add_function") == "No breakpoint at add_function.\n"


def test_info_handler_works_out_the_index(tmp_path):
    (shown,) = debug(tmp_path, ADD, "info handler ZEND_INSTANCEOF_SPEC_CV_CONST_HANDLER")
    assert "138 * 25 + 4 * 5 + 0 = 3470" in shown
    assert re.search(r"4 CV +\[CV_CONST\] +- +CV_VAR +- +-", shown)


def test_list_and_disassemble(client):
    zdbg = client("<?php\n" + "".join(f"$v{n} = {n};\n" for n in range(2, 31)))
    assert zdbg.lines("list", "", "list -", "list 15", "list 3,4", "list 28,") == [
        10,
        20,
        10,
        19,
        4,
        30,
    ]
    assert zdbg("list") == 'Line number 31 out of range; "test.php" has 30 lines.\n'
    assert "def add_function" in zdbg("list add_function")
    assert "=>" not in zdbg("disassemble")
    assert re.search(r"=> 0x\w+ +1 +3 +ASSIGN +\$v3 +3", zdbg("start", "next", "disassemble"))


def test_watching_an_engine_local_and_a_write_by_the_last_opline(tmp_path):
    *_, changed, left, last, end = debug(
        tmp_path,
        f"{ADD}exit(3);",
        *("tbreak add_function", "run", "watch result->value.lval", "watch EG(exit_status)"),
        *["continue"] * 4,
    )
    assert "New value = 11" in changed and "left the block" in left
    assert "Old value = 0\nNew value = 3" in last and "exited with code 03" in end


def test_hook_stop_and_frame_apply(client):
    zdbg = client(ADD)
    zdbg.send("define hook-stop\necho hook\\n")
    assert "hook\n\nBreakpoint 1, " in zdbg("end", "break add_function", "run")
    assert zdbg("frame apply 2 output 7").count("\n7") == 2


def test_stepi_from_the_loop_stops_in_the_handler_that_it_is_about_to_call(client):
    zdbg = client(ADD)
    zdbg("tbreak ZEND_ADD", "run", "finish")
    tick = zdbg.position()
    while zdbg.position() == tick:
        zdbg("step")
    assert "ZEND_ASSIGN_SPEC_CV_TMP_HANDLER" in zdbg("stepi")
