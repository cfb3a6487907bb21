"""The C view on a second target: flat memory, with recorded facts of a made-up version."""

import json
import pickle
import struct
from types import SimpleNamespace

import pytest

from zdbg.cview.datatypes.layout import Layout
from zdbg.cview.departed import Departed
from zdbg.cview.dumps import Dump
from zdbg.cview.expressions.evaluator import evaluate, type_of
from zdbg.cview.facts.handlers import parse_handler
from zdbg.cview.facts.recorded import as_json, recorded_facts
from zdbg.cview.formatting.notes import notes_for
from zdbg.cview.formatting.values import format_value
from zdbg.cview.history import ValueHistory
from zdbg.cview.scope import Scope
from zdbg.errors import DebuggerError, MemoryFault
from zdbg.targets.builtin.c.target import c_target
from zdbg.targets.builtin.facts.table import FACTS

START = 0x1000
INT, UINT = ["primitive", "int"], ["primitive", "unsigned int"]
EITHER = [["n", ["primitive", "long"], 0, 0], ["text", ["pointer", ["primitive", "char"]], 0, 0]]
MEMBERS = [
    ["id", INT, 0, 0],
    ["low", UINT, 32, 3],
    ["sign", INT, 35, 4],
    [None, ["union", None, EITHER, 8], 64, 0],
    ["ok", ["primitive", "_Bool"], 128, 0],
    ["tail", UINT, 136, 2],
]


class FlatMemory:
    def __init__(self):
        self.content = bytearray(256)

    def read(self, address, size):
        if not START <= address <= START + len(self.content) - size:
            raise MemoryFault(address)
        return bytes(self.content[address - START :][:size]), 0

    def read_c_string(self, address, limit):
        return self.read(address, 16)[0].partition(b"\0")[0], True

    def write(self, address, data):
        self.content[address - START : address - START + len(data)] = data
        return []

    def place_string(self, content):
        self.write(START + 224, content + b"\0")
        return START + 224

    def allocation(self, address):
        return None


def record(folder, version, data):
    (folder / f"{version}.json").write_text(json.dumps(data))
    return recorded_facts(version, str(folder))


@pytest.fixture
def later(tmp_path):
    """Its IS_INDIRECT is 12, its packed arrays hold zvals, and it has a `struct s`."""
    data = json.loads(json.dumps(as_json(FACTS)))
    data["macros"]["IS_INDIRECT"][1] = "12"
    data["groups"]["type"]["12"] = "IS_INDIRECT"
    data["tags"]["s"] = ["struct", MEMBERS, 24]
    array = data["tags"]["_zend_array"][1]
    packed = ["arPacked", ["pointer", ["typedef", "zval"]]]
    array[3] = [None, ["union", None, [array[3], packed]]]
    data["tags"]["_zend_string"][1].insert(1, ["padding", ["primitive", "long"]])
    facts = record(tmp_path, "9.9", data)
    return SimpleNamespace(facts=facts, memory=FlatMemory(), symbols=Departed(facts).symbols)


def stopped(target, history=None):
    stop = SimpleNamespace(frame=None, php_variable=lambda name: None)
    return Scope(target, history or ValueHistory(target), stop)


def shown(scope, text):
    return format_value(evaluate(text, scope), scope.history)


def test_recorded_facts_are_what_was_recorded(tmp_path):
    facts = record(tmp_path, "7.0", as_json(FACTS))
    for part in ("declarations", "constants", "macros", "opcodes", "handlers", "glossary"):
        assert getattr(facts, part) == getattr(FACTS, part)
    assert pickle.loads(pickle.dumps(facts)) is facts
    assert recorded_facts("5.6", str(tmp_path)) is None


def test_each_handlers_name_gives_its_opcode():
    for slot, name in enumerate(FACTS.handlers):
        if name == "ZEND_NULL_HANDLER":
            assert parse_handler(name) is None
        else:
            assert str(parse_handler(name)) == name
            assert FACTS.opcodes[parse_handler(name).opcode] == slot // 25


