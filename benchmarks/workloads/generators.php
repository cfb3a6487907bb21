<?php
// A pipeline of generators, one that is sent values, and delegation.
function numbers($limit) { for ($i = 0; $i < $limit; $i++) yield $i; }
function evens($source) { foreach ($source as $n) if ($n % 2 == 0) yield $n => $n * $n; }
function total() { $sum = 0; while (true) $sum += yield $sum; }
function walk($depth) {
    yield $depth;
    if ($depth > 0) { yield from walk($depth - 1); yield from walk($depth - 1); }
}
$sum = 0;
foreach (evens(numbers(200000)) as $n => $square) $sum += $square - $n;
$adder = total();
for ($i = 0; $i < 60000; $i++) $last = $adder->send($i);
$leaves = 0;
foreach (walk(12) as $depth) $leaves += $depth == 0;
$result = "$sum $last $leaves";
echo $result, "\n";
