--TEST--
array_multisort sorts columns together, and checks its flags
--FILE--
<?php
$volume = [67, 86, 85, 98, 86, 67];
$edition = ['a' => 2, 1, 'b' => 6, 2, 6, 7];
array_multisort($volume, SORT_DESC, $edition, SORT_NUMERIC);
echo json_encode([$volume, $edition]), "\n";
var_dump(array_multisort($volume, SORT_ASC, SORT_DESC), array_multisort($volume, [1]), array_multisort($volume, 99));
--EXPECT--
[[98,86,86,85,67,67],{"0":2,"1":1,"2":6,"b":6,"a":2,"3":7}]

Warning: array_multisort(): Argument #3 is expected to be an array or sorting flag that has not already been specified in test.php on line 6

Warning: array_multisort(): Array sizes are inconsistent in test.php on line 6

Warning: array_multisort(): Argument #2 is an unknown sort flag in test.php on line 6
bool(false)
bool(false)
bool(false)
