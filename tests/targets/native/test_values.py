"""A real PHP's values, read from its memory."""

import random
import struct

import pytest
from phps import opcache_options
from targets.native.inspecting import at_echo, script

from zdbg.errors import DebuggerError, MemoryFault
from zdbg.php.disassembly import list_oplines
from zdbg.php.engine import php_frames
from zdbg.php.expressions.lookups import property_of
from zdbg.php.heap.census import Census
from zdbg.php.heap.report import Heap
from zdbg.php.paths import find_property
from zdbg.php.subtypes import side_by_side
from zdbg.php.text import describe_zval, php_text
from zdbg.php.values import plain
from zdbg.php.variables import statics, variables
from zdbg.targets.native.process.replay import Replay


def since(php, *version):
    if php.version < version:
        pytest.skip("this PHP has no such values")


def test_text_of_each_kind(runs, php):
    it = at_echo(
        runs,
        php,
        """class P { public $a = 1; protected ?P $b = null; private int $c; static $s = [7]; }
        $n = -5; $d = 1.5; $t = true; $s = "lit"; $made = str_repeat("ab", 2);
        $list = [1, $made]; $holes = range(0, 3); unset($holes[1]);
        $map = [-3 => 1, "k" => [null]]; $map["é" . $n] = 2; $r = &$n;
        $o = new P; $more = new P; $more->{"x y"} = 2;
        $f = fopen("php://memory", "r"); $shut = fopen("php://memory", "r"); fclose($shut);
        echo 1;""",
    )
    shown = {link.name: php_text(link.zval) for link in variables(it.engine, it.frame)}
    f, shut = (it.zval(name).value.handle for name in ("f", "shut"))
    assert shown == {
        "$n": "&-5",
        "$r": "&-5",
        "$d": "1.5",
        "$t": "true",
        "$s": '"lit"',
        "$made": '"abab"',
        "$list": '[1, "abab"]',
        "$holes": "[0 => 0, 2 => 2, 3 => 3]",
        "$map": '[-3 => 1, "k" => [null], "é-5" => 2]',
        "$o": "P#1 {a: 1, b: null, c: uninitialized(int)}",
        "$more": "P#2 {a: 1, b: null, c: uninitialized(int), x y: 2}",
        "$f": f"resource #{f} (stream)",
        "$shut": f"resource #{shut} (Unknown)",
    }
    assert describe_zval(it.zval("s")) == 'IS_STRING "lit", interned'
    assert describe_zval(it.zval("made")) == 'IS_STRING "abab", refcount 2'
    assert [(link.path, php_text(link.zval)) for link in statics(it.engine)] == [("P::$s", "[7]")]
    table, holes = it.zval("map").value, it.zval("holes").value
    assert [table.find(key).value for key in (-3, "é-5".encode())] == [1, 2]
    assert table.find(b"-3") is table.find(0) is holes.find(1) is holes.find(b"0") is None


def test_declared_types_are_spelt_as_php_does(runs, php):
    types = ["int", "?string", "bool", "?T", "iterable", "array", "object", "float", "self"]
    types += ["int|string|null", "T|false", "mixed", "T|Other|array"] * (php.version >= (8, 0))
    types += ["T&Other"] * (php.version >= (8, 1))
    types += ["(T&Other)|null", "true", "null"] * (php.version >= (8, 2))
    declared = "".join(f"public {type} $p{n};" for n, type in enumerate(types))
    code = f"class T {{ {declared} }} $o = new T; $o->p3 = $o; unset($o->p3); var_dump($o); echo 1;"
    it = at_echo(runs, php, code)
    spelt = [line.strip()[14:-1] for line in runs.out.splitlines() if "uninitialized" in line]
    assert [p.type_name for p in it.zval("o").value.ce.slot_properties] == spelt


def test_a_typed_reference_names_its_properties(runs, php):
    code = """class T { public int $a = 1; public ?int $b; }
        $o = new T; $r = &$o->a; echo 1; $o->b = &$r; echo 2;"""
    it = at_echo(runs, php, code)
    assert it.engine.structs.members(it.zval("r").value)[-1].note == "int T::$a"
    it.to_echo()
    assert it.engine.structs.members(it.zval("r").value)[-1].note == "int T::$a, ?int T::$b"


