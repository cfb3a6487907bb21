--TEST--
range gives integers, floats or letters, and refuses what is too large
--FILE--
<?php
foreach ([[1, 4], [4, 1, 2], ['a', 'e', 2], ['1', '3'], [0, 1, .25], [0.1, 0.5, 0.1], ['A', 2], [1, 1, 0], [1, 2, 5], [0, INF], [0, PHP_INT_MAX]] as $arguments) {
    echo json_encode(range(...$arguments), JSON_PRESERVE_ZERO_FRACTION), "\n";
}
var_dump(array_sum([PHP_INT_MAX, 1, '2', [9]]), array_product(['2', 1.5]), max([1, '3', 2]), min('a', 0), max([]));
--EXPECT--
[1,2,3,4]
[4,2]
["a","c","e"]
[1,2,3]
[0.0,0.25,0.5,0.75,1.0]
[0.1,0.2,0.3,0.4,0.5]
[0,1,2]

Warning: range(): step exceeds the specified range in test.php on line 3
false

Warning: range(): step exceeds the specified range in test.php on line 3
false

Warning: range(): Invalid range supplied: start=0 end=inf in test.php on line 3
false

Warning: range(): The supplied range exceeds the maximum array size: start=0 end=9223372036854775807 in test.php on line 3
false

Warning: max(): Array must contain at least one element in test.php on line 5
float(9.2233720368548E+18)
float(3)
string(1) "3"
string(1) "a"
bool(false)
