"""`php` and `call` change the run only if their code changes something."""

import pytest
from phps import on_each_engine
from support import debug

pytestmark = on_each_engine

SCRIPT = r"""<?php
const STEP = 2;
class Cart {
    const SIZES = [STEP, 4];
    static $made = STEP, $kinds = [STEP];
    public $items = [3, 1, 2];
    private $secret = 's';
    function total() { return array_sum($this->items); }
    function add($n) { $this->items[] = $n; }
    function __get($name) { if ($name == 'exit' && leave()) die; return "magic $name"; }
    function __toString() { return 'cart'; }
    function __destruct() { if ($this->secret == 'mine') echo "destructed\n"; }
    function own() { $this->secret = 'mine'; return $this; }
}
function leave() { global $leave; return $leave; }
function fib($n) { return $n < 2 ? $n : fib($n - 1) + fib($n - 2); }
function peek() { global $x; static $unit = 10; return $x * $unit; }
function tick() { static $n = 0; return ++$n; }
function numbers() { yield 1; yield 2; }
function quit($array, $object) { foreach ($array as $n) { touch('touched'); exit(3); } }
function show() { global $x; echo "global sees $x\n"; }
set_error_handler(function () { $GLOBALS['errors'][] = 1; });
$x = 1; $a = [3, 1, 2]; $shared = $a; $cart = (new Cart)->own(); $leave = true;
$long = str_repeat('x', 5000); $long .= 'y'; $numbers = numbers(); $numbers->current();
$twice = function ($n) use ($x) { return 2 * $n * $x; }; $cart->first; mt_srand(5);
file_put_contents('data.txt', "one\ntwo\n"); $file = fopen('data.txt', 'r');
$memory = fopen('php://memory', 'w+'); $bag = new stdClass; strtok('a b c', ' ');
$x = 2;
file_put_contents('ledger.txt', "paid\n", FILE_APPEND);
echo "main sees $x\n"; show();
"""
IN_THE_PAST = ("tbreak 30", "run", "reverse-next 2")

LOOKS = {
    "php count($a)": "3",
    "php fib(10) + peek() + $twice(2)": "69",
    '''php $cart->total() . $cart->other . "$cart"''': '"6magic othercart"',
    "php [current($a), key($shared), reset($a)]": "[3, 0, 3]",
    "php Cart::SIZES[0] + Cart::$made + (new Cart)->total()": "10",
    "php var_dump($x)": "int(1)",
    "php print_r($cart); var_export($cart); echo json_encode($cart), serialize($cart);": "Cart",
    "php count(get_object_vars($cart)) + count((array) $cart)": "3",
    "php array_map(function ($n) { return $n + 1; }, $a)": "[4, 2, 3]",
    "php iterator_to_array(numbers())": "[1, 2]",
    "php $numbers->current()": "1",
    "php preg_match('/x+y/', $long) . strlen(md5($long)) . sprintf('%02d', 1)": '"13201"',
    "php [file_get_contents('data.txt'), is_file('data.txt'), ftell($file)]": 'two\\n", true, 0]',
    "php [json_decode('{'), date('Y', 0), mb_strlen('é'), time() > 0]": '[null, "1970", 1, true]',
    "php strlen(uniqid()) . strlen(spl_object_hash($cart))": '"1332"',
    "php count($GLOBALS) > count($_REQUEST)": "true",
    "php is_array($_ENV) && !isset($_ENV['no such'])": "true",
    "php ob_start(); echo 5; echo ob_get_clean() + 1;": "6",
    "php fwrite(STDERR, 'seen')": "seen",
    "php @$undefined . $missing": '""',
    "php $x = 1": "1",
    "call php_var_dump(&$cart, 1)": "object(Cart)",
    "p zval_get_long(&$x)": "= 1",
    "p zend_rebuild_symbol_table(execute_data)": "<executor_globals+304>",
}
CHANGES = [
    ("php $x++", "$x", "2"),
    ("php $fresh = null", "array_key_exists('fresh', $GLOBALS)", "true"),
    ("php unset($shared);", "isset($shared)", "false"),
    ("php $alias = &$x; $alias = 7;", "$x", "7"),
    ("php sort($a)", "$a", "[1, 2, 3]"),
    ("php next($a)", "key($a)", "1"),
    ("php $cart->add(4)", "$cart->total()", "10"),
    ("php $bag->new = 1", "$bag->new", "1"),
    ("php $long[0] = 'z'", "$long[0]", '"z"'),
    ("php Cart::$made++", "Cart::$made", "3"),
    ("php Cart::$kinds[] = 1", "Cart::$kinds", "[2, 1]"),
    ("php tick()", "tick()", "2"),
    ("php $numbers->next()", "$numbers->current()", "2"),
    ("php $_ENV['a'] = 1", "$_ENV['a']", "1"),
    ("php function late() { return 1; }", "late()", "1"),
    ("php define('LATE', 1)", "LATE", "1"),
    ("php ini_set('precision', 3)", "(string) M_PI", '"3.14"'),
    ("php putenv('LATE=1')", "getenv('LATE')", '"1"'),
    ("php date_default_timezone_set('Asia/Tokyo')", "date('H', 0)", '"09"'),
    ("php strtok(' ')", "strtok(' ')", '"c"'),
    ("php mt_rand()", "1", "1"),
    ("php fgets($file)", "ftell($file)", "4"),
    ("php fwrite($memory, 'ab')", "ftell($memory)", "2"),
    ("php fclose($file)", "is_resource($file)", "false"),
    ("php restore_error_handler()", "set_error_handler('fib')", "null"),
    ("php file_put_contents('log', 'a', FILE_APPEND)", "file_get_contents('log')", '"a"'),
    ("call increment_function(&$x)", "$x", "2"),
    ("call zend_hash_packed_to_hash($cart.value.obj->properties_table[0].value.arr)", "1", "1"),
]


