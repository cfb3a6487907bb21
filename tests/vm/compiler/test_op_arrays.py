"""Op arrays equal the real compiler's. Each `.opcodes` file is a recording of PHP 7.0.12."""

import json
import random
import re
from pathlib import Path

import pytest
from support import run_php, text, write_script, zdbg

SCRIPTS = sorted((Path(__file__).parent / "scripts").glob("*.php"))
KINDS = {1: "CONST", 2: "TMP", 4: "VAR", 8: "UNUSED", 16: "CV", 36: "DROPPED", 40: "DROPPED"}
#: PHP leaves garbage in the unused operands of these.
STALE = re.compile("OBJ|DIM|METHOD_CALL|ZEND_ASSIGN_")


def dump(script):
    done = zdbg("--dump", "--json", script)
    assert done.returncode == 0, done.stdout
    return [json.loads(line) for line in done.stdout.splitlines()]


def opline_text(op):
    words = [f"L{op['lineno']}", op["handler"].removesuffix("_HANDLER")]
    for name in ("op1", "op2", "result"):
        kind = KINDS[op[f"{name}_type"]]
        stale = kind == "UNUSED" and STALE.search(op["handler"])
        words.append(kind if stale else f"{kind}:{op[name]}")
    return " ".join([*words, str(op["extended_value"])])


def literal_text(literal):
    value = literal.get("value")
    shown = value.partition("\0")[0] if isinstance(value, str) else value
    return f"literal {literal['type']} {shown!r} cache={literal['cache_slot']}"


def op_array_lines(op_array):
    head = "{function_name} L{line_start} T={T} flags={fn_flags:#x} cache={cache_size} vars={vars}"
    yield head.format_map(op_array)
    yield from map(opline_text, op_array["opcodes"])
    yield from map(literal_text, op_array["literals"])
    yield from map(str, op_array["brk_cont_array"] + op_array["try_catch_array"])


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_op_arrays_equal_the_recording(script):
    lines = [line for op_array in dump(script) for line in op_array_lines(op_array)]
    assert lines == script.with_suffix(".opcodes").read_text().splitlines()


def test_the_table_names_variables_literals_and_jumps(tmp_path):
    write_script(
        tmp_path,
        "<?php\nclass A { function m($x = [1]) { return $this->p; } }\n"
        'while ($i < 1.5)\n    try { f("tab\\t\\e[2J中"); } catch (E $e) {}\n',
    )
    assert (
        text(zdbg("--dump", "test.php", cwd=tmp_path), tmp_path)
        == """\
main  test.php:1-3
variables: $e $i; temporaries: 3
  #  line  opcode              op1               op2  result
  0     2  NOP
  1     3  JMP                 ->7
  2     4  INIT_FCALL_BY_NAME                    "f"          1 argument
  3     4  SEND_VAL_EX         "tab\\t\\x1b[2J中"               argument 1
  4     4  DO_FCALL_BY_NAME
  5     4  JMP                 ->7
  6     4  CATCH               "E"               $e           last
  7     3  IS_SMALLER          $i                1.5  T4
  8     3  JMPNZ               T4                ->2
  9     3  RETURN              1                              implicit
try at 2, catch at 6

A::m()  test.php:2-2
variables: $x; temporaries: 1
  #  line  opcode       op1   op2       result
  0     2  RECV_INIT          array(1)  $x      argument 1
  1     2  FETCH_OBJ_R        "p"       V1      of $this
  2     2  RETURN       V1
  3     2  RETURN       null                    implicit
"""
    )


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_the_table_has_a_row_for_each_opline(script):
    rows = re.findall(rb"(?m)^ *\d+ +\d+  [A-Z]", zdbg("--dump", script).stdout)
    recorded = re.findall(r"(?m)^L\d", script.with_suffix(".opcodes").read_text())
    assert len(rows) == len(recorded)


def test_a_dump_runs_nothing_and_reports_a_missing_file(tmp_path):
    assert b"4242" not in zdbg("--dump", write_script(tmp_path, "<?php echo ++$a * 4241;")).stdout
    done = zdbg("--dump", "missing.php", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, b"Could not open input file: missing.php\n")


LONG_CODE = {
    "sum": ("$a = 1; echo $a" + " + $a" * 2999 + ";", "3000"),
    "folded sum": ("echo 1" + " + 1" * 2999 + ";", "3000"),
    "constant": ("const A = 1; const B = A" + " + A" * 2999 + "; echo B;", "3000"),
    "string": ('$a = "x"; echo strlen("' + "$a-" * 1500 + '");', "3000"),
    "elseif": ("$a = 0; if ($a) {}" + " elseif ($a) {}" * 3000 + " else echo 3000;", "3000"),
    "nested arrays": ("$a = 1; echo count(" + "[" * 3000 + "$a" + "]" * 3000 + ");", "1"),
}


@pytest.mark.parametrize("name", LONG_CODE)
def test_long_expressions_compile(tmp_path, name):
    code, printed = LONG_CODE[name]
    assert run_php(tmp_path, f"<?php {code}") == printed


def random_expression(rng, depth):
    """A template whose operands are marked as «value»."""
    if depth == 0:
        return f"«{rng.choice(['0', '1', '7', '2.5', 'true', 'null', repr('3'), repr('')])}»"
    left, right = random_expression(rng, depth - 1), random_expression(rng, rng.randrange(depth))
    operator = rng.choice("+ - * . == === != < > >= <=> && || xor ?: | &".split())
    return f"{rng.choice(['', '', '-', '!'])}({left} {operator} {right})"


def test_folding_gives_what_running_gives(tmp_path):
    rng = random.Random(7)
    templates = [random_expression(rng, 3) for _ in range(150)]

    def results(statement, operand):
        expressions = [re.sub("«(.*?)»", operand, template) for template in templates]
        code = "".join(statement.format(expression) for expression in expressions)
        return run_php(tmp_path, "<?php function hide($x) { return $x; }" + code).splitlines()

    at_run_time = results("var_dump({});", r"hide(\1)")
    assert len(at_run_time) == len(templates)
    assert results("var_dump({});", r"\1") == at_run_time
    assert results("var_dump([{}][0]);", r"\1") == at_run_time
