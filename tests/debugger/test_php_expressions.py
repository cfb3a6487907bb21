"""PHP in `print`, conditions and completion. The script itself says what is right."""

import random
import re

import pytest
from phps import on_both_engines, on_each_engine, on_each_php
from support import debug

SHOP = r"""<?php namespace Shop;
interface Priced {}
class Base { private $id = "base"; protected static $made = 2; const KIND = "base"; }
class Cart extends Base implements Priced {
    const KIND = "cart", SUCCESS = [1, 2];
    private $lines = ["pot" => ["cents" => 3000], 7 => "seven"];
    public $value = 5, $next;
    static $listeners = ["sale" => 1];
    private function secret() { return 42; }
    function add($sku) {
        return $sku;
    }
}
class Magic { function __get($name) { echo "MAGIC"; return 1; } }
const LIMIT = 10;
$cart = new Cart; $magic = new Magic; $n = 7; $word = "abc"; $größe = 2;
$a = ["k" => [1, 2, 3], "ref" => &$n, 'a\b' => 1]; $key = "k";
$cart->add("pot");
echo "end";
"""


def results(folder, code, start, expressions):
    """What `%s` makes of each."""
    commands = [f'printf "%s", {it}' for it in expressions]
    return dict(zip(expressions, debug(folder, code, *start, *commands)[len(start) :], strict=True))


@on_each_engine
def test_paths_constants_and_functions_in_a_method(tmp_path):
    wanted = {
        '$this->lines["pot"]["cents"]': "3000",
        "$this->lines['7']": "seven",
        "$this->id": "base",
        "$this->value": "5",
        "$this->{'value'} + 1": "6",
        "$this->lines[$sku]": '["cents" => 3000]',
        'self::$listeners["sale"]': "1",
        "static::$made": "2",
        "Cart::$listeners": '["sale" => 1]',
        r"\Shop\Cart::KIND": "cart",
        "parent::KIND": "base",
        "self::SUCCESS[1]": "2",
        "Cart::class": r"Shop\Cart",
        "LIMIT": "10",
        "$GLOBALS['word']": "abc",
        "PHP_INT_SIZE": "8",
        "PHP_EOL": "\n",
        "Cart#1->lines[7][0]": "s",
        "$this instanceof Priced": "true",
        "!$this instanceof Magic === true": "true",
        "($sku === 'pot' and count($this->lines) > 1) ? 'yes' : 'no'": "yes",
        "$this->next?->next->next": "null",
        '$this->lines["none"]["cents"] ?? $nope ?? "default"': "default",
        'isset($this->lines["pot"], $sku)': "true",
        "empty($this->nothing)": "true",
        r'get_class($this) === "Shop\Cart"': "true",
        "in_array($sku, ['pen', 'pot'], true)": "true",
        "$this->value / 2": "2.5",
    }
    assert results(tmp_path, SHOP, ["b 11", "run"], wanted) == wanted


@on_both_engines
def test_a_path_gives_its_zval_and_c_keeps_its_meaning(tmp_path):
    wanted = {
        "p/d $cart->lines.u1.v.type": "7",
        "p Z_TYPE($a['k']) == IS_ARRAY": "1",
        "p Z_ARRVAL_P(&$a['k'])->nNumOfElements": "3",
        "p $cart->value.value.lval": "5",
        "p $cart.value.obj->handle": "1",
        "p $magic->value.obj->handle": "2",
        "p $a[$key][$größe].value.lval": "3",
        "p $a['a\\b'] + $a['ref']": "8",
        "p $n / 2": "3",
        "p 'a'": "97 'a'",
        "p 'abc'": '"abc"',
        "p sizeof($a)": "16",
        'p strlen("four")': "4",
        "p opline->lineno === 19": "true",
        "p opline + count($a) - opline": "3",
        "whatis $a['k']": "zval",
    }
    shown = debug(tmp_path, SHOP, "b 19", "run", "set notes off", *wanted)[3:]
    assert {it: text.split(" = ")[-1].strip() for it, text in zip(wanted, shown)} == wanted  # noqa: B905


