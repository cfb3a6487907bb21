<?php
// Nested arrays: a matrix product, a sieve, and records that are grouped by key.
function matrix($size) {
    $rows = [];
    for ($i = 0; $i < $size; $i++) {
        for ($j = 0; $j < $size; $j++) $rows[$i][$j] = ($i * $j) % 7;
    }
    return $rows;
}
$size = 60;
$a = matrix($size);
$product = [];
for ($i = 0; $i < $size; $i++) {
    for ($j = 0; $j < $size; $j++) {
        $sum = 0;
        for ($k = 0; $k < $size; $k++) $sum += $a[$i][$k] * $a[$k][$j];
        $product[$i][] = $sum;
    }
}
$composite = array_fill(0, 80000, false);
for ($i = 2; $i < 80000; $i++) {
    if (!$composite[$i]) {
        for ($j = 2 * $i; $j < 80000; $j += $i) $composite[$j] = true;
    }
}
$groups = [];
for ($i = 0; $i < 30000; $i++) {
    $record = ['id' => $i, 'team' => 'team' . $i % 50, 'scores' => [$i % 10, $i % 3]];
    $groups[$record['team']][] = $record;
}
$total = 0;
foreach ($groups as $team => $records) {
    foreach ($records as $record) $total += $record['scores'][0];
}
$result = $product[59][59] . " $total";
echo $result, "\n";
