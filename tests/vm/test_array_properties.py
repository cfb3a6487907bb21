"""Seeded random checks of arrays, serialize and JSON against simple models in Python."""

import json
import random

import pytest
from support import run_php


class Model:
    """A PHP array: an ordered dict that remembers its next free index."""

    def __init__(self):
        self.items, self.next_free = {}, 0

    def set(self, key, value):
        self.items[key] = value
        if isinstance(key, int):
            self.next_free = max(self.next_free, key + 1)

    def push(self, value):
        self.set(self.next_free, value)

    def pop(self):
        if self.items and self.items.popitem()[0] == self.next_free - 1:
            self.next_free -= 1

    def splice(self, offset, length, values):
        pairs = list(self.items.items())
        pairs[offset : offset + length] = [(0, value) for value in values]
        self.items, self.next_free = {}, 0
        for key, value in pairs:
            self.set(self.next_free if isinstance(key, int) else key, value)

    def shift(self):
        if self.items:
            self.splice(0, 1, [])

    def sort(self):
        if self.items:
            self.splice(0, len(self.items), sorted(self.items.values()))

    def arsort(self):
        self.items = dict(sorted(self.items.items(), key=lambda pair: -pair[1]))


def random_change(rng, model, value):
    """Changes the model, and gives the PHP statement that does the same."""
    key = rng.choice([rng.randrange(40), f"k{rng.randrange(12)}"])
    offset, length = rng.randrange(8), rng.randrange(3)
    changes = [
        (8, f"$a[] = {value}", lambda: model.push(value)),
        (8, f"$a[{key!r}] = {value}", lambda: model.set(key, value)),
        (8, f"unset($a[{key!r}])", lambda: model.items.pop(key, None)),
        (2, f"array_push($a, {value})", lambda: model.push(value)),
        (5, "array_pop($a)", model.pop),
        (3, "array_shift($a)", model.shift),
        (1, f"array_unshift($a, {value})", lambda: model.splice(0, 0, [value])),
        (
            2,
            f"array_splice($a, {offset}, {length}, {value})",
            lambda: model.splice(offset, length, [value]),
        ),
        (1, "sort($a)", model.sort),
        (1, "usort($a, function ($x, $y) { return $x - $y; })", model.sort),
        (2, "arsort($a)", model.arsort),
        (2, "$shared = $a", lambda: None),
    ]
    [(_, statement, change)] = rng.choices(changes, [weight for weight, _, _ in changes])
    change()
    return statement


@pytest.mark.parametrize("seed", range(3))
def test_arrays_follow_the_model(seed, tmp_path):
    rng, model = random.Random(seed), Model()
    lines, expected = [], []
    for value in rng.sample(range(10_000), 400):
        lines.append(f"{random_change(rng, model, value)}; show($a);")
        expected.append([list(model.items), list(model.items.values())])
    show = 'function show($a) { echo json_encode([array_keys($a), array_values($a)]), "\\n"; }'
    output = run_php(tmp_path, f"<?php {show} $a = [];\n" + "\n".join(lines))
    assert [json.loads(line) for line in output.splitlines()] == expected


def test_every_sort_orders_and_keeps_all_elements(tmp_path):
    rng = random.Random(3)
    lists = [[rng.randrange(size + 1) for _ in range(size)] for size in [*range(36), 1100]]
    code = f"""<?php foreach ({lists} as $a) {{
        $b = $c = $d = $a;
        asort($b);
        usort($c, function ($x, $y) {{ return $x <=> $y; }});
        array_multisort($d);
        echo json_encode([array_values($b), $c, $d]), "\\n";
    }}"""
    results = [json.loads(line) for line in run_php(tmp_path, code).splitlines()]
    assert results == [[sorted(numbers)] * 3 for numbers in lists]


def random_text(rng):
    return "".join(rng.choices('az "\\/\n\x01<é€😀', k=rng.randrange(6)))


def random_value(rng, depth=0):
    kind = rng.randrange(6 if depth < 4 else 4)
    if kind == 4:
        return [random_value(rng, depth + 1) for _ in range(rng.randrange(5))]
    if kind == 5:
        keys = [f"k{random_text(rng)}" for _ in range(rng.randrange(5))]
        return {key: random_value(rng, depth + 1) for key in keys}
    number = rng.choice([rng.randrange(-(2**63), 2**63), rng.randrange(-999, 999) / 16])
    return [rng.choice([None, True, False]), number, random_text(rng), rng.randrange(9)][kind]


def test_values_survive_json_and_serialize(tmp_path):
    rng = random.Random(4)
    values = [random_value(rng) for _ in range(300)]
    texts = [json.dumps(value, ensure_ascii=rng.random() < 0.5) for value in values]
    code = """<?php while ($line = fgets(STDIN)) {
        $copy = unserialize(serialize(json_decode($line)));
        echo json_encode($copy, JSON_PRESERVE_ZERO_FRACTION), "\\n";
    }"""
    output = run_php(tmp_path, code, stdin="".join(f"{text}\n" for text in texts).encode())
    assert [repr(json.loads(line)) for line in output.splitlines()] == list(map(repr, values))


def test_damaged_input_is_refused_without_a_leak(tmp_path):
    code = """<?php
    $list = new SplQueue;
    $list[] = $object = (object) ['text' => 'abc'];
    $storage = new SplObjectStorage;
    $storage[$object] = new ArrayObject([1.5]);
    $value = ['list' => $list, 'storage' => $storage, [$object, &$object]];
    $accepted = 0;
    foreach (['serialize' => 'unserialize', 'json_encode' => 'json_decode'] as $write => $read) {
        $text = $write($value);
        for ($length = 0; $length < strlen($text); $length++) {
            $accepted += (bool) @$read(substr($text, 0, $length));
            try {
                @$read(substr_replace($text, '9', $length, 1));
            } catch (UnexpectedValueException $e) {
            }
        }
    }
    echo $accepted;"""
    assert run_php(tmp_path, code, "--recount") == "0"