@on_both_engines
def test_what_is_not_there_gets_a_reason_and_no_code_runs(tmp_path):
    wanted = {
        "$cart->linse": "There is no $cart->linse.\nnote: did you mean lines?",
        '$a["x"]': 'There is no $a["x"].',
        "$nope->x": "There is no $nope.",
        "$magic->x": "$magic->x is not stored",
        "isset($magic->x)": "$magic->x is not stored",
        "$cart[0]": "would call a method",
        "$cart->add(1)": "$cart->add() would run the script's code.",
        "Nope::$x": "There is no Nope::$x.",
        "Cart::NOPE": "There is no Cart::NOPE.",
        "Cart#2": "that handle is Shop\\Magic#2",
        "self::$x": 'There is no class for "self" in this frame.',
        "count($cart)": "An array is required",
        "count()": "Too few arguments to count().",
        "$cart == 'abc'": "may run code",
        "count($a) % 0": "Division by zero",
    }
    for text, shown in results(tmp_path, SHOP, ["b 19", "run"], wanted).items():
        assert wanted[text] in shown and "MAGIC" not in shown, text


@on_both_engines
def test_every_command_takes_them(tmp_path):
    *_, printed, shown, held, subtype, output = debug(
        tmp_path,
        SHOP,
        'dprintf 11,"%s has %d, %s\\n", $sku, count($this->lines), $this->lines[7]',
        "b 19 if $cart instanceof Cart && Cart::$listeners['sale'] === 1",
        "display $cart->lines['pot']",
        "run",
        "display",
        "holders Cart#1",
        "subtype Cart#1 Shop\\Priced",
        "output count($a)",
    )
    assert printed.startswith("pot has 2, seven\n") and "Breakpoint 2" in printed
    assert shown == "1: $cart->lines['pot'] = [\"cents\" => 3000]\n"
    assert "$cart" in held and "is a subtype" in subtype and output == "3"


def test_if_and_while_take_them(client):
    zdbg = client(SHOP)
    zdbg("b 19", "run", "set $i = 0")
    for line in "while isset($a['k'][$i])", "if $a['k'][$i++] !== 2", 'printf "%d", $i', "end":
        zdbg.send(line)
    assert zdbg("end").lstrip(" >") == "13"


@on_both_engines
def test_completion(tmp_path):
    wanted = {
        "p $this->li": ["p $this->lines"],
        "p 1 + $this->lines['p": ["p 1 + $this->lines['pot']"],
        "watch Cart::$l": ["watch Cart::$listeners"],
        "p self::K": ["p self::KIND"],
        "p $this instanceof Pri": ["p $this instanceof Priced"],
        "b 3 if str_sta": ["b 3 if str_starts_with"],
        "p $this->lines.u1.type_i": ["p $this->lines.u1.type_info"],
        "p $thi": ["p $this"],
    }
    shown = debug(tmp_path, SHOP, "b 11", "run", *(f"complete {it}" for it in wanted))[2:]
    assert dict(zip(wanted, map(str.splitlines, shown), strict=True)) == wanted


def test_php_reads_private_members_but_what_it_calls_does_not(tmp_path):
    code = SHOP + "function peek($o) { return isset($o->lines); }"
    asked = ["$cart->lines[7]", "$cart->id", r"Shop\Cart::$made", "$cart->secret()"]
    asked += [r"Shop\peek($cart)", "array_keys(get_object_vars($cart))"]
    *shown, end = debug(tmp_path, code, "b 19", "run", *(f"php {it}" for it in asked), "c")[2:]
    assert [*map(str.strip, shown)] == [
        '"seven"',
        '"base"',
        "2",
        "42",
        "false",
        '["value", "next"]',
    ]
    assert end.startswith("end")


def test_looking_at_a_built_in_name_moves_no_address(tmp_path):
    code = "<?php\n$a = 1;\n$s = str_repeat('a', 3);\necho $s;"
    looks = ["p PHP_OS", "p ArrayObject::STD_PROP_LIST", "p $a instanceof SplStack"]
    plain, looked = (
        debug(tmp_path, code, "b 3", "run", *it, "next", "output $s.value.str")[-1]
        for it in ([], looks)
    )
    assert plain == looked


@on_each_php
def test_enums_and_typed_properties(tmp_path, engine):
    engine.needs(8, 1)
    code = """<?php
enum Suit: string { case Hearts = 'H'; case Spades = 'S'; case Clubs = 'C'; }
class Card { public int $unset; function __construct(public readonly ?Suit $suit) {} }
foreach ([null, 'H', 'S'] as $letter) { $card = new Card($letter ? Suit::from($letter) : null);
    echo 1;
}"""
    wanted = {
        "$letter": "S",
        "$card->suit": "Suit::Spades",
        "$card->suit->value": "S",
        "Suit::Hearts->name": "Hearts",
        "$card->suit == Suit::Hearts": "false",
        "$card->suit instanceof BackedEnum": "true",
        "in_array($card->suit, [Suit::Clubs, Suit::Spades])": "true",
        "$card->unset ?? 'none'": "none",
    }
    start = ["b 5 if $card->suit === Suit::Spades && $card?->suit?->name === 'Spades'", "run"]
    assert results(tmp_path, code, start, wanted) == wanted


