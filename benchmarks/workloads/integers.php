<?php
// Integer loops: the longest Collatz chain, and a checksum.
$best = 0;
for ($start = 1; $start < 8000; $start++) {
    $steps = 0;
    for ($n = $start; $n != 1; $steps++) {
        $n = $n % 2 ? 3 * $n + 1 : $n >> 1;
    }
    if ($steps > $best) $best = $steps;
}
$sum = 0;
for ($i = 0; $i < 200000; $i++) {
    $sum = ($sum * 31 + ($i ^ ($i << 3))) & 0xFFFFFF;
}
$result = "$best $sum";
echo $result, "\n";
