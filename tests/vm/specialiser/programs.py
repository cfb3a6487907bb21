"""Random PHP programs whose loops keep changing the types of their variables."""

import random

PRELUDE = """<?php
class Box {
    public $v = 1, $items = [];
    static $count = 0;
    const K = 3;
    function __construct($v = 2) { $this->v = $v; self::$count++; }
    function get() { return $this->v; }
    function put($v, array $more = []) { $this->items[] = $v; $this->items = array_slice($this->items, -3); return $this; }
    static function make($v) { return new static($v); }
    function __toString() { return 'box'; }
}
class Loud extends Box {
    function get() { return 7; }
    function __destruct() { echo '~'; }
}
function same($x, $y = 'y') { return $x; }
function bump(&$x) { $x = is_int($x) ? $x + 1 : 0; }
function typed(int $n): int { return $n; }
function risky($x) { if (is_string($x)) throw new Exception('no'); return $x; }
function counter() { static $n = 0; return $n++; }
function pair($x) { yield $x; yield 'k' => $x; }
function show($x) { echo is_object($x) ? 'o' : (is_array($x) ? 'a' . count($x) : substr(var_export($x, true), 0, 30)), ' '; }
function short($x) { return is_string($x) ? substr($x, 0, 40) : $x; }
set_error_handler(function ($level, $message, $file, $line) { echo "[$line $message]"; });
"""
SCALARS = [
    "0",
    "1",
    "2",
    "7",
    "-3",
    "2.5",
    "-0.5",
    "''",
    "'a'",
    "'12'",
    "'1e2'",
    "null",
    "true",
    "false",
    "PHP_INT_MAX",
    "1 << 40",
]
OPERATORS = [
    "+",
    "-",
    "*",
    "%",
    "/",
    ".",
    "&",
    "|",
    "^",
    "<",
    "<=",
    "==",
    "!=",
    "===",
    "&&",
    "||",
    "<=>",
    "?:",
    "??",
]
NAMES = ["$a", "$b", "$c", "$i"]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *choices):
        return self.random.choice(choices)

    def place(self):
        key = self.pick("0", "1", "'k'", "$i % 3", "'k' . $i % 2")
        return self.pick(
            "$a",
            "$b",
            "$c",
            f"$list[{key}]",
            f"$grid[1][{key}]",
            "$box->v",
            "$box->extra",
            "Box::$count",
        )

    def value(self, depth=2):
        if depth == 0:
            return self.pick(self.pick(*SCALARS), self.pick(*NAMES), self.place())
        x, y = self.value(depth - 1), self.value(depth - 1)
        return self.pick(
            *[f"({x} {self.pick(*OPERATORS)} {y})"] * 6,
            f"($i % {self.pick(2, 7, 13)} ? {x} : {y})",
            f"($i < {self.pick(5, 20)} ? {x} : {y})",
            f"same({x})", f"risky({x})", f"typed({x})", f"strlen({x})", f"!{x}", f"(int){x}", f"abs({x})",
            f"isset({self.place()})", f"empty({self.place()})", f"$closure({x})",
            '"<$a $i>"', "$box->get()", "counter()", "Box::K", "$text[$i % 5]", f"count([{x}, 'k' => {y}])",
        )  # fmt: skip

    def statement(self, depth=2):
        place, value = self.place(), self.value()
        simple = [
            *[f"{place} = short({value});"] * 3,
            f"{place} = {self.value(0)};", f"{place} {self.pick('+', '-', '*', '|')}= {value};",
            f"{place}++;", f"--{place};", f"show({value});", f"bump({place});", f"$text .= {self.value(0)};",
            f"$list[] = {self.value(0)};", f"unset({self.pick('$a', '$list[1]', '$box->extra', '$grid[1]')});",
            f"$b =& {place};", "$copy = $list;", f"$box->put({value});",
            f"$box = {self.pick('Box', 'Loud')}::make({self.value(0)});", "list($a, $c) = [$c, $a];",
        ]  # fmt: skip
        if depth == 0 or self.random.random() < 0.6:
            return self.pick(*simple)
        body, other = self.statement(depth - 1), self.statement(depth - 1)
        return self.pick(
            f"if ({value}) {{\n{body}\n}} else {{\n{other}\n}}",
            f"foreach ([1, 'x' => $a, 2.5] as $k => $c) {{\n{body}\n}}",
            f"foreach (pair($b) as $k => $a) {{\n{body}\n}}",
            f"switch ({value}) {{\ncase 1: {body}\nbreak;\ncase 'a': default: {other}\n}}",
            f"try {{\n{body}\n}} catch (Throwable $e) {{\necho '!';\n}} finally {{\n{other}\n}}",
        )


def program(seed):
    writer = Writer(seed)
    guarded = "try {{\n{}\n}} catch (Throwable $e) {{ echo $e->getLine(); }}"
    body = "\n".join(guarded.format(writer.statement()) for _ in range(14))
    return f"""{PRELUDE}
function main() {{
    $a = 1; $b = 2; $c = 3; $list = [1, 2]; $grid = [[], []]; $box = new Box; $text = 'abcde';
    $closure = function ($x) use ($c) {{ return $x ?: $c; }};
    for ($i = 0; $i < 40; $i++) {{
{body}
        $text = substr($text, 0, 9); show($a); show($b); show($c); show($list); echo "\\n";
    }}
}}
main();
"""
