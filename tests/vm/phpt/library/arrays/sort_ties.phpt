--TEST--
Equal elements end up in PHP 7.0's order, below and above each threshold of the sort
--FILE--
<?php
foreach ([2, 3, 5, 7, 16, 17, 40, 1100] as $size) {
    $a = [];
    for ($i = 0; $i < $size; $i++) $a["k$i"] = $i * 7 % 5;
    $up = $down = $a;
    asort($up);
    arsort($down);
    echo $size, ' ', crc32(implode(',', array_keys($up))), ' ', crc32(implode(',', array_keys($down))), "\n";
}
$names = ['b', 'A', 'a', 'B', 'img12', 'IMG2', 'img1'];
foreach ([SORT_REGULAR, SORT_STRING | SORT_FLAG_CASE, SORT_NATURAL, SORT_NATURAL | SORT_FLAG_CASE] as $flags) {
    $sorted = $names;
    sort($sorted, $flags);
    echo implode(' ', $sorted), "\n";
}
$numbers = ['10', 9, '1e1', 2.5, true, null];
rsort($numbers);
echo json_encode($numbers), "\n";
--EXPECT--
2 1047217202 4056945601
3 3914499691 2428761710
5 2167491873 1885911686
7 3403056844 3518272205
16 841827547 3734877938
17 3122718683 1065565786
40 3179073329 4203620240
1100 171066397 2384529759
A B IMG2 a b img1 img12
A a b B img1 img12 IMG2
A B IMG2 a b img1 img12
A a b B img1 IMG2 img12
["10","1e1",9,2.5,true,null]