MISTAKES = {
    "b 11 if $skuu === 1": "There is no $skuu in Shop\\Cart::add().\nnote: did you mean $sku?",
    "b 11 if $cart->value": "There is no $cart in",
    "b 19 if $wrod == 1": "There is no $wrod in test.php.\nnote: did you mean $word?",
    "b 19 if $this->x": "There is no $this in",
    "b 19 if cuont($a) > 1": 'No symbol "cuont"',
    "b 19 if count($a, 1, 2)": "Too many arguments",
    "b 19 if $a === ": "A syntax error",
    "b 19 if $n > LIMTI": 'No symbol "LIMTI"',
    "b 19 if $cart->add(1)": "must not call",
}


@on_both_engines
def test_a_mistake_in_a_condition_is_reported_when_it_is_set(tmp_path):
    *shown, listed = debug(tmp_path, SHOP, *MISTAKES, "info breakpoints")
    for (command, wanted), said in zip(MISTAKES.items(), shown, strict=True):
        assert wanted in said, command
    assert listed == "No breakpoints or watchpoints.\n"


@on_both_engines
@pytest.mark.parametrize(
    "body",
    [
        "function f() { extract(['made' => 1]);\n echo 1;\n } f();",
        "function f($name) { $$name = 1;\n echo 1;\n } f('made');",
        "function f() { eval('$made = 1;');\n echo 1;\n } f();",
        "function f() { global $made; $made = 1; } f();\n echo 1;",
        "function f() { $GLOBALS['made'] = 1; } f();\n echo 1;",
    ],
)
def test_a_variable_that_is_made_while_running_is_no_mistake(tmp_path, body):
    shown = debug(tmp_path, f"<?php {body}", "b 2 if $made === 1 && PHP_INT_SIZE == 8", "run")
    assert "Breakpoint 1, " in shown[1] and "Error" not in shown[1]


@on_both_engines
def test_a_condition_applies_in_the_function_on_its_line_that_has_its_variables(tmp_path):
    code = "<?php\narray_map(function ($x) { return $x; }, [1, 2, 3]);"
    made, stop = debug(tmp_path, code, "b 2 if $x === 2", "run")
    assert "note: " in made and "($x=2)" in stop and "Error" not in stop


def test_a_saved_condition_may_name_a_convenience_variable_that_is_set_later(tmp_path):
    (tmp_path / "saved").write_text("break 3\n  condition $bpnum $i == $limit\n")
    code = "<?php\nfor ($i = 0; $i < 6; $i++)\n echo $i;"
    assert debug(tmp_path, code, "source saved", "set $limit = 4", "run")[2].startswith("0123\n")


@on_both_engines
def test_any_row_of_tokens_gets_a_value_or_a_message(tmp_path):
    choices = random.Random(1)
    operands = (
        "$cart $a $n $nope $magic Cart#1 Cart::KIND self::$x null 'a' '' 1 1e999 [] [$a] LIMIT z"
    )
    steps = "->lines ?->next ->$key ->value .value ['k'] [$a] [0] [null] ::KIND ::class () @2"
    joints = "=== == < <=> ?? ?: + / % << & instanceof and , ="

    def operand():
        text = choices.choice(operands.split()) + "".join(
            choices.sample(steps.split(), choices.randrange(3))
        )
        wrapper = choices.choice("{} {} {} !{} -{} &{} *{} count({}) max({}) isset({})".split())
        return wrapper.format(text)

    def expression():
        return f" {choices.choice(joints.split())} ".join(
            operand() for _ in range(choices.randint(1, 2))
        )

    verbs = ["p", "p", "whatis", 'printf "%s",', "holders", "complete p", "condition 1", "watch"]
    commands = [f"{choices.choice(verbs)} {expression()}" for _ in range(150)]
    shown = debug(tmp_path, SHOP, "b 19", "run", *commands)[2:]
    assert [it for it in zip(commands, shown, strict=True) if "internal fault" in it[1]] == []


