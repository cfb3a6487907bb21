from phps import on_both_engines
from support import debug

LOOP = "<?php\nfor ($i = 0; $i < 6; $i++) {\n    echo $i;\n}\necho 'end';"
WRITES = [
    "$i.value.lval++ > 100",
    "--$i.value.lval",
    "1 && ($i.value.lval += 2)",
    "(Z_LVAL($i) = 9) == 1",
    "$fresh++",
    "zval_get_type(&$i + (EG(precision) = 0))",
    "increment_function(&$i)",
    "(*increment_function)(&$i)",
]
FORMS = [
    "break 3 if {}",
    "tbreak 3 if {}",
    "condition 2 {}",
    "catch throw if {}",
    "watch $i if {}",
    "watch {}",
    "watch -l {}",
    "display {}",
    'dprintf 3,"%d %d", 1, {}',
]


@on_both_engines
def test_an_expression_that_writes_is_refused_when_it_is_set(tmp_path):
    attempts = [form.format(text) for form in FORMS for text in WRITES]
    *refusals, listed, shown, end = debug(
        tmp_path,
        LOOP,
        "tbreak 3",
        "run",
        "break 5",
        *attempts,
        "info breakpoints",
        "info display",
        "continue",
    )[3:]
    for attempt, refusal in zip(attempts, refusals, strict=True):
        assert " must not " in refusal, attempt
    assert len(listed.splitlines()) == 2 and "no auto-display" in shown
    assert end.startswith("012345\n")


@on_both_engines
def test_an_assignment_for_a_comparison_gets_a_hint_and_hides_nothing(tmp_path):
    refusal, _, _, value = debug(tmp_path, LOOP, "b 3 if $i = 3", "b 3 if $i == 4", "run", "php $i")
    assert "did you mean `==`?" in refusal
    assert value.strip() == "4"


@on_both_engines
def test_a_condition_may_count_and_call_what_only_reads(tmp_path):
    condition = "b 3 if zend_is_true(&$i) && ++$n == 3"
    assert debug(tmp_path, LOOP, "set $n = 0", condition, "run", "php $i")[-1].strip() == "3"


@on_both_engines
def test_the_commands_of_a_dprintf_may_only_print(tmp_path):
    bodies = [
        "set var $i.value.lval = 4",
        "php $i++",
        "p/x $i.value.lval++",
        "continue",
        "if 1\nend",
    ]
    for number, body in enumerate(bodies):
        (tmp_path / f"{number}.gdb").write_text(f"commands 1\n{body}\nend\n")
    attempts = [f"source {number}.gdb" for number in range(len(bodies))]
    _, *refusals, ran = debug(tmp_path, LOOP, 'dprintf 3,"-"', *attempts, "run")
    assert all("must only print" in said or "must not change" in said for said in refusals)
    assert "-0-1-2-3-4-5" in ran


@on_both_engines
def test_a_dprintf_is_saved_with_the_commands_that_it_was_given(tmp_path):
    (tmp_path / "set.gdb").write_text(
        'dprintf 3,"-"\ncommands\necho <\noutput $i.value.lval\nend\n'
    )
    debug(tmp_path, LOOP, "source set.gdb", "save breakpoints saved.gdb")
    assert "<00<11<22" in debug(tmp_path, LOOP, "source saved.gdb", "run")[1]
