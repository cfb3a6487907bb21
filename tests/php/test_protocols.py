"""The PHP level needs no more of an engine than its protocols say."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import write_script

from zdbg.php.digest import digest
from zdbg.php.links import pointer_link
from zdbg.php.names import printable, quoted
from zdbg.php.refcounts import holders_text
from zdbg.php.text import describe_zval, php_text, refcount_text
from zdbg.php.values import IS_ARRAY, IS_LONG, IS_OBJECT, IS_STRING, IS_UNDEF, Pointer, pointee
from zdbg.php.walk import Walk

SCRIPT = r"""<?php
class A {
    const K = [1];
    public static $s = [];
    private $p = [1, 2];
    public $r = [self::K, PHP_EOL];
    function m($x, ...$y) {
        static $n = [];
        $n[] = $this;
        return function () use ($x, &$y) { return $x; };
    }
    function __call($name, $arguments) { return $arguments; }
}
class B extends A { private $p = 3.5e30; }
function g($a) { $t = [$a]; yield from $t; yield "k$a" => new A; }
$o = new B; $o->dynamic = ["a" => str_repeat("é", 3), 5 => STDIN]; A::$s["k"] = $o;
$f = $o->m([1, $o], 2); $g = g(1); $g->current();
$r = &$o->r; $r = [$f]; $c = new stdClass; $c->c = $c; unset($c);
$storage = new SplObjectStorage; $storage[$o] = $r;
echo "a{$o->dynamic['a']}b", count($o->missing($r, 1)), eval('return $f;') ? 1 : 0;
try { try { throw new Exception("x"); } finally { $b = $r; $b[] = 1; } } catch (Exception $e) {}
"""


def test_views_that_are_only_equal_give_the_same_answers(tmp_path):
    program = Path(__file__).with_name("through_views.py")
    command = [sys.executable, program, write_script(tmp_path, SCRIPT)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stderr == "" and int(done.stdout) > 70


class Fake(SimpleNamespace):
    __eq__, __hash__ = object.__eq__, object.__hash__
    is_freed = False


def counted(type, **members):
    return Fake(**{"gc_type": type, "refcount": 1, "address": 16, "is_counted": True} | members)


def string(val):
    return counted(IS_STRING, val=val, length=len(val), read=lambda start, stop: val[start:stop])


def zval(type, value=0):
    return Fake(type=type, value=value, indirect=None, type_name="IS_IT")


def instance(kind, name, *slots):
    declared = [Fake(name=string(name), type_name=type) for name, type, _ in slots]
    ce = Fake(kind=kind, name=string(name), slot_properties=declared)
    return counted(
        IS_OBJECT,
        ce=ce,
        handle=1,
        laziness="",
        instance=None,
        properties=None,
        properties_table=[z for *_, z in slots],
    )


def test_an_enum_goes_by_its_case():
    case = instance("enum", b"Suit", (b"name", "string", Pointer(string(b"Hearts"))))
    assert php_text(Pointer(case)) == "Suit::Hearts"


def test_a_typed_property_may_be_uninitialised():
    slots = (b"\0*\0x", "int", zval(IS_UNDEF)), (b"y", "", zval(IS_UNDEF))
    point = instance("class", b"P", *slots, (b"z", "int", zval(IS_LONG, 3)))
    assert php_text(Pointer(point)) == "P#1 {x: uninitialized(int), z: 3}"


def test_an_immutable_array_has_no_count():
    array = counted(IS_ARRAY, refcount=2, is_counted=False, items=lambda: iter(()))
    assert describe_zval(Pointer(array)) == "IS_ARRAY [], immutable"
    assert refcount_text(Pointer(array)) == "uncounted"
    assert holders_text(None, array, [], []) == "array [] at 0x10: not counted\n"


@pytest.mark.parametrize("type", [IS_STRING, IS_ARRAY, IS_OBJECT])
def test_an_unreadable_pointer_is_a_value(type):
    z = zval(type, 0xDEAD)
    assert pointee(z) is None and refcount_text(z) == ""
    assert php_text(z) == "<a value that does not match its type>"


def test_a_huge_string_is_not_read_whole():
    def read(start, stop):
        assert stop - start < 100_000
        return b"x" * (stop - start)

    z = Pointer(counted(IS_STRING, length=1 << 40, read=read))
    assert php_text(z, 8) == '"xxxxxxxx"...' and digest(None, z) == digest(None, z)


def test_an_object_that_hides_what_it_holds_is_named():
    value = string(b"s")
    value.refcount = 2
    links, opaque = [pointer_link("constant", "S", value)], [instance("class", b"PDO")]
    assert holders_text(None, value, links, opaque).endswith("hide what they hold: PDO#1\n")


def test_a_walk_enters_each_value_once_and_keeps_to_its_budget():
    def inside(number):
        return [2 * number % 7, (number + 1) % 7]

    assert list(Walk(int, inside, budget=5).steps([1])) == [1, 2, 2, 4, 3, 1]
    assert len(list(Walk(int, inside).steps([1]))) == 1 + 2 * 7


def test_no_byte_reaches_the_terminal_raw():
    assert all(printable(bytes([byte])).isprintable() for byte in range(256))
    assert quoted('é\\"\x1b\0'.encode() + b"\xff", 9) == r'"é\\\"\x1b\0\xff"'