def test_enums(runs, php):
    since(php, 8, 1)
    it = at_echo(runs, php, "enum Suit: int { case A = 1; } $a = [Suit::A]; $s = Suit::A; echo 1;")
    assert it.text("a") == "[Suit::A]"
    assert it.holders("s") == ["$a[0]", "$s", "Suit::A"]


def test_lazy_objects(runs, php):
    since(php, 8, 4)
    it = at_echo(
        runs,
        php,
        """class N { public int $n = 1; } $real = new N; $class = new ReflectionClass("N");
        $ghost = $class->newLazyGhost("var_dump"); $proxy = $class->newLazyProxy(fn() => $real);
        echo 1; $proxy->n = 2; echo 2;""",
    )
    assert it.text("ghost") == "lazy ghost N#3 {n: uninitialized(int)}"
    assert it.holders("real") == ["$real", "static $real of initializer of $proxy"]
    it.to_echo()
    assert it.text("proxy") == "lazy proxy N#5 {n: 2}"
    assert it.holders("real") == ["$real", "instance of $proxy"]
    assert find_property(it.zval("proxy").value, b"n").zval.value == 2


def test_a_property_that_code_must_supply(runs, php):
    since(php, 8, 4)
    code = """class N { public int $kept = 1; public int $Twice { get => 2 * $this->kept; } }
        $plain = new N; $ghost = new ReflectionClass("N")->newLazyGhost("var_dump"); echo 1;"""
    it = at_echo(runs, php, code)
    for variable, name in ("plain", b"Twice"), ("ghost", b"kept"):
        with pytest.raises(DebuggerError, match="reading it would run code"):
            property_of(it.engine, it.frame, it.zval(variable).value, name, "it")


def test_opcache_shares_arrays_without_counting(runs, php):
    it = at_echo(runs, php, '$a = [1, ["x"]]; $b = $a; $b[] = 2; echo 1;', *opcache_options(php))
    assert describe_zval(it.zval("a")) == 'IS_ARRAY [1, ["x"]], immutable'
    assert describe_zval(it.zval("b")) == 'IS_ARRAY [1, ["x"], 2], refcount 1'


def test_constants_and_objects_are_found_by_name(runs, php):
    code = """namespace A; const C = [1]; class P { static function f() { echo 1; } }
        class Q extends P {} $o = new Q; Q::f();"""
    it = at_echo(runs, php, code)
    engine = it.engine
    assert php_text(engine.constant(b"a\\C")) == "[1]" and engine.constant(b"none") is None
    assert engine.constant(b"PHP_INT_SIZE").value == 8
    assert engine.called_class(it.frame) == engine.find_class(b"\\a\\q") == engine.find_object(1).ce
    assert engine.find_object(2) is engine.find_class(b"none") is None


def test_subtypes(runs, php):
    code = "interface I {} class A implements I {} class B extends A {} class C extends B {}"
    engine = at_echo(runs, php, code + "echo 1;").engine
    i, a, c = map(engine.find_class, (b"I", b"A", b"C"))
    assert "true, after 3 comparisons" in side_by_side(engine, c, a)
    assert "I == I?  yes" in side_by_side(engine, c, i)
    assert "false, after 1 comparison" in side_by_side(engine, a, c)


def test_buckets_and_chains_agree(runs, php):
    it = at_echo(runs, php, 'for ($i = 0; $i < 30; $i++) $a["k$i"] = $a[-7 * $i] = $i; echo 1;')
    array = it.zval("a").value
    slots, following, chains = it.engine.structs.hashing(array, 2 * array.size)
    assert {position: slot for slot, chain in chains for position in chain} == slots
    assert len(slots) == 60 and following


def test_a_look_at_huge_values_reads_little(runs, php):
    code = """$s = str_repeat("x", 20_000_000); $a = range(0, 999_999); $m = $a; $m["k"] = 1;
        echo 1;"""
    it = at_echo(runs, php, code, "-d", "memory_limit=-1")
    assert [it.text(name)[:6] for name in "sam"] == ['"xxxxx', "[0, 1,", "[0, 1,"]
    assert it.zval("m").value.find(999_999).value == 999_999
    assert len(it.engine.memory.pages) < 40