def test_two_versions_in_one_process(later):
    scopes = stopped(c_target()), stopped(later)
    assert [shown(scope, "IS_INDIRECT") for scope in scopes] == ["15", "12"]
    assert [shown(scope, "sizeof(zend_string)") for scope in scopes] == ["32", "40"]
    later.memory.write(START + 8, b"\x0c")
    assert notes_for(evaluate("((zval *)0x1000)->u1.v.type", scopes[1])) == ["IS_INDIRECT"]


def test_bit_fields_and_anonymous_members(later):
    scope = stopped(later)
    evaluate("$s = (struct s *)0x1000", scope)
    evaluate("$s->id = 7, $s->sign = -2, $s->low = 13, $s->n = 9, $s->ok = 5, $s->tail = 3", scope)
    assert later.memory.content[:24] == struct.pack("<iIq?B6x", 7, 5 | 14 << 3, 9, True, 3)
    evaluate("$copy = *$s, $copy.low = 1, $s->n = 0", scope)
    assert (
        shown(scope, "*$s")
        == "{id = 7, low = 5, sign = -2, {n = 0, text = 0x0}, ok = true, tail = 3}"
    )
    assert shown(scope, "$copy.low + $copy.sign") == "4294967295"
    assert shown(scope, "$s->low = 14") == "6"
    assert str(type_of("((struct s *)0)->low", scope)[0]) == "unsigned int"


def test_the_layout_of_bit_fields_is_as_in_gdb(later):
    assert Layout(offsets=True).describe(later.facts.types.named("struct s")) == GDB_LAYOUT


def test_print_ht_on_a_packed_array_of_zvals(later):
    scope, printed = stopped(later), []
    evaluate("$ht = (HashTable *)0x1000, $ht->arPacked = 0x1040, $z = $ht->arPacked", scope)
    evaluate("$ht->u.flags = HASH_FLAG_PACKED, $ht->nNumUsed = $ht->nNumOfElements = 2", scope)
    evaluate("$z[0].u1.v.type = IS_NULL, $z[1].u1.v.type = IS_LONG, $z[1].value.lval = 5", scope)
    dump = Dump(later, printed.append, printed.append, scope.history.options)
    dump.table(evaluate("$ht", scope), dump.element)
    assert "".join(printed) == (
        "Packed(2)[0x1000]: {\n  [0] 0 => [0x1040] NULL\n  [1] 1 => [0x1050] long: 5\n}\n"
    )


@pytest.mark.parametrize(
    "carry", [lambda history: history, lambda h: pickle.loads(pickle.dumps(h))]
)
def test_the_history_survives_a_switch_of_engine(later, carry):
    scope = stopped(later)
    later.memory.write(START, b"\7")
    for text in ("*(struct s *)0x1000", "(zend_string *)0x1000", '$name = "bob"', "(zend_long)3"):
        scope.history.remember(evaluate(text, scope))
    history = carry(scope.history)
    history.attach(c_target())
    scope = Scope(c_target(), history)
    texts = ("$1.id + $4", "sizeof(*$2)", "sizeof(zend_string)", '$_streq($name, "bob")')
    assert [shown(scope, text) for text in texts] == ["10", "40", "32", "1"]
    with pytest.raises(MemoryFault) as fault:
        shown(scope, "*$2")
    assert "from PHP 9.9" in fault.value.note
    with pytest.raises(DebuggerError, match="Invalid cast"):
        shown(scope, "(zval)$1")
    history.attach(later)
    assert shown(stopped(later, history), "$2->gc.refcount") == "7"


GDB_LAYOUT = """\
/* offset      |    size */  type = struct s {
/*      0      |       4 */    int id;
/*      4: 0   |       4 */    unsigned int low : 3;
/*      4: 3   |       4 */    int sign : 4;
/* XXX  1-bit hole       */
/* XXX  3-byte hole      */
/*      8      |       8 */    union {
/*                     8 */        long n;
/*                     8 */        char *text;

                                   /* total size (bytes):    8 */
                               };
/*     16      |       1 */    _Bool ok;
/*     17: 0   |       4 */    unsigned int tail : 2;
/* XXX  6-bit padding    */
/* XXX  6-byte padding   */

                               /* total size (bytes):   24 */
                             }"""