# Random expressions

VALUES = (
    "0 1 -1 7 97 PHP_INT_MAX 0.0 1.5 -7.0 1e20 NAN INF true false null '' '0' '1' '7' '1.5' '1e1' "
    "'10' '0e1' '7x' 'abc' 'ABC' 'a' '-1' '9223372036854775808' '9223372036854775809' [] [1,2] "
    "[2,1] ['1','2'] ['k'=>1] ['k'=>[0]] [1=>2,0=>1]"
).split() + ["' 7'", "'7 '"]
LITERALS = ["0", "1", "7", "-1", "1.5", "true", "false", "null", "''", "'7'", '"abc"', "'k'", "[]"]
KEYS = ["0", "1", "'k'"]
TESTS = ["==", "!=", "===", "!==", "<", ">", "<=", ">="]
UNARY = "is_null is_int is_float is_string is_array is_numeric is_scalar is_bool gettype".split()


def random_path(choices):
    n = choices.randrange(len(VALUES))
    return choices.choice([f"$a[{n}]", f"$o->list[{n}]", f"C::$all[{n}]"])


def random_operand(choices, depth):
    path, n = random_path(choices), choices.randrange(len(VALUES))
    if depth == 0:
        return choices.choice([path, path, f"$v{n}", f"$v{n}", choices.choice(LITERALS)])
    one, other = (random_operand(choices, choices.randrange(depth)) for _ in range(2))
    return choices.choice(
        [
            f"({path} {choices.choice(TESTS)} {one})",
            f"({one} {choices.choice(TESTS)} $v{n})",
            f"({one} {choices.choice(TESTS)} $v{n})",
            f"({path} <=> {one})",
            f"({path} {choices.choice('+-*/')} {one})",
            f"({path} {choices.choice(['&&', '||'])} $v{n})",
            f"!{path}",
            f"($a[{n + 20}] ?? {one})",
            f"({path} ?: {other})",
            f"{choices.choice(['isset', 'empty'])}($a[{n + 9}][{choices.choice(KEYS)}])",
            f"{choices.choice(UNARY)}({one})",
            f"{choices.choice(['strlen', 'trim', 'strtolower', 'count', 'abs'])}({path})",
            f"in_array({one}, {choices.choice(['$a', path])}, {choices.choice(['true', 'false'])})",
            f"array_key_exists({choices.choice(['0', '1', '$v17', '$v24'])}, {path})",
            f"substr($v24, {choices.randint(-4, 4)}, {choices.randint(-4, 4)})",
        ]
    )


@on_each_engine
@pytest.mark.parametrize("seed", range(2))
def test_random_expressions_agree_with_the_engine_in_print_and_in_conditions(tmp_path, seed):
    choices = random.Random(seed)
    expressions = [random_operand(choices, choices.randint(1, 2)) for _ in range(150)]
    code = [
        "<?php error_reporting(0); class C { static $all; public $list; } $o = new C;",
        f"$a = $o->list = C::$all = [{', '.join(VALUES)}];",
        " ".join(f"$v{n} = $a[{n}];" for n in range(len(VALUES))),
    ]
    for n, text in enumerate(expressions):
        code.append(f"try {{ $r[{n}] = {text}; echo '#{n}#'; }} catch (Error $e) {{}}")
    code += ["echo 'start';", "echo 'end';"]
    same = [
        f"({it}) === $r[{n}] || is_float($r[{n}]) && is_nan({it})"
        for n, it in enumerate(expressions)
    ]
    last = len(code)
    shown = debug(
        tmp_path,
        "\n".join(code),
        *(f"b {last - 1}", "run"),
        *(f"output {it}" for it in same),
        *(f"b {last} if !({it})" for it in same),
        *("continue", "info breakpoints"),
    )
    valid = set(map(int, re.findall(r"#(\d+)#", shown[1])))
    printed = shown[2 : 2 + len(same)]
    refusals = r"is required, not|Unsupported operand|Division by zero|NAN"
    answered = [n for n in valid if not re.search(refusals, printed[n])]
    assert len(answered) > 100
    assert [(expressions[n], printed[n]) for n in answered if printed[n] != "1"] == []
    stopped = re.findall(r"(?m)^(\d+) +breakpoint.*\n\tstop only if.*\n\tbreakpoint al", shown[-1])
    assert [expressions[n] for n in answered if str(n + 2) in stopped] == []