def test_looking_in_the_past_keeps_the_future(tmp_path, engine):
    looks = {for_engine(engine, command): wanted for command, wanted in LOOKS.items()}
    *shown, end = debug(tmp_path, SCRIPT, *IN_THE_PAST, *looks, "continue")[3:]
    for (command, wanted), printed in zip(looks.items(), shown, strict=True):
        assert wanted in printed and "new future" not in printed, command
    assert (tmp_path / "ledger.txt").read_text() == "paid\n"


def test_a_change_takes_effect_once(tmp_path, engine):
    """A real PHP can be changed only at the present."""
    stop = ("tbreak 28", "run", "echo") if engine.php else ("tbreak 29", "run", "reverse-next")
    notice = "history will start anew" if engine.php else "a new future starts"
    runs = [(*stop, code, f"php {ask}") for code, ask, _ in CHANGES]
    shown = debug(tmp_path, SCRIPT, *(command for run in runs for command in run))
    for (code, _, answer), changed, asked in zip(CHANGES, shown[3::5], shown[4::5], strict=True):
        assert notice in changed and asked.strip() == answer, code


def for_engine(engine, command):
    """A real PHP has the first two in other forms, and may lack the extension."""
    if engine.php:
        command = command.replace("zval_get_long(", "(int) zend_is_true(").replace(
            "(execute_data)", "()"
        )
        return command.replace("mb_strlen('é')", "strlen('e')")
    return command


def test_looking_often_keeps_the_early_history(tmp_path):
    code = "<?php\n$a = [];\nfor ($i = 0; $i < 100; $i++)\n $a[] = $i;"
    looks = ["php count($a)", "continue"] * 20
    shown = debug(tmp_path, code, "b 4", "run", *looks, "record goto 2", "php isset($i)")
    assert shown[-1].strip() == "false"


def test_what_is_printed_stays_out_of_the_scripts_buffer(tmp_path):
    code = "<?php\nob_start(); echo 'own';\necho strtoupper(ob_get_clean());"
    looked, end = debug(tmp_path, code, "b 3", "run", "php echo 'my ', ob_get_contents();", "c")[2:]
    assert looked == "my own\n" and end.startswith("OWN[")


@pytest.mark.parametrize("first", ["$x = 9;", "touch('touched');"])
@pytest.mark.parametrize(
    "ending",
    [
        "var_dump($x); die;",
        "$cart->exit;",
        "array_map(function () use ($cart) { quit($GLOBALS['a'], $cart); }, $a);",
        "foreach ((function () { yield 1; @exit; })() as $x);",
        "$x; class Cart {}",
        "$x; throw new Exception;",
    ],
)
def test_an_aborted_command_leaves_the_script_whole(tmp_path, first, ending):
    counts = "p {Z_REFCOUNT($cart), Z_REFCOUNT($long)}"
    commands = (
        "tbreak 28",
        "run",
        counts,
        f"php {first}{ending}",
        counts,
        "php $leave = false",
        "php $cart->exit",
        "c",
    )
    before, _, after, _, magic, end = debug(tmp_path, SCRIPT, *commands)[2:]
    assert before.split("=")[1] == after.split("=")[1] and "magic exit" in magic
    assert "main sees 2\nglobal sees 2\ndestructed\n" in end and "exited normally" in end


@pytest.mark.parametrize("first", ["", "touch('touched');"])
def test_ctrl_c_in_a_command_leaves_the_script_whole(client, first):
    zdbg = client(SCRIPT)
    zdbg("tbreak 28", "run")
    zdbg.send(f"php {first} $x = 5; echo 'going'; while (true) fib($x);")
    zdbg.read(until=b"going")
    assert zdbg.interrupt().endswith("Quit\n")
    assert "main sees 2\nglobal sees 2\ndestructed\n" in zdbg("continue")


def test_a_change_in_an_including_frame_reaches_the_included_file(tmp_path):
    (tmp_path / "part.php").write_text("<?php\n$x++;\necho $GLOBALS['x'];")
    commands = ("b part.php:2", "run", "up", "php $x = 5", "continue")
    assert debug(tmp_path, "<?php\n$x = 1;\ninclude 'part.php';", *commands)[-1].startswith("6[")


@pytest.mark.parametrize(
    "keep", ["ob_start", "register_shutdown_function", "spl_autoload_register"]
)
def test_a_kept_callback_does_not_make_looking_a_change(tmp_path, keep):
    code = f"<?php\n{keep}(function () {{ return false; }});\n$a = 1;\n$b = 2;\necho 'end';"
    looks = ["php $a + 1", "php $a + $b", "php [$a, $b, $c]", "php max($a, 0, 0)"]
    shown = debug(tmp_path, code, "tbreak 5", "run", "reverse-next", *looks)
    assert [said.splitlines()[-1] for said in shown[3:]] == ["2", "1", "[1, null, null]", "1"]


def test_a_slip_in_a_change_does_not_reach_the_scripts_error_handler(tmp_path):
    code = "<?php\nset_error_handler(function () { echo 'handled'; });\necho $x;"
    shown = debug(tmp_path, code, "tbreak 3", "run", "php $x = 5 + $slip", "continue")
    assert "handled" not in "".join(shown[2:]) and shown[3].startswith("5")
