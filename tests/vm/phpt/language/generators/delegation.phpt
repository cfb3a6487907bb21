--TEST--
yield from takes arrays, iterators and generators, and gives the return value
--FILE--
<?php
function inner() { $sent = yield 1; echo "inner got $sent\n"; return "result"; }
function outer() {
    yield from ["x" => "array"];
    yield from new ArrayIterator(["iterator"]);
    $value = yield from inner();
    yield from [];
    yield $value;
}
for ($g = outer(); $g->valid(); $g->send("ping")) echo $g->key(), " => ", $g->current(), "\n";
--EXPECT--
x => array
0 => iterator
0 => 1
inner got ping
0 => result
