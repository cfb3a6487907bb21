"""Seeded properties of the operators and of the string functions, checked by PHP scripts."""

import operator
import random
import re

import pytest
from support import ROOT, run_php

PRELUDE = """<?php
mt_srand(7);
function text($alphabet = null) {
    for ($s = "", $n = mt_rand(0, 12); $n; $n--)
        $s .= $alphabet ? $alphabet[mt_rand(0, strlen($alphabet) - 1)] : chr(mt_rand(0, 255));
    return $s;
}
"""

LAWS = [
    "base64_decode(base64_encode($s), true) === $s && hex2bin(bin2hex($s)) === $s",
    "urldecode(urlencode($s)) === $s && rawurldecode(rawurlencode($s)) === $s",
    "stripslashes(addslashes($s)) === $s",
    r'stripcslashes(addcslashes($s, "\0..\37\\\177..\377")) === $s',
    "htmlspecialchars_decode(htmlspecialchars($s, 3, 'cp1252'), 3) === $s",
    "implode('ab', explode('ab', $t)) === $t && implode(str_split($s, 3)) === $s",
    "eval('return ' . var_export([$s => $n, $n / 7], true) . ';') === [$s => $n, $n / 7]",
    "unpack('Jn/a*s', pack('Ja*', $n, $s)) === ['n' => $n, 's' => $s]",
    "intdiv($n, 97) * 97 + $n % 97 === $n && hexdec(dechex(abs($n))) === abs($n)",
    "strnatcmp($t, $u) === -strnatcmp($u, $t) && ($t <=> $u) === -($u <=> $t)",
    "levenshtein($t, $u) === levenshtein($u, $t) && similar_text($t, $t) === strlen($t)",
    "str_replace('|', '', wordwrap($w = strtr($t, ' ', '_'), 3, '|', true)) === $w",
]


def test_laws_hold_for_random_values(tmp_path):
    checks = "\n".join(
        f"if (!({law})) var_dump({n}, $s, $t, $u, $n);" for n, law in enumerate(LAWS)
    )
    script = f"""{PRELUDE}
    for ($i = 0; $i < 200; $i++) {{
        $s = text(); $t = text("ab01 ."); $u = text("ab01 ."); $n = mt_rand() * mt_rand(-999, 999);
        {checks}
    }}
    echo "held";"""
    assert run_php(tmp_path, script) == "held"


@pytest.mark.parametrize("sign", ["+", "-", "*"])
def test_integer_arithmetic_is_exact_until_it_overflows(tmp_path, sign):
    operation = {"+": operator.add, "-": operator.sub, "*": operator.mul}[sign]
    chance = random.Random(sign)
    numbers = [
        chance.getrandbits(chance.choice([8, 32, 63])) * chance.choice([1, -1]) for _ in range(20)
    ]
    script = f"""<?php foreach ($numbers = {numbers} as $a) foreach ($numbers as $b)
        echo is_int($r = "$a" {sign} $b) ? $r : sprintf("%.0f", $r), " ";"""
    expected = [
        exact if -(2**63) <= (exact := operation(a, b)) < 2**63 else operation(float(a), float(b))
        for a in numbers
        for b in numbers
    ]
    assert [int(word) for word in run_php(tmp_path, script).split()] == expected


def test_no_argument_makes_a_scalar_function_crash(tmp_path):
    areas = "strings", "maths", "encodings", "variables", "multibyte"
    folders = [ROOT / "zdbg/vm/stdlib" / name for name in areas]
    sources = "".join(
        path.read_text() for folder in folders for path in sorted(folder.glob("*.py"))
    )
    names = sorted(set(re.findall(r"def zif_(\w+)", sources)) - {"str_repeat"})
    script = rf"""{PRELUDE}
    $values = [null, true, 0, -1, 2, 37, PHP_INT_MAX, PHP_INT_MIN, 0.5, NAN, -INF, 1e308, "", "\0",
               "a..", "%", "\xff", str_repeat("9", 4400), [], [[1], "" => 2], new Exception];
    set_error_handler(function () {{}});
    ob_start();
    foreach ({names} as $name) for ($i = 0; $i < 40; $i++) {{
        for ($args = [], $n = $i % 4; $n >= 0; $n--) $args[] = $values[mt_rand(0, 20)];
        try {{ $name(...$args); }} catch (Error $e) {{}}
    }}
    ob_end_clean();
    echo "survived";"""
    assert re.sub("note: .*\n", "", run_php(tmp_path, script)) == "survived"
