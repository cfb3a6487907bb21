<?php
// Closures that built-ins call back, and sorting.
mt_srand(7);
$numbers = [];
for ($i = 0; $i < 8000; $i++) $numbers[] = mt_rand(0, 1000000);
$total = 0;
for ($factor = 1; $factor <= 5; $factor++) {
    $scaled = array_map(function ($n) use ($factor) { return $n * $factor; }, $numbers);
    $odd = array_filter($scaled, function ($n) { return $n % 2 == 1; });
    $total += array_reduce($odd, function ($sum, $n) { return $sum + $n; }, 0);
}
$sorted = $numbers;
usort($sorted, function ($a, $b) { return $b <=> $a; });
$names = array_map('strval', $numbers);
sort($names, SORT_STRING);
asort($numbers);
$adder = function ($step) { return function ($n) use ($step) { return $n + $step; }; };
for ($i = 0; $i < 15000; $i++) $total += call_user_func($adder($i), 1);
$result = "$total $sorted[0] $names[0] " . key($numbers);
echo $result, "\n";