def test_bad_memory_is_a_value(runs, php):
    code = """function f($wild, $other, $torn, $long, $kept) { unset($kept); echo 1; }
        $s = str_repeat("a", 5); f([$s], [$s], [$s, $s], "$s.", "$s!");"""
    it = at_echo(runs, php, code)

    def write(address, word):
        it.process.write(address, struct.pack("<Q", word))

    write(it.zval("wild").address, 8)
    write(it.zval("other").address, it.zval("long").value.address)
    write(it.zval("torn").value.place("arData"), 1 << 40)
    write(it.zval("long").value.place("len"), 1 << 44)
    write(it.zval("kept").place("u1.type_info"), 6)
    write(it.frame.prev_execute_data.place("prev_execute_data"), it.frame.address)
    it.look(None)
    unsound = "<a value that does not match its type>"
    assert [it.text(name) for name in ("wild", "other", "long")] == [unsound] * 3
    assert it.text("torn") == "[<unreadable>]"
    assert it.text("kept") == "<freed>"
    assert describe_zval(it.engine.zval_at(16)) == "unreadable"
    assert len(list(php_frames(it.engine))) < 5
    assert "do not add up" in Heap(Census(it.engine, False)).everything()


def test_views_follow_a_swap_of_the_process(runs, php):
    it = at_echo(runs, php, "$a = [1]; $a[] = 2; echo 1; $a[] = 3; echo 2;")
    checkpoint, array = it.process.checkpoint(), it.zval("a").value
    count = it.process.count
    it.to_echo()
    assert array.count == 3
    it.process = runs.keep(Replay(checkpoint))
    assert it.go(count)
    assert array == plain(it.zval("a")).value and array.count == 2


def test_notes_on_c_values(runs, php):
    it = at_echo(runs, php, 'class P {} $a = [new P, "x"]; $zero = "0"; echo 1;')
    meanings, types = it.engine.meanings, it.engine.memory.layout.facts.types
    array, zero = (it.process.read(it.zval(name).address, 16) for name in ("a", "zero"))
    assert meanings.describe(array) == 'IS_ARRAY [P#1, "x"], refcount 1'
    assert meanings.is_true(array) and not meanings.is_true(zero) and meanings.scalar(zero) == b"0"
    assert not meanings.is_consistent(array[:8] + zero[8:])

    def note(type, view):
        return meanings.describe_at(types.named(type), view.address)

    assert note("HashTable", it.zval("a").value) == '[P#1, "x"], packed'
    assert note("zend_class_entry", it.engine.find_class(b"P")) == "class P"
    assert note("zend_execute_data", it.frame) == "the frame of main.php"
    assert note("zend_op", it.frame.opline) == "ZEND_ECHO, line 1"
    assert note("zend_string", it.zval("a").value) is None


class Damaged:
    """A process with some of the words of its heap swapped, or its pages missing."""

    def __init__(self, process, seed):
        self.symbols, self.handlers, self.opline = process.symbols, process.handlers, process.opline
        self._read, self._seed = process.read, seed

    def read(self, address, size):
        chance = random.Random(self._seed << 32 | address >> 12 & 0xFFFFF)
        words = memoryview(bytearray(self._read(address, size))).cast("Q")
        if chance.random() < 0.01:
            raise MemoryFault(address)
        for _ in range(4):
            wrong = chance.choice([chance.choice(words), chance.getrandbits(64), 0, address])
            words[chance.randrange(len(words))] = wrong
        return words.tobytes()


@pytest.mark.parametrize("seed", range(2))
def test_a_damaged_heap_can_be_looked_at(runs, php, seed):
    it = script(runs, php, "php7", opcache=False)
    for count in range(100 + 37 * seed, 1000, 230):
        assert it.go(count)
        it.engine.look_at(Damaged(it.process, seed * 1000 + count))
        assert Heap(Census(it.engine, False)).everything().startswith("Alive")
        for frame in php_frames(it.engine):
            for link in variables(it.engine, frame):
                assert php_text(link.zval)
            list_oplines(it.engine, frame.op_array)
