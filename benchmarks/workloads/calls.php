<?php
// Recursive calls of plain functions.
function fib($n) { return $n < 2 ? $n : fib($n - 1) + fib($n - 2); }
function ackermann($m, $n) {
    if ($m == 0) return $n + 1;
    return ackermann($m - 1, $n == 0 ? 1 : ackermann($m, $n - 1));
}
$result = fib(26) . ' ' . ackermann(2, 250);
echo $result, "\n";
