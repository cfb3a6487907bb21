--TEST--
A callback is asked the questions that PHP asks, in PHP's order
--FILE--
<?php
function compare($a, $b) { echo "$a:$b "; return $a <=> $b; }
foreach ([3, 5, 9, 20] as $size) {
    $a = array_map(function ($i) { return $i * 11 % 7; }, range(1, $size));
    usort($a, 'compare');
    echo "\n";
}
echo json_encode(array_udiff([3, 1, 3, 4], [4, 2], [3], 'compare')), "\n";
echo json_encode(array_uintersect([3, 1, 3, 4], [4, 3], 'compare')), "\n";
echo json_encode(array_diff_ukey(['b' => 1, 'a' => 2], ['c' => 0, 'b' => 0], 'compare')), "\n";
echo json_encode(array_uintersect_uassoc(['b' => 1, 'a' => 2], ['a' => 2, 'b' => 0], 'compare', 'compare')), "\n";
var_dump(array_udiff([1], [2], 'missing'), array_diff([1]), array_intersect([1], 2));
--EXPECT--
4:1 5:1 4:5 
4:1 5:1 4:5 5:2 4:2 1:2 5:6 
4:1 4:5 5:2 4:2 1:2 5:6 6:3 5:3 4:3 2:3 6:0 4:0 2:0 0:1 6:4 4:4 5:4 6:1 4:1 3:1 1:1 2:1 
4:2 3:2 4:3 3:5 6:3 2:3 3:2 3:6 5:3 1:3 3:3 4:3 0:3 3:0 3:4 3:3 3:1 3:5 6:3 1:3 2:1 2:2 2:2 2:1 2:1 2:1 1:1 2:0 2:0 2:0 1:0 1:0 2:0 2:0 1:0 0:0 2:3 3:1 2:1 1:1 2:1 5:6 6:4 5:4 6:3 5:3 4:3 6:4 5:4 4:4 6:6 6:5 5:5 6:5 6:5 5:5 6:5 6:6 6:4 6:4 5:4 4:4 5:4 
3:1 3:1 3:3 3:4 4:2 1:2 1:3 1:3 3:2 3:4 3:3 3:3 3:4 4:4 {"1":1}
3:1 3:1 3:3 3:4 4:3 1:3 3:3 3:3 3:3 3:4 4:4 {"0":3,"2":3,"3":4}
b:a c:b a:b a:c b:b {"a":2}
b:a a:b a:a 2:2 b:b 1:0 {"a":2}

Warning: array_udiff() expects parameter 3 to be a valid callback, function 'missing' not found or invalid function name in test.php on line 12

Warning: array_diff(): at least 2 parameters are required, 1 given in test.php on line 12

Warning: array_intersect(): Argument #2 is not an array in test.php on line 12
NULL
NULL
NULL
