"""A condition that is compiled stops where the general evaluator says that it holds."""

import random
import re

from support import text, write_script, zdbg

SCRIPT = (
    "<?php\n$s = 'abc'; $r = &$s;\nforeach ([-3, -1, 0, 1, 2, 200, 1 << 40] as $i) {\n echo $i;\n}"
)
LEAVES = [
    "z->value.lval",
    "(*z).u1.v.type",
    "(unsigned char)Z_LVAL_P(z)",
    "(unsigned)z[0].value.lval",
    "opline->lineno",
    "(opline + 1)->opcode",
    "((zval *)execute_data + 5)->value.ref->val.value.str->val[1]",
    "executor_globals.precision",
    "(&z->u1 != 0)",
    "sizeof(zval)",
    "-1",
    "2",
    "3u",
]
OPERATORS = ["+", "-", "*", "&", "|", "^", ">>", "<", ">=", "==", "!=", "&&", "||"]


def expression(chance, depth):
    if depth == 0:
        return chance.choice(["", "", "", "-", "~", "!"]) + f"({chance.choice(LEAVES)})"
    left, right = (expression(chance, chance.randrange(depth)) for _ in range(2))
    return f"({left} {chance.choice(OPERATORS)} {right})"


def test_random_conditions(php, tmp_path):
    chance = random.Random(1)
    conditions = [f"{expression(chance, 3)} > z->value.lval" for _ in range(40)]
    commands = []
    for number, condition in enumerate(conditions, 1):
        commands.append(f'dprintf ZEND_ECHO,"holds {number} at %ld\\n", z->value.lval')
        commands.append(f"condition {number} {condition}")
    for number, condition in enumerate(conditions, 1):
        shown = f"z->value.lval, {condition}"
        commands.append(f'dprintf ZEND_ECHO,"is {number} at %ld: %d\\n", {shown}')
    (tmp_path / "commands").write_text("\n".join([*commands, "run"]))
    script = write_script(tmp_path, SCRIPT)
    done = zdbg("--php", php.path, "-nx", "-batch", "-x", "commands", script, cwd=tmp_path)
    output = text(done, tmp_path)
    held = set(re.findall(r"holds (\d+ at -?\d+)", output))
    assert 20 < len(held) < 260, output
    assert held == set(re.findall(r"is (\d+ at -?\d+): 1", output))
