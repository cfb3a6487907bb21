"""Generated and mutated expressions: each gets a value or a message, and conditions agree."""

import random
import re

import pytest
from looking import STOP
from support import debug

SCRIPT = """<?php
class C { public $p = [1]; const K = 1; function m($a, $s, $list, $o, $d) { echo $a; } }
(new C)->m(-3, str_repeat("x", 3), ["k" => 1, 7 => "v"], function () {}, 2.5);
"""
OPERANDS = """
    execute_data opline $a $s $list $o $d $this $ $$2 $none 0 1 -1 96 2.5 1e308 'c' "text" NULL
    0xffffffffffffffff 2147483648 executor_globals gc_globals add_function zend_ce_closure
    EX(func) EX(This) EX_VAR_NUM(1) Z_STR($s) Z_ARR($list) Z_OBJ($o) Z_OBJCE($this) EG(class_table)
""".split()
MEMBERS = """
    value u1 u2 v type lval str arr obj val len h gc refcount arData key func op_array opcodes
    literals vars common ce name function_table handlers opline call This next op1 var handler
""".split()
TYPES = "int|char *|zval|zval *|double|void|long[3]|Bucket *|zend_closure *|void (*)(void)".split(
    "|"
)
OPERATORS = "+ - * / % << >> & | ^ == != < >= && || @ ,".split()
CALLS = "sizeof Z_TYPE_P Z_STRVAL_P Z_REFCOUNT_P strlen $_strlen zend_array_count ZSTR_HASH".split()
NOISE = [*"()[]{}.,;:?*&@$#'\"\\=-", "->", "struct ", "unsigned ", "const ", "é", "\x1b", "9" * 30]
COMMANDS = (
    "p p p p p/x p/c p/f output x/3xg x/s x/-2a ptype ptype/o whatis printzv print_ht".split()
)
COMMANDS += ["print_ft", "print_inh", "print_pi", "dump_bt", "complete p", 'printf "%s %d\\n", 0,']


def expression(rng, depth):
    if not depth:
        return rng.choice(OPERANDS)
    inner = expression(rng, depth - 1)
    return rng.choice(
        [
            f"{inner}{rng.choice(['.', '->'])}{rng.choice(MEMBERS)}",
            f"({inner}).{rng.choice(MEMBERS)}.{rng.choice(MEMBERS)}",
            f"{inner} {rng.choice(OPERATORS)} {expression(rng, depth - 1)}",
            f"{rng.choice('**&-!~')}({inner})",
            f"({rng.choice(TYPES)})({inner})",
            f"({inner})[{rng.choice(OPERANDS)}]",
            f"{rng.choice(CALLS)}({inner})",
        ]
    )


def mutated(rng, text):
    at = rng.randrange(len(text) + 1)
    return text[:at] + rng.choice(NOISE) + text[at + rng.randrange(3) :]


def command(rng):
    text = expression(rng, rng.randrange(4))
    return f"{rng.choice(COMMANDS)} {mutated(rng, text) if rng.random() < 0.3 else text}"


@pytest.mark.parametrize("seed", [1, 2])
def test_any_expression_gets_a_value_or_a_message(tmp_path, seed):
    rng = random.Random(seed)
    commands = [command(rng) for _ in range(700)] + ["p " + "(" * 900 + "1" + ")" * 900]
    commands += ["p " + "-" * 5000 + "1", "p " + "MAX(1," * 40 + "1" + ")" * 40, "output $a + 0"]
    printed = debug(tmp_path, SCRIPT, *STOP, *commands)[len(STOP) :]
    pairs = zip(commands, printed, strict=True)
    assert [pair for pair in pairs if re.search("internal fault|Traceback", pair[1])] == []
    assert printed[-1] == "-3"


LOOP = """<?php
function show($v, $i) { echo $v; }
foreach ([3, -4, 0, 1 << 40, "bob", "0", 2.5, null, true] as $i => $v) show($v, $i);
"""
TERMS = """
    $v $i $v.value.lval $v.u1.type_info Z_TYPE_P(EX_VAR_NUM(0)) EX_VAR(opline->op1.var)->value.lval
    ZEND_CALL_ARG(execute_data,2)->value.lval opline->lineno EX(func)->common.num_args $v.value.dval
    EX(func)->op_array.this_var EX(call) EG(current_execute_data) execute_data NULL 0 2 -1 -4 2.5
    $i%2 $i-3 $i*1000000000 "bob" $limit *$cell $cell[2] *(uint32_t*)$cell
    ((zval*)$cell)->u1.v.type ($v.u1.v.type==6&&$_streq(Z_STRVAL($v),"bob"))
""".split()


def test_a_compiled_condition_agrees_with_print(tmp_path):
    rng = random.Random(3)
    symbols = ["==", "!=", "<", ">=", "&&", "||"]
    conditions = [
        f"{rng.choice(TERMS)} {rng.choice(symbols)} {rng.choice(TERMS)}" for _ in range(150)
    ]
    location = "ZEND_ECHO_SPEC_CV_HANDLER"
    setup = [
        "set notes off",
        "set $limit = 2u",
        "set $cell = (long *)0x7ffff7a14150",
        f"b {location}",
    ]
    setup += [f'dprintf {location},"hit {n}\\n"' for n in range(len(conditions))]
    setup += [f"condition {n + 2} {text}" for n, text in enumerate(conditions)]
    prints = [f"output !!({text})" for text in conditions]
    printed = debug(tmp_path, LOOP, *setup, "r", *prints, *["c", *prints] * 8)[len(setup) :]
    for start in range(0, len(printed), len(prints) + 1):
        stop, *truths = printed[start : start + len(prints) + 1]
        hits = {int(n) for n in re.findall(r"hit (\d+)", stop)}
        decided = [(n, truth) for n, truth in enumerate(truths) if truth in ("0", "1")]
        assert len(decided) > 100
        assert [conditions[n] for n, truth in decided if (n in hits) != (truth == "1")] == []
